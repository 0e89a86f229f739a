//! A declared input or output: a JSON Schema, the path of one, or a list or map of parameters.

use serde_json::{Map, Value, json};
use skillquay_model::{Field, Finding, Place, Skill, paths};

use super::{fields, references};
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
/// What a parameter may carry over into its schema.
const KEPT_KEYWORDS: [&str; 32] = [
    "description",
    "title",
    "default",
    "enum",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "examples",
    "$ref",
    "additionalProperties",
    "const",
    "multipleOf",
    "uniqueItems",
    "prefixItems",
    "contains",
    "minProperties",
    "maxProperties",
    "patternProperties",
    "propertyNames",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "nullable",
    "deprecated",
];

pub(super) fn apply(snapshot: &Snapshot, field: Field, value: Value, mut place: Place, skill: &mut Skill) {
    let schema = match value {
        Value::String(path) if references::is_file(&path) => Ok(json!({ "$ref": path })),
        Value::String(name) => typed(&name).map(Value::Object).ok_or_else(|| unreadable(&place)),
        Value::Array(_) => object_of(&value, &place, field, &mut skill.findings),
        Value::Object(ref map) if is_parameter_map(map) => {
            object_of(&value, &place, field, &mut skill.findings)
        }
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

fn unreadable(place: &Place) -> Finding {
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

/// The object schema for a list or a map of parameters.
fn object_of(
    parameters: &Value,
    place: &Place,
    field: Field,
    findings: &mut Vec<Finding>,
) -> Result<Value, Finding> {
    let named: Vec<(String, Option<&str>, &Value)> = match parameters {
        Value::Object(map) => {
            map.iter().map(|(name, value)| (name.clone(), Some(name.as_str()), value)).collect()
        }
        _ => parameters
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, value)| (index.to_string(), None, value))
            .collect(),
    };
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (key, name, value) in named {
        let place = place.join(&paths::pointer("", &key));
        let (name, details) = name_and_details(name, value, field).ok_or_else(|| unreadable(&place))?;
        if details.get("required").is_some_and(|flag| fields::flag(flag) == Ok(true)) {
            required.push(name.clone());
        }
        if properties.insert(name.clone(), schema_of(&details, &place, field, findings)?).is_some() {
            return Err(
                data::invalid(place, format!("`{name}` is listed twice")).help("remove or rename one")
            );
        }
    }
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    Ok(schema)
}

fn name_and_details(name: Option<&str>, value: &Value, field: Field) -> Option<(String, Value)> {
    match (name, value) {
        (Some(name), Value::Object(_)) => Some((name.to_owned(), value.clone())),
        (Some(name), Value::String(text)) => {
            let key = if typed(text).is_some() { "type" } else { "description" };
            Some((name.to_owned(), json!({ key: text })))
        }
        // `path`, `path (optional)`
        (None, Value::String(text)) => {
            let (name, note) = text.split_once('(').unwrap_or((text, ""));
            let required = field == Field::Input && !note.to_ascii_lowercase().contains("optional");
            Some((name.trim().to_owned(), json!({ "required": required })))
        }
        (None, Value::Object(map)) => match (map.get("name"), map.iter().next()) {
            (Some(Value::String(name)), _) => Some((name.clone(), value.clone())),
            (_, Some((name, details))) if map.len() == 1 => name_and_details(Some(name), details, field),
            _ => None,
        },
        _ => None,
    }
}

fn schema_of(
    details: &Value,
    place: &Place,
    field: Field,
    findings: &mut Vec<Finding>,
) -> Result<Value, Finding> {
    let mut schema = match &details["type"] {
        Value::String(name) => typed(name).unwrap_or_else(|| {
            let finding = Finding::new(
                "field-type",
                place.join("/type"),
                format!("`{name}` is not a JSON type, so any value is accepted"),
            );
            findings
                .push(finding.help("write `string`, `number`, `integer`, `boolean`, `array` or `object`"));
            Map::new()
        }),
        Value::Null => Map::new(),
        types => Map::from_iter([("type".to_owned(), types.clone())]),
    };
    for (key, value) in details.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match (key.as_str(), value) {
            ("items", Value::String(name)) => {
                drop(schema.insert(key.clone(), typed(name).unwrap_or_default().into()))
            }
            ("items", _) => {
                drop(schema.insert(key.clone(), schema_of(value, &place.join("/items"), field, findings)?))
            }
            ("properties", _) => schema.extend(
                object_of(value, &place.join("/properties"), field, findings)?
                    .as_object()
                    .cloned()
                    .unwrap_or_default(),
            ),
            _ if KEPT_KEYWORDS.contains(&key.as_str()) => drop(schema.insert(key.clone(), value.clone())),
            _ => {}
        }
    }
    if let Some(names @ Value::Array(_)) = details.get("required") {
        schema.insert("required".to_owned(), names.clone());
    }
    Ok(schema.into())
}

/// The schema that a type's name stands for, in JSON's words or a programming language's.
fn typed(name: &str) -> Option<Map<String, Value>> {
    let name = name.trim().to_ascii_lowercase();
    let item = name.strip_suffix("[]").or_else(|| {
        ["list[", "array[", "array<"]
            .iter()
            .find_map(|start| name.strip_prefix(start)?.strip_suffix([']', '>']))
    });
    let kind = match name.as_str() {
        _ if item.is_some() => "array",
        "string" | "str" | "text" | "path" | "file" | "url" | "text/plain" => "string",
        "integer" | "int" => "integer",
        "number" | "float" | "double" => "number",
        "boolean" | "bool" => "boolean",
        "array" | "list" => "array",
        "object" | "dict" | "map" => "object",
        "null" => "null",
        "any" | "enum" | "json" | "application/json" => return Some(Map::new()),
        _ => return None,
    };
    let mut schema = Map::from_iter([("type".to_owned(), kind.into())]);
    if kind == "array" {
        // One level is read, which also keeps `[][][]…` from recursing.
        let items = item.filter(|item| !item.contains(['[', '<'])).and_then(typed);
        schema.insert("items".to_owned(), items.unwrap_or_default().into());
    }
    Some(schema)
}
