//! The methods that make one schema from another.

use serde_json::Value as Json;

use super::Call;
use super::constructors::others;
use crate::types::definitions::Lowering;
use crate::types::intersect::intersect;
use crate::types::keywords::is_assertion;
use crate::types::model::{Kind, Object, Others, Property, Tuple, Type};
use crate::types::typescript::TypeScript;
use crate::types::typescript::names::Symbol;
use crate::types::typescript::value::Value;

/// Methods that JSON Schema cannot express, or that change no value's validity.
const NEUTRAL: [&str; 9] =
    ["refine", "superRefine", "brand", "readonly", "register", "clone", "finite", "innerType", "sourceType"];

impl<'a> TypeScript<'a> {
    pub(in super::super) fn schema_method(&self, schema: &Type, call: &Call<'_, 'a>) -> Value<'a> {
        match call.name {
            "parse" => {
                return Value::Unknown(call.origin.not_constant("what `parse` returns"))
                    .typed(schema.clone());
            }
            "apply"
                if let Some(value) = call
                    .arguments
                    .first()
                    .and_then(|it| self.apply(it, &[Value::Schema(schema.clone())])) =>
            {
                return value;
            }
            _ => {}
        }
        let known = self.wrapped(schema.clone(), call).or_else(|| self.checked(schema.clone(), call));
        Value::Schema(known.or_else(|| self.object_method(schema, call)).unwrap_or_else(|| {
            let message = format!("cannot tell what `{}` does to a zod schema", call.name);
            call.origin
                .unresolved(message, "express it with other methods, or declare the contract in `skill.yaml`")
        }))
    }

    fn wrapped(&self, schema: Type, call: &Call<'_, 'a>) -> Option<Type> {
        let stripped = |kinds: &'static [Kind]| {
            let schema = schema.clone();
            self.defer("", None, move |it| it.without(&schema, kinds))
        };
        Some(match call.name {
            name if NEUTRAL.contains(&name) => schema,
            "optional" | "exactOptional" => schema.or(Kind::Absent),
            "nullable" => schema.or(Kind::Null),
            "nullish" => Type::union([schema, Kind::Null.into(), Kind::Absent.into()]),
            "default" | "_default" | "prefault" | "catch" if call.is_input() => {
                let given =
                    call.arguments.first().map(|it| self.apply(it, &[]).unwrap_or_else(|| it.clone()));
                let default = given.and_then(|it| self.json(&it)).filter(|default| !default.is_null());
                default.into_iter().fold(schema.or(Kind::Absent), |ty, default| ty.with("default", default))
            }
            "catch" => schema,
            "default" | "_default" | "prefault" | "nonoptional" | "removeDefault" => {
                stripped(&[Kind::Absent])
            }
            "unwrap" => match self.expand(&schema).kind {
                Kind::Array(item) => Type::clone(&item),
                Kind::Union(members) => members[0].clone(),
                _ => schema,
            },
            "array" => Type::array(schema),
            "or" => Type::union([schema, call.schema(0)]),
            "and" | "intersection" => {
                let other = call.schema(0);
                self.defer("", None, move |it| intersect(it, &schema, &other))
            }
            "describe" => schema.described(call.data(0).and_then(Json::as_str).map(str::to_owned)),
            "meta" | "openapi" => {
                let Some(Value::Record(entries)) = call.arguments.first().map(Value::plain) else {
                    return Some(schema);
                };
                entries.iter().fold(schema, |ty, (keyword, entry)| {
                    match (keyword.as_str(), self.json(&entry.value)) {
                        ("title" | "description" | "examples" | "deprecated", Some(value)) => {
                            ty.with(keyword, value)
                        }
                        (_, Some(value)) if is_assertion(keyword) => ty.and(keyword, value),
                        _ => ty,
                    }
                })
            }
            // Behind a reference, a value that has been changed is safe from what `pipe` does next.
            "transform" if call.is_input() => self.defer("", None, move |_| schema),
            "trim" | "toLowerCase" | "toUpperCase" | "normalize" | "slugify" | "overwrite" => {
                self.defer("", None, move |_| schema)
            }
            "transform" => self.transformed(call),
            "pipe" if call.is_input() && schema.kind == Kind::Any => call.schema(0).under(&schema.keywords),
            "pipe" if call.is_input() => {
                let is_unchanged = matches!(schema.kind, Kind::String | Kind::Number | Kind::Integer);
                let both = is_unchanged.then(|| intersect(self, &schema, &call.schema(0)));
                both.filter(|both| both.kind != Kind::Never && !both.is_unresolved()).unwrap_or(schema)
            }
            "pipe" => call.schema(0),
            "check" | "with" => call.arguments.iter().fold(schema, |ty, check| match check {
                Value::Check(check) => {
                    let call =
                        Call { name: &check.0, arguments: &check.1, origin: call.origin.clone(), ..*call };
                    self.wrapped(ty.clone(), &call).or_else(|| self.checked(ty.clone(), &call)).unwrap_or(ty)
                }
                Value::Schema(other) => intersect(self, &ty, other),
                _ => ty,
            }),
            "extract" | "exclude" => {
                let Some(named) = call.arguments.first().and_then(Value::choices) else {
                    return Some(call.unreadable());
                };
                self.builtin(
                    if call.name == "extract" { "Extract" } else { "Exclude" },
                    &[schema, named],
                    &call.origin,
                )?
            }
            "rest" if let Kind::Tuple(tuple) = self.expand(&schema).kind => {
                Tuple { rest: Some(call.schema(0)), ..Tuple::clone(&tuple) }.into()
            }
            _ => return None,
        })
    }

    /// What a transform gives is known only if its function says so.
    pub(super) fn transformed(&self, call: &Call<'_, 'a>) -> Type {
        let stated = match call.arguments.first() {
            Some(Value::Function(it)) => self.returns(&it.0, &it.1, &it.0.comment(it.2)),
            Some(Value::Owner(Symbol::External("", name))) => self.builtin(name, &[], &call.origin),
            _ => None,
        };
        stated.unwrap_or_else(|| {
            let help = "give its function a return type, or follow it with `.pipe(schema)`";
            call.origin.unresolved("cannot tell what this transform returns", help)
        })
    }

    fn object_method(&self, schema: &Type, call: &Call<'_, 'a>) -> Option<Type> {
        let shape = self.expand(schema);
        let Kind::Object(object) = &shape.kind else { return shape.is_unresolved().then_some(shape) };
        let mask = call.arguments.first();
        let is_named = |property: &Property| mask.is_none_or(|mask| mask.get(&property.name).is_some());
        let with_others =
            |others| Type::from(Object { others, ..Object::clone(object) }).under(&shape.keywords);
        Some(match call.name {
            "strict" | "loose" | "passthrough" | "strip" | "nonstrict" => with_others(others(call.name)),
            "catchall" => with_others(Others::of(call.schema(0))),
            "keyof" => {
                Type::union(object.properties.iter().map(|property| Type::literal(property.name.as_str())))
            }
            "extend" | "safeExtend" | "augment" | "merge" => {
                let more = match mask {
                    Some(Value::Schema(other)) => self.as_object(other),
                    _ => call.shape(0).map(Into::into),
                };
                more.map_or_else(
                    |fault| fault,
                    |more| {
                        let mut extended = Object::clone(object);
                        self.extend(&mut extended, &more);
                        if call.name == "merge" {
                            extended.others = more.others.clone();
                        }
                        extended.into()
                    },
                )
            }
            "pick" | "omit" | "partial" | "required"
                if mask.is_some_and(|mask| mask.elements().is_none()) =>
            {
                call.unreadable()
            }
            "pick" | "omit" => {
                self.reshaped(schema, |it| (is_named(it) == (call.name == "pick")).then(|| it.clone()))
            }
            "partial" | "required" => self.reshaped(schema, |it| {
                // A property with a default is never missing once it is parsed, so it may still be left out.
                let has_default =
                    call.name == "required" && self.expand(&it.value).keywords.get("default").is_some();
                Some(if is_named(it) && !has_default {
                    self.with_presence(it, call.name == "partial")
                } else {
                    it.clone()
                })
            }),
            "deepPartial" => self.deep_partial(schema),
            _ => return None,
        })
    }

    fn deep_partial(&self, schema: &Type) -> Type {
        let inner = |ty: &Type| self.nested_type(|| self.deep_partial(ty));
        self.map_alternatives(schema, |shape| match &shape.kind {
            Kind::Array(item) => Type::array(inner(item)).under(&shape.keywords),
            _ => self.reshaped(&shape, |it| {
                Some(Property { optional: true, value: inner(&it.value), ..it.clone() })
            }),
        })
    }
}
