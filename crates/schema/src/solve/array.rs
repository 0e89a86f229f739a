//! Arrays whose items meet, or fail, what is said of their positions.

use std::ops::{Range, RangeInclusive};

use serde_json::Value;

use super::facts::{Fact, sizes};
use super::{Answer, Claim, Lack, Solver, View, first};
use crate::kinds::Kinds;
use crate::logic::{Id, Term, with_stack};

const LONGEST_ARRAY: usize = 20_000;

/// That some item in a range meets a claim.
struct Demand {
    range: Range<usize>,
    claim: Claim,
    /// Whether the item must come after that of the demand before.
    follows: bool,
}

struct Plan<'a> {
    facts: &'a [Fact],
    lengths: RangeInclusive<usize>,
    /// What holds for every item in a range.
    rules: Vec<(Range<usize>, Claim)>,
    demands: Vec<Demand>,
    /// Terms that fewer items than the number may match.
    caps: Vec<(Id, usize)>,
    /// `Some(false)` asks for a repeated item.
    is_unique: Option<bool>,
    /// The index from which all positions are alike.
    prefix: usize,
    /// The index at which each demand so far is met.
    placed: Vec<usize>,
}

impl Plan<'_> {
    fn goal(&self, index: usize) -> Vec<Claim> {
        let rules = self.rules.iter().filter(|(range, _)| range.contains(&index)).map(|(_, claim)| *claim);
        let demands = self.placed.iter().zip(&self.demands).filter(|(at, _)| **at == index);
        rules.chain(demands.map(|(_, demand)| demand.claim)).collect()
    }

    /// The length that the demands placed so far call for.
    fn used(&self) -> usize {
        self.placed.iter().max().map_or(0, |last| last + 1)
    }
}

impl Solver {
    pub(super) fn array(&mut self, facts: &[Fact]) -> Answer {
        let lengths = sizes(facts, Kinds::ARRAY)?;
        let (rules, demands, caps, placed) = Default::default();
        let mut plan = Plan { facts, lengths, rules, demands, caps, is_unique: None, prefix: 0, placed };
        for (claim, term) in facts {
            match (&**term, claim.holds) {
                (&Term::Items { from, to, each }, holds) => {
                    plan.prefix = plan.prefix.max(if to == usize::MAX { from } else { to });
                    match holds {
                        true => plan.rules.push((from..to, claim.about(each))),
                        false => plan.demands.push(Demand {
                            range: from..to,
                            claim: claim.about(each),
                            follows: false,
                        }),
                    }
                }
                (&Term::Contains { each, least }, true) => {
                    self.spend(least.saturating_mul(100))?;
                    // A sender's `contains` does not list all of the item's properties.
                    let claim = claim.view.max(View::Exact).accepts(each);
                    plan.demands.extend((0..least).map(|it| Demand {
                        range: 0..usize::MAX,
                        claim,
                        follows: it > 0,
                    }));
                }
                (&Term::Contains { each, least: 1 }, false) => {
                    plan.rules.push((0..usize::MAX, claim.about(each)))
                }
                (&Term::Contains { each, least }, false) => plan.caps.push((each, least)),
                (Term::Unique, holds) => plan.is_unique = Some(holds),
                _ => {}
            }
        }
        self.place(&mut plan)
    }

    /// Tries each position for the next demand.
    fn place(&mut self, plan: &mut Plan<'_>) -> Answer {
        let Some(demand) = plan.demands.get(plan.placed.len()) else { return self.repeat(plan) };
        let after = plan.placed.last().filter(|_| demand.follows).map_or(0, |last| last + 1);
        let end = demand.range.end.min(*plan.lengths.end()).min(plan.prefix.max(plan.used()) + 1);
        first((demand.range.start.max(after)..end).map(|index| {
            plan.placed.push(index);
            let answer = self.find(plan.goal(index)).and_then(|_| with_stack(|| self.place(plan)));
            plan.placed.pop();
            answer
        }))
    }

    /// Tries each pair of positions for a repeated item, if one is asked for.
    fn repeat(&mut self, plan: &Plan<'_>) -> Answer {
        if plan.is_unique != Some(false) {
            return self.fill(plan, &[]);
        }
        let end = (plan.prefix.max(plan.used()) + 2).min(*plan.lengths.end());
        first(
            (0..end)
                .flat_map(|right| (0..right).map(move |left| [left, right]))
                .map(|it| self.fill(plan, &it)),
        )
    }

    fn fill(&mut self, plan: &Plan<'_>, twins: &[usize]) -> Answer {
        let length = plan.used().max(*plan.lengths.start()).max(twins.last().map_or(0, |last| last + 1));
        let goal_at = |index| match twins.contains(&index) {
            true => twins.iter().flat_map(|twin| plan.goal(*twin)).collect(),
            false => plan.goal(index),
        };
        // An impossible position settles the matter, however long the array has to be.
        let distinct = length.min(plan.prefix.max(plan.used()) + 2);
        if (0..distinct).any(|index| self.is_impossible(goal_at(index))) {
            return Err(Lack::Impossible);
        }
        if length > LONGEST_ARRAY {
            return Err(Lack::Undecided);
        }
        for &(each, cap) in &plan.caps {
            let must_match = |index: &usize| {
                self.is_impossible([goal_at(*index), vec![View::Exact.refuses(each)]].concat())
            };
            if (0..length).filter(must_match).count() >= cap {
                return Err(Lack::Impossible);
            }
        }
        let mut items = vec![Value::Null; length];
        let mut taken = Vec::new();
        // Demands go first, as they have the fewest values to choose from.
        let mut order: Vec<_> = (0..length).collect();
        order.sort_by_key(|index| !plan.placed.contains(index));
        for index in order {
            let mut goal = goal_at(index);
            if plan.is_unique == Some(true) {
                self.spend(taken.len())?;
                goal.push(View::Exact.refuses(self.terms.add(Term::Values(taken.clone()))));
            }
            let uncounted = plan.caps.iter().map(|(each, _)| View::Exact.refuses(*each));
            let item =
                self.find(goal.iter().copied().chain(uncounted).collect()).or_else(|_| self.find(goal));
            // Where positions differ, another choice for an earlier item might have left room.
            let is_uniform = plan.prefix == 0 && plan.placed.is_empty();
            items[index] = item.map_err(|lack| if is_uniform { lack } else { Lack::Undecided })?;
            taken.push(items[index].clone());
        }
        if plan.caps.is_empty() {
            return Ok(items.into());
        }
        self.pick(plan.facts, [items.into()]).or(Err(Lack::Undecided))
    }
}
