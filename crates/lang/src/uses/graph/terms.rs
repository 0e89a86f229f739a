//! Terms, and the values that they may stand for.

use std::ops::Range;

use crate::modules::Module;
use crate::uses::tables::Api;

pub(in crate::uses) type Id = usize;
pub(in crate::uses) type ScopeId = usize;
pub(in crate::uses) type FunctionId = usize;

/// A value that nothing is known about.
pub(in crate::uses) const UNKNOWN: Id = 0;
/// No value at all: `None`, `null`.
pub(in crate::uses) const NOTHING: Id = 1;
/// The name of an argument that stands for any number of others: `*args`, `...rest`.
pub(in crate::uses) const SPREAD: &str = "*";

#[derive(Clone, Copy, PartialEq)]
pub(in crate::uses) enum Value<'a> {
    Unknown,
    /// Ends with [`crate::uses::text::HOLE`] if only its start is known.
    Text(&'a str),
    Api(&'a Api<'a>),
    /// A module, a class or an instance of it, a record or a list.
    Scope(ScopeId),
    Function(FunctionId),
}

#[derive(Clone, Copy)]
pub(in crate::uses) struct Argument<'a> {
    /// Empty for a positional argument.
    pub(in crate::uses) name: &'a str,
    pub(in crate::uses) value: Id,
}

#[derive(Clone, Copy)]
pub(in crate::uses) enum Term<'a> {
    Value(Value<'a>),
    Name(ScopeId, &'a str),
    /// `object.key` and `object[key]` alike.
    Member(Id, Id),
    Call(Id, &'a [Argument<'a>]),
    /// Texts, one after another.
    Join(&'a [Id]),
    Either(&'a [Id]),
    /// Any element of a collection.
    Each(Id),
    /// A value and its declared type, which stands in where the value is unknown.
    Typed(Id, Id),
    Parameter {
        function: FunctionId,
        position: usize,
        name: &'a str,
        default: Id,
    },
    /// The Rust module so many levels above a module, or its crate's root.
    Ancestor(ScopeId, usize),
    /// An assignment to a name that this scope or one around it declares.
    Assign(ScopeId, &'a str, Id),
    /// An assignment to a member: the object, the key and the value.
    Store(Id, Id, Id),
    /// A value goes where it cannot be followed.
    Escape(Id),
}

/// What it means for a term to name an API.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::uses) enum Mention {
    /// Nothing: it stands in an import or a type.
    Quiet,
    /// It is only given a name here, as in `const { exec } = require(..)`.
    Binding,
    Use,
}

#[derive(Clone)]
pub(in crate::uses) struct Node<'a> {
    pub(in crate::uses) term: Term<'a>,
    pub(in crate::uses) mention: Mention,
    pub(in crate::uses) module: &'a Module,
    pub(in crate::uses) range: Range<usize>,
}

impl Argument<'_> {
    /// Any number of arguments that nothing is known about.
    pub(in crate::uses) const UNSEEN: Self = Self { name: SPREAD, value: UNKNOWN };

    pub(in crate::uses) fn positional(value: Id) -> Self {
        Self { name: "", value }
    }
}
