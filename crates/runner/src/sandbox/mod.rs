//! Confines a worker without privileges or namespaces. Landlock guards files, and seccomp guards
//! everything else, so that the oldest Landlock is enough.

mod dns;
mod files;
mod filter;
mod hosts;
mod listener;
mod supervisor;
mod syscalls;

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use skillquay_model::{Capability, Failure};
use tokio::process::Command;

use self::filter::Filter;
use self::hosts::Hosts;
use self::listener::Listener;
use crate::Options;
use crate::launch::Launch;
use crate::process::{Process, checked};
use crate::runtime::Runtime;

/// Makes the sandbox use no more of Landlock than an older kernel has; 0 stands for none.
const ABI_CAP: &str = "SKILLQUAY_LANDLOCK_ABI";
const LIMITS: [(u32, u64); 4] = [
    (libc::RLIMIT_CORE as _, 0),
    (libc::RLIMIT_FSIZE as _, 256 << 20),
    (libc::RLIMIT_NOFILE as _, 1024),
    (libc::RLIMIT_STACK as _, 8 << 20),
];

pub struct Sandbox {
    abi: i32,
    private_paths: Vec<PathBuf>,
}

impl Sandbox {
    pub fn detect(options: &Options) -> Result<Self, Failure> {
        let cap = std::env::var(ABI_CAP).ok().and_then(|cap| cap.parse().ok()).unwrap_or(i32::MAX);
        let abi = files::kernel_abi().min(cap);
        let lacking = if abi < 1 { Some("Landlock") } else { (!filter::is_supported()).then_some("seccomp") };
        if let Some(lacking) = lacking {
            let help = "use Linux 5.13 or newer with Landlock and seccomp enabled, or pass `--no-sandbox` to \
                        run handlers with all of your own rights";
            return Err(Failure::new(
                format!("handlers cannot be sandboxed: this system lacks {lacking}"),
                help,
            ));
        }
        let private_paths = options.private_paths.iter().chain([&options.work_dir]).cloned().collect();
        Ok(Self { abi, private_paths })
    }

    /// Refuses a runtime whose libraries share a folder with what workers must not read.
    pub fn check_runtime(&self, runtime: &Runtime) -> Result<(), Failure> {
        match files::find_exposed(&self.private_paths, runtime) {
            Some((private, folder)) => Err(Failure::new(
                format!("workers could read `{}`, since they need `{}`", private.display(), folder.display()),
                "move it out of the system's and the runtime's folders",
            )),
            None => Ok(()),
        }
    }

    /// Makes `command` enter the sandbox before it runs.
    pub fn confine(
        &self,
        command: &mut Command,
        launch: &Launch,
        bundle: &Path,
        scratch: &Path,
    ) -> Result<Watch> {
        let hosts = Hosts::new(launch.hosts());
        let may_start_processes = launch.may(&Capability::Process);
        let ruleset = files::ruleset(self.abi, launch, bundle, scratch)?;
        let mut filter = syscalls::filter(!hosts.is_empty(), may_start_processes);
        if !hosts.is_empty() {
            // This makes the C library ask for names over TCP, which the supervisor answers.
            command.env("RES_OPTIONS", "use-vc timeout:30 attempts:1");
        }
        let is_supervised = may_start_processes || !hosts.is_empty();
        let (ours, theirs) = is_supervised.then(UnixStream::pair).transpose()?.unzip();
        // SAFETY: `enter` allocates nothing and makes only system calls, as is required after `fork`.
        unsafe { command.pre_exec(move || enter(&ruleset, &mut filter, theirs.as_ref())) };
        Ok(Watch { hosts: Arc::new(hosts), handover: ours })
    }
}

fn enter(ruleset: &OwnedFd, filter: &mut Filter, handover: Option<&UnixStream>) -> io::Result<()> {
    // Version 3 of the header, for this process, and then three empty sets of two words each.
    let (header, no_capabilities) = ([0x2008_0522_u32, 0], [0_u32; 6]);
    // SAFETY: every pointer is to a local of the layout that its call expects.
    unsafe {
        for (resource, most) in LIMITS {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            checked(libc::getrlimit(resource as _, &mut limit))?;
            let most = most.min(limit.rlim_max);
            checked(libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: most, rlim_max: most }))?;
        }
        checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64))?;
        checked(libc::syscall(libc::SYS_capset, header.as_ptr(), no_capabilities.as_ptr()))?;
        checked(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
    }
    let listener = filter.install(handover.is_some())?;
    handover.map_or(Ok(()), |handover| listener::hand_over(listener, handover))
}

/// The runner's side of one worker's sandbox.
pub struct Watch {
    hosts: Arc<Hosts>,
    handover: Option<UnixStream>,
}

impl Watch {
    /// Starts answering the system calls that the worker may not decide for itself.
    pub fn begin(&mut self, process: &Process) -> io::Result<()> {
        if let Some(handover) = self.handover.take() {
            tokio::spawn(supervisor::run(
                Listener::receive(&handover)?,
                process.id(),
                Arc::clone(&self.hosts),
            ));
        }
        Ok(())
    }

    pub fn forget_refusal(&self) {
        self.hosts.take_refusal();
    }

    /// Says what the sandbox had to do with an error, which runtimes word as a fault of the system.
    pub fn explain(&self, error: &str) -> Option<String> {
        let mentions = |signs: &[&str]| signs.iter().any(|sign| error.contains(sign));
        if let Some(refusal) = self.hosts.take_refusal() {
            Some(refusal)
        } else if self.hosts.is_empty() && mentions(&["name resolution", "getaddrinfo", "connect EACCES"]) {
            Some("the skill's scope has no `network:HOST`".to_owned())
        } else if mentions(&["Permission denied", "not permitted", "EACCES", "EPERM"]) {
            Some("the sandbox allows only the skill's own files and what its scope names".to_owned())
        } else {
            None
        }
    }
}
