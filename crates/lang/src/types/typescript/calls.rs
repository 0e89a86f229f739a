//! Evaluates calls: of zod, of built-in functions, and of the user's simple helpers.

use oxc::ast::ast::{Argument, CallExpression, Expression, NewExpression, Statement};

use super::callable::Callable;
use super::names::Symbol;
use super::value::Value;
use super::zod::{self, Call};
use super::{Scope, TypeScript};
use crate::types::definitions::Lowering;
use crate::types::model::Type;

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
            name @ ("RegExp" | "Set") => self.global(name, &arguments, &scope.origin(written.span)),
            _ => None,
        }
    }

    pub(super) fn apply(&self, function: &Value<'a>, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let Value::Function(function) = function.plain() else { return None };
        let (scope, callable, _) = &**function;
        let value =
            self.result(scope.clone(), *callable, arguments).unwrap_or_else(|| scope.unknown(callable.span));
        let returns = callable.returns.map(|returns| self.lazy(scope, &returns.type_annotation, ""));
        Some(returns.into_iter().fold(value, Value::typed))
    }

    /// What a function returns, if its body only declares constants, branches on them and returns.
    pub(super) fn result(
        &self,
        mut scope: Scope<'a>,
        callable: Callable<'a>,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        for (index, parameter) in callable.parameters.items.iter().enumerate() {
            let default = || parameter.initializer.as_deref().map(|default| self.evaluate(&scope, default));
            let value = arguments
                .get(index)
                .filter(|it| !matches!(it, Value::Undefined))
                .cloned()
                .or_else(default)
                .unwrap_or(Value::Undefined);
            self.destructure(&mut scope, &parameter.pattern, value);
        }
        if let Some(rest) = &callable.parameters.rest {
            let left = arguments.get(callable.parameters.items.len()..).unwrap_or_default();
            self.destructure(&mut scope, &rest.rest.argument, Value::List(left.into()));
        }
        match callable.result {
            Some(result) => Some(self.evaluate(&scope, result)),
            None => self.step_through(scope, callable.statements)?,
        }
    }

    /// Runs statements up to a `return`, if there is one. A statement with any other effect gives up.
    fn step_through(&self, mut scope: Scope<'a>, body: &'a [Statement<'a>]) -> Option<Option<Value<'a>>> {
        for statement in body {
            let inner: &[Statement<'a>] = match statement {
                Statement::ReturnStatement(it) => {
                    return Some(Some(self.evaluate(&scope, it.argument.as_ref()?)));
                }
                Statement::VariableDeclaration(constants) => {
                    for constant in &constants.declarations {
                        let value = self.evaluate(&scope, constant.init.as_ref()?);
                        self.destructure(&mut scope, &constant.id, value);
                    }
                    continue;
                }
                Statement::BlockStatement(block) => &block.body,
                Statement::IfStatement(it) if self.evaluate(&scope, &it.test).is_truthy()? => {
                    std::slice::from_ref(&it.consequent)
                }
                Statement::IfStatement(it) => it.alternate.as_slice(),
                _ => return None,
            };
            if let result @ Some(_) = self.nested(|| self.step_through(scope.clone(), inner))?? {
                return Some(result);
            }
        }
        Some(None)
    }
}
