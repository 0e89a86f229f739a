//! Checks types by the values that their schemas accept.
//!
//! A table is source code, a line `----`, and rows of the form `SIDE TYPE :: ACCEPTED :: REFUSED`.
//! `SIDE` is `in`, `out` or `both`. A row `SIDE TYPE :: ! MESSAGE` expects a finding instead.

use serde_json::{Value, json};

use crate::analyse;

/// `takes` and `returns` are handlers in which `TYPE` stands for a row's type.
fn run(table: &str, file: &str, takes: &str, returns: &str) {
    let (source, rows) = table.split_once("\n----\n").unwrap();
    let mut failures = Vec::new();
    for row in rows.lines() {
        let (sides, rest) = row.split_once(' ').unwrap();
        let (ty, expected) = rest.split_once(" :: ").unwrap();
        for (side, handler) in [("in", takes), ("out", returns)] {
            if [side, "both"].contains(&sides) {
                let text = format!("{source}\n{}\n", handler.replace("TYPE", ty));
                failures.extend(
                    fault(file, &text, side == "in", expected).map(|fault| format!("{side} {ty}: {fault}")),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn fault(file: &str, text: &str, is_input: bool, expected: &str) -> Option<String> {
    let signature = analyse(&[(file, text)]).signature.unwrap();
    let messages: Vec<_> = signature.unresolved.iter().map(|(_, finding)| &finding.message).collect();
    if let Some(message) = expected.strip_prefix("! ") {
        return (!messages.iter().any(|found| found.starts_with(message)))
            .then(|| format!("found {messages:?}"));
    }
    if !messages.is_empty() {
        return Some(format!("found {messages:?}"));
    }
    let schema = if is_input { signature.input } else { signature.output };
    let validator = jsonschema::draft202012::new(&schema).unwrap_or_else(|error| panic!("{error}: {schema}"));
    let (accepted, refused) = expected.split_once(" ::").unwrap();
    [(true, accepted), (false, refused)].into_iter().find_map(|(verdict, values)| {
        let values: Vec<Value> = serde_json::from_str(&format!("[{values}]")).unwrap();
        let is_valid = |value: &Value| {
            validator.is_valid(&if is_input { json!({ "value": value }) } else { value.clone() })
        };
        let wrong = values.into_iter().find(|value| is_valid(value) != verdict)?;
        Some(format!("{schema} is wrong about {wrong}"))
    })
}

#[test]
fn python() {
    for table in [
        include_str!("tables/python.txt"),
        include_str!("tables/python-computed.txt"),
        include_str!("tables/python-generics.txt"),
    ] {
        run(table, "handler.py", "def execute(value: TYPE, other=0): ...", "def execute() -> TYPE: ...");
    }
}

#[test]
fn typescript() {
    let (takes, returns) =
        ("export function execute(value: TYPE, other = 0) {}", "export function execute(): TYPE {}");
    run(include_str!("tables/typescript.txt"), "handler.ts", takes, returns);
}

#[test]
fn zod() {
    let takes = "const Tested = TYPE; export function execute(value: z.infer<typeof Tested>, other = 0) {}";
    let returns = "const Tested = TYPE; export function execute(): z.infer<typeof Tested> {}";
    run(include_str!("tables/zod.txt"), "handler.ts", takes, returns);
}

#[test]
fn javascript() {
    let takes = "/** @param {TYPE} value */ export function execute(value, other = 0) {}";
    let returns = "/** @returns {TYPE} */ export function execute() {}";
    run(include_str!("tables/javascript.txt"), "handler.js", takes, returns);
}

#[test]
fn rust() {
    for table in [include_str!("tables/rust.txt"), include_str!("tables/rust-constraints.txt")] {
        run(table, "handler.rs", "fn execute(value: TYPE, other: Option<u8>) {}", "fn execute() -> TYPE {}");
    }
}
