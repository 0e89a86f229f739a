//! A team's repository, with its bare remote and the variables that its CI sets.

use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::server::Server;
use crate::support::{Outcome, Scratch};

pub const SHIP: [&str; 3] = ["ship", "--env", "production"];
pub const DEPLOY: [&str; 3] = ["deploy", "--env", "production"];
pub const ROLLBACK: [&str; 3] = ["rollback", "--env", "production"];
/// The settings of an environment that has a router.
pub const ROUTER: &str = "router: '${ROUTER_URL}', token: '${ROUTER_TOKEN}'";

pub struct Team {
    scratch: Scratch,
    pub remote: PathBuf,
    pub variables: Vec<(&'static str, String)>,
}

impl Deref for Team {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Team {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        let remote = scratch.outer.path().join("remote.git");
        scratch.git(&["init", "--quiet", "--bare", "--initial-branch=main", remote.to_str().unwrap()]);
        scratch.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
        Self { scratch, remote, variables: Vec::new() }
    }

    /// A fresh checkout, as a CI job has, that names no user.
    pub fn checkout(&self) -> Self {
        let scratch = Scratch::without_git();
        scratch.git(&["clone", "--quiet", self.remote.to_str().unwrap(), "."]);
        Self { scratch, remote: self.remote.clone(), variables: self.variables.clone() }
    }

    pub fn point_at(&mut self, server: &Server) {
        self.variables.extend([("ROUTER_URL", server.url.clone()), ("ROUTER_TOKEN", server.token.clone())]);
    }

    /// Takes the settings of `production`, as the inside of a YAML flow mapping.
    pub fn configure(&self, settings: &str) -> &Self {
        self.write("deploy.yaml", format!("environments:\n  production: {{{settings}}}\n"));
        self
    }

    /// Writes a skill that takes `parameters` and answers with `answer`.
    pub fn skill(&self, name: &str, parameters: &str, answer: &str) -> &Self {
        self.write(&format!("skills/{name}/handler.py"), handler(parameters, answer));
        self
    }

    pub fn remove(&self, name: &str) -> &Self {
        std::fs::remove_dir_all(self.root.join("skills").join(name)).unwrap();
        self
    }

    /// Commits and pushes, and returns the commit's id.
    pub fn merge(&self) -> String {
        let commit = self.commit();
        self.git(&["push", "--quiet", "origin", "HEAD"]);
        commit
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.command(args);
        command.envs(self.variables.clone());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// The JSON of a command that ends with the exit status `code`.
    #[track_caller]
    pub fn json(&self, args: &[&str], code: i32) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).exits(code).json()
    }

    /// Merges, ships to production, and returns what was registered.
    #[track_caller]
    pub fn ship(&self) -> Vec<String> {
        self.merge();
        ids(&self.json(&SHIP, 0)["registered"])
    }

    #[track_caller]
    pub fn live(&self) -> Vec<String> {
        ids(&self.json(&["status", "--env", "production"], 0)["skills"])
    }

    pub fn remote_tags(&self) -> Vec<String> {
        self.git(&["-C", self.remote.to_str().unwrap(), "tag"]).lines().map(str::to_owned).collect()
    }

    /// Installs a shell script as a hook of the remote.
    #[cfg(unix)]
    pub fn remote_hook(&self, name: &str, script: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;
        let path = self.remote.join("hooks").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        path
    }
}

pub fn handler(parameters: &str, answer: &str) -> String {
    let doc = "Answers with a fixed word, so that a caller can tell the versions apart.";
    format!("def execute({parameters}) -> str:\n    \"\"\"{doc}\"\"\"\n    return \"{answer}\"\n")
}

/// Each `{name, version}` of a list as `name@version`.
#[track_caller]
pub fn ids(list: &Value) -> Vec<String> {
    let id =
        |item: &Value| format!("{}@{}", item["name"].as_str().unwrap(), item["version"].as_str().unwrap());
    list.as_array().unwrap().iter().map(id).collect()
}

pub const NOTHING: [&str; 0] = [];
