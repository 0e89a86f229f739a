//! Moves the targets of a schema's references out of it, so that it can stand inside another document.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::names::{Scope, lead, pascal};

/// These only serve references, or hold some of their own that would be left pointing at nothing.
const DROPPED: &[&str] = &["$defs", "definitions", "discriminator"];

/// Calls `change` on a schema in normal form, and then on each schema inside it.
pub fn edit(schema: &mut Value, change: &mut impl FnMut(&mut Map<String, Value>)) {
    let Value::Object(keywords) = schema else { return };
    change(keywords);
    skillquay_schema::children_mut(keywords).into_iter().for_each(|child| edit(child, change));
}

pub struct Destination<'a> {
    /// What a reference to the root becomes.
    pub root: &'a str,
    /// What goes before a target's name in a reference to it.
    pub folder: &'a str,
    /// The start of each target's name.
    pub prefix: &'a str,
}

/// A schema in normal form, and the schemas it refers to by their new names, which are ASCII.
pub fn relocate(schema: &Value, to: &Destination, scope: &mut Scope) -> (Value, Map<String, Value>) {
    let source = skillquay_schema::normal_form(schema);
    let source = source.as_ref();
    let mut targets: IndexMap<*const Value, (String, &Value)> = IndexMap::new();
    targets.insert(source, (String::new(), source));
    let mut moved = Vec::new();
    while let Some((name, target)) = targets.get_index(moved.len()).map(|(_, entry)| entry.clone()) {
        let mut copy = target.clone();
        edit(&mut copy, &mut |keywords| {
            keywords.retain(|keyword, _| !DROPPED.contains(&keyword.as_str()));
            let Some(Value::String(reference)) = keywords.get_mut("$ref") else { return };
            let Some(target) = skillquay_schema::resolve(source, reference) else { return };
            let (name, _) = targets.entry(target).or_insert_with(|| {
                let mut word = pascal(reference.rsplit('/').next().unwrap_or_default());
                word.retain(|char| char.is_ascii());
                (scope.claim(lead("Type", format!("{}{word}", to.prefix)), ""), target)
            });
            *reference = if name.is_empty() { to.root.to_owned() } else { format!("{}{name}", to.folder) };
        });
        moved.push((name, copy));
    }
    let (_, root) = moved.remove(0);
    (root, moved.into_iter().collect())
}
