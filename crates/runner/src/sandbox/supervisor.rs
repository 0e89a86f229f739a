//! Makes a worker's connections for it, and decides whom it may signal.
//!
//! The address is copied out of the worker, checked, and dialled from that copy, so the worker
//! cannot change it between the check and the connection.

use std::fs::{self, File};
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpStream};
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use libc::seccomp_notif;
use tokio::task::JoinSet;

use super::dns;
use super::hosts::Hosts;
use super::listener::{Answer, Listener};
use crate::process::checked;

/// Where the C library looks for a name server when it cannot read `/etc/resolv.conf`.
const NAME_SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 53);
/// Each pending connection or lookup holds one of the router's descriptors, so further ones wait their turn.
const MOST_PENDING: usize = 32;

/// Runs until every process of the worker's group has ended.
pub async fn run(listener: Listener, group: u32, hosts: Arc<Hosts>) {
    let listener = Arc::new(listener);
    let mut pending = JoinSet::new();
    while let Some(call) = listener.next().await {
        while pending.try_join_next().is_some() {}
        if i64::from(call.data.nr) != libc::SYS_connect {
            listener.answer(&call, signal(call.data.args[0] as i32, group));
        } else {
            if pending.len() >= MOST_PENDING {
                pending.join_next().await;
            }
            let (listener, hosts) = (Arc::clone(&listener), Arc::clone(&hosts));
            pending.spawn(async move {
                if let Err(error) = connect(&listener, &call, &hosts).await {
                    listener.answer(&call, Answer::Fail(error.raw_os_error().unwrap_or(libc::EACCES)));
                }
            });
        }
    }
}

fn signal(target: i32, group: u32) -> Answer {
    let group = group as i32;
    // SAFETY: the call takes no pointers.
    let target_group = if target < 0 { target.saturating_neg() } else { unsafe { libc::getpgid(target) } };
    match target_group {
        _ if target == 0 || target_group == group => Answer::Proceed,
        -1 => Answer::Fail(libc::ESRCH),
        _ => Answer::Fail(libc::EPERM),
    }
}

async fn connect(listener: &Listener, call: &seccomp_notif, hosts: &Hosts) -> io::Result<()> {
    let [number, pointer, length, ..] = call.data.args;
    let number = number as u32;
    let mut raw = [0; size_of::<libc::sockaddr_in6>()];
    let length = (length as u32 as usize).min(raw.len());
    let raw = &mut raw[..length];
    File::open(format!("/proc/{}/mem", call.pid))?.read_exact_at(raw, pointer)?;
    let flags = descriptor_flags(call.pid, number)?;
    listener.confirm(call)?;
    let address = parse_address(raw).ok_or(io::ErrorKind::PermissionDenied)?;
    let is_blocking = flags & libc::O_NONBLOCK == 0;

    if address == NAME_SERVER {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        theirs.set_nonblocking(!is_blocking)?;
        listener.replace(call, number, theirs.as_fd(), flags)?;
        drop(theirs);
        listener.answer(call, Answer::Succeed);
        let _ = dns::serve(ours, hosts).await;
        return Ok(());
    }
    if !hosts.admits_address(address.ip()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let (stream, answer) = if is_blocking {
        let stream = tokio::net::TcpStream::connect(address).await?.into_std()?;
        stream.set_nonblocking(false)?;
        (stream, Answer::Succeed)
    } else {
        begin_connecting(address, raw)?
    };
    // Options that the worker set are lost with its own socket, and every HTTP client sets this one.
    let _ = stream.set_nodelay(true);
    listener.replace(call, number, stream.as_fd(), flags)?;
    listener.answer(call, answer);
    Ok(())
}

/// Leaves the waiting to the worker, whose own timeouts then work as usual.
fn begin_connecting(address: SocketAddr, raw: &[u8]) -> io::Result<(TcpStream, Answer)> {
    let family = if address.is_ipv4() { libc::AF_INET } else { libc::AF_INET6 };
    let kind = libc::SOCK_STREAM | libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;
    // SAFETY: the descriptor is new, so nothing else owns it.
    let stream = unsafe { TcpStream::from_raw_fd(checked(libc::socket(family, kind, 0))?) };
    // SAFETY: the kernel copies `raw.len()` bytes from `raw`.
    match checked(unsafe { libc::connect(stream.as_raw_fd(), raw.as_ptr().cast(), raw.len() as u32) }) {
        Ok(_) => Ok((stream, Answer::Succeed)),
        Err(error) if error.raw_os_error() == Some(libc::EINPROGRESS) => {
            Ok((stream, Answer::Fail(libc::EINPROGRESS)))
        }
        Err(error) => Err(error),
    }
}

fn descriptor_flags(process: u32, number: u32) -> io::Result<i32> {
    let info = fs::read_to_string(format!("/proc/{process}/fdinfo/{number}")).unwrap_or_default();
    let flags =
        info.lines().find_map(|line| i32::from_str_radix(line.strip_prefix("flags:")?.trim(), 8).ok());
    flags.ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF))
}

fn parse_address(raw: &[u8]) -> Option<SocketAddr> {
    let (family, rest) = raw.split_first_chunk()?;
    let (port, rest) = rest.split_first_chunk()?;
    let address = match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => IpAddr::from(*rest.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*rest.get(4..)?.first_chunk::<16>()?),
        _ => return None,
    };
    Some(SocketAddr::new(address, u16::from_be_bytes(*port)))
}
