//! What a name or a member stands for.

use skillquay_model::{Language, paths};

use super::{ANYTHING, Flow, Values};
use crate::modules::Resolved;
use crate::uses::graph::{Binding, Id, ScopeId, Value};
use crate::uses::tables::{self, COMPUTED, Effect};

impl<'a> Flow<'_, 'a> {
    /// The values of the name that the term `id` reads in `start`.
    pub(super) fn lookup(&mut self, id: Id, start: ScopeId, name: &'a str) -> Values<'a> {
        let language = self.graph.nodes[id].module.language;
        let mut values: Values<'a> = &[];
        let mut next = Some(start);
        while let Some(scope) = next {
            next = self.graph.scopes[scope].parent;
            if let Some(variable) = self.graph.variables.get(&(scope, name)) {
                let is_in_order = scope == start && language == Some(Language::Python);
                let bindings =
                    if is_in_order { reaching(&variable.bindings, id) } else { &variable.bindings[..] };
                // A module's name that may be unbound falls back on the built-in one.
                let is_bound = next.is_some() || bindings.iter().any(|binding| binding.is_certain);
                let sources =
                    bindings.iter().map(|binding| binding.value).chain(variable.stored.iter().copied());
                for source in sources.collect::<Vec<_>>() {
                    let more = self.values(source);
                    values = self.union(values, more);
                    self.known[id] = Some(values);
                }
                if is_bound {
                    return values;
                }
            }
            if let Some(found) = self.starred(scope, name).filter(|_| !self.is_class(scope)) {
                return self.union(values, found);
            }
        }
        match tables::global(language, name, self.graph.arena) {
            Some(api) => self.union(values, self.one(Value::Api(api))),
            None if values.is_empty() => self.unlisted(start, name),
            None => values,
        }
    }

    /// A name that can only have come from a library of which every member counts: `use libc::*`.
    fn unlisted(&mut self, start: ScopeId, name: &str) -> Values<'a> {
        let scopes = std::iter::successors(Some(start), |scope| self.graph.scopes[*scope].parent);
        let stars: Vec<_> = scopes.flat_map(|scope| self.graph.scopes[scope].stars.iter().copied()).collect();
        let api = self.all(&stars).iter().find_map(|value| match value {
            Value::Api(api) => api.member(name, self.graph.arena),
            _ => None,
        });
        self.api(api)
    }

    pub(super) fn is_class(&self, scope: ScopeId) -> bool {
        self.graph.scopes[scope].is_class
    }

    /// What a scope's star imports, base classes or spread records hold under a name.
    fn starred(&mut self, scope: ScopeId, name: &'a str) -> Option<Values<'a>> {
        if self.graph.scopes[scope].stars.is_empty() || self.searching.contains(&scope) {
            return None;
        }
        // A star's own path is looked up in the same scope, so its value may not be known yet.
        let stars = self.all(&self.graph.scopes[scope].stars.clone());
        self.searching.push(scope);
        let mut found: Values<'a> = &[];
        for star in stars {
            let more = match star {
                Value::Scope(other) => self.own_member(*other, name),
                Value::Api(api) => {
                    api.exact_member(name, self.graph.arena).map(|api| self.one(Value::Api(api)))
                }
                _ => None,
            };
            found = self.union(found, more.unwrap_or_default());
        }
        self.searching.pop();
        (!found.is_empty()).then_some(found)
    }

    fn variable(&mut self, scope: ScopeId, name: &'a str) -> Option<Values<'a>> {
        let variable = self.graph.variables.get(&(scope, name))?;
        let bound = variable.bindings.iter().map(|binding| binding.value);
        Some(self.all(&bound.chain(variable.stored.iter().copied()).collect::<Vec<_>>()))
    }

    /// The keys of the one record that a term stands for, if all are known and none holds a function.
    pub(super) fn record_keys(&mut self, id: Id) -> Option<Vec<&'a str>> {
        let [Value::Scope(scope)] = *self.values(id) else { return None };
        let record = &self.graph.scopes[scope];
        if record.is_open || record.is_list || record.items.is_empty() || !record.stars.is_empty() {
            return None;
        }
        self.steps_left = self.steps_left.saturating_sub(self.graph.variables.len() / 8);
        let own = self.graph.variables.keys().filter(|(owner, _)| *owner == scope);
        let keys: Vec<_> = own.map(|(_, key)| *key).collect();
        let has_function = self.items(scope).iter().any(|item| matches!(item, Value::Function(_)));
        (!has_function).then_some(keys)
    }

    /// The member of a scope or of its stars, if it is seen to have one.
    pub(super) fn own_member(&mut self, scope: ScopeId, name: &'a str) -> Option<Values<'a>> {
        if !self.step() || self.searching.len() > crate::modules::MAX_DEPTH {
            return None;
        }
        self.variable(scope, name).or_else(|| self.starred(scope, name))
    }

    pub(super) fn scope_member(&mut self, scope: ScopeId, key: Option<&'a str>) -> Values<'a> {
        let Some(key) = key else { return self.items(scope) };
        let holder = &self.graph.scopes[scope];
        if holder.is_list {
            return match key.parse().ok().and_then(|index: usize| holder.items.get(index)) {
                Some(&item) if !holder.is_open => self.values(item),
                Some(_) => self.items(scope),
                None => ANYTHING,
            };
        }
        let (package, is_open, heirs) = (holder.package, holder.is_open, holder.heirs.clone());
        let mut values = self.own_member(scope, key).unwrap_or_default();
        for heir in heirs {
            let overridden = self.variable(heir, key).unwrap_or_default();
            values = self.union(values, overridden);
        }
        if let Some(folder) = package.filter(|_| values.is_empty() && paths::file_name(key) == key) {
            let submodule = self.graph.modules.python_submodule(&Resolved::Namespace(folder.to_owned()), key);
            let submodule = self.graph.local_module(&submodule);
            let installed = tables::find(Some(Language::Python), paths::file_name(folder), self.graph.arena);
            let member = installed.and_then(|installed| installed.member(key, self.graph.arena));
            values = if submodule == Value::Unknown { self.api(member) } else { self.one(submodule) };
        }
        match values {
            // A CommonJS module is its own default export.
            [] if key == "default" => self.one(Value::Scope(scope)),
            [] => ANYTHING,
            _ if is_open => self.union(values, ANYTHING),
            _ => values,
        }
    }

    /// The values of `object[key]`, which the term `id` reads.
    pub(super) fn members(&mut self, id: Id, object: Id, key: Id) -> Values<'a> {
        self.map(object, |flow, object| {
            if object == Value::Unknown {
                return ANYTHING;
            }
            flow.keys(key).fold(&[], |values, key| {
                let more = flow.member(id, object, key);
                flow.union(values, more)
            })
        })
    }

    fn member(&mut self, id: Id, object: Value<'a>, key: Option<&'a str>) -> Values<'a> {
        match (object, key) {
            (_, Some("__dict__" | "__call__")) | (Value::Text(_), Some("href" | "origin" | "value")) => {
                self.one(object)
            }
            (Value::Scope(scope), _) => self.scope_member(scope, key),
            (Value::Api(api), _) if api.is_environment() && key.is_none() => ANYTHING,
            (Value::Api(api), _) => match api.member(key.unwrap_or(COMPUTED), self.graph.arena) {
                None if matches!(api.entry.effects, [Effect::Modules]) => self.load(id, key),
                // Packages are their own default export, and entries stand for lists of themselves.
                None if key.is_some_and(|key| key == "default" || key.parse::<usize>().is_ok()) => {
                    self.one(object)
                }
                member => self.api(member),
            },
            _ => ANYTHING,
        }
    }
}

/// The bindings that may hold at the term `id`: from the last certain one before it to the next.
fn reaching(bindings: &[Binding], id: Id) -> &[Binding] {
    let at = bindings.partition_point(|binding| binding.position <= id);
    let start = bindings[..at].iter().rposition(|binding| binding.is_certain).unwrap_or(0);
    let end =
        bindings[at..].iter().position(|binding| binding.is_certain).map_or(bindings.len(), |end| at + end);
    &bindings[start..end]
}
