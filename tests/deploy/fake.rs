//! An HTTP server on loopback that stands in for Slack, a router of the simple kind, or a bad network.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::Value;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub authorization: String,
    pub body: Vec<u8>,
}

impl Request {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// Dropping it stops the server, and drops whatever its `answer` holds.
pub struct Fake {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopping: Arc<AtomicBool>,
    server: Option<JoinHandle<()>>,
}

impl Fake {
    /// `answer` gives the status and the body, or `None` to hang up without a reply.
    pub fn start(answer: impl Fn(&Request) -> Option<(u16, String)> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (requests, is_stopping) = (Arc::<Mutex<Vec<_>>>::default(), Arc::<AtomicBool>::default());
        let (received, stop) = (requests.clone(), is_stopping.clone());
        let serve = move |mut stream: TcpStream| {
            let request = read(&stream)?;
            received.lock().unwrap().push(request.clone());
            let (status, body) = answer(&request)?;
            let head =
                format!("HTTP/1.1 {status} Reply\r\nconnection: close\r\ncontent-length: {}", body.len());
            write!(stream, "{head}\r\n\r\n{body}").ok()
        };
        let server = std::thread::spawn(move || {
            std::thread::scope(|scope| {
                for stream in listener.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                    scope.spawn(|| serve(stream));
                }
            });
        });
        Self { url, requests, is_stopping, server: Some(server) }
    }

    pub fn accepting() -> Self {
        Self::start(|_| Some((200, "ok".to_owned())))
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        // A connection wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.url.trim_start_matches("http://"));
        let _ = self.server.take().map(JoinHandle::join);
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
    let mut words = head.first()?.split(' ').map(str::to_owned);
    let mut body = vec![0; header("content-length: ").map_or(Some(0), |length| length.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    let authorization = header("authorization: ").unwrap_or_default();
    Some(Request { method: words.next()?, path: words.next()?, authorization, body })
}
