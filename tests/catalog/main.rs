//! Publishing, installing, and the catalog in a real browser.

mod install;
mod pages;
#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use support::{Outcome, Scratch};

/// A repository that publishes to a folder, which a file server offers on loopback.
struct Publisher {
    repo: Scratch,
    site: PathBuf,
    url: String,
    key: String,
    host: Child,
}

impl Publisher {
    fn new(repo: Scratch) -> Self {
        let key = repo.run(&["keygen", "--out", "../key"]).exits(0).stdout.trim().to_owned();
        let site = repo.outer.path().join("site");
        let mut host = Command::new("python3")
            .args(["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory"])
            .arg(&site)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut banner = String::new();
        BufReader::new(host.stdout.as_mut().unwrap()).read_line(&mut banner).unwrap();
        let url = banner.split(['(', ')']).nth(1).unwrap().to_owned();
        let publisher = Self { repo, site, url, key, host };
        publisher.release();
        publisher
    }

    fn release(&self) {
        self.repo.commit();
        self.repo.run(&["release"]).exits(0);
        self.publish("../site").exits(0);
    }

    fn publish(&self, out: &str) -> Outcome {
        let mut command = self.repo.command(&["publish", "--out", out]);
        Outcome::of(command.env("SKILLQUAY_SIGNING_KEY", self.repo.read("../key")))
    }

    fn install(&self, user: &Scratch, args: &[&str]) -> Outcome {
        user.run(&[&["install", "--from", &self.url, "--key", &self.key], args].concat())
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        let _ = self.host.kill();
        let _ = self.host.wait();
    }
}

fn greeter(parameters: &str, greeting: &str) -> String {
    format!(
        "def execute({parameters}) -> str:\n    \"\"\"Greets one person by their name.\"\"\"\n    return {greeting}\n"
    )
}
