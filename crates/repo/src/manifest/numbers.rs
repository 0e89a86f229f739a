//! YAML reads `1.10` as the number 1.1, though it is often a version.

use serde_json::Value;
use skillquay_model::{Finding, Place, paths};

use crate::data::Locator;

/// Turns each fraction in a field that is made of words back into the text that it was written as.
pub(super) fn keep_as_written(value: &mut Value, source: &Locator, pointer: &str) {
    match value {
        Value::Number(number) if number.is_f64() => {
            // Behind an alias or a merge key, the text at the pointer is not the number's.
            let written = Some(source.written(pointer)).filter(|text| text.parse::<f64>().is_ok());
            *value = written.map_or_else(|| number.to_string(), str::to_owned).into();
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                keep_as_written(item, source, &format!("{pointer}/{index}"));
            }
        }
        Value::Object(map) => {
            for (key, member) in map {
                keep_as_written(member, source, &paths::pointer(pointer, key));
            }
        }
        _ => {}
    }
}

/// In a contract a number may well be meant, so a listed or default value that loses a digit gets a
/// warning, unless its schema says that it is a number.
pub(super) fn check_lost_digits(value: &Value, source: &Locator, pointer: &str, findings: &mut Vec<Finding>) {
    for (key, member) in members(value).filter(|(_, member)| has_fraction(member)) {
        let pointer = paths::pointer(pointer, &key);
        if !["enum", "const", "default"].contains(&key.as_str()) {
            check_lost_digits(member, source, &pointer, findings);
        } else if !is_numeric(value) {
            let items = members(member).map(|(key, item)| (paths::pointer(&pointer, &key), item));
            let values = items.chain([(pointer.clone(), member)]).filter(|(_, value)| value.is_f64());
            findings.extend(values.filter_map(|(pointer, number)| lost_digit(number, source, pointer)));
        }
    }
}

fn lost_digit(number: &Value, source: &Locator, pointer: String) -> Option<Finding> {
    let (written, number) = (source.written(&pointer), number.to_string());
    let is_yaml = !paths::extension(&source.file.path).eq_ignore_ascii_case("json");
    (is_yaml && written.strip_prefix(&number)?.starts_with('0')).then(|| {
        let message = format!("YAML reads `{written}` as the number {number}");
        Finding::new("field-type", Place::value(&source.file.path, pointer), message)
            .help(format!("write `\"{written}\"` if it is text, or else `{number}`"))
    })
}

/// The children of a list or a mapping, each with its position or key.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (String, &Value)> {
    let items = value.as_array().into_iter().flatten().enumerate();
    let named = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
    items.map(|(index, item)| (index.to_string(), item)).chain(named)
}

fn has_fraction(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_fraction),
        Value::Object(map) => map.values().any(has_fraction),
        _ => value.is_f64(),
    }
}

fn is_numeric(schema: &Value) -> bool {
    let types = [&schema["type"], &schema["items"]["type"]].map(Value::to_string);
    types.iter().any(|names| ["number", "float", "double"].iter().any(|name| names.contains(name)))
}
