//! What all of one runner's workers share: a folder that is removed afterwards, and the sandbox.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::sandbox::Sandbox;
use crate::{Options, Secrets};

const PREFIX: &str = "session-";
const LOCK: &str = "lock";
const PROGRAMS: [(&str, &str); 7] = [
    ("skillquay_hints.py", include_str!("../workers/skillquay_hints.py")),
    ("skillquay_probe.py", include_str!("../workers/skillquay_probe.py")),
    ("skillquay_types.py", include_str!("../workers/skillquay_types.py")),
    ("skillquay_unions.py", include_str!("../workers/skillquay_unions.py")),
    ("skillquay_values.py", include_str!("../workers/skillquay_values.py")),
    ("skillquay_worker.py", include_str!("../workers/skillquay_worker.py")),
    ("worker.cjs", include_str!("../workers/worker.cjs")),
];

pub struct Session {
    pub sandbox: Option<Sandbox>,
    pub echo_output: bool,
    pub secrets: Arc<Secrets>,
    /// The folder of the programs that workers run.
    pub programs: PathBuf,
    _lock: File,
    folder: TempDir,
}

impl Session {
    pub fn open(options: &Options) -> Result<Self> {
        let sandbox = options.sandbox.then(|| Sandbox::detect(options)).transpose()?;
        Self::create(options, sandbox)
            .with_context(|| format!("cannot write to `{}`", options.work_dir.display()))
    }

    fn create(options: &Options, sandbox: Option<Sandbox>) -> io::Result<Self> {
        fs::create_dir_all(&options.work_dir)?;
        remove_abandoned(&options.work_dir);
        let folder = private_folder(&options.work_dir, PREFIX)?;
        // The lock gets its name only once it is held, or another runner could take it for abandoned.
        let lock = File::create(folder.path().join("unlocked"))?;
        lock.lock()?;
        fs::rename(folder.path().join("unlocked"), folder.path().join(LOCK))?;
        let programs = folder.path().join("programs");
        fs::create_dir(&programs)?;
        for (name, source) in PROGRAMS {
            fs::write(programs.join(name), source)?;
        }
        Ok(Self {
            sandbox,
            echo_output: options.echo_output,
            secrets: options.secrets.clone(),
            programs,
            _lock: lock,
            folder,
        })
    }

    pub fn new_folder(&self, prefix: &str) -> io::Result<TempDir> {
        private_folder(self.folder.path(), prefix)
    }
}

fn private_folder(parent: &Path, prefix: &str) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(parent)
}

/// Removes the folders of runners that were killed before they could.
fn remove_abandoned(work_dir: &Path) {
    for entry in fs::read_dir(work_dir).into_iter().flatten().flatten() {
        let is_session = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_session && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_removed() {
        let work_dir = tempfile::tempdir().unwrap();
        let options = Options { sandbox: false, ..Options::new(work_dir.path()) };
        let live = Session::open(&options).unwrap();
        let abandoned = work_dir.path().join("session-old");
        fs::create_dir(&abandoned).unwrap();
        fs::write(abandoned.join(LOCK), "").unwrap();
        Session::open(&options).unwrap();
        assert!(live.programs.exists() && !abandoned.exists());
    }
}
