//! The type model that every language lowers to.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;
use skillquay_model::{Finding, Place};

use super::keywords::{Keywords, MAX_SIZE, MIN_SIZE};

/// Where something is written.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    pub file: Rc<str>,
    pub range: Range<usize>,
}

impl Origin {
    pub fn place(&self) -> Place {
        Place::bytes(&*self.file, self.range.clone())
    }

    /// A type that stands for a fault here. It is reported only if a contract comes to include it.
    pub fn unresolved(&self, message: impl Into<String>, help: impl Into<String>) -> Type {
        Kind::Unresolved(Rc::new(Finding::new("unresolved-type", self.place(), message).help(help))).into()
    }

    /// A type that is known, but that JSON cannot carry.
    pub fn not_json(&self, name: &str, help: &str) -> Type {
        self.unresolved(format!("`{name}` has no JSON form"), help)
    }

    /// A type that a package defines. Only the repository's own files are read.
    pub fn foreign(&self, name: &str) -> Type {
        self.unresolved(
            format!("cannot resolve type `{name}`"),
            "define it in the skill's own files or in a `shared` folder, or declare the contract in `skill.yaml`",
        )
    }

    /// A part of a type whose value is known only when the code runs.
    pub fn not_constant(&self, what: &str) -> Type {
        self.unresolved(
            format!("cannot tell the value of {what} without running the code"),
            "write a literal, or a constant made of literals",
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    pub keywords: Keywords,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Any,
    Never,
    Null,
    /// No value at all, as opposed to null: `undefined`.
    Absent,
    Boolean,
    Integer,
    Number,
    String,
    Literal(Rc<Value>),
    /// A string made of these parts.
    Template(Rc<[Type]>),
    Array(Rc<Type>),
    Tuple(Rc<Tuple>),
    Object(Rc<Object>),
    Union(Rc<[Type]>),
    /// Has no JSON form, but other types can be computed from it.
    Function(Rc<Function>),
    /// The hole that `infer` leaves in the pattern of a conditional type, and its bound.
    Hole(Rc<(String, Type)>),
    /// An entry of [`super::definitions::Definitions`], lowered when it is first needed.
    Defined(usize),
    Unresolved(Rc<Finding>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Tuple {
    pub items: Vec<Type>,
    /// The fewest elements that a value may have.
    pub required: usize,
    pub rest: Option<Type>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Object {
    pub properties: Vec<Property>,
    pub others: Others,
}

/// What becomes of the properties that an object does not declare.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Others {
    #[default]
    Ignored,
    Refused,
    Typed {
        key: Type,
        value: Type,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Property {
    pub name: String,
    pub value: Type,
    pub optional: bool,
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Function {
    pub parameters: Vec<Property>,
    /// The type of the list that gathers further arguments.
    pub rest: Option<Type>,
    pub returns: Type,
    pub origin: Origin,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, keywords: Keywords::default() }
    }
}

impl From<Object> for Type {
    fn from(object: Object) -> Self {
        Kind::Object(Rc::new(object)).into()
    }
}

impl From<Tuple> for Type {
    fn from(tuple: Tuple) -> Self {
        Kind::Tuple(Rc::new(tuple)).into()
    }
}

impl Type {
    pub fn literal(value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Null => Kind::Null.into(),
            value => Kind::Literal(Rc::new(value)).into(),
        }
    }

    pub fn formatted(format: &str) -> Self {
        Self::from(Kind::String).with("format", format)
    }

    pub fn array(item: Self) -> Self {
        Kind::Array(Rc::new(item)).into()
    }

    pub fn set(item: Self) -> Self {
        Self::array(item).with("uniqueItems", true)
    }

    pub fn tuple(items: Vec<Self>) -> Self {
        Tuple { required: items.len(), items, rest: None }.into()
    }

    pub fn object(properties: Vec<Property>) -> Self {
        Object { properties, others: Others::Ignored }.into()
    }

    pub fn map(key: Self, value: Self) -> Self {
        Object { properties: Vec::new(), others: Others::Typed { key, value } }.into()
    }

    pub fn any_object() -> Self {
        Self::map(Kind::String.into(), Kind::Any.into())
    }

    pub fn union(members: impl IntoIterator<Item = Self>) -> Self {
        let mut members: Vec<_> = members.into_iter().filter(|member| member.kind != Kind::Never).collect();
        match members.len() {
            0 => Kind::Never.into(),
            1 => members.remove(0),
            _ => Kind::Union(members.into()).into(),
        }
    }

    pub fn or(self, other: Kind) -> Self {
        Self::union([self, other.into()])
    }

    /// Sets a JSON Schema keyword, in place of any earlier value.
    pub fn with(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.keywords.set(keyword, value.into());
        self
    }

    /// Adds a JSON Schema keyword that holds as well as any earlier one.
    pub fn and(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.keywords.narrow(keyword, value.into());
        self
    }

    pub fn sized(self, size: impl Into<Value> + Clone) -> Self {
        self.and(MIN_SIZE, size.clone()).and(MAX_SIZE, size)
    }

    pub fn described(self, description: Option<String>) -> Self {
        match description.filter(|text| !text.is_empty()) {
            Some(text) => self.with("description", text),
            None => self,
        }
    }

    /// Takes on the keywords of a type that refers to this one.
    pub fn under(mut self, outer: &Keywords) -> Self {
        self.keywords.narrow_by(outer);
        self
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Literal(value) => Some(value),
            _ => None,
        }
    }

    /// The property name that a literal stands for.
    pub fn as_key(&self) -> Option<String> {
        self.as_literal().map(plain_text)
    }

    pub fn is_unresolved(&self) -> bool {
        matches!(self.kind, Kind::Unresolved(_))
    }
}

impl Others {
    /// Any name is allowed, with a value of this type.
    pub fn of(value: Type) -> Self {
        Self::Typed { key: Kind::String.into(), value }
    }
}

impl Property {
    pub fn new(name: impl Into<String>, value: Type) -> Self {
        Self { name: name.into(), value, optional: false, origin: None }
    }
}

impl Object {
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

/// A string as it is, and any other value as JSON.
pub fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A whole number is written without a fraction. JSON has no form for one that is not finite.
pub fn number(value: f64) -> Option<Value> {
    if value.fract() == 0.0 && value.abs() < 2f64.powi(63) {
        return Some((value as i64).into());
    }
    serde_json::Number::from_f64(value).map(Value::Number)
}
