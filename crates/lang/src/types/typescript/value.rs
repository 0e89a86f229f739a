//! What an expression is known to be without running it, and the type that `typeof` gives it.

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::callable::Callable;
use super::names::Symbol;
use super::{Scope, TypeScript};
use crate::types::constants;
use crate::types::definitions::Lowering;
use crate::types::intersect::kind_of;
use crate::types::model::{Kind, Origin, Property, Type};

#[derive(Clone)]
pub(super) enum Value<'a> {
    Undefined,
    /// A string, a number, a boolean or null.
    Data(Json),
    List(Rc<[Value<'a>]>),
    Record(Rc<Record<'a>>),
    /// A regular expression, with its flags folded in.
    Pattern(String),
    /// A zod schema, as the type that it takes or gives on the side at hand.
    Schema(Type),
    /// A method of zod with its arguments, which `check` applies.
    Check(Rc<(String, Vec<Value<'a>>)>),
    /// A function, and where its doc comment ends.
    Function(Rc<(Scope<'a>, Callable<'a>, u32)>),
    /// A file, a namespace or a package.
    Owner(Symbol<'a>),
    /// A value whose type is stated, by an annotation or by `as`.
    Typed(Rc<(Value<'a>, Type)>),
    /// Holds the unresolved type that says why.
    Unknown(Type),
}

pub(super) type Record<'a> = IndexMap<String, Field<'a>>;

#[derive(Clone)]
pub(super) struct Field<'a> {
    pub value: Value<'a>,
    pub origin: Origin,
    pub description: Option<String>,
}

impl<'a> Value<'a> {
    pub(super) fn from_json(json: Json, origin: &Origin) -> Self {
        match json {
            Json::Array(items) => {
                Self::List(items.into_iter().map(|item| Self::from_json(item, origin)).collect())
            }
            Json::Object(entries) => {
                Self::record(entries.into_iter().map(|(key, it)| (key, Self::from_json(it, origin))), origin)
            }
            scalar => Self::Data(scalar),
        }
    }

    pub(super) fn record(entries: impl Iterator<Item = (String, Self)>, origin: &Origin) -> Self {
        let field = |value| Field { value, origin: origin.clone(), description: None };
        Self::Record(Rc::new(entries.map(|(key, value)| (key, field(value))).collect()))
    }

    /// A schema says more than any annotation of it, so it is kept as it is.
    pub(super) fn typed(self, ty: Type) -> Self {
        match self.plain() {
            Self::Schema(_) => self,
            plain => Self::Typed(Rc::new((plain.clone(), ty))),
        }
    }

    pub(super) fn plain(&self) -> &Self {
        if let Self::Typed(typed) = self { &typed.0 } else { self }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Record(fields) = self.plain() { fields.get(key).map(|field| &field.value) } else { None }
    }

    pub(super) fn data(&self) -> Option<&Json> {
        if let Self::Data(json) = self.plain() { Some(json) } else { None }
    }

    pub(super) fn is_truthy(&self) -> Option<bool> {
        match self.plain() {
            Self::Undefined => Some(false),
            Self::Data(json) => Some(constants::is_truthy(json)),
            Self::Unknown(_) | Self::Owner(_) => None,
            _ => Some(true),
        }
    }

    /// The elements of a list, or the values of an object.
    pub(super) fn elements(&self) -> Option<Vec<Self>> {
        match self.plain() {
            Self::List(items) => Some(items.to_vec()),
            Self::Record(fields) => Some(fields.values().map(|field| field.value.clone()).collect()),
            _ => None,
        }
    }

    /// The union of the literals in a list or an object.
    pub(super) fn choices(&self) -> Option<Type> {
        let literals = self
            .elements()?
            .iter()
            .map(|item| item.data().cloned().map(Type::literal))
            .collect::<Option<Vec<_>>>();
        literals.map(Type::union)
    }
}

impl<'a> TypeScript<'a> {
    pub(super) fn json(&self, value: &Value<'a>) -> Option<Json> {
        self.nested(|| match value.plain() {
            Value::Data(json) => Some(json.clone()),
            Value::List(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Record(fields) => {
                fields.iter().map(|(key, it)| Some((key.clone(), self.json(&it.value)?))).collect()
            }
            _ => None,
        })?
    }

    /// The type of a constant. A literal stays a literal only where it stands alone.
    pub(super) fn type_of(&self, value: &Value<'a>, at: &Origin) -> Type {
        self.inferred(value, at, matches!(value, Value::Data(_)))
    }

    /// The type that `as const` gives.
    pub(super) fn narrow_type(&self, value: &Value<'a>, at: &Origin) -> Type {
        self.inferred(value, at, true)
    }

    pub(super) fn wide_type(&self, value: &Value<'a>, at: &Origin) -> Type {
        self.inferred(value, at, false)
    }

    fn inferred(&self, value: &Value<'a>, at: &Origin, is_narrow: bool) -> Type {
        let of = |value| self.inferred(value, at, is_narrow);
        self.nested_type(|| match value {
            Value::Undefined => Kind::Absent.into(),
            Value::Data(json) if is_narrow => Type::literal(json.clone()),
            Value::Data(json) => if json.is_number() { Kind::Number } else { kind_of(json) }.into(),
            Value::List(items) if is_narrow => Type::tuple(items.iter().map(of).collect()),
            Value::List(items) if items.is_empty() => Type::array(Kind::Any.into()),
            Value::List(items) => Type::array(Type::union(items.iter().map(of))),
            Value::Record(fields) => Type::object(
                fields.iter().map(|(name, field)| field.property(name, of(&field.value))).collect(),
            ),
            Value::Schema(ty) | Value::Unknown(ty) => ty.clone(),
            Value::Typed(typed) => typed.1.clone(),
            Value::Function(function) => {
                let (scope, callable, start) = &**function;
                self.commented_function(scope, callable, &scope.comment(*start))
            }
            Value::Pattern(_) => at.not_json("RegExp", "use a `string`"),
            Value::Check(_) | Value::Owner(_) => {
                at.unresolved("cannot tell the type of this value", "write the type out")
            }
        })
    }
}

impl Field<'_> {
    pub(super) fn property(&self, name: &str, ty: Type) -> Property {
        let description = self.description.clone().filter(|_| ty.keywords.get("description").is_none());
        Property { origin: Some(self.origin.clone()), ..Property::new(name, ty.described(description)) }
    }
}
