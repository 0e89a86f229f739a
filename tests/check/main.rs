//! `check` and `explain`, through the binary.

mod options;
mod output;
mod rules;
mod settings;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};

const DESCRIPTION: &str = "Gives the forecast for a city.";

fn instructions(name: &str, more: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {DESCRIPTION}\n{more}---\n{body}")
}

/// A callable skill's manifest, with `fields` in place of the usual ones.
fn manifest(name: &str, fields: Value) -> String {
    let mut manifest = json!({"name": name, "description": DESCRIPTION, "input": {"type": "object"}});
    manifest.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::to_string_pretty(&manifest).unwrap()
}

fn with_names(names: &[&str]) -> Value {
    let properties = names.iter().map(|name| (name.to_string(), json!({"type": "string"})));
    json!({"input": {"type": "object", "properties": Value::Object(properties.collect())}})
}
