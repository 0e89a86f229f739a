//! Which system calls a worker may make. Those not named here fail as if the kernel lacked them.

use libc::*;

use super::filter::Action::{self, Allow, Ask, Fail, Ignore};
use super::filter::Filter;
use super::filter::Test::{Is, IsOwnId, Masked};

#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    // Landlock checks each of these that names a path, but for the ones that only read its status.
    SYS_chdir, SYS_close, SYS_close_range, SYS_copy_file_range, SYS_dup, SYS_dup3, SYS_execve,
    SYS_faccessat, SYS_faccessat2, SYS_fchdir, SYS_fdatasync, SYS_flock, SYS_fstat, SYS_fstatfs, SYS_fsync,
    SYS_ftruncate, SYS_getcwd, SYS_getdents64, SYS_linkat, SYS_lseek, SYS_mkdirat, SYS_newfstatat,
    SYS_pipe2, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_pwrite64, SYS_pwritev, SYS_pwritev2, SYS_read,
    SYS_readlinkat, SYS_readv, SYS_renameat2, SYS_statfs, SYS_statx, SYS_symlinkat, SYS_umask, SYS_unlinkat,
    SYS_write, SYS_writev,
    // Memory, threads and signals within the process.
    SYS_brk, SYS_exit, SYS_exit_group, SYS_futex, SYS_get_robust_list, SYS_madvise, SYS_membarrier,
    SYS_mincore, SYS_mprotect, SYS_mremap, SYS_msync, SYS_munmap, SYS_pkey_alloc, SYS_pkey_free,
    SYS_pkey_mprotect, SYS_restart_syscall, SYS_rseq, SYS_rt_sigaction, SYS_rt_sigpending,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sched_yield,
    SYS_set_robust_list, SYS_set_tid_address, SYS_sigaltstack, SYS_signalfd4, SYS_wait4, SYS_waitid,
    // Time and waiting.
    SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2, SYS_getitimer, SYS_gettimeofday, SYS_nanosleep,
    SYS_ppoll, SYS_pselect6, SYS_setitimer, SYS_timer_create, SYS_timer_delete, SYS_timer_gettime,
    SYS_timer_settime, SYS_timerfd_create, SYS_timerfd_gettime, SYS_timerfd_settime, SYS_times,
    // Questions.
    SYS_capget, SYS_getcpu, SYS_getegid, SYS_geteuid, SYS_getgid, SYS_getgroups, SYS_getpgid, SYS_getpid,
    SYS_getppid, SYS_getpriority, SYS_getrandom, SYS_getresgid, SYS_getresuid, SYS_getrusage, SYS_getsid,
    SYS_gettid, SYS_getuid, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sysinfo, SYS_uname,
    // Sockets that the worker already has.
    SYS_getpeername, SYS_getsockname, SYS_getsockopt, SYS_recvfrom, SYS_recvmmsg, SYS_recvmsg,
    SYS_setsockopt, SYS_shutdown,
];

/// Older forms of the same, which ARM64 never had.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const HARMLESS_ON_X86: &[c_long] = &[
    SYS_access, SYS_alarm, SYS_arch_prctl, SYS_creat, SYS_dup2, SYS_epoll_create, SYS_epoll_wait,
    SYS_eventfd, SYS_getdents, SYS_getpgrp, SYS_getrlimit, SYS_link, SYS_lstat, SYS_mkdir, SYS_pause,
    SYS_pipe, SYS_poll, SYS_readlink, SYS_rename, SYS_renameat, SYS_rmdir, SYS_select, SYS_sendfile,
    SYS_stat, SYS_symlink, SYS_time, SYS_unlink,
];

/// `renameat`, `sendfile` and `getrlimit`, which the `libc` crate does not name for every C library.
#[cfg(target_arch = "aarch64")]
const HARMLESS_ON_ARM: &[c_long] = &[38, 71, 163];

const DENY: Action = Fail(EPERM);

pub fn filter(has_network: bool, may_start_processes: bool) -> Filter {
    let mut filter = Filter::new();
    filter.always(HARMLESS, Allow);
    #[cfg(target_arch = "x86_64")]
    filter.always(HARMLESS_ON_X86, Allow);
    #[cfg(target_arch = "aarch64")]
    filter.always(HARMLESS_ON_ARM, Allow);
    files(&mut filter);
    memory(&mut filter);
    processes(&mut filter, may_start_processes);
    network(&mut filter, has_network);
    filter.finish()
}

/// Closes what Landlock leaves open.
fn files(filter: &mut Filter) {
    // Before ABI 3, opening a file for reading could empty it.
    let mut open = |call, flags| {
        let truncates = |mode| [Masked(flags, O_TRUNC | 3, O_TRUNC | mode)];
        filter.rule(call, &[(&truncates(O_RDONLY), Fail(EACCES)), (&truncates(3), Fail(EACCES))], Allow);
    };
    open(SYS_openat, 2);
    #[cfg(target_arch = "x86_64")]
    open(SYS_open, 1);
    filter.always(&[SYS_truncate, SYS_fchown, SYS_fchownat], DENY);

    // No ABI guards modes and times. Copying a file sets them, so the calls succeed and do nothing.
    filter.always(&[SYS_fchmod, SYS_fchmodat], Ignore);
    #[cfg(target_arch = "x86_64")]
    filter.always(&[SYS_chmod], Ignore);
    // `touch` passes no times, and creates a file only if this fails.
    filter.rule(SYS_utimensat, &[(&[Is(2, 0)], DENY)], Ignore);
    filter.always(&[SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr], Fail(ENOTSUP));
    filter.always(&[SYS_listxattr, SYS_llistxattr, SYS_flistxattr], Fail(ENOTSUP));

    // The commands left out can have signals sent to other processes, or hold up their `open`.
    let commands = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
        F_OFD_GETLK,
        F_OFD_SETLK,
        F_OFD_SETLKW,
    ];
    allow_values(filter, SYS_fcntl, 1, &commands, Fail(EINVAL));
    let requests = [FIONBIO, FIONREAD, FIOCLEX, FIONCLEX].map(|request| request as i32);
    allow_values(filter, SYS_ioctl, 1, &requests, Fail(ENOTTY));
}

/// The memory limit counts neither shared mappings nor stacks.
fn memory(filter: &mut Filter) {
    let shared = [Masked(3, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED | MAP_ANONYMOUS)];
    let stack = [Masked(3, MAP_GROWSDOWN, MAP_GROWSDOWN)];
    filter.rule(SYS_mmap, &[(&shared, DENY), (&stack, DENY)], Allow);
    filter.rule(SYS_prlimit64, &[(&[Is(0, 0)], Allow)], DENY);
}

fn processes(filter: &mut Filter, may_start_processes: bool) {
    // `clone3` keeps its flags out of a filter's sight. It is absent, and so callers use `clone`.
    let escapes = CLONE_NEWCGROUP
        | CLONE_NEWIPC
        | CLONE_NEWNET
        | CLONE_NEWNS
        | CLONE_NEWPID
        | CLONE_NEWUSER
        | CLONE_NEWUTS
        | CLONE_PARENT;
    let required = if may_start_processes { 0 } else { CLONE_THREAD };
    filter.rule(SYS_clone, &[(&[Masked(0, escapes | required, required)], Allow)], DENY);
    #[cfg(target_arch = "x86_64")]
    filter.always(&[SYS_fork, SYS_vfork], if may_start_processes { Allow } else { DENY });
    // Whatever a worker starts stays in its process group, and so ends with it.
    filter.always(&[SYS_setsid, SYS_setpgid], Ignore);
    for call in [SYS_kill, SYS_tkill, SYS_tgkill] {
        filter.rule(call, &[(&[IsOwnId(0)], Allow)], if may_start_processes { Ask } else { DENY });
    }
    // PR_SET_VMA only names a mapping.
    allow_values(filter, SYS_prctl, 0, &[PR_SET_NAME, PR_GET_NAME, 0x5356_4d41], Fail(EINVAL));
    // `posix_spawn` may reset these. With no capabilities, a process cannot become another user.
    filter.always(&[SYS_setuid, SYS_setgid, SYS_setresuid, SYS_setresgid], Allow);
}

/// A worker never connects a socket: the supervisor does, and hands it over.
fn network(filter: &mut Filter, has_network: bool) {
    let is_stream = Masked(1, 0xf, SOCK_STREAM);
    let refuse = Fail(EACCES);
    let tcp = |family, protocol| [Is(0, family), is_stream, Is(2, protocol)];
    let kinds = [tcp(AF_INET, 0), tcp(AF_INET, IPPROTO_TCP), tcp(AF_INET6, 0), tcp(AF_INET6, IPPROTO_TCP)];
    let cases: Vec<_> = kinds.iter().filter(|_| has_network).map(|tests| (&tests[..], Allow)).collect();
    filter.rule(SYS_socket, &cases, refuse);
    filter.always(&[SYS_connect], if has_network { Ask } else { refuse });
    filter.always(&[SYS_bind, SYS_listen, SYS_accept, SYS_accept4], refuse);
    // A pair of datagram sockets could send to any path.
    filter.rule(SYS_socketpair, &[(&[Is(0, AF_UNIX), is_stream], Allow)], refuse);
    // TCP Fast Open connects without `connect`.
    for (call, flags) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
        filter.rule(call, &[(&[Masked(flags, MSG_FASTOPEN, 0)], Allow)], refuse);
    }
}

fn allow_values(filter: &mut Filter, call: c_long, argument: u32, values: &[i32], otherwise: Action) {
    let tests: Vec<_> = values.iter().map(|value| [Is(argument, *value)]).collect();
    let cases: Vec<_> = tests.iter().map(|test| (&test[..], Allow)).collect();
    filter.rule(call, &cases, otherwise);
}
