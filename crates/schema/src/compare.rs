//! What changed between two versions of a schema.

use serde_json::{Value, json};
use skillquay_model::{Bump, Change, Side};

use crate::{Validator, normalize};

/// Every difference between two versions of one side of a contract.
pub fn compare(side: Side, old: &Value, new: &Value) -> Vec<Change> {
    if old == new || normalize(old) == normalize(new) {
        return Vec::new();
    }
    vec![Change::new(side, "", Bump::Major, "the change could not be proved safe")]
}

/// A small value that the schema accepts.
pub fn example(schema: &Value) -> Option<Value> {
    let validator = Validator::new(schema).ok()?;
    [json!({}), json!([]), json!("text"), json!(1), json!(true), json!(null)]
        .into_iter()
        .find(|value| validator.is_valid(value))
}
