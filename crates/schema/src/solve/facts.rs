//! Builds a value from the single assertions on a branch.

use std::ops::RangeInclusive;
use std::rc::Rc;

use serde_json::Value;

use super::search::Branch;
use super::{Answer, Claim, Lack, Solver, first};
use crate::kinds::Kinds;
use crate::logic::Term;
use crate::walk::list;

pub(super) type Fact = (Claim, Rc<Term>);

impl Solver {
    pub(super) fn build(&mut self, branch: &Branch) -> Answer {
        let facts: Vec<Fact> =
            branch.facts.iter().map(|claim| (*claim, self.terms.get(claim.term))).collect();
        let kinds = facts.iter().fold(Kinds::ALL, |kinds, (claim, term)| match (&**term, claim.holds) {
            (Term::Kinds(named), true) => kinds & *named,
            (Term::Kinds(named), false) => kinds & !*named,
            (term, false) => kinds & term.concerns(),
            (_, true) => kinds,
        });
        if kinds == Kinds::NONE {
            return Err(Lack::Impossible);
        }
        if let Ok(hint) = self.pick(&facts, facts.iter().flat_map(|(_, term)| hints(term))) {
            return Ok(hint);
        }
        let listed = facts.iter().filter_map(|(claim, term)| match &**term {
            Term::Values(values) if claim.holds => Some(values),
            _ => None,
        });
        if let Some(values) = listed.min_by_key(|values| values.len()) {
            return self.pick(&facts, values.iter().cloned());
        }
        first(kinds.each().map(|kind| match kind {
            Kinds::STRING => self.string(&facts),
            Kinds::INTEGER | Kinds::FRACTION => self.number(&facts, kind),
            Kinds::BOOLEAN => self.pick(&facts, [true.into(), false.into()]),
            Kinds::OBJECT => self.object(&facts, branch),
            Kinds::ARRAY => self.array(&facts),
            _ => self.pick(&facts, [Value::Null]),
        }))
    }

    /// The first candidate of which every fact is true.
    pub(super) fn pick(&mut self, facts: &[Fact], candidates: impl IntoIterator<Item = Value>) -> Answer {
        let guesses = self.guesses;
        let found = candidates.into_iter().find(|value| facts.iter().all(|(it, _)| self.is_true(*it, value)));
        self.spend(1)?;
        found.ok_or(if self.guesses == guesses { Lack::Impossible } else { Lack::Undecided })
    }
}

/// The sizes that the facts leave to a value of this kind.
pub(super) fn sizes(facts: &[Fact], of: Kinds) -> Answer<RangeInclusive<usize>> {
    let (mut least, mut most) = (0, usize::MAX);
    for (claim, term) in facts {
        match (&**term, claim.holds) {
            (Term::Size { kind, .. }, _) if *kind != of => {}
            (Term::Size { is_upper: true, limit, .. }, true) => most = most.min(*limit),
            (Term::Size { is_upper: true, limit, .. }, false) => least = least.max(limit.saturating_add(1)),
            (Term::Size { limit, .. }, true) => least = least.max(*limit),
            (Term::Size { limit, .. }, false) => {
                most = most.min(limit.checked_sub(1).ok_or(Lack::Impossible)?)
            }
            _ => {}
        }
    }
    if least <= most { Ok(least..=most) } else { Err(Lack::Impossible) }
}

/// The values that the facts rule out one by one.
pub(super) fn excluded(facts: &[Fact]) -> impl Iterator<Item = &Value> {
    facts.iter().flat_map(|(claim, term)| match &**term {
        Term::Values(values) if !claim.holds => values.as_slice(),
        _ => &[],
    })
}

/// The plain values that an annotation suggests. They make examples and witnesses look real.
fn hints(term: &Term) -> Vec<Value> {
    let Term::Note(keyword, value) = term else { return Vec::new() };
    let mut hints = match keyword.as_str() {
        "default" | "example" => vec![value.clone()],
        "examples" => list(Some(value)).to_vec(),
        "format" => value.as_str().and_then(sample).map(Value::from).into_iter().collect(),
        _ => Vec::new(),
    };
    hints.retain(|hint| !Kinds::of(hint).meets(Kinds::OBJECT | Kinds::ARRAY | Kinds::NULL));
    hints
}

fn sample(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" => "2030-01-31T09:30:00Z",
        "date" => "2030-01-31",
        "time" => "09:30:00Z",
        "duration" => "PT1H",
        "email" | "idn-email" => "user@example.com",
        "hostname" | "idn-hostname" => "example.com",
        "uri" | "url" | "iri" | "uri-reference" => "https://example.com/",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        _ => return None,
    })
}
