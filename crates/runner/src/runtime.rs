//! Finds the interpreter that a skill asks for. Each is examined once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use skillquay_model::{Failure, Language, Version, VersionReq};
use tokio::process::Command;
use tokio::sync::Mutex;

use crate::session::Session;

const PROBE_TIMEOUT: Duration = Duration::from_secs(30);
const NODE_PROBE: &str = "const lib = require('path').join(process.execPath, '../../lib');\
    JSON.stringify({executable: process.execPath, version: process.versions.node, reads: [lib]})";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Python,
    Node,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Node => "Node",
        }
    }

    fn oldest(self) -> Version {
        match self {
            Self::Python => Version::new(3, 9, 0),
            Self::Node => Version::new(20, 0, 0),
        }
    }

    fn is_called(self, language: &str) -> bool {
        let language = language.trim().to_ascii_lowercase();
        let names: &[&str] = match self {
            Self::Python => &["py", "cpython"],
            Self::Node => &["node", "javascript", "typescript", "js", "ts"],
        };
        names.iter().any(|name| language.starts_with(name))
    }

    /// The commands to try, best first.
    fn commands(self) -> impl Iterator<Item = String> {
        let (usual, minors) = match self {
            Self::Python => (["python3", "python"], 9..20),
            Self::Node => (["node", "nodejs"], 0..0),
        };
        usual.map(str::to_owned).into_iter().chain(minors.rev().map(|minor| format!("python3.{minor}")))
    }
}

#[derive(Debug, Deserialize)]
pub struct Runtime {
    #[serde(skip)]
    pub engine: Engine,
    /// The interpreter itself, and not a version manager's shim, which is slow and starts processes.
    pub executable: PathBuf,
    pub version: Version,
    /// Where its libraries are.
    pub reads: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Runtimes {
    by_command: Mutex<HashMap<String, Option<Arc<Runtime>>>>,
}

impl Runtimes {
    pub async fn find(
        &self,
        language: Language,
        wanted: &skillquay_model::Runtime,
        session: &Session,
    ) -> Result<Arc<Runtime>> {
        let engine = if language == Language::Python { Engine::Python } else { Engine::Node };
        let name = engine.name();
        if let Some(declared) = wanted.language.as_deref().filter(|declared| !engine.is_called(declared)) {
            let message = format!("`runtime.language` is `{declared}`, but the handler runs on {name}");
            return Err(Failure::new(message, "correct `runtime.language`, or leave it out").into());
        }
        let range = wanted.version.as_deref().unwrap_or("*");
        let alternatives = parse_range(range).ok_or_else(|| {
            let message = format!("`runtime.version` is `{range}`, which is no version or range");
            Failure::new(message, "write it like `\"3.11\"` or `\">=20\"`")
        })?;
        let mut known = self.by_command.lock().await;
        let mut found = Vec::new();
        for command in engine.commands() {
            if !known.contains_key(&command) {
                let runtime = probe(engine, &command, session).await;
                if let (Some(runtime), Some(sandbox)) = (&runtime, &session.sandbox) {
                    sandbox.check_runtime(runtime)?;
                }
                known.insert(command.clone(), runtime.map(Arc::new));
            }
            let Some(runtime) = &known[&command] else { continue };
            let is_wanted = alternatives.iter().any(|range| range.matches(&runtime.version));
            if is_wanted && runtime.version >= engine.oldest() {
                return Ok(Arc::clone(runtime));
            }
            found.push(runtime.version.to_string());
        }
        found.sort();
        found.dedup();
        let found = if found.is_empty() { "none".to_owned() } else { found.join(", ") };
        let needed = wanted.version.clone().unwrap_or_else(|| format!(">={}", engine.oldest()));
        let help = format!("put a suitable {name}, {} or newer, on `PATH`", engine.oldest());
        Err(Failure::new(format!("the handler needs {name} `{needed}`; found {found}"), help).into())
    }
}

async fn probe(engine: Engine, command: &str, session: &Session) -> Option<Runtime> {
    let mut command = Command::new(command);
    match engine {
        Engine::Python => command.args(["-I", "-S"]).arg(session.programs.join("skillquay_probe.py")),
        Engine::Node => command.args(["-p", NODE_PROBE]).env_remove("NODE_OPTIONS"),
    };
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(PROBE_TIMEOUT, output).await.ok()?.ok()?;
    Some(Runtime { engine, ..serde_json::from_slice(&output.stdout).ok()? })
}

/// Reads the ranges of both pip and npm. A bare `3.11` means any 3.11.
fn parse_range(text: &str) -> Option<Vec<VersionReq>> {
    let parse = |text: &str| {
        let mut parts = Vec::new();
        let mut operator = String::new();
        for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
            let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
            operator.push_str(&word[..word.len() - version.len()]);
            if version.is_empty() {
                continue;
            }
            let sign = match operator.as_str() {
                "" if version.ends_with('+') => ">=",
                "" if version == "*" => "",
                "" | "==" => "=",
                "~=" if version.matches('.').count() < 2 => "^",
                "~=" => "~",
                other => other,
            };
            parts.push(format!("{sign}{}", version.trim_start_matches('v').trim_end_matches('+')));
            operator.clear();
        }
        VersionReq::parse(&parts.join(",")).ok()
    };
    text.split("||").map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_as_pip_and_npm_write_them() {
        let admits =
            |range| parse_range(range).unwrap().iter().any(|one| one.matches(&Version::new(3, 11, 7)));
        for range in ["*", "3", "3.11", "==3.11.*", "3.9+", ">= 3.9, <4", ">=3.9 <4", "~=3.9", "2 || 3.x"] {
            assert!(admits(range), "{range}");
        }
        for range in ["3.1", "3.12", ">=3.12", "~=3.9.0", "v20"] {
            assert!(!admits(range), "{range}");
        }
        assert!(parse_range("newest").is_none());
    }
}
