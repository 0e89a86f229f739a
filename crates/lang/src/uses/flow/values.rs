//! What a term may stand for.

use super::{ANYTHING, Flow, Values};
use crate::modules::MAX_DEPTH;
use crate::uses::graph::{FunctionId, Id, ScopeId, Term, Value};
use crate::uses::tables::{Api, Slot};
use crate::uses::text::{self, HOLE, UNKNOWN_TEXT};

/// Beyond this many values, further texts count as unknown.
const MAX_TEXTS: usize = 24;
const MAX_VALUES: usize = 96;
/// Only the start of a text says anything about a capability.
const MAX_TEXT_LENGTH: usize = 300;

impl<'a> Flow<'_, 'a> {
    pub(super) fn values(&mut self, id: Id) -> Values<'a> {
        if !self.step() || self.depth > MAX_DEPTH * 2 {
            return ANYTHING;
        }
        if let Some(known) = self.known[id] {
            return known;
        }
        self.known[id] = Some(&[]);
        self.depth += 1;
        let values = self.work_out(id);
        self.depth -= 1;
        self.known[id] = Some(values);
        values
    }

    /// The values of a term for a caller that ignores texts, which are costly to work out.
    pub(super) fn objects(&mut self, id: Id) -> Values<'a> {
        match self.graph.nodes[id].term {
            Term::Join(_) | Term::Value(Value::Text(_)) => &[],
            _ => self.values(id),
        }
    }

    fn work_out(&mut self, id: Id) -> Values<'a> {
        match self.graph.nodes[id].term {
            Term::Value(value) => self.one(value),
            Term::Name(scope, name) => self.lookup(id, scope, name),
            Term::Member(object, key) => self.members(id, object, key),
            Term::Call(callee, arguments) => self.result(id, callee, arguments),
            Term::Join(parts) => {
                self.join(parts.iter().map(|part| move |flow: &mut Self| flow.values(*part)))
            }
            Term::Either(options) => self.all(options),
            Term::Each(collection) => self.map(collection, |flow, value| match value {
                Value::Scope(scope) => flow.items(scope),
                // Entries stand for collections of themselves too, as with `Path.iterdir`.
                Value::Api(api) if !api.is_environment() => flow.one(value),
                _ => ANYTHING,
            }),
            Term::Typed(value, declared) => self.typed(value, declared),
            Term::Parameter { function, position, name, default } => {
                self.parameter(function, position, name, default)
            }
            Term::Ancestor(scope, levels) => {
                let outer = std::iter::successors(Some(scope), |scope| self.graph.scopes[*scope].outer);
                self.one(Value::Scope(outer.take(levels + 1).last().unwrap_or(scope)))
            }
            Term::Assign(..) | Term::Store(..) | Term::Escape(_) => ANYTHING,
        }
    }

    pub(super) fn one(&self, value: Value<'a>) -> Values<'a> {
        if value == Value::Unknown { ANYTHING } else { self.graph.arena.alloc_slice_copy(&[value]) }
    }

    pub(super) fn api(&self, api: Option<&'a Api<'a>>) -> Values<'a> {
        self.one(api.map_or(Value::Unknown, Value::Api))
    }

    pub(super) fn union(&self, left: Values<'a>, right: Values<'a>) -> Values<'a> {
        if left.is_empty() {
            return right;
        }
        right.iter().fold(left, |values, value| {
            let limit = if matches!(value, Value::Text(_)) { MAX_TEXTS } else { MAX_VALUES };
            let value = if values.len() < limit || values.contains(value) { *value } else { Value::Unknown };
            if values.contains(&value) {
                return values;
            }
            self.graph.arena.alloc_slice_copy(&[values, &[value]].concat())
        })
    }

    pub(super) fn all(&mut self, ids: &[Id]) -> Values<'a> {
        ids.iter().fold(&[], |values, id| {
            let more = self.values(*id);
            self.union(values, more)
        })
    }

    /// Everything that `each` makes of the values of a term.
    pub(super) fn map(
        &mut self,
        id: Id,
        mut each: impl FnMut(&mut Self, Value<'a>) -> Values<'a>,
    ) -> Values<'a> {
        self.values(id).iter().fold(&[], |values, value| {
            let more = each(self, *value);
            self.union(values, more)
        })
    }

    pub(super) fn scopes(&mut self, id: Id) -> impl Iterator<Item = ScopeId> + use<'a> {
        self.objects(id)
            .iter()
            .filter_map(|value| if let Value::Scope(scope) = value { Some(*scope) } else { None })
    }

    /// The texts that a key may be, with `None` for one that is computed.
    pub(super) fn keys(&mut self, id: Id) -> impl Iterator<Item = Option<&'a str>> + use<'a> {
        whole_texts(self.values(id))
    }

    pub(super) fn items(&mut self, scope: ScopeId) -> Values<'a> {
        let items = self.all(&self.graph.scopes[scope].items.clone());
        let scope = &self.graph.scopes[scope];
        if scope.is_list && !scope.is_open && !items.is_empty() { items } else { self.union(items, ANYTHING) }
    }

    fn typed(&mut self, value: Id, declared: Id) -> Values<'a> {
        let values = self.values(value);
        if values.iter().any(|value| matches!(value, Value::Api(_))) {
            return values;
        }
        let instances = self.map(declared, |flow, value| match value {
            Value::Api(api) if api.entry.has_members() && !api.entry.is_used_by_name() => {
                flow.api(Some(api.assumed(flow.graph.arena)))
            }
            Value::Scope(_) => flow.one(value),
            _ => &[],
        });
        self.union(values, instances)
    }

    fn parameter(&mut self, function: FunctionId, position: usize, name: &'a str, default: Id) -> Values<'a> {
        let default = self.values(default);
        let callers = &self.graph.functions[function];
        if !self.is_linked || callers.calls.is_empty() {
            return self.union(ANYTHING, default);
        }
        let mut values = if callers.escapes { self.union(ANYTHING, default) } else { &[] };
        for arguments in callers.calls.clone() {
            let given = self.given(arguments, position, &[name]).map(|id| self.values(id));
            values = self.union(values, given.unwrap_or(default));
        }
        values
    }

    /// The texts that the parts make together. Parts after an unknown one are never worked out.
    pub(super) fn join(
        &mut self,
        parts: impl Iterator<Item = impl FnOnce(&mut Self) -> Values<'a>>,
    ) -> Values<'a> {
        let mut texts = vec![String::new()];
        for part in parts {
            let endings = match part(self) {
                endings if endings.is_empty() || texts.len() * endings.len() > MAX_TEXTS => ANYTHING,
                endings => endings,
            };
            let extend = |start: &str, ending: &Value<'_>| match ending {
                _ if start.ends_with(HOLE) => start.to_owned(),
                Value::Text(ending) if start.len() + ending.len() <= MAX_TEXT_LENGTH => {
                    [start, *ending].concat()
                }
                Value::Text(ending) => {
                    let room = ending.floor_char_boundary(MAX_TEXT_LENGTH.saturating_sub(start.len()));
                    format!("{start}{}{HOLE}", &ending[..room])
                }
                _ => [start, UNKNOWN_TEXT].concat(),
            };
            texts =
                texts.iter().flat_map(|start| endings.iter().map(move |end| extend(start, end))).collect();
            if texts.iter().all(|text| text.ends_with(HOLE)) {
                break;
            }
        }
        texts.iter().fold(&[], |values, text| {
            let is_unknown = text.starts_with(HOLE);
            let value =
                if is_unknown { Value::Unknown } else { Value::Text(self.graph.arena.alloc_str(text)) };
            self.union(values, self.one(value))
        })
    }

    /// What a call gives for a slot, looking inside a record of options or a `(host, port)` pair.
    pub(super) fn argument(
        &mut self,
        arguments: super::calls::Arguments<'a>,
        slot: Slot,
    ) -> Option<Values<'a>> {
        let Slot(position, names) = slot;
        let id = self.given(arguments, position, names)?;
        let values = self.map(id, |flow, value| match value {
            Value::Scope(scope) if flow.graph.scopes[scope].is_list => flow.scope_member(scope, Some("0")),
            Value::Scope(scope) if !names.is_empty() && !flow.is_class(scope) => {
                let own = names.iter().find_map(|name| flow.own_member(scope, name));
                let record = &flow.graph.scopes[scope];
                let may_differ = record.is_open || (own.is_none() && !record.stars.is_empty());
                flow.union(own.unwrap_or_default(), if may_differ { ANYTHING } else { &[] })
            }
            _ => flow.one(value),
        });
        (!values.is_empty()).then_some(values)
    }
}

/// Each value as a text that is known in full, or `None`. No value at all counts as unknown.
pub(super) fn whole_texts<'a>(values: Values<'a>) -> impl Iterator<Item = Option<&'a str>> + use<'a> {
    let values = if values.is_empty() { ANYTHING } else { values };
    values.iter().map(|value| if let Value::Text(text) = value { text::whole(text) } else { None })
}
