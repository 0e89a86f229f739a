//! Sees through a function that only returns a type or a field: `def short(n): return Field(max_length=n)`.

use ruff_python_ast::{Expr, ExprCall, Parameters, Stmt};

use super::names::Symbol;
use super::{Python, Scope, docstring};

pub(super) struct Helper<'a> {
    pub home: Scope<'a>,
    pub returned: &'a Expr,
    parameters: &'a Parameters,
}

impl<'a> Python<'a> {
    /// The function that a call runs, if its body is one `return`.
    pub(super) fn helper(&self, scope: &Scope<'a>, call: &ExprCall) -> Option<Helper<'a>> {
        let Symbol::Function(home, function) = self.resolve(scope, &call.func)? else { return None };
        let start = usize::from(docstring(function.body.first()).is_some());
        let [Stmt::Return(result)] = &function.body[start..] else { return None };
        Some(Helper { home, returned: result.value.as_deref()?, parameters: &function.parameters })
    }

    /// The scope in which a helper's result is read. There is none unless each argument is a constant.
    pub(super) fn entered(
        &self,
        scope: &Scope<'a>,
        call: &ExprCall,
        helper: &Helper<'a>,
    ) -> Option<Scope<'a>> {
        let is_spread = call.arguments.keywords.iter().any(|keyword| keyword.arg.is_none());
        if is_spread || helper.parameters.vararg.is_some() || helper.parameters.kwarg.is_some() {
            return None;
        }
        let mut inner = helper.home.clone();
        for (position, parameter) in helper.parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name().as_str();
            let value = match call.arguments.find_argument_value(name, position) {
                Some(given) => self.constant(scope, given)?,
                None => self.constant(&helper.home, parameter.default.as_deref()?)?,
            };
            inner.locals.push((name.into(), value.into()));
        }
        Some(inner)
    }
}
