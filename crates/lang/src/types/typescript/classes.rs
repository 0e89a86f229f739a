//! Lowers a class to its public fields.

use oxc::ast::ast::{
    AssignmentTarget, Class, ClassElement, Expression, MethodDefinitionKind, Statement, TSAccessibility,
};
use oxc::span::GetSpan;

use super::names::{Space, Symbol};
use super::{Scope, TypeScript};
use crate::types::model::{Object, Type};

impl<'a> TypeScript<'a> {
    pub(super) fn add_class(
        &self,
        scope: &Scope<'a>,
        class: &'a Class<'a>,
        object: &mut Object,
    ) -> Result<(), Type> {
        if let Some(heritage) = &class.heritage {
            let (symbol, span) =
                (self.owner_named(scope, &heritage.expression, Space::Types), heritage.expression.span());
            let spelling = span.source_text(scope.block.program.source_text);
            self.inherit(
                &self.instance(scope, symbol, spelling, heritage.type_arguments.as_deref(), span),
                object,
            )?;
        }
        let is_public =
            |access: Option<TSAccessibility>| access.is_none_or(|it| it == TSAccessibility::Public);
        for element in class.body.body.iter().filter(|it| !it.r#static() && is_public(it.accessibility())) {
            match element {
                ClassElement::PropertyDefinition(it) => {
                    let written =
                        it.type_annotation.as_ref().map(|it| self.lazy(scope, &it.type_annotation, ""));
                    let ty = written
                        .or_else(|| self.stated_type(scope, &scope.comment(it.span.start)))
                        .or_else(|| {
                            let (value, origin) =
                                (self.evaluate(scope, it.value.as_ref()?), scope.origin(it.span));
                            Some(if it.readonly {
                                self.type_of(&value, &origin)
                            } else {
                                self.wide_type(&value, &origin)
                            })
                        });
                    self.add_member(scope, self.key(scope, &it.key), (it.optional, it.span), ty, object);
                }
                ClassElement::MethodDefinition(it) if it.kind == MethodDefinitionKind::Constructor => {
                    self.add_assigned(
                        scope,
                        it.value.body.as_ref().map_or(&[], |body| &body.statements),
                        object,
                    );
                    let kept = it
                        .value
                        .params
                        .items
                        .iter()
                        .filter(|it| it.has_modifier() && is_public(it.accessibility));
                    for parameter in kept {
                        let name = parameter.pattern.get_identifier_name().map(|name| name.to_string());
                        self.add_member(
                            scope,
                            name,
                            (parameter.optional, parameter.span),
                            self.parameter_type(scope, parameter),
                            object,
                        );
                    }
                }
                ClassElement::MethodDefinition(it) if it.kind == MethodDefinitionKind::Method => {
                    let method = self.function_type(scope, &(&*it.value).into());
                    self.add_member(
                        scope,
                        self.key(scope, &it.key),
                        (it.optional, it.span),
                        Some(method),
                        object,
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// JavaScript declares a field by assigning it in the constructor.
    fn add_assigned(&self, scope: &Scope<'a>, statements: &'a [Statement<'a>], object: &mut Object) {
        for statement in statements.iter().filter(|_| scope.block.program.source_type.is_javascript()) {
            if let Statement::ExpressionStatement(it) = statement
                && let Expression::AssignmentExpression(it) = &it.expression
                && let AssignmentTarget::StaticMemberExpression(field) = &it.left
                && let Expression::ThisExpression(_) = field.object
                && object.get(&field.property.name).is_none()
            {
                let guessed = || self.wide_type(&self.evaluate(scope, &it.right), &scope.origin(it.span));
                let ty = self.stated_type(scope, &scope.comment(it.span.start)).unwrap_or_else(guessed);
                self.add_member(
                    scope,
                    Some(field.property.name.to_string()),
                    (false, it.span),
                    Some(ty),
                    object,
                );
            }
        }
    }

    /// What an expression such as `models.Base` names.
    pub(super) fn owner_named(
        &self,
        scope: &Scope<'a>,
        name: &Expression<'a>,
        space: Space,
    ) -> Option<Symbol<'a>> {
        match name {
            Expression::StaticMemberExpression(it) => {
                self.inside(self.owner_named(scope, &it.object, Space::Owners)?, &it.property.name, space)
            }
            _ => self.lookup(&scope.block, &name.get_identifier_reference()?.name, space),
        }
    }
}
