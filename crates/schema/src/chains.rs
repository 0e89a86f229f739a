//! Chains of references that apply to one value, without stepping into a property or an item.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::walk::{locate, walk};

/// The validator follows a chain on the stack.
const LONGEST_CHAIN: usize = 128;

/// The pointer and the message for a chain that leads back to itself or is too long. Each of
/// `references` is the pointer of a `$ref`, and of its target.
pub(crate) fn fault(references: &[(String, String)]) -> Option<(String, String)> {
    let mut edges: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for (pointer, target) in references {
        let mut owner = pointer.rsplit_once('/').map(|(owner, _)| owner);
        while let Some(from) = owner {
            edges.entry(from).or_default().push(target);
            owner = in_place_parent(from);
        }
    }
    let (mut open, mut lengths) = (FxHashSet::default(), FxHashMap::<&str, usize>::default());
    let mut stack: Vec<_> = references.iter().map(|(_, target)| (target.as_str(), false)).collect();
    while let Some((node, is_leaving)) = stack.pop() {
        let next = edges.get(node).into_iter().flatten();
        if is_leaving {
            let length = 1 + next.map(|next| lengths[next]).max().unwrap_or(0);
            if length > LONGEST_CHAIN {
                let message = format!("more than {LONGEST_CHAIN} references in a row apply to one value");
                return Some((node.to_owned(), message));
            }
            lengths.insert(node, length);
        } else if open.insert(node) {
            stack.push((node, true));
            stack.extend(next.map(|next| (*next, false)));
        } else if !lengths.contains_key(node) {
            return Some((node.to_owned(), "this schema is defined as itself, through `$ref`".to_owned()));
        }
    }
    None
}

/// Why a schema cannot be compiled without risk to the stack.
pub(crate) fn overflow(schema: &Value) -> Option<String> {
    let mut references = Vec::new();
    walk(schema, &mut |pointer, object| {
        let target = object.get("$ref").and_then(|text| locate(schema, text.as_str()?));
        references.extend(target.map(|target| (format!("{pointer}/$ref"), target)));
    });
    (references.len() > LONGEST_CHAIN).then(|| fault(&references))?.map(|(_, message)| message)
}

/// The schema that applies the one at `pointer` to its own value.
fn in_place_parent(pointer: &str) -> Option<&str> {
    let (parent, step) = pointer.rsplit_once('/')?;
    match parent.rsplit_once('/') {
        Some((owner, "allOf" | "anyOf" | "oneOf")) if step.parse::<usize>().is_ok() => Some(owner),
        Some((_, "properties" | "patternProperties" | "$defs" | "definitions")) => None,
        _ => matches!(step, "not" | "if" | "then" | "else").then_some(parent),
    }
}
