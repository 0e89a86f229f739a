//! Evaluates expressions, as far as constants and schemas need.

use std::rc::Rc;

use oxc::ast::ast::{
    ArrayExpressionElement, BinaryExpression, ChainElement, Expression, LogicalExpression, LogicalOperator,
    ObjectExpression, ObjectPropertyKind, PropertyKind, TSType, UnaryExpression, UnaryOperator,
};
use oxc::span::{GetSpan, Span};
use serde_json::Value as Json;

use super::callable::Callable;
use super::globals::global_constant;
use super::names::{Space, Symbol};
use super::templates::cooked;
use super::value::{Field, Record, Value};
use super::{Scope, TypeScript};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Type, number, plain_text};
use crate::types::{constants, patterns};

impl<'a> Scope<'a> {
    pub(super) fn unknown(&self, span: Span) -> Value<'a> {
        Value::Unknown(self.origin(span).not_constant("this expression"))
    }
}

impl<'a> TypeScript<'a> {
    pub(super) fn evaluate(&self, scope: &Scope<'a>, expression: &'a Expression<'a>) -> Value<'a> {
        self.nested(|| self.known(scope, expression))
            .flatten()
            .unwrap_or_else(|| scope.unknown(expression.span()))
    }

    fn known(&self, scope: &Scope<'a>, expression: &'a Expression<'a>) -> Option<Value<'a>> {
        let of = |inner| self.evaluate(scope, inner);
        let function = |callable: Callable<'a>| {
            Value::Function(Rc::new((scope.clone(), callable, expression.span().start)))
        };
        Some(match expression {
            Expression::NullLiteral(_) => Value::Data(Json::Null),
            Expression::BooleanLiteral(it) => Value::Data(it.value.into()),
            Expression::NumericLiteral(it) => Value::Data(number(it.value)?),
            Expression::StringLiteral(it) => Value::Data(it.value.as_str().into()),
            Expression::RegExpLiteral(it) => {
                Value::Pattern(patterns::portable(&it.regex.pattern.text, &it.regex.flags.to_string()))
            }
            Expression::TemplateLiteral(it) => {
                let mut parts = it.expressions.iter().map(|part| of(part).data().map(plain_text));
                let texts = it.quasis.iter().map(|text| {
                    Some(cooked(text).to_owned() + &parts.next().unwrap_or(Some(String::new()))?)
                });
                Value::Data(constants::text(texts.collect::<Option<_>>()?)?)
            }
            Expression::UnaryExpression(it) => Value::Data(self.unary(scope, it)?),
            Expression::BinaryExpression(it) => Value::Data(self.binary(scope, it)?),
            Expression::LogicalExpression(it) => self.logical(scope, it)?,
            Expression::ConditionalExpression(it) => {
                of(if of(&it.test).is_truthy()? { &it.consequent } else { &it.alternate })
            }
            Expression::Identifier(it) => self.identifier(scope, &it.name, it.span),
            Expression::ArrayExpression(it) => {
                let elements = it.elements.iter().map(|element| match element {
                    ArrayExpressionElement::SpreadElement(spread) => self.spread(scope, &spread.argument),
                    _ => Some(vec![element.as_expression().map_or(Value::Undefined, of)]),
                });
                Value::List(elements.collect::<Option<Vec<_>>>()?.concat().into())
            }
            Expression::ObjectExpression(it) => self.object(scope, it),
            Expression::StaticMemberExpression(it) => {
                self.property(scope, of(&it.object), &it.property.name, it.span)
            }
            Expression::ChainExpression(chain)
                if let ChainElement::StaticMemberExpression(it) = &chain.expression =>
            {
                self.property(scope, of(&it.object), &it.property.name, it.span)
            }
            Expression::ComputedMemberExpression(it) => {
                self.property(scope, of(&it.object), &plain_text(of(&it.expression).data()?), it.span)
            }
            Expression::CallExpression(it) => self.call(scope, it)?,
            Expression::NewExpression(it) => self.constructed(scope, it)?,
            Expression::ArrowFunctionExpression(it) => function(Callable::from(&**it)),
            Expression::FunctionExpression(it) => function(Callable::from(&**it)),
            Expression::TSAsExpression(it) => self.asserted(scope, of(&it.expression), &it.type_annotation),
            Expression::TSTypeAssertion(it) => self.asserted(scope, of(&it.expression), &it.type_annotation),
            Expression::TSSatisfiesExpression(it) => of(&it.expression),
            Expression::TSNonNullExpression(it) => of(&it.expression),
            Expression::TSInstantiationExpression(it) => of(&it.expression),
            _ => return None,
        })
    }

    pub(super) fn unary(&self, scope: &Scope<'a>, unary: &'a UnaryExpression<'a>) -> Option<Json> {
        let operand = self.evaluate(scope, &unary.argument);
        match unary.operator {
            UnaryOperator::UnaryNegation => constants::negate(operand.data()?),
            UnaryOperator::UnaryPlus => operand.data().filter(|it| it.is_number()).cloned(),
            UnaryOperator::BitwiseNot => Some((!operand.data()?.as_i64()?).into()),
            UnaryOperator::LogicalNot => Some((!operand.is_truthy()?).into()),
            _ => None,
        }
    }

    fn binary(&self, scope: &Scope<'a>, binary: &'a BinaryExpression<'a>) -> Option<Json> {
        let (left, right) = (self.evaluate(scope, &binary.left), self.evaluate(scope, &binary.right));
        match (left.plain(), binary.operator.as_str(), right.plain()) {
            (Value::Data(left), "+", Value::Data(right)) if left.is_string() || right.is_string() => {
                constants::text(plain_text(left) + &plain_text(right))
            }
            (Value::Data(left), operator @ ("===" | "!=="), Value::Data(right)) => {
                constants::apply(&operator[..2], left, right)
            }
            (Value::Data(left), operator, Value::Data(right)) => constants::apply(operator, left, right),
            (other, operator @ ("===" | "!=="), Value::Undefined) if other.is_truthy().is_some() => {
                Some((matches!(other, Value::Undefined) == (operator == "===")).into())
            }
            _ => None,
        }
    }

    fn logical(&self, scope: &Scope<'a>, logical: &'a LogicalExpression<'a>) -> Option<Value<'a>> {
        let (left, right) = (self.evaluate(scope, &logical.left), || self.evaluate(scope, &logical.right));
        let keeps_left = match (logical.operator, left.is_truthy()) {
            (LogicalOperator::And, is_truthy) => !is_truthy?,
            (LogicalOperator::Or, Some(is_truthy)) => is_truthy,
            (_, Some(_)) => !matches!(left.plain(), Value::Undefined | Value::Data(Json::Null)),
            // `process.env.NAME ?? "default"` has the type of its default, and no known value.
            (_, None) => {
                let stated = if let Value::Typed(typed) = &left {
                    Some(self.without(&typed.1, &[Kind::Null, Kind::Absent]))
                } else {
                    None
                };
                let default = self.wide_type(&right(), &scope.origin(logical.span));
                return Some(
                    scope.unknown(logical.span).typed(Type::union(stated.into_iter().chain([default]))),
                );
            }
        };
        Some(if keeps_left { left } else { right() })
    }

    pub(super) fn spread(&self, scope: &Scope<'a>, list: &'a Expression<'a>) -> Option<Vec<Value<'a>>> {
        self.evaluate(scope, list).elements().filter(|items| self.definitions.spend(items.len()))
    }

    fn asserted(&self, scope: &Scope<'a>, value: Value<'a>, ty: &'a TSType<'a>) -> Value<'a> {
        let stated = if ty.is_const_type_reference() {
            self.narrow_type(&value, &scope.origin(ty.span()))
        } else {
            self.lazy(scope, ty, "")
        };
        value.typed(stated)
    }

    fn object(&self, scope: &Scope<'a>, object: &'a ObjectExpression<'a>) -> Value<'a> {
        let mut fields = Record::default();
        for entry in &object.properties {
            match entry {
                ObjectPropertyKind::SpreadProperty(spread) => {
                    match self.evaluate(scope, &spread.argument).plain() {
                        Value::Record(more) if self.definitions.spend(more.len()) => {
                            fields.extend(Record::clone(more))
                        }
                        // This is what `...(isPaged && paging)` gives.
                        Value::Undefined | Value::Data(Json::Bool(_) | Json::Null) => {}
                        unknown @ Value::Unknown(_) => return unknown.clone(),
                        _ => return scope.unknown(spread.span),
                    }
                }
                ObjectPropertyKind::ObjectProperty(property) => {
                    let Some(name) = self.key(scope, &property.key) else {
                        return scope.unknown(property.key.span());
                    };
                    let (mut value, origin) =
                        (self.evaluate(scope, &property.value), scope.origin(property.key.span()));
                    // A getter is how a zod schema refers to itself.
                    if property.kind == PropertyKind::Get {
                        value = Value::Schema(self.lazy_schema(value, &name, origin.clone()));
                    }
                    fields.insert(
                        name,
                        Field { value, origin, description: scope.comment(property.span.start).description },
                    );
                }
            }
        }
        Value::Record(Rc::new(fields))
    }

    pub(super) fn identifier(&self, scope: &Scope<'a>, name: &str, span: Span) -> Value<'a> {
        if let Some((_, value)) = scope.locals.iter().rev().find(|(known, _)| *known == name) {
            return value.clone();
        }
        match self.lookup(&scope.block, name, Space::Values) {
            None if name == "undefined" => Value::Undefined,
            None if name == "Infinity" => Value::Data(f64::MAX.into()),
            None => Value::Owner(Symbol::External("", name.to_owned())),
            symbol => self.symbol_value(scope, symbol, span),
        }
    }

    pub(super) fn property(&self, scope: &Scope<'a>, owner: Value<'a>, name: &str, span: Span) -> Value<'a> {
        let found = match (owner.plain(), name) {
            (Value::Owner(Symbol::External("", global)), _)
                if let Some(value) = global_constant(global, name) =>
            {
                Some(Value::Data(value))
            }
            (Value::Owner(symbol), _) => {
                Some(self.symbol_value(scope, self.inside(symbol.clone(), name, Space::Values), span))
            }
            // Only `?.` reads from nothing without throwing.
            (Value::Undefined, _) => Some(Value::Undefined),
            (Value::Schema(schema), _) => self.schema_property(schema, name, &scope.origin(span)),
            (Value::List(items), "length") => Some(Value::Data(items.len().into())),
            (Value::List(items), _) => name.parse().ok().and_then(|index: usize| items.get(index).cloned()),
            (Value::Record(_), _) => Some(owner.get(name).cloned().unwrap_or(Value::Undefined)),
            (Value::Data(Json::String(text)), "length") => {
                Some(Value::Data(text.encode_utf16().count().into()))
            }
            (Value::Pattern(pattern), "source") => Some(Value::Data(pattern.as_str().into())),
            (unknown @ Value::Unknown(_), _) => Some(unknown.clone()),
            _ => None,
        };
        let found = found.unwrap_or_else(|| scope.unknown(span));
        match &owner {
            Value::Typed(typed) => {
                let (owner, key, origin) = (typed.1.clone(), Type::literal(name), scope.origin(span));
                found.typed(self.defer(name, None, move |it| it.indexed(&owner, &key, &origin)))
            }
            Value::Record(_) if matches!(found, Value::Data(_)) => {
                let ty = self.wide_type(&found, &scope.origin(span));
                found.typed(ty)
            }
            _ => found,
        }
    }
}
