//! Rewrites any draft, and OpenAPI's dialect, as JSON Schema 2020-12.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use skillquay_model::paths::pointer;

use crate::walk::{Holds, Object, entries, holds, list, locate, reference_to, walk};

/// The keywords that say what a value must be without holding a subschema.
const ASSERTIONS: &[&str] = &[
    "type",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minContains",
    "maxContains",
    "minProperties",
    "maxProperties",
    "required",
    "dependentRequired",
    "$ref",
];

/// Drafts up to 7 ignore these.
const LATER_KEYWORDS: &[&str] = &[
    "prefixItems",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedItems",
    "unevaluatedProperties",
    "minContains",
    "maxContains",
];

/// Whether a keyword bears on which values are accepted, unlike an annotation or a definition.
fn constrains(keyword: &str) -> bool {
    ASSERTIONS.contains(&keyword)
        || (holds(keyword, &Value::Null).is_some() && !matches!(keyword, "$defs" | "definitions"))
}

pub(crate) fn is_annotation(keyword: &str) -> bool {
    !ASSERTIONS.contains(&keyword) && holds(keyword, &Value::Null).is_none()
}

/// The same schema in draft 2020-12. It has no `$schema`, `$id` or anchor, `definitions` are
/// `$defs`, and every `$ref` that resolves is a JSON pointer from the root.
pub fn normalize(schema: &Value) -> Value {
    normal_form(schema).into_owned()
}

/// As [`normalize`], but with no copy of a schema that is in that form already, as most are.
pub fn normal_form(schema: &Value) -> Cow<'_, Value> {
    let dialect = schema.get("$schema").and_then(Value::as_str).unwrap_or_default();
    let mut rewriter =
        Rewriter { root: schema, is_legacy: dialect.contains("draft-0"), moves: FxHashMap::default() };
    if rewriter.keeps(schema) {
        return Cow::Borrowed(schema);
    }
    let mut normal = rewriter.schema(schema, "", "");
    let mut references = Vec::new();
    walk(&normal, &mut |pointer, object| {
        let target = object.get("$ref").and_then(Value::as_str).and_then(|text| locate(schema, text));
        references.extend(target.map(|target| (format!("{pointer}/$ref"), target)));
    });
    while let Some((place, target)) = references.pop() {
        if !rewriter.moves.contains_key(&target) {
            rewriter.adopt(&mut normal, &target, &mut references);
        }
        if let (Some(slot), Some(moved)) = (normal.pointer_mut(&place), rewriter.moves.get(&target)) {
            *slot = reference_to(moved).into();
        }
    }
    Cow::Owned(normal)
}

struct Rewriter<'a> {
    root: &'a Value,
    is_legacy: bool,
    /// The new pointer of each subschema, by its old one.
    moves: FxHashMap<String, String>,
}

impl Rewriter<'_> {
    /// Whether rewriting is sure to leave `schema` as it is.
    fn keeps(&self, schema: &Value) -> bool {
        let Some(object) = schema.as_object() else { return true };
        let is_defined = |name: &str| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && self.root["$defs"].get(name).is_some()
        };
        object.iter().all(|(keyword, value)| match holds(keyword, value) {
            _ if keyword == "dependencies" || self.new_name(object, keyword) != Some(keyword) => false,
            Some(Holds::One) => self.keeps(value),
            Some(Holds::List) => list(Some(value)).iter().all(|child| self.keeps(child)),
            Some(Holds::Named) => entries(Some(value)).all(|(_, child)| self.keeps(child)),
            None if keyword == "$ref" => {
                value.as_str().and_then(|text| text.strip_prefix("#/$defs/")).is_some_and(is_defined)
            }
            None => true,
        })
    }

    /// Copies into `$defs` a target that is in no place for a subschema, as OpenAPI's `components` are.
    fn adopt(&mut self, normal: &mut Value, target: &str, references: &mut Vec<(String, String)>) {
        let root = self.root;
        let (Some(source), Some(object)) = (root.pointer(target), normal.as_object_mut()) else { return };
        let Value::Object(definitions) = object.entry("$defs").or_insert_with(|| json!({})) else { return };
        let mut name = target.rsplit('/').next().unwrap_or_default().to_owned();
        while definitions.contains_key(&name) {
            name.push('_');
        }
        let home = pointer("/$defs", &name);
        let copy = self.schema(source, target, &home);
        walk(&copy, &mut |pointer, object| {
            let target = object.get("$ref").and_then(Value::as_str).and_then(|text| locate(root, text));
            references.extend(target.map(|target| (format!("{home}{pointer}/$ref"), target)));
        });
        definitions.insert(name, copy);
    }

    fn schema(&mut self, schema: &Value, from: &str, to: &str) -> Value {
        self.moves.insert(from.to_owned(), to.to_owned());
        let Some(object) = schema.as_object() else { return schema.clone() };
        let is_nullable = object.get("nullable") == Some(&Value::Bool(true));
        let is_wrapped = is_nullable
            && ["$ref", "allOf", "anyOf", "oneOf", "const"].iter().any(|key| object.contains_key(*key));
        let (mut outer, mut inner) = (Object::new(), Object::new());
        for (keyword, value) in object {
            let Some(name) = self.new_name(object, keyword) else { continue };
            let (home, to) = match is_wrapped && constrains(name) {
                true => (&mut inner, format!("{to}/anyOf/0")),
                false => (&mut outer, to.to_owned()),
            };
            self.keyword(home, name, value, &format!("{from}/{keyword}"), &to);
        }
        let constraints = if is_wrapped { &mut inner } else { &mut outer };
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if object.get(flag) == Some(&Value::Bool(true))
                && let Some(limit) = constraints.shift_remove(bound)
            {
                constraints.insert(flag.to_owned(), limit);
            }
        }
        if is_wrapped {
            outer.insert("anyOf".to_owned(), json!([inner, {"type": "null"}]));
        } else if is_nullable {
            allow_null(&mut outer);
        }
        Value::Object(outer)
    }

    /// What a keyword is called in 2020-12, or `None` if it is dropped.
    fn new_name<'k>(&self, object: &Object, keyword: &'k str) -> Option<&'k str> {
        let is_beside_reference = || keyword != "$ref" && object.contains_key("$ref") && constrains(keyword);
        if self.is_legacy && (is_beside_reference() || LATER_KEYWORDS.contains(&keyword)) {
            return None;
        }
        let is_tuple = || object.get("items").is_some_and(Value::is_array);
        match keyword {
            "$schema" | "$id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" | "nullable" => None,
            "exclusiveMinimum" | "exclusiveMaximum" if object[keyword].is_boolean() => None,
            "items" if is_tuple() => (!list(object.get("items")).is_empty()).then_some("prefixItems"),
            "additionalItems" => is_tuple().then_some("items"),
            "definitions" if !object.contains_key("$defs") => Some("$defs"),
            "$dynamicRef" | "$recursiveRef" => Some("$ref"),
            _ => Some(keyword),
        }
    }

    fn keyword(&mut self, home: &mut Object, name: &str, value: &Value, from: &str, to: &str) {
        let rewritten = match (holds(name, value), value) {
            (Some(Holds::One), _) => self.schema(value, from, &format!("{to}/{name}")),
            (Some(Holds::List), Value::Array(members)) => (members.iter().enumerate())
                .map(|(at, child)| self.schema(child, &format!("{from}/{at}"), &format!("{to}/{name}/{at}")))
                .collect(),
            (Some(Holds::Named), Value::Object(members)) if !members.is_empty() => {
                for (key, child) in entries(Some(value)) {
                    let name = match name {
                        "dependencies" if child.is_array() => "dependentRequired",
                        "dependencies" => "dependentSchemas",
                        _ => name,
                    };
                    let child = self.schema(child, &pointer(from, key), &pointer(&pointer(to, name), key));
                    if let Value::Object(group) = home.entry(name).or_insert_with(|| json!({})) {
                        group.insert(key.clone(), child);
                    }
                }
                return;
            }
            _ => value.clone(),
        };
        home.insert(name.to_owned(), rewritten);
    }
}

fn allow_null(object: &mut Object) {
    for (keyword, entry) in [("type", json!("null")), ("enum", Value::Null)] {
        match object.get_mut(keyword) {
            Some(Value::Array(members)) if !members.contains(&entry) => members.push(entry),
            Some(single @ Value::String(_)) if *single != entry => *single = json!([single.take(), entry]),
            _ => {}
        }
    }
}
