//! Decides which variant of the receiver stands for which of the sender.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::variants::{Variant, contains, listed, variants};
use crate::solve::{Answer, Solver, View};

/// The properties of a variant that list their values, by which it can be told from others.
pub(super) type Tags = BTreeMap<String, Vec<Value>>;

pub(super) fn tags(solver: &mut Solver, variant: &Variant) -> Answer<Tags> {
    let mut tags = Tags::new();
    for (name, terms) in variant.properties.iter().filter(|(name, _)| variant.required.contains(*name)) {
        let term = solver.terms.all(terms.clone());
        tags.extend(listed(&variants(solver, term)?).map(|values| (name.clone(), values)));
    }
    Ok(tags)
}

/// The indexes of each sender and of the receivers that take its values, or else of the one most like it.
pub(super) fn pairs(
    solver: &mut Solver,
    senders: &[Variant],
    receivers: &[Variant],
    view: View,
) -> Answer<Vec<[usize; 2]>> {
    if let ([sender], [receiver]) = (senders, receivers) {
        return Ok(Vec::from_iter(sender.kinds.meets(receiver.kinds).then_some([0, 0])));
    }
    let receiver_tags: Vec<_> = receivers.iter().map(|it| tags(solver, it)).collect::<Answer<_>>()?;
    let sender_terms: BTreeSet<_> = senders.iter().map(|sender| sender.term).collect();
    let mut pairs = Vec::new();
    for (index, sender) in senders.iter().enumerate() {
        solver.spend(receivers.len())?;
        let sender_tags = tags(solver, sender)?;
        let mut candidates: Vec<_> = (0..receivers.len())
            .filter(|at| may_overlap((sender, &sender_tags), (&receivers[*at], &receiver_tags[*at])))
            .collect();
        solver.spend(candidates.len() * sender.parts.len())?;
        candidates.sort_by_cached_key(|at| {
            // A variant that is the same on both sides is no other variant's first choice.
            let receiver = &receivers[*at];
            let is_spoken_for = receiver.term != sender.term && sender_terms.contains(&receiver.term);
            (is_spoken_for, Reverse(likeness(sender, receiver)))
        });
        let mut takers = Vec::new();
        let mut untaken = vec![View::Sender.accepts(sender.term)];
        for &at in candidates.iter().filter(|_| candidates.len() > 1) {
            if !solver.is_impossible([&untaken[..], &[view.accepts(receivers[at].term)]].concat()) {
                takers.push(at);
                untaken.push(view.refuses(receivers[at].term));
                if solver.is_impossible(untaken.clone()) {
                    break;
                }
            }
        }
        if takers.is_empty() {
            takers.extend(candidates.first());
        }
        pairs.extend(takers.into_iter().map(|at| [index, at]));
    }
    Ok(pairs)
}

fn may_overlap((left, left_tags): (&Variant, &Tags), (right, right_tags): (&Variant, &Tags)) -> bool {
    let share = |left: &Vec<Value>, right: Option<&Vec<Value>>| {
        right.is_none_or(|right| left.iter().any(|value| contains(right, value)))
    };
    left.kinds.meets(right.kinds)
        && left.values.as_ref().is_none_or(|values| share(values, right.values.as_ref()))
        && left_tags.iter().all(|(name, values)| share(values, right_tags.get(name)))
}

fn likeness(left: &Variant, right: &Variant) -> (usize, Reverse<usize>, usize) {
    let names = left.properties.keys().filter(|name| right.properties.contains_key(*name)).count();
    let parts = left.parts.keys().filter(|part| right.parts.contains_key(*part)).count();
    let cases = left.cases.iter().filter(|case| right.cases.contains(case)).count();
    (names, Reverse(right.properties.len()), parts + cases)
}
