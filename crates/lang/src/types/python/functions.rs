//! Follows calls of the user's small functions, which compute a constant or make a type or a field.

use ruff_python_ast::{Expr, ExprCall, Parameters, Stmt, StmtFunctionDef};
use serde_json::Value;

use super::arguments::{Argument, POSITIONAL, UNKNOWN};
use super::names::Symbol;
use super::{Python, Scope, builtins, docstring};
use crate::types::definitions::Lowering;

/// A `def` or a lambda.
pub(super) struct Function<'a, 'e> {
    home: Scope<'a>,
    parameters: &'e Parameters,
    statements: &'e [Stmt],
    /// The body of a lambda.
    result: Option<&'e Expr>,
}

impl<'a, 'e> Function<'a, 'e> {
    pub(super) fn new(home: Scope<'a>, function: &'e StmtFunctionDef) -> Self {
        Self { home, parameters: &function.parameters, statements: &function.body, result: None }
    }

    /// What each parameter is given, by its name, and then the keywords that none of them takes.
    fn matched(&self, arguments: Vec<Argument<'a, 'e>>) -> Option<[Vec<Argument<'a, 'e>>; 2]> {
        let (positional, mut keywords): (Vec<_>, Vec<_>) =
            arguments.into_iter().partition(|(name, ..)| name == POSITIONAL);
        if keywords.iter().any(|(name, ..)| name == UNKNOWN) {
            return None;
        }
        let mut positional = positional.into_iter();
        let named = self.parameters.iter_non_variadic_params().map(|parameter| {
            let name = parameter.name().as_str();
            let given = positional.next().or_else(|| keywords.extract_if(.., |it| it.0 == name).last());
            let (scope, value) = match given {
                Some((_, scope, value)) => (scope, value),
                None => (self.home.clone(), parameter.default.as_deref()?),
            };
            Some((name.to_owned(), scope, value))
        });
        Some([named.collect::<Option<_>>()?, keywords])
    }
}

impl<'a: 'e, 'e> Python<'a> {
    pub(super) fn function_at(&self, scope: &Scope<'a>, callee: &'e Expr) -> Option<Function<'a, 'e>> {
        if let (home, Expr::Lambda(lambda)) = self.followed(scope, callee) {
            let parameters = lambda.parameters.as_deref()?;
            return Some(Function { home, parameters, statements: &[], result: Some(&lambda.body) });
        }
        let Symbol::Function(home, function) = self.resolve(scope, callee)? else { return None };
        Some(Function::new(home, function))
    }

    /// The constant that a function returns.
    pub(super) fn run(&self, function: &Function<'a, 'e>, arguments: Vec<Value>) -> Option<Value> {
        let (scope, result) = self.returned(function, arguments.into_iter().map(Some))?;
        self.constant(&scope, result)
    }

    /// The expression that a call of the user's own function returns.
    pub(super) fn returned_by(&self, scope: &Scope<'a>, call: &'e ExprCall) -> Option<(Scope<'a>, &'e Expr)> {
        let function = self.function_at(scope, &call.func)?;
        let [named, _] = function.matched(self.call_arguments(scope, call))?;
        self.returned(&function, named.iter().map(|(_, scope, value)| self.constant(scope, value)))
    }

    /// The library's function that a call comes down to, through helpers and `partial`, and what it is given.
    pub(super) fn library_call(
        &self,
        scope: &Scope<'a>,
        callee: &'e Expr,
        arguments: Vec<Argument<'a, 'e>>,
    ) -> Option<(String, Vec<Argument<'a, 'e>>)> {
        // A helper may hand its keywords on twice, and so double them again and again.
        if !self.definitions.spend(arguments.len()) {
            return None;
        }
        if let Some(name) = self.library_name(scope, callee) {
            return Some((name, arguments));
        }
        if let (home, Expr::Call(made)) = self.followed(scope, callee) {
            self.library_name(&home, &made.func).filter(|name| name == "partial")?;
            let mut all = self.call_arguments(&home, made).into_iter().chain(arguments);
            let (_, home, target) = all.next()?;
            return self.nested(|| self.library_call(&home, target, all.collect()))?;
        }
        let function = self.function_at(scope, callee)?;
        let [named, others] = function.matched(arguments)?;
        let values = named.iter().map(|(_, scope, value)| self.constant(scope, value));
        let (inner, result) = self.returned(&function, values)?;
        let (inner, Expr::Call(made)) = self.followed(&inner, result) else { return None };
        // What is not a constant, such as `...` or `list`, can still be handed on as it is.
        let handed_on = |(option, scope, value): Argument<'a, 'e>| {
            let name = value.as_name_expr().map_or("", |name| name.id.as_str());
            let gathers = function.parameters.kwarg.as_ref().is_some_and(|rest| &rest.name == name);
            match named.iter().find(|(known, ..)| known == name) {
                _ if scope.local(name) != Some(&None) => vec![(option, scope, value)],
                Some((_, scope, value)) => vec![(option, scope.clone(), *value)],
                None if gathers && option == UNKNOWN => others.clone(),
                None => vec![(option, scope, value)],
            }
        };
        let arguments = self.call_arguments(&inner, made).into_iter().flat_map(handed_on).collect();
        self.nested(|| self.library_call(&inner, &made.func, arguments))?
    }

    fn returned(
        &self,
        function: &Function<'a, 'e>,
        mut values: impl Iterator<Item = Option<Value>>,
    ) -> Option<(Scope<'a>, &'e Expr)> {
        let mut scope = function.home.clone();
        for parameter in function.parameters {
            let default = || self.constant(&function.home, parameter.default()?);
            let value = if parameter.is_variadic() { None } else { values.next().unwrap_or_else(default) };
            scope.locals.push((parameter.name().as_str().into(), value.map(Into::into)));
        }
        let result = self.step_through(&mut scope, function.statements)?.or(function.result)?;
        Some((scope, result))
    }

    /// Runs assignments and branches up to a `return`, if there is one. Any other statement gives up.
    fn step_through(&self, scope: &mut Scope<'a>, body: &'e [Stmt]) -> Option<Option<&'e Expr>> {
        for statement in body {
            match statement {
                Stmt::Return(result) => return result.value.as_deref().map(Some),
                Stmt::Assign(assignment) => {
                    let value = self.constant(scope, &assignment.value)?;
                    assign(scope, assignment.targets.first()?, value)?;
                }
                Stmt::If(first) => {
                    let later = first.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body));
                    for (test, body) in [(Some(&*first.test), &first.body)].into_iter().chain(later) {
                        if test.map_or(Some(true), |test| self.holds(scope, test))? {
                            match self.nested(|| self.step_through(scope, body))?? {
                                None => break,
                                result => return Some(result),
                            }
                        }
                    }
                }
                _ if docstring(Some(statement)).is_some() => {}
                _ => return None,
            }
        }
        Some(None)
    }
}

pub(super) fn assign(scope: &mut Scope<'_>, target: &Expr, value: Value) -> Option<()> {
    let Expr::Tuple(targets) = target else {
        scope.locals.push((target.as_name_expr()?.id.as_str().into(), Some(value.into())));
        return Some(());
    };
    let mut values = builtins::iterate(value)?.into_iter();
    targets.elts.iter().try_for_each(|target| match target {
        Expr::Starred(rest) => assign(scope, &rest.value, values.by_ref().collect()),
        _ => assign(scope, target, values.next()?),
    })
}
