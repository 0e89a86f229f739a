//! Lowers named types: aliases and interfaces, and what classes and enums share with them.

use oxc::ast::ast::{
    PropertyKey, TSInterfaceDeclaration, TSMethodSignatureKind, TSSignature, TSTypeParameterDeclaration,
};
use oxc::span::{GetSpan, Span};

use super::blocks::{Entry, Item, key_name};
use super::comments::Comment;
use super::{Scope, TypeScript};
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

    pub(super) fn inherit(&self, parent: &Type, object: &mut Object) -> Result<(), Type> {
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
    pub(super) fn add_member(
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
}
