//! Sources that would make a naive reader loop, overflow its stack or fill the memory.

use crate::{analyse, signature};

/// Lines in which `THIS` counts up from 1 and `LAST` is one less.
fn chain(count: usize, line: &str) -> String {
    let lines =
        (1..=count).map(|n| line.replace("THIS", &n.to_string()).replace("LAST", &(n - 1).to_string()));
    lines.collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_refused(file: &str, handler: &str, sources: &[String]) {
    for source in sources {
        let analysis = analyse(&[(file, &format!("{source}\n{handler}"))]);
        assert!(!analysis.type_findings.is_empty(), "{}", &source[..source.len().min(200)]);
    }
}

#[test]
fn endless_typescript_gets_a_finding() {
    assert_refused(
        "a.ts",
        "export function execute(): T {}",
        &[
            "type T = T;".to_owned(),
            "type T = string | T;".to_owned(),
            "type T = { a: U } | U; type U = T | number;".to_owned(),
            "interface T extends T {}".to_owned(),
            "type T = G<1>; interface G<A> { next: G<A[]> }".to_owned(),
            "type T = G<1>; interface G<A> { left: G<[A, A]>; right: G<{ a: A }> }".to_owned(),
            "type T = G<[1]>; type G<A extends 1[]> = G<[...A, ...A]>;".to_owned(),
            "type T = G<'a'>; type G<A extends string> = G<`${A}${A}`>;".to_owned(),
            "type D = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7; type T = `${D}${D}${D}${D}${D}${D}${D}${D}`;".to_owned(),
            "const a = b, b = a; type T = typeof a;".to_owned(),
            "const f = () => f(); const a = f(); type T = typeof a;".to_owned(),
            "function f() { return { next: f() } } type T = ReturnType<typeof f>;".to_owned(),
            "import { T } from './a'; export { T };".to_owned(),
            format!("type T = {}{};", "string", "[]".repeat(100)),
            format!("const a0 = [1]; {} type T = typeof a60;", chain(60, "const aTHIS = [aLAST, aLAST];")),
            format!("type T = {{ {} }};", chain(30_000, "aTHIS: 1;")),
        ],
    );
}

#[test]
fn endless_python_gets_a_finding() {
    let with_imports =
        |source: &str| format!("from dataclasses import *\nfrom typing import Literal\n{source}");
    assert_refused(
        "a.py",
        "def execute() -> T: ...",
        &[
            "T = U\nU = T",
            "type T = T | int",
            "class T(T): ...",
            "from a import T",
            "@dataclass\nclass G[A]:\n  next: G[list[A]]\nT = G[int]",
            "def f(): return f()\nT = Literal[f()]",
            "def f(): return f()\nT = f()",
            "def f(**more): return f(**more, **more)\n@dataclass\nclass T:\n  a: int = f(b=1)",
            "from functools import partial\nf, g = partial(g), partial(f)\n@dataclass\nclass T:\n  a: int = f()",
            &format!("A0 = 'ab'\n{}\nT = Literal[A60]", chain(60, "ATHIS = ALAST + ALAST")),
            &format!("def f(a):\n{}\n  return a\nT = Literal[f(1)]", chain(60, "  a = [a, a]")),
            &format!("A0 = int\n{}\nT = A5000", chain(5_000, "ATHIS = list[ALAST]")),
            &format!("T = '{}int{}'", "list[".repeat(600), "]".repeat(600)),
        ]
        .map(with_imports),
    );
}

#[test]
fn endless_rust_gets_a_finding() {
    assert_refused(
        "a.rs",
        "fn execute() -> T {}",
        &[
            "type T = T;",
            "struct T(Box<T>);",
            "struct T { #[serde(flatten)] inner: Box<T> }",
            "#[serde(untagged)] enum T { A(Box<T>), B(u8) }",
            "struct G<A> { next: Option<Box<G<(A, A)>>> } type T = G<u8>;",
            "const N: usize = N; type T = [u8; N];",
            "mod a { pub use super::b::*; } mod b { pub use super::a::*; } use a::*;",
            "mod a; use a::T;",
        ]
        .map(str::to_owned),
    );
}

#[test]
fn types_that_double_at_each_step_stay_small() {
    let text = format!(
        "type A0 = 1; {} export function execute(): A100 {{}}",
        chain(100, "type ATHIS = [ALAST, ALAST];")
    );
    assert!(signature(&[("a.ts", &text)]).output.to_string().len() < 30_000);
}

#[test]
fn a_long_chain_of_models_nests_no_deeper_than_json_readers_go() {
    let models = chain(150, "@dataclass\nclass ATHIS:\n  next: ALAST | None");
    let text = format!("from dataclasses import dataclass\nA0 = int\n{models}\ndef execute() -> A150: ...");
    let output = signature(&[("a.py", &text)]).output;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&output.to_string()).unwrap(), output);
}
