//! Assembles and installs a seccomp filter.
//!
//! The usual crates offer neither user notification nor a comparison with the filtered process's
//! own id, which is not known until after `fork`.

use std::io;
use std::os::fd::RawFd;

use libc::{c_long, sock_filter};

use crate::process::checked;

const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
// These are offsets into `seccomp_data`.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

#[derive(Clone, Copy)]
pub enum Action {
    Allow,
    Fail(i32),
    /// Reports success and does nothing.
    Ignore,
    /// Leaves the decision to the supervisor.
    Ask,
}

/// A test of the lower 32 bits of the argument at an index, which is all that the kernel reads of a
/// flag or an id.
#[derive(Clone, Copy)]
pub enum Test {
    Is(u32, i32),
    /// The argument, a mask, and what must remain under it.
    Masked(u32, i32, i32),
    IsOwnId(u32),
}

pub struct Filter {
    code: Vec<sock_filter>,
    own_id_at: Vec<usize>,
}

pub fn is_supported() -> bool {
    let action = libc::SECCOMP_RET_USER_NOTIF;
    // SAFETY: the call reads one `u32`.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0 }
}

impl Filter {
    /// A filter under which every call that gets no rule appears not to exist.
    pub fn new() -> Self {
        let mut filter = Self { code: Vec::new(), own_id_at: Vec::new() };
        filter.load(ARCHITECTURE_AT);
        let jump = filter.require(ARCHITECTURE);
        filter.code[jump].jt = 1;
        filter.push(libc::BPF_RET, libc::SECCOMP_RET_KILL_PROCESS);
        filter.load(NUMBER_AT);
        filter
    }

    pub fn always(&mut self, calls: &[c_long], action: Action) {
        calls.iter().for_each(|call| self.rule(*call, &[], action));
    }

    /// The first case whose tests all hold decides.
    pub fn rule(&mut self, call: c_long, cases: &[(&[Test], Action)], otherwise: Action) {
        let other_call = self.require(call as u32);
        for (tests, action) in cases {
            let failures: Vec<_> = tests.iter().map(|test| self.test(*test)).collect();
            self.decide(*action);
            failures.into_iter().for_each(|jump| self.land(jump));
        }
        self.decide(otherwise);
        self.land(other_call);
    }

    pub fn finish(mut self) -> Self {
        self.decide(Action::Fail(libc::ENOSYS));
        self
    }

    /// Applies the filter to this process, without allocating. Returns the listener, if one is asked for.
    pub fn install(&mut self, with_listener: bool) -> io::Result<RawFd> {
        for index in &self.own_id_at {
            self.code[*index].k = std::process::id();
        }
        let program = libc::sock_fprog { len: self.code.len() as u16, filter: self.code.as_mut_ptr() };
        let flags = if with_listener { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
        // SAFETY: `program` describes `self.code`, which the kernel copies.
        let result =
            unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) };
        Ok(checked(result)? as RawFd)
    }

    fn test(&mut self, test: Test) -> usize {
        let (Test::Is(index, _) | Test::Masked(index, ..) | Test::IsOwnId(index)) = test;
        self.load(ARGUMENTS_AT + 8 * index);
        match test {
            Test::Is(_, value) => self.require(value as u32),
            Test::Masked(_, mask, value) => {
                self.push(libc::BPF_ALU | libc::BPF_AND, mask as u32);
                self.require(value as u32)
            }
            Test::IsOwnId(_) => {
                self.own_id_at.push(self.code.len());
                self.require(0)
            }
        }
    }

    fn decide(&mut self, action: Action) {
        let result = match action {
            Action::Allow => libc::SECCOMP_RET_ALLOW,
            Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
            Action::Ignore => libc::SECCOMP_RET_ERRNO,
            Action::Ask => libc::SECCOMP_RET_USER_NOTIF,
        };
        self.push(libc::BPF_RET, result);
    }

    fn load(&mut self, offset: u32) {
        self.push(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset);
    }

    /// Goes on if the loaded word is `value`, and otherwise jumps to where [`Self::land`] is called.
    fn require(&mut self, value: u32) -> usize {
        self.push(libc::BPF_JMP | libc::BPF_JEQ, value);
        self.code.len() - 1
    }

    fn land(&mut self, jump: usize) {
        self.code[jump].jf = u8::try_from(self.code.len() - jump - 1).expect("no rule has that many cases");
    }

    fn push(&mut self, operation: u32, k: u32) {
        self.code.push(sock_filter { code: operation as u16, jt: 0, jf: 0, k });
    }
}
