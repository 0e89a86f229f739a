//! Turns a skill's two schemas into named types, once for all languages.

mod choices;
mod constraints;
mod containers;
mod unions;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use skillquay_model::Side;

use self::constraints::{Constraints, Key};
use crate::Api;
use crate::names::{Scope, pascal};
use crate::types::{Definition, Doc, Shape, Type, Types};

/// Past either limit, a value's type is "any". Objects inside objects do not count as depth.
const MAX_DEPTH: usize = 48;
const MAX_STEPS: usize = 50_000;
/// A type is named after the path to it, until that is longer than this.
const MAX_NAME: usize = 80;

/// The types `{prefix}Input` and `{prefix}Output`, and those inside them. `prefixes` holds the
/// prefix of every skill, so that no name is one that another skill could use.
pub fn lower(api: &Api, prefix: &str, prefixes: &FxHashSet<&str>) -> Types {
    let mut types = Types::default();
    for (side, word, schema) in [(Side::Input, "Input", api.input()), (Side::Output, "Output", api.output())]
    {
        let schema = skillquay_schema::normal_form(schema);
        let mut lowerer = Lowerer {
            side,
            root: format!("{prefix}{word}"),
            prefixes,
            definitions: &mut types.definitions,
            scope: Scope::default(),
            known: FxHashMap::default(),
            objects: FxHashMap::default(),
            pending: VecDeque::new(),
            depth: 0,
            steps: 0,
        };
        let root = lowerer.root(&schema);
        let doc = &mut types.definitions[root].doc;
        if doc.text.is_empty() {
            *doc =
                Doc::new(crate::text::clean(&format!("The {} of `{}`.", word.to_lowercase(), api.spec.name)));
        }
    }
    types
}

enum Known {
    /// Still being lowered, under this name. It has a definition once it turns out to hold itself.
    Open(String, Option<usize>),
    Done(Type),
}

struct Lowerer<'a, 'b> {
    side: Side,
    /// The name of the schema's own type, and the start of every other.
    root: String,
    prefixes: &'b FxHashSet<&'b str>,
    definitions: &'b mut Vec<Definition>,
    scope: Scope,
    known: FxHashMap<Key, Known>,
    objects: FxHashMap<Key, usize>,
    /// Objects that have no fields yet, each with the name of the union that it is in. Waiting keeps
    /// the stack shallow, and lets the types nearest to the root choose their names first.
    pending: VecDeque<(usize, Constraints<'a>, String)>,
    depth: usize,
    steps: usize,
}

impl<'a> Lowerer<'a, '_> {
    fn root(&mut self, schema: &'a Value) -> usize {
        let mut constraints = Constraints::new(schema);
        constraints.add(schema);
        constraints.definition = None;
        let (first, name, doc) = (self.definitions.len(), self.root.clone(), constraints.doc());
        let id = match self.lower(constraints, name.clone()) {
            Type::Named(id) if self.definitions[id].name == name => id,
            kind => {
                // The object inside a nullable root has taken the root's name.
                if let Some(inner) =
                    (first..self.definitions.len()).find(|id| self.definitions[*id].name == name)
                {
                    self.definitions[inner].name = self.claim(format!("{name}Value"));
                }
                let id = self.define(name.clone(), Doc::default(), Shape::Alias(kind));
                self.definitions[id].name = name;
                id
            }
        };
        self.definitions[id].doc.text = doc.text;
        while let Some((id, constraints, union)) = self.pending.pop_front() {
            let name = self.definitions[id].name.clone();
            self.definitions[id].shape = self.fields(&constraints, &name, &union);
        }
        id
    }

    /// `name` is for the type if it needs one and no definition in the schema gives one.
    fn lower(&mut self, constraints: Constraints<'a>, name: String) -> Type {
        self.steps += 1;
        if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return Type::Any;
        }
        let key = constraints.key();
        match self.known.get(&key) {
            Some(Known::Done(kind)) => return kind.clone(),
            Some(Known::Open(_, Some(id))) => return Type::Named(*id),
            Some(Known::Open(name, None)) => {
                let id = self.define(name.clone(), constraints.type_doc(), Shape::Alias(Type::Any));
                self.definitions[id].is_recursive = true;
                self.known.insert(key, Known::Open(String::new(), Some(id)));
                return Type::Named(id);
            }
            None => {}
        }
        let name = constraints.definition.map_or(name, |name| self.child(&self.root, name));
        self.known.insert(key.clone(), Known::Open(name.clone(), None));
        let doc = constraints.type_doc();
        self.depth += 1;
        let union = self.union(constraints, &name, &doc);
        self.depth -= 1;
        let kind = match self.known[&key] {
            Known::Open(_, Some(id)) => {
                self.definitions[id].shape = union.into_shape();
                Type::Named(id)
            }
            _ => union.into_type(|shape| Type::Named(self.define(name, doc, shape))),
        };
        self.known.insert(key, Known::Done(kind.clone()));
        kind
    }

    fn child(&self, parent: &str, word: &str) -> String {
        let word: String = pascal(word).chars().take(MAX_NAME).collect();
        [if parent.len() + word.len() > MAX_NAME { &self.root } else { parent }, &word].concat()
    }

    fn claim(&mut self, name: String) -> String {
        let mut words = name.match_indices("Input").chain(name.match_indices("Output"));
        let is_foreign =
            words.any(|(start, _)| start >= self.root.len() && self.prefixes.contains(&name[..start]));
        self.scope.claim(if is_foreign { format!("{}Type", self.root) } else { name }, "")
    }

    fn define(&mut self, name: String, doc: Doc, shape: Shape) -> usize {
        let name = self.claim(name);
        self.definitions.push(Definition { name, doc, shape, is_recursive: false });
        self.definitions.len() - 1
    }
}

#[cfg(test)]
mod tests;
