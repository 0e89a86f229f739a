//! Where the subschemas of a schema are, and where its references lead.

use std::borrow::Cow;

use serde_json::{Map, Value};
use skillquay_model::paths;

pub(crate) type Object = Map<String, Value>;

/// How a keyword's value holds subschemas.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    One,
    List,
    Named,
}

pub(crate) fn holds(keyword: &str, value: &Value) -> Option<Holds> {
    match keyword {
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
        | "dependencies" => Some(Holds::Named),
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Some(Holds::List),
        "items" if value.is_array() => Some(Holds::List),
        "items"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "not"
        | "if"
        | "then"
        | "else" => Some(Holds::One),
        _ => None,
    }
}

/// The members of an array. Anything else has none.
pub fn list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The members of an object. Anything else has none.
pub fn entries(value: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    value.and_then(Value::as_object).into_iter().flatten()
}

/// Visits the schema and every subschema that is an object, parents first, with its JSON pointer.
/// References are not followed; definitions are visited where they stand.
pub fn walk<'a>(schema: &'a Value, visit: &mut impl FnMut(&str, &'a Map<String, Value>)) {
    walk_from(schema, &mut String::new(), visit);
}

fn walk_from<'a>(schema: &'a Value, pointer: &mut String, visit: &mut impl FnMut(&str, &'a Object)) {
    let Some(object) = schema.as_object() else { return };
    visit(pointer, object);
    let length = pointer.len();
    for (keyword, value) in object {
        let mut descend = |step: Option<&str>, child| {
            pointer.extend(["/", keyword]);
            pointer.extend(step.map(|step| paths::pointer("", step)));
            walk_from(child, pointer, visit);
            pointer.truncate(length);
        };
        match holds(keyword, value) {
            Some(Holds::One) => descend(None, value),
            Some(Holds::List) => {
                for (index, child) in list(Some(value)).iter().enumerate() {
                    descend(Some(&index.to_string()), child);
                }
            }
            Some(Holds::Named) => {
                entries(Some(value)).for_each(|(name, child)| descend(Some(name), child));
            }
            None => {}
        }
    }
}

/// The subschemas directly below a schema, to be edited.
pub fn children_mut(object: &mut Object) -> Vec<&mut Value> {
    let mut children = Vec::new();
    for (keyword, value) in object {
        match (holds(keyword, value), value) {
            (Some(Holds::One), child) => children.push(child),
            (Some(Holds::List), Value::Array(members)) => children.extend(members),
            (Some(Holds::Named), Value::Object(members)) => children.extend(members.values_mut()),
            _ => {}
        }
    }
    children
}

/// What a `$ref` points to inside `root`: by JSON pointer, by anchor or by `$id`.
pub fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&locate(root, reference)?)
}

/// The JSON pointer of what a `$ref` points to.
pub(crate) fn locate(root: &Value, reference: &str) -> Option<String> {
    let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let fragment = percent_decode(fragment);
    let is_pointer = fragment.is_empty() || fragment.starts_with('/');
    if resource.is_empty() && is_pointer && root.pointer(&fragment).is_some() {
        return Some(fragment.into_owned());
    }
    let mut found = None;
    walk(root, &mut |pointer, object| {
        if found.is_some() {
            return;
        }
        let text = |keyword: &str| object.get(keyword).and_then(Value::as_str);
        let id = text("$id").or_else(|| text("id"));
        if is_pointer {
            let is_named = |id: &str| {
                let before = id.trim_end_matches('#').strip_suffix(resource);
                resource.is_empty() || before.is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            };
            found = id
                .filter(|id| is_named(id))
                .map(|_| format!("{pointer}{fragment}"))
                .filter(|target| root.pointer(target).is_some());
        } else if [text("$anchor"), text("$dynamicAnchor"), id.and_then(|id| id.strip_prefix('#'))]
            .contains(&Some(&fragment))
        {
            found = Some(pointer.to_owned());
        }
    });
    found
}

fn percent_decode(text: &str) -> Cow<'_, str> {
    let mut parts = text.split('%');
    let Some(first) = parts.next().filter(|first| first.len() < text.len()) else { return text.into() };
    let mut bytes = first.as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The `$ref` that points to a JSON pointer.
pub(crate) fn reference_to(pointer: &str) -> String {
    let mut reference = String::from("#");
    for byte in pointer.bytes() {
        if byte.is_ascii_alphanumeric() || b"/~$-_.:@".contains(&byte) {
            reference.push(char::from(byte));
        } else {
            reference.push_str(&format!("%{byte:02X}"));
        }
    }
    reference
}
