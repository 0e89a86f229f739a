//! A worker's process, which takes whatever it started with it when it ends.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{LazyLock, mpsc};

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

pub struct Process(Child);

pub struct Pipes {
    pub requests: ChildStdin,
    pub replies: ChildStdout,
    pub output: ChildStderr,
}

type Order = (Command, Handle, oneshot::Sender<io::Result<Child>>);

/// The kernel kills a worker when the thread that started it ends, so this thread never does.
static STARTER: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
    let (sender, orders) = mpsc::channel::<Order>();
    std::thread::spawn(move || {
        for (mut command, runtime, reply) in orders {
            let _entered = runtime.enter();
            let child = command.spawn();
            // This closes our copies of the descriptors that only the child needs.
            drop(command);
            let _ = reply.send(child);
        }
    });
    sender
});

/// Sets up the pipes, and appends the descriptor that replies go to as the last argument.
pub fn connect(command: &mut Command) -> io::Result<()> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    #[cfg(unix)]
    {
        use std::os::fd::AsRawFd;

        // Replies leave descriptor 1, which handlers print to, for a number that is known to be free.
        let reserved = std::fs::File::open("/dev/null")?;
        command.arg(reserved.as_raw_fd().to_string()).process_group(0);
        // SAFETY: the closure makes only system calls, which is allowed between `fork` and `exec`.
        unsafe {
            command.pre_exec(move || {
                #[cfg(target_os = "linux")]
                {
                    libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                    libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
                }
                checked(libc::dup2(1, reserved.as_raw_fd()))?;
                checked(libc::dup2(2, 1)).map(drop)
            });
        }
    }
    #[cfg(not(unix))]
    command.arg("1");
    Ok(())
}

/// Turns a system call's result into an error if it is negative.
#[cfg(unix)]
pub fn checked<T: Default + PartialOrd>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

impl Process {
    /// Starts a command that has been through [`connect`].
    pub async fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let (sender, child) = oneshot::channel();
        let _ = STARTER.send((command, Handle::current(), sender));
        let mut child = child.await.map_err(io::Error::other)??;
        match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
            (Some(requests), Some(replies), Some(output)) => {
                Ok((Self(child), Pipes { requests, replies, output }))
            }
            _ => Err(io::Error::other("the worker has no pipes")),
        }
    }

    pub fn id(&self) -> u32 {
        self.0.id().unwrap_or_default()
    }

    /// Lets the process grow by this much. Runtimes differ too widely in what they map at their
    /// start for one absolute limit to suit them all.
    #[cfg(target_os = "linux")]
    pub fn limit_growth(&self, megabytes: u64) -> io::Result<()> {
        // Should the machine run out all the same, the kernel then kills workers and not the router.
        let _ = std::fs::write(format!("/proc/{}/oom_score_adj", self.id()), "1000");
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id()))?;
        let field = status.lines().find_map(|line| line.strip_prefix("VmData:")?.strip_suffix("kB"));
        let kilobytes: u64 = field.and_then(|field| field.trim().parse().ok()).unwrap_or_default();
        let bytes = (kilobytes << 10) + (megabytes << 20);
        let limit = libc::rlimit64 { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: `limit` outlives the call, and the old limit is not asked for.
        checked(unsafe {
            libc::prlimit64(self.id() as i32, libc::RLIMIT_DATA, &limit, std::ptr::null_mut())
        })?;
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn limit_growth(&self, _megabytes: u64) -> io::Result<()> {
        Ok(())
    }

    /// Ends the process. If it had already ended, the status says how.
    pub async fn end(&mut self) -> Option<ExitStatus> {
        self.kill();
        self.0.wait().await.ok()
    }

    fn kill(&mut self) {
        // There is an id only until the process is waited for, so it cannot be another's by now.
        #[cfg(unix)]
        if let Some(id) = self.0.id() {
            // SAFETY: the call takes no pointers.
            unsafe { libc::killpg(id as i32, libc::SIGKILL) };
        }
        let _ = self.0.start_kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
