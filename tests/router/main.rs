//! `skillquay serve` and `skillquay keys`, through HTTP.

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod access;
mod browse;
mod calls;
mod endpoints;
mod lifecycle;
mod limits;
mod replays;
mod store;
mod upstream;

use server::Server;
use support::Scratch;

const ECHO: &str = r#"from typing import TypedDict


class Echo(TypedDict):
    text: str


def execute(text: str, times: int = 1) -> Echo:
    """Repeats a text."""
    return {"text": text * times}
"#;

fn ship(scratch: &Scratch) {
    scratch.run(&["ship"]).exits(0);
}

/// Ships the work tree to `local`, and serves it.
fn serve(scratch: &Scratch, args: &[&str]) -> Server {
    ship(scratch);
    Server::start(scratch, args)
}

/// Sets the `limits` of the `local` environment.
fn limit(scratch: &Scratch, limits: &str) {
    scratch.write("deploy.yaml", format!("environments:\n  local:\n    limits: {limits}\n"));
}

/// Makes a caller key, and returns it.
fn key(scratch: &Scratch, args: &[&str]) -> String {
    scratch.run(&[&["keys", "create"], args].concat()).exits(0).stdout.trim().to_owned()
}

/// Writes an `--env-file` beside the repository, and returns its path.
fn env_file(scratch: &Scratch, text: &str) -> String {
    let path = scratch.outer.path().join("secrets.env");
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}
