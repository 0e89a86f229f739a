//! Rewrites `unevaluatedProperties` and `unevaluatedItems` as plainer assertions.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::lower::Lowering;
use super::{Id, Keys, TRUE, Term};
use crate::kinds::Kinds;
use crate::walk::{entries, list, resolve};

const MOST_SUBSCHEMAS: usize = 500;

impl Lowering<'_> {
    /// The terms for both keywords of `schema`, whose other keywords became `siblings`.
    pub fn unevaluated(&mut self, schema: &Value, siblings: &[Id]) -> Vec<Id> {
        let mut terms = Vec::new();
        for (keyword, kinds) in [("unevaluatedProperties", Kinds::OBJECT), ("unevaluatedItems", Kinds::ARRAY)]
        {
            let Some(each) = schema.get(keyword).map(|rest| self.schema(rest)) else { continue };
            let rewritten = self.evaluators(schema).and_then(|evaluators| match keyword {
                "unevaluatedItems" => self.other_items(&evaluators, each),
                _ => self.other_properties(&evaluators, each),
            });
            let opaque =
                || Term::Opaque { text: keyword.to_owned(), kinds, context: [siblings, &[each]].concat() };
            terms.push(rewritten.unwrap_or_else(|| self.terms.add(opaque())));
        }
        terms
    }

    /// The schema and each subschema that applies to the same value, with the condition on which it does.
    fn evaluators<'s>(&mut self, schema: &'s Value) -> Option<Vec<(&'s Value, Id)>>
    where
        Self: 's,
    {
        let mut found = vec![(schema, TRUE)];
        for index in 0..MOST_SUBSCHEMAS {
            let Some(&(schema, condition)) = found.get(index) else { return Some(found) };
            let target = schema.get("$ref").and_then(|text| resolve(self.root, text.as_str()?));
            let mut below: Vec<_> =
                target.into_iter().chain(list(schema.get("allOf"))).map(|it| (it, TRUE)).collect();
            let branches = list(schema.get("anyOf")).iter().chain(list(schema.get("oneOf")));
            below.extend(branches.map(|branch| (branch, self.schema(branch))));
            below.extend(entries(schema.get("dependentSchemas")).map(|(name, it)| (it, self.presence(name))));
            if let Some(test) = schema.get("if").map(|test| self.schema(test)) {
                let cases = [("if", test), ("then", test), ("else", self.terms.add(Term::Not(test)))];
                below.extend(
                    cases.into_iter().filter_map(|(keyword, when)| Some((schema.get(keyword)?, when))),
                );
            }
            found.extend(below.into_iter().map(|(it, when)| (it, self.terms.all(vec![condition, when]))));
        }
        None
    }

    fn other_properties(&mut self, evaluators: &[(&Value, Id)], each: Id) -> Option<Id> {
        let mut conditions = BTreeMap::<String, Vec<Id>>::new();
        let (mut patterns, mut take_all) = (BTreeSet::new(), Vec::new());
        for (index, &(schema, condition)) in evaluators.iter().enumerate() {
            for (name, _) in entries(schema.get("properties")) {
                conditions.entry(name.clone()).or_default().push(condition);
            }
            for (pattern, _) in entries(schema.get("patternProperties")) {
                patterns.insert((condition == TRUE).then(|| pattern.clone())?);
            }
            let has = |keyword| schema.get(keyword).is_some();
            if has("additionalProperties") || (index > 0 && has("unevaluatedProperties")) {
                take_all.push(condition);
            }
        }
        let of_record =
            patterns.is_empty() && evaluators.iter().any(|(it, _)| it.get("properties").is_some());
        let names = conditions.keys().cloned().collect();
        conditions.retain(|_, conditions| !conditions.contains(&TRUE));
        if !conditions.is_empty() && !patterns.is_empty() {
            return None;
        }
        let mut rules =
            vec![self.terms.add(Term::Members { keys: Keys::Other { names, patterns, of_record }, each })];
        for (name, conditions) in conditions {
            let rule = self.terms.property(&name, each);
            rules.push(self.unless(conditions, rule));
        }
        let rule = self.terms.all(rules);
        Some(self.unless(take_all, rule))
    }

    fn other_items(&mut self, evaluators: &[(&Value, Id)], each: Id) -> Option<Id> {
        let mut from = 0;
        for (index, &(schema, condition)) in evaluators.iter().enumerate() {
            let has = |keyword| schema.get(keyword).is_some();
            let takes_all = has("items") || (index > 0 && has("unevaluatedItems"));
            if has("contains") || (condition != TRUE && (takes_all || has("prefixItems"))) {
                return None;
            }
            if takes_all {
                return Some(TRUE);
            }
            from = from.max(list(schema.get("prefixItems")).len());
        }
        Some(self.terms.add(Term::Items { from, to: usize::MAX, each }))
    }

    fn unless(&mut self, conditions: Vec<Id>, rule: Id) -> Id {
        if conditions.is_empty() {
            return rule;
        }
        let test = self.terms.any(conditions);
        self.terms.add(Term::If { test, then: TRUE, otherwise: rule })
    }
}
