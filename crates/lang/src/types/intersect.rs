//! The values that two types have in common, worked out here so that no schema needs `allOf`.

use serde_json::Value;

use super::definitions::Lowering;
use super::keywords::json_type;
use super::model::{Kind, Object, Others, Property, Tuple, Type};

pub fn intersect<'a, L: Lowering<'a>>(lowering: &L, left: &Type, right: &Type) -> Type {
    if left == right {
        return left.clone();
    }
    let (lefts, rights) = (lowering.alternatives(left), lowering.alternatives(right));
    if !lowering.definitions().spend(lefts.len().saturating_mul(rights.len())) {
        return Kind::Never.into();
    }
    let pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)));
    Type::union(pairs.map(|(left, right)| lowering.nested_type(|| shapes(lowering, left, right))))
}

fn shapes<'a, L: Lowering<'a>>(lowering: &L, left: &Type, right: &Type) -> Type {
    let shape: Type = match (&left.kind, &right.kind) {
        (Kind::Unresolved(_), _) | (_, Kind::Any) => left.kind.clone().into(),
        (_, Kind::Unresolved(_)) | (Kind::Any, _) => right.kind.clone().into(),
        (Kind::Object(first), Kind::Object(second)) => {
            // The description of one part does not describe the whole.
            let whole = objects(lowering, first, second);
            return whole.under(&left.keywords.assertions()).under(&right.keywords.assertions());
        }
        (Kind::Array(first), Kind::Array(second)) => Type::array(later(lowering, first, second)),
        (Kind::Tuple(tuple), Kind::Array(item)) | (Kind::Array(item), Kind::Tuple(tuple)) => {
            let narrow = |element: &Type| later(lowering, element, item);
            let items = tuple.items.iter().map(narrow).collect();
            Tuple { items, required: tuple.required, rest: tuple.rest.as_ref().map(narrow) }.into()
        }
        (Kind::Tuple(first), Kind::Tuple(second)) if first.items.len() == second.items.len() => {
            let pairs = first.items.iter().zip(&second.items);
            let items = pairs.map(|(first, second)| later(lowering, first, second)).collect();
            let rest = first.rest.as_ref().zip(second.rest.as_ref()).map(|(a, b)| later(lowering, a, b));
            Tuple { items, required: first.required.max(second.required), rest }.into()
        }
        (Kind::Object(_), Kind::Null | Kind::Absent) | (Kind::Null | Kind::Absent, Kind::Object(_)) => {
            return Kind::Never.into();
        }
        // An object beside a primitive is a brand, which no value shows.
        (Kind::Object(_), _) => return right.clone(),
        (_, Kind::Object(_)) => return left.clone(),
        (first, second) if is_within(first, second) => first.clone().into(),
        (first, second) if is_within(second, first) => second.clone().into(),
        _ => return Kind::Never.into(),
    };
    shape.under(&left.keywords).under(&right.keywords)
}

/// Whether every value of one scalar type is a value of another.
pub fn is_within(narrow: &Kind, wide: &Kind) -> bool {
    match (narrow, wide) {
        (Kind::Literal(value), Kind::Boolean | Kind::Integer | Kind::Number | Kind::String) => {
            is_within(&kind_of(value), wide)
        }
        (Kind::Integer, Kind::Number) | (Kind::Template(_), Kind::String) => true,
        _ => narrow == wide,
    }
}

/// The scalar type that a value belongs to.
pub fn kind_of(value: &Value) -> Kind {
    match json_type(value) {
        "null" => Kind::Null,
        "boolean" => Kind::Boolean,
        "integer" => Kind::Integer,
        "number" => Kind::Number,
        "string" => Kind::String,
        _ => Kind::Any,
    }
}

/// The parts of a recursive type cannot be looked into yet.
fn later<'a, L: Lowering<'a>>(lowering: &L, left: &Type, right: &Type) -> Type {
    if left == right {
        return left.clone();
    }
    let annotations = [left, right].map(|part| part.keywords.annotations());
    let is_literal = left.as_literal().is_some() && right.as_literal().is_some();
    let (left, right) = (left.clone(), right.clone());
    let both = if is_literal {
        intersect(lowering, &left, &right)
    } else {
        lowering.defer("", None, move |lowering| intersect(lowering, &left, &right))
    };
    both.under(&annotations[0]).under(&annotations[1])
}

fn objects<'a, L: Lowering<'a>>(lowering: &L, first: &Object, second: &Object) -> Type {
    let (own, added) = (first.properties.len(), second.properties.len());
    if !(lowering.definitions().spend(own + added) && lowering.definitions().search(own * added)) {
        return Kind::Never.into();
    }
    let mut merged = first.clone();
    for property in &second.properties {
        let both = first.get(&property.name).map(|known| Property {
            value: later(lowering, &known.value, &property.value),
            optional: known.optional && property.optional,
            ..property.clone()
        });
        if both.as_ref().is_some_and(|both| !both.optional && both.value.kind == Kind::Never) {
            return Kind::Never.into();
        }
        lowering.put(&mut merged, both.unwrap_or_else(|| property.clone()));
    }
    merged.others = match (&first.others, &second.others) {
        (Others::Typed { key, value }, Others::Typed { key: other_key, value: other }) => Others::Typed {
            key: Type::union([key.clone(), other_key.clone()]),
            value: if key == other_key {
                later(lowering, value, other)
            } else {
                Type::union([value.clone(), other.clone()])
            },
        },
        (Others::Ignored, others) | (others, _) => others.clone(),
    };
    merged.into()
}
