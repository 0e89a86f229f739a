//! The expressions of JavaScript and TypeScript.

use std::ops::Range;

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::span::GetSpan;

use super::{Lowering, range};
use crate::uses::graph::{self, Id, Mention, NOTHING, SPREAD, Term, UNKNOWN, Value};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn name(&mut self, name: &IdentifierReference<'a>, mention: Mention) -> Id {
        self.graph.name(self.at.scope, name.name.as_str(), mention, range(name.span))
    }

    pub(super) fn value(&mut self, expression: &Expression<'a>) -> Id {
        match expression.get_inner_expression() {
            Expression::Identifier(name) if name.name == "undefined" => NOTHING,
            Expression::Identifier(name) => self.name(name, Mention::Use),
            Expression::NullLiteral(_) => NOTHING,
            Expression::StringLiteral(literal) => self.graph.text(literal.value.as_str()),
            literal @ (Expression::NumericLiteral(_) | Expression::BooleanLiteral(_)) => {
                self.graph.text(&self.graph.module.text()[range(literal.span())])
            }
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::ThisExpression(_) => self.at.this,
            Expression::Super(_) => self.at.base,
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            Expression::FunctionExpression(function) => self.function(function, UNKNOWN),
            Expression::ClassExpression(class) => self.class(class),
            Expression::AwaitExpression(awaited) => self.value(&awaited.argument),
            Expression::CallExpression(call) => self.call(call),
            Expression::NewExpression(new) => {
                let (callee, arguments) = (self.value(&new.callee), self.arguments(&new.arguments));
                self.graph.call(callee, &arguments, range(new.span))
            }
            Expression::TaggedTemplateExpression(tagged) => {
                let (tag, text) = (self.value(&tagged.tag), self.template(&tagged.quasi));
                self.graph.call(tag, &[graph::Argument::positional(text)], range(tagged.span))
            }
            Expression::ImportExpression(import) => {
                import.options.iter().for_each(|options| self.visit_expression(options));
                let name = self.value(&import.source);
                self.note_import(name, import.span);
                self.graph.call_api("import", &[graph::Argument::positional(name)], range(import.span))
            }
            Expression::ImportMeta(_) => {
                let meta = self.graph.external(self.graph.module.language, "import.meta");
                self.graph.value(meta)
            }
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call(call),
                ChainElement::TSNonNullExpression(inner) => self.value(&inner.expression),
                member => self.member(member.to_member_expression(), Mention::Use),
            },
            Expression::BinaryExpression(operation) => self.operation(operation),
            Expression::LogicalExpression(operation) => {
                let options = [self.value(&operation.left), self.value(&operation.right)];
                self.graph.either(&options[usize::from(operation.operator.is_and())..])
            }
            Expression::ConditionalExpression(choice) => {
                self.visit_expression(&choice.test);
                let options = [self.value(&choice.consequent), self.value(&choice.alternate)];
                self.graph.either(&options)
            }
            Expression::SequenceExpression(sequence) => {
                sequence.expressions.iter().fold(UNKNOWN, |_, expression| self.value(expression))
            }
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof => {
                self.inspect(&unary.argument)
            }
            Expression::YieldExpression(yielded) => {
                self.give_back(yielded.argument.as_ref());
                UNKNOWN
            }
            Expression::ArrayExpression(array) => {
                let items = array.elements.iter().map(|element| self.element(element)).collect();
                self.graph.list(items)
            }
            Expression::ObjectExpression(object) => self.object(object),
            other => match other.as_member_expression() {
                Some(member) => self.member(member, Mention::Use),
                None => {
                    walk::walk_expression(self, other);
                    UNKNOWN
                }
            },
        }
    }

    /// Lowers the operand of `typeof` or `instanceof`, which is looked at and not used.
    fn inspect(&mut self, operand: &Expression<'a>) -> Id {
        match (operand, operand.as_member_expression()) {
            (Expression::Identifier(name), _) => self.name(name, Mention::Binding),
            (_, Some(member)) => self.member(member, Mention::Binding),
            _ => self.value(operand),
        };
        UNKNOWN
    }

    pub(super) fn member_parts(&mut self, member: &MemberExpression<'a>) -> (Id, Id) {
        let object = self.value(member.object());
        let key = match member {
            MemberExpression::StaticMemberExpression(it) => self.graph.text(it.property.name.as_str()),
            MemberExpression::PrivateFieldExpression(it) => self.graph.text(it.field.name.as_str()),
            MemberExpression::ComputedMemberExpression(it) => self.value(&it.expression),
        };
        (object, key)
    }

    fn member(&mut self, member: &MemberExpression<'a>, mention: Mention) -> Id {
        if member.is_specific_member_access("module", "exports") {
            return self.graph.value(Value::Scope(self.exports));
        }
        let (object, key) = self.member_parts(member);
        if member.static_property_name() == Some("constructor") && is_function(member.object()) {
            let constructor = self.graph.external(self.graph.module.language, "globalThis.Function");
            return self.graph.add_at(Term::Value(constructor), mention, range(member.span()));
        }
        self.graph.add_at(Term::Member(object, key), mention, range(member.span()))
    }

    fn arguments(&mut self, arguments: &[Argument<'a>]) -> Vec<graph::Argument<'a>> {
        let lower = |argument: &Argument<'a>| match argument {
            Argument::SpreadElement(spread) => {
                graph::Argument { name: SPREAD, value: self.value(&spread.argument) }
            }
            _ => graph::Argument::positional(self.value(argument.to_expression())),
        };
        arguments.iter().map(lower).collect()
    }

    fn call(&mut self, call: &CallExpression<'a>) -> Id {
        let at = range(call.span);
        let (callee, arguments) = (self.value(&call.callee), self.arguments(&call.arguments));
        if let [only] = arguments[..]
            && call.callee.is_specific_id("require")
        {
            self.note_import(only.value, call.span);
        }
        let Some((receiver, method)) = self.graph.method(callee) else {
            return self.graph.call(callee, &arguments, at);
        };
        let is_function = |id: Id| matches!(self.graph.nodes[id].term, Term::Value(Value::Function(_)));
        let has_no_receiver = call.arguments.first().and_then(Argument::as_expression).is_some_and(|first| {
            let is_global = ["globalThis", "window", "global"].iter().any(|name| first.is_specific_id(name));
            first.is_null_or_undefined() || is_global || matches!(first, Expression::ThisExpression(_))
        });
        match (method, &arguments[..]) {
            ("bind", [_]) => receiver,
            ("call", [_, rest @ ..]) if has_no_receiver => self.graph.call(receiver, rest, at),
            ("apply", [_, list]) if has_no_receiver => self.apply(receiver, list.value, at),
            ("apply", [function, _, list]) if call.callee.is_specific_member_access("Reflect", method) => {
                self.apply(function.value, list.value, at)
            }
            ("then", [callback]) if is_function(callback.value) => {
                self.graph.call(callback.value, &[graph::Argument::positional(receiver)], at)
            }
            ("map" | "flatMap" | "forEach" | "filter" | "some" | "every", [callback]) => {
                let given = [graph::Argument::positional(self.graph.each(receiver)), graph::Argument::UNSEEN];
                let result = self.graph.call(callback.value, &given, at.clone());
                self.graph.escape(result);
                self.graph.call(callee, &[], at)
            }
            _ => {
                if matches!(method, "bind" | "call" | "apply") {
                    self.graph.escape(receiver);
                }
                self.graph.call(callee, &arguments, at)
            }
        }
    }

    /// A call whose arguments are in a list. The first of them is the one that names a host.
    fn apply(&mut self, function: Id, list: Id, at: Range<usize>) -> Id {
        let first = graph::Argument::positional(self.graph.element(list, 0));
        self.graph.call(function, &[first, graph::Argument { name: SPREAD, value: list }], at)
    }

    /// Prepares for a call that is written as an import, so that its file is lowered with the rest.
    fn note_import(&mut self, name: Id, span: Span) {
        if let Term::Value(Value::Text(name)) = self.graph.nodes[name].term {
            self.graph.modules.script_import(self.graph.module.path(), name);
        }
        if self.at.is_in_try {
            self.graph.imports.guarded_calls.insert((self.graph.module.id, span.start as usize));
        }
    }

    fn template(&mut self, template: &TemplateLiteral<'a>) -> Id {
        let mut parts = Vec::new();
        for (index, literal) in template.quasis.iter().enumerate() {
            parts.push(self.graph.text(literal.value.cooked.unwrap_or(literal.value.raw).as_str()));
            parts.extend(template.expressions.get(index).map(|field| self.value(field)));
        }
        if let [only] = parts[..] { only } else { self.graph.join(&parts) }
    }

    fn operation(&mut self, operation: &BinaryExpression<'a>) -> Id {
        let left = self.value(&operation.left);
        if operation.operator == BinaryOperator::Instanceof {
            return self.inspect(&operation.right);
        }
        let right = self.value(&operation.right);
        match operation.operator {
            BinaryOperator::Addition => self.graph.join(&[left, right]),
            BinaryOperator::BitwiseOR => self.graph.either(&[left, right]),
            BinaryOperator::In => {
                self.graph.add_at(Term::Member(right, left), Mention::Binding, range(operation.span));
                UNKNOWN
            }
            _ => UNKNOWN,
        }
    }

    fn assignment(&mut self, assignment: &AssignmentExpression<'a>) -> Id {
        let mut value = self.value(&assignment.right);
        match (assignment.operator, &assignment.left) {
            (AssignmentOperator::Addition, AssignmentTarget::AssignmentTargetIdentifier(name)) => {
                let parts = [self.name(name, Mention::Use), value];
                value = self.graph.join(&parts);
            }
            (operator, _) if operator.is_assign() || operator.is_logical() => {}
            _ => value = UNKNOWN,
        }
        self.assign(&assignment.left, value);
        value
    }

    fn element(&mut self, element: &ArrayExpressionElement<'a>) -> Id {
        if let ArrayExpressionElement::SpreadElement(spread) = element {
            let collection = self.value(&spread.argument);
            return self.graph.each(collection);
        }
        element.as_expression().map_or(NOTHING, |element| self.value(element))
    }

    fn object(&mut self, object: &ObjectExpression<'a>) -> Id {
        let entry = |property: &ObjectPropertyKind<'a>| match property {
            ObjectPropertyKind::SpreadProperty(it) => {
                graph::Argument { name: SPREAD, value: self.value(&it.argument) }
            }
            ObjectPropertyKind::ObjectProperty(it) => {
                graph::Argument { name: self.key_name(&it.key), value: self.value(&it.value) }
            }
        };
        let entries: Vec<_> = object.properties.iter().map(entry).collect();
        self.graph.record(&entries)
    }
}

/// Whether an expression is plainly a function, whose `constructor` is then `Function`.
fn is_function(expression: &Expression<'_>) -> bool {
    match expression.get_inner_expression() {
        Expression::CallExpression(call)
            if call.callee.is_specific_member_access("Object", "getPrototypeOf") =>
        {
            call.arguments.first().and_then(Argument::as_expression).is_some_and(is_function)
        }
        other => {
            let name = other.as_member_expression().and_then(MemberExpression::static_property_name);
            other.is_function() || name == Some("constructor")
        }
    }
}
