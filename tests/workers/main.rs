//! Handlers get the values they declare, and their faults stay their own.

mod dependencies;
mod faults;
mod javascript;
mod python;
#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::{Outcome, Scratch};

/// A repository with the skill `it`, from files named relative to its folder.
fn skill(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (path, content) in files {
        scratch.write(&format!("skills/it/{path}"), content);
    }
    scratch
}

fn run(scratch: &Scratch, input: Value) -> Outcome {
    scratch.run(&["run", "it", &input.to_string()])
}

#[track_caller]
fn output(scratch: &Scratch, input: Value) -> Value {
    run(scratch, input).exits(0).json()
}
