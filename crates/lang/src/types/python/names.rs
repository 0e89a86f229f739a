//! Finds what a name stands for, through assignments and imports.

use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt, StmtClassDef, StmtFunctionDef, StmtImportFrom, StmtTypeAlias};
use rustc_hash::FxHashSet;
use skillquay_model::Side;

use super::namespace::{Binding, Namespace, bindings};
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

impl<'a> Python<'a> {
    pub(super) fn resolve(&self, scope: &Scope<'a>, expr: &Expr) -> Option<Symbol<'a>> {
        self.nested(|| match expr {
            Expr::Name(name) if scope.local(&name.id).is_some() => None,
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
            Binding::Changed => None,
            Binding::Import(name) => Some(imported(self.modules.python_import(&scope.file, 0, name), name)),
            Binding::From(import, name) => {
                let source = self.source(scope.module, import);
                // A package may get its `models` from this very `from . import models`, which then names a file.
                let found = source.module().and_then(|it| self.binding(it, name, &mut FxHashSet::default()));
                if matches!(found, Some((_, Binding::From(other, _))) if std::ptr::eq(other, import)) {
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
