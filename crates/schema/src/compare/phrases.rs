//! Assertions in plain words.

use skillquay_model::text::count;

use crate::kinds::Kinds;
use crate::logic::{Bound, FALSE, Id, Keys, TRUE, Term, Terms};
use crate::words::{code, member, quote, series, subject};

const DEEPEST_CLAUSE: usize = 6;
const MOST_PARTS: usize = 4;

/// A single assertion, as what a value must do.
pub(super) struct Predicate {
    /// Assertions with one topic replace each other.
    pub topic: (&'static str, bool),
    verb: Verb,
    rest: String,
}

enum Verb {
    Be,
    Have,
    Match,
}

impl Predicate {
    pub fn of(term: &Term) -> Option<Self> {
        let (topic, verb, rest) = match term {
            Term::Bound(Bound { limit, is_upper, is_exclusive }) => {
                let relation = match (is_upper, is_exclusive) {
                    (true, true) => "less than",
                    (true, false) => "at most",
                    (false, true) => "greater than",
                    (false, false) => "at least",
                };
                (("bound", *is_upper), Verb::Be, format!("{relation} {limit}"))
            }
            Term::Size { kind, is_upper, limit } => {
                let noun = match *kind {
                    Kinds::STRING => "character",
                    Kinds::ARRAY => "item",
                    _ => "key",
                };
                let relation = if *is_upper { "at most" } else { "at least" };
                ((noun, *is_upper), Verb::Have, format!("{relation} {}", count(*limit, noun)))
            }
            Term::MultipleOf(divisor) => (("multiple", false), Verb::Be, format!("a multiple of {divisor}")),
            Term::Pattern(pattern) => (("pattern", false), Verb::Match, code(pattern)),
            Term::Unique => (("unique", false), Verb::Have, "unique items".to_owned()),
            _ => return None,
        };
        Some(Self { topic, verb, rest })
    }

    /// `have at most 4 characters`.
    pub fn infinitive(&self) -> String {
        self.with(["be", "have", "match"])
    }

    fn with(&self, [be, have, matches]: [&str; 3]) -> String {
        let verb = match self.verb {
            Verb::Be => be,
            Verb::Have => have,
            Verb::Match => matches,
        };
        format!("{verb} {}", self.rest)
    }
}

/// Writes terms as statements about the value at a path.
pub(super) struct Clauses<'a> {
    pub terms: &'a Terms,
    pub whole: &'a str,
}

impl Clauses<'_> {
    /// Empty for a term that says nothing.
    pub fn of(&self, id: Id, path: &str, depth: usize) -> String {
        let name = subject(path, self.whole);
        let below = |id, path: &str| self.of(id, path, depth + 1);
        let term = self.terms.get(id);
        match &*term {
            Term::Record | Term::Note(..) => String::new(),
            _ if id == TRUE => String::new(),
            _ if id == FALSE => format!("{name} is left out"),
            Term::Kinds(kinds) => format!("{name} is {}", kinds.words()),
            Term::Values(values) => format!("{name} is {}", series(values.iter().map(quote), "or")),
            Term::Required(property) => format!("{} is given", code(&member(path, property))),
            term if let Some(it) = Predicate::of(term) => {
                format!("{name} {}", it.with(["is", "has", "matches"]))
            }
            _ if depth >= DEEPEST_CLAUSE => format!("{name} fits its schema"),
            Term::All(parts) => self.list(&self.telling(parts), path, depth, "and"),
            Term::Any(parts) => self.list(parts, path, depth, "or"),
            Term::One(parts) => format!("only one of these holds: {}", self.list(parts, path, depth, "or")),
            Term::Not(inner) => format!("it is not the case that {}", below(*inner, path)),
            &Term::If { test, then, otherwise } => match [test, then, otherwise].map(|it| below(it, path)) {
                [_, then, otherwise] if then.is_empty() && otherwise.is_empty() => then,
                [test, then, otherwise] if otherwise.is_empty() => format!("if {test}, then {then}"),
                [test, then, otherwise] if then.is_empty() => format!("unless {test}, {otherwise}"),
                [test, then, otherwise] => format!("if {test}, then {then}, or else {otherwise}"),
            },
            Term::Members { keys: Keys::Named(key), each } => below(*each, &member(path, key)),
            Term::Members { keys: Keys::Matching(pattern), each } => {
                below(*each, &member(path, &format!("/{pattern}/")))
            }
            Term::Members { each, .. } => below(*each, &member(path, "*")),
            Term::Items { from, to, each } => {
                below(*each, &item_path(path, (*to != usize::MAX).then_some(*from)))
            }
            Term::Names(each) => {
                Clauses { whole: &format!("each key of {name}"), ..*self }.of(*each, "", depth + 1)
            }
            Term::Contains { each, least } => {
                format!("for at least {}, {}", count(*least, "item"), below(*each, &item_path(path, None)))
            }
            Term::Opaque { text, .. } => format!("{name} satisfies {}", code(text)),
            _ => format!("{name} fits its schema"),
        }
    }

    fn list(&self, parts: &[Id], path: &str, depth: usize, conjunction: &str) -> String {
        let mut clauses: Vec<_> =
            parts.iter().take(MOST_PARTS).map(|it| self.of(*it, path, depth + 1)).collect();
        clauses.retain(|clause| !clause.is_empty());
        clauses.extend((parts.len() > MOST_PARTS).then(|| "so on".to_owned()));
        series(clauses, conjunction)
    }

    /// The parts that the others do not make plain: what has a value is given, and is in an object.
    fn telling(&self, parts: &[Id]) -> Vec<Id> {
        let terms: Vec<_> = parts.iter().map(|part| self.terms.get(*part)).collect();
        let is_telling = |term: &Term| match term {
            Term::Record | Term::Note(..) => false,
            Term::Kinds(Kinds::OBJECT) => terms.iter().all(|other| other.concerns() != Kinds::OBJECT),
            Term::Required(name) => !terms
                .iter()
                .any(|it| matches!(&**it, Term::Members { keys: Keys::Named(key), .. } if key == name)),
            _ => true,
        };
        parts
            .iter()
            .zip(&terms)
            .filter(|(_, it)| is_telling(it))
            .map(|(id, _)| *id)
            .take(MOST_PARTS + 1)
            .collect()
    }
}

/// `stops[0]`, or `stops[]` for every item.
pub(super) fn item_path(path: &str, index: Option<usize>) -> String {
    format!("{path}[{}]", index.map(|index| index.to_string()).unwrap_or_default())
}
