//! Each denial and each grant, on files, processes and loopback listeners that the tests create.
//!
//! A denial is also tried with `--no-sandbox`, which shows that it is the sandbox that refuses.

#![cfg(target_os = "linux")]

mod files;
mod network;
mod processes;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::{Value, json};
use support::{Outcome, Scratch};

const ABI_CAP: &str = "SKILLQUAY_LANDLOCK_ABI";
/// The oldest, that of Ubuntu 24.04, and whatever this kernel has.
const ABIS: [&str; 3] = ["1", "4", "99"];

/// Runs each piece of code, and returns what it left in `result`, or else its error.
const PYTHON: &str = r#"
def execute(pieces: list[str]) -> list[str]:
    def attempt(piece):
        names = {"result": "ok", "__file__": __file__}
        try:
            exec("import os, socket, subprocess, sys\n" + piece, names)
        except Exception as error:
            return f"failed: {error!r}"
        return str(names["result"])
    return [attempt(piece) for piece in pieces]
"#;

const TYPESCRIPT: &str = r#"
export async function execute(input: { pieces: string[] }): Promise<string[]> {
  const results = [];
  for (const piece of input.pieces) {
    const attempt = new Function("require", `return (async () => ${piece})()`);
    results.push(await attempt(require).then(String, (error: any) => `failed: ${error} ${error.cause}`));
  }
  return results;
}
"#;

struct Probe(Scratch);

impl Probe {
    fn python(scope: &str) -> Self {
        Self::new("handler.py", PYTHON, scope)
    }

    fn node(scope: &str) -> Self {
        Self::new("handler.ts", TYPESCRIPT, scope)
    }

    fn new(file: &str, source: &str, scope: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write(&format!("skills/probe/{file}"), source);
        scratch.write("skills/probe/skill.yaml", format!("name: probe\nscope: [{scope}]\n"));
        Self(scratch)
    }

    fn command(&self, pieces: &[impl AsRef<str>]) -> Command {
        let pieces: Vec<_> = pieces.iter().map(AsRef::as_ref).collect();
        self.0.command(&["run", "probe", &json!({"pieces": pieces}).to_string()])
    }

    #[track_caller]
    fn results(command: &mut Command) -> Vec<String> {
        serde_json::from_value(Outcome::of(command).exits(0).json()).unwrap()
    }

    /// Asserts each piece's result under every ABI.
    #[track_caller]
    fn gives(&self, cases: &[(impl AsRef<str>, &str)]) {
        let (pieces, expected): (Vec<_>, Vec<_>) =
            cases.iter().map(|(piece, result)| (piece, *result)).unzip();
        for abi in ABIS {
            assert_eq!(Self::results(self.command(&pieces).env(ABI_CAP, abi)), expected, "ABI {abi}");
        }
    }

    /// Asserts that each piece fails under every ABI, and then that it works without the sandbox.
    #[track_caller]
    fn refuses(&self, pieces: &[impl AsRef<str>]) {
        for abi in ABIS {
            for (piece, result) in pieces.iter().zip(Self::results(self.command(pieces).env(ABI_CAP, abi))) {
                assert!(result.starts_with("failed"), "ABI {abi} allowed `{}`: {result}", piece.as_ref());
            }
        }
        for (piece, result) in pieces.iter().zip(Self::results(self.command(pieces).arg("--no-sandbox"))) {
            assert!(!result.starts_with("failed"), "`{}` fails anyway: {result}", piece.as_ref());
        }
    }
}

#[test]
fn without_landlock_handlers_are_refused_unless_the_operator_insists() {
    let probe = Probe::python("");
    Outcome::of(probe.command(&["pass"]).env(ABI_CAP, "0"))
        .exits(2)
        .says("lacks Landlock")
        .says("--no-sandbox");
    assert_eq!(Probe::results(probe.command(&["pass"]).env(ABI_CAP, "0").arg("--no-sandbox")), ["ok"]);
}

#[test]
fn the_environment_holds_only_names_in_scope_from_the_file() {
    let probe = Probe::python("env:GRANTED, 'env:*'");
    probe.0.write("../secrets.env", "GRANTED=from/the/file\nOTHER=unrelated\n");
    let pieces = [
        "result = sorted(set(os.environ) - {'LC_CTYPE'})",
        "result = os.environ['GRANTED'].upper(); print('key', os.environ['GRANTED'])",
        "from urllib.parse import quote_plus; print(quote_plus(os.environ['GRANTED']))",
    ];
    let mut command = probe.command(&pieces);
    command.env("GRANTED", "from-the-router").env("INHERITED", "1");
    Outcome::of(&mut command).exits(2).says("needs `GRANTED`");
    let outcome =
        Outcome::of(command.arg("--env-file").arg(probe.0.outer.path().join("secrets.env"))).exits(0);
    assert_eq!(outcome.json(), json!(["['GRANTED']", "FROM/THE/FILE", "ok"]));
    assert_eq!(outcome.stderr.trim(), "key ${GRANTED}\n${GRANTED}");
}

#[test]
fn a_refusal_is_explained() {
    let source =
        "import socket\n\ndef execute(pieces: list[str]) -> None:\n    socket.getaddrinfo(pieces[0], 80)\n";
    let message = |scope| -> Value {
        let probe = Probe::new("handler.py", source, scope);
        let outcome = Outcome::of(probe.command(&["localhost"]).args(["--format", "json"]));
        outcome.exits(1).json()["error"]["message"].clone()
    };
    assert!(message("").to_string().contains("scope has no `network:HOST`"));
    assert!(message("network:127.0.0.2").to_string().contains("the sandbox refused `localhost`"));
}
