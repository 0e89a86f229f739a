//! Schemas as formulas: a few connectives over single assertions.
//!
//! Equal terms share one [`Id`], so what two versions of a schema have in common is known at a glance.

mod lower;
mod unevaluated;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Number, Value};

use crate::kinds::Kinds;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(usize);

pub(crate) const TRUE: Id = Id(0);
pub(crate) const FALSE: Id = Id(1);

/// As in JSON Schema, an assertion about one type holds for every value of another.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    All(Vec<Id>),
    Any(Vec<Id>),
    One(Vec<Id>),
    Not(Id),
    If {
        test: Id,
        then: Id,
        otherwise: Id,
    },
    /// A schema that contains itself, by its index among the cycles.
    Cycle(usize),
    Kinds(Kinds),
    Values(Vec<Value>),
    Bound(Bound),
    MultipleOf(Number),
    /// The length of a string or an array, or the number of an object's properties.
    Size {
        kind: Kinds,
        is_upper: bool,
        limit: usize,
    },
    Pattern(String),
    Required(String),
    Members {
        keys: Keys,
        each: Id,
    },
    Names(Id),
    /// The items from `from` up to, but without, `to`.
    Items {
        from: usize,
        to: usize,
        each: Id,
    },
    Contains {
        each: Id,
        least: usize,
    },
    Unique,
    /// Marks a schema with a `properties` keyword. It always holds.
    Record,
    /// An annotation, by keyword. It always holds.
    Note(String, Value),
    /// Something that cannot be reasoned about, beyond its being equal to itself.
    Opaque {
        text: String,
        kinds: Kinds,
        context: Vec<Id>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Bound {
    pub limit: Number,
    pub is_upper: bool,
    pub is_exclusive: bool,
}

/// Which properties of an object an assertion is about.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Keys {
    Named(String),
    Matching(String),
    /// `of_record` says that the schema lists its properties by name alone.
    Other {
        names: BTreeSet<String>,
        patterns: BTreeSet<String>,
        of_record: bool,
    },
}

impl Term {
    /// The only values that this term can refuse.
    pub fn concerns(&self) -> Kinds {
        match self {
            Self::Bound(_) | Self::MultipleOf(_) => Kinds::NUMBER,
            Self::Size { kind: kinds, .. } | Self::Opaque { kinds, .. } => *kinds,
            Self::Pattern(_) => Kinds::STRING,
            Self::Required(_) | Self::Members { .. } | Self::Names(_) => Kinds::OBJECT,
            Self::Items { .. } | Self::Contains { .. } | Self::Unique => Kinds::ARRAY,
            Self::Record | Self::Note(..) => Kinds::NONE,
            _ => Kinds::ALL,
        }
    }

    /// Whether this only refuses undeclared properties, which a reader ignores.
    pub fn closes_record(&self) -> bool {
        matches!(self, Self::Members { keys: Keys::Other { of_record: true, .. }, each: FALSE })
    }
}

pub(crate) struct Terms {
    terms: Vec<Rc<Term>>,
    ids: FxHashMap<Rc<Term>, Id>,
    cycles: Vec<Id>,
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self { terms: Vec::new(), ids: FxHashMap::default(), cycles: Vec::new() };
        terms.add(Term::All(Vec::new()));
        terms.add(Term::Any(Vec::new()));
        terms
    }

    pub fn get(&self, id: Id) -> Rc<Term> {
        Rc::clone(&self.terms[id.0])
    }

    pub fn cycle(&self, index: usize) -> Id {
        self.cycles[index]
    }

    pub fn has_opaque(&self) -> bool {
        self.terms.iter().any(|term| matches!(**term, Term::Opaque { .. }))
    }

    pub fn add(&mut self, term: Term) -> Id {
        *self.ids.entry(Rc::new(term)).or_insert_with_key(|term| {
            self.terms.push(Rc::clone(term));
            Id(self.terms.len() - 1)
        })
    }

    pub fn all(&mut self, parts: Vec<Id>) -> Id {
        self.join(parts, TRUE, Term::All)
    }

    pub fn any(&mut self, parts: Vec<Id>) -> Id {
        self.join(parts, FALSE, Term::Any)
    }

    fn join(&mut self, mut parts: Vec<Id>, neutral: Id, connective: fn(Vec<Id>) -> Term) -> Id {
        parts.retain(|part| *part != neutral);
        parts.sort_unstable();
        parts.dedup();
        if let [only] = parts[..] { only } else { self.add(connective(parts)) }
    }

    pub fn property(&mut self, name: &str, each: Id) -> Id {
        self.add(Term::Members { keys: Keys::Named(name.to_owned()), each })
    }

    /// The term and those that may apply to the same value with it, other than tests and negations.
    pub fn in_place(&self, start: impl IntoIterator<Item = Id>) -> Vec<Rc<Term>> {
        let (mut pending, mut seen) = (Vec::from_iter(start), FxHashSet::default());
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            match &*self.terms[id.0] {
                Term::All(parts) | Term::Any(parts) | Term::One(parts) => pending.extend(parts),
                Term::If { then, otherwise, .. } => pending.extend([then, otherwise]),
                Term::Cycle(index) => pending.push(self.cycle(*index)),
                _ => {}
            }
            found.push(self.get(id));
        }
        found
    }

    /// An object or an array that allows only `value`, spelled with assertions about its parts.
    pub fn spell_out(&mut self, value: &Value) -> Option<Id> {
        let kind = Kinds::of(value);
        let mut parts = vec![self.add(Term::Kinds(kind))];
        let limit = value.as_object().map(|it| it.len()).or(value.as_array().map(Vec::len))?;
        parts.extend([true, false].map(|is_upper| self.add(Term::Size { kind, is_upper, limit })));
        for (name, member) in value.as_object().into_iter().flatten() {
            let each = self.add(Term::Values(vec![member.clone()]));
            parts.extend([self.add(Term::Required(name.clone())), self.property(name, each)]);
        }
        for (from, item) in value.as_array().into_iter().flatten().enumerate() {
            let each = self.add(Term::Values(vec![item.clone()]));
            parts.push(self.add(Term::Items { from, to: from + 1, each }));
        }
        Some(self.all(parts))
    }
}

/// Runs a step of a recursion whose depth the schema's author decides.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 2 * 1024 * 1024, step)
}
