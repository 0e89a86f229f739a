//! Writes the members of a union in the shortest form that accepts the same values.

use indexmap::IndexSet;
use serde_json::Value;

use super::emit::{Schema, entry};
use super::intersect::is_within;
use super::keywords::{Keywords, json_type};
use super::model::{Kind, Type, plain_text};

/// Splits members into one schema for all the literals, and the other shapes with null last.
/// The descriptions of the literals, which `enum` has no room for, join that of the whole.
pub fn simplify(mut members: Vec<Type>, whole: &mut Keywords) -> (Option<Schema>, Vec<Type>) {
    let has = |members: &[Type], value: bool| members.iter().any(|member| *member == Type::literal(value));
    if has(&members, true) && has(&members, false) {
        members.push(Kind::Boolean.into());
    }
    let is_free = |member: &&Type| {
        matches!(member.kind, Kind::Any | Kind::Boolean | Kind::Integer | Kind::Number | Kind::String)
            && member.keywords.assertions().iter().next().is_none()
    };
    let free: IndexSet<_> = members.iter().filter(is_free).map(|member| member.kind.clone()).collect();
    let is_covered = |member: &Type| {
        let covers =
            |wide: &Kind| *wide != member.kind && (*wide == Kind::Any || is_within(&member.kind, wide));
        !member.is_unresolved() && free.iter().any(covers)
    };
    let (mut values, mut shapes, mut notes) = (IndexSet::new(), Vec::new(), String::new());
    for member in members.into_iter().filter(|member| !is_covered(member)) {
        let Some(value) = member.as_literal() else {
            shapes.push(member);
            continue;
        };
        let description = member.keywords.get("description").and_then(Value::as_str);
        if let (true, Some(description)) = (values.insert(value.clone()), description) {
            notes.push_str(&format!("\n- `{}`: {}", plain_text(value), description.replace('\n', " ")));
        }
    }
    if !notes.is_empty() {
        let lead = whole.get("description").and_then(Value::as_str).unwrap_or_default();
        whole.set("description", format!("{lead}\n{notes}").trim_start().into());
    }
    shapes.sort_by_key(|shape| shape.kind == Kind::Null);
    ((!values.is_empty()).then(|| one_of_values(values.into_iter().collect())), shapes)
}

pub fn one_of_values(mut values: Vec<Value>) -> Schema {
    let mut types: IndexSet<_> = values.iter().map(json_type).collect();
    if types.contains("number") {
        types.shift_remove("integer");
    }
    let mut schema = if types.len() == 1 { entry("type", types[0]) } else { Schema::new() };
    match values.len() {
        1 => schema.insert("const".to_owned(), values.remove(0)),
        _ => schema.insert("enum".to_owned(), values.into()),
    };
    schema
}

pub fn is_scalar(schema: &Schema) -> bool {
    schema.get("type").and_then(Value::as_str).is_some_and(|name| !matches!(name, "array" | "object"))
}

/// Scalars share one schema with a list of types, unless the keywords of one would bind another.
pub fn join(mut options: Vec<Schema>) -> Schema {
    if options.len() < 2 {
        return options.pop().unwrap_or_else(|| entry("not", Schema::new()));
    }
    let is_nullable = options.len() == 2 && options[1] == entry("type", "null");
    if !options.iter().all(|option| is_scalar(option) && (is_nullable || option.len() == 1)) {
        return entry("anyOf", options);
    }
    let types: Vec<_> = options.iter().map(|option| option["type"].clone()).collect();
    let mut schema = options.swap_remove(0);
    schema.insert("type".to_owned(), types.into());
    if let Some(value) = schema.shift_remove("const") {
        schema.insert("enum".to_owned(), vec![value].into());
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.push(Value::Null);
    }
    schema
}
