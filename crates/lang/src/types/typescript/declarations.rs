//! Lowers named types: aliases, interfaces, classes and enums.

use oxc::ast::ast::{
    Class, ClassElement, Expression, MethodDefinitionKind, PropertyKey, TSAccessibility, TSEnumDeclaration,
    TSInterfaceDeclaration, TSMethodSignatureKind, TSSignature, TSTypeParameterDeclaration,
};
use oxc::span::{GetSpan, Span};

use super::blocks::{Entry, Item, key_name};
use super::comments::Comment;
use super::names::{Space, Symbol};
use super::value::{Field, Record, Value};
use super::{Scope, TypeScript};
use crate::types::constants;
use crate::types::definitions::{Instance, Lowering};
use crate::types::model::{Kind, Object, Others, Property, Type, plain_text};

/// The name of the method that stands for an interface's call signature.
pub(super) const CALL: &str = "()";

impl<'a> TypeScript<'a> {
    pub(super) fn declaration(
        &self,
        home: Scope<'a>,
        entries: Vec<Entry<'a>>,
        arguments: Vec<Type>,
    ) -> Option<Type> {
        let (side, first) = (home.side, entries.first()?.clone());
        let (instance, name, span) = match &first.item {
            Item::Alias(it) => (Instance::of(*it, side, &arguments), it.id.name.as_str(), it.id.span),
            Item::Interface(it) => (Instance::of(*it, side, &arguments), it.id.name.as_str(), it.id.span),
            Item::Enum(it) => (Instance::of(*it, side, &arguments), it.id.name.as_str(), it.id.span),
            Item::Class(it) => {
                (Instance::of(*it, side, &arguments), it.name().map_or("", |name| name.as_str()), it.span)
            }
            Item::Typedef(it, index) => {
                (Instance::of(&it.tags[*index], side, &arguments), it.tags[*index].typed().name, it.span)
            }
            _ => return None,
        };
        Some(self.define(instance, name, home.origin(span), move |typescript| {
            let comment = home.comment(first.start);
            let ty =
                typescript.declared_type(&home, &entries, &arguments, &comment).unwrap_or_else(|other| other);
            typescript.documented(&home, &comment, ty)
        }))
    }

    /// The error is a type too: one that has no members to merge, or that is unresolved.
    fn declared_type(
        &self,
        home: &Scope<'a>,
        entries: &[Entry<'a>],
        arguments: &[Type],
        comment: &Comment,
    ) -> Result<Type, Type> {
        let this = self.declaration(home.clone(), entries.to_vec(), arguments.to_vec());
        let scope = |parameters| {
            let scope =
                self.bind(self.bind_templates(home.clone(), comment, arguments), parameters, arguments);
            this.clone().map_or(scope.clone(), |this| scope.with("this", this))
        };
        let mut object = Object::default();
        for entry in entries {
            match &entry.item {
                Item::Alias(it) => {
                    return Ok(self.lower(&scope(it.type_parameters.as_deref()), &it.type_annotation));
                }
                Item::Typedef(comment, index) => {
                    return Ok(self.typedef(home.clone(), comment, *index, arguments));
                }
                Item::Enum(_) => {
                    let members = self.enumeration(home, entries).into_values();
                    return Ok(Type::union(
                        members.map(|it| self.narrow_type(&it.value, &it.origin).described(it.description)),
                    ));
                }
                Item::Interface(it) => {
                    self.add_interface(&scope(it.type_parameters.as_deref()), it, &mut object)?
                }
                Item::Class(it) => self.add_class(&scope(it.type_parameters.as_deref()), it, &mut object)?,
                _ => {}
            }
        }
        match object.get("toJSON").filter(|_| !home.is_input()).map(|method| self.expand(&method.value).kind)
        {
            Some(Kind::Function(method)) => Ok(method.returns.clone()),
            _ => Ok(object.into()),
        }
    }

    /// A parameter without an argument is its default, or else its bound.
    pub(super) fn bind(
        &self,
        mut scope: Scope<'a>,
        declared: Option<&'a TSTypeParameterDeclaration<'a>>,
        arguments: &[Type],
    ) -> Scope<'a> {
        for (index, parameter) in declared.iter().flat_map(|list| &list.params).enumerate() {
            let fallback = || {
                parameter
                    .default
                    .as_ref()
                    .or(parameter.constraint.as_ref())
                    .map(|ty| self.share(self.lower(&scope, ty)))
            };
            let ty = arguments.get(index).cloned().or_else(fallback).unwrap_or_else(|| Kind::Any.into());
            scope.variables.push((parameter.name.name.as_str().into(), ty));
        }
        scope
    }

    fn inherit(&self, parent: &Type, object: &mut Object) -> Result<(), Type> {
        self.extend(object, &*self.as_object(parent)?);
        Ok(())
    }

    fn add_interface(
        &self,
        scope: &Scope<'a>,
        interface: &'a TSInterfaceDeclaration<'a>,
        object: &mut Object,
    ) -> Result<(), Type> {
        for parent in &interface.extends {
            self.inherit(
                &self.reference(scope, &parent.type_name, parent.type_arguments.as_deref()),
                object,
            )?;
        }
        self.add_members(scope, &interface.body.body, object);
        Ok(())
    }

    pub(super) fn add_members(&self, scope: &Scope<'a>, members: &'a [TSSignature<'a>], object: &mut Object) {
        for member in members {
            let (key, is_optional, ty) = match member {
                TSSignature::TSPropertySignature(it) => {
                    let name = key_name(&it.key).unwrap_or_default();
                    (
                        &it.key,
                        it.optional,
                        it.type_annotation.as_ref().map(|it| self.lazy(scope, &it.type_annotation, name)),
                    )
                }
                TSSignature::TSMethodSignature(it) => (
                    &it.key,
                    it.optional,
                    match it.kind {
                        TSMethodSignatureKind::Get => {
                            it.return_type.as_ref().map(|it| self.lazy(scope, &it.type_annotation, ""))
                        }
                        TSMethodSignatureKind::Set => continue,
                        TSMethodSignatureKind::Method => Some(self.function_type(scope, &(&**it).into())),
                    },
                ),
                TSSignature::TSIndexSignature(it) => {
                    let key = self.lower(scope, &it.parameter.type_annotation.type_annotation);
                    let value = self.lazy(scope, &it.type_annotation.type_annotation, "Entry");
                    object.others = Others::Typed {
                        key,
                        value: self.documented(scope, &scope.comment(it.span.start), value),
                    };
                    continue;
                }
                TSSignature::TSCallSignatureDeclaration(it) => {
                    self.put(object, Property::new(CALL, self.function_type(scope, &(&**it).into())));
                    continue;
                }
                TSSignature::TSConstructSignatureDeclaration(_) => continue,
            };
            self.add_member(scope, self.key(scope, key), (is_optional, member.span()), ty, object);
        }
    }

    /// A key that is a symbol, or is not known, names nothing that JSON holds.
    fn add_member(
        &self,
        scope: &Scope<'a>,
        name: Option<String>,
        (optional, span): (bool, Span),
        ty: Option<Type>,
        object: &mut Object,
    ) {
        let comment = scope.comment(span.start);
        let Some(name) = name.filter(|_| comment.tag(&["hidden"]).is_none()) else { return };
        let value = self.documented(scope, &comment, ty.unwrap_or_else(|| Kind::Any.into()));
        self.put(
            object,
            Property { optional, origin: Some(scope.origin(span)), ..Property::new(name, value) },
        );
    }

    pub(super) fn key(&self, scope: &Scope<'a>, key: &'a PropertyKey<'a>) -> Option<String> {
        let computed = || self.json(&self.evaluate(scope, key.as_expression()?)).as_ref().map(plain_text);
        key_name(key).map(str::to_owned).or_else(computed)
    }

    fn add_class(&self, scope: &Scope<'a>, class: &'a Class<'a>, object: &mut Object) -> Result<(), Type> {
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

    /// The members of an enum, from all of its declarations.
    pub(super) fn enumeration(&self, home: &Scope<'a>, entries: &[Entry<'a>]) -> Record<'a> {
        let mut members = Record::default();
        for entry in entries {
            if let Item::Enum(declaration) = entry.item {
                self.add_enum(home.clone(), declaration, &mut members);
            }
        }
        members
    }

    fn add_enum(
        &self,
        mut scope: Scope<'a>,
        declaration: &'a TSEnumDeclaration<'a>,
        members: &mut Record<'a>,
    ) {
        let mut next = Some(0.into());
        for member in &declaration.body.members {
            let (name, origin) = (member.id.static_name().as_str(), scope.origin(member.span));
            // A member may be computed from those before it, by their names alone or as `Enum.Member`.
            let is_computed = member.initializer.as_ref().is_some_and(|it| !it.is_literal());
            if is_computed && self.definitions.spend(members.len() / 8) {
                scope.locals.retain(|(known, _)| *known != declaration.id.name.as_str());
                scope.locals.push((declaration.id.name.as_str(), Value::Record(members.clone().into())));
            }
            let value =
                member.initializer.as_ref().map_or(next.take(), |it| self.json(&self.evaluate(&scope, it)));
            next = value.as_ref().and_then(|value| constants::apply("+", value, &1.into()));
            let value =
                value.map_or_else(|| Value::Unknown(origin.not_constant(&format!("`{name}`"))), Value::Data);
            scope.locals.push((name, value.clone()));
            members.insert(
                name.to_owned(),
                Field { value, origin, description: scope.comment(member.span.start).description },
            );
        }
    }
}
