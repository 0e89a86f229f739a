//! The differences in what two variants say of the value itself.

use std::collections::BTreeSet;

use super::children::each_of;
use super::differences::{Differences, Nature, Place};
use super::phrases::{Clauses, Predicate};
use super::variants::Variant;
use super::{by_role, whole};
use crate::kinds::Kinds;
use crate::logic::{Id, Keys, Term};
use crate::words::{code, subject};

impl Differences<'_> {
    pub fn annotations(&mut self, place: &Place, [old, new]: [&Variant; 2]) {
        let keywords = |one, other| {
            let notes = only_in(one, other).filter_map(|(_, term)| match term {
                Term::Note(keyword, _) => Some(keyword.clone()),
                _ => None,
            });
            notes.collect::<BTreeSet<_>>()
        };
        let (lost, gained) = (keywords(old, new), keywords(new, old));
        for keyword in lost.union(&gained) {
            let verb = match (lost.contains(keyword), gained.contains(keyword)) {
                (true, true) => "changed",
                (true, false) => "was removed",
                (false, _) => "was added",
            };
            let message =
                format!("the {} of {} {verb}", code(keyword), subject(&place.path, whole(self.side)));
            self.add(place, &place.path, Nature::Annotation, message, None);
        }
    }

    /// Bounds, lengths, patterns and the like.
    pub fn assertions(&mut self, place: &Place, [old, new]: [&Variant; 2], kinds: Kinds) {
        let predicates = |one, other| -> Vec<_> {
            let relevant = only_in(one, other).filter(|(_, term)| term.concerns().meets(kinds));
            relevant.filter_map(|(id, term)| Some((id, Predicate::of(term)?))).collect()
        };
        let mut lost = predicates(old, new);
        for (id, now) in predicates(new, old) {
            let before =
                lost.iter().position(|(_, before)| before.topic == now.topic).map(|at| lost.remove(at));
            let rule = by_role(self.side, [before.as_ref().map(|(id, _)| *id), Some(id)])[1];
            let before = before.map(|(_, before)| format!(", where it had to {}", before.infinitive()));
            self.constraint(
                place,
                &format!("must now {}{}", now.infinitive(), before.unwrap_or_default()),
                rule,
            );
        }
        for (id, before) in lost {
            let rule = by_role(self.side, [Some(id), None])[1];
            self.constraint(place, &format!("no longer has to {}", before.infinitive()), rule);
        }
    }

    /// Conditions, negations and whatever else has no place of its own.
    pub fn rules(&mut self, place: &Place, [old, new]: [&Variant; 2]) {
        let clauses = Clauses { terms: &self.solver.terms, whole: whole(self.side) };
        let rules = |one, other: &Variant| -> Vec<_> {
            let is_rule = |term: &Term| match term {
                Term::Members { keys: keys @ Keys::Matching(_), .. } => each_of(other, keys).is_empty(),
                Term::Kinds(_) | Term::Values(_) => false,
                term => {
                    term.concerns() == Kinds::ALL
                        || matches!(term, Term::Names(_) | Term::Contains { .. } | Term::Opaque { .. })
                }
            };
            let rules = only_in(one, other).filter(|(_, term)| is_rule(term));
            rules.map(|(id, _)| (id, clauses.of(id, &place.path, 0))).collect()
        };
        let (lost, gained) = (rules(old, new), rules(new, old));
        let binds = by_role(self.side, [false, true]);
        for (these, others, verb, binds) in
            [(&lost, &gained, "lost the", binds[0]), (&gained, &lost, "gained the", binds[1])]
        {
            for (id, clause) in these {
                if !clause.is_empty() && others.iter().all(|(_, other)| other != clause) {
                    self.constraint(place, &format!("{verb} rule that {clause}"), binds.then_some(*id));
                }
            }
        }
    }
}

fn only_in<'a>(one: &'a Variant, other: &Variant) -> impl Iterator<Item = (Id, &'a Term)> {
    one.parts.iter().filter(|(id, _)| !other.parts.contains_key(id)).map(|(id, term)| (*id, &**term))
}
