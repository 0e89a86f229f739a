//! Finds what makes a schema invalid. The metaschema's rules are checked by hand, because compiling
//! it would cost more than a whole run of `check`, and because its own errors name no remedy.

use regex_syntax::hir::{Hir, HirKind};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use skillquay_model::paths;
use skillquay_model::text::near_miss;

use crate::kinds::Kinds;
use crate::walk::{Holds, entries, holds, list, locate, walk};
use crate::words::{code, quote};
use crate::{Validator, chains};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];
/// A pattern of up to this many states, with repetitions written out, is sure to compile.
const SMALL_PATTERN: u64 = 5_000;

/// Each fault's JSON pointer and message. The spellings of every draft are accepted.
pub fn faults(schema: &Value) -> Vec<(String, String)> {
    let mut checker = Checker { root: schema, faults: Vec::new(), references: Vec::new() };
    checker.subschema(schema, String::new);
    walk(schema, &mut |pointer, object| {
        for (keyword, value) in object {
            checker.keyword(keyword, value, &|| format!("{pointer}/{keyword}"));
        }
    });
    checker.faults.extend(chains::fault(&checker.references));
    checker.faults
}

struct Checker<'a> {
    root: &'a Value,
    faults: Vec<(String, String)>,
    /// The pointer of each `$ref`, and of its target.
    references: Vec<(String, String)>,
}

impl Checker<'_> {
    fn keyword(&mut self, keyword: &str, value: &Value, pointer: &dyn Fn() -> String) {
        if let Some(wanted) = wanted_instead(keyword, value) {
            self.faults.push((pointer(), format!("`{keyword}` must be {wanted}, but is {}", quote(value))));
            return;
        }
        match holds(keyword, value) {
            Some(Holds::One) => self.subschema(value, pointer),
            Some(Holds::List) => {
                for (index, child) in list(Some(value)).iter().enumerate() {
                    self.subschema(child, || format!("{}/{index}", pointer()));
                }
            }
            Some(Holds::Named) => {
                for (name, child) in entries(Some(value)) {
                    let pointer = || paths::pointer(&pointer(), name);
                    if keyword == "patternProperties" {
                        self.pattern(name, pointer);
                    }
                    if keyword != "dependencies" || !is_names(child) {
                        self.subschema(child, pointer);
                    }
                }
            }
            None => {}
        }
        match (keyword, value) {
            ("type", Value::Array(names)) => names.iter().for_each(|name| self.type_name(name, pointer)),
            ("type", name) => self.type_name(name, pointer),
            ("pattern", Value::String(pattern)) => self.pattern(pattern, pointer),
            ("$ref" | "$dynamicRef", Value::String(reference)) => self.reference(reference, pointer()),
            _ => {}
        }
    }

    fn subschema(&mut self, value: &Value, pointer: impl Fn() -> String) {
        if !is_schema(value) {
            let hint = match value.as_str().and_then(Kinds::named) {
                Some(_) => format!(": write `{{\"type\": {value}}}`"),
                None => String::new(),
            };
            self.faults
                .push((pointer(), format!("a schema must be an object, but is {}{hint}", quote(value))));
        }
    }

    fn type_name(&mut self, name: &Value, pointer: &dyn Fn() -> String) {
        let text = name.as_str().unwrap_or_default();
        if Kinds::named(text).is_some() {
            return;
        }
        let meant = match text {
            _ if name.is_null() => Some("\"null\""),
            "str" | "text" => Some("string"),
            "int" | "long" => Some("integer"),
            "float" | "double" => Some("number"),
            "bool" => Some("boolean"),
            "dict" | "map" => Some("object"),
            "list" => Some("array"),
            _ => near_miss(text, TYPES),
        };
        let hint =
            meant.map_or_else(|| format!("use one of {}", TYPES.join(", ")), |it| format!("write `{it}`"));
        let shown = name.as_str().map_or_else(|| quote(name), code);
        self.faults.push((pointer(), format!("{shown} is not a type: {hint}")));
    }

    fn pattern(&mut self, pattern: &str, pointer: impl Fn() -> String) {
        let parsed =
            jsonschema_regex::to_rust_regex(pattern).ok().and_then(|it| regex_syntax::parse(&it).ok());
        let is_plain = parsed.is_some_and(|parsed| states(&parsed) <= SMALL_PATTERN);
        if !is_plain && Validator::new(&json!({"pattern": pattern})).is_err() {
            let message = format!("{} is not a valid regular expression, or is too large", code(pattern));
            self.faults.push((pointer(), message));
        }
    }

    fn reference(&mut self, reference: &str, pointer: String) {
        let fault = match locate(self.root, reference) {
            Some(target) if self.root.pointer(&target).is_some_and(is_schema) => {
                return self.references.push((pointer, target));
            }
            Some(_) => "points to something that is not a schema",
            None if reference.contains("://") => "points to the network, which is never read",
            None => "points to nothing",
        };
        self.faults.push((pointer, format!("the reference {} {fault}", code(reference))));
    }
}

/// What a keyword's value should have been, if it has the wrong form.
fn wanted_instead(keyword: &str, value: &Value) -> Option<&'static str> {
    let members = list(Some(value));
    let (is_fine, wanted) = match keyword {
        "title" | "description" | "format" | "pattern" | "$ref" | "$id" | "$schema" | "$comment"
        | "$anchor" | "$dynamicRef" | "contentEncoding" | "contentMediaType" => {
            (value.is_string(), "a string")
        }
        "type" if value.is_array() => {
            (!members.is_empty() && is_unique(members), "a list of different types")
        }
        "enum" | "examples" => (value.is_array(), "a list"),
        "required" => (is_names(value), "a list of different property names"),
        "minimum" | "maximum" => (value.is_number(), "a number"),
        "exclusiveMinimum" | "exclusiveMaximum" => (value.is_number() || value.is_boolean(), "a number"),
        "multipleOf" => (value.as_f64().is_some_and(|number| number > 0.0), "a number above 0"),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => {
            (value.as_f64().is_some_and(|it| it >= 0.0 && it.fract() == 0.0), "a whole number, 0 or more")
        }
        "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => (value.is_boolean(), "`true` or `false`"),
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => (!members.is_empty(), "a list of one or more schemas"),
        "dependentRequired" => {
            (value.as_object().is_some_and(|all| all.values().all(is_names)), "a map to lists of names")
        }
        _ if holds(keyword, value) == Some(Holds::Named) => {
            (value.is_object(), "a map from names to schemas")
        }
        _ => return None,
    };
    (!is_fine).then_some(wanted)
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_names(value: &Value) -> bool {
    value.as_array().is_some_and(|names| names.iter().all(Value::is_string) && is_unique(names))
}

fn is_unique(values: &[Value]) -> bool {
    values.len() < 2 || values.iter().collect::<FxHashSet<_>>().len() == values.len()
}

/// Roughly how many states a pattern compiles to.
fn states(pattern: &Hir) -> u64 {
    let below = pattern.kind().subs().iter().map(states).fold(1, u64::saturating_add);
    match pattern.kind() {
        HirKind::Repetition(it) => below.saturating_mul(u64::from(it.max.unwrap_or(it.min).max(1))),
        HirKind::Class(regex_syntax::hir::Class::Unicode(class)) => class.ranges().len() as u64,
        _ => below,
    }
}
