//! Everything that starting one skill's worker takes: its files, its command and its environment.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use skillquay_model::{Capability, Failure, Handler, Parameter, Spec, paths};
use skillquay_registry::Bundle;
use tempfile::TempDir;
use tokio::process::Command;

use crate::runtime::{Engine, Runtime};
use crate::session::Session;
use crate::{DEFAULT_TIMEOUT, modules};

const DEFAULT_MEMORY_MB: u64 = 512;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
const PYTHON_START: &str =
    "import sys; sys.path.append(sys.argv.pop(1)); __import__('skillquay_worker').main()";

pub struct Launch {
    pub name: String,
    pub scope: BTreeSet<Capability>,
    pub timeout: Duration,
    pub memory_mb: u64,
    secrets: Vec<(String, String)>,
    pub runtime: Arc<Runtime>,
    pub packages: Option<PathBuf>,
    handler: Handler,
    bundle: Bundle,
    unpacked: Mutex<Option<Arc<Unpacked>>>,
    pub session: Arc<Session>,
}

pub struct Unpacked {
    pub folder: TempDir,
    skill_folder: PathBuf,
    /// What tells a worker which function to load.
    pub setup: Vec<u8>,
}

/// The secrets that a skill's scope names. `env:*` grants none.
pub fn environment(
    spec: &Spec,
    secrets: &BTreeMap<String, String>,
) -> Result<Vec<(String, String)>, Failure> {
    let names = spec.scope.iter().filter_map(|capability| match capability {
        Capability::Env(name) if name != "*" => Some(name),
        _ => None,
    });
    let (present, missing): (Vec<_>, Vec<_>) = names.partition(|name| secrets.contains_key(*name));
    if missing.is_empty() {
        return Ok(present.into_iter().map(|name| (name.clone(), secrets[name].clone())).collect());
    }
    let list = missing.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let help =
        format!("put `{}=...` in a file and pass it with `--env-file`; the value may be empty", missing[0]);
    Err(Failure::new(format!("`{}` needs {list}, which no `--env-file` sets", spec.name), help))
}

impl Launch {
    pub fn new(
        spec: &Spec,
        handler: &Handler,
        bundle: &Bundle,
        secrets: Vec<(String, String)>,
        runtime: Arc<Runtime>,
        packages: Option<PathBuf>,
        session: &Arc<Session>,
    ) -> Self {
        Self {
            name: spec.name.clone(),
            scope: spec.scope.clone(),
            timeout: spec
                .runtime
                .timeout_ms
                .map_or(DEFAULT_TIMEOUT, Duration::from_millis)
                .min(LONGEST_TIMEOUT),
            memory_mb: spec.runtime.memory_mb.unwrap_or(DEFAULT_MEMORY_MB).clamp(1, 1 << 20),
            secrets,
            runtime,
            packages,
            handler: handler.clone(),
            bundle: bundle.clone(),
            unpacked: Mutex::default(),
            session: Arc::clone(session),
        }
    }

    pub fn takes_context(&self) -> bool {
        self.handler.parameters.contains(&Parameter::Context)
    }

    pub fn may(&self, capability: &Capability) -> bool {
        self.scope.contains(capability)
    }

    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.scope.iter().filter_map(|capability| match capability {
            Capability::Network(host) => Some(host.as_str()),
            _ => None,
        })
    }

    /// Writes the bundle to disk the first time. This blocks.
    pub fn unpack(&self) -> Result<Arc<Unpacked>> {
        let mut unpacked = self.unpacked.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        match &*unpacked {
            Some(unpacked) => Ok(Arc::clone(unpacked)),
            None => Ok(Arc::clone(unpacked.insert(Arc::new(self.write_files()?)))),
        }
    }

    fn write_files(&self) -> Result<Unpacked> {
        let Self { bundle, handler, .. } = self;
        let folder = self.session.new_folder("bundle-")?;
        let files = folder.path().join("files");
        bundle.unpack(&files)?;
        let skill_folder = files.join(&bundle.root);
        let Some(mut module) = paths::resolve(&bundle.root, &handler.file) else {
            anyhow::bail!("`{}` is outside the bundle", handler.file);
        };
        let own_folders = [files.join(paths::parent(&module)), skill_folder.clone()];
        let shared_folders = shared_folders(bundle).into_iter().map(|path| files.join(path));
        let other_folders: Vec<_> = self.packages.iter().cloned().chain(shared_folders).collect();
        if self.runtime.engine == Engine::Node {
            let compiled = modules::compile(&bundle.files, &module, handler.input_parser.as_deref())?;
            for (path, code) in compiled.files {
                fs::write(files.join(path), code)?;
            }
            module = compiled.entry;
            // Without this, Node would look for one in the folders above.
            fs::write(folder.path().join("package.json"), r#"{"type": "commonjs"}"#)?;
            if let Some(packages) = &self.packages {
                link(&packages.join("node_modules"), &folder.path().join("node_modules"))?;
            }
        }
        let setup = json!({
            "bundle": files,
            "module": module,
            "function": handler.function,
            "parameters": handler.parameters,
            "own_folders": own_folders,
            "other_folders": other_folders,
        });
        Ok(Unpacked { folder, skill_folder, setup: serde_json::to_vec(&setup)? })
    }

    /// Makes a worker's working folder. It links to the skill's files, so that a relative path
    /// serves both for reading those and for writing new ones.
    pub fn scratch(&self, unpacked: &Unpacked) -> io::Result<TempDir> {
        let scratch = self.session.new_folder("scratch-")?;
        for entry in fs::read_dir(&unpacked.skill_folder).into_iter().flatten().flatten() {
            link(&entry.path(), &scratch.path().join(entry.file_name()))?;
        }
        Ok(scratch)
    }

    pub fn command(&self, scratch: &Path) -> Command {
        let programs = &self.session.programs;
        let mut command = Command::new(&self.runtime.executable);
        match self.runtime.engine {
            Engine::Python => command.args(["-ISBu", "-Xutf8", "-c", PYTHON_START]).arg(programs),
            Engine::Node => command
                .arg(format!("--max-old-space-size={}", self.memory_mb))
                .arg(programs.join("worker.cjs")),
        };
        command.env_clear().current_dir(scratch);
        if self.may(&Capability::FsWrite) || self.may(&Capability::Process) {
            command.env("HOME", scratch).env(if cfg!(windows) { "TEMP" } else { "TMPDIR" }, scratch);
        }
        if self.may(&Capability::Process) && cfg!(unix) {
            command.env("PATH", "/usr/local/bin:/usr/bin:/bin");
        }
        // Neither runtime starts on Windows without this.
        command
            .envs(std::env::var_os("SYSTEMROOT").filter(|_| cfg!(windows)).map(|root| ("SYSTEMROOT", root)));
        command.envs(self.secrets.iter().cloned());
        command
    }
}

/// The folders that a `shared` module may be imported from. Sorting puts each before those inside it.
fn shared_folders(bundle: &Bundle) -> BTreeSet<&str> {
    let outside = bundle.files.iter().filter(|file| paths::within(&bundle.root, &file.path).is_none());
    outside.flat_map(|file| paths::ancestors(&file.path)).collect()
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Windows lets few users make symlinks.
#[cfg(not(unix))]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    if !target.is_dir() {
        return fs::hard_link(target, path);
    }
    fs::create_dir(path)?;
    fs::read_dir(target)?.flatten().try_for_each(|entry| link(&entry.path(), &path.join(entry.file_name())))
}
