//! The rules: when a value that has reached an API is a use of it.

use skillquay_model::{Capability, Language};

use super::calls::Arguments;
use super::effects::variable;
use super::{ANYTHING, Flow};
use crate::uses::graph::{Argument, Id, Mention, SPREAD, Term, Value};
use crate::uses::tables::{Api, Effect, Power};

/// The arguments of a call that is made out of sight.
pub(super) const UNSEEN: Arguments<'static> = &[Argument::UNSEEN];
/// How far into records and lists an escaping value is searched.
const MAX_ESCAPE_DEPTH: usize = 3;

impl<'a> Flow<'_, 'a> {
    pub(super) fn report(&mut self, id: Id) {
        let mention = self.graph.nodes[id].mention;
        let term = self.graph.nodes[id].term;
        match term {
            Term::Escape(value) => self.escape(value, 0),
            Term::Each(collection) => self.escape_environment(collection),
            Term::Join(parts) => parts.iter().for_each(|part| self.escape_environment(*part)),
            Term::Store(object, _, value) if self.scopes(object).next().is_none() => self.escape(value, 0),
            _ if mention == Mention::Quiet => {}
            Term::Name(..) if mention == Mention::Use => self.mention(id),
            Term::Member(object, key) => {
                self.read_variable(id, object, key);
                if mention == Mention::Use {
                    self.mention(id);
                }
            }
            Term::Call(callee, arguments) => self.call(id, callee, arguments),
            _ => {}
        }
    }

    /// What a function returns escapes, unless all its callers are in sight.
    pub(super) fn report_returns(&mut self) {
        let open =
            self.graph.functions.iter().filter(|function| function.escapes || function.calls.is_empty());
        for value in open.flat_map(|function| function.returns.clone()).collect::<Vec<_>>() {
            self.escape(value, 0);
        }
    }

    pub(super) fn apis(&mut self, id: Id) -> impl Iterator<Item = &'a Api<'a>> + use<'a> {
        self.objects(id)
            .iter()
            .filter_map(|value| if let Value::Api(api) = value { Some(*api) } else { None })
    }

    pub(super) fn add(&mut self, id: Id, api: &Api<'_>, capability: impl Into<Capability>) {
        let node = &self.graph.nodes[id];
        let is_rust = node.module.language == Some(Language::Rust);
        let name = if is_rust { api.name.replace('.', "::") } else { api.name.to_owned() };
        self.uses.add(capability.into(), name, node.module, node.range.clone());
    }

    pub(super) fn mention(&mut self, id: Id) {
        for api in self.apis(id) {
            for effect in api.entry.effects {
                if let Effect::Uses(power) = effect {
                    self.add(id, api, *power);
                }
            }
        }
    }

    pub(super) fn read_variable(&mut self, id: Id, object: Id, key: Id) {
        for api in self.apis(object).filter(|api| api.is_environment()) {
            for key in self.keys(key) {
                if key.is_none_or(|key| api.exact_member(key, self.graph.arena).is_none()) {
                    self.add(id, api, variable(key));
                }
            }
        }
    }

    fn escape_environment(&mut self, id: Id) {
        self.apis(id)
            .filter(|api| api.is_environment())
            .for_each(|api| self.add(id, api, Power::AnyVariable));
    }

    /// Whoever gets the value may call it with any arguments, or read all of it.
    fn escape(&mut self, id: Id, depth: usize) {
        for value in self.objects(id) {
            match *value {
                Value::Api(api) if api.is_environment() => self.add(id, api, Power::AnyVariable),
                // With members it is an object that is handed on, such as a client or an open archive.
                Value::Api(api) if !api.entry.has_members() => self.apply(id, api, UNSEEN),
                Value::Scope(scope) if depth < MAX_ESCAPE_DEPTH && self.escaped.insert(scope) => {
                    self.graph.scopes[scope]
                        .items
                        .clone()
                        .iter()
                        .for_each(|item| self.escape(*item, depth + 1));
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, id: Id, callee: Id, arguments: Arguments<'a>) {
        let mut followed = 0;
        // A client that is seen being made says more than the type of its field.
        let has_base = self.apis(callee).any(|api| !api.base.is_empty());
        for api in self.apis(callee).filter(|api| !(has_base && api.is_assumed)) {
            self.apply(id, api, arguments);
            match api.entry.effects {
                [Effect::Attribute] => followed = 1,
                [Effect::Passes | Effect::Partial] => {
                    followed = 1;
                    arguments.iter().take(1).for_each(|first| self.escape_environment(first.value));
                }
                _ => {}
            }
        }
        if let Some((object, name)) = self.graph.method(callee)
            && !self.graph.guesses.is_empty()
            && self.values(object).contains(&Value::Unknown)
            && self.values(callee) == ANYTHING
        {
            let arena = self.graph.arena;
            if let Some(api) = self.graph.guesses.iter().find_map(|guess| guess.exact_member(name, arena)) {
                self.apply(id, api, arguments);
            }
        }
        if let (Some((schema, "parse" | "safeParse")), [input]) = (self.graph.method(callee), arguments)
            && let [Value::Api(api)] = *self.objects(input.value)
            && api.is_environment()
            && let Some(names) = self.record_keys(schema)
        {
            // `z.object` stands for its record, whose keys are all that it takes from its input.
            return names.into_iter().for_each(|name| self.add(id, api, variable(Some(name))));
        }
        let mut callees = self.local_callees(callee).peekable();
        let is_in_sight = callees.peek().is_some() && callees.all(|id| !self.graph.functions[id].is_variadic);
        for argument in arguments.iter().skip(followed) {
            if !is_in_sight || argument.name == SPREAD {
                self.escape(argument.value, 0);
            }
        }
    }
}
