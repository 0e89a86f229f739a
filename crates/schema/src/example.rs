//! Example values.

use serde_json::Value;

use crate::solve::{Solver, View};
use crate::walk::list;
use crate::{Validator, normal_form};

/// A small value that the schema accepts, with only its required properties. The schema's own
/// examples, defaults and formats are used where they fit.
pub fn example(schema: &Value) -> Option<Value> {
    let schema = normal_form(schema);
    let mut solver = Solver::new();
    let term = solver.terms.lower(&schema);
    let given = list(schema.get("examples"));
    if given.is_empty() && !solver.terms.has_opaque() {
        return solver.find(vec![View::Exact.accepts(term)]).ok();
    }
    let validator = Validator::new(&schema).ok()?;
    let found = solver.find(vec![View::Exact.accepts(term)]);
    given.iter().cloned().chain(found).find(|value| validator.is_valid(value))
}
