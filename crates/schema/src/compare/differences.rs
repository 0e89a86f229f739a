//! Walks two schemas side by side, and says what differs at each position.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use skillquay_model::Side;

use super::pairing::{pairs, tags};
use super::variants::{Variant, contains, listed, variants};
use super::{by_role, receiver_view, whole};
use crate::kinds::Kinds;
use crate::logic::{Id, Keys, Term};
use crate::solve::{Answer, Solver};
use crate::words::{code, member, quote, series, subject};

/// At how many paths the changes of one shared definition are listed.
const MOST_VISITS: usize = 8;
/// A union of more variants counts as such a definition.
const SMALL_UNION: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nature {
    Annotation,
    /// Bears only on which values are allowed.
    Constraint,
    Addition,
    Removal,
}

pub(super) struct Difference {
    pub path: String,
    pub message: String,
    pub nature: Nature,
    /// If this difference can break, a term about the whole value that each of its witnesses fails.
    pub guard: Option<Id>,
    /// The innermost tagged variant that it lies in, in words.
    case: Option<String>,
}

/// The way from a value into one of its parts.
pub(super) enum Step {
    /// Stays at the value, taking it to be of one of the sender's variants.
    Variant(Id, Vec<Id>),
    Member(Keys),
    Items(usize, usize),
}

#[derive(Default)]
pub(super) struct Place {
    pub path: String,
    case: Option<String>,
    from: Option<(Rc<Place>, Step)>,
}

impl Place {
    pub fn step(self: &Rc<Self>, path: String, step: Step) -> Rc<Self> {
        Rc::new(Self { path, case: self.case.clone(), from: Some((Rc::clone(self), step)) })
    }

    /// The steps that lead here, the last first.
    fn steps(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.from.as_ref(), |(parent, _)| parent.from.as_ref()).map(|(_, step)| step)
    }
}

pub(super) struct Differences<'a> {
    pub solver: &'a mut Solver,
    pub side: Side,
    /// Positions still to compare, with their old and new terms. Shorter paths come first.
    pub queue: VecDeque<(Rc<Place>, [Id; 2])>,
    visits: FxHashMap<Vec<Id>, usize>,
    found: Vec<Difference>,
}

impl<'a> Differences<'a> {
    /// The differences between an old and a new term, and whether there was fuel to find them all.
    pub fn between(solver: &'a mut Solver, side: Side, terms: [Id; 2]) -> (Vec<Difference>, bool) {
        let queue = VecDeque::from([(Rc::default(), terms)]);
        let mut walk = Self { solver, side, queue, visits: FxHashMap::default(), found: Vec::new() };
        while let Some((place, terms)) = walk.queue.pop_front() {
            if terms[0] != terms[1] && walk.position(&place, terms).is_err() {
                return (walk.found, false);
            }
        }
        name_cases(&mut walk.found);
        (walk.found, true)
    }

    /// Notes a difference. `rule` is what the receiver asks of the value at `place`.
    pub fn add(&mut self, place: &Place, path: &str, nature: Nature, message: String, rule: Option<Id>) {
        let terms = &mut self.solver.terms;
        let guard = rule.map(|rule| {
            place.steps().fold(rule, |each, step| match step {
                Step::Variant(variant, _) => {
                    let other = terms.add(Term::Not(*variant));
                    terms.any(vec![other, each])
                }
                Step::Member(keys) => terms.add(Term::Members { keys: keys.clone(), each }),
                &Step::Items(from, to) => terms.add(Term::Items { from, to, each }),
            })
        });
        self.found.push(Difference {
            path: path.to_owned(),
            message,
            nature,
            guard,
            case: place.case.clone(),
        });
    }

    /// Notes a difference in what the value at `place` may be. `what` follows the value's name.
    pub fn constraint(&mut self, place: &Place, what: &str, rule: Option<Id>) {
        let message = format!("{} {what}", subject(&place.path, whole(self.side)));
        self.add(place, &place.path, Nature::Constraint, message, rule);
    }

    fn position(&mut self, place: &Rc<Place>, terms: [Id; 2]) -> Answer<()> {
        self.solver.spend(20 + place.path.len())?;
        if self.visits.get(&terms[..]).is_some_and(|visits| *visits >= MOST_VISITS) {
            return Ok(());
        }
        let (old, new) = (variants(self.solver, terms[0])?, variants(self.solver, terms[1])?);
        if old.len().max(new.len()) > SMALL_UNION {
            *self.visits.entry(terms.to_vec()).or_default() += 1;
        }
        let kinds = [&old, &new].map(|all| all.iter().map(|variant| variant.kinds).collect::<Kinds>());
        let values = [listed(&old), listed(&new)];
        let is_listed = values.iter().any(Option::is_some);
        if kinds[0] != kinds[1] && values.iter().any(Option::is_none) {
            let rule = self.solver.terms.add(Term::Kinds(by_role(self.side, kinds)[1]));
            let what = match kinds {
                [_, Kinds::NONE] => "is no longer allowed".to_owned(),
                [Kinds::NONE, new] => format!("is now allowed, as {}", new.words()),
                [old, new] => format!("was {}, and is now {}", old.words(), new.words()),
            };
            self.constraint(place, &what, Some(rule));
        }
        if kinds[0].meets(kinds[1]) || values.iter().all(Option::is_some) {
            self.values(place, [values[0].as_deref(), values[1].as_deref()])?;
        }
        let [senders, receivers] = by_role(self.side, [&old, &new]);
        let pairs = pairs(self.solver, senders, receivers, receiver_view(self.side))?;
        let pairs: Vec<_> = pairs.into_iter().map(|pair| by_role(self.side, pair)).collect();
        for (is_new, all) in [(false, &old), (true, &new)].into_iter().filter(|_| !is_listed) {
            let paired: FxHashSet<_> = pairs.iter().map(|pair| pair[usize::from(is_new)]).collect();
            for (index, variant) in all.iter().enumerate() {
                if !paired.contains(&index) && variant.kinds.meets(kinds[usize::from(!is_new)]) {
                    self.lone_variant(place, variant, is_new)?;
                }
            }
        }
        for &[old_index, new_index] in &pairs {
            let partners = pairs.iter().filter(|pair| pair[0] == old_index).map(|pair| &new[pair[1]]);
            let is_merged = pairs.iter().filter(|pair| pair[1] == new_index).count() > 1;
            let pair =
                Pair { old: &old[old_index], new: &new[new_index], partners: partners.collect(), is_merged };
            let is_alone = old.len() == 1 || pair.old.kinds != Kinds::OBJECT;
            let case = if is_alone { None } else { self.case(place, pair.old, &old)? };
            self.pair(place, &pair, case, is_listed)?;
        }
        Ok(())
    }

    fn values(&mut self, place: &Place, lists: [Option<&[Value]>; 2]) -> Answer<()> {
        let rule =
            by_role(self.side, lists)[1].map(|values| self.solver.terms.add(Term::Values(values.to_vec())));
        let words = |values: &[Value]| series(values.iter().map(quote), "or");
        match lists {
            [Some(old), Some(new)] => {
                self.solver.spend(old.len() * new.len() / 64)?;
                let rules = by_role(self.side, [rule, None]);
                for (these, others, verb, rule) in
                    [(old, new, "no longer", rules[0]), (new, old, "now", rules[1])]
                {
                    let only: Vec<_> =
                        these.iter().filter(|value| !contains(others, value)).cloned().collect();
                    if !only.is_empty() {
                        self.constraint(place, &format!("can {verb} be {}", words(&only)), rule);
                    }
                }
            }
            [None, Some(new)] => self.constraint(place, &format!("is now limited to {}", words(new)), rule),
            [Some(old), None] => {
                self.constraint(place, &format!("is no longer limited to {}", words(old)), rule)
            }
            [None, None] => {}
        }
        Ok(())
    }

    fn lone_variant(&mut self, place: &Place, variant: &Variant, is_new: bool) -> Answer<()> {
        let tags = tags(self.solver, variant)?;
        let label = match (tags.iter().min_by_key(|(_, values)| values.len()), &variant.values) {
            (Some((name, values)), _) => {
                format!("where {} is {}", code(name), series(values.iter().map(quote), "or"))
            }
            (_, Some(values)) => series(values.iter().map(quote), "or"),
            _ if variant.properties.is_empty() => format!("that is {}", variant.kinds.words()),
            _ => format!("with {}", series(variant.properties.keys().map(|name| code(name)), "and")),
        };
        let is_sent = is_new == (self.side == Side::Output);
        let rule = is_sent.then(|| self.solver.terms.add(Term::Not(variant.term)));
        let verb = if is_new { "gained a" } else { "lost the" };
        self.constraint(place, &format!("{verb} variant {label}"), rule);
        Ok(())
    }

    /// The tag that tells `variant` from the next object among `all`, in words.
    fn case(&mut self, place: &Place, variant: &Variant, all: &[Variant]) -> Answer<Option<String>> {
        let other = all.iter().find(|it| it.kinds == Kinds::OBJECT && it.term != variant.term);
        let Some(other) = other else { return Ok(None) };
        let (own, others) = (tags(self.solver, variant)?, tags(self.solver, other)?);
        let tag = own.iter().find(|(name, values)| others.get(*name).is_some_and(|it| it != *values));
        Ok(tag.map(|(name, values)| {
            format!("{} is {}", code(&member(&place.path, name)), series(values.iter().map(quote), "or"))
        }))
    }

    fn pair(
        &mut self,
        place: &Rc<Place>,
        pair: &Pair<'_>,
        case: Option<String>,
        is_listed: bool,
    ) -> Answer<()> {
        let both = [pair.old, pair.new];
        self.solver.spend(4 * (pair.old.parts.len() + pair.new.parts.len()))?;
        self.annotations(place, both);
        let parts = || both.into_iter().flat_map(|variant| &variant.parts);
        let key: Vec<_> =
            parts().filter(|(_, part)| !matches!(***part, Term::Note(..))).map(|(id, _)| *id).collect();
        if parts().any(|(_, part)| matches!(**part, Term::Members { .. } | Term::Items { .. })) {
            let visits = self.visits.entry(key.clone()).or_default();
            *visits += 1;
            if *visits > MOST_VISITS
                || place.steps().any(|it| matches!(it, Step::Variant(_, outer) if *outer == key))
            {
                return Ok(());
            }
        }
        let place = Rc::new(Place {
            path: place.path.clone(),
            case: case.or_else(|| place.case.clone()),
            from: Some((Rc::clone(place), Step::Variant(by_role(self.side, both)[0].term, key))),
        });
        if !is_listed {
            self.values(&place, both.map(|variant| variant.values.as_deref()))?;
        }
        let kinds = pair.old.kinds & pair.new.kinds;
        self.assertions(&place, both, kinds);
        self.rules(&place, both);
        if kinds.meets(Kinds::OBJECT) {
            self.properties(&place, pair)?;
            self.other_properties(&place, both);
        }
        if kinds.meets(Kinds::ARRAY) {
            self.items(&place, both);
        }
        Ok(())
    }
}

/// Says which variant a difference is in, unless several have it and it is listed once for them all.
fn name_cases(differences: &mut [Difference]) {
    let mut counts = FxHashMap::<String, usize>::default();
    differences.iter().for_each(|it| *counts.entry(it.message.clone()).or_default() += 1);
    for Difference { message, case, .. } in differences {
        if let Some(case) = case.take().filter(|_| counts[message.as_str()] == 1) {
            *message = format!("{message} (when {case})");
        }
    }
}

/// An old variant and a new one that share values.
pub(super) struct Pair<'a> {
    pub old: &'a Variant,
    pub new: &'a Variant,
    /// Every new variant that the old one is paired with.
    pub partners: Vec<&'a Variant>,
    /// Whether the new variant is paired with other old ones too.
    pub is_merged: bool,
}
