//! Compares a declared contract with the one derived from the handler's signature.
//!
//! Only what is sure to fail is reported. Either schema may be narrower or vaguer than the other.

use rustc_hash::FxHashSet;
use serde_json::Value;
use skillquay_model::text::near_miss;
use skillquay_model::{Side, paths};

use crate::kinds::Kinds;
use crate::walk::{entries, list, locate};
use crate::words::{code, member, quote, series, subject};

/// How many references and combinators one position's schema is followed through.
const MOST_STEPS: usize = 200;
const DEEPEST_PATH: usize = 32;

/// Each disagreement's JSON pointer into `declared`, and its message.
pub fn mismatches(side: Side, declared: &Value, derived: &Value) -> Vec<(String, String)> {
    let mut matcher =
        Matcher { is_input: side == Side::Input, seen: FxHashSet::default(), found: Vec::new() };
    let top = |root| Node { root, schema: root, pointer: String::new() };
    matcher.position(&top(declared), &top(derived), "", 0);
    matcher.found
}

#[derive(Clone)]
struct Node<'a> {
    root: &'a Value,
    schema: &'a Value,
    pointer: String,
}

impl<'a> Node<'a> {
    fn below(&self, steps: &str, schema: &'a Value) -> Self {
        Self { root: self.root, schema, pointer: format!("{}/{steps}", self.pointer) }
    }

    fn target(&self) -> Option<Self> {
        let pointer = locate(self.root, self.schema.get("$ref")?.as_str()?)?;
        Some(Self { root: self.root, schema: self.root.pointer(&pointer)?, pointer })
    }

    fn branches(&self, keyword: &str) -> impl Iterator<Item = Self> {
        let branches = list(self.schema.get(keyword)).iter().enumerate();
        branches.map(move |(index, branch)| self.below(&format!("{keyword}/{index}"), branch))
    }
}

/// What is certain about the values at one position.
struct Outline<'a> {
    kinds: Kinds,
    /// The subschemas that all apply, unless the value is null.
    parts: Vec<Node<'a>>,
    /// Whether unions or conditions say more than `parts` do.
    is_partial: bool,
}

impl<'a> Outline<'a> {
    fn of(node: &Node<'a>, steps: &mut usize) -> Self {
        let schema = node.schema;
        let mut kinds = schema.get("type").map_or(Kinds::ALL, Kinds::of_type);
        if let Some(values) = listed(schema) {
            kinds = kinds & values.iter().map(Kinds::of).collect();
        }
        let is_partial = ["if", "dependentSchemas", "dependencies"].iter().any(|it| schema.get(it).is_some());
        let mut outline = Self { kinds, parts: vec![node.clone()], is_partial };
        *steps += 1;
        if *steps > MOST_STEPS {
            return Self { is_partial: true, ..outline };
        }
        for part in node.target().into_iter().chain(node.branches("allOf")) {
            outline.join(Self::of(&part, steps));
        }
        for keyword in ["anyOf", "oneOf"].into_iter().filter(|keyword| schema.get(keyword).is_some()) {
            let mut branches: Vec<_> = node.branches(keyword).map(|it| Self::of(&it, steps)).collect();
            let kinds = branches.iter().map(|branch| branch.kinds).collect();
            branches.retain(|branch| branch.kinds != Kinds::NULL);
            outline.join(match branches.pop() {
                Some(only) if branches.is_empty() => Self { kinds, ..only },
                _ => Self { kinds, parts: Vec::new(), is_partial: true },
            });
        }
        outline
    }

    fn join(&mut self, other: Self) {
        self.kinds = self.kinds & other.kinds;
        self.parts.extend(other.parts);
        self.is_partial |= other.is_partial;
    }

    fn values(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.schema.get(keyword))
    }

    fn names(&self) -> impl Iterator<Item = &'a str> {
        self.values("properties").flat_map(|all| entries(Some(all))).map(|(name, _)| name.as_str())
    }

    fn required(&self) -> impl Iterator<Item = &'a str> {
        self.values("required").flat_map(|names| list(Some(names))).filter_map(Value::as_str)
    }

    fn property(&self, name: &str) -> Option<Node<'a>> {
        self.parts.iter().find_map(|part| {
            let schema = part.schema.get("properties")?.get(name)?;
            Some(part.below(&paths::pointer("properties", name), schema))
        })
    }

    /// The schema of every item, or of every value of a map.
    fn every(&self, keyword: &str) -> Option<Node<'a>> {
        let is_tuple = self.values("prefixItems").next().is_some();
        let below = |part: &Node<'a>| Some(part.below(keyword, part.schema.get(keyword)?));
        self.parts.iter().find_map(below).filter(|node| node.schema.is_object() && !is_tuple)
    }

    /// Whether the properties that it names are all that it has.
    fn is_record(&self) -> bool {
        !self.is_partial
            && self.values("properties").next().is_some()
            && self.values("patternProperties").next().is_none()
            && self.values("additionalProperties").all(|others| *others == false)
    }
}

fn listed(schema: &Value) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or_else(|| Some(schema.get("enum")?.as_array()?.as_slice()))
}

struct Matcher {
    is_input: bool,
    seen: FxHashSet<(String, String)>,
    found: Vec<(String, String)>,
}

impl Matcher {
    fn position(&mut self, declared: &Node<'_>, derived: &Node<'_>, path: &str, depth: usize) {
        if depth > DEEPEST_PATH || !self.seen.insert((declared.pointer.clone(), derived.pointer.clone())) {
            return;
        }
        let (contract, signature) = (Outline::of(declared, &mut 0), Outline::of(derived, &mut 0));
        if let Some((promised, actual)) = clash(&contract, &signature) {
            let (whole, verb) =
                if self.is_input { ("the input", "takes") } else { ("the output", "returns") };
            let field = subject(path, whole);
            let message = format!("{field} is declared as {promised}, but the handler {verb} {actual}");
            return self.found.push((declared.pointer.clone(), message));
        }
        if (contract.kinds & signature.kinds).meets(Kinds::OBJECT) {
            match self.is_input {
                true => self.input_properties(&contract, &signature, path),
                false => self.output_properties(&contract, &signature, path),
            }
        }
        for name in contract.names() {
            if let (Some(declared), Some(derived)) = (contract.property(name), signature.property(name)) {
                self.position(&declared, &derived, &member(path, name), depth + 1);
            }
        }
        for (keyword, path) in [("items", format!("{path}[]")), ("additionalProperties", member(path, "*"))] {
            if let (Some(declared), Some(derived)) = (contract.every(keyword), signature.every(keyword)) {
                self.position(&declared, &derived, &path, depth + 1);
            }
        }
    }

    fn input_properties(&mut self, contract: &Outline<'_>, signature: &Outline<'_>, path: &str) {
        // A nested type that names fewer properties still receives the others unharmed, unless it is closed.
        let is_closed = path.is_empty() || signature.values("additionalProperties").next().is_some();
        for name in contract.names().filter(|_| is_closed && signature.is_record()) {
            if let (Some(node), None) = (contract.property(name), signature.property(name)) {
                let meant = near_miss(name, signature.names());
                let hint = meant.map(|meant| format!(": it takes {}", code(meant))).unwrap_or_default();
                let field = code(&member(path, name));
                self.found.push((node.pointer, format!("the handler cannot take {field}{hint}")));
            }
        }
        if contract.is_partial || (!path.is_empty() && contract.values("properties").next().is_none()) {
            return;
        }
        for name in signature.required().filter(|name| !contract.required().any(|it| it == *name)) {
            let (pointer, fault) = match contract.property(name) {
                Some(node) => (node.pointer, "does not require"),
                None => (contract.parts[0].pointer.clone(), "does not declare"),
            };
            let field = code(&member(path, name));
            self.found.push((pointer, format!("the handler needs {field}, which the contract {fault}")));
        }
    }

    fn output_properties(&mut self, contract: &Outline<'_>, signature: &Outline<'_>, path: &str) {
        let here = || contract.parts[0].pointer.clone();
        for name in contract.required().filter(|it| signature.is_record() && signature.property(it).is_none())
        {
            let pointer = contract.property(name).map_or_else(here, |node| node.pointer);
            let field = code(&member(path, name));
            self.found
                .push((pointer, format!("the contract promises {field}, which the handler never returns")));
        }
        if contract.is_record() && contract.values("additionalProperties").next().is_some() {
            for name in signature.required().filter(|name| contract.property(name).is_none()) {
                let field = code(&member(path, name));
                self.found.push((here(), format!("the handler returns {field}, which the contract forbids")));
            }
        }
    }
}

/// What each side allows, in words, if no value but null could satisfy both.
fn clash(contract: &Outline<'_>, signature: &Outline<'_>) -> Option<(String, String)> {
    let common = contract.kinds & signature.kinds;
    let share_only_null = common == Kinds::NULL && contract.kinds != common && signature.kinds != common;
    if common == Kinds::NONE || share_only_null {
        return Some((contract.kinds.words(), signature.kinds.words()));
    }
    let [promised, actual] = [contract, signature].map(|it| it.parts.iter().find_map(|it| listed(it.schema)));
    let (promised, actual) = (promised?, actual?);
    let is_shared = |value: &Value| actual.iter().any(|other| crate::kinds::equal(value, other));
    let words = |values: &[Value]| series(values.iter().map(quote), "or");
    (!common.meets(Kinds::NULL) && !promised.iter().any(is_shared)).then(|| (words(promised), words(actual)))
}
