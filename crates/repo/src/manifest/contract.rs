//! A declared input or output: a JSON Schema, the path of one, or a list or map of parameters.

use serde_json::{Map, Value, json};
use skillquay_model::{Field, Finding, Place, Skill};

use super::parameters::{Parameters, typed};
use super::references;
use crate::{Snapshot, data};

/// Keywords whose value is an object or a string, and so could be taken for a parameter's.
const AMBIGUOUS_KEYWORDS: [&str; 17] = [
    "items",
    "contains",
    "not",
    "if",
    "then",
    "else",
    "const",
    "default",
    "additionalProperties",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
    "unevaluatedItems",
    "dependentSchemas",
    "dependentRequired",
    "dependencies",
    "definitions",
];
const TEXT_KEYWORDS: [&str; 4] = ["description", "title", "format", "pattern"];

pub(super) fn apply(snapshot: &Snapshot, field: Field, value: Value, mut place: Place, skill: &mut Skill) {
    let mut parameters = Parameters { field, skill };
    let schema = match value {
        Value::String(path) if references::is_file(&path) => Ok(json!({ "$ref": path })),
        Value::String(name) => typed(&name).map(Value::Object).ok_or_else(|| unreadable(&place)),
        Value::Array(_) => parameters.root(&value, &place),
        Value::Object(ref map) if is_parameter_map(map) => parameters.root(&value, &place),
        Value::Object(_) | Value::Bool(_) => Ok(value),
        _ => Err(unreadable(&place)),
    };
    match schema.and_then(|schema| references::bundle(snapshot, field, schema, &mut place, skill)) {
        Ok(schema) if field == Field::Input => skill.spec.input = Some(schema),
        Ok(schema) => skill.spec.output = Some(schema),
        Err(finding) => skill.findings.push(finding),
    }
    skill.declared.insert(field, place);
}

pub(super) fn unreadable(place: &Place) -> Finding {
    data::invalid(place.clone(), "cannot read this as a schema or a parameter")
        .help("write a JSON Schema, the path of one, or a list of `{name, type, required, default, description, enum}`")
}

/// Whether a value is unmistakably a JSON Schema.
pub(super) fn is_schema(value: &Value) -> bool {
    let has = |key: &str, test: fn(&Value) -> bool| value.get(key).is_some_and(test);
    has("type", |kind| kind.is_string() || kind.is_array())
        || has("properties", |properties| properties.is_object() && !properties["type"].is_string())
        || has("$ref", Value::is_string)
        || ["allOf", "anyOf", "oneOf"].iter().any(|key| has(key, Value::is_array))
}

/// Whether a value is a schema, a type's name, or parameters that each have details.
pub(super) fn is_structured(value: &Value) -> bool {
    match value {
        Value::String(name) => typed(name).is_some() || references::is_file(name),
        Value::Array(items) => !items.is_empty() && items.iter().all(|item| item["name"].is_string()),
        Value::Object(map) => {
            is_schema(value) || (is_parameter_map(map) && map.values().all(Value::is_object))
        }
        _ => false,
    }
}

/// `{q: {type: string, required: true}}` looks like a schema, but its keys are names.
fn is_parameter_map(map: &Map<String, Value>) -> bool {
    let is_type = |text: &str| matches!(text, "string" | "number" | "integer" | "boolean");
    let is_keyword = |key: &str, value: &Value| {
        key.starts_with('$')
            || key.starts_with("x-")
            || AMBIGUOUS_KEYWORDS.contains(&key)
            || (TEXT_KEYWORDS.contains(&key) && value.as_str().is_some_and(|text| !is_type(text)))
    };
    let is_structural = |key: &str, value: &Value| {
        matches!(key, "type" | "$ref") && value.is_string()
            || key == "properties" && !value["type"].is_string()
    };
    map.iter().all(|(key, value)| (value.is_object() || value.is_string()) && !is_structural(key, value))
        && map.iter().any(|(key, value)| !is_keyword(key, value))
}
