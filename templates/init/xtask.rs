//! Makes `cargo xtask X` run `skillquay X`.

use std::process::{Command, exit};

fn main() {
    match Command::new("skillquay").args(std::env::args_os().skip(1)).status() {
        Ok(status) => exit(status.code().unwrap_or(2)),
        Err(error) => {
            eprintln!("error: cannot run `skillquay`: {error}\nhelp: install it, and put it on PATH");
            exit(2);
        }
    }
}
