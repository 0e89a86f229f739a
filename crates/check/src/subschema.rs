//! One part of a skill's contract, as the rules about schemas see it.

use serde_json::{Map, Value};
use skillquay_model::{At, Place, Side, Skill, paths};
use skillquay_schema::{Validator, resolve, walk};

pub(crate) type Object = Map<String, Value>;

/// Keywords that describe a value and never refuse one.
pub(crate) const ANNOTATIONS: [&str; 9] = [
    "description",
    "title",
    "default",
    "examples",
    "format",
    "deprecated",
    "readOnly",
    "writeOnly",
    "$comment",
];
pub(crate) const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// Bounds the work on a schema whose references fan out or loop.
const MOST_PARTS: usize = 256;

pub(crate) struct Subschema<'a> {
    pub skill: &'a Skill,
    pub side: Side,
    pub root: &'a Value,
    pub pointer: &'a str,
    pub keywords: &'a Object,
}

impl<'a> Subschema<'a> {
    pub fn is_root(&self) -> bool {
        self.pointer.is_empty()
    }

    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        value_of(self.keywords, keyword)
    }

    pub fn has_any(&self, keywords: &[&str]) -> bool {
        self.keywords.keys().any(|keyword| keywords.contains(&keyword.as_str()))
    }

    pub fn list(&self, keyword: &str) -> &'a [Value] {
        self.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn has_type(&self, name: &str) -> bool {
        has_type(self.keywords, name)
    }

    pub fn properties(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        properties(self.keywords)
    }

    /// The keyword under which this subschema stands, such as `properties` or `allOf`.
    pub fn parent_keyword(&self) -> &'a str {
        const NAMED: [&str; 6] =
            ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
        let mut steps = self.pointer.split('/').skip(1);
        let mut keyword = "";
        while let Some(step) = steps.next() {
            if step.parse::<usize>().is_err() {
                keyword = step;
            }
            if NAMED.contains(&step) {
                steps.next();
            }
        }
        keyword
    }

    /// Whether this only narrows a value that another subschema describes, as a `then` does.
    pub fn is_refinement(&self) -> bool {
        ["allOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"]
            .contains(&self.parent_keyword())
    }

    /// How a message names this subschema: by its property, where it has one.
    pub fn name(&self) -> String {
        match self.pointer.rsplit_once("/properties/").and_then(|(_, rest)| rest.split('/').next()) {
            Some(name) => format!("`{}`", name.replace("~1", "/").replace("~0", "~")),
            None if self.side == Side::Output => "the output".to_owned(),
            None => "the input".to_owned(),
        }
    }

    /// The place of the value at a pointer below this subschema.
    pub fn place(&self, below: &str) -> Place {
        self.skill.schema_place(self.side, &format!("{}{below}", self.pointer))
    }

    /// The place of the key at a pointer below this subschema.
    pub fn key_place(&self, below: &str) -> Place {
        match self.place(below) {
            Place { file, at: At::Value(pointer) } => Place::key(file, pointer),
            place => place,
        }
    }

    pub fn property_place(&self, name: &str) -> Place {
        self.key_place(&paths::pointer("/properties", name))
    }

    /// Why the other keywords refuse one of the `values` that `keyword` gives, with that value's index.
    pub fn refusal(&self, keyword: &str, values: &[Value]) -> Option<(usize, String)> {
        // Compiling a validator costs far more than all other rules, so plain cases do without.
        if values.iter().all(|value| plainly_accepts(self.keywords, keyword, value)) {
            return None;
        }
        let mut schema = self.keywords.clone();
        schema.remove(keyword);
        let validator = Validator::new(&standing_alone(self.root, Value::Object(schema))?).ok()?;
        values.iter().enumerate().find_map(|(index, value)| Some((index, validator.explain(value)?)))
    }
}

/// A subschema with the definitions that it uses; `None` if it refers to anything else.
fn standing_alone(root: &Value, mut schema: Value) -> Option<Value> {
    let references = |schema: &Value| {
        let mut found = Vec::new();
        walk(schema, &mut |_, part| {
            found.extend(part.get("$ref").and_then(Value::as_str).map(str::to_owned))
        });
        found
    };
    let mut pending = references(&schema);
    while let Some(reference) = pending.pop() {
        let mut keys = paths::pointer_keys(reference.strip_prefix('#')?);
        let keyword = keys.next().filter(|keyword| ["$defs", "definitions"].contains(&keyword.as_str()))?;
        let name = keys.next()?;
        let definition = root.get(&keyword)?.get(&name)?;
        let copies = schema.as_object_mut()?.entry(keyword).or_insert(Value::Object(Object::new()));
        if copies.as_object_mut()?.insert(name, definition.clone()).is_none() {
            pending.extend(references(definition));
        }
    }
    Some(schema)
}

/// A schema has few keywords, so comparing them is quicker than hashing the name.
fn value_of<'a>(schema: &'a Object, keyword: &str) -> Option<&'a Value> {
    schema.iter().find_map(|(name, value)| (name == keyword).then_some(value))
}

pub(crate) fn has_type(schema: &Object, name: &str) -> bool {
    match value_of(schema, "type") {
        Some(Value::Array(names)) => names.iter().any(|listed| listed == name),
        other => other.is_some_and(|only| only == name),
    }
}

pub(crate) fn properties(schema: &Object) -> impl Iterator<Item = (&String, &Value)> {
    value_of(schema, "properties").and_then(Value::as_object).into_iter().flatten()
}

/// A schema, and those that describe the same value through `$ref` and the combinators.
pub(crate) fn parts<'a>(root: &'a Value, schema: &'a Object) -> Vec<&'a Object> {
    let mut parts = vec![schema];
    let mut next = 0;
    while let Some(&part) = parts.get(next).filter(|_| next < MOST_PARTS) {
        let target = part.get("$ref").and_then(Value::as_str).and_then(|reference| resolve(root, reference));
        let branches = COMBINATORS.iter().filter_map(|keyword| part.get(*keyword)?.as_array()).flatten();
        for found in target.into_iter().chain(branches).filter_map(Value::as_object).take(MOST_PARTS) {
            if !parts.iter().any(|known| std::ptr::eq(*known, found)) {
                parts.push(found);
            }
        }
        next += 1;
    }
    parts
}

/// The names of the properties at the top of a contract, each once.
pub(crate) fn top_level_names(root: &Value) -> Vec<&str> {
    let parts = root.as_object().map(|schema| parts(root, schema)).unwrap_or_default();
    let mut names: Vec<_> = parts.into_iter().flat_map(properties).map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// True only if every keyword but `except` surely accepts the value.
fn plainly_accepts(schema: &Object, except: &str, value: &Value) -> bool {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if !number.is_f64() && has_type(schema, "integer") => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let length = || value.as_str().map(|text| text.chars().count() as f64);
    let at_most = |low: Option<f64>, high: Option<f64>| low.zip(high).is_some_and(|(low, high)| low <= high);
    schema.iter().all(|(keyword, limit)| match keyword.as_str() {
        other if other == except => true,
        "type" => has_type(schema, kind),
        "enum" => limit.as_array().is_some_and(|listed| listed.contains(value)),
        "minimum" => at_most(limit.as_f64(), value.as_f64()),
        "maximum" => at_most(value.as_f64(), limit.as_f64()),
        "minLength" => at_most(limit.as_f64(), length()),
        "maxLength" => at_most(length(), limit.as_f64()),
        "items" => value.as_array().is_some_and(Vec::is_empty),
        other => ANNOTATIONS.contains(&other),
    })
}
