//! Destructuring, assignment and declared types in JavaScript and TypeScript.

use oxc::ast::ast::*;
use oxc::ast_visit::Visit;

use super::{Lowering, range};
use crate::uses::graph::{Id, Mention, ScopeId, Term, UNKNOWN};

impl<'a> Lowering<'_, 'a> {
    /// The name of a key, which is empty if it is computed.
    pub(super) fn key_name(&mut self, key: &PropertyKey<'a>) -> &'a str {
        let key = self.key(key);
        if let Term::Value(crate::uses::graph::Value::Text(name)) = self.graph.nodes[key].term {
            name
        } else {
            ""
        }
    }

    fn key(&mut self, key: &PropertyKey<'a>) -> Id {
        match key {
            PropertyKey::StaticIdentifier(name) => self.graph.text(name.name.as_str()),
            PropertyKey::PrivateIdentifier(name) => self.graph.text(name.name.as_str()),
            _ => self.value(key.to_expression()),
        }
    }

    fn property(&mut self, object: Id, key: &PropertyKey<'a>, span: Span) -> Id {
        let key = self.key(key);
        self.graph.add_at(Term::Member(object, key), Mention::Binding, range(span))
    }

    fn or_default(&mut self, value: Id, default: &Expression<'a>) -> Id {
        let options = [value, self.value(default)];
        self.graph.either(&options)
    }

    pub(super) fn declare(&mut self, scope: ScopeId, pattern: &BindingPattern<'a>, value: Id) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => {
                self.graph.bind(scope, name.name.as_str(), value, true)
            }
            BindingPattern::AssignmentPattern(pattern) => {
                let value = self.or_default(value, &pattern.right);
                self.declare(scope, &pattern.left, value);
            }
            BindingPattern::ObjectPattern(pattern) => {
                for property in &pattern.properties {
                    let member = self.property(value, &property.key, property.span);
                    self.declare(scope, &property.value, member);
                }
                if let Some(rest) = &pattern.rest {
                    self.graph.each(value);
                    self.declare(scope, &rest.argument, value);
                }
            }
            BindingPattern::ArrayPattern(pattern) => {
                for (position, element) in pattern.elements.iter().enumerate() {
                    let item = self.graph.element(value, position);
                    element.iter().for_each(|element| self.declare(scope, element, item));
                }
                pattern.rest.iter().for_each(|rest| self.declare(scope, &rest.argument, UNKNOWN));
            }
        }
    }

    pub(super) fn assign(&mut self, target: &AssignmentTarget<'a>, value: Id) {
        match target {
            AssignmentTarget::ObjectAssignmentTarget(pattern) => {
                for property in &pattern.properties {
                    match property {
                        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                            let name = it.binding.name.as_str();
                            let member = self.graph.member(value, name, Mention::Binding, range(it.span));
                            let member =
                                it.init.as_ref().map_or(member, |init| self.or_default(member, init));
                            self.graph.add(Term::Assign(self.at.scope, name, member));
                        }
                        AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                            let member = self.property(value, &it.name, it.span);
                            self.assign_or_default(&it.binding, member);
                        }
                    }
                }
                pattern.rest.iter().for_each(|rest| self.assign(&rest.target, value));
            }
            AssignmentTarget::ArrayAssignmentTarget(pattern) => {
                let item = self.graph.each(value);
                pattern.elements.iter().flatten().for_each(|element| self.assign_or_default(element, item));
                pattern.rest.iter().for_each(|rest| self.assign(&rest.target, UNKNOWN));
            }
            _ => self.assign_simple(target.to_simple_assignment_target(), value),
        }
    }

    fn assign_or_default(&mut self, target: &AssignmentTargetMaybeDefault<'a>, value: Id) {
        if let AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(target) = target {
            let value = self.or_default(value, &target.init);
            return self.assign(&target.binding, value);
        }
        self.assign(target.to_assignment_target(), value);
    }

    pub(super) fn assign_simple(&mut self, target: &SimpleAssignmentTarget<'a>, value: Id) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(name) = target {
            self.graph.add(Term::Assign(self.at.scope, name.name.as_str(), value));
            return;
        }
        match target.as_member_expression() {
            Some(member) if member.is_specific_member_access("module", "exports") => {
                self.replace_exports(value)
            }
            Some(member) => {
                let (object, key) = self.member_parts(member);
                self.graph.add(Term::Store(object, key, value));
                // A `URL` stands for its text, which no longer says where it leads.
                if let (Term::Name(scope, name), Some("host" | "hostname" | "href")) =
                    (self.graph.nodes[object].term, member.static_property_name())
                {
                    self.graph.add(Term::Assign(scope, name, UNKNOWN));
                }
            }
            None => {
                target.get_expression().into_iter().for_each(|inner| self.visit_expression(inner));
                self.graph.escape(value);
            }
        }
    }

    /// `value`, with the type that an annotation declares for it.
    pub(super) fn typed(&mut self, value: Id, annotation: Option<&TSTypeAnnotation<'a>>) -> Id {
        let Some(annotation) = annotation else { return value };
        self.visit_ts_type_annotation(annotation);
        let TSType::TSTypeReference(reference) = &annotation.type_annotation else { return value };
        let declared = self.type_name(&reference.type_name, Mention::Quiet);
        self.graph.add(Term::Typed(value, declared))
    }

    pub(super) fn type_name(&mut self, name: &TSTypeName<'a>, mention: Mention) -> Id {
        match name {
            TSTypeName::IdentifierReference(name) => self.name(name, mention),
            TSTypeName::QualifiedName(name) => {
                let owner = self.type_name(&name.left, mention);
                self.graph.quiet_member(owner, name.right.name.as_str())
            }
            TSTypeName::ThisExpression(_) => UNKNOWN,
        }
    }
}
