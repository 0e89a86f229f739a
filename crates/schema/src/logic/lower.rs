//! Turns a normalized schema into terms.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Bound, FALSE, Id, Keys, TRUE, Term, Terms, with_stack};
use crate::kinds::Kinds;
use crate::normalize::is_annotation;
use crate::walk::{Object, entries, list, resolve};

impl Terms {
    pub fn lower(&mut self, schema: &Value) -> Id {
        Lowering { terms: self, root: schema, progress: FxHashMap::default() }.schema(schema)
    }
}

enum Progress {
    /// Holds the schema's index among the cycles, once it has been met inside itself.
    Started(Option<usize>),
    Done(Id),
}

pub(super) struct Lowering<'a> {
    pub terms: &'a mut Terms,
    pub root: &'a Value,
    progress: FxHashMap<*const Value, Progress>,
}

impl Lowering<'_> {
    pub fn schema(&mut self, schema: &Value) -> Id {
        let Some(object) = schema.as_object() else { return if *schema == false { FALSE } else { TRUE } };
        let address = std::ptr::from_ref(schema);
        match self.progress.get_mut(&address) {
            Some(Progress::Done(id)) => return *id,
            Some(Progress::Started(cycle)) => {
                let index = *cycle.get_or_insert_with(|| {
                    self.terms.cycles.push(TRUE);
                    self.terms.cycles.len() - 1
                });
                return self.terms.add(Term::Cycle(index));
            }
            None => self.progress.insert(address, Progress::Started(None)),
        };
        let mut parts = Vec::new();
        with_stack(|| {
            object.iter().for_each(|(keyword, value)| self.keyword(object, keyword, value, &mut parts))
        });
        let unevaluated = self.unevaluated(schema, &parts);
        parts.extend(unevaluated);
        let id = self.terms.all(parts);
        if let Some(Progress::Started(Some(index))) = self.progress.insert(address, Progress::Done(id)) {
            self.terms.cycles[index] = id;
        }
        id
    }

    fn keyword(&mut self, object: &Object, keyword: &str, value: &Value, parts: &mut Vec<Id>) {
        match keyword {
            "$ref" => parts.push(match value.as_str().and_then(|text| resolve(self.root, text)) {
                Some(target) => self.schema(target),
                None => self.terms.add(Term::Opaque {
                    text: value.to_string(),
                    kinds: Kinds::ALL,
                    context: Vec::new(),
                }),
            }),
            "allOf" => parts.extend(self.schemas(value)),
            "anyOf" => {
                let branches = self.schemas(value);
                parts.push(self.terms.any(branches));
            }
            "required" => parts.extend(self.required(value)),
            "properties" | "patternProperties" => {
                let is_named = keyword == "properties";
                parts.extend(is_named.then(|| self.terms.add(Term::Record)));
                for (key, schema) in entries(Some(value)) {
                    let keys = if is_named { Keys::Named(key.clone()) } else { Keys::Matching(key.clone()) };
                    let each = self.schema(schema);
                    parts.push(self.terms.add(Term::Members { keys, each }));
                }
            }
            "dependentRequired" | "dependentSchemas" => {
                for (name, rule) in entries(Some(value)) {
                    let rules = if rule.is_array() { self.required(rule) } else { vec![self.schema(rule)] };
                    let (test, then) = (self.presence(name), self.terms.all(rules));
                    parts.push(self.terms.add(Term::If { test, then, otherwise: TRUE }));
                }
            }
            "prefixItems" => {
                for (from, each) in self.schemas(value).into_iter().enumerate() {
                    parts.push(self.terms.add(Term::Items { from, to: from + 1, each }));
                }
            }
            "contains" => {
                let each = self.schema(value);
                let least = object.get("minContains").and_then(count).unwrap_or(1);
                parts.extend((least > 0).then(|| self.terms.add(Term::Contains { each, least })));
                if let Some(most) = object.get("maxContains").and_then(count) {
                    let test = self.terms.add(Term::Kinds(Kinds::ARRAY));
                    let more = self.terms.add(Term::Contains { each, least: most.saturating_add(1) });
                    let then = self.terms.add(Term::Not(more));
                    parts.push(self.terms.add(Term::If { test, then, otherwise: TRUE }));
                }
            }
            _ => {
                let term = self.applicator(object, keyword, value).or_else(|| assertion(keyword, value));
                parts.extend(term.map(|term| self.terms.add(term)));
            }
        }
    }

    fn applicator(&mut self, object: &Object, keyword: &str, value: &Value) -> Option<Term> {
        let keys_of = |keyword| entries(object.get(keyword)).map(|(key, _)| key.clone());
        Some(match keyword {
            "oneOf" => {
                let mut branches = self.schemas(value);
                branches.sort_unstable();
                Term::One(branches)
            }
            "not" => Term::Not(self.schema(value)),
            "if" => {
                let [then, otherwise] =
                    ["then", "else"].map(|it| object.get(it).map_or(TRUE, |it| self.schema(it)));
                Term::If { test: self.schema(value), then, otherwise }
            }
            "additionalProperties" => {
                let patterns: BTreeSet<_> = keys_of("patternProperties").collect();
                let of_record = object.contains_key("properties") && patterns.is_empty();
                let keys = Keys::Other { names: keys_of("properties").collect(), patterns, of_record };
                Term::Members { keys, each: self.schema(value) }
            }
            "propertyNames" => Term::Names(self.schema(value)),
            "items" => Term::Items {
                from: list(object.get("prefixItems")).len(),
                to: usize::MAX,
                each: self.schema(value),
            },
            _ => return None,
        })
    }

    fn schemas(&mut self, value: &Value) -> Vec<Id> {
        list(Some(value)).iter().map(|schema| self.schema(schema)).collect()
    }

    fn required(&mut self, names: &Value) -> Vec<Id> {
        let names = list(Some(names)).iter().filter_map(Value::as_str);
        names.map(|name| self.terms.add(Term::Required(name.to_owned()))).collect()
    }

    /// Holds for an object that has the property, and for no other value.
    pub fn presence(&mut self, name: &str) -> Id {
        let parts =
            [Term::Kinds(Kinds::OBJECT), Term::Required(name.to_owned())].map(|it| self.terms.add(it));
        self.terms.all(parts.to_vec())
    }
}

fn assertion(keyword: &str, value: &Value) -> Option<Term> {
    let is_upper = keyword.starts_with("max") || keyword.ends_with("Maximum");
    let size =
        |kind| Some(Term::Size { kind, is_upper, limit: count(value).filter(|it| is_upper || *it > 0)? });
    match keyword {
        "type" => Some(Term::Kinds(Kinds::of_type(value))),
        "const" => Some(Term::Values(vec![value.clone()])),
        "enum" => {
            let mut values = list(Some(value)).to_vec();
            values.sort_by_cached_key(Value::to_string);
            Some(Term::Values(values))
        }
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            let is_exclusive = keyword.starts_with("exclusive");
            Some(Term::Bound(Bound { limit: value.as_number()?.clone(), is_upper, is_exclusive }))
        }
        "multipleOf" => Some(Term::MultipleOf(value.as_number()?.clone())),
        "minLength" | "maxLength" => size(Kinds::STRING),
        "minItems" | "maxItems" => size(Kinds::ARRAY),
        "minProperties" | "maxProperties" => size(Kinds::OBJECT),
        "pattern" => Some(Term::Pattern(value.as_str()?.to_owned())),
        "uniqueItems" => (*value == true).then_some(Term::Unique),
        _ => is_annotation(keyword).then(|| Term::Note(keyword.to_owned(), value.clone())),
    }
}

fn count(value: &Value) -> Option<usize> {
    value.as_f64().map(|number| number as usize)
}
