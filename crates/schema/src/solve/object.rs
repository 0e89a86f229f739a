//! Objects that have, lack, meet or fail what is said of their properties.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::facts::{Fact, sizes};
use super::search::Branch;
use super::{Answer, Claim, Lack, Solver, View, first};
use crate::kinds::Kinds;
use crate::logic::{FALSE, Keys, Term, with_stack};

/// Each combination of the patterns for keys is tried, so their number is limited.
const MOST_PATTERNS: usize = 8;

/// That the object has some property which breaks a rule.
#[derive(Clone, Copy)]
enum Demand<'a> {
    Key(Claim),
    Member(&'a Keys, Claim),
}

/// The only keys that a sender sends.
#[derive(Default)]
struct Declared {
    names: BTreeSet<String>,
    patterns: BTreeSet<String>,
}

#[derive(Default)]
struct Plan<'a> {
    required: Vec<&'a str>,
    forbidden: FxHashSet<&'a str>,
    named: FxHashMap<&'a str, Vec<Claim>>,
    general: Vec<(&'a Keys, Claim)>,
    key_rules: Vec<Claim>,
    demands: Vec<Demand<'a>>,
    /// `None` for a map.
    declared: Option<Declared>,
    /// Every name and pattern that is mentioned. Other keys differ only in the patterns they match.
    names: BTreeSet<&'a str>,
    patterns: BTreeSet<&'a str>,
    /// The key at which each demand so far is met.
    placed: Vec<String>,
}

impl<'a> Plan<'a> {
    fn note(&mut self, claim: Claim, term: &'a Term) {
        match (term, claim.holds) {
            (Term::Required(name), true) => self.required.push(name),
            (Term::Required(name), false) => self.forbidden.extend([name.as_str()]),
            (Term::Names(each), true) => self.key_rules.push(claim.about(*each)),
            (Term::Names(each), false) => self.demands.insert(0, Demand::Key(claim.about(*each))),
            (Term::Members { keys: Keys::Named(name), each }, true) => {
                self.named.entry(name).or_default().push(claim.about(*each));
            }
            (Term::Members { keys, each }, true) => self.general.push((keys, claim.about(*each))),
            (Term::Members { keys, each }, false) => {
                self.demands.push(Demand::Member(keys, claim.about(*each)))
            }
            _ => {}
        }
        match term {
            Term::Required(name) | Term::Members { keys: Keys::Named(name), .. } => {
                self.names.extend([&**name])
            }
            Term::Members { keys: Keys::Matching(pattern), .. } => self.patterns.extend([&**pattern]),
            Term::Members { keys: Keys::Other { names, patterns, .. }, .. } => {
                self.names.extend(names.iter().map(String::as_str));
                self.patterns.extend(patterns.iter().map(String::as_str));
            }
            _ => {}
        }
    }

    /// The keys that are mentioned by name, or already used.
    fn known_keys(&self) -> BTreeSet<String> {
        let declared = self.declared.iter().flat_map(|declared| &declared.names);
        self.names
            .iter()
            .map(|name| (*name).to_owned())
            .chain(declared.chain(&self.placed).cloned())
            .collect()
    }
}

impl Solver {
    pub(super) fn object(&mut self, facts: &[Fact], branch: &Branch) -> Answer {
        let counts = sizes(facts, Kinds::OBJECT)?;
        self.spend(4 * facts.len())?;
        let mut plan = Plan { declared: self.declared(facts, branch), ..Plan::default() };
        facts.iter().for_each(|(claim, term)| plan.note(*claim, term));
        let answer = self.assign(&mut plan, &counts);
        // One key might have met two demands on keys, where the one chosen meets only the first.
        let is_greedy = plan.demands.iter().filter(|demand| matches!(demand, Demand::Key(_))).count() > 1;
        answer.map_err(|lack| if is_greedy && *counts.end() < usize::MAX { Lack::Undecided } else { lack })
    }

    /// What the sender declares on this branch, and whatever its open choices may yet declare.
    fn declared(&mut self, facts: &[Fact], branch: &Branch) -> Option<Declared> {
        let sent = facts.iter().filter(|(claim, _)| claim.view == View::Sender);
        let mut terms: Vec<_> = sent.map(|(_, term)| Rc::clone(term)).collect();
        terms.iter().find(|term| matches!(***term, Term::Record))?;
        let choices = || branch.choices.iter().filter(|(claim, _)| claim.view == View::Sender);
        terms.extend(self.terms.in_place(choices().filter(|(_, is_made)| !is_made).map(|(it, _)| it.term)));
        let made = choices().map(|(claim, _)| self.terms.get(claim.term));
        let tests = made.chain(terms.iter().cloned()).filter_map(|term| match *term {
            Term::If { test, .. } => Some(test),
            _ => None,
        });
        terms.extend(self.terms.in_place(tests));
        self.fuel = self.fuel.saturating_sub(terms.len());
        let mut declared = Declared::default();
        for term in terms {
            match &*term {
                Term::Required(name) | Term::Members { keys: Keys::Named(name), .. } => {
                    declared.names.insert(name.clone());
                }
                Term::Members { keys: Keys::Matching(pattern), .. } => {
                    declared.patterns.extend([pattern.clone()])
                }
                Term::Members { each, .. } if *each != FALSE => return None,
                _ => {}
            }
        }
        Some(declared)
    }

    /// Tries each key for the next demand.
    fn assign(&mut self, plan: &mut Plan<'_>, counts: &RangeInclusive<usize>) -> Answer {
        let Some(&demand) = plan.demands.get(plan.placed.len()) else { return self.complete(plan, counts) };
        let (known, regions, key_claim) = match demand {
            Demand::Member(Keys::Named(name), _) => (BTreeSet::from([name.clone()]), 0, None),
            Demand::Member(..) => (plan.known_keys(), regions(plan), None),
            Demand::Key(claim) => (plan.known_keys(), regions(plan), Some(claim)),
        };
        let candidates = known.iter().map(Ok).chain((0..regions).map(Err));
        first(candidates.map(|candidate| {
            let key = candidate.cloned().or_else(|region| self.fresh_key(plan, &known, region, key_claim))?;
            let fits = match demand {
                Demand::Key(claim) => self.is_true(claim, &key.as_str().into()),
                Demand::Member(keys, _) => self.selects(keys, &key),
            };
            if !fits {
                return Err(Lack::Impossible);
            }
            plan.placed.push(key.clone());
            let answer = self.member(plan, &key).and_then(|_| with_stack(|| self.assign(plan, counts)));
            plan.placed.pop();
            answer
        }))
    }

    /// Adds the required properties to those that the demands placed, and more if there are too few.
    fn complete(&mut self, plan: &Plan<'_>, counts: &RangeInclusive<usize>) -> Answer {
        let (mut object, mut lack) = (Map::new(), None);
        for key in plan.required.iter().copied().chain(plan.placed.iter().map(String::as_str)) {
            let member = self.member(plan, key);
            if member == Err(Lack::Impossible) {
                return member;
            }
            lack = lack.or(member.as_ref().err().copied());
            object.insert(key.to_owned(), member.unwrap_or_default());
        }
        if object.len() > *counts.end() {
            return Err(Lack::Impossible);
        }
        if object.len() < *counts.start() {
            self.pad(plan, &mut object, *counts.start())?;
        }
        lack.map_or(Ok(Value::Object(object)), Err)
    }

    fn pad(&mut self, plan: &Plan<'_>, object: &mut Map<String, Value>, count: usize) -> Answer<()> {
        let mut known = plan.known_keys();
        let mut names =
            Vec::from_iter(known.iter().filter(|key| !object.contains_key(*key)).cloned()).into_iter();
        let (mut region, mut lack) = (0, Lack::Impossible);
        while object.len() < count {
            let (key, is_fresh) = match names.next() {
                Some(name) => (Ok(name), false),
                None if region < regions(plan) => (self.fresh_key(plan, &known, region, None), true),
                None => return Err(lack),
            };
            match key.and_then(|key| Ok((self.member(plan, &key)?, key))) {
                Ok((member, key)) => {
                    known.insert(key.clone());
                    object.insert(key, member);
                }
                Err(reason) => {
                    region += usize::from(is_fresh);
                    lack = if reason == Lack::Undecided { reason } else { lack };
                }
            }
        }
        Ok(())
    }

    /// A value for the property `key`.
    fn member(&mut self, plan: &Plan<'_>, key: &str) -> Answer {
        let is_sent = plan.declared.as_ref().is_none_or(|declared| {
            declared.names.contains(key) || declared.patterns.iter().any(|pattern| self.matches(pattern, key))
        });
        if !is_sent
            || plan.forbidden.contains(key)
            || !plan.key_rules.iter().all(|it| self.is_true(*it, &key.into()))
        {
            return Err(Lack::Impossible);
        }
        let mut goal = plan.named.get(key).cloned().unwrap_or_default();
        goal.extend(plan.general.iter().filter(|(keys, _)| self.selects(keys, key)).map(|(_, claim)| *claim));
        goal.extend(plan.placed.iter().zip(&plan.demands).filter_map(|(placed, demand)| match demand {
            Demand::Member(_, claim) if placed == key => Some(*claim),
            _ => None,
        }));
        self.find(goal)
    }

    /// A key that is not among `known`. The bits of `region` say which patterns it matches.
    fn fresh_key(
        &mut self,
        plan: &Plan<'_>,
        known: &BTreeSet<String>,
        region: usize,
        claim: Option<Claim>,
    ) -> Answer<String> {
        self.spend(known.len())?;
        if plan.patterns.len() > MOST_PATTERNS {
            return Err(Lack::Undecided);
        }
        let exact = View::Exact;
        let mut goal: Vec<_> = plan.key_rules.iter().copied().chain(claim).collect();
        goal.push(exact.accepts(self.terms.add(Term::Kinds(Kinds::STRING))));
        goal.push(
            exact.refuses(self.terms.add(Term::Values(known.iter().map(|it| it.as_str().into()).collect()))),
        );
        for (bit, pattern) in plan.patterns.iter().enumerate() {
            let term = self.terms.add(Term::Pattern((*pattern).to_owned()));
            goal.push(if region >> bit & 1 == 1 { exact.accepts(term) } else { exact.refuses(term) });
        }
        // Patterns that only an open choice declares are not among the regions.
        if let Some(declared) = &plan.declared {
            let patterns =
                declared.patterns.iter().map(|it| self.terms.add(Term::Pattern(it.clone()))).collect();
            goal.push(exact.accepts(self.terms.any(patterns)));
        }
        Ok(self.find(goal)?.as_str().unwrap_or_default().to_owned())
    }
}

/// How many sorts of unnamed key there are.
fn regions(plan: &Plan<'_>) -> usize {
    let is_closed = plan.declared.as_ref().is_some_and(|declared| declared.patterns.is_empty());
    if is_closed { 0 } else { 1 << plan.patterns.len().min(MOST_PATTERNS) }
}
