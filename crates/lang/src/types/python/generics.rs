//! Binds type variables, whether `TypeVar` makes them or brackets declare them.

use ruff_python_ast::{Expr, ExprCall, TypeParam, TypeParams};

use super::names::Symbol;
use super::{Python, Scope, subscripted};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Type};

impl<'a> Python<'a> {
    /// Binds the parameters of `class Page[T]`. One without an argument is its default or its bound.
    pub(super) fn bind(
        &self,
        mut scope: Scope<'a>,
        declared: Option<&'a TypeParams>,
        arguments: &[Type],
    ) -> Scope<'a> {
        for (index, parameter) in declared.iter().flat_map(|list| list.iter()).enumerate() {
            let ty = match (parameter, arguments.get(index)) {
                (TypeParam::TypeVarTuple(_), Some(_)) => Type::tuple(arguments[index..].to_vec()),
                (_, Some(argument)) => argument.clone(),
                (TypeParam::TypeVar(variable), None) => {
                    match variable.default.as_deref().or(variable.bound.as_deref()) {
                        Some(bound) => self.any_of(&scope, super::items(bound)),
                        None => Kind::Any.into(),
                    }
                }
                (_, None) => Kind::Any.into(),
            };
            scope.variables.push((parameter.name(), ty));
        }
        scope
    }

    /// Binds the `TypeVar`s that some expressions mention, in the order in which they appear.
    pub(super) fn bind_free<'e>(
        &self,
        mut scope: Scope<'a>,
        mentions: impl IntoIterator<Item = &'e Expr>,
        arguments: &[Type],
    ) -> Scope<'a> {
        let mut variables = Vec::new();
        for expr in mentions {
            self.free_variables(&scope, expr, &mut variables);
        }
        for (index, (name, home, call)) in variables.into_iter().enumerate() {
            // A default may name an earlier variable.
            let unbound = || self.unbound(&Scope { variables: scope.variables.clone(), ..home }, call);
            let ty = arguments.get(index).cloned().unwrap_or_else(unbound);
            scope.variables.push((name, ty));
        }
        scope
    }

    fn free_variables(
        &self,
        scope: &Scope<'a>,
        expr: &Expr,
        found: &mut Vec<(&'a str, Scope<'a>, &'a ExprCall)>,
    ) {
        let parts: Vec<&Expr> = match expr {
            Expr::Subscript(_) => subscripted(expr).1.unwrap_or_default().iter().collect(),
            Expr::Tuple(tuple) => tuple.elts.iter().collect(),
            Expr::BinOp(union) => vec![&union.left, &union.right],
            Expr::Call(call) => {
                let declared = call.arguments.find_keyword("type_params").map(|keyword| &keyword.value);
                declared.into_iter().collect()
            }
            _ => {
                if let Some(Symbol::Assigned(home, name, value)) = self.resolve(scope, expr)
                    && let Some(call) = self.type_variable(&home, value)
                    && found.iter().all(|(known, ..)| *known != name)
                {
                    found.push((name, home, call));
                }
                return;
            }
        };
        parts.into_iter().for_each(|part| self.free_variables(scope, part, found));
    }

    pub(super) fn type_variable(&self, scope: &Scope<'a>, value: &'a Expr) -> Option<&'a ExprCall> {
        value.as_call_expr().filter(|call| self.library_name(scope, &call.func).as_deref() == Some("TypeVar"))
    }

    /// What a `TypeVar` stands for where nothing binds it.
    pub(super) fn unbound(&self, scope: &Scope<'a>, call: &'a ExprCall) -> Type {
        let keyword =
            |name| call.arguments.find_keyword(name).map(|keyword| std::slice::from_ref(&keyword.value));
        match keyword("default").or(keyword("bound")).or(call.arguments.args.get(1..)) {
            Some([]) | None => Kind::Any.into(),
            Some(choices) => self.any_of(scope, choices),
        }
    }

    /// A bound may name the class whose variable it bounds, so it is lowered only when it is used.
    fn any_of(&self, scope: &Scope<'a>, choices: &'a [Expr]) -> Type {
        let scope = scope.clone();
        self.defer("", None, move |python| {
            Type::union(choices.iter().map(|choice| python.lower(&scope, choice)))
        })
    }
}
