//! Finds what a name stands for, through assignments and imports.

use std::rc::Rc;

use ruff_python_ast::{
    ExceptHandler, Expr, Stmt, StmtClassDef, StmtFunctionDef, StmtImportFrom, StmtTypeAlias,
};
use rustc_hash::{FxHashMap, FxHashSet};
use skillquay_model::Side;

use super::{Python, Scope, library, subscripted};
use crate::modules::{Module, Resolved};
use crate::types::definitions::Lowering;

pub(super) enum Symbol<'a> {
    Class(Scope<'a>, &'a StmtClassDef),
    Function(Scope<'a>, &'a StmtFunctionDef),
    Alias(Scope<'a>, &'a StmtTypeAlias),
    /// A name and the value that it is given.
    Assigned(Scope<'a>, &'a str, &'a Expr),
    /// A member of an enumeration.
    Member(Scope<'a>, &'a StmtClassDef, String),
    Module(Resolved<'a>),
    /// Something from the standard library or a dependency, by its dotted name.
    External(String),
}

#[derive(Clone, Copy)]
enum Binding<'a> {
    Statement(&'a Stmt),
    Assigned(&'a str, &'a Expr),
    Import(&'a str),
    From(&'a StmtImportFrom, &'a str),
}

#[derive(Default)]
pub(super) struct Namespace<'a> {
    bindings: FxHashMap<&'a str, Binding<'a>>,
    stars: Vec<&'a StmtImportFrom>,
}

impl<'a> Namespace<'a> {
    /// The last binding of a name wins, but the first branch of an `if` or a `try` beats the others.
    fn collect(&mut self, body: &'a [Stmt]) {
        for statement in body {
            match statement {
                Stmt::If(branches) => {
                    branches.elif_else_clauses.iter().rev().for_each(|clause| self.collect(&clause.body));
                    if !is_main_guard(&branches.test) {
                        self.collect(&branches.body);
                    }
                }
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
                _ => self.bindings.extend(bindings(statement)),
            }
        }
    }
}

fn is_main_guard(test: &Expr) -> bool {
    test.as_compare_expr().and_then(|test| test.left.as_name_expr()).is_some_and(|name| name.id == "__name__")
}

fn bindings(statement: &Stmt) -> Vec<(&str, Binding<'_>)> {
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

impl<'a> Python<'a> {
    pub(super) fn resolve(&self, scope: &Scope<'a>, expr: &Expr) -> Option<Symbol<'a>> {
        self.nested(|| match expr {
            Expr::Name(name) => self
                .in_class(scope, &name.id, false)
                .or_else(|| self.global(scope.module, scope.side, &name.id))
                .or_else(|| self.builtin(scope.module, &name.id)),
            Expr::Attribute(attribute) => {
                self.attribute(self.resolve(scope, &attribute.value)?, scope.side, &attribute.attr)
            }
            _ => None,
        })?
    }

    /// The last part of the name of something that a library we know defines.
    pub(super) fn library_name(&self, scope: &Scope<'a>, expr: &Expr) -> Option<String> {
        let Symbol::External(path) = self.resolve(scope, expr)? else { return None };
        library::short_name(&path).map(str::to_owned)
    }

    pub(super) fn global(&self, module: &'a Module, side: Side, name: &str) -> Option<Symbol<'a>> {
        let (module, binding) = self.binding(module, name, &mut FxHashSet::default())?;
        self.symbol(Scope::new(module, side), binding)
    }

    fn namespace(&self, module: &'a Module) -> Rc<Namespace<'a>> {
        let collect = || {
            let mut namespace = Namespace::default();
            namespace.collect(module.python().unwrap_or_default());
            Rc::new(namespace)
        };
        self.namespaces.borrow_mut().entry(module.id).or_insert_with(collect).clone()
    }

    fn source(&self, module: &Module, import: &StmtImportFrom) -> Resolved<'a> {
        self.modules.python_import(module.path(), import.level, import.module.as_deref().unwrap_or_default())
    }

    fn binding(
        &self,
        module: &'a Module,
        name: &str,
        seen: &mut FxHashSet<usize>,
    ) -> Option<(&'a Module, Binding<'a>)> {
        let namespace = self.namespace(module);
        if let Some(binding) = namespace.bindings.get(name) {
            return Some((module, *binding));
        }
        let mut stars = namespace.stars.iter().rev();
        stars.find_map(|import| {
            let source = self.source(module, import).module().filter(|source| seen.insert(source.id))?;
            self.nested(|| self.binding(source, name, seen))?
        })
    }

    fn builtin(&self, module: &'a Module, name: &str) -> Option<Symbol<'a>> {
        let namespace = self.namespace(module);
        let mut starred = namespace.stars.iter().filter_map(|import| import.module.as_deref());
        let library = starred.find(|module| library::short_name(module).is_some());
        let library = library::BUILTINS.contains(&name).then_some("builtins").or(library)?;
        Some(Symbol::External(format!("{library}.{name}")))
    }

    fn symbol(&self, scope: Scope<'a>, binding: Binding<'a>) -> Option<Symbol<'a>> {
        let imported = |source, name: &str| match source {
            Resolved::Module(_) | Resolved::Namespace(_) => Symbol::Module(source),
            _ => Symbol::External(name.to_owned()),
        };
        match binding {
            Binding::Statement(Stmt::ClassDef(class)) => Some(Symbol::Class(scope, class)),
            Binding::Statement(Stmt::FunctionDef(function)) => Some(Symbol::Function(scope, function)),
            Binding::Statement(statement) => Some(Symbol::Alias(scope, statement.as_type_alias_stmt()?)),
            Binding::Assigned(name, value) => {
                self.resolve(&scope, value).or(Some(Symbol::Assigned(scope, name, value)))
            }
            Binding::Import(name) => Some(imported(self.modules.python_import(&scope.file, 0, name), name)),
            Binding::From(import, name) => {
                let source = self.source(scope.module, import);
                // In `__init__.py`, `from . import models` names a file and not itself.
                if source.module().is_some_and(|source| source.id == scope.module.id) {
                    return Some(Symbol::Module(self.modules.python_submodule(&source, name)));
                }
                let source = imported(source, import.module.as_deref().unwrap_or_default());
                self.nested(|| self.attribute(source, scope.side, name))?
            }
        }
    }

    fn attribute(&self, owner: Symbol<'a>, side: Side, name: &str) -> Option<Symbol<'a>> {
        match owner {
            Symbol::External(path) => Some(Symbol::External([&path, ".", name].concat())),
            Symbol::Module(package) => {
                package.module().and_then(|module| self.global(module, side, name)).or_else(|| {
                    let submodule = self.modules.python_submodule(&package, name);
                    matches!(submodule, Resolved::Module(_) | Resolved::Namespace(_))
                        .then_some(Symbol::Module(submodule))
                })
            }
            Symbol::Class(scope, class) => {
                let lineage = self.lineage(scope.clone(), class, &[]);
                if lineage.is_enum() {
                    return Some(Symbol::Member(scope, class, name.to_owned()));
                }
                lineage.classes.iter().rev().find_map(|(scope, _)| self.in_class(scope, name, true))
            }
            _ => None,
        }
    }

    /// A field is often named after its type, as in `date: date`, so fields count only when asked for.
    fn in_class(&self, scope: &Scope<'a>, name: &str, with_fields: bool) -> Option<Symbol<'a>> {
        let is_constant = |statement: &&Stmt| match statement {
            Stmt::AnnAssign(assign) if !with_fields => {
                let marker = super::spelling(subscripted(&assign.annotation).0);
                ["ClassVar", "Final", "TypeAlias"].iter().any(|known| marker.ends_with(known))
            }
            Stmt::FunctionDef(_) => with_fields,
            _ => true,
        };
        let declares = |statement: &'a Stmt| match statement {
            // Most statements of a class are fields of other names, which cost nothing this way.
            Stmt::AnnAssign(assign) if assign.target.as_name_expr()?.id != name => None,
            _ => bindings(Some(statement).filter(is_constant)?).into_iter().find(|(known, _)| *known == name),
        };
        let (_, binding) = scope.class?.body.iter().rev().find_map(declares)?;
        let mut scope = Scope { quoted: None, ..scope.clone() };
        // `Status = Status` in a class's body takes the module's name.
        if matches!(binding, Binding::Assigned(_, Expr::Name(other)) if other.id == name) {
            scope.class = None;
        }
        self.symbol(scope, binding)
    }
}
