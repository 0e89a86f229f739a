//! Turns each language's tree into terms and scopes. Nothing here knows what an API means.

mod python;
mod rust;
mod script;

use super::graph::Graph;
use crate::modules::{Module, Syntax};

/// The methods that calling a class runs.
pub(super) const CONSTRUCTORS: [&str; 2] = ["__init__", "constructor"];
/// The member that holds what a CommonJS module assigns to `module.exports`.
pub(super) const COMMONJS_EXPORTS: &str = "module.exports";
/// The method that Python's `%` is lowered to.
pub(super) const PERCENT: &str = "__mod__";

pub(super) fn module<'a>(graph: &mut Graph<'a>, module: &'a Module) {
    graph.module = module;
    match &module.syntax {
        Syntax::Python(suite) => python::lower(graph, suite),
        Syntax::Script(script) => script::lower(graph, script.program()),
        Syntax::Rust(file) => rust::lower(graph, file),
        Syntax::Shell(_) | Syntax::None => {}
    }
}
