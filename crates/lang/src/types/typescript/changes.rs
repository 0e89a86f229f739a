//! Finds the variables that a file changes after it declares them, whose first values then prove nothing.

use oxc::ast::ast::{CallExpression, Expression, SimpleAssignmentTarget, Statement};
use oxc::ast_visit::{Visit, walk};
use rustc_hash::FxHashSet;

/// The methods that change an array or a set in place.
const CHANGERS: [&str; 7] = ["push", "pop", "shift", "unshift", "splice", "add", "delete"];

#[derive(Default)]
pub(super) struct Changes<'a>(FxHashSet<&'a str>);

impl<'a> Changes<'a> {
    /// Only what runs while the file loads can change a schema, so declarations are passed over.
    pub(super) fn add(&mut self, statement: &Statement<'a>) {
        if !(statement.is_declaration() || statement.is_module_declaration()) {
            self.visit_statement(statement);
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    fn add_owner(&mut self, mut part: &Expression<'a>) {
        while let Some(member) = part.get_inner_expression().as_member_expression() {
            part = member.object();
        }
        self.0.extend(part.get_identifier_reference().map(|owner| owner.name.as_str()));
    }
}

impl<'a> Visit<'a> for Changes<'a> {
    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(variable) = target {
            self.0.insert(variable.name.as_str());
        } else if let Some(member) = target.as_member_expression() {
            self.add_owner(member.object());
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if call.callee.is_specific_member_access("Object", "assign")
            && let Some(target) = call.arguments.first().and_then(|first| first.as_expression())
        {
            self.add_owner(target);
        } else if let Expression::StaticMemberExpression(method) = &call.callee
            && CHANGERS.contains(&method.property.name.as_str())
        {
            self.add_owner(&method.object);
        }
        walk::walk_call_expression(self, call);
    }
}
