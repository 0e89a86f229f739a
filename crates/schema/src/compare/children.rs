//! The differences in the properties of objects and the items of arrays.

use std::collections::BTreeSet;
use std::rc::Rc;

use skillquay_model::Side;

use super::by_role;
use super::differences::{Differences, Nature, Pair, Place, Step};
use super::pairing::{Tags, tags};
use super::phrases::item_path;
use super::variants::Variant;
use crate::kinds::Kinds;
use crate::logic::{FALSE, Id, Keys, TRUE, Term};
use crate::solve::Answer;
use crate::words::{code, member};

impl Differences<'_> {
    pub fn properties(&mut self, place: &Rc<Place>, pair: &Pair<'_>) -> Answer<()> {
        let both = [pair.old, pair.new];
        let receiver = by_role(self.side, both)[1];
        // Where variants were split or merged, each one's tag differs from the whole's by design.
        let split = if pair.partners.len() > 1 { tags(self.solver, pair.new)? } else { Tags::new() };
        let merged = if pair.is_merged { tags(self.solver, pair.old)? } else { Tags::new() };
        let names: BTreeSet<_> =
            both.iter().flat_map(|it| it.properties.keys().chain(&it.required)).collect();
        for name in names {
            let path = member(&place.path, name);
            let required = both.map(|variant| variant.required.contains(name));
            let presence =
                receiver.required.contains(name).then(|| self.solver.terms.add(Term::Required(name.clone())));
            let (nature, what) = match both.map(|variant| variant.properties.get(name)) {
                // A sender's value loses a property if its own variant does; a reader, only if all do.
                [Some(_), None]
                    if self.side == Side::Input
                        || pair.partners.iter().all(|it| !it.properties.contains_key(name)) =>
                {
                    (Nature::Removal, "was removed")
                }
                [None, Some(_)] if required[1] => (Nature::Addition, "was added, and is required"),
                [None, Some(_)] => (Nature::Addition, "was added, and is optional"),
                declared => {
                    if let [Some(old), Some(new)] = declared
                        && !(split.contains_key(name) || merged.contains_key(name))
                    {
                        let terms = [old, new].map(|terms| self.solver.terms.all(terms.clone()));
                        let step = Step::Member(Keys::Named(name.clone()));
                        self.queue.push_back((place.step(path.clone(), step), terms));
                    }
                    if required[0] != required[1] {
                        let what = if required[1] { "is now required" } else { "is no longer required" };
                        self.add(
                            place,
                            &path,
                            Nature::Constraint,
                            format!("{} {what}", code(&path)),
                            presence,
                        );
                    }
                    continue;
                }
            };
            let value = self.rule_for(receiver, name);
            let rule = self.solver.terms.all(presence.into_iter().chain([value]).collect());
            self.add(place, &path, nature, format!("{} {what}", code(&path)), Some(rule));
        }
        Ok(())
    }

    /// All that a receiver asks of one property's value.
    fn rule_for(&mut self, receiver: &Variant, name: &str) -> Id {
        let mut rules = receiver.properties.get(name).cloned().unwrap_or_default();
        for part in
            receiver.parts.values().filter(|part| !(self.side == Side::Output && part.closes_record()))
        {
            if let Term::Members { keys: keys @ (Keys::Matching(_) | Keys::Other { .. }), each } = &**part
                && self.solver.selects(keys, name)
            {
                rules.push(*each);
            }
        }
        let each = self.solver.terms.all(rules);
        self.solver.terms.property(name, each)
    }

    /// The properties that neither version names: those of patterns, and all the rest.
    pub fn other_properties(&mut self, place: &Rc<Place>, both: [&Variant; 2]) {
        let parts = || both.into_iter().flat_map(|variant| variant.parts.values());
        let patterns: BTreeSet<_> = parts()
            .filter_map(|part| match &**part {
                Term::Members { keys: Keys::Matching(pattern), .. } => Some(pattern.clone()),
                _ => None,
            })
            .collect();
        for pattern in &patterns {
            let keys = Keys::Matching(pattern.clone());
            let terms = [both, [both[1], both[0]]].map(|[one, other]| self.standing_for(&keys, one, other));
            if terms.iter().all(|terms| !terms.is_empty()) {
                let inside = place.step(member(&place.path, &format!("/{pattern}/")), Step::Member(keys));
                self.queue.push_back((inside, terms.map(|terms| self.solver.terms.any(terms))));
            }
        }
        let names = both.iter().flat_map(|variant| variant.properties.keys().cloned()).collect();
        let keys = Keys::Other { names, patterns, of_record: false };
        let others = both.map(|variant| {
            let terms = each_of(variant, &keys);
            let is_record = variant.parts.values().any(|part| matches!(**part, Term::Record));
            (!terms.is_empty() || !is_record).then(|| self.solver.terms.all(terms))
        });
        let what = match others {
            [old, new] if old == new => return,
            [_, Some(FALSE)] => "now refuses undeclared properties",
            [Some(FALSE), None] => "no longer refuses undeclared properties",
            [Some(FALSE) | None, Some(_)] => "now allows other properties",
            [_, None] => "is no longer a map: only its declared properties count",
            [Some(old), Some(new)] => {
                return self
                    .queue
                    .push_back((place.step(member(&place.path, "*"), Step::Member(keys)), [old, new]));
            }
        };
        let is_ignored = self.side == Side::Output && both[0].parts.values().any(|part| part.closes_record());
        let each = by_role(self.side, others)[1].filter(|_| !is_ignored);
        let rule = each.map(|each| self.solver.terms.add(Term::Members { keys, each }));
        self.constraint(place, what, rule);
    }

    /// What `variant` asks of the properties that a pattern selects. If it lacks that pattern, those
    /// that `other` lacks take its place, or else what it asks of all the rest.
    fn standing_for(&mut self, pattern: &Keys, variant: &Variant, other: &Variant) -> Vec<Id> {
        let own = each_of(variant, pattern);
        if !own.is_empty() {
            return vec![self.solver.terms.all(own)];
        }
        let stand_ins = variant.parts.values().filter_map(|part| match &**part {
            Term::Members { keys: keys @ Keys::Matching(_), each } => {
                each_of(other, keys).is_empty().then_some(*each)
            }
            Term::Members { keys: Keys::Other { .. }, each } => (*each != FALSE).then_some(*each),
            _ => None,
        });
        stand_ins.collect()
    }

    pub fn items(&mut self, place: &Rc<Place>, both: [&Variant; 2]) {
        let (mut prefix, mut longest) = (0, usize::MAX);
        for part in both.iter().flat_map(|variant| variant.parts.values()) {
            match **part {
                Term::Items { from, to, .. } => prefix = prefix.max(if to == usize::MAX { from } else { to }),
                Term::Size { kind: Kinds::ARRAY, is_upper: true, limit } => longest = longest.min(limit),
                _ => {}
            }
        }
        for index in (0..=prefix).take(longest) {
            let terms = both.map(|variant| {
                let rules = variant.parts.values().map(|part| match **part {
                    Term::Items { from, to, each } if (from..to).contains(&index) => each,
                    _ => TRUE,
                });
                self.solver.terms.all(rules.collect())
            });
            let path = item_path(&place.path, (index < prefix).then_some(index));
            let end = if index < prefix { index + 1 } else { usize::MAX };
            self.queue.push_back((place.step(path, Step::Items(index, end)), terms));
        }
    }
}

/// What a variant asks of the properties that one pattern selects, or of all that nothing else does.
pub(super) fn each_of(variant: &Variant, wanted: &Keys) -> Vec<Id> {
    let terms = variant.parts.values().filter_map(|part| match (&**part, wanted) {
        (Term::Members { keys: Keys::Other { .. }, each }, Keys::Other { .. }) => Some(*each),
        (Term::Members { keys, each }, _) => (keys == wanted).then_some(*each),
        _ => None,
    });
    terms.collect()
}
