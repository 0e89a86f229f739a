//! Operations on the constants that bounds and defaults are made of.

use serde_json::Value;

use super::model::number;

/// No constant in a contract is longer than this, and doubling one again and again must stop.
pub const MAX_LENGTH: usize = 20_000;

/// Applies a binary operator, spelled as in Python. Whole numbers stay exact where they fit.
pub fn apply(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    if let (Value::String(left), "+", Value::String(right)) = (left, operator, right) {
        return text([left.as_str(), right].concat());
    }
    if matches!(operator, "==" | "!=") {
        return Some(((left == right) == (operator == "==")).into());
    }
    let whole = |value: &Value| value.as_number()?.as_i128();
    let exact = whole(left).zip(whole(right)).and_then(|(left, right)| match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "//" => left.checked_div_euclid(right),
        "%" => left.checked_rem_euclid(right),
        "**" => left.checked_pow(right.try_into().ok()?),
        "<<" => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "|" => Some(left | right),
        "&" => Some(left & right),
        "^" => Some(left ^ right),
        _ => None,
    });
    if let Some(exact) = exact {
        return integer(exact);
    }
    let (left, right) = (left.as_f64()?, right.as_f64()?);
    number(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "//" => (left / right).floor(),
        "**" => left.powf(right),
        "<" => return Some((left < right).into()),
        "<=" => return Some((left <= right).into()),
        ">" => return Some((left > right).into()),
        ">=" => return Some((left >= right).into()),
        _ => return None,
    })
}

pub fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}

/// The part of a list between two indexes. A negative one counts from the end.
pub fn slice<T>(items: &[T], start: Option<i64>, end: Option<i64>) -> &[T] {
    let position = |index: i64| {
        let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
        if index < 0 { items.len().saturating_sub(distance) } else { distance.min(items.len()) }
    };
    items.get(start.map_or(0, position)..end.map_or(items.len(), position)).unwrap_or_default()
}

pub fn negate(value: &Value) -> Option<Value> {
    apply("-", &0.into(), value)
}

pub fn integer(value: i128) -> Option<Value> {
    serde_json::Number::from_i128(value).map(Value::Number).or_else(|| number(value as f64))
}

pub fn text(text: String) -> Option<Value> {
    (text.len() <= MAX_LENGTH).then(|| text.into())
}
