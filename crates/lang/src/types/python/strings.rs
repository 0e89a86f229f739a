//! Python's built-in functions and string methods, for constants.

use serde_json::Value;

use super::config::recased;
use crate::types::constants::{self, MAX_LENGTH};
use crate::types::model::{number, plain_text};
use crate::types::{docs, patterns};

/// A method takes its owner as the first argument.
pub(super) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let list = || match arguments {
        [only] => iterate(only.clone()),
        _ => Some(arguments.to_vec()),
    };
    let numbers = || list()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>();
    match (name, arguments) {
        ("list" | "tuple" | "set" | "frozenset" | "keys", [] | [_]) => list().map(Value::Array),
        ("sorted", [_]) => {
            let mut values = list()?;
            values.sort_by(|a, b| {
                a.as_f64()
                    .unwrap_or(0.0)
                    .total_cmp(&b.as_f64().unwrap_or(0.0))
                    .then(a.as_str().cmp(&b.as_str()))
            });
            Some(values.into())
        }
        ("values", [Value::Object(entries)]) => Some(entries.values().cloned().collect()),
        ("items", [Value::Object(entries)]) => {
            Some(entries.iter().map(|(key, value)| vec![key.as_str().into(), value.clone()]).collect())
        }
        ("len", [_]) => Some(list()?.len().into()),
        ("min", _) => number(numbers()?.into_iter().reduce(f64::min)?),
        ("max", _) => number(numbers()?.into_iter().reduce(f64::max)?),
        ("sum", _) => number(numbers()?.into_iter().sum()),
        ("pow", [base, exponent]) => constants::apply("**", base, exponent),
        ("abs", [value]) => number(value.as_f64()?.abs()),
        ("int", [value]) => number(plain_text(value).parse::<f64>().ok()?.trunc()),
        // An infinite bound is no bound.
        ("float", [value]) => Some(number(plain_text(value).parse().ok()?).unwrap_or(Value::Null)),
        ("str" | "Decimal" | "Path" | "UUID", [value @ (Value::String(_) | Value::Number(_))]) => {
            Some(plain_text(value).into())
        }
        ("range", [_] | [_, _]) => {
            let end = arguments.last()?.as_i64()?;
            let start = if arguments.len() == 2 { arguments[0].as_i64()? } else { 0 };
            (start.abs_diff(end) <= MAX_LENGTH as u64).then(|| (start..end).collect())
        }
        (_, [Value::String(text), rest @ ..]) => method(name, text, rest),
        _ => None,
    }
}

fn method(name: &str, text: &str, arguments: &[Value]) -> Option<Value> {
    let fits = |count: usize, each: &str| count.saturating_mul(each.len()) <= MAX_LENGTH;
    constants::text(match (name, arguments) {
        ("upper", []) => text.to_uppercase(),
        ("lower" | "casefold", []) => text.to_lowercase(),
        ("title", []) => title(text),
        ("capitalize", []) => text
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(text.to_lowercase().chars().skip(1))
            .collect(),
        ("strip", []) => text.trim().to_owned(),
        ("strip", [Value::String(marks)]) => text.trim_matches(|char| marks.contains(char)).to_owned(),
        ("lstrip", [Value::String(marks)]) => text.trim_start_matches(|char| marks.contains(char)).to_owned(),
        ("rstrip", [Value::String(marks)]) => text.trim_end_matches(|char| marks.contains(char)).to_owned(),
        ("removeprefix", [Value::String(part)]) => text.strip_prefix(part).unwrap_or(text).to_owned(),
        ("removesuffix", [Value::String(part)]) => text.strip_suffix(part).unwrap_or(text).to_owned(),
        ("replace", [Value::String(old), Value::String(new)]) if fits(text.matches(old).count(), new) => {
            text.replace(old, new)
        }
        ("split", []) => return Some(text.split_whitespace().collect()),
        ("split", [Value::String(separator)]) => return Some(text.split(separator).collect()),
        ("join", [Value::Array(parts)]) if fits(parts.len(), text) => {
            parts.iter().map(plain_text).collect::<Vec<_>>().join(text)
        }
        ("dedent" | "cleandoc", []) => docs::dedented(text).join("\n"),
        ("escape", []) => patterns::escape(text),
        ("compile", []) => text.to_owned(),
        ("compile", [flags]) => {
            let bits = flags.as_u64()?;
            let flags =
                [(2, 'i'), (8, 'm'), (16, 's'), (64, 'x')].into_iter().filter(|(bit, _)| bits & bit != 0);
            patterns::portable(text, &flags.map(|(_, letter)| letter).collect::<String>())
        }
        (_, []) => recased(name, text)?,
        _ => return None,
    })
}

pub(super) fn title(text: &str) -> String {
    let mut titled = String::with_capacity(text.len());
    for char in text.chars() {
        if titled.ends_with(char::is_alphabetic) {
            titled.extend(char.to_lowercase());
        } else {
            titled.extend(char.to_uppercase());
        }
    }
    titled
}

/// What a `for` loop would go through.
pub(super) fn iterate(value: Value) -> Option<Vec<Value>> {
    match value {
        Value::Array(values) => Some(values),
        Value::String(text) => Some(text.chars().map(|char| char.to_string().into()).collect()),
        Value::Object(entries) => Some(entries.into_iter().map(|(key, _)| key.into()).collect()),
        _ => None,
    }
}

/// A negative index counts from the end.
fn position(index: i64, length: usize) -> usize {
    let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
    if index < 0 { length.saturating_sub(distance) } else { distance.min(length) }
}

pub(super) fn element(owner: &Value, index: &Value) -> Option<Value> {
    if let Value::Object(entries) = owner {
        return entries.get(&plain_text(index)).cloned();
    }
    let values = iterate(owner.clone())?;
    values.get(position(index.as_i64()?, values.len())).cloned()
}

pub(super) fn slice(owner: &Value, start: Option<i64>, end: Option<i64>) -> Option<Value> {
    let values = iterate(owner.clone())?;
    let bound = |index: Option<i64>, default| index.map_or(default, |index| position(index, values.len()));
    let part = values.get(bound(start, 0)..bound(end, values.len())).unwrap_or_default();
    Some(if owner.is_string() { part.iter().map(plain_text).collect::<String>().into() } else { part.into() })
}
