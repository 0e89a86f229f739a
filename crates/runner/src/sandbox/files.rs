//! Which files a worker may open.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use skillquay_model::Capability;

use crate::launch::Launch;
use crate::runtime::Runtime;

/// The newest ABI that has anything which seccomp does not already cover here.
const NEWEST_ABI: i32 = 6;
const LIBRARIES: [&str; 7] =
    ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64", "/nix/store"];
const PROGRAMS: [&str; 5] = ["/bin", "/usr/bin", "/usr/libexec", "/usr/local/bin", "/etc/alternatives"];
/// The resolver's settings and `/etc/hosts` are left out, so that every name goes to the supervisor.
const DATA: [&str; 18] = [
    "/dev/random",
    "/dev/urandom",
    "/etc/ca-certificates",
    "/etc/crypto-policies",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/openssl.cnf",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/timezone",
    "/sys/devices/system/cpu",
    "/usr/local/share/ca-certificates",
    "/usr/share",
];

/// The kernel's Landlock ABI; negative where it has none.
pub fn kernel_abi() -> i32 {
    // SAFETY: with this flag the call only returns a number, and reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, 1_u32) as i32 }
}

/// A private path that some worker could read, and the folder that exposes it.
pub fn find_exposed<'a>(private_paths: &'a [PathBuf], runtime: &Runtime) -> Option<(&'a Path, PathBuf)> {
    let system = LIBRARIES.iter().chain(&PROGRAMS).chain(&DATA).map(Path::new);
    let readable = system.chain(runtime.reads.iter().map(PathBuf::as_path));
    readable.filter_map(|folder| folder.canonicalize().ok()).find_map(|folder| {
        // A store may not have been created yet.
        let real = |path: &Path| path.ancestors().find_map(|path| path.canonicalize().ok());
        let exposed =
            private_paths.iter().find(|path| real(path).is_some_and(|path| path.starts_with(&folder)));
        Some((exposed?.as_path(), folder))
    })
}

pub fn ruleset(abi: i32, launch: &Launch, bundle: &Path, scratch: &Path) -> Result<OwnedFd> {
    let abi = ABI::from(abi.min(NEWEST_ABI));
    let may_start_processes = launch.may(&Capability::Process);
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    let run = read | AccessFs::Execute;
    let devices = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
    let write = AccessFs::from_all(abi) & !(devices | AccessFs::Execute);
    let runtime = launch.runtime.reads.iter().chain([&launch.runtime.executable]);
    let own = [bundle, &launch.session.programs].into_iter().chain(launch.packages.as_deref());
    let programs = if may_start_processes { &PROGRAMS[..] } else { &[] };

    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    // These two repeat what seccomp does, as a second line where the kernel offers one.
    if !AccessNet::from_all(abi).is_empty() {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
    }
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(LIBRARIES.iter().chain(programs), run))?
        .add_rules(path_beneath_rules(runtime, run))?
        .add_rules(path_beneath_rules(DATA, read))?
        .add_rules(path_beneath_rules(own, if may_start_processes { run } else { read }))?
        .add_rules(path_beneath_rules([scratch, Path::new("/dev/null")], write))?;
    Option::from(ruleset).context("the kernel refused the Landlock rules")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Engine;

    #[test]
    fn a_store_among_the_libraries_is_exposed() {
        let folder = tempfile::tempdir().unwrap();
        let libraries = folder.path().join("lib");
        std::fs::create_dir(&libraries).unwrap();
        let version = skillquay_model::Version::new(3, 11, 0);
        let runtime = Runtime {
            engine: Engine::Python,
            executable: PathBuf::new(),
            version,
            reads: vec![libraries.clone()],
        };
        assert!(find_exposed(&[libraries.join("app/store.db")], &runtime).is_some());
        assert!(find_exposed(&[folder.path().join("library/store.db")], &runtime).is_none());
    }
}
