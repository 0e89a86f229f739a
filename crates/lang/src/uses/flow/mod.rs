//! Follows values through the graph, across functions and files, to the APIs that they reach.
//!
//! A term may stand for several values, and order counts only along straight lines of Python.

mod calls;
mod effects;
mod names;
mod report;
mod values;

use rustc_hash::FxHashSet;
use skillquay_model::Finding;

use super::Uses;
use super::graph::{Graph, Id, Term, UNKNOWN, Value};
use crate::modules::Module;

type Values<'a> = &'a [Value<'a>];

const ANYTHING: Values<'static> = &[Value::Unknown];
/// The methods that add to a list or a record.
const MUTATORS: [&str; 9] =
    ["add", "append", "extend", "insert", "push", "setdefault", "splice", "unshift", "update"];
/// The steps allowed for each term. Real code takes fewer than 20.
const STEPS_PER_TERM: usize = 300;

struct Flow<'g, 'a> {
    graph: &'g mut Graph<'a>,
    uses: &'g mut Uses,
    /// A term that is being worked out holds what is known so far, which ends cycles.
    known: Vec<Option<Values<'a>>>,
    /// Whether every function's callers are known, so that parameters can take their arguments.
    is_linked: bool,
    /// The scopes whose stars are being searched.
    searching: Vec<usize>,
    /// The records and lists that are known to escape.
    escaped: FxHashSet<usize>,
    depth: usize,
    steps_left: usize,
}

/// Adds the uses that the graph shows. There is a finding if that takes unreasonably long.
pub(super) fn follow<'a>(
    graph: &mut Graph<'a>,
    handler: Option<(&'a Module, &'a str)>,
    uses: &mut Uses,
) -> Option<Finding> {
    let count = graph.nodes.len();
    let mut flow = Flow {
        graph,
        uses,
        known: vec![None; count],
        is_linked: false,
        searching: Vec::new(),
        escaped: FxHashSet::default(),
        depth: 0,
        steps_left: (count + 1000) * STEPS_PER_TERM,
    };
    flow.apply_stores();
    flow.known.fill(None);
    flow.link_callers(handler);
    flow.known.fill(None);
    flow.is_linked = true;
    let stopped_at = (0..count).find(|id| {
        flow.report(*id);
        flow.steps_left == 0
    });
    flow.report_returns();
    let path = flow.graph.nodes[stopped_at?].module.path();
    Some(flow.graph.modules.too_complex(path, "it has too many paths to follow"))
}

impl<'a> Flow<'_, 'a> {
    /// Gives variables and members the values that are assigned to them from elsewhere.
    fn apply_stores(&mut self) {
        for id in 0..self.known.len() {
            if let Term::Assign(scope, name, value) = self.graph.nodes[id].term {
                let scopes = std::iter::successors(Some(scope), |scope| self.graph.scopes[*scope].parent);
                let is_owner = |scope: &usize| {
                    self.graph.variables.contains_key(&(*scope, name))
                        || self.graph.scopes[*scope].parent.is_none()
                };
                let owner = { scopes }.find(is_owner).unwrap_or(scope);
                self.graph.variable(owner, name).stored.push(value);
            }
        }
        for id in 0..self.known.len() {
            match self.graph.nodes[id].term {
                Term::Store(object, key, value) => self.store(object, key, value),
                Term::Call(callee, arguments) => {
                    if let Some((object, _)) =
                        self.graph.method(callee).filter(|(_, name)| MUTATORS.contains(name))
                    {
                        for argument in arguments {
                            self.store(object, UNKNOWN, argument.value);
                        }
                    }
                }
                _ => {}
            }
        }
        for heir in 0..self.graph.scopes.len() {
            if self.is_class(heir) {
                for base in self.graph.scopes[heir].stars.clone() {
                    self.scopes(base).for_each(|base| self.graph.scopes[base].heirs.push(heir));
                }
            }
        }
    }

    fn store(&mut self, object: Id, key: Id, value: Id) {
        for scope in self.scopes(object) {
            let is_class = self.is_class(scope);
            for key in self.keys(key) {
                match key.filter(|_| !self.graph.scopes[scope].is_list) {
                    Some(key) => self.graph.variable(scope, key).stored.push(value),
                    None => self.graph.scopes[scope].is_open |= !is_class,
                }
            }
            if !is_class {
                self.graph.scopes[scope].items.push(value);
            }
        }
    }

    /// Finds the calls of each function, and the functions that may have other callers too.
    fn link_callers(&mut self, handler: Option<(&'a Module, &'a str)>) {
        let mut stray_methods = FxHashSet::default();
        for id in 0..self.known.len() {
            let term = self.graph.nodes[id].term;
            match term {
                Term::Call(callee, arguments) => {
                    for function in self.local_callees(callee) {
                        self.graph.functions[function].calls.push(arguments);
                    }
                    arguments.iter().for_each(|argument| self.release_functions(argument.value));
                }
                Term::Member(object, key) if self.values(object).contains(&Value::Unknown) => {
                    if let Term::Value(Value::Text(name)) = self.graph.nodes[key].term {
                        stray_methods.insert(name);
                    }
                }
                Term::Escape(value) | Term::Store(_, _, value) => self.release_functions(value),
                _ => {}
            }
        }
        for function in &mut self.graph.functions {
            function.escapes |= !function.method.is_empty() && stray_methods.contains(function.method);
        }
        if let Some((module, name)) = handler {
            let scope = self.graph.module_scope(module.path());
            let entry = self.own_member(scope, name);
            self.release(entry.unwrap_or_default());
        }
    }

    fn release_functions(&mut self, id: Id) {
        let values = self.objects(id);
        self.release(values);
    }

    fn release(&mut self, values: Values<'a>) {
        for value in values {
            if let Value::Function(function) = value {
                self.graph.functions[*function].escapes = true;
            }
        }
    }

    /// Counts one step, and says whether there was one left.
    fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }
}
