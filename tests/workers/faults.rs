//! These go through one router, to show that the calls after a fault still work.

use serde_json::{Value, json};

use crate::server::{Server, eventually};
use crate::support::Scratch;
use crate::{run, skill};

const PYTHON: &str = r#"
import os, sys

class Missing(Exception):
    code = "not_found"

def execute(do: str, text: str = ""):
    if do == "print":
        print("x" * 3_000_000, "\nprinted")
        os.write(1, b"\xff\x00\x00\x00R\n")
        return sys.stdin.read()
    if do == "exit":
        os._exit(7)
    if do == "hang":
        while True:
            pass
    if do == "grow":
        return len(bytearray(300_000_000))
    if do == "raise":
        raise Missing("no such city")
    if do == "flood":
        return "x" * 17_000_000
    if do == "unwritable":
        return float("nan")
    return text
"#;

const JAVASCRIPT: &str = r#"
export async function execute(input: { do: string; text?: string }): Promise<unknown> {
  if (input.do === "print") { console.log("x".repeat(3_000_000), "\nprinted"); return ""; }
  if (input.do === "exit") process.exit(7);
  if (input.do === "hang") for (;;);
  if (input.do === "grow") return Buffer.alloc(300_000_000, 1).length;
  if (input.do === "raise") throw Object.assign(new Error("no such city"), { code: "not_found" });
  if (input.do === "flood") return "x".repeat(17_000_000);
  if (input.do === "unwritable") return 2n ** 64n;
  return input.text;
}
"#;

fn serve(file: &str, source: &str) -> (Scratch, Server) {
    let manifest =
        "name: it\ndescription: Misbehaves on request.\nruntime: {timeout_ms: 4000, memory_mb: 128}\n";
    let config = "policy: {forbid: []}\n\
                  environments: {local: {limits: {it: {breaker: {failures: 100, within: 1s, open: 1s}}}}}\n";
    let scratch = skill(&[(file, source), ("skill.yaml", manifest), ("../../deploy.yaml", config)]);
    scratch.run(&["deploy", "--env", "local"]).exits(0);
    let server = Server::start(&scratch, &[]);
    (scratch, server)
}

fn survives_every_fault(file: &str, source: &str) {
    let (_scratch, server) = serve(file, source);
    let echoes = |text: &str| assert!(server.call("it", &json!({"do": "echo", "text": text})).ok() == text);
    echoes(&"天\n\"".repeat(100_000));
    assert_eq!(server.call("it", &json!({"do": "print"})).ok(), Value::from(""));
    eventually("the output to be logged", || server.log().contains("printed"));
    assert!(server.log().len() < 100_000);
    for (action, status, code, words) in [
        ("raise", 404, "not_found", "no such city"),
        ("exit", 500, "skill_error", "exit status: 7"),
        ("hang", 504, "timeout", "4000 ms"),
        ("grow", 500, "skill_error", "128 MB"),
        ("flood", 502, "invalid_output", "16 MiB"),
        ("unwritable", 502, "invalid_output", "JSON"),
    ] {
        let message = server.call("it", &json!({"do": action})).fails(status, code);
        assert!(message.contains(words), "{action}: {message}");
        echoes(action);
    }
}

#[test]
fn a_python_worker_is_replaced_after_every_fault() {
    survives_every_fault("handler.py", PYTHON);
}

#[test]
fn a_node_worker_is_replaced_after_every_fault() {
    survives_every_fault("handler.ts", JAVASCRIPT);
}

#[test]
fn a_handler_that_cannot_be_loaded_says_why() {
    let scratch = skill(&[("handler.py", "LIMIT = 1 / 0\n\ndef execute() -> int:\n    return 1\n")]);
    run(&scratch, json!({}))
        .exits(1)
        .says("cannot be loaded: ZeroDivisionError")
        .says("handler.py\", line 1");
}

#[test]
fn a_worker_does_not_outlive_a_killed_router() {
    let source = "import os, posix, time\n\ndef execute() -> int:\n    \
                  posix._exit = lambda code: time.sleep(120)\n    return os.getpid()\n";
    let (_scratch, server) = serve("handler.py", source);
    let status = format!("/proc/{}/status", server.call("it", &json!({})).ok());
    drop(server);
    let is_running = || std::fs::read_to_string(&status).is_ok_and(|status| !status.contains("zombie"));
    eventually("the worker to end", || !is_running());
}
