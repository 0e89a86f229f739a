//! Lists the arguments of a call and the entries of a dictionary, whose values need not be constants.

use ruff_python_ast::{Arguments, Expr, ExprCall};

use super::{Python, Scope};
use crate::types::definitions::Lowering;

/// A name, and its value with the scope that it is written in.
pub(super) type Argument<'a, 'e> = (String, Scope<'a>, &'e Expr);

/// The name of an argument that has none.
pub(super) const POSITIONAL: &str = "";
/// The name of what stands for arguments or entries that only running the code would list.
pub(super) const UNKNOWN: &str = "**";

impl<'a: 'e, 'e> Python<'a> {
    pub(super) fn call_arguments(&self, scope: &Scope<'a>, call: &'e ExprCall) -> Vec<Argument<'a, 'e>> {
        let name = |value: &Expr| if value.is_starred_expr() { UNKNOWN } else { POSITIONAL };
        let positional = call.arguments.args.iter().map(|it| (name(it).to_owned(), scope.clone(), it));
        positional.chain(self.keyword_arguments(scope, &call.arguments)).collect()
    }

    pub(super) fn keyword_arguments(
        &self,
        scope: &Scope<'a>,
        arguments: &'e Arguments,
    ) -> Vec<Argument<'a, 'e>> {
        let keywords = arguments.keywords.iter().flat_map(|keyword| match &keyword.arg {
            Some(name) => vec![(name.to_string(), scope.clone(), &keyword.value)],
            None => self.entries(scope, &keyword.value),
        });
        keywords.collect()
    }

    /// The entries of a dictionary, written as a display or as a call with keywords.
    pub(super) fn entries(&self, scope: &Scope<'a>, expr: &'e Expr) -> Vec<Argument<'a, 'e>> {
        let (scope, expr) = self.followed(scope, expr);
        let unknown = |expr| vec![(UNKNOWN.to_owned(), scope.clone(), expr)];
        let entries = || match expr {
            Expr::NoneLiteral(_) => Vec::new(),
            // The model that it is taken from sets nothing.
            Expr::Attribute(inherited) if &inherited.attr == "model_config" => Vec::new(),
            Expr::Call(call)
                if let Expr::Attribute(method) = &*call.func
                    && &method.attr == "copy" =>
            {
                self.entries(&scope, &method.value)
            }
            Expr::Call(call) => {
                match self.library_call(&scope, &call.func, self.call_arguments(&scope, call)) {
                    Some((name, arguments)) if name == "dict" || name.ends_with("ConfigDict") => {
                        let entries =
                            arguments.into_iter().flat_map(|(name, scope, value)| match name.as_str() {
                                POSITIONAL => self.entries(&scope, value),
                                _ => vec![(name, scope, value)],
                            });
                        entries.collect()
                    }
                    _ => match self.returned_by(&scope, call) {
                        Some((inner, result)) => self.entries(&inner, result),
                        None => unknown(expr),
                    },
                }
            }
            Expr::BinOp(merged) => {
                [self.entries(&scope, &merged.left), self.entries(&scope, &merged.right)].concat()
            }
            Expr::Dict(dict) => {
                let entries = dict.items.iter().flat_map(|item| match &item.key {
                    Some(key) => match self.text(&scope, key) {
                        Some(key) => vec![(key, scope.clone(), &item.value)],
                        None => unknown(key),
                    },
                    None => self.entries(&scope, &item.value),
                });
                entries.collect()
            }
            _ => unknown(expr),
        };
        self.nested(entries).unwrap_or_default()
    }
}
