//! Lowers the signature of a function, from its annotations or from its JSDoc.

use oxc::ast::ast::{BindingPattern, Expression, FormalParameter, ObjectPattern};
use oxc::span::GetSpan;

use super::blocks::key_name;
use super::callable::Callable;
use super::comments::{Comment, Tag};
use super::jsdoc::Typed;
use super::names::{Space, Symbol};
use super::value::Value;
use super::{Scope, TypeScript};
use crate::types::definitions::Lowering;
use crate::types::model::{Function, Kind, Object, Origin, Others, Property, Tuple, Type};

impl Function {
    /// The parameters as a tuple.
    pub(super) fn arguments(&self) -> Tuple {
        let mut tuple = Tuple::default();
        self.parameters.iter().for_each(|parameter| tuple.push(parameter.value.clone(), !parameter.optional));
        tuple
    }
}

impl<'a> TypeScript<'a> {
    pub(super) fn any_function(&self, at: &Origin) -> Type {
        let function =
            Function { parameters: Vec::new(), rest: None, returns: Kind::Any.into(), origin: at.clone() };
        Kind::Function(function.into()).into()
    }

    pub(super) fn function_type(&self, scope: &Scope<'a>, callable: &Callable<'a>) -> Type {
        self.commented_function(scope, callable, &Comment::default())
    }

    pub(super) fn commented_function(
        &self,
        scope: &Scope<'a>,
        callable: &Callable<'a>,
        comment: &Comment,
    ) -> Type {
        let (scope, origin) = (self.function_scope(scope, callable, comment), scope.origin(callable.span));
        let parameters = self.parameters(&scope, callable, comment, &[]);
        let rest = callable.parameters.rest.as_ref().and_then(|rest| rest.type_annotation.as_ref());
        let function = Function {
            rest: rest.map(|rest| self.lazy(&scope, &rest.type_annotation, "")),
            returns: self
                .returns(&scope, callable, comment)
                .unwrap_or_else(|| self.inferred_return(&scope, *callable, &parameters)),
            parameters,
            origin,
        };
        Kind::Function(function.into()).into()
    }

    /// The type of what a function's body returns when only the types of its parameters are known.
    fn inferred_return(&self, scope: &Scope<'a>, callable: Callable<'a>, parameters: &[Property]) -> Type {
        let argument = |parameter: &Property| scope.unknown(callable.span).typed(parameter.read());
        let (arguments, scope): (Vec<_>, _) = (parameters.iter().map(argument).collect(), scope.clone());
        self.defer("", None, move |it| {
            let origin = scope.origin(callable.span);
            match it.result(scope, callable, &arguments) {
                None | Some(Value::Unknown(_)) => {
                    origin.unresolved("this function does not say what it returns", "give it a return type")
                }
                Some(value) => it.wide_type(&value, &origin),
            }
        })
    }

    pub(super) fn function_scope(
        &self,
        scope: &Scope<'a>,
        callable: &Callable<'a>,
        comment: &Comment,
    ) -> Scope<'a> {
        self.bind(self.bind_templates(scope.clone(), comment, &[]), callable.generics, &[])
    }

    pub(super) fn returns(
        &self,
        scope: &Scope<'a>,
        callable: &Callable<'a>,
        comment: &Comment,
    ) -> Option<Type> {
        let tag = comment.tag(&["returns", "return"]).map(Tag::typed).unwrap_or_default();
        let written = callable.returns.map(|returns| self.lazy(scope, &returns.type_annotation, "Output"));
        Some(
            written
                .or_else(|| Some(self.quoted(scope, tag.ty?, comment.span)))?
                .described(Some(tag.rest.replace('\n', " "))),
        )
    }

    /// The type that an annotation gives a parameter, or else its default.
    pub(super) fn parameter_type(
        &self,
        scope: &Scope<'a>,
        parameter: &'a FormalParameter<'a>,
    ) -> Option<Type> {
        let written =
            parameter.type_annotation.as_ref().map(|it| self.lazy(scope, &it.type_annotation, "Input"));
        written.or_else(|| self.guessed(scope, parameter.initializer.as_deref()?))
    }

    /// An empty default, such as null, says nothing about the type.
    fn guessed(&self, scope: &Scope<'a>, default: &'a Expression<'a>) -> Option<Type> {
        if let Expression::StaticMemberExpression(member) = default
            && let Some(Symbol::Declared(block, entries)) =
                self.owner_named(scope, &member.object, Space::Owners)
            && let Some(enumeration) = self.declaration(Scope::new(block, scope.side), entries, Vec::new())
        {
            return Some(enumeration);
        }
        let ty = self.wide_type(&self.evaluate(scope, default), &scope.origin(default.span()));
        Some(ty).filter(|ty| !matches!(ty.kind, Kind::Null | Kind::Absent) && *ty != Type::object(Vec::new()))
    }

    /// A parameter that is a pattern has an empty name. `expected` holds those of the function's declared type.
    pub(super) fn parameters(
        &self,
        scope: &Scope<'a>,
        callable: &Callable<'a>,
        comment: &Comment,
        expected: &[Property],
    ) -> Vec<Property> {
        let tags = comment.parameters();
        let lower = |(index, parameter): (usize, &'a FormalParameter<'a>)| {
            let name = parameter.pattern.get_identifier_name().map_or("", |name| name.as_str());
            let mut outermost = tags.iter().filter(|tag| !tag.name.contains('.'));
            let tag =
                if name.is_empty() { outermost.nth(index) } else { outermost.find(|tag| tag.name == name) };
            let in_comment = tag.filter(|tag| tag.ty.is_some() && parameter.type_annotation.is_none());
            let stated = in_comment.map(|tag| self.tagged_property(scope, tag, &tags, comment.span));
            let stated =
                in_comment.and_then(|tag| self.listed_parts(scope, parameter, tag, comment)).or(stated);
            let stated = stated
                .or_else(|| expected.get(index).filter(|_| parameter.type_annotation.is_none()).cloned());
            let inline = scope.comment(parameter.span.start);
            let ty = stated.as_ref().map(|it| it.value.clone()).or_else(|| self.stated_type(scope, &inline));
            let mut ty = ty.or_else(|| self.parameter_type(scope, parameter));
            if let BindingPattern::ObjectPattern(pattern) = &parameter.pattern {
                ty = Some(self.destructured(scope, pattern, ty));
            }
            let mut value = ty.unwrap_or_else(|| Kind::Any.into());
            if let Some(tag) = tag.filter(|_| in_comment.is_none()) {
                value = self.with_described_parts(value, tag, &tags);
            }
            let value = self.defaulted(
                scope,
                self.documented(scope, &inline, value),
                parameter.initializer.as_deref(),
            );
            let optional =
                parameter.optional || parameter.initializer.is_some() || stated.is_some_and(|it| it.optional);
            Property {
                optional,
                origin: Some(scope.origin(parameter.pattern.span())),
                ..Property::new(name, value)
            }
        };
        callable.parameters.items.iter().enumerate().map(lower).collect()
    }

    /// The parts of a pattern are often documented as if each were a parameter.
    fn listed_parts(
        &self,
        scope: &Scope<'a>,
        parameter: &'a FormalParameter<'a>,
        first: &Typed<'_>,
        comment: &Comment,
    ) -> Option<Property> {
        let BindingPattern::ObjectPattern(pattern) = &parameter.pattern else { return None };
        let is_part = |name: &str| pattern.properties.iter().any(|part| key_name(&part.key) == Some(name));
        let mut parts = is_part(first.name)
            .then(|| self.tagged_parameters(scope, &comment.parameters(), comment.span))?;
        parts.retain(|part| is_part(&part.name));
        Some(Property::new("", Type::object(parts)))
    }

    fn defaulted(&self, scope: &Scope<'a>, ty: Type, default: Option<&'a Expression<'a>>) -> Type {
        match default.and_then(|default| self.json(&self.evaluate(scope, default))) {
            Some(default) if !default.is_null() && default != f64::MAX => ty.with("default", default),
            _ => ty,
        }
    }

    /// Applies `@param input` and `@param input.city` to a type that an annotation gives.
    fn with_described_parts(&self, ty: Type, tag: &Typed<'_>, all: &[Typed<'_>]) -> Type {
        let part = |name: &str| all.iter().find(|it| it.name.split_once('.') == Some((tag.name, name)));
        if !all.iter().any(|it| it.name.contains('.')) {
            return ty.described(tag.description());
        }
        self.with_properties(&ty, |property| {
            property.value =
                property.value.clone().described(part(&property.name).and_then(Typed::description));
        })
        .described(tag.description())
    }

    fn with_properties(&self, ty: &Type, change: impl FnMut(&mut Property)) -> Type {
        let shape = self.expand(ty);
        let Kind::Object(object) = &shape.kind else { return ty.clone() };
        let mut object = Object::clone(object);
        object.properties.iter_mut().for_each(change);
        Type::from(object).under(&shape.keywords)
    }

    /// Adds a pattern's defaults to its type. Without a type, the pattern is all that is known.
    fn destructured(&self, scope: &Scope<'a>, pattern: &'a ObjectPattern<'a>, ty: Option<Type>) -> Type {
        let parts = pattern.properties.iter().filter_map(|part| {
            let default =
                if let BindingPattern::AssignmentPattern(it) = &part.value { Some(&it.right) } else { None };
            Some((self.key(scope, &part.key)?, default, part.span))
        });
        let parts: Vec<_> = parts.collect();
        let ty = ty.filter(|ty| ty.kind != Kind::Any).unwrap_or_else(|| {
            let properties = parts.iter().map(|(name, default, span)| {
                let value =
                    default.and_then(|it| self.guessed(scope, it)).unwrap_or_else(|| Kind::Any.into());
                Property { optional: true, origin: Some(scope.origin(*span)), ..Property::new(name, value) }
            });
            let rest = pattern.rest.as_ref().map(|_| Others::of(Kind::Any.into()));
            Object { properties: properties.collect(), others: rest.unwrap_or_default() }.into()
        });
        if parts.iter().all(|(_, default, _)| default.is_none()) {
            return ty;
        }
        self.with_properties(&ty, |property| {
            let default = parts.iter().find(|(name, ..)| *name == property.name && property.optional);
            property.value =
                self.defaulted(scope, property.value.clone(), default.and_then(|(_, default, _)| *default));
        })
    }
}
