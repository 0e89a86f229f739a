//! Finds a value that satisfies some terms and fails others, or proves that there is none.
//!
//! The search builds a value from the plain assertions alone, and opens a union or a condition only
//! when that value goes against it. So the variants that a tag rules out cost next to nothing.

mod array;
mod facts;
mod holds;
mod number;
mod object;
mod search;
mod string;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::Validator;
use crate::logic::{Id, Terms};

/// The steps that one piece of work may take. Steps, unlike seconds, give the same answer everywhere.
const FUEL: usize = 3_000_000;
const DEEPEST_VALUE: usize = 100;

/// Whose reading of a schema is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum View {
    /// Sends only the properties that it declares.
    Sender,
    Exact,
    /// Ignores the properties that it does not declare.
    Reader,
}

/// That a term holds, or that it fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Claim {
    term: Id,
    view: View,
    holds: bool,
}

impl View {
    pub fn accepts(self, term: Id) -> Claim {
        Claim { term, view: self, holds: true }
    }

    pub fn refuses(self, term: Id) -> Claim {
        Claim { term, view: self.max(Self::Exact), holds: false }
    }
}

impl Claim {
    /// The same claim about another term.
    fn about(self, term: Id) -> Self {
        Self { term, ..self }
    }
}

/// Why there is no value to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lack {
    Impossible,
    Undecided,
}

pub(crate) type Answer<T = Value> = Result<T, Lack>;

/// The first of some attempts to succeed. It is impossible only if each of them is.
fn first<T>(attempts: impl IntoIterator<Item = Answer<T>>) -> Answer<T> {
    let mut lack = Lack::Impossible;
    for attempt in attempts {
        match attempt {
            Ok(found) => return Ok(found),
            Err(Lack::Undecided) => lack = Lack::Undecided,
            Err(Lack::Impossible) => {}
        }
    }
    Err(lack)
}

enum Memo {
    /// The goal is being worked on. The flag says that it was met again inside itself.
    Open(bool),
    Done(Answer),
}

pub(crate) struct Solver {
    pub terms: Terms,
    memos: FxHashMap<Vec<Claim>, Memo>,
    /// The goals that have no value, in the order in which that was found.
    failures: Vec<Vec<Claim>>,
    patterns: FxHashMap<String, Option<Validator>>,
    /// How often something that cannot be evaluated was taken to hold.
    guesses: usize,
    depth: usize,
    fuel: usize,
}

impl Solver {
    pub fn new() -> Self {
        let (memos, patterns) = Default::default();
        Self { terms: Terms::new(), memos, failures: Vec::new(), patterns, guesses: 0, depth: 0, fuel: FUEL }
    }

    /// Starts a new piece of work, keeping what is known for certain.
    pub fn refuel(&mut self) {
        self.fuel = FUEL;
        self.memos.retain(|_, memo| !matches!(memo, Memo::Done(Err(Lack::Undecided))));
    }

    pub fn spend(&mut self, steps: usize) -> Answer<()> {
        self.fuel = self.fuel.saturating_sub(steps);
        if self.fuel == 0 { Err(Lack::Undecided) } else { Ok(()) }
    }

    pub fn is_impossible(&mut self, goal: Vec<Claim>) -> bool {
        self.find(goal) == Err(Lack::Impossible)
    }

    /// A value of which every claim is true. If a term is opaque the value may be wrong, so callers
    /// confirm it with a validator; `Impossible` is always right.
    pub fn find(&mut self, mut goal: Vec<Claim>) -> Answer {
        self.spend(goal.len() + 4)?;
        goal.sort_unstable();
        goal.dedup();
        match self.memos.get_mut(&goal) {
            Some(Memo::Done(answer)) => {
                let answer = answer.clone();
                self.spend(answer.as_ref().map_or(0, weight))?;
                return answer;
            }
            // The smallest value that meets a goal holds no smaller one that meets it too.
            Some(Memo::Open(is_assumed)) => {
                *is_assumed = true;
                return Err(Lack::Impossible);
            }
            None if self.depth == DEEPEST_VALUE => return Err(Lack::Undecided),
            None => self.memos.insert(goal.clone(), Memo::Open(false)),
        };
        let earlier_failures = self.failures.len();
        self.depth += 1;
        let answer = self.search(&goal);
        self.depth -= 1;
        let answer = self.spend(1).and(answer);
        let memo = self.memos.insert(goal.clone(), Memo::Done(answer.clone()));
        if matches!(memo, Some(Memo::Open(true))) && answer != Err(Lack::Impossible) {
            // Those failures may have rested on this goal's being impossible.
            for goal in self.failures.drain(earlier_failures..) {
                self.memos.remove(&goal);
            }
        }
        if answer.is_err() {
            self.failures.push(goal);
        }
        answer
    }
}

/// The steps that copying a value counts as.
fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 16,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => members.values().map(weight).sum(),
        _ => 0,
    }
}
