//! A schema as the rows of a table.

use serde::Serialize;
use serde_json::Value;

const MAX_DEPTH: usize = 4;
const MAX_ROWS: usize = 300;
/// The most schemas that are read for one value, which also ends a cycle of references.
const MAX_PARTS: usize = 32;
const LIMITS: [(&str, &str); 10] = [
    ("minimum", "at least"),
    ("exclusiveMinimum", "above"),
    ("maximum", "at most"),
    ("exclusiveMaximum", "below"),
    ("minLength", "shortest length"),
    ("maxLength", "longest length"),
    ("minItems", "fewest items"),
    ("maxItems", "most items"),
    ("format", "format"),
    ("pattern", "pattern"),
];

#[derive(Serialize)]
pub(super) struct Row<'a> {
    /// Such as `stops[].city`; empty where the whole value is not an object.
    name: String,
    depth: usize,
    types: Vec<&'a str>,
    required: bool,
    description: &'a str,
    choices: Vec<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<&'a Value>,
    limits: Vec<String>,
}

pub(super) fn rows(root: &Value) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    let whole = Shape::of(root, root);
    if whole.types() != ["object"] {
        rows.push(whole.row(String::new(), 0, true));
    }
    whole.add_members("", 0, &mut rows);
    rows
}

/// A schema with those that it refers to or combines. Each is marked with whether it always applies.
struct Shape<'a> {
    root: &'a Value,
    parts: Vec<(&'a Value, bool)>,
}

impl<'a> Shape<'a> {
    fn of(root: &'a Value, schema: &'a Value) -> Self {
        let (mut parts, mut next) = (vec![(schema, true)], 0);
        while let Some(&(part, always)) = parts.get(next).filter(|_| parts.len() < MAX_PARTS) {
            parts.extend(
                part["$ref"]
                    .as_str()
                    .and_then(|reference| skillquay_schema::resolve(root, reference))
                    .map(|target| (target, always)),
            );
            for keyword in ["allOf", "anyOf", "oneOf"] {
                parts.extend(
                    part[keyword]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .map(|branch| (branch, always && keyword == "allOf")),
                );
            }
            next += 1;
        }
        Self { root, parts }
    }

    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |(part, _)| part.get(keyword))
    }

    fn types(&self) -> Vec<&'a str> {
        let mut types = Vec::new();
        for name in self
            .all("type")
            .flat_map(|types| types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice))
            .filter_map(Value::as_str)
        {
            if !types.contains(&name) {
                types.push(name);
            }
        }
        types
    }

    fn row(&self, name: String, depth: usize, required: bool) -> Row<'a> {
        let limit = |(keyword, words): &(&'static str, &str)| {
            let value = self.all(keyword).next()?;
            Some(format!("{words} {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
        };
        Row {
            name,
            depth,
            types: self.types(),
            required,
            description: self.all("description").find_map(Value::as_str).unwrap_or_default(),
            choices: self
                .all("enum")
                .filter_map(Value::as_array)
                .flatten()
                .chain(self.all("const"))
                .collect(),
            default: self.all("default").next(),
            limits: LIMITS.iter().filter_map(limit).collect(),
        }
    }

    fn add_members(&self, path: &str, depth: usize, rows: &mut Vec<Row<'a>>) {
        if depth >= MAX_DEPTH || path.matches("[]").count() > MAX_DEPTH {
            return;
        }
        let lists = self
            .parts
            .iter()
            .filter(|(_, always)| *always)
            .filter_map(|(part, _)| part["required"].as_array());
        let required: Vec<_> = lists.flatten().filter_map(Value::as_str).collect();
        for (key, schema) in self.all("properties").filter_map(Value::as_object).flatten() {
            let name = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            if rows.len() < MAX_ROWS && rows.iter().all(|row| row.name != name) {
                let member = Self::of(self.root, schema);
                rows.push(member.row(name.clone(), depth, required.contains(&key.as_str())));
                member.add_members(&name, depth + 1, rows);
            }
        }
        if let Some(items) = self.all("items").next() {
            Self::of(self.root, items).add_members(&format!("{path}[]"), depth.max(1), rows);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn references_are_followed_and_recursion_ends() {
        let stop =
            json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/stop"}}, "required": ["next"]});
        let schema = json!({"type": "object", "properties": {"stops": {"type": "array", "items": {"$ref": "#/$defs/stop"}}}, "$defs": {"stop": stop}});
        let rows: Vec<_> = rows(&schema).into_iter().map(|row| (row.name, row.required)).collect();
        assert_eq!(rows[..2], [("stops".to_owned(), false), ("stops[].next".to_owned(), true)]);
        assert_eq!(rows.len(), MAX_DEPTH);
    }
}
