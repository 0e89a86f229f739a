//! The JSON Schema keywords that a type carries beside its shape.

use std::rc::Rc;

use serde_json::{Map, Value, json};

/// A bound on length, whose keyword depends on whether it meets a string, an array or an object.
pub const MIN_SIZE: &str = "minSize";
pub const MAX_SIZE: &str = "maxSize";

/// The keywords that constrain values of one JSON type only.
const ASSERTIONS: &[(&str, &[&str])] = &[
    ("string", &["minLength", "maxLength", "pattern", "format"]),
    ("number", &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
    ("array", &["minItems", "maxItems", "uniqueItems"]),
    ("object", &["minProperties", "maxProperties"]),
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Keywords(Option<Rc<Vec<(String, Value)>>>);

impl Keywords {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().flat_map(|list| list.iter()).map(|(keyword, value)| (keyword.as_str(), value))
    }

    pub fn get(&self, keyword: &str) -> Option<&Value> {
        self.iter().find(|(known, _)| *known == keyword).map(|(_, value)| value)
    }

    pub fn set(&mut self, keyword: &str, value: Value) {
        let list = Rc::make_mut(self.0.get_or_insert_default());
        match list.iter_mut().find(|(known, _)| known == keyword) {
            Some((_, known)) => *known = value,
            None => list.push((keyword.to_owned(), value)),
        }
    }

    /// Keeps the tighter of two bounds, and both of two patterns. Of annotations, the later wins.
    pub fn narrow(&mut self, keyword: &str, value: Value) {
        let Some(known) = self.get(keyword) else { return self.set(keyword, value) };
        let is_lower = keyword.starts_with("min") || keyword == "exclusiveMinimum";
        let is_upper = keyword.starts_with("max") || keyword == "exclusiveMaximum";
        if matches!(keyword, "pattern" | "multipleOf") {
            if !self.iter().any(|entry| entry == (keyword, &value)) {
                Rc::make_mut(self.0.get_or_insert_default()).push((keyword.to_owned(), value));
            }
        } else if !(is_lower && known.as_f64() > value.as_f64()
            || is_upper && known.as_f64() < value.as_f64())
        {
            self.set(keyword, value);
        }
    }

    pub fn narrow_by(&mut self, other: &Self) {
        if self.0.is_none() {
            self.0.clone_from(&other.0);
            return;
        }
        for (keyword, value) in other.iter() {
            self.narrow(keyword, value.clone());
        }
    }

    pub fn filtered(&self, keep: impl Fn(&str) -> bool) -> Self {
        let kept = self.0.iter().flat_map(|list| list.iter()).filter(|(keyword, _)| keep(keyword));
        let kept: Vec<_> = kept.cloned().collect();
        Self((!kept.is_empty()).then(|| Rc::new(kept)))
    }

    /// What each member of a union must obey, as opposed to what describes the union as a whole.
    pub fn assertions(&self) -> Self {
        self.filtered(|keyword| !is_annotation(keyword))
    }

    pub fn annotations(&self) -> Self {
        self.filtered(is_annotation)
    }

    /// Writes the keywords that mean something for `json_type`, or all if the type is not known.
    pub fn write(&self, json_type: Option<&str>, schema: &mut Map<String, Value>) {
        if self.0.is_none() {
            return;
        }

        let mut resolved = Self::default();
        for (keyword, value) in self.iter() {
            if !is_assertion(keyword) {
                // The user wrote this keyword as JSON Schema, and means it for values other than null.
                if !is_annotation(keyword) && json_type != Some("null") {
                    schema.insert(keyword.to_owned(), value.clone());
                }
                continue;
            }
            let fitting = ASSERTIONS.iter().filter(|(name, _)| json_type.is_none_or(|known| known == *name));
            for (name, keywords) in fitting {
                match keyword {
                    MIN_SIZE if *name != "number" => resolved.narrow(keywords[0], value.clone()),
                    MAX_SIZE if *name != "number" => resolved.narrow(keywords[1], value.clone()),
                    _ if keywords.contains(&keyword) => resolved.narrow(keyword, value.clone()),
                    _ => {}
                }
            }
        }
        for (keyword, value) in resolved.iter() {
            if !schema.contains_key(keyword) {
                schema.insert(keyword.to_owned(), value.clone());
            } else if let Value::Array(all) = schema.entry("allOf").or_insert_with(|| json!([])) {
                all.push(json!({ keyword: value }));
            }
        }
        self.write_annotations(schema);
    }

    pub fn write_annotations(&self, schema: &mut Map<String, Value>) {
        for (keyword, value) in self.iter().filter(|(keyword, _)| is_annotation(keyword)) {
            // A reader wants to know what a value is for before reading a long shape.
            if keyword == "description" {
                schema.shift_insert(0, keyword.to_owned(), value.clone());
            } else {
                schema.insert(keyword.to_owned(), value.clone());
            }
        }
    }
}

fn is_annotation(keyword: &str) -> bool {
    matches!(keyword, "description" | "title" | "default" | "examples" | "deprecated")
        || keyword.starts_with("x-")
}

pub fn is_assertion(keyword: &str) -> bool {
    matches!(keyword, MIN_SIZE | MAX_SIZE) || ASSERTIONS.iter().any(|(_, list)| list.contains(&keyword))
}

pub fn json_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
