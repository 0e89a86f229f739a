//! Objects and arrays.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde_json::Value;
use skillquay_model::Side;
use skillquay_schema::{entries, list};

use super::Lowerer;
use super::choices::Choice;
use super::constraints::{Constraints, Keywords};
use crate::types::{Extra, Field, Sequence, Shape, Type};

/// Rust implements its common traits for tuples up to this length.
const MAX_TUPLE: usize = 12;
const MATCH_ALL: &[&str] = &["", "^", ".*", "^.*", "^.*$", "^(.*)$", ".+", "^.+$"];

impl<'a> Constraints<'a> {
    pub fn property_names(&self) -> IndexSet<&'a str, FxBuildHasher> {
        let declared = self.objects.iter().flat_map(|part| entries(part.get("properties")));
        let names = declared.map(|(name, _)| name.as_str()).chain(self.required.iter().copied());
        let refused = self.refusals.iter().map(|(name, _)| *name);
        names
            .chain(refused)
            .chain(self.only_names().into_iter().flatten().filter_map(Value::as_str))
            .collect()
    }

    fn shares(&self, name: &str) -> bool {
        let is_declared =
            |part: &&Keywords| part.get("properties").is_some_and(|all| all.get(name).is_some());
        let is_refused = self.refusals.iter().any(|(refused, _)| *refused == name);
        self.is_branch && !is_refused && !self.objects[self.shared..].iter().any(is_declared)
    }

    /// The names that `propertyNames` lists.
    fn only_names(&self) -> Option<Vec<&'a Value>> {
        self.of(self.objects.iter().filter_map(|part| part.get("propertyNames"))).values()
    }

    /// What is demanded of undeclared properties, if the schema mentions them.
    fn other_properties(&self) -> Option<Self> {
        let mut others = None;
        for part in &self.objects {
            let (additional, patterns) = (part.get("additionalProperties"), part.get("patternProperties"));
            if additional.is_none() && patterns.is_none() {
                continue;
            }
            let others = others.get_or_insert_with(|| self.of([]));
            let for_all = entries(patterns).find(|(pattern, _)| MATCH_ALL.contains(&pattern.as_str()));
            match (for_all, additional) {
                (Some((_, schema)), _) => others.add(schema),
                (None, Some(schema)) if patterns.is_none() => others.add(schema),
                (None, Some(schema)) => {
                    let schemas = entries(patterns).map(|(_, schema)| schema).chain([schema]);
                    others.choices.push(Choice::Among(schemas.collect()));
                }
                (None, None) => {}
            }
        }
        others.or_else(|| Some(self.of([self.unevaluated("unevaluatedProperties")?])))
    }

    /// A branch cannot tell what is unevaluated, since the other branches may have matched too.
    fn unevaluated(&self, keyword: &'static str) -> Option<&'a Value> {
        self.keyword(keyword).next().filter(|_| !self.is_branch)
    }

    fn item(&self, index: usize) -> Self {
        self.of(self
            .arrays
            .iter()
            .filter_map(|part| list(part.get("prefixItems")).get(index).or(part.get("items"))))
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn object(&mut self, object: Constraints<'a>, name: String, union: &str) -> Type {
        let key = object.key();
        if let Some(id) = self.objects.get(&key) {
            return Type::Named(*id);
        }
        // A root with no properties is a struct already, so that adding one later breaks no caller.
        let is_struct = name == self.root && object.keyword("properties").next().is_some();
        if !is_struct && object.property_names().is_empty() {
            let values = object.other_properties().unwrap_or_else(|| object.of([]));
            if !values.is_empty() {
                return Type::Map(Box::new(self.lower(values, self.child(&name, "Value"))));
            }
        }
        let id = self.define(name, object.type_doc(), Shape::Object(Vec::new(), Extra::Tolerated));
        self.objects.insert(key, id);
        self.pending.push_back((id, object, union.to_owned()));
        Type::Named(id)
    }

    /// A property that all the variants of a union share is named after the union.
    pub(super) fn fields(&mut self, object: &Constraints<'a>, name: &str, union: &str) -> Shape {
        let required: FxHashSet<_> = object.required.iter().collect();
        let field = |key: &str| {
            let property = object.property(key);
            let doc = property.doc();
            let kind = self.lower(property, self.child(if object.shares(key) { union } else { name }, key));
            Field { key: key.to_owned(), kind, is_required: required.contains(&key), doc }
        };
        let mut fields: Vec<_> = object.property_names().into_iter().map(field).collect();
        let others = match object.only_names() {
            Some(_) => Some(Type::Never),
            None => object.other_properties().map(|others| self.lower(others, self.child(name, "Value"))),
        };
        let extra = match others {
            Some(Type::Never) => {
                fields.retain(|field| field.is_required || field.kind != Type::Never);
                if self.side == Side::Input { Extra::Refused } else { Extra::Tolerated }
            }
            // Senders may use an open input's other keys. Readers only come across an output's.
            None if self.side == Side::Input || fields.is_empty() => Extra::Typed(Type::Any),
            None => Extra::Tolerated,
            Some(kind) => Extra::Typed(kind),
        };
        Shape::Object(fields, extra)
    }

    pub(super) fn array(&mut self, array: &Constraints<'a>, name: String) -> Type {
        let bounds = |keyword| array.keyword(keyword).filter_map(Value::as_f64).map(|bound| bound as usize);
        let most = bounds("maxItems").min().unwrap_or(usize::MAX);
        let listed = array.arrays.iter().map(|part| list(part.get("prefixItems")).len()).max().unwrap_or(0);
        let items = (0..listed.min(most)).map(|index| (index, array.item(index)));
        let items: Vec<_> = items
            .take_while(|(_, item)| !item.is_empty())
            .map(|(index, item)| self.lower(item, self.child(&name, &format!("Item{index}"))))
            .collect();
        let rest = match array.unevaluated("unevaluatedItems") {
            _ if items.len() < listed || (listed > 0 && most == listed) => Type::Never,
            Some(schema) if array.keyword("items").chain(array.keyword("contains")).next().is_none() => {
                self.lower(array.of([schema]), self.child(&name, "Item"))
            }
            _ => self.lower(array.item(listed), self.child(&name, "Item")),
        };
        if items.is_empty() {
            return Type::Array(Box::new(rest));
        }
        let required = bounds("minItems").max().unwrap_or(0).min(items.len());
        if rest == Type::Never && required == items.len() && required <= MAX_TUPLE {
            return Type::Tuple(items);
        }
        let sequence = Sequence { items, required, rest: Some(rest).filter(|rest| *rest != Type::Never) };
        Type::Named(self.define(name, array.type_doc(), Shape::Sequence(sequence)))
    }
}
