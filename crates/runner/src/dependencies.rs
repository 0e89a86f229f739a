//! Installs each set of dependencies once, and runs none of their code while doing so.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Map, json};
use skillquay_model::{Failure, sha256_hex};
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::runtime::{Engine, Runtime};

const TIMEOUT: Duration = Duration::from_secs(600);
/// Many skills may share a set that cannot be installed, and should not each try it.
const RETRY_AFTER: Duration = Duration::from_secs(10);

type LastFailure = Arc<Mutex<Option<(Instant, Failure)>>>;

pub struct Installer {
    folder: PathBuf,
    sets: Mutex<HashMap<String, LastFailure>>,
}

impl Installer {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, sets: Mutex::default() }
    }

    /// The folder that holds the packages, or for Node their `node_modules`.
    pub async fn install(&self, runtime: &Runtime, dependencies: &[String]) -> Result<Option<PathBuf>> {
        if dependencies.is_empty() {
            return Ok(None);
        }
        let set: BTreeSet<&str> = dependencies.iter().map(|dependency| dependency.trim()).collect();
        if let Some(refused) = set.iter().find(|dependency| !is_from_registry(runtime.engine, dependency)) {
            // A URL may hold a password, so only the start is shown.
            let shown = refused.split([':', '\n']).next().unwrap_or_default();
            let message = format!("the dependency that starts with `{shown}` is no package name and version");
            let help = "name a package of the registry; paths, URLs and installer options are refused";
            return Err(Failure::new(message, help).into());
        }
        let identity = json!([1, runtime.executable.to_string_lossy(), runtime.version, set]).to_string();
        let key = sha256_hex(identity.as_bytes())[..32].to_owned();
        let target = self.folder.join(&key);
        let last_failure = Arc::clone(self.sets.lock().await.entry(key).or_default());
        let mut last_failure = last_failure.lock().await;
        if target.is_dir() {
            return Ok(Some(target));
        }
        if let Some((_, failure)) = last_failure.as_ref().filter(|(when, _)| when.elapsed() < RETRY_AFTER) {
            return Err(failure.clone().into());
        }
        fs::create_dir_all(&self.folder)?;
        let staging = tempfile::Builder::new().prefix("partial-").tempdir_in(&self.folder)?;
        tracing::info!(dependencies = ?set, "installing");
        let installers = match runtime.engine {
            Engine::Python => python_installers(runtime, &set),
            Engine::Node => vec![npm(staging.path(), &set)?],
        };
        if let Err(failure) = run_first(installers, staging.path()).await {
            *last_failure = Some((Instant::now(), failure.clone()));
            return Err(failure.into());
        }
        // Another router on this machine may have finished the same set first.
        match fs::rename(staging.path(), &target) {
            Err(error) if !target.is_dir() => Err(error.into()),
            _ => Ok(Some(target)),
        }
    }
}

/// Anything else could read the router's files, or have to be built by running its code.
fn is_from_registry(engine: Engine, dependency: &str) -> bool {
    let (name, range) = match engine {
        Engine::Python => (dependency.split(['[', '<', '>', '=', '!', '~', ';', ' ']).next(), dependency),
        Engine::Node => {
            let (name, range) = split_npm(dependency);
            let unscoped = name.strip_prefix('@').map_or(Some(name), |name| Some(name.split_once('/')?.1));
            (unscoped, range)
        }
    };
    let is_archive =
        |text: &str| [".whl", ".zip", ".tgz", ".tar", ".gz"].iter().any(|end| text.ends_with(end));
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.chars().all(|char| char.is_ascii_alphanumeric() || "._-".contains(char))
    };
    name.is_some_and(|name| is_name(name) && !is_archive(name))
        && !range.contains(['@', ':', '/', '\\', '\n'])
        && !range.starts_with('.')
        && !is_archive(range)
}

fn split_npm(dependency: &str) -> (&str, &str) {
    match dependency.match_indices('@').find(|(index, _)| *index > 0) {
        Some((index, _)) => (&dependency[..index], &dependency[index + 1..]),
        None => (dependency, "*"),
    }
}

/// uv, and pip for where uv is missing. Only wheels are taken, since building runs a package's code.
fn python_installers(runtime: &Runtime, set: &BTreeSet<&str>) -> Vec<Command> {
    let mut uv = Command::new("uv");
    uv.args(["pip", "install", "--compile-bytecode", "--python"]).arg(&runtime.executable);
    let mut pip = Command::new(&runtime.executable);
    pip.args(["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"]);
    let mut installers = vec![uv, pip];
    for installer in &mut installers {
        installer.args(["--quiet", "--only-binary", ":all:", "--target", ".", "--"]).args(set);
    }
    installers
}

fn npm(folder: &Path, set: &BTreeSet<&str>) -> Result<Command> {
    let pairs = set.iter().map(|dependency| split_npm(dependency));
    let dependencies: Map<_, _> = pairs.map(|(name, range)| (name.to_owned(), range.into())).collect();
    fs::write(
        folder.join("package.json"),
        json!({"private": true, "dependencies": dependencies}).to_string(),
    )?;
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    // npm prepares a git dependency by running its scripts, so it is given no git.
    npm.args(["install", "--ignore-scripts", "--git=false", "--no-bin-links", "--no-audit", "--no-fund"]);
    npm.args(["--loglevel=error", "--prefix"]).arg(folder);
    Ok(npm)
}

/// Runs the first installer that this machine has.
async fn run_first(installers: Vec<Command>, folder: &Path) -> Result<(), Failure> {
    for mut installer in installers {
        let output = installer.current_dir(folder).stdin(Stdio::null()).kill_on_drop(true).output();
        let reason = match tokio::time::timeout(TIMEOUT, output).await {
            Ok(Ok(output)) if output.status.success() => return Ok(()),
            Ok(Ok(output)) => String::from_utf8_lossy(&output.stderr).trim().chars().take(2000).collect(),
            Ok(Err(error)) if error.kind() == ErrorKind::NotFound => continue,
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("the installer did not finish in {} s", TIMEOUT.as_secs()),
        };
        let help = "check the names and versions in `dependencies`; a Python package must have a wheel";
        return Err(Failure::new(reason, help));
    }
    Err(Failure::new("no installer was found", "put `uv` or `npm` on the router's `PATH`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_registry_packages_are_taken() {
        for good in ["httpx", "httpx[http2]>=0.27,<1", "tomli; python_version < '3.11'"] {
            assert!(is_from_registry(Engine::Python, good), "{good}");
        }
        for bad in ["-e .", ".", "--index-url=x", "a @ file:///a", "git+https://example.com/a", "a.whl", ""] {
            assert!(!is_from_registry(Engine::Python, bad), "{bad}");
        }
        for good in ["zod", "zod@^4", "@scope/name", "@scope/name@>=1 <2"] {
            assert!(is_from_registry(Engine::Node, good), "{good}");
        }
        for bad in ["a@file:../a", "a@..", "owner/repo", "a@owner/repo", "a@a.tgz", "--global", "@", "天"] {
            assert!(!is_from_registry(Engine::Node, bad), "{bad}");
        }
    }
}
