//! Sets of JSON types.

use std::ops::{BitAnd, BitOr, Not};

use serde_json::Value;

use crate::words;

/// Whole numbers and fractions are kinds apart, so that every value has exactly one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    pub const INTEGER: Self = Self(2);
    pub const FRACTION: Self = Self(4);
    pub const NUMBER: Self = Self(6);
    pub const BOOLEAN: Self = Self(8);
    pub const OBJECT: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const NULL: Self = Self(64);
    pub const ALL: Self = Self(127);

    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" => Self::STRING,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "boolean" => Self::BOOLEAN,
            "object" => Self::OBJECT,
            "array" => Self::ARRAY,
            "null" => Self::NULL,
            _ => return None,
        })
    }

    /// What the value of a `type` keyword allows.
    pub fn of_type(value: &Value) -> Self {
        match value {
            Value::Array(names) => names.iter().map(Self::of_type).collect(),
            _ => value.as_str().and_then(Self::named).unwrap_or(Self::ALL),
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|it| it.fract() != 0.0) => Self::FRACTION,
            Value::Number(_) => Self::INTEGER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// The single kinds in the set, those that make the plainest examples first.
    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..7).map(|bit| Self(1 << bit)).filter(move |kind| self.meets(*kind))
    }

    /// `a string or null`.
    pub fn words(self) -> String {
        let name = |kind| match kind {
            Self::STRING => Some("a string"),
            Self::INTEGER if self.meets(Self::FRACTION) => Some("a number"),
            Self::INTEGER => Some("an integer"),
            Self::FRACTION => (!self.meets(Self::INTEGER)).then_some("a fraction"),
            Self::BOOLEAN => Some("a boolean"),
            Self::OBJECT => Some("an object"),
            Self::ARRAY => Some("an array"),
            _ => Some("null"),
        };
        match self {
            Self::ALL => "any value".to_owned(),
            Self::NONE => "nothing".to_owned(),
            _ => words::series(self.each().filter_map(name).map(str::to_owned), "or"),
        }
    }
}

impl BitAnd for Kinds {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Kinds {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0 & Self::ALL.0)
    }
}

impl FromIterator<Kinds> for Kinds {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

/// Equality as JSON Schema has it, where `1` and `1.0` are the same.
pub fn equal(left: &Value, right: &Value) -> bool {
    jsonschema::json::cmp::equal(left, right)
}
