//! Turns a list or a map of `{name, type, required, default, description, enum}` into a JSON Schema.

use serde_json::{Map, Value, json};
use skillquay_model::{Field, Finding, Place, Skill, paths};

use super::contract::unreadable;
use super::{fields, keys, numbers};
use crate::data;

/// The keys that most parameters have, and whose near misses are reported.
const USUAL_KEYS: [&str; 6] = ["name", "type", "required", "default", "description", "enum"];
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

pub(super) struct Parameters<'a> {
    pub field: Field,
    pub skill: &'a mut Skill,
}

impl Parameters<'_> {
    /// The schema of a whole input or output. The skill learns where each of its properties is written.
    pub(super) fn root(&mut self, parameters: &Value, place: &Place) -> Result<Value, Finding> {
        let schema = self.object(parameters, place)?;
        for ((name, _), (key, _)) in numbers::members(&schema["properties"]).zip(numbers::members(parameters))
        {
            let part = (self.field, paths::pointer("/properties", &name));
            self.skill.parts.insert(part, place.join(&paths::pointer("", &key)));
        }
        Ok(schema)
    }

    fn object(&mut self, parameters: &Value, place: &Place) -> Result<Value, Finding> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (key, value) in numbers::members(parameters) {
            let place = place.join(&paths::pointer("", &key));
            let name = parameters.is_object().then_some(key.as_str());
            let (name, details) =
                name_and_details(name, value, self.field).ok_or_else(|| unreadable(&place))?;
            if detail(&details, "required").is_some_and(|flag| fields::flag(flag) == Ok(true)) {
                required.push(name.clone());
            }
            if properties.insert(name.clone(), self.property(&details, &place)?).is_some() {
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

    fn property(&mut self, details: &Value, place: &Place) -> Result<Value, Finding> {
        let mut schema = match detail(details, "type") {
            Some(Value::String(name)) => typed(name).unwrap_or_else(|| {
                let message = format!("`{name}` is not a JSON type, so any value is accepted");
                self.skill.findings.push(
                    Finding::new("field-type", place.join("/type"), message)
                        .help("write `string`, `number`, `integer`, `boolean`, `array` or `object`"),
                );
                Map::new()
            }),
            Some(types) => Map::from_iter([("type".to_owned(), types.clone())]),
            None => Map::new(),
        };
        for (written, value) in
            details.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
        {
            let place = || place.join(&paths::pointer("", written));
            let mut known = USUAL_KEYS.into_iter().chain(["items", "properties"]).chain(KEPT_KEYWORDS);
            let Some(key) = known.find(|key| keys::same_key(key, written)) else {
                self.skill.findings.extend(keys::misspelled(written, USUAL_KEYS.into_iter(), place()));
                continue;
            };
            let kept = match (key, value) {
                ("name" | "type" | "required", _) => continue,
                ("items", Value::String(name)) => typed(name).unwrap_or_default().into(),
                ("items", _) => self.property(value, &place())?,
                ("properties", _) => {
                    schema.extend(self.object(value, &place())?.as_object().cloned().unwrap_or_default());
                    continue;
                }
                _ => value.clone(),
            };
            schema.insert(key.to_owned(), kept);
        }
        if let Some(names @ Value::Array(_)) = detail(details, "required") {
            schema.insert("required".to_owned(), names.clone());
        }
        Ok(schema.into())
    }
}

fn detail<'a>(details: &'a Value, key: &str) -> Option<&'a Value> {
    fields::member(details.as_object()?, key)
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
        (None, Value::Object(map)) => match (fields::member(map, "name"), map.iter().next()) {
            (Some(Value::String(name)), _) => Some((name.clone(), value.clone())),
            (_, Some((name, details))) if map.len() == 1 => name_and_details(Some(name), details, field),
            _ => None,
        },
        _ => None,
    }
}

/// The schema that a type's name stands for, in JSON's words or a programming language's.
pub(super) fn typed(name: &str) -> Option<Map<String, Value>> {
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
