//! The named types of one skill. Every language is written from these.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Any,
    Never,
    Null,
    Boolean,
    Integer(Range),
    Number,
    String,
    Array(Box<Type>),
    Tuple(Vec<Type>),
    Map(Box<Type>),
    Nullable(Box<Type>),
    /// An index into [`Types::definitions`].
    Named(usize),
}

impl Type {
    /// Whether `test` holds for it, or for what its arrays, maps and tuples hold.
    pub fn has_leaf(&self, test: fn(&Self) -> bool) -> bool {
        match self {
            Self::Array(inner) | Self::Map(inner) | Self::Nullable(inner) => inner.has_leaf(test),
            Self::Tuple(items) => items.iter().any(|item| item.has_leaf(test)),
            leaf => test(leaf),
        }
    }
}

/// What a schema's bounds and format say about the size of an integer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    pub is_unsigned: bool,
    /// Whether it is said to reach values that a double cannot tell apart.
    pub exceeds_double: bool,
    /// Whether it is said to reach values that neither kind of 64-bit integer holds together.
    pub exceeds_64_bits: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Doc {
    pub text: String,
    pub is_deprecated: bool,
}

impl Doc {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_deprecated: false }
    }

    pub fn add_paragraph(&mut self, paragraph: &str) {
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(paragraph);
    }
}

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub doc: Doc,
    pub shape: Shape,
    /// Whether it holds itself with no object in between, which a plain alias cannot express.
    pub is_recursive: bool,
}

#[derive(Debug)]
pub enum Shape {
    Object(Vec<Field>, Extra),
    Enum(Vec<Member>),
    Union(Vec<Variant>),
    Sequence(Sequence),
    Alias(Type),
}

#[derive(Debug)]
pub struct Field {
    pub key: String,
    pub kind: Type,
    pub is_required: bool,
    pub doc: Doc,
}

/// What an object does with the keys that it does not declare.
#[derive(Debug, PartialEq)]
pub enum Extra {
    Refused,
    /// The schema does not mention them, or is an output's, which a later version may extend.
    Tolerated,
    Typed(Type),
}

#[derive(Debug)]
pub struct Member {
    pub value: Value,
    pub doc: Doc,
}

#[derive(Debug)]
pub struct Variant {
    /// In Pascal case, and not yet distinct.
    pub label: String,
    pub kind: Type,
}

/// An array whose first items have types of their own, and that no plain tuple can hold.
#[derive(Debug)]
pub struct Sequence {
    pub items: Vec<Type>,
    /// How many of `items` must be present.
    pub required: usize,
    pub rest: Option<Type>,
}

/// A definition that is not an object, and not recursive, comes after those it refers to.
#[derive(Debug, Default)]
pub struct Types {
    pub definitions: Vec<Definition>,
}

impl Types {
    pub fn shape(&self, kind: &Type) -> Option<&Shape> {
        if let Type::Named(id) = kind { Some(&self.definitions[*id].shape) } else { None }
    }

    pub fn accepts_null(&self, kind: &Type) -> bool {
        match self.shape(kind) {
            Some(Shape::Alias(target)) => self.accepts_null(target),
            Some(Shape::Union(variants)) => variants.iter().any(|variant| self.accepts_null(&variant.kind)),
            _ => matches!(kind, Type::Any | Type::Null | Type::Nullable(_)),
        }
    }

    /// The only value of a type, if it has just one.
    pub fn constant(&self, kind: &Type) -> Option<&Value> {
        match self.shape(kind) {
            Some(Shape::Enum(members)) if members.len() == 1 => Some(&members[0].value),
            _ => None,
        }
    }
}
