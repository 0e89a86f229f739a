//! The one form that Python, JavaScript and Rust are lowered to: names, members, calls and text.

mod terms;

use std::ops::Range;

use oxc::allocator::{Allocator, Vec as ArenaVec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use skillquay_model::Language;

pub(super) use self::terms::*;
use super::imports::Imports;
use super::tables::{self, Api};
use crate::modules::{Module, Modules};

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) value: Id,
    /// The number of terms that come before it.
    pub(super) position: Id,
    /// Whether it runs whenever its scope does, and so replaces the bindings before it.
    pub(super) is_certain: bool,
}

pub(super) struct Variable<'a> {
    /// In the order of the source.
    pub(super) bindings: ArenaVec<'a, Binding>,
    /// Values given from elsewhere, at any time.
    pub(super) stored: ArenaVec<'a, Id>,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// Where names that it lacks are looked up.
    pub(super) parent: Option<ScopeId>,
    /// Star imports, base classes and spread records.
    pub(super) stars: Vec<Id>,
    /// The values of a record or a list.
    pub(super) items: Vec<Id>,
    pub(super) is_list: bool,
    pub(super) is_class: bool,
    /// Whether it may hold more than is seen.
    pub(super) is_open: bool,
    /// The classes that extend it.
    pub(super) heirs: Vec<ScopeId>,
    /// The folder of a Python package.
    pub(super) package: Option<&'a str>,
    /// The Rust module that declares it.
    pub(super) outer: Option<ScopeId>,
}

#[derive(Default)]
pub(super) struct Function<'a> {
    /// A method's name, by which objects that cannot be followed may call it.
    pub(super) method: &'a str,
    pub(super) returns: Vec<Id>,
    pub(super) calls: Vec<&'a [Argument<'a>]>,
    pub(super) is_variadic: bool,
    /// Whether it may have callers other than `calls`.
    pub(super) escapes: bool,
}

/// The code of one skill. Terms are added in the order of the source.
pub(super) struct Graph<'a> {
    pub(super) arena: &'a Allocator,
    pub(super) modules: &'a Modules<'a>,
    /// The file that is being lowered.
    pub(super) module: &'a Module,
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) scopes: Vec<Scope<'a>>,
    pub(super) variables: FxHashMap<(ScopeId, &'a str), Variable<'a>>,
    pub(super) functions: Vec<Function<'a>>,
    pub(super) imports: Imports<'a>,
    /// The imported libraries whose methods are known by name, on any object.
    pub(super) guesses: Vec<&'a Api<'a>>,
    /// Whether the code names anything that could lead to a capability.
    pub(super) has_leads: bool,
    /// The scope of each module, by its path or its folder's.
    module_scopes: FxHashMap<&'a str, ScopeId>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(arena: &'a Allocator, modules: &'a Modules<'a>, module: &'a Module) -> Self {
        // Real code has about one term for every 10 bytes, and one variable for every 150.
        let size: usize = modules.loaded().map(|module| module.text().len()).sum();
        let mut graph = Self {
            arena,
            modules,
            module,
            nodes: Vec::with_capacity(size / 8),
            scopes: Vec::new(),
            variables: FxHashMap::with_capacity_and_hasher(size / 150, FxBuildHasher),
            functions: Vec::new(),
            imports: Imports::default(),
            guesses: Vec::new(),
            has_leads: false,
            module_scopes: FxHashMap::default(),
        };
        graph.value(Value::Unknown);
        graph.add(Term::Either(&[]));
        graph
    }

    pub(super) fn add_at(&mut self, term: Term<'a>, mention: Mention, range: Range<usize>) -> Id {
        self.nodes.push(Node { term, mention, module: self.module, range });
        self.nodes.len() - 1
    }

    pub(super) fn add(&mut self, term: Term<'a>) -> Id {
        self.add_at(term, Mention::Quiet, 0..0)
    }

    pub(super) fn value(&mut self, value: Value<'a>) -> Id {
        self.add(Term::Value(value))
    }

    pub(super) fn text(&mut self, text: &'a str) -> Id {
        self.value(Value::Text(text))
    }

    pub(super) fn name(&mut self, scope: ScopeId, name: &'a str, mention: Mention, at: Range<usize>) -> Id {
        self.has_leads = self.has_leads || tables::is_lead(self.module.language, name);
        self.add_at(Term::Name(scope, name), mention, at)
    }

    pub(super) fn member(&mut self, object: Id, key: &'a str, mention: Mention, at: Range<usize>) -> Id {
        let key = self.text(key);
        self.add_at(Term::Member(object, key), mention, at)
    }

    pub(super) fn quiet_member(&mut self, object: Id, key: &'a str) -> Id {
        self.member(object, key, Mention::Quiet, 0..0)
    }

    /// The element of a list at a position.
    pub(super) fn element(&mut self, list: Id, position: usize) -> Id {
        self.quiet_member(list, self.arena.alloc_str(&position.to_string()))
    }

    pub(super) fn call(&mut self, callee: Id, arguments: &[Argument<'a>], at: Range<usize>) -> Id {
        self.add_at(Term::Call(callee, self.arena.alloc_slice_copy(arguments)), Mention::Use, at)
    }

    /// The object and the name, if the callee is written as a method.
    pub(super) fn method(&self, callee: Id) -> Option<(Id, &'a str)> {
        let Term::Member(object, key) = self.nodes[callee].term else { return None };
        if let Term::Value(Value::Text(name)) = self.nodes[key].term { Some((object, name)) } else { None }
    }

    /// A call of the API that a table lists at `path`, whatever the code's own names are.
    pub(super) fn call_api(&mut self, path: &'a str, arguments: &[Argument<'a>], at: Range<usize>) -> Id {
        let api = self.external(self.module.language, path);
        let callee = self.value(api);
        self.call(callee, arguments, at)
    }

    pub(super) fn join(&mut self, parts: &[Id]) -> Id {
        self.add(Term::Join(self.arena.alloc_slice_copy(parts)))
    }

    pub(super) fn either(&mut self, options: &[Id]) -> Id {
        match options {
            [only] => *only,
            _ => self.add(Term::Either(self.arena.alloc_slice_copy(options))),
        }
    }

    pub(super) fn escape(&mut self, value: Id) {
        if value > NOTHING {
            self.add(Term::Escape(value));
        }
    }

    /// Any element of `collection`. Iterating reads all of it.
    pub(super) fn each(&mut self, collection: Id) -> Id {
        self.add(Term::Each(collection))
    }

    pub(super) fn scope(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { parent, ..Scope::default() });
        self.scopes.len() - 1
    }

    pub(super) fn class(&mut self, parent: Option<ScopeId>, bases: Vec<Id>) -> ScopeId {
        self.scopes.push(Scope { parent, stars: bases, is_class: true, ..Scope::default() });
        self.scopes.len() - 1
    }

    pub(super) fn list(&mut self, items: Vec<Id>) -> Id {
        self.scopes.push(Scope { items, is_list: true, ..Scope::default() });
        self.value(Value::Scope(self.scopes.len() - 1))
    }

    /// Each entry is a name and a value. The name is empty if it is computed, or else [`SPREAD`].
    pub(super) fn record(&mut self, entries: &[Argument<'a>]) -> Id {
        let scope = self.scope(None);
        for (index, &Argument { name, value }) in entries.iter().enumerate() {
            self.scopes[scope].items.push(value);
            match name {
                SPREAD if index == 0 => self.scopes[scope].stars.push(value),
                SPREAD | "" => self.scopes[scope].is_open = true,
                _ => self.bind_member(scope, name, value),
            }
            if name == SPREAD {
                self.escape(value);
            }
        }
        self.value(Value::Scope(scope))
    }

    pub(super) fn function(&mut self) -> FunctionId {
        self.functions.push(Function::default());
        self.functions.len() - 1
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &'a str, value: Id, is_certain: bool) {
        let binding = Binding { value, position: self.nodes.len(), is_certain };
        self.variable(scope, name).bindings.push(binding);
    }

    pub(super) fn variable(&mut self, scope: ScopeId, name: &'a str) -> &mut Variable<'a> {
        let arena = &self.arena;
        let new =
            || Variable { bindings: ArenaVec::with_capacity_in(1, arena), stored: ArenaVec::new_in(arena) };
        self.variables.entry((scope, name)).or_insert_with(new)
    }

    /// Binds a member of a class or a record. A function becomes a method.
    pub(super) fn bind_member(&mut self, scope: ScopeId, name: &'a str, value: Id) {
        if let Term::Value(Value::Function(function)) = self.nodes[value].term {
            self.functions[function].method = name;
        }
        self.bind(scope, name, value, true);
    }

    /// What importers of the file or the folder at `path` see.
    pub(super) fn module_scope(&mut self, path: &'a str) -> ScopeId {
        let scope = *self.module_scopes.entry(path).or_insert(self.scopes.len());
        if scope == self.scopes.len() {
            self.scope(None);
        }
        scope
    }

    /// A library, or something inside one, by its full name.
    pub(super) fn external(&mut self, language: Option<Language>, path: &'a str) -> Value<'a> {
        let Some(api) = tables::find(language, path, self.arena) else { return Value::Unknown };
        self.has_leads |= api.entry.is_lead;
        let library = tables::find(language, path.split(['.', '/']).next().unwrap_or(path), self.arena);
        let guess = library.and_then(|library| library.exact_member(tables::ANY_OBJECT, self.arena));
        self.guesses.extend(guess.filter(|guess| !self.guesses.contains(guess)));
        Value::Api(api)
    }
}
