//! The spellings of each manifest field.

use serde_json::{Map, Value};
use skillquay_model::text::near_miss;
use skillquay_model::{Field, Finding, GENERATED_KEY, Place, paths};

use super::{Statements, contract, front_matter};
use crate::data::Locator;

/// The first spelling of each field is ours. Letter case, `-` and `_` make no difference.
const SPELLINGS: &[(Field, &[&str])] = &[
    (Field::Name, &["name", "id", "skill_id"]),
    (Field::Title, &["title"]),
    (Field::Description, &["description"]),
    (Field::Version, &["version"]),
    (Field::Input, &["input", "inputs", "input_schema", "parameters"]),
    (Field::Output, &["output", "outputs", "output_schema", "contract"]),
    (Field::Scope, &["scope"]),
    (Field::Tags, &["tags"]),
    (Field::Entrypoint, &["entrypoint", "entrypoints"]),
    (Field::Endpoint, &["endpoint"]),
    (Field::Auth, &["auth"]),
    (Field::Runtime, &["runtime"]),
    (Field::Dependencies, &["dependencies"]),
    (Field::Triggers, &["triggers"]),
    (Field::Sensitive, &["sensitive"]),
    (Field::TimezoneAware, &["timezone_aware"]),
    (Field::DeprecatedAt, &["deprecated_at"]),
    (Field::Author, &["author"]),
    (Field::License, &["license"]),
];
/// Keys that are in use for something else, though they resemble ours.
const OTHER_KEYS: [&str; 6] = ["requires", "model_requirements", "authors", "deprecated", "oauth", "score"];
/// Keys under which other tools list several operations.
const OPERATION_LISTS: [&str; 2] = ["tools", "capabilities"];

pub(super) fn same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|byte| !matches!(byte, b'-' | b'_')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

pub(super) fn field_of(key: &str) -> Option<Field> {
    SPELLINGS
        .iter()
        .find(|(_, spellings)| spellings.iter().any(|known| same_key(known, key)))
        .map(|(field, _)| *field)
}

pub(super) fn spelling(field: Field) -> &'static str {
    SPELLINGS.iter().find(|(known, _)| *known == field).map_or("", |(_, spellings)| spellings[0])
}

fn declares(value: &Value, fields: &[Field]) -> bool {
    let mut keys = value.as_object().into_iter().flat_map(Map::keys);
    value.get(GENERATED_KEY).is_none()
        && keys.any(|key| field_of(key).is_some_and(|field| fields.contains(&field)))
}

pub(crate) fn declares_contract(value: &Value) -> bool {
    value.get("properties").is_none()
        && value.get("openapi").is_none()
        && value.get("swagger").is_none()
        && declares(value, &Field::CONTRACT)
}

pub(crate) fn declares_name(value: &Value) -> bool {
    declares(value, &[Field::Name])
}

/// Whether a `schema.json` holds manifest fields, as opposed to a schema or unrelated data.
pub(super) fn is_manifest(value: &Value) -> bool {
    declares_contract(value)
        || (!contract::is_schema(value)
            && declares(value, &[Field::Name, Field::Description, Field::Version, Field::Scope]))
}

pub(super) fn read_manifest(mut map: Map<String, Value>, source: &Locator, statements: &mut Statements) {
    let file = &source.file;
    let has_output = map.keys().any(|key| field_of(key) == Some(Field::Output));
    let has_id = map.keys().any(|key| same_key(key, "id") || same_key(key, "skill_id"));
    // Kubernetes-style manifests keep the name and its kin under `metadata`.
    if map.contains_key("apiVersion")
        && let Some(Value::Object(metadata)) = map.get_mut("metadata")
    {
        for field in [Field::Name, Field::Description, Field::Version] {
            let value = metadata.shift_remove(spelling(field)).unwrap_or_default();
            statements.add(field, value, source, paths::pointer("/metadata", spelling(field)));
        }
    }
    for (key, value) in map {
        let pointer = paths::pointer("", &key);
        match field_of(&key) {
            Some(Field::Name) if has_id && same_key(&key, "name") => {
                statements.add(Field::Title, value, source, pointer)
            }
            Some(_) if same_key(&key, "contract") && holds_sides(&value) => {
                for (side, schema) in value.as_object().into_iter().flatten() {
                    let field = field_of(side).unwrap_or(Field::Output);
                    statements.add(field, schema.clone(), source, paths::pointer(&pointer, side));
                }
            }
            Some(field) => {
                if field == Field::Description {
                    statements.findings.extend(front_matter::comment_in_value(
                        source,
                        &pointer,
                        file.text().unwrap_or_default(),
                    ));
                }
                statements.add(field, value, source, pointer);
            }
            None if key == "$schema" => {}
            // As often as not, `returns` is a sentence.
            None if same_key(&key, "returns") && !has_output && contract::is_structured(&value) => {
                statements.add(Field::Output, value, source, pointer)
            }
            None => {
                let known =
                    SPELLINGS.iter().flat_map(|(_, spellings)| *spellings).chain(&OTHER_KEYS).copied();
                let place = Place::key(&file.path, pointer);
                statements
                    .findings
                    .extend(unused(&key, &value, &place).or_else(|| misspelled(&key, known, place)));
                statements.extra.entry(key).or_insert(value);
            }
        }
    }
}

/// Whether a `contract` is `{input, output}`, and not the output's own schema.
fn holds_sides(contract: &Value) -> bool {
    let is_side = |key: &String| matches!(field_of(key), Some(Field::Input | Field::Output));
    contract.as_object().is_some_and(|map| !map.is_empty() && map.keys().all(is_side))
}

pub(super) fn misspelled<'a>(
    key: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    place: Place,
) -> Option<Finding> {
    let meant = near_miss(key, known.clone()).filter(|_| known.into_iter().all(|known| known != key))?;
    Some(
        Finding::new("field-misspelled", place, format!("`{key}` is not a known field"))
            .help(format!("write `{meant}`")),
    )
}

/// A key that its author is likely to take for a part of the contract.
fn unused(key: &str, value: &Value, place: &Place) -> Option<Finding> {
    let (message, help) = if same_key(key, "returns") {
        (format!("nothing acts on `{key}`"), "give what a call returns as `output`, in a schema or a list")
    } else if OPERATION_LISTS.contains(&key) && value.as_array()?.iter().any(declares_contract) {
        (
            format!("the operations under `{key}` are kept, but cannot be called"),
            "a skill has one contract: give each operation a folder of its own",
        )
    } else {
        return None;
    };
    Some(Finding::new("manifest-unused-field", place.clone(), message).help(help))
}
