//! Python's built-in functions and string methods, for constants.

use heck::ToSnakeCase;
use serde_json::Value;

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
        ("enumerate", [_]) => {
            Some(list()?.into_iter().enumerate().map(|(index, item)| vec![index.into(), item]).collect())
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
        ("startswith", [Value::String(part)]) => return Some(text.starts_with(part).into()),
        ("endswith", [Value::String(part)]) => return Some(text.ends_with(part).into()),
        ("split", []) => return Some(text.split_whitespace().collect()),
        ("split", [Value::String(separator)]) => return Some(text.split(separator).collect()),
        ("join", [Value::Array(parts)]) if fits(parts.len(), text) => {
            parts.iter().map(plain_text).collect::<Vec<_>>().join(text)
        }
        ("format", _) => filled(text, "{}", arguments)
            .filter(|_| text.matches(['{', '}']).count() == 2 * arguments.len())?,
        ("%", _) => filled(&text.replace("%d", "%s"), "%s", arguments)
            .filter(|_| text.matches('%').count() == arguments.len())?,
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

/// Puts the values in place of a template's plain placeholders, if there is one for each.
fn filled(template: &str, placeholder: &str, values: &[Value]) -> Option<String> {
    let mut parts = template.split(placeholder);
    let start = parts.next()?.to_owned();
    let text =
        values.iter().try_fold(start, |text, value| Some(text + &plain_text(value) + parts.next()?))?;
    parts.next().is_none().then_some(text)
}

fn title(text: &str) -> String {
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

/// Applies an operator of comparison.
pub(super) fn compare(operator: &str, left: &Value, right: Value) -> Option<Value> {
    match (operator, right) {
        ("in" | "not in", Value::String(text)) => {
            Some((text.contains(left.as_str()?) == (operator == "in")).into())
        }
        ("in" | "not in", right) => Some((iterate(right)?.contains(left) == (operator == "in")).into()),
        ("is", right) => constants::apply("==", left, &right),
        ("is not", right) => constants::apply("!=", left, &right),
        (_, right) => constants::apply(operator, left, &right),
    }
}

pub(super) fn element(owner: &Value, index: &Value) -> Option<Value> {
    if let Value::Object(entries) = owner {
        return entries.get(&plain_text(index)).cloned();
    }
    constants::slice(&iterate(owner.clone())?, Some(index.as_i64()?), None).first().cloned()
}

pub(super) fn slice(owner: &Value, start: Option<i64>, end: Option<i64>) -> Option<Value> {
    let values = iterate(owner.clone())?;
    let part = constants::slice(&values, start, end);
    Some(if owner.is_string() { part.iter().map(plain_text).collect::<String>().into() } else { part.into() })
}

/// The functions of `pydantic.alias_generators`.
fn recased(function: &str, name: &str) -> Option<String> {
    let pascal = || {
        let titled: Vec<char> = title(name).chars().collect();
        let joins_words = |index: usize| {
            let after =
                titled.get(index + 1).is_some_and(|next| next.is_ascii_uppercase() || next.is_ascii_digit());
            titled[index] == '_' && after && titled[..index].last().is_some_and(char::is_ascii_alphanumeric)
        };
        (0..titled.len()).filter(|index| !joins_words(*index)).map(|index| titled[index]).collect::<String>()
    };
    let has_word_after_digit =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
    let is_camel = name.starts_with(char::is_lowercase) && name.chars().all(char::is_alphanumeric);
    match function {
        "to_pascal" => Some(pascal()),
        "to_camel" if is_camel && !has_word_after_digit => Some(name.to_owned()),
        "to_camel" => {
            let mut name = pascal();
            let first = name.find(|char| char != '_').unwrap_or(0);
            name.get_mut(first..=first).into_iter().for_each(str::make_ascii_lowercase);
            Some(name)
        }
        "to_snake" => {
            let mut snake = String::new();
            for char in name.to_snake_case().chars() {
                snake.extend((char.is_ascii_digit() && snake.ends_with(char::is_lowercase)).then_some('_'));
                snake.push(char);
            }
            Some(snake)
        }
        _ => None,
    }
}
