//! Makes a handler's values what its contract describes. Types are not enforced while a handler runs,
//! so an output may hold private or inherited fields, and an input may lack its documented defaults.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use skillquay_schema::{Kinds, entries, equal, list, normalize, resolve, walk};

/// Under any of these, which properties belong cannot be told from `properties` alone.
const OPEN_KEYWORDS: [&str; 7] = [
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
    "minProperties",
    "dependentRequired",
    "dependentSchemas",
    "if",
];

static ANY_PROPERTY: LazyLock<Value> = LazyLock::new(|| json!({"additionalProperties": true}));

/// A schema in normal form.
pub(crate) struct Shape(Value);

impl Shape {
    /// `None` if the schema has no such keyword anywhere, and so there is nothing to do.
    pub(crate) fn with(keyword: &str, schema: &Value) -> Option<Self> {
        let (schema, mut is_found) = (normalize(schema), false);
        walk(&schema, &mut |_, keywords| is_found |= keywords.contains_key(keyword));
        is_found.then_some(Self(schema))
    }

    /// Removes the properties that the schema does not declare, and returns the name of one of them.
    pub(crate) fn trim(&self, value: &mut Value) -> Option<String> {
        self.trim_by(&[&self.0], value)
    }

    fn trim_by(&self, alternatives: &[&Value], value: &mut Value) -> Option<String> {
        let (mut schemas, mut removed) = (Vec::new(), None);
        if !has_parts(value)
            || alternatives.is_empty()
            || !alternatives.iter().all(|schema| self.gather(schema, value, &mut schemas))
        {
            return None;
        }
        let mut inner = Vec::new();
        if let Value::Object(object) = value {
            object.retain(|key, item| {
                inner.clear();
                inner.extend(schemas.iter().filter_map(|schema| property(schema, key)));
                let is_required =
                    |schema: &&Value| list(schema.get("required")).iter().any(|name| name == key);
                let is_declared = !inner.is_empty() || schemas.iter().any(is_required);
                let name = if is_declared { self.trim_by(&inner, item) } else { Some(key.clone()) };
                removed = removed.take().or(name);
                is_declared
            });
        }
        for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
            inner.clear();
            inner.extend(schemas.iter().filter_map(|schema| element(schema, index)));
            removed = removed.or(self.trim_by(&inner, item));
        }
        removed
    }

    /// Gives each absent property its `default`, unless that is of another type, as a line of code is.
    pub(crate) fn filled(&self, mut value: Value) -> Value {
        self.fill_by(vec![&self.0], &mut value);
        value
    }

    fn fill_by(&self, alternatives: Vec<&Value>, value: &mut Value) {
        if !has_parts(value) {
            return;
        }
        let mut schemas = Vec::new();
        for schema in alternatives {
            self.gather(schema, value, &mut schemas);
        }
        for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
            self.fill_by(schemas.iter().filter_map(|schema| element(schema, index)).collect(), item);
        }
        let Value::Object(object) = value else { return };
        for (key, item) in object.iter_mut() {
            self.fill_by(schemas.iter().filter_map(|schema| property(schema, key)).collect(), item);
        }
        for (key, schema) in schemas.iter().flat_map(|schema| entries(schema.get("properties"))) {
            if let Some(default) = schema.get("default")
                && !object.contains_key(key)
                && self.may_fit(schema, default, 3)
            {
                object.insert(key.clone(), default.clone());
            }
        }
    }

    /// Adds `schema` to `found`, with what it refers to and each of its variants that `value` may be.
    /// Returns whether these describe the value's parts; if not, any part is allowed.
    fn gather<'a>(&'a self, schema: &'a Value, value: &Value, found: &mut Vec<&'a Value>) -> bool {
        if found.iter().any(|known| std::ptr::eq(*known, schema)) {
            return true;
        }
        found.push(schema);
        let (mut is_described, mut is_open) = (false, false);
        for (keyword, argument) in entries(Some(schema)) {
            match keyword.as_str() {
                // TypeScript's `{}` names no property, and is commonly written for any object.
                "properties" if entries(Some(argument)).next().is_none() => {}
                "properties" | "additionalProperties" => is_described |= value.is_object(),
                "items" | "prefixItems" => is_described |= value.is_array(),
                "$ref" => is_described |= self.target(schema).is_some_and(|to| self.gather(to, value, found)),
                "allOf" => {
                    list(Some(argument))
                        .iter()
                        .for_each(|part| is_described |= self.gather(part, value, found));
                }
                "anyOf" | "oneOf" => {
                    let variants =
                        list(Some(argument)).iter().filter(|variant| self.may_fit(variant, value, 4));
                    let described = variants.map(|variant| self.gather(variant, value, found));
                    // A value that fits no variant is trimmed too, since the error will quote it.
                    is_described |= described.reduce(|one, other| one && other).unwrap_or_else(|| {
                        list(Some(argument))
                            .iter()
                            .filter(|variant| self.gather(variant, value, found))
                            .count()
                            > 0
                    });
                }
                other => is_open |= value.is_object() && OPEN_KEYWORDS.contains(&other),
            }
        }
        if is_open {
            found.push(&ANY_PROPERTY);
        }
        is_described
    }

    fn target(&self, schema: &Value) -> Option<&Value> {
        resolve(&self.0, schema.get("$ref")?.as_str()?)
    }

    /// Judges by types, tags and property names, `depth` steps down. It never rules out a valid value.
    fn may_fit(&self, schema: &Value, value: &Value, depth: usize) -> bool {
        let fits = |schema, value| depth == 0 || self.may_fit(schema, value, depth - 1);
        let is_kept = |(keyword, argument): (&String, &Value)| match (keyword.as_str(), value) {
            ("type", _) => Kinds::of_type(argument).meets(Kinds::of(value)),
            ("const", _) => equal(argument, value),
            ("enum", _) => list(Some(argument)).iter().any(|member| equal(member, value)),
            ("required", Value::Object(object)) => {
                list(Some(argument)).iter().filter_map(Value::as_str).all(|name| object.contains_key(name))
            }
            _ => true,
        };
        let variants = |keyword| schema.get(keyword).map(|variants| list(Some(variants)));
        let is_patterned = schema.get("patternProperties").is_some();
        *schema != false
            && entries(Some(schema)).all(is_kept)
            && self.target(schema).into_iter().chain(list(schema.get("allOf"))).all(|part| fits(part, value))
            && ["anyOf", "oneOf"]
                .into_iter()
                .filter_map(variants)
                .all(|all| all.iter().any(|one| fits(one, value)))
            && entries(Some(value).filter(|_| !is_patterned))
                .all(|(key, item)| property(schema, key).is_none_or(|inner| fits(inner, item)))
            && list(Some(value)).first().zip(element(schema, 0)).is_none_or(|(item, inner)| fits(inner, item))
    }
}

fn has_parts(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn property<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    schema["properties"].get(key).or_else(|| schema.get("additionalProperties"))
}

fn element(schema: &Value, index: usize) -> Option<&Value> {
    schema["prefixItems"].get(index).or_else(|| schema.get("items"))
}

/// Writes `trimmed` with the digits that `original` has, since a [`Value`] rounds large numbers.
pub(crate) fn rewrite(original: &str, trimmed: &Value, text: &mut String) -> serde_json::Result<()> {
    match trimmed {
        Value::Object(object) => {
            let originals: IndexMap<String, &RawValue> = serde_json::from_str(original)?;
            text.push('{');
            for (index, (key, item)) in object.iter().enumerate() {
                text.extend([if index > 0 { "," } else { "" }, &serde_json::to_string(key)?, ":"]);
                rewrite(originals[key].get(), item, text)?;
            }
            text.push('}');
        }
        Value::Array(items) => {
            let originals: Vec<&RawValue> = serde_json::from_str(original)?;
            text.push('[');
            for (index, (original, item)) in originals.iter().zip(items).enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                rewrite(original.get(), item, text)?;
            }
            text.push(']');
        }
        _ => text.push_str(original),
    }
    Ok(())
}

#[cfg(test)]
mod tests;
