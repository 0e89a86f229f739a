//! Python's statements and scopes.

mod classes;
mod expressions;
mod imports;

use ruff_python_ast::visitor::{Visitor, walk_pattern, walk_stmt};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use rustc_hash::FxHashMap;

use crate::uses::graph::{FunctionId, Graph, Id, NOTHING, ScopeId, Term, UNKNOWN, Value};
use crate::uses::imports::Need;

/// The decorators that hand a function only the arguments of its callers.
const PLAIN_DECORATORS: [&str; 9] = [
    "staticmethod",
    "classmethod",
    "property",
    "cached_property",
    "cache",
    "lru_cache",
    "retry",
    "contextmanager",
    "asynccontextmanager",
];

/// Where the code that is being lowered stands.
#[derive(Clone, Copy)]
struct Context {
    /// Where names are read.
    scope: ScopeId,
    /// Where names are bound. It differs from `scope` inside a comprehension.
    owner: ScopeId,
    function: Option<FunctionId>,
    class: Option<ScopeId>,
    /// In a data class, the constructor that is made for it, and how many fields it has so far.
    constructor: Option<(FunctionId, usize)>,
    /// Whether the code runs whenever its scope does.
    is_certain: bool,
    need: Need,
}

struct Lowering<'g, 'a> {
    graph: &'g mut Graph<'a>,
    at: Context,
    top: ScopeId,
    /// For each `global` or `nonlocal` name of a scope, where the search for its owner starts.
    foreign: FxHashMap<(ScopeId, &'a str), ScopeId>,
}

pub(super) fn lower<'a>(graph: &mut Graph<'a>, suite: &'a [Stmt]) {
    let top = graph.module_scope(graph.module.path());
    let at = Context {
        scope: top,
        owner: top,
        function: None,
        class: None,
        constructor: None,
        is_certain: true,
        need: Need::Always,
    };
    Lowering { graph, at, top, foreign: FxHashMap::default() }.visit_body(suite);
}

impl<'a> Lowering<'_, 'a> {
    fn within<T>(&mut self, at: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at, at);
        let result = lower(self);
        self.at = outer;
        result
    }

    /// The scope that a function or a class defined here looks names up in. A class body is skipped.
    fn enclosing(&self) -> Option<ScopeId> {
        let scope = &self.graph.scopes[self.at.scope];
        if scope.is_class { scope.parent } else { Some(self.at.scope) }
    }

    fn bind(&mut self, name: &'a str, value: Id) {
        match self.foreign.get(&(self.at.owner, name)) {
            Some(&scope) => _ = self.graph.add(Term::Assign(scope, name, value)),
            None => self.graph.bind(self.at.owner, name, value, self.at.is_certain),
        }
    }

    fn assign(&mut self, target: &'a Expr, value: Id) {
        let (object, key) = match target {
            Expr::Name(name) => return self.bind(&name.id, value),
            Expr::Starred(starred) => return self.assign(&starred.value, UNKNOWN),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let is_aligned = !elts.iter().any(Expr::is_starred_expr);
                for (position, target) in elts.iter().enumerate() {
                    let element =
                        if is_aligned { self.graph.element(value, position) } else { self.graph.each(value) };
                    self.assign(target, element);
                }
                return;
            }
            Expr::Attribute(attribute) => (self.value(&attribute.value), self.graph.text(&attribute.attr)),
            Expr::Subscript(subscript) => (self.value(&subscript.value), self.value(&subscript.slice)),
            _ => return self.visit_expr(target),
        };
        self.graph.add(Term::Store(object, key, value));
    }

    /// Lowers a function or a lambda. `receiver` is what its first parameter is, if it is a method.
    fn function(
        &mut self,
        parameters: Option<&'a ast::Parameters>,
        mut receiver: Option<Id>,
        body: impl FnOnce(&mut Self),
    ) -> FunctionId {
        let function = self.graph.function();
        let scope = self.graph.scope(self.enclosing());
        let mut positions = 0..;
        for parameter in parameters.into_iter().flatten() {
            let name = parameter.name().as_str();
            let default = parameter.default().map_or(NOTHING, |default| self.value(default));
            self.graph.functions[function].is_variadic |= parameter.is_variadic();
            let value = receiver.take().unwrap_or_else(|| {
                let position = positions.next().unwrap_or_default();
                // Parameters after `*args` have no position.
                if parameter.is_variadic() {
                    positions = usize::MAX / 2..;
                    return UNKNOWN;
                }
                self.graph.add(Term::Parameter { function, position, name, default })
            });
            let value = self.typed(value, parameter.annotation());
            self.graph.bind(scope, name, value, true);
        }
        self.within(
            Context { scope, owner: scope, function: Some(function), is_certain: true, ..self.at },
            body,
        );
        function
    }

    fn define_function(&mut self, definition: &'a ast::StmtFunctionDef) {
        let decorators: Vec<_> =
            definition.decorator_list.iter().map(|it| last_name(&it.expression)).collect();
        definition.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        let is_method = self.graph.scopes[self.at.scope].is_class;
        let has_receiver = is_method && !decorators.contains(&"staticmethod");
        let receiver = has_receiver.then(|| self.graph.value(Value::Scope(self.at.scope)));
        let function =
            self.function(Some(&definition.parameters), receiver, |this| this.visit_body(&definition.body));
        if definition.returns.is_some() {
            let returns = std::mem::take(&mut self.graph.functions[function].returns);
            let returned = self.graph.either(&returns);
            self.graph.functions[function].returns =
                vec![self.typed(returned, definition.returns.as_deref())];
        }
        let entry = &mut self.graph.functions[function];
        entry.escapes = !decorators.iter().all(|name| PLAIN_DECORATORS.contains(name));
        entry.method = if is_method { definition.name.as_str() } else { "" };
        let mut value = self.graph.value(Value::Function(function));
        if decorators.iter().any(|name| name.ends_with("property")) {
            value = self.graph.call(value, &[], definition.name.range.into());
        }
        self.bind(&definition.name, value);
    }

    fn annotated(&mut self, statement: &'a ast::StmtAnnAssign) {
        let mut value = statement.value.as_deref().map_or(NOTHING, |value| self.value(value));
        if self.graph.scopes[self.at.scope].is_class {
            value = self.class_field(statement, value);
        } else if statement.value.is_none() && self.at.function.is_none() {
            // At the top of a module a bare annotation binds nothing.
            self.typed(value, Some(&statement.annotation));
            return;
        }
        let value = self.typed(value, Some(&statement.annotation));
        self.assign(&statement.target, value);
    }

    fn give_back(&mut self, value: Option<&'a Expr>) {
        if let Some((value, function)) = value.map(|value| self.value(value)).zip(self.at.function) {
            self.graph.functions[function].returns.push(value);
        }
    }
}

impl<'a> Visitor<'a> for Lowering<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let uncertain = Context { is_certain: false, ..self.at };
        match statement {
            Stmt::FunctionDef(definition) => self.define_function(definition),
            Stmt::ClassDef(definition) => self.define_class(definition),
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Return(statement) => self.give_back(statement.value.as_deref()),
            Stmt::AnnAssign(statement) => self.annotated(statement),
            Stmt::Assign(statement) => {
                let value = self.value(&statement.value);
                statement.targets.iter().for_each(|target| self.assign(target, value));
            }
            Stmt::AugAssign(statement) => {
                let value = self.operation(&statement.target, statement.op, &statement.value);
                self.assign(&statement.target, value);
            }
            Stmt::With(statement) => {
                for item in &statement.items {
                    let value = self.value(&item.context_expr);
                    item.optional_vars.iter().for_each(|target| self.assign(target, value));
                }
                self.visit_body(&statement.body);
            }
            Stmt::For(statement) => self.within(uncertain, |this| {
                this.iterate(&statement.target, &statement.iter);
                this.visit_body(&statement.body);
                this.visit_body(&statement.orelse);
            }),
            Stmt::If(statement) => self.branch(statement),
            Stmt::Try(statement) => self.attempt(statement),
            Stmt::While(_) | Stmt::Match(_) => self.within(uncertain, |this| walk_stmt(this, statement)),
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                let outer = self.graph.scopes[self.at.owner].parent.filter(|_| statement.is_nonlocal_stmt());
                let owners =
                    names.iter().map(|name| ((self.at.owner, name.as_str()), outer.unwrap_or(self.top)));
                self.foreign.extend(owners);
            }
            // After `del`, a name of the module is the built-in one again.
            Stmt::Delete(statement) => {
                for target in &statement.targets {
                    match target.as_name_expr() {
                        Some(name) => {
                            let variable = self.graph.variables.get_mut(&(self.at.owner, name.id.as_str()));
                            variable
                                .into_iter()
                                .flat_map(|it| &mut it.bindings)
                                .for_each(|it| it.is_certain = false);
                        }
                        None => self.assign(target, NOTHING),
                    }
                }
            }
            Stmt::TypeAlias(_) => {}
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.value(expression);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.bind(name, UNKNOWN);
        }
        walk_pattern(self, pattern);
    }
}

/// `c`, for `a.b.c` and for `a.b.c(..)`.
fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        _ => "",
    }
}
