//! Lowers Python's type hints as pydantic reads and writes them.

mod annotations;
mod arguments;
mod builtins;
mod classes;
mod config;
mod enums;
mod factories;
mod fields;
mod functions;
mod generics;
mod library;
mod lineage;
mod names;
mod namespace;
mod options;
mod values;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use ruff_python_ast::{Expr, ParameterWithDefault, Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;
use serde_json::Value;
use skillquay_model::{Side, Signature};

use self::names::Symbol;
use self::namespace::Namespace;
use super::contract::{Declared, Receiver, contract, is_context};
use super::definitions::{Definitions, Lowering};
use super::docs::Docs;
use super::keywords::Keywords;
use super::model::{Kind, Origin, Type};
use crate::modules::{Module, Modules};

struct Python<'a> {
    modules: &'a Modules<'a>,
    namespaces: RefCell<FxHashMap<usize, Rc<Namespace<'a>>>>,
    definitions: Definitions<'a, Self>,
}

impl<'a> Lowering<'a> for Python<'a> {
    fn definitions(&self) -> &Definitions<'a, Self> {
        &self.definitions
    }
}

/// What gives an expression its meaning.
#[derive(Clone)]
struct Scope<'a> {
    module: &'a Module,
    file: Rc<str>,
    side: Side,
    class: Option<&'a StmtClassDef>,
    /// Type variables, and `Self`.
    variables: Vec<(&'a str, Type)>,
    /// The local variables of a function that is being followed, with their values if those are known.
    locals: Vec<(Rc<str>, Option<Rc<Value>>)>,
    /// The bounds that a model's configuration puts on every string.
    string_bounds: Keywords,
    /// The quoted annotation that an expression was parsed from.
    quoted: Option<Range<usize>>,
}

impl<'a> Scope<'a> {
    fn new(module: &'a Module, side: Side) -> Self {
        Self {
            module,
            file: module.path().into(),
            side,
            class: None,
            variables: Vec::new(),
            locals: Vec::new(),
            string_bounds: Keywords::default(),
            quoted: None,
        }
    }

    fn origin(&self, node: &impl Ranged) -> Origin {
        Origin { file: self.file.clone(), range: self.quoted.clone().unwrap_or_else(|| node.range().into()) }
    }

    fn variable(&self, name: &str) -> Option<&Type> {
        self.variables.iter().rev().find(|(known, _)| *known == name).map(|(_, ty)| ty)
    }

    fn local(&self, name: &str) -> Option<&Option<Rc<Value>>> {
        self.locals.iter().rev().find(|(known, _)| **known == *name).map(|(_, value)| value)
    }

    fn is_input(&self) -> bool {
        self.side == Side::Input
    }
}

pub(super) fn signature<'a>(
    modules: &'a Modules<'a>,
    module: &'a Module,
    function: &str,
) -> Option<Signature> {
    let python = Python { modules, namespaces: RefCell::default(), definitions: Definitions::default() };
    let (scope, function) = python.function(python.global(module, Side::Input, function)?)?;
    Some(contract(&python, python.declared(scope, function)))
}

impl<'a> Python<'a> {
    /// Sees through `execute = decorate(run)`.
    fn function(&self, symbol: Symbol<'a>) -> Option<(Scope<'a>, &'a StmtFunctionDef)> {
        match symbol {
            Symbol::Function(scope, function) => Some((scope, function)),
            Symbol::Assigned(scope, _, Expr::Call(call)) if call.arguments.len() == 1 => {
                self.nested(|| self.function(self.resolve(&scope, call.arguments.args.first()?)?))?
            }
            _ => None,
        }
    }

    fn declared(&self, scope: Scope<'a>, function: &'a StmtFunctionDef) -> Declared {
        let docs = docs_of(&function.body);
        let scope_on =
            |side| self.bind(Scope { side, ..scope.clone() }, function.type_params.as_deref(), &[]);
        let (input, output) = (scope_on(Side::Input), scope_on(Side::Output));
        let named = function.parameters.iter_non_variadic_params();
        let mut parameters: Vec<_> =
            named.map(|parameter| self.parameter(&input, parameter, &docs)).collect();
        if let Some(rest) = &function.parameters.kwarg {
            parameters.push(Receiver::Rest(match rest.annotation.as_deref() {
                Some(annotation) if self.is_unpacked(&input, annotation) => self.lower(&input, annotation),
                annotation => Type::map(Kind::String.into(), self.lower_or_any(&input, annotation)),
            }));
        }
        let returns = function.returns.as_deref().map(|returns| self.lower(&output, returns));
        Declared {
            origin: scope.origin(&function.name),
            description: docs.summary,
            parameters,
            returns: returns.map_or(Kind::Any.into(), |ty| ty.described(docs.returns)),
            input_parser: None,
        }
    }

    fn parameter(&self, scope: &Scope<'a>, parameter: &ParameterWithDefault, docs: &Docs) -> Receiver {
        let name = &parameter.parameter.name;
        if is_context(name) {
            return Receiver::Context;
        }
        let annotation = parameter.parameter.annotation.as_deref();
        let field = self.field(scope, annotation, parameter.default.as_deref());
        Receiver::Named(field.property(scope, name, docs.of(name)))
    }
}

/// The string that a statement consists of.
fn docstring(statement: Option<&Stmt>) -> Option<&str> {
    Some(statement?.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str())
}

fn docs_of(body: &[Stmt]) -> Docs {
    docstring(body.first()).map(Docs::parse).unwrap_or_default()
}

/// The items between the brackets of a subscript.
fn items(slice: &Expr) -> &[Expr] {
    slice.as_tuple_expr().map_or(std::slice::from_ref(slice), |tuple| &tuple.elts)
}

/// What is subscripted and with what. Any other expression is itself, with nothing.
fn subscripted(expr: &Expr) -> (&Expr, Option<&[Expr]>) {
    expr.as_subscript_expr()
        .map_or((expr, None), |subscript| (&subscript.value, Some(items(&subscript.slice))))
}

/// A dotted name as it is written, for messages.
fn spelling(expr: &Expr) -> String {
    match expr {
        Expr::Name(name) => name.id.to_string(),
        Expr::Attribute(attribute) => format!("{}.{}", spelling(&attribute.value), attribute.attr),
        Expr::Call(call) => format!("{}(...)", spelling(&call.func)),
        Expr::Subscript(subscript) => format!("{}[...]", spelling(&subscript.value)),
        _ => "...".to_owned(),
    }
}
