//! The descriptor through which the kernel asks the runner about a worker's system calls.

use std::io;
use std::mem::{size_of, zeroed};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use libc::{seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::process::checked;

/// The control message that carries one descriptor.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: RawFd,
}

/// Sends or receives one byte together with a descriptor, and returns the descriptor.
fn transfer(descriptor: RawFd, call: impl FnOnce(&mut libc::msghdr) -> isize) -> io::Result<RawFd> {
    let mut byte = 0_u8;
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    // SAFETY: both are C structures, for which all zeroes is a valid value.
    let (mut rights, mut message): (Rights, libc::msghdr) = unsafe { (zeroed(), zeroed()) };
    rights.header.cmsg_len = (size_of::<libc::cmsghdr>() + size_of::<RawFd>()) as _;
    rights.header.cmsg_level = libc::SOL_SOCKET;
    rights.header.cmsg_type = libc::SCM_RIGHTS;
    rights.descriptor = descriptor;
    message.msg_iov = &mut data;
    message.msg_iovlen = 1;
    message.msg_control = (&raw mut rights).cast();
    message.msg_controllen = size_of::<Rights>() as _;
    checked(call(&mut message))?;
    checked(rights.descriptor)
}

/// Runs in the worker before `exec`, which closes the worker's own copy.
pub fn hand_over(listener: RawFd, socket: &UnixStream) -> io::Result<()> {
    // SAFETY: `transfer` keeps what the message points to alive.
    transfer(listener, |message| unsafe { libc::sendmsg(socket.as_raw_fd(), message, 0) }).map(drop)
}

pub enum Answer {
    Succeed,
    Fail(i32),
    /// Lets the call run. This is sound only where the decision read none of the worker's memory.
    Proceed,
}

pub struct Listener(AsyncFd<OwnedFd>);

impl Listener {
    pub fn receive(socket: &UnixStream) -> io::Result<Self> {
        let flags = libc::MSG_CMSG_CLOEXEC | libc::MSG_DONTWAIT;
        // SAFETY: `transfer` keeps what the message points to alive.
        let descriptor =
            transfer(-1, |message| unsafe { libc::recvmsg(socket.as_raw_fd(), message, flags) })?;
        // SAFETY: the kernel has just made this descriptor, so nothing else owns it.
        let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor) };
        // SAFETY: an `OwnedFd` stays open for as long as it is owned.
        Ok(Self(unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }?))
    }

    /// The next call that is waiting for an answer; there is none once the worker has ended.
    pub async fn next(&self) -> Option<seccomp_notif> {
        loop {
            let mut ready = self.0.readable().await.ok()?;
            // Receiving blocks even on a non-blocking descriptor, so it must be known to have a call.
            let mut poll = libc::pollfd { fd: self.0.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: `poll` is one valid entry.
            unsafe { libc::poll(&mut poll, 1, 0) };
            if poll.revents & libc::POLLIN != 0 {
                // SAFETY: this is a C structure, and the kernel requires it to be zeroed.
                let mut call: seccomp_notif = unsafe { zeroed() };
                if self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).is_ok() {
                    return Some(call);
                }
            } else if poll.revents & libc::POLLHUP != 0 {
                return None;
            } else {
                ready.clear_ready();
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Fails if the caller has gone, in which case its process id may be another's by now.
    pub fn confirm(&self, call: &seccomp_notif) -> io::Result<()> {
        self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { call.id })
    }

    /// Puts `descriptor` in the caller's table, in the place of the one numbered `number`.
    pub fn replace(
        &self,
        call: &seccomp_notif,
        number: u32,
        descriptor: BorrowedFd<'_>,
        flags: i32,
    ) -> io::Result<()> {
        let mut request = seccomp_notif_addfd {
            id: call.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SETFD as u32,
            srcfd: descriptor.as_raw_fd() as u32,
            newfd: number,
            newfd_flags: (flags & libc::O_CLOEXEC) as u32,
        };
        self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
    }

    pub fn answer(&self, call: &seccomp_notif, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Succeed => (0, 0),
            Answer::Fail(errno) => (-errno, 0),
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        };
        // This fails only if the caller has gone.
        let mut response = seccomp_notif_resp { id: call.id, val: 0, error, flags };
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<()> {
        // SAFETY: each caller above passes the structure that belongs to its request.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) }).map(drop)
    }
}
