//! Lists the names that the statements of a module or a class bind.

use ruff_python_ast::{ExceptHandler, Expr, Stmt, StmtImportFrom};
use rustc_hash::FxHashMap;

use super::spelling;

/// The methods that change a list, a set or a dictionary in place.
const CHANGERS: [&str; 9] =
    ["append", "extend", "insert", "add", "update", "setdefault", "remove", "discard", "pop"];

#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    Statement(&'a Stmt),
    Assigned(&'a str, &'a Expr),
    /// A value that later statements change, or that depends on a condition.
    Changed,
    Import(&'a str),
    From(&'a StmtImportFrom, &'a str),
}

#[derive(Default)]
pub(super) struct Namespace<'a> {
    pub bindings: FxHashMap<&'a str, Binding<'a>>,
    pub stars: Vec<&'a StmtImportFrom>,
}

impl<'a> Namespace<'a> {
    /// The last binding of a name wins, but the first branch of an `if` or a `try` beats the others.
    pub(super) fn collect(&mut self, body: &'a [Stmt]) {
        for statement in body {
            match statement {
                Stmt::If(branches) => {
                    let first = (!is_main_guard(&branches.test)).then_some(&branches.body);
                    for body in
                        branches.elif_else_clauses.iter().rev().map(|clause| &clause.body).chain(first)
                    {
                        let rebound = body
                            .iter()
                            .flat_map(assignments)
                            .filter(|(name, value)| is_data(value) && self.bindings.contains_key(name));
                        let rebound: Vec<_> = rebound.map(|(name, _)| (name, Binding::Changed)).collect();
                        self.collect(body);
                        self.bindings.extend(rebound);
                    }
                }
                Stmt::For(each) => self.collect(&each.body),
                Stmt::Try(attempt) => {
                    attempt
                        .handlers
                        .iter()
                        .for_each(|ExceptHandler::ExceptHandler(it)| self.collect(&it.body));
                    self.collect(&attempt.body);
                    self.collect(&attempt.orelse);
                }
                Stmt::With(with) => self.collect(&with.body),
                Stmt::Import(import) => self.bindings.extend(import.names.iter().map(|alias| {
                    let first = alias.name.split('.').next().unwrap_or_default();
                    let renamed =
                        alias.asname.as_ref().map(|name| (name.as_str(), Binding::Import(&alias.name)));
                    renamed.unwrap_or((first, Binding::Import(first)))
                })),
                Stmt::ImportFrom(import) if import.names.iter().any(|alias| &alias.name == "*") => {
                    self.stars.push(import);
                }
                Stmt::ImportFrom(import) => self.bindings.extend(import.names.iter().map(|alias| {
                    (
                        alias.asname.as_ref().unwrap_or(&alias.name).as_str(),
                        Binding::From(import, &alias.name),
                    )
                })),
                _ if let Some(name) = changed(statement) => {
                    if let Some(binding @ Binding::Assigned(..)) = self.bindings.get_mut(name.as_str()) {
                        *binding = Binding::Changed;
                    }
                }
                _ => self.bindings.extend(bindings(statement)),
            }
        }
    }
}

/// The name whose value a statement changes in place.
fn changed(statement: &Stmt) -> Option<String> {
    Some(spelling(match statement {
        Stmt::AugAssign(assign) => &assign.target,
        Stmt::Assign(assign) => &assign.targets.first()?.as_subscript_expr()?.value,
        Stmt::Expr(call) => {
            let method = call.value.as_call_expr()?.func.as_attribute_expr()?;
            CHANGERS.contains(&method.attr.as_str()).then_some(&method.value)?
        }
        _ => return None,
    }))
}

/// Branches that choose among types, such as `Alias = Any`, serve type checkers and old versions of Python.
fn is_data(value: &Expr) -> bool {
    matches!(
        value,
        Expr::NumberLiteral(_)
            | Expr::StringLiteral(_)
            | Expr::List(_)
            | Expr::Tuple(_)
            | Expr::Set(_)
            | Expr::Dict(_)
    )
}

fn is_main_guard(test: &Expr) -> bool {
    test.as_compare_expr().and_then(|test| test.left.as_name_expr()).is_some_and(|name| name.id == "__name__")
}

pub(super) fn bindings(statement: &Stmt) -> Vec<(&str, Binding<'_>)> {
    let declared = |name| vec![(name, Binding::Statement(statement))];
    match statement {
        Stmt::ClassDef(class) => declared(class.name.as_str()),
        Stmt::FunctionDef(function) => declared(function.name.as_str()),
        Stmt::TypeAlias(alias) => alias.name.as_name_expr().map_or_else(Vec::new, |name| declared(&name.id)),
        _ => {
            // `execute = cache(execute)` leaves the signature as it was.
            let is_wrapper = |name: &str, value: &Expr| {
                let wrapped =
                    value.as_call_expr().and_then(|call| call.arguments.args.first()?.as_name_expr());
                wrapped.is_some_and(|wrapped| wrapped.id == name)
            };
            let assigned =
                assignments(statement).into_iter().filter(|(name, value)| !is_wrapper(name, value));
            assigned.map(|(name, value)| (name, Binding::Assigned(name, value))).collect()
        }
    }
}

/// The names that a statement gives values to.
pub(super) fn assignments(statement: &Stmt) -> Vec<(&str, &Expr)> {
    let (targets, value) = match statement {
        Stmt::Assign(assign) => (&assign.targets[..], &*assign.value),
        Stmt::AnnAssign(assign) if let Some(value) = &assign.value => {
            (std::slice::from_ref(&*assign.target), &**value)
        }
        _ => return Vec::new(),
    };
    let pairs = targets.iter().flat_map(|target| match (target, value) {
        (Expr::Tuple(names), Expr::Tuple(values)) => names.elts.iter().zip(&values.elts).collect(),
        _ => vec![(target, value)],
    });
    pairs.filter_map(|(target, value)| Some((target.as_name_expr()?.id.as_str(), value))).collect()
}
