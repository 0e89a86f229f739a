//! A scratch git repository, and the binary that runs in it.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillquay");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Scratch {
    /// Holds the repository, and has room beside it for remotes, stores and output.
    pub outer: tempfile::TempDir,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = format!("{}\n{}", self.stdout, self.stderr);
        assert!(said.contains(text), "`{text}` is not in:\n{said}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A command that sees neither the user's git settings nor a surrounding CI job.
pub fn isolated(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars() {
        if ["GITHUB_", "GIT_", "SKILLQUAY_"].iter().any(|prefix| name.starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("NO_COLOR", "1");
    command
}

impl Scratch {
    pub fn without_git() -> Self {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().join("repo");
        std::fs::create_dir(&root).unwrap();
        Self { outer, root }
    }

    /// An empty repository on the branch `main`.
    pub fn new() -> Self {
        let scratch = Self::without_git();
        scratch.git(&["init", "--quiet", "--initial-branch=main"]);
        scratch.git(&["config", "user.name", "test"]);
        scratch.git(&["config", "user.email", "test@example.com"]);
        scratch
    }

    /// A repository that holds this project's own skills, uncommitted.
    pub fn with_example_skills() -> Self {
        let scratch = Self::new();
        Outcome::of(isolated("cp", Path::new(PROJECT)).args(["-R", "skills"]).arg(&scratch.root)).exits(0);
        scratch
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Outcome::of(isolated("git", &self.root).args(args)).exits(0).stdout.trim_end().to_owned()
    }

    /// Commits everything, and returns the commit's id.
    pub fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Update skills"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = isolated(BINARY, &self.root);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// The output of a command under `--format json`.
    #[track_caller]
    pub fn report(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).json()
    }

    /// What `check` finds, each as `severity rule file:line:column`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap().to_owned();
            let (line, column) = (&finding["line"], &finding["column"]);
            format!("{} {} {}:{line}:{column}", text("severity"), text("rule"), text("file"))
        };
        self.report(&["check"])["findings"].as_array().unwrap().iter().map(line).collect()
    }
}
