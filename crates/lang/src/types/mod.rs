//! Derives a contract from a handler's signature.
//!
//! Each language's module lowers its syntax to the one type model, and `emit` writes that as JSON Schema.

mod constants;
mod contract;
mod definitions;
mod docs;
mod emit;
mod intersect;
mod keywords;
mod layout;
mod model;
mod patterns;
mod python;
mod rust;
mod tuples;
mod typescript;
mod unions;

use indexmap::IndexSet;
use skillquay_model::{Finding, Signature};

use crate::modules::{Modules, Syntax};

/// There is no signature if `file` does not define or export `function`.
pub(crate) fn signature(
    modules: &Modules<'_>,
    file: &str,
    function: &str,
) -> (Option<Signature>, Vec<Finding>) {
    let derived = modules.get(file).and_then(|module| match module.syntax {
        Syntax::Python(_) => python::signature(modules, module, function),
        Syntax::Script(_) => typescript::signature(modules, module, function),
        Syntax::Rust(_) => rust::signature(modules, module, function),
        Syntax::Shell(_) | Syntax::None => None,
    });
    let Some(mut signature) = derived else { return (None, Vec::new()) };
    let findings: IndexSet<_> = signature.unresolved.iter().map(|(_, finding)| finding.clone()).collect();
    // A tree that the parser had to mend may have lost a part of the signature. Its fault is reported as it is.
    if let Some(fault) = modules.loaded().find_map(|module| module.fault.as_ref()) {
        signature.unresolved = contract::on_both_sides(fault);
        return (Some(signature), Vec::new());
    }
    (Some(signature), findings.into_iter().collect())
}
