//! Evaluates terms on a value.

use serde_json::{Value, json};

use super::{Claim, Solver, View, number};
use crate::Validator;
use crate::kinds::{Kinds, equal};
use crate::logic::{Id, Keys, Term, with_stack};

/// What compiling a pattern costs, in steps.
const PATTERN_COST: usize = 1_000;

impl Solver {
    pub(super) fn is_true(&mut self, claim: Claim, value: &Value) -> bool {
        self.holds(claim.term, claim.view, value) == claim.holds
    }

    fn holds(&mut self, id: Id, view: View, value: &Value) -> bool {
        let term = self.terms.get(id);
        let is_ignored = view == View::Reader && term.closes_record();
        if is_ignored || !term.concerns().meets(Kinds::of(value)) || self.spend(1).is_err() {
            return true;
        }
        match &*term {
            Term::All(parts) => parts.iter().all(|part| self.holds_below(*part, view, value)),
            Term::Any(parts) => parts.iter().any(|part| self.holds_below(*part, view, value)),
            Term::One(parts) => {
                match parts.iter().filter(|part| self.holds_below(**part, View::Exact, value)).count() {
                    0 => {
                        view == View::Reader && parts.iter().any(|part| self.holds_below(*part, view, value))
                    }
                    matches => matches == 1,
                }
            }
            Term::Not(inner) => !self.holds_below(*inner, View::Exact, value),
            Term::If { test, then, otherwise } => {
                let case = if self.holds_below(*test, View::Exact, value) { then } else { otherwise };
                self.holds_below(*case, view, value)
            }
            Term::Cycle(index) => {
                // The price bounds the stack that a schema defined as itself can take.
                self.spend(50).is_err() || self.holds_below(self.terms.cycle(*index), view, value)
            }
            Term::Members { keys: Keys::Named(name), each } => {
                value.get(name).is_none_or(|member| self.holds(*each, view, member))
            }
            Term::Members { keys, each } => (value.as_object().into_iter().flatten())
                .all(|(key, member)| !self.selects(keys, key) || self.holds(*each, view, member)),
            Term::Names(each) => (value.as_object().into_iter().flatten())
                .all(|(key, _)| self.holds(*each, view, &key.as_str().into())),
            Term::Items { from, to, each } => {
                items(value).iter().take(*to).skip(*from).all(|item| self.holds(*each, view, item))
            }
            Term::Contains { each, least } => {
                items(value).iter().filter(|item| self.holds(*each, view, item)).count() >= *least
            }
            assertion => self.asserts(assertion, value),
        }
    }

    fn holds_below(&mut self, id: Id, view: View, value: &Value) -> bool {
        with_stack(|| self.holds(id, view, value))
    }

    fn asserts(&mut self, term: &Term, value: &Value) -> bool {
        match (term, value) {
            (Term::Kinds(kinds), _) => kinds.meets(Kinds::of(value)),
            (Term::Values(values), _) => {
                self.spend(values.len() / 16).is_err() || values.iter().any(|listed| equal(listed, value))
            }
            (Term::Bound(bound), Value::Number(value)) => number::is_within(value, bound),
            (Term::MultipleOf(divisor), Value::Number(value)) => number::is_multiple(value, divisor),
            (Term::Size { is_upper, limit, .. }, _) => {
                let size = match value {
                    Value::String(text) => text.chars().count(),
                    Value::Object(members) => members.len(),
                    _ => items(value).len(),
                };
                if *is_upper { size <= *limit } else { size >= *limit }
            }
            (Term::Pattern(pattern), Value::String(text)) => self.matches(pattern, text),
            (Term::Required(name), _) => value.get(name).is_some(),
            (Term::Unique, _) => jsonschema::json::unique::is_unique(items(value)),
            _ => {
                self.guesses += 1;
                true
            }
        }
    }

    pub fn selects(&mut self, keys: &Keys, key: &str) -> bool {
        match keys {
            Keys::Named(name) => name == key,
            Keys::Matching(pattern) => self.matches(pattern, key),
            Keys::Other { names, patterns, .. } => {
                !names.contains(key) && !patterns.iter().any(|pattern| self.matches(pattern, key))
            }
        }
    }

    pub(super) fn matches(&mut self, pattern: &str, text: &str) -> bool {
        if !self.patterns.contains_key(pattern) {
            self.fuel = self.fuel.saturating_sub(PATTERN_COST);
            self.patterns.insert(pattern.to_owned(), Validator::new(&json!({"pattern": pattern})).ok());
        }
        self.fuel = self.fuel.saturating_sub(4 + text.len() / 4);
        self.patterns[pattern].as_ref().is_some_and(|validator| validator.is_valid(&text.into()))
    }
}

fn items(value: &Value) -> &[Value] {
    crate::walk::list(Some(value))
}
