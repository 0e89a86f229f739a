//! JavaScript's built-in functions and methods, for constants.

use serde_json::Value as Json;

use super::TypeScript;
use super::value::Value;
use crate::types::model::{Origin, number, plain_text};
use crate::types::{constants, patterns};

impl<'a> TypeScript<'a> {
    pub(super) fn global(&self, name: &str, arguments: &[Value<'a>], at: &Origin) -> Option<Value<'a>> {
        let first = arguments.first()?;
        let text = |text: &String| Value::Data(text.as_str().into());
        let numbers = || arguments.iter().map(|value| value.data()?.as_f64()).collect::<Option<Vec<_>>>();
        Some(match (name, first.plain()) {
            ("Object.freeze", Value::Record(_)) => first.clone().typed(self.narrow_type(first, at)),
            ("Object.freeze", Value::List(_)) => first.clone(),
            ("Array.from", list @ Value::List(_)) if arguments.len() == 1 => list.clone(),
            // A set is only ever spread, so a list can stand for it. Its own type has no JSON form.
            ("Set", Value::List(_)) => first.clone().typed(at.not_json("Set", "use an array")),
            ("Object.keys", Value::Record(fields)) => Value::List(fields.keys().map(text).collect()),
            ("Object.values", Value::Record(_)) => Value::List(first.elements()?.into()),
            ("Object.entries", Value::Record(fields)) => Value::List(
                fields
                    .iter()
                    .map(|(key, field)| Value::List([text(key), field.value.clone()].into()))
                    .collect(),
            ),
            ("Object.fromEntries", Value::List(pairs)) => {
                let entry = |pair: &Value<'a>| match &pair.elements()?[..] {
                    [key, value] => Some((plain_text(key.data()?), value.clone())),
                    _ => None,
                };
                Value::record(pairs.iter().map(entry).collect::<Option<Vec<_>>>()?.into_iter(), at)
            }
            ("RegExp", Value::Data(Json::String(pattern)) | Value::Pattern(pattern)) => {
                let flags = arguments.get(1).map_or(Some(""), |flags| flags.data()?.as_str())?;
                Value::Pattern(patterns::portable(pattern, flags))
            }
            ("String", Value::Data(value)) => text(&plain_text(value)),
            ("Math.pow", Value::Data(base)) => {
                Value::Data(constants::apply("**", base, arguments.get(1)?.data()?)?)
            }
            ("Math.min", _) => Value::Data(number(numbers()?.into_iter().reduce(f64::min)?)?),
            ("Math.max", _) => Value::Data(number(numbers()?.into_iter().reduce(f64::max)?)?),
            ("Math.floor", Value::Data(value)) => Value::Data(number(value.as_f64()?.floor())?),
            _ => return None,
        })
    }

    /// The elements of those values that are lists, and the others as they are.
    fn flattened(&self, values: &[Value<'a>]) -> Option<Vec<Value<'a>>> {
        let parts = values.iter().map(|value| match value.plain() {
            Value::List(items) => self.definitions.spend(items.len()).then(|| items.to_vec()),
            Value::Unknown(_) | Value::Owner(_) => None,
            _ => Some(vec![value.clone()]),
        });
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    }

    pub(super) fn method(&self, owner: &Value<'a>, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let text = || owner.data()?.as_str();
        let items = || owner.elements().filter(|items| self.definitions.spend(items.len()));
        let applied = |(index, item): (usize, &Value<'a>)| {
            self.apply(arguments.first()?, &[item.clone(), Value::Data(index.into())])
        };
        let first = || arguments.first()?.data();
        Some(match name {
            "map" => Value::List(items()?.iter().enumerate().map(applied).collect::<Option<_>>()?),
            "filter" => {
                let items = items()?;
                let kept =
                    items.iter().enumerate().map(|it| Some(applied(it)?.is_truthy()?.then(|| it.1.clone())));
                Value::List(kept.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
            }
            "slice" => {
                let bound = |index| {
                    arguments.get(index).map_or(Some(None), |it: &Value<'a>| it.data()?.as_i64().map(Some))
                };
                Value::List(constants::slice(&items()?, bound(0)?, bound(1)?).into())
            }
            "includes" | "has" => {
                let items = items()?.iter().map(|item| item.data().cloned()).collect::<Option<Vec<_>>>()?;
                Value::Data(items.contains(first()?).into())
            }
            "startsWith" => Value::Data(text()?.starts_with(first()?.as_str()?).into()),
            "split" => {
                let parts = text()?.split(first()?.as_str().filter(|separator| !separator.is_empty())?);
                Value::List(parts.map(|part| Value::Data(part.into())).collect())
            }
            "concat" => Value::List([items()?, self.flattened(arguments)?].concat().into()),
            "flat" if arguments.is_empty() => Value::List(self.flattened(&items()?)?.into()),
            "join" => {
                let parts =
                    items()?.iter().map(|item| item.data().map(plain_text)).collect::<Option<Vec<_>>>()?;
                let separator =
                    arguments.first().map_or(Some(","), |separator| separator.data()?.as_str())?;
                let fits = parts.len() * separator.len() <= constants::MAX_LENGTH;
                Value::Data(constants::text(fits.then(|| parts.join(separator))?)?)
            }
            "toUpperCase" => Value::Data(text()?.to_uppercase().into()),
            "toLowerCase" => Value::Data(text()?.to_lowercase().into()),
            "trim" => Value::Data(text()?.trim().into()),
            _ => return None,
        })
    }
}

pub(super) fn global_constant(owner: &str, name: &str) -> Option<Json> {
    const SAFE: i64 = (1 << 53) - 1;
    match (owner, name) {
        ("Number", "MAX_SAFE_INTEGER") => Some(SAFE.into()),
        ("Number", "MIN_SAFE_INTEGER") => Some((-SAFE).into()),
        ("Number", "MAX_VALUE" | "POSITIVE_INFINITY") => Some(f64::MAX.into()),
        ("Number", "NEGATIVE_INFINITY") => Some(f64::MIN.into()),
        ("Number", "EPSILON") => number(f64::EPSILON),
        ("Math", "PI") => number(std::f64::consts::PI),
        _ => None,
    }
}
