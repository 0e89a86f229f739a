use rustc_hash::FxHashMap;
use serde_json::Value;
use skillquay_model::{Config, Field, Skill};
use skillquay_schema::resolve;

use crate::rule::Findings;

rule! {
    /// Finds an input that is recursive, or nests objects and arrays more than five levels deep.
    ///
    /// ## Why it matters
    /// Models make more mistakes in deep values, and strict modes refuse recursion.
    ///
    /// ## Example
    /// A filter tree whose nodes hold filters: take a flat list of conditions.
    "too-complex", Warning, Waiver::Comment, Check::Skill(check)
}

const MOST_LEVELS: usize = 5;
/// A longer path through the schema is taken for recursion, which keeps the stack small.
const MOST_STEPS: usize = 200;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(root) = &skill.spec.input else { return };
    let message = match levels(root, root, &mut FxHashMap::default(), 0) {
        None => "the input is recursive".to_owned(),
        Some(levels) if levels > MOST_LEVELS => {
            format!("the input is {levels} levels deep, and {MOST_LEVELS} are advised")
        }
        Some(_) => return,
    };
    findings.add(skill.place(Field::Input), message).help("flatten it, or split the skill");
}

/// How deeply values nest; `None` if without end. `known` holds that for each reference, and `None` for
/// one that is being measured.
fn levels<'a>(
    root: &'a Value,
    schema: &'a Value,
    known: &mut FxHashMap<&'a str, Option<usize>>,
    steps: usize,
) -> Option<usize> {
    let mut most = 0;
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let (step, children): (usize, Vec<&Value>) = match (keyword.as_str(), value) {
            ("properties" | "patternProperties", Value::Object(members)) => (1, members.values().collect()),
            ("prefixItems" | "items", Value::Array(members)) => (1, members.iter().collect()),
            ("items" | "additionalProperties", Value::Object(_)) => (1, vec![value]),
            ("allOf" | "anyOf" | "oneOf", Value::Array(members)) => (0, members.iter().collect()),
            ("$ref", Value::String(reference)) => {
                if !known.contains_key(reference.as_str()) {
                    known.insert(reference, None);
                    let target = resolve(root, reference).unwrap_or(&Value::Null);
                    let depth = (steps < MOST_STEPS).then(|| levels(root, target, known, steps + 1))?;
                    known.insert(reference, depth);
                }
                most = most.max(known[reference.as_str()]?);
                continue;
            }
            _ => continue,
        };
        for child in children {
            most = most.max(step + levels(root, child, known, steps + 1)?);
        }
    }
    Some(most)
}
