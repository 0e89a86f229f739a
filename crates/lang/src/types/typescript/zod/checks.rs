//! The methods that narrow a string, a number or an array.

use super::Call;
use crate::types::definitions::Lowering;
use crate::types::keywords::{MAX_SIZE, MIN_SIZE};
use crate::types::model::{Kind, Type};
use crate::types::patterns::escape;
use crate::types::typescript::TypeScript;
use crate::types::typescript::value::Value;

impl<'a> TypeScript<'a> {
    /// There is no result if the method is not a check.
    pub(super) fn checked(&self, schema: Type, call: &Call<'_, 'a>) -> Option<Type> {
        let bound = |keywords: &[&str]| match call.data(0).filter(|bound| bound.is_number()) {
            Some(bound) if bound.as_f64().is_some_and(|bound| bound.abs() == f64::MAX) => schema.clone(),
            Some(bound) => keywords.iter().fold(schema.clone(), |ty, keyword| ty.and(keyword, bound.clone())),
            // JSON Schema cannot bound a date, which it sees as a string.
            None if self.expand(&schema).keywords.get("format") == Some(&"date-time".into()) => {
                schema.clone()
            }
            None => call.unreadable(),
        };
        let text = |before: &str, after: &str| match call.data(0).and_then(|text| text.as_str()) {
            Some(text) => schema.clone().and("pattern", [before, &escape(text), after].concat()),
            None => call.unreadable(),
        };
        Some(match call.name {
            // Each of the two keywords applies to its own kind of value.
            "min" => bound(&["minimum", MIN_SIZE]),
            "max" => bound(&["maximum", MAX_SIZE]),
            "gte" | "minimum" => bound(&["minimum"]),
            "lte" | "maximum" => bound(&["maximum"]),
            "gt" => bound(&["exclusiveMinimum"]),
            "lt" => bound(&["exclusiveMaximum"]),
            "multipleOf" | "step" => bound(&["multipleOf"]),
            "minLength" | "minSize" => bound(&[MIN_SIZE]),
            "maxLength" | "maxSize" => bound(&[MAX_SIZE]),
            "length" | "size" => bound(&[MIN_SIZE, MAX_SIZE]),
            "nonempty" => schema.and(MIN_SIZE, 1),
            "positive" => schema.and("exclusiveMinimum", 0),
            "negative" => schema.and("exclusiveMaximum", 0),
            "nonnegative" => schema.and("minimum", 0),
            "nonpositive" => schema.and("maximum", 0),
            "int" | "safe" => match self.expand(&schema) {
                Type { kind: Kind::Number, keywords } => Type { kind: Kind::Integer, keywords },
                other => other,
            },
            "regex" => match call.arguments.first().map(Value::plain) {
                Some(Value::Pattern(pattern)) => schema.and("pattern", pattern.as_str()),
                _ => call.unreadable(),
            },
            "startsWith" => text("^", ""),
            "endsWith" => text("", "$"),
            "includes" => text("", ""),
            "lowercase" => schema.and("pattern", "^[^A-Z]*$"),
            "uppercase" => schema.and("pattern", "^[^a-z]*$"),
            name => return formatted(schema, name, call.arguments.first()),
        })
    }
}

/// A string in a named format. One that JSON Schema has no name for gets a pattern, if a short one is exact.
pub(super) fn formatted(text: Type, name: &str, options: Option<&Value<'_>>) -> Option<Type> {
    let option = |name| options.and_then(|options| options.get(name));
    if let Some(Value::Pattern(pattern)) = option("pattern").filter(|_| name == "email") {
        return Some(text.and("pattern", pattern.as_str()));
    }
    let pattern = match name {
        "datetime" if option("local").and_then(Value::data) == Some(&true.into()) => {
            r"^\d{4}-\d\d-\d\dT\d\d:\d\d"
        }
        "datetime" => return Some(text.with("format", "date-time")),
        "url" | "httpUrl" => return Some(text.with("format", "uri")),
        "uuid" | "guid" | "uuidv4" | "uuidv6" | "uuidv7" => return Some(text.with("format", "uuid")),
        "email" | "date" | "duration" | "hostname" | "ipv4" | "ipv6" => {
            return Some(text.with("format", name));
        }
        "time" => r"^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?$",
        "nanoid" => "^[A-Za-z0-9_-]{21}$",
        "cuid2" => "^[0-9a-z]+$",
        "ulid" => "^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$",
        "ksuid" => "^[A-Za-z0-9]{27}$",
        "xid" => "^[0-9a-vA-V]{20}$",
        "hex" | "hash" => "^[0-9a-fA-F]*$",
        "base64" => "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$",
        "base64url" => "^[A-Za-z0-9_-]*$",
        "e164" => r"^\+[1-9]\d{6,14}$",
        "cuid" | "emoji" | "jwt" | "ip" | "cidr" | "cidrv4" | "cidrv6" | "mac" => return Some(text),
        _ => return None,
    };
    // A hash may be in another encoding than hexadecimal.
    Some(if option("enc").is_some() { text } else { text.and("pattern", pattern) })
}
