//! One view of the many syntax nodes that declare a function.

use oxc::ast::ast::{
    self, ArrowFunctionBody, ArrowFunctionExpression, Expression, FormalParameters, Statement,
    TSFunctionType, TSMethodSignature, TSTypeAnnotation, TSTypeParameterDeclaration,
};
use oxc::span::Span;

/// Any of the ways to write a function or its type.
#[derive(Clone, Copy)]
pub(super) struct Callable<'a> {
    pub span: Span,
    pub generics: Option<&'a TSTypeParameterDeclaration<'a>>,
    pub parameters: &'a FormalParameters<'a>,
    pub returns: Option<&'a TSTypeAnnotation<'a>>,
    pub statements: &'a [Statement<'a>],
    /// The body of an arrow function without braces.
    pub result: Option<&'a Expression<'a>>,
}

impl<'a> Callable<'a> {
    fn new(
        span: Span,
        generics: Option<&'a TSTypeParameterDeclaration<'a>>,
        parameters: &'a FormalParameters<'a>,
        returns: Option<&'a TSTypeAnnotation<'a>>,
    ) -> Self {
        Self { span, generics, parameters, returns, statements: &[], result: None }
    }
}

impl<'a> From<&'a ast::Function<'a>> for Callable<'a> {
    fn from(it: &'a ast::Function<'a>) -> Self {
        let span = it.id.as_ref().map_or(it.params.span, |name| name.span);
        let statements = it.body.as_ref().map_or(&[][..], |body| &body.statements);
        Self {
            statements,
            ..Self::new(span, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
        }
    }
}

impl<'a> From<&'a ArrowFunctionExpression<'a>> for Callable<'a> {
    fn from(it: &'a ArrowFunctionExpression<'a>) -> Self {
        let head =
            Self::new(it.params.span, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref());
        match &it.body {
            ArrowFunctionBody::FunctionBody(body) => Self { statements: &body.statements, ..head },
            body => Self { result: body.as_expression(), ..head },
        }
    }
}

impl<'a> From<&'a TSFunctionType<'a>> for Callable<'a> {
    fn from(it: &'a TSFunctionType<'a>) -> Self {
        Self::new(it.span, it.type_parameters.as_deref(), &it.params, Some(&it.return_type))
    }
}

impl<'a> From<&'a TSMethodSignature<'a>> for Callable<'a> {
    fn from(it: &'a TSMethodSignature<'a>) -> Self {
        Self::new(it.span, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
    }
}

impl<'a> From<&'a ast::TSCallSignatureDeclaration<'a>> for Callable<'a> {
    fn from(it: &'a ast::TSCallSignatureDeclaration<'a>) -> Self {
        Self::new(it.span, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
    }
}
