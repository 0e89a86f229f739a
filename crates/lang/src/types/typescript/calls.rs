//! Evaluates calls: of zod, of the few built-in functions that constants use, and of simple helpers.

use oxc::ast::ast::{Argument, CallExpression, Expression, NewExpression, Statement};
use serde_json::Value as Json;

use super::names::Symbol;
use super::value::Value;
use super::zod::{self, Call};
use super::{Scope, TypeScript};
use crate::types::model::{Origin, Type, number, plain_text};
use crate::types::{constants, patterns};

impl<'a> TypeScript<'a> {
    fn argument_values(&self, scope: &Scope<'a>, written: &'a [Argument<'a>]) -> Option<Vec<Value<'a>>> {
        let values = written.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => self.spread(scope, &spread.argument),
            _ => Some(vec![self.evaluate(scope, argument.as_expression()?)]),
        });
        Some(values.collect::<Option<Vec<_>>>()?.concat())
    }

    pub(super) fn call(&self, scope: &Scope<'a>, written: &'a CallExpression<'a>) -> Option<Value<'a>> {
        let arguments = self.argument_values(scope, &written.arguments)?;
        let call =
            |name, span| Call { name, arguments: &arguments, side: scope.side, origin: scope.origin(span) };
        let callee = match &written.callee {
            Expression::StaticMemberExpression(member) => {
                let (owner, name) = (self.evaluate(scope, &member.object), member.property.name.as_str());
                match owner.plain() {
                    Value::Schema(schema) => {
                        return Some(self.schema_method(schema, &call(name, member.property.span)));
                    }
                    Value::Unknown(_) => return Some(owner.plain().clone()),
                    Value::List(_) | Value::Data(_) => return self.method(&owner, name, &arguments),
                    _ => self.property(scope, owner, name, member.span),
                }
            }
            callee => self.evaluate(scope, callee),
        };
        match callee.plain() {
            Value::Owner(Symbol::External("", name)) => {
                self.global(name, &arguments, &scope.origin(written.span))
            }
            Value::Owner(Symbol::External(package, path)) => Some(match zod::name(package, path)? {
                "custom" if let Some(ty) = self.arguments(scope, written.type_arguments.as_deref()).pop() => {
                    Value::Schema(ty)
                }
                name => self.constructor(package, &call(name, written.span)),
            }),
            _ => self.apply(&callee, &arguments),
        }
    }

    pub(super) fn constructed(&self, scope: &Scope<'a>, written: &'a NewExpression<'a>) -> Option<Value<'a>> {
        let arguments = self.argument_values(scope, &written.arguments)?;
        match written.callee.get_identifier_reference()?.name.as_str() {
            "Date" => Some(scope.unknown(written.span).typed(Type::formatted("date-time"))),
            name @ "RegExp" => self.global(name, &arguments, &scope.origin(written.span)),
            _ => None,
        }
    }

    /// Calls a function whose body only declares constants and returns.
    pub(super) fn apply(&self, function: &Value<'a>, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let Value::Function(function) = function.plain() else { return None };
        let (mut scope, callable) = (function.0.clone(), function.1);
        for (index, parameter) in callable.parameters.items.iter().enumerate() {
            let default = || parameter.initializer.as_deref().map(|default| self.evaluate(&scope, default));
            let value = arguments.get(index).cloned().or_else(default).unwrap_or(Value::Undefined);
            self.destructure(&mut scope, &parameter.pattern, value);
        }
        if let Some(rest) = &callable.parameters.rest {
            let left = arguments.get(callable.parameters.items.len()..).unwrap_or_default();
            self.destructure(&mut scope, &rest.rest.argument, Value::List(left.into()));
        }
        let mut result = callable.result;
        for statement in callable.statements {
            let Statement::VariableDeclaration(constants) = statement else {
                result =
                    if let Statement::ReturnStatement(it) = statement { it.argument.as_ref() } else { None };
                break;
            };
            for constant in &constants.declarations {
                let value = self.evaluate(&scope, constant.init.as_ref()?);
                self.destructure(&mut scope, &constant.id, value);
            }
        }
        let value =
            result.map_or_else(|| scope.unknown(callable.span), |result| self.evaluate(&scope, result));
        let returns = callable.returns.map(|returns| self.lazy(&scope, &returns.type_annotation, ""));
        Some(returns.map_or(value.clone(), |returns| value.typed(returns)))
    }

    fn global(&self, name: &str, arguments: &[Value<'a>], at: &Origin) -> Option<Value<'a>> {
        let first = arguments.first()?;
        let text = |text: &String| Value::Data(text.as_str().into());
        let numbers = || arguments.iter().map(|value| value.data()?.as_f64()).collect::<Option<Vec<_>>>();
        Some(match (name, first.plain()) {
            ("Object.freeze", Value::Record(_)) => first.clone().typed(self.narrow_type(first, at)),
            ("Object.freeze" | "Array.from", Value::List(_)) if arguments.len() == 1 => first.clone(),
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

    fn method(&self, owner: &Value<'a>, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let text = || owner.data()?.as_str();
        let items = || owner.elements().filter(|items| self.definitions.spend(items.len()));
        Some(match name {
            "map" => {
                let mapped = |(index, item): (usize, Value<'a>)| {
                    self.apply(arguments.first()?, &[item, Value::Data(index.into())])
                };
                Value::List(items()?.into_iter().enumerate().map(mapped).collect::<Option<_>>()?)
            }
            "concat" => {
                let more =
                    arguments.iter().flat_map(|more| more.elements().unwrap_or_else(|| vec![more.clone()]));
                Value::List(items()?.into_iter().chain(more).collect())
            }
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
