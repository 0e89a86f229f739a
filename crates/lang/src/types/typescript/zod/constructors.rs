//! The functions on `z` that make a schema.

use std::rc::Rc;

use super::{Call, checks};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Object, Others, Property, Tuple, Type};
use crate::types::typescript::TypeScript;
use crate::types::typescript::value::Value;

impl<'a> TypeScript<'a> {
    pub(in super::super) fn constructor(&self, package: &str, call: &Call<'_, 'a>) -> Value<'a> {
        if let Some(schema) = scalar(call).or_else(|| self.compound(call, package.ends_with("/v3"))) {
            return Value::Schema(schema);
        }
        // Zod Mini has a function for each method: `z.optional(schema)`, `schema.check(z.minLength(1))`.
        match call.arguments.split_first() {
            Some((Value::Schema(schema), arguments)) => {
                self.schema_method(schema, &Call { arguments, origin: call.origin.clone(), ..*call })
            }
            _ => Value::Check(Rc::new((call.name.to_owned(), call.arguments.to_vec()))),
        }
    }

    fn compound(&self, call: &Call<'_, 'a>, is_version_3: bool) -> Option<Type> {
        let first = || call.arguments.first().cloned().unwrap_or(Value::Undefined);
        let or_unreadable = |schema: Option<Type>| schema.unwrap_or_else(|| call.unreadable());
        Some(match call.name {
            "any" | "unknown" if is_version_3 => Type::from(Kind::Any).or(Kind::Absent),
            "any" | "unknown" | "json" => Kind::Any.into(),
            "literal" => match first() {
                Value::Undefined => Kind::Absent.into(),
                value => or_unreadable(value.data().cloned().map(Type::literal).or_else(|| value.choices())),
            },
            "enum" | "nativeEnum" => or_unreadable(first().choices()),
            "array" => Type::array(call.schema(0)),
            "object" | "strictObject" | "looseObject" => call.shape(0).map_or_else(
                |fault| fault,
                |object| Object { others: others(call.name.trim_end_matches("Object")), ..object }.into(),
            ),
            "union" | "xor" => or_unreadable(call.schemas(0).map(Type::union)),
            "discriminatedUnion" => or_unreadable(call.schemas(1).map(Type::union)),
            "tuple" => or_unreadable(call.schemas(0).map(|items| {
                let is_required =
                    |item: &Type| self.alternatives(item).iter().all(|shape| shape.kind != Kind::Absent);
                let required = items.iter().rposition(is_required).map_or(0, |last| last + 1);
                let rest = call.has_schema(1).then(|| call.schema(1));
                let items = items.iter().map(|item| self.without(item, &[Kind::Absent])).collect();
                Tuple { items, required, rest }.into()
            })),
            "record" | "partialRecord" | "looseRecord" if call.has_schema(1) => {
                self.zod_record(call, is_version_3 || call.name == "partialRecord")
            }
            "record" => Type::map(Kind::String.into(), call.schema(0)),
            "lazy" => self.lazy_schema(first(), "", call.origin.clone()),
            "preprocess" => call.schema(1),
            "promise" => call.schema(0),
            "codec" => call.schema(usize::from(!call.is_input())),
            "transform" if call.is_input() => Kind::Any.into(),
            "transform" => self.transformed(call),
            "templateLiteral" => or_unreadable(first().elements().map(|parts| {
                let part = |part: &Value<'a>| {
                    part.data().cloned().map_or_else(|| super::as_schema(part, &call.origin), Type::literal)
                };
                self.joined(parts.iter().map(part).collect())
            })),
            _ => return None,
        })
    }

    /// Keys from an enum make a closed object, which in version 4 must have them all.
    fn zod_record(&self, call: &Call<'_, 'a>, is_partial: bool) -> Type {
        let mut record = self.record(&call.schema(0), |_| call.schema(1));
        if let Kind::Object(object) = &mut record.kind
            && object.others == Others::Ignored
        {
            let properties =
                object.properties.iter().map(|it| Property { optional: is_partial, ..it.clone() });
            *object = Rc::new(Object { properties: properties.collect(), others: Others::Refused });
        }
        record
    }
}

/// What a word of zod's says about undeclared properties.
pub(super) fn others(mode: &str) -> Others {
    match mode {
        "strict" => Others::Refused,
        "loose" | "passthrough" => Others::of(Kind::Any.into()),
        _ => Others::Ignored,
    }
}

fn scalar(call: &Call<'_, '_>) -> Option<Type> {
    let integer = Type::from(Kind::Integer);
    let name = call.name.trim_start_matches("coerce.").trim_start_matches("iso.");
    Some(match name {
        "string" => Kind::String.into(),
        "number" | "float32" | "float64" => Kind::Number.into(),
        "int" => integer,
        "int32" => integer.with("minimum", i32::MIN).with("maximum", i32::MAX),
        "uint32" => integer.with("minimum", 0).with("maximum", u32::MAX),
        "boolean" => Kind::Boolean.into(),
        "stringbool" => if call.is_input() { Kind::String } else { Kind::Boolean }.into(),
        "null" => Kind::Null.into(),
        "undefined" | "void" => Kind::Absent.into(),
        "never" => Kind::Never.into(),
        "date" if call.name == "date" && call.is_input() => {
            call.origin.not_json("z.date()", "use `z.coerce.date()` or `z.iso.datetime()`")
        }
        "date" if call.name != "iso.date" => Type::formatted("date-time"),
        "bigint" if call.name != "bigint" && call.is_input() => integer,
        "bigint" | "int64" | "uint64" | "nan" | "symbol" | "map" | "set" | "file" | "function"
        | "instanceof" | "custom" => call
            .origin
            .not_json(&format!("z.{name}()"), "use a schema of strings, numbers, arrays or objects"),
        "stringFormat" => match call.arguments.get(1) {
            Some(Value::Pattern(pattern)) => Type::from(Kind::String).with("pattern", pattern.as_str()),
            _ => Kind::String.into(),
        },
        _ => return checks::formatted(Kind::String.into(), name, call.arguments.first()),
    })
}
