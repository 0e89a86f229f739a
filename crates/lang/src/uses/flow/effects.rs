//! The rules: when a value that has reached an API is a use of a capability.

use skillquay_model::{Capability, Language};

use super::calls::{Arguments, leaves_arguments_free};
use super::values::whole_texts;
use super::{ANYTHING, Flow, Values};
use crate::uses::graph::{Argument, Id, Mention, SPREAD, Term, Value};
use crate::uses::tables::{Api, Effect, Power, Slot, Test};
use crate::uses::text::{self, ANY};

/// The arguments of a call that is made out of sight.
const UNSEEN: Arguments<'static> = &[Argument::UNSEEN];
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

    fn apis(&mut self, id: Id) -> impl Iterator<Item = &'a Api<'a>> + use<'a> {
        self.objects(id)
            .iter()
            .filter_map(|value| if let Value::Api(api) = value { Some(*api) } else { None })
    }

    fn add(&mut self, id: Id, api: &Api<'_>, capability: impl Into<Capability>) {
        let node = &self.graph.nodes[id];
        let is_rust = node.module.language == Some(Language::Rust);
        let name = if is_rust { api.name.replace('.', "::") } else { api.name.to_owned() };
        self.uses.add(capability.into(), name, node.module, node.range.clone());
    }

    fn mention(&mut self, id: Id) {
        for api in self.apis(id) {
            for effect in api.entry.effects {
                if let Effect::Uses(power) = effect {
                    self.add(id, api, *power);
                }
            }
        }
    }

    fn read_variable(&mut self, id: Id, object: Id, key: Id) {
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
        let mut callees = self.local_callees(callee).peekable();
        let is_in_sight = callees.peek().is_some() && callees.all(|id| !self.graph.functions[id].is_variadic);
        for argument in arguments.iter().skip(followed) {
            if !is_in_sight || argument.name == SPREAD {
                self.escape(argument.value, 0);
            }
        }
    }

    fn apply(&mut self, id: Id, api: &'a Api<'a>, arguments: Arguments<'a>) {
        for effect in api.entry.effects {
            match *effect {
                Effect::Uses(power) | Effect::Calls(power) => self.add(id, api, power),
                Effect::When(slot, test, power) if self.passes(arguments, slot, test) => {
                    self.add(id, api, power)
                }
                Effect::Opens(mode) => self.open(id, api, arguments, mode),
                Effect::Connects(slot) => {
                    let target = self.argument(arguments, slot);
                    self.connect(id, api, target.unwrap_or(ANYTHING));
                }
                Effect::Service(slot, host) => {
                    let target = self.argument(arguments, slot).unwrap_or(self.one(Value::Text(host)));
                    self.connect(id, api, target);
                }
                Effect::Socket => {
                    let second = self.argument(arguments, Slot(1, &[]));
                    let host = second.filter(|host| !matches!(host, [Value::Function(_)]));
                    let host = host.or_else(|| self.argument(arguments, Slot(0, &["host"])));
                    let is_port = |host: &Values<'_>| matches!(host, [Value::Text(port)] if port.parse::<u16>().is_ok());
                    self.connect(
                        id,
                        api,
                        host.filter(|host| !is_port(host)).unwrap_or(&[Value::Text("localhost")]),
                    );
                }
                Effect::Loads(slot) => self.read_or_fetch(id, api, arguments, slot),
                Effect::Variable(slot) => {
                    let names = self.argument(arguments, slot).unwrap_or(ANYTHING);
                    whole_texts(names).for_each(|name| self.add(id, api, variable(name)));
                }
                Effect::Credential(slot, name) if self.argument(arguments, slot).is_none() => {
                    self.add(id, api, variable(Some(name)));
                }
                Effect::Imports | Effect::ImportsRoot => {
                    let names = self.argument(arguments, Slot(0, &["name"])).unwrap_or(ANYTHING);
                    whole_texts(names).for_each(|name| self.import(id, api, name));
                    self.values(id);
                }
                Effect::Attribute => {
                    if let [object, key, ..] = arguments {
                        self.read_variable(id, object.value, key.value);
                        self.mention(id);
                    }
                }
                Effect::Partial if !leaves_arguments_free(arguments) => {
                    let bound = self.graph.arena.alloc_slice_copy(&[&arguments[1..], UNSEEN].concat());
                    self.apis(arguments[0].value).for_each(|api| self.apply(id, api, bound));
                }
                _ => {}
            }
        }
    }

    fn passes(&mut self, arguments: Arguments<'a>, slot: Slot, test: Test) -> bool {
        let given = self.argument(arguments, slot);
        let mut is_other = |known: &[&str]| {
            given.is_some_and(|values| !values.iter().all(|value| self.is_one_of(*value, known)))
        };
        match test {
            Test::Absent => given.is_none(),
            Test::Given => given.is_some(),
            Test::Text => {
                given.is_some_and(|values| values.iter().all(|value| matches!(value, Value::Text(_))))
            }
            Test::GivenExcept(known) => is_other(known),
            Test::Except(known) => given.is_none() || is_other(known),
        }
    }

    /// Whether a value is one of some texts, or an API of one of those names, or a subclass of one.
    fn is_one_of(&mut self, value: Value<'a>, known: &[&str]) -> bool {
        let is_named = |api: &Api<'_>| api.name.rsplit('.').next().is_some_and(|name| known.contains(&name));
        match value {
            Value::Text(text) => known.contains(&text),
            Value::Api(api) => is_named(api),
            Value::Scope(class) => {
                self.graph.scopes[class].stars.clone().iter().any(|base| self.apis(*base).any(is_named))
            }
            _ => false,
        }
    }

    fn open(&mut self, id: Id, api: &'a Api<'a>, arguments: Arguments<'a>, mode: Slot) {
        let file = self.argument(arguments, Slot(0, &["fileobj"])).unwrap_or(ANYTHING);
        if file.iter().all(|file| self.is_one_of(*file, &["BytesIO", "0", "1", "2"])) {
            return;
        }
        let (mut reads, mut writes) = (false, false);
        for mode in self.argument(arguments, mode).unwrap_or(&[Value::Text("r")]) {
            let mode = match *mode {
                // An archive's mode may name its compression: `r:xz`.
                Value::Text(mode) => text::whole(mode).and_then(|mode| mode.split([':', '|']).next()),
                Value::Api(flag) if flag.name.ends_with("O_RDONLY") => Some("r"),
                Value::Api(flag) if !flag.name.ends_with("O_RDWR") => Some("w"),
                Value::Function(_) => Some("r"),
                _ => None,
            };
            reads |= mode.is_none_or(|mode| mode.contains('+') || !mode.contains(['w', 'a', 'x']));
            writes |= mode.is_none_or(|mode| mode.contains(['+', 'w', 'a', 'x']));
        }
        let powers = [reads.then_some(Power::Read), writes.then_some(Power::Write)];
        powers.into_iter().flatten().for_each(|power| self.add(id, api, power));
    }

    fn connect(&mut self, id: Id, api: &'a Api<'a>, targets: Values<'a>) {
        let host = |target: &Value<'_>| match *target {
            Value::Text(url) if api.base.is_empty() || text::is_absolute(url) => text::host(url),
            _ => text::host(api.base),
        };
        let has_scheme =
            |target: &Value<'_>, scheme| matches!(target, Value::Text(url) if url.starts_with(scheme));
        if targets.iter().any(|target| has_scheme(target, "file:")) {
            self.add(id, api, Power::Read);
        }
        let is_remote =
            |target: &&Value<'_>| !["file:", "data:", "blob:"].iter().any(|it| has_scheme(target, it));
        let hosts: Vec<_> = targets.iter().filter(is_remote).map(host).collect();
        // Where a host may be anything, its default says nothing more.
        if hosts.iter().any(|host| host == ANY) {
            return self.add(id, api, Power::AnyHost);
        }
        hosts.into_iter().for_each(|host| self.add(id, api, Capability::Network(host)));
    }

    fn read_or_fetch(&mut self, id: Id, api: &'a Api<'a>, arguments: Arguments<'a>, slot: Slot) {
        for source in self.argument(arguments, slot).unwrap_or_default() {
            match source {
                Value::Text("sqlite://" | "sqlite:///:memory:" | "about:blank") => {}
                Value::Text(url) if url.starts_with("sqlite") => {
                    [Power::Read, Power::Write].into_iter().for_each(|power| self.add(id, api, power));
                }
                Value::Text(url) if text::has_scheme(url) && !url.starts_with("file:") => {
                    self.add(id, api, Capability::Network(text::host(url)));
                }
                Value::Unknown if slot.1.contains(&"url") => self.add(id, api, Power::AnyHost),
                _ if self.is_one_of(*source, &["BytesIO"]) => {}
                _ => self.add(id, api, Power::Read),
            }
        }
    }

    fn import(&mut self, id: Id, api: &'a Api<'a>, name: Option<&str>) {
        match name {
            Some(name) if name.ends_with(".node") => self.add(id, api, Power::Native),
            Some(url) if url.starts_with("http") && text::has_scheme(url) => {
                self.add(id, api, Power::Eval);
                self.add(id, api, Capability::Network(text::host(url)));
            }
            Some(name) if !name.starts_with("data:") => {}
            _ => self.add(id, api, Power::Eval),
        }
    }
}

fn variable(name: Option<&str>) -> Capability {
    let is_name = |name: &&str| {
        !name.is_empty() && !name.contains(|char: char| char.is_whitespace() || char.is_control())
    };
    Capability::Env(name.filter(is_name).unwrap_or(ANY).to_owned())
}
