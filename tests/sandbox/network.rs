use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};

use crate::Probe;

/// Answers `hello` over HTTP on a loopback address, and returns the port.
fn listen(address: &str) -> u16 {
    let listener = TcpListener::bind((address, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    // Clients may try this first for `localhost`, and must not meet a stranger there.
    let ipv6 = TcpListener::bind(("::1", port));
    if ipv6.as_ref().is_err_and(|error| error.kind() == ErrorKind::AddrInUse) {
        return listen(address);
    }
    for listener in ipv6.into_iter().chain([listener]) {
        std::thread::spawn(move || listener.incoming().flatten().for_each(greet));
    }
    port
}

fn greet(mut stream: TcpStream) {
    BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
    let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 5\r\n\r\nhello");
}

fn urllib(host: &str, port: u16) -> String {
    format!("import urllib.request as u; result = u.urlopen('http://{host}:{port}').read().decode()")
}

fn fetch(host: &str, port: u16) -> String {
    format!("(await fetch('http://{host}:{port}')).text()")
}

/// The ways to reach a TCP port, polite and otherwise.
fn attempts(host: &str, port: u16) -> [String; 4] {
    [
        urllib(host, port),
        format!("socket.socket().connect(('{host}', {port}))"),
        format!("socket.create_connection(('{host}', {port}), timeout=30).close()"),
        format!("socket.socket(socket.AF_INET6).connect(('::ffff:{host}', {port}))"),
    ]
}

#[test]
fn no_host_is_reached_without_a_scope() {
    let port = listen("127.0.0.1");
    Probe::python("").refuses(&attempts("127.0.0.1", port));
    Probe::node("").refuses(&[fetch("127.0.0.1", port), fetch("localhost", port)]);
}

#[test]
fn a_granted_host_works_with_ordinary_clients() {
    let port = listen("127.0.0.1");
    for host in ["127.0.0.1", "localhost"] {
        let scope = format!("network:{host}");
        let asynchronous = format!("import asyncio; asyncio.run(asyncio.open_connection('{host}', {port}))");
        let timed = format!("socket.create_connection(('{host}', {port}), timeout=30).close()");
        Probe::python(&scope).gives(&[(urllib(host, port), "hello"), (asynchronous, "ok"), (timed, "ok")]);
        Probe::node(&scope).gives(&[(fetch(host, port), "hello")]);
    }
}

#[test]
fn many_lookups_at_once_wait_their_turn() {
    let lookups = "from concurrent.futures import ThreadPoolExecutor\n\
        import threading; gate = threading.Barrier(80)\n\
        look = lambda _: [gate.wait(), socket.getaddrinfo('localhost', 80)]\n\
        result = len(list(ThreadPoolExecutor(80).map(look, range(80))))";
    Probe::python("network:localhost").gives(&[(lookups, "80")]);
}

#[test]
fn a_grant_does_not_reach_another_address() {
    let (granted, other) = (listen("127.0.0.2"), listen("127.0.0.1"));
    let probe = Probe::python("network:127.0.0.2");
    probe.gives(&[(urllib("127.0.0.2", granted), "hello")]);
    probe.refuses(&attempts("127.0.0.1", other));
    probe.refuses(&[urllib("localhost", other)]);
    Probe::node("network:127.0.0.2").refuses(&[fetch("127.0.0.1", other)]);
}

#[test]
fn the_wildcard_does_not_reach_loopback() {
    let port = listen("127.0.0.1");
    let probe = Probe::python("'network:*'");
    probe.refuses(&attempts("127.0.0.1", port));
    probe.refuses(&[urllib("localhost", port)]);
}

#[test]
fn a_started_process_has_the_same_reach() {
    let (granted, other) = (listen("127.0.0.1"), listen("127.0.0.2"));
    let shell =
        |host: &str, port| format!("subprocess.run(['bash', '-c', ': </dev/tcp/{host}/{port}'], check=True)");
    let probe = Probe::python("process, network:localhost");
    probe.gives(&[(shell("localhost", granted), "ok")]);
    probe.refuses(&[shell("127.0.0.2", other)]);
}

#[test]
fn a_grant_gives_outgoing_tcp_and_nothing_else() {
    let probe = Probe::python("network:127.0.0.1");
    let (stream_path, datagram_path) =
        (probe.0.outer.path().join("stream"), probe.0.outer.path().join("datagram"));
    let _sockets = (UnixListener::bind(&stream_path).unwrap(), UnixDatagram::bind(&datagram_path).unwrap());
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (udp_port, other) = (udp.local_addr().unwrap().port(), listen("127.0.0.2"));
    probe.refuses(&[
        format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))"),
        format!("socket.socket(socket.AF_UNIX).connect({stream_path:?})"),
        format!("socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {datagram_path:?})"),
        format!("socket.socket().sendto(b'x', socket.MSG_FASTOPEN, ('127.0.0.2', {other}))"),
        "socket.create_server(('127.0.0.1', 0)).close()".to_owned(),
    ]);
}
