//! Which capabilities a call of an API shows, given its arguments.

use skillquay_model::Capability;

use super::calls::{Arguments, leaves_arguments_free};
use super::report::UNSEEN;
use super::values::whole_texts;
use super::{ANYTHING, Flow, Values};
use crate::uses::graph::{Id, Value};
use crate::uses::tables::{Api, Effect, Power, Slot, Test};
use crate::uses::text::{self, ANY};

impl<'a> Flow<'_, 'a> {
    pub(super) fn apply(&mut self, id: Id, api: &'a Api<'a>, arguments: Arguments<'a>) {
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
                Effect::Expands => {
                    for template in
                        whole_texts(self.argument(arguments, Slot(0, &["path"])).unwrap_or(ANYTHING))
                    {
                        let names = template.map_or(vec![ANY], text::variables);
                        names.into_iter().for_each(|name| self.add(id, api, variable(Some(name))));
                    }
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

pub(super) fn variable(name: Option<&str>) -> Capability {
    let is_name = |name: &&str| {
        !name.is_empty() && !name.contains(|char: char| char.is_whitespace() || char.is_control())
    };
    Capability::Env(name.filter(is_name).unwrap_or(ANY).to_owned())
}
