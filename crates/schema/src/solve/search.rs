//! The search over unions, conditions and negations.

use rustc_hash::FxHashSet;

use super::{Answer, Claim, Lack, Solver, View, first};
use crate::logic::{Id, Term, with_stack};

/// What is assumed about one value on the current branch of the search.
#[derive(Default)]
pub(super) struct Branch {
    assumed: FxHashSet<Claim>,
    /// The members of `assumed` in order, for going back.
    trail: Vec<Claim>,
    /// Claims about single assertions.
    pub facts: Vec<Claim>,
    /// Claims that can be met in several ways, and whether one has been picked.
    pub choices: Vec<(Claim, bool)>,
}

impl Branch {
    fn contradicts(&self, claim: Claim) -> bool {
        [View::Sender, View::Exact, View::Reader].into_iter().any(|view| match claim.holds {
            true => view >= claim.view && self.assumed.contains(&view.refuses(claim.term)),
            false => view <= claim.view && self.assumed.contains(&view.accepts(claim.term)),
        })
    }
}

impl Solver {
    pub(super) fn search(&mut self, goal: &[Claim]) -> Answer {
        self.attempt(&mut Branch::default(), goal.to_vec())
    }

    /// Searches with further claims assumed, and leaves the branch as it was.
    fn attempt(&mut self, branch: &mut Branch, claims: Vec<Claim>) -> Answer {
        let (trail, facts, choices) = (branch.trail.len(), branch.facts.len(), branch.choices.len());
        let answer = self.assume(branch, claims).and_then(|()| with_stack(|| self.settle(branch)));
        for claim in branch.trail.drain(trail..) {
            branch.assumed.remove(&claim);
        }
        branch.facts.truncate(facts);
        branch.choices.truncate(choices);
        answer
    }

    /// Breaks claims down into facts and choices.
    fn assume(&mut self, branch: &mut Branch, mut claims: Vec<Claim>) -> Answer<()> {
        while let Some(claim) = claims.pop() {
            self.spend(2)?;
            if branch.contradicts(claim) {
                return Err(Lack::Impossible);
            }
            if !branch.assumed.insert(claim) {
                continue;
            }
            branch.trail.push(claim);
            let term = self.terms.get(claim.term);
            match (&*term, claim.holds) {
                (Term::All(parts), true) | (Term::Any(parts), false) => {
                    claims.extend(parts.iter().rev().map(|part| claim.about(*part)));
                }
                (Term::All(parts) | Term::Any(parts), _) if parts.is_empty() => return Err(Lack::Impossible),
                (Term::All(_) | Term::Any(_) | Term::One(_) | Term::If { .. }, _) => {
                    branch.choices.push((claim, false));
                }
                (Term::Not(inner), holds) => {
                    claims.push(Claim { term: *inner, view: View::Exact, holds: !holds })
                }
                (Term::Cycle(index), _) => claims.push(claim.about(self.terms.cycle(*index))),
                (Term::Record | Term::Note(..), false) => return Err(Lack::Impossible),
                (term, holds) if claim.view == View::Reader && term.closes_record() => {
                    if !holds {
                        return Err(Lack::Impossible);
                    }
                }
                (Term::Pattern(pattern), _) if let Some(parts) = self.without_lookaheads(pattern) => {
                    claims.push(claim.about(parts));
                }
                (Term::Values(values), false) => {
                    let compound = values.iter().filter(|value| value.is_object() || value.is_array());
                    claims
                        .extend(compound.filter_map(|it| self.terms.spell_out(it)).map(|it| claim.about(it)));
                    branch.facts.push(claim);
                }
                _ => branch.facts.push(claim),
            }
        }
        Ok(())
    }

    fn settle(&mut self, branch: &mut Branch) -> Answer {
        self.spend(branch.facts.len() + branch.choices.len() / 8)?;
        let answer = self.build(branch);
        if answer == Err(Lack::Impossible) {
            return answer;
        }
        let mut open: Vec<_> = (0..branch.choices.len()).filter(|index| !branch.choices[*index].1).collect();
        // Picking what holds narrows the value, which rules out most of the ways to fail the rest.
        open.sort_by_key(|index| !branch.choices[*index].0.holds);
        let claim_at = |index: &usize| branch.choices[*index].0;
        let unmet =
            open.iter().find(|it| !answer.as_ref().is_ok_and(|value| self.is_true(claim_at(it), value)));
        // Which properties a sender declares is known only once each of its choices is made.
        let Some(&index) = unmet.or_else(|| open.iter().find(|it| claim_at(it).view == View::Sender)) else {
            return answer;
        };
        let claim = claim_at(&index);
        branch.choices[index].1 = true;
        let answer = first((0..).map_while(|number| {
            let way = self.way(claim, number).filter(|_| self.fuel > 0)?;
            Some(self.attempt(branch, way))
        }));
        branch.choices[index].1 = false;
        self.spend(1).and(answer)
    }

    /// One of the ways to meet a choice, by its number.
    fn way(&mut self, claim: Claim, number: usize) -> Option<Vec<Claim>> {
        let exact = View::Exact;
        match &*self.terms.get(claim.term) {
            Term::If { test, then, otherwise } => match number {
                0 => Some(vec![claim.about(*then), exact.accepts(*test)]),
                1 => Some(vec![claim.about(*otherwise), exact.refuses(*test)]),
                _ => None,
            },
            Term::One(parts) if claim.holds => {
                let chosen = claim.about(*parts.get(number)?);
                let others = parts.iter().enumerate().filter(|(index, _)| *index != number);
                Some(others.map(|(_, other)| exact.refuses(*other)).chain([chosen]).collect())
            }
            Term::One(parts) => match number.checked_sub(1) {
                None => Some(parts.iter().map(|part| claim.about(*part)).collect()),
                Some(index) => {
                    let (one, later): (&Id, _) = parts.get(index..)?.split_first()?;
                    Some(vec![exact.accepts(self.terms.any(later.to_vec())), exact.accepts(*one)])
                }
            },
            Term::All(parts) | Term::Any(parts) => Some(vec![claim.about(*parts.get(number)?)]),
            _ => None,
        }
    }
}
