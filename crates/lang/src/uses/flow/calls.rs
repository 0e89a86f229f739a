//! What a call reaches, and what it gives back.

use skillquay_model::Language;

use super::values::whole_texts;
use super::{ANYTHING, Flow, Values};
use crate::uses::graph::{Argument, FunctionId, Id, SPREAD, UNKNOWN, Value};
use crate::uses::imports::{Need, Site};
use crate::uses::lower::{COMMONJS_EXPORTS, CONSTRUCTORS, PERCENT};
use crate::uses::tables::{Api, Effect};
use crate::uses::text::{self, Piece};

pub(super) type Arguments<'a> = &'a [Argument<'a>];

/// The methods that leave the start of a text as it is.
const SAME_TEXT: [&str; 9] =
    ["strip", "rstrip", "trim", "trimEnd", "trim_end_matches", "toString", "encode", "decode", "prepare"];

impl<'a> Flow<'_, 'a> {
    /// The argument at a position or under one of some names. A spread may hold any of them.
    pub(super) fn given(&mut self, arguments: Arguments<'a>, position: usize, names: &[&str]) -> Option<Id> {
        self.steps_left = self.steps_left.saturating_sub(arguments.len() / 8);
        let named =
            arguments.iter().find(|argument| !argument.name.is_empty() && names.contains(&argument.name));
        let before_spread = arguments.iter().take_while(|argument| argument.name != SPREAD);
        let found = named.or_else(|| before_spread.filter(|argument| argument.name.is_empty()).nth(position));
        let has_spread = || arguments.iter().any(|argument| argument.name == SPREAD);
        found.map(|argument| argument.value).or_else(|| has_spread().then_some(UNKNOWN))
    }

    /// The skill's own functions and constructors that a call may run.
    pub(super) fn local_callees(&mut self, callee: Id) -> impl Iterator<Item = FunctionId> + use<'a> {
        let callees = self.map(callee, |flow, value| match value {
            Value::Scope(class) => {
                CONSTRUCTORS.iter().find_map(|name| flow.own_member(class, name)).unwrap_or(&[])
            }
            Value::Function(_) => flow.one(value),
            _ => &[],
        });
        callees.iter().filter_map(|value| if let Value::Function(id) = value { Some(*id) } else { None })
    }

    pub(super) fn result(&mut self, id: Id, callee: Id, arguments: Arguments<'a>) -> Values<'a> {
        if let Some((object, name)) = self.graph.method(callee)
            && let objects @ [_, ..] = self.values(object)
            && objects.iter().all(|object| self.is_plain(*object, name))
        {
            return self.map(object, |flow, object| flow.plain_method(object, name, arguments));
        }
        self.map(callee, |flow, callee| match callee {
            Value::Function(function) => match flow.all(&flow.graph.functions[function].returns.clone()) {
                [] => ANYTHING,
                returned => returned,
            },
            Value::Scope(_) => flow.one(callee),
            Value::Api(api) => flow.api_result(id, api, arguments),
            _ => ANYTHING,
        })
    }

    /// Whether a method of this value is one of the language's own, on a text, a list or a record.
    fn is_plain(&self, value: Value<'a>, name: &'a str) -> bool {
        match value {
            Value::Scope(scope) => {
                !self.graph.scopes[scope].items.is_empty()
                    && !self.graph.variables.contains_key(&(scope, name))
            }
            _ => matches!(value, Value::Text(_)),
        }
    }

    fn plain_method(&mut self, object: Value<'a>, name: &'a str, arguments: Arguments<'a>) -> Values<'a> {
        match (object, name) {
            (Value::Text(template), "format") => self.fill(text::brace_pieces(template), arguments),
            (Value::Text(template), PERCENT) => self.fill(text::percent_pieces(template), arguments),
            (Value::Text(_), _) if SAME_TEXT.contains(&name) => self.one(object),
            (Value::Text(_), "concat") => {
                let rest = self.given(arguments, 0, &[]).unwrap_or(UNKNOWN);
                let parts = [self.one(object), self.values(rest), ANYTHING];
                self.concatenate(&parts)
            }
            (Value::Text(_), "join") => {
                let list = self.given(arguments, 0, &[]).unwrap_or(UNKNOWN);
                let separator = self.one(object);
                self.map(list, |flow, list| flow.joined(list, separator))
            }
            (Value::Scope(_), "join") => {
                let separator = self.given(arguments, 0, &[]).unwrap_or(UNKNOWN);
                let separator = self.values(separator);
                self.joined(object, separator)
            }
            (Value::Scope(scope), "get" | "pop" | "at") => {
                let key = self.given(arguments, 0, &[]).unwrap_or(UNKNOWN);
                let default = self.given(arguments, 1, &[]).map_or(&[][..], |default| self.values(default));
                self.keys(key).fold(default, |values, key| {
                    let more = self.scope_member(scope, key);
                    self.union(values, more)
                })
            }
            (Value::Scope(_), "values" | "copy" | "filter" | "slice") => self.one(object),
            _ => ANYTHING,
        }
    }

    /// The start of a list's items, joined. Its first item names the host of a URL that is made so.
    fn joined(&mut self, list: Value<'a>, separator: Values<'a>) -> Values<'a> {
        let Value::Scope(list) = list else { return ANYTHING };
        let first = self.scope_member(list, Some("0"));
        self.concatenate(&[first, separator, ANYTHING])
    }

    fn concatenate(&mut self, parts: &[Values<'a>]) -> Values<'a> {
        self.join(parts.iter().map(|&part| move |_: &mut Self| part))
    }

    fn fill(&mut self, pieces: Vec<Piece<'a>>, arguments: Arguments<'a>) -> Values<'a> {
        self.join(pieces.into_iter().map(|piece| {
            move |flow: &mut Self| {
                let given = match piece {
                    Piece::Literal(literal) => return flow.one(Value::Text(literal)),
                    Piece::Position(position) => flow.given(arguments, position, &[]),
                    Piece::Name(name) => flow.given(arguments, usize::MAX, &[name]),
                };
                flow.values(given.unwrap_or(UNKNOWN))
            }
        }))
    }

    fn api_result(&mut self, id: Id, mut api: &'a Api<'a>, arguments: Arguments<'a>) -> Values<'a> {
        let arena = self.graph.arena;
        let first = self.given(arguments, 0, &["name"]).unwrap_or(UNKNOWN);
        for effect in api.entry.effects {
            match *effect {
                Effect::Base(slot) => match self.argument(arguments, slot) {
                    Some([Value::Text(base)]) => api = api.with_base(base, arena),
                    Some(_) => api = api.with_base(text::ANY, arena),
                    None => {}
                },
                Effect::Returns(name) => return self.api(api.other(name, arena)),
                Effect::Passes => return self.values(first),
                Effect::Partial if leaves_arguments_free(arguments) => return self.values(first),
                Effect::Attribute => {
                    let key = self.given(arguments, 1, &[]).unwrap_or(UNKNOWN);
                    return self.members(id, first, key);
                }
                Effect::Spells(slot) => {
                    let given = self.argument(arguments, slot).unwrap_or(ANYTHING);
                    return self.concatenate(&[given]);
                }
                Effect::Resolves(url, base) => {
                    let base = self.argument(arguments, base).unwrap_or(ANYTHING);
                    let urls = self.argument(arguments, url).unwrap_or(ANYTHING);
                    return urls.iter().fold(&[], |values, url| {
                        let more = self.resolve_url(*url, base);
                        self.union(values, more)
                    });
                }
                Effect::Imports | Effect::ImportsRoot => {
                    let wants_root = matches!(effect, Effect::ImportsRoot) && arguments.len() == 1;
                    return whole_texts(self.values(first)).fold(&[], |values, name| {
                        let mut loaded = self.load(id, name);
                        if wants_root {
                            loaded = self.load(id, name.and_then(|name| name.split('.').next()));
                        }
                        self.union(values, loaded)
                    });
                }
                _ => {}
            }
        }
        let gives_a_response = api.entry.effects.iter().any(|effect| effect.connects());
        self.api((api.entry.has_members() && !gives_a_response).then_some(api))
    }

    fn resolve_url(&mut self, url: Value<'a>, base: Values<'a>) -> Values<'a> {
        match url {
            Value::Text(text) if text::is_absolute(text) => self.one(url),
            Value::Text(_) => {
                let path = self.one(Value::Text("/"));
                self.concatenate(&[base, path, ANYTHING])
            }
            _ => ANYTHING,
        }
    }

    /// The module that the term `id` imports by name at run time.
    pub(super) fn load(&mut self, id: Id, name: Option<&'a str>) -> Values<'a> {
        let Some(name) = name else { return ANYTHING };
        let node = self.graph.nodes[id].clone();
        let is_guarded = self.graph.imports.guarded_calls.contains(&(node.module.id, node.range.start));
        let need = if is_guarded { Need::Optional } else { Need::Always };
        let site = Site { module: node.module, range: node.range, need };
        let module = if node.module.language == Some(Language::Python) {
            let dotted = name.trim_start_matches('.');
            self.graph.import_python(&site, (name.len() - dotted.len()) as u32, dotted)
        } else {
            let resolved = self.graph.modules.script_import(node.module.path(), name);
            self.graph.import(&site, name, resolved)
        };
        let replaced =
            if let Value::Scope(scope) = module { self.own_member(scope, COMMONJS_EXPORTS) } else { None };
        replaced.unwrap_or_else(|| self.one(module))
    }
}

/// Whether `partial(function, ..)` binds none of the arguments that say what the function reaches.
pub(super) fn leaves_arguments_free(arguments: Arguments<'_>) -> bool {
    arguments
        .iter()
        .skip(1)
        .all(|argument| !["", SPREAD, "url", "mode", "key", "Loader"].contains(&argument.name))
}
