//! The declarations and scopes of JavaScript and TypeScript.

mod expressions;
mod imports;
mod patterns;

use std::cell::Cell;
use std::ops::Range;

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::syntax::scope::ScopeFlags;

use crate::uses::graph::{self, FunctionId, Graph, Id, NOTHING, ScopeId, Term, UNKNOWN, Value};

/// Where the code that is being lowered stands.
#[derive(Clone, Copy)]
struct Context {
    scope: ScopeId,
    /// Where `var` declares.
    hoisted: ScopeId,
    function: Option<FunctionId>,
    this: Id,
    /// What `super` is.
    base: Id,
    is_in_try: bool,
}

struct Lowering<'g, 'a> {
    graph: &'g mut Graph<'a>,
    at: Context,
    exports: ScopeId,
}

pub(super) fn lower<'a>(graph: &mut Graph<'a>, program: &'a Program<'a>) {
    let exports = graph.module_scope(graph.module.path());
    let commonjs = graph.scope(None);
    let object = graph.value(Value::Scope(exports));
    graph.bind(commonjs, "exports", object, true);
    let scope = graph.scope(Some(commonjs));
    let at =
        Context { scope, hoisted: scope, function: None, this: UNKNOWN, base: UNKNOWN, is_in_try: false };
    let start = graph.nodes.len();
    let mut lowering = Lowering { graph, at, exports };
    lowering.visit_statements(&program.body);
    lowering.import_declarations(program, start);
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl<'a> Lowering<'_, 'a> {
    fn within<T>(&mut self, at: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at, at);
        let result = lower(self);
        self.at = outer;
        result
    }

    /// Lowers a function's parameters, and gives the context of its body.
    fn open_function(&mut self, parameters: &FormalParameters<'a>, this: Id) -> (FunctionId, Context) {
        let function = self.graph.function();
        let scope = self.graph.scope(Some(self.at.scope));
        let at = Context { scope, hoisted: scope, function: Some(function), this, ..self.at };
        self.graph.functions[function].is_variadic = parameters.rest.is_some();
        self.within(at, |lowering| {
            for (position, parameter) in parameters.items.iter().enumerate() {
                lowering.visit_decorators(&parameter.decorators);
                let default =
                    parameter.initializer.as_ref().map_or(NOTHING, |default| lowering.value(default));
                let value = lowering.graph.add(Term::Parameter { function, position, name: "", default });
                let value = lowering.typed(value, parameter.type_annotation.as_deref());
                lowering.declare(scope, &parameter.pattern, value);
                // `constructor(private client: Client)` declares a field as well.
                if let Some(name) =
                    parameter.pattern.get_identifier_name().filter(|_| parameter.has_modifier())
                {
                    let key = lowering.graph.text(name.as_str());
                    lowering.graph.add(Term::Store(this, key, value));
                }
            }
            parameters.rest.iter().for_each(|rest| lowering.visit_formal_parameter_rest(rest));
        });
        (function, at)
    }

    fn function(&mut self, definition: &Function<'a>, this: Id) -> Id {
        let (function, at) = self.open_function(&definition.params, this);
        let value = self.graph.value(Value::Function(function));
        if let Some(name) = &definition.id {
            let scope = if definition.is_expression() { at.scope } else { self.at.scope };
            self.graph.bind(scope, name.name.as_str(), value, true);
        }
        self.within(at, |this| definition.body.iter().for_each(|body| this.visit_function_body(body)));
        value
    }

    fn arrow(&mut self, arrow: &ArrowFunctionExpression<'a>) -> Id {
        let (function, at) = self.open_function(&arrow.params, self.at.this);
        self.within(at, |this| match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => this.visit_function_body(body),
            body => this.give_back(body.as_expression()),
        });
        self.graph.value(Value::Function(function))
    }

    fn give_back(&mut self, value: Option<&Expression<'a>>) {
        if let Some((value, function)) = value.map(|value| self.value(value)).zip(self.at.function) {
            self.graph.functions[function].returns.push(value);
        }
    }

    fn class(&mut self, definition: &Class<'a>) -> Id {
        self.visit_decorators(&definition.decorators);
        let base = definition.heritage.as_ref().map(|heritage| self.value(&heritage.expression));
        let class = self.graph.class(None, Vec::from_iter(base));
        let this = self.graph.value(Value::Scope(class));
        if let Some(name) = definition.id.as_ref().filter(|_| !definition.is_expression()) {
            self.graph.bind(self.at.scope, name.name.as_str(), this, true);
        }
        self.within(Context { this, base: base.unwrap_or(UNKNOWN), ..self.at }, |lowering| {
            for element in &definition.body.body {
                let (key, value) = match element {
                    ClassElement::MethodDefinition(method) => {
                        lowering.visit_decorators(&method.decorators);
                        let function = lowering.function(&method.value, this);
                        let is_getter = method.kind == MethodDefinitionKind::Get;
                        (
                            &method.key,
                            if is_getter { lowering.graph.call(function, &[], 0..0) } else { function },
                        )
                    }
                    ClassElement::PropertyDefinition(field) => {
                        lowering.visit_decorators(&field.decorators);
                        let value = field.value.as_ref().map_or(NOTHING, |value| lowering.value(value));
                        (&field.key, lowering.typed(value, field.type_annotation.as_deref()))
                    }
                    _ => {
                        lowering.visit_class_element(element);
                        continue;
                    }
                };
                let name = lowering.key_name(key);
                lowering.graph.bind_member(class, name, value);
            }
        });
        this
    }

    fn variables(&mut self, declaration: &VariableDeclaration<'a>, element: Option<Id>) {
        let scope = if declaration.kind.is_var() { self.at.hoisted } else { self.at.scope };
        for declarator in &declaration.declarations {
            let value = declarator.init.as_ref().map(|init| self.value(init)).or(element).unwrap_or(NOTHING);
            let value = self.typed(value, declarator.type_annotation.as_deref());
            self.declare(scope, &declarator.id, value);
        }
    }

    fn iterate(&mut self, left: &ForStatementLeft<'a>, element: Id, body: &Statement<'a>) {
        let scope = self.graph.scope(Some(self.at.scope));
        self.within(Context { scope, ..self.at }, |this| {
            match left {
                ForStatementLeft::VariableDeclaration(declaration) => {
                    this.variables(declaration, Some(element))
                }
                _ => this.assign(left.to_assignment_target(), element),
            }
            this.visit_statement(body);
        });
    }
}

impl<'a> Visit<'a> for Lowering<'_, 'a> {
    fn enter_scope(&mut self, _: ScopeFlags, _: &Cell<Option<oxc::syntax::scope::ScopeId>>) {
        self.at.scope = self.graph.scope(Some(self.at.scope));
    }

    fn leave_scope(&mut self) {
        self.at.scope = self.graph.scopes[self.at.scope].parent.unwrap_or(self.at.scope);
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.value(expression);
    }

    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        // `declare const process: ..` describes the real one, and hides nothing.
        if !declaration.declare() {
            walk::walk_declaration(self, declaration);
        }
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        self.variables(declaration, None);
    }

    fn visit_binding_pattern(&mut self, pattern: &BindingPattern<'a>) {
        self.declare(self.at.scope, pattern, UNKNOWN);
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        self.assign_simple(target, UNKNOWN);
    }

    fn visit_function(&mut self, definition: &Function<'a>, _: ScopeFlags) {
        if definition.body.is_some() {
            self.function(definition, UNKNOWN);
        }
    }

    fn visit_class(&mut self, definition: &Class<'a>) {
        self.class(definition);
    }

    fn visit_ts_enum_declaration(&mut self, declaration: &TSEnumDeclaration<'a>) {
        let entry = |member: &TSEnumMember<'a>| graph::Argument {
            name: member.id.static_name().as_str(),
            value: member.initializer.as_ref().map_or(UNKNOWN, |value| self.value(value)),
        };
        let entries: Vec<_> = declaration.body.members.iter().map(entry).collect();
        let record = self.graph.record(&entries);
        self.graph.bind(self.at.scope, declaration.id.name.as_str(), record, true);
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        self.give_back(statement.argument.as_ref());
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        let collection = self.value(&statement.right);
        let element = self.graph.each(collection);
        self.iterate(&statement.left, element, &statement.body);
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        let collection = self.value(&statement.right);
        self.graph.each(collection);
        self.iterate(&statement.left, UNKNOWN, &statement.body);
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        let is_in_try = self.at.is_in_try || statement.handler.is_some();
        self.within(Context { is_in_try, ..self.at }, |this| walk::walk_try_statement(this, statement));
    }

    fn visit_module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        self.export(declaration);
    }

    fn visit_ts_import_equals_declaration(&mut self, declaration: &TSImportEqualsDeclaration<'a>) {
        self.import_equals(declaration);
    }

    fn visit_ts_import_type(&mut self, import: &TSImportType<'a>) {
        self.import(&import.source, crate::uses::imports::Need::TypesOnly);
    }
}
