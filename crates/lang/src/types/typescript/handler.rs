//! Finds the handler's function among a file's exports, and the zod schema that parses its input.

use std::rc::Rc;

use oxc::ast::ast::{self, Expression, TSType, TSTypeName};
use oxc::span::{GetSpan, Span};
use skillquay_model::Side;

use super::blocks::{Block, Entry, Item, key_name};
use super::callable::Callable;
use super::declarations::CALL;
use super::names::{Space, Symbol};
use super::{Scope, TypeScript, zod};
use crate::types::contract::{Declared, Receiver, is_context};
use crate::types::definitions::Lowering;
use crate::types::model::{Function, Kind, Property, Type};

struct Found<'a> {
    block: Rc<Block<'a>>,
    callable: Callable<'a>,
    /// The places in front of which its doc comment may stand.
    starts: Vec<u32>,
    name: Span,
    /// The type that the variable which holds it is given.
    annotation: Option<(Rc<Block<'a>>, &'a TSType<'a>)>,
}

impl<'a> TypeScript<'a> {
    pub(super) fn declared(&self, file: &Rc<Block<'a>>, name: &str) -> Option<Declared> {
        let named =
            self.export(file, name, Space::Values).and_then(|symbol| self.function_named(symbol, None));
        let found = named
            .or_else(|| self.function_named(self.export(file, "default", Space::Values)?, Some(name)))?;
        let home = Scope::new(found.block.clone(), Side::Input);
        let mut comments = found.starts.iter().map(|start| home.comment(*start));
        let comment = comments.find(|comment| !comment.span.is_empty()).unwrap_or_default();
        let scope_on =
            |side| self.function_scope(&Scope::new(found.block.clone(), side), &found.callable, &comment);
        let expected_on = |side| {
            let written =
                found.annotation.as_ref().map(|(block, ty)| self.lower(&Scope::new(block.clone(), side), ty));
            self.as_function(written.or_else(|| self.stated_type(&scope_on(side), &comment))?, &found, &home)
        };
        let expected = expected_on(Side::Input);
        let expected = expected.as_ref().map_or(&[][..], |function| &function.parameters);
        let parameters = self.parameters(&scope_on(Side::Input), &found.callable, &comment, expected);
        let returns = self.returns(&scope_on(Side::Output), &found.callable, &comment);
        let mut written = found.callable.parameters.items.iter().zip(&parameters);
        let input = written.find(|(_, parameter)| !is_context(&parameter.name)).map(|(written, _)| written);
        Some(Declared {
            origin: home.origin(found.name),
            input_parser: input.and_then(|input| match &input.type_annotation {
                Some(annotation) => self.parser(file, &found.block, &annotation.type_annotation),
                None => {
                    self.parser(file, &found.block, self.parsed_type(comment.tag(&["param"])?.typed().ty?)?)
                }
            }),
            parameters: parameters.into_iter().map(receiver).collect(),
            returns: returns
                .or_else(|| Some(expected_on(Side::Output)?.returns.clone()))
                .unwrap_or_else(|| Kind::Any.into()),
            description: comment.description,
        })
    }

    /// A type that is unresolved stands for the type of every parameter, and of the result.
    fn as_function(&self, ty: Type, found: &Found<'a>, home: &Scope<'a>) -> Option<Rc<Function>> {
        let shape = self.expand(&ty);
        match &shape.kind {
            Kind::Function(function) => Some(function.clone()),
            Kind::Object(object) => self.as_function(object.get(CALL)?.value.clone(), found, home),
            Kind::Unresolved(_) => {
                let parameters =
                    vec![Property::new("", shape.clone()); found.callable.parameters.items.len()];
                Some(Rc::new(Function {
                    parameters,
                    rest: None,
                    returns: shape,
                    origin: home.origin(found.name),
                }))
            }
            _ => None,
        }
    }

    /// With `member`, the symbol is a default export: an object that has the function, or the function itself.
    fn function_named(&self, symbol: Symbol<'a>, member: Option<&str>) -> Option<Found<'a>> {
        let Symbol::Declared(block, entries) = symbol else { return None };
        // Of overloads, the last is the one that runs.
        let Entry { item, start } =
            entries.iter().rfind(|entry| !matches!(entry.item, Item::Namespace(_)))?;
        let mut found = match *item {
            Item::Function(function) if is_called(function, member) => {
                let starts = entries.iter().rev().map(|entry| entry.start).collect();
                let callable = Callable::from(function);
                return Some(Found { block, callable, starts, name: callable.span, annotation: None });
            }
            Item::Expression(expression) => self.function_in(&block, expression, member)?,
            Item::Variable(variable, name) => {
                let member = member.filter(|member| *member != name);
                let mut found = self.function_in(&block, variable.init.as_ref()?, member)?;
                let annotation = variable.type_annotation.as_ref().filter(|_| member.is_none());
                found.annotation =
                    annotation.map(|it| (block.clone(), &it.type_annotation)).or(found.annotation);
                if Rc::ptr_eq(&found.block, &block) {
                    found.name = variable.id.span();
                }
                found
            }
            _ => return None,
        };
        found.starts.extend(Rc::ptr_eq(&found.block, &block).then_some(*start));
        Some(found)
    }

    fn function_in(
        &self,
        block: &Rc<Block<'a>>,
        expression: &'a Expression<'a>,
        member: Option<&str>,
    ) -> Option<Found<'a>> {
        let found = |callable: Callable<'a>| {
            Some(Found {
                block: block.clone(),
                callable,
                starts: Vec::new(),
                name: callable.span,
                annotation: None,
            })
        };
        let annotated = |inner, ty| {
            let found = self.function_in(block, inner, member)?;
            Some(if member.is_some() {
                found
            } else {
                Found { annotation: Some((block.clone(), ty)), ..found }
            })
        };
        self.nested(|| match (expression, member) {
            (Expression::ArrowFunctionExpression(arrow), None) => found(Callable::from(&**arrow)),
            (Expression::FunctionExpression(function), _) if is_called(function, member) => {
                found(Callable::from(&**function))
            }
            (Expression::TSSatisfiesExpression(it), _) => annotated(&it.expression, &it.type_annotation),
            (Expression::TSAsExpression(it), _) => annotated(&it.expression, &it.type_annotation),
            (Expression::Identifier(name), _) => {
                self.function_named(self.lookup(block, &name.name, Space::Values)?, member)
            }
            // A wrapper, such as one that retries or logs, is taken to keep the signature.
            (Expression::CallExpression(call), _) => call
                .arguments
                .iter()
                .rev()
                .find_map(|argument| self.function_in(block, argument.as_expression()?, member)),
            (Expression::ObjectExpression(object), Some(name)) => {
                let mut properties = object.properties.iter().filter_map(|property| property.as_property());
                let property = properties.find(|property| key_name(&property.key) == Some(name))?;
                let mut found = self.function_in(block, &property.value, None)?;
                found.starts.extend(Rc::ptr_eq(&found.block, block).then_some(property.span.start));
                Some(found)
            }
            _ => None,
        })?
    }

    /// The name, in the handler's file, of the schema in `z.infer<typeof Schema>`.
    fn parser(&self, file: &Rc<Block<'a>>, block: &Rc<Block<'a>>, ty: &'a TSType<'a>) -> Option<String> {
        let (symbol, arguments) = match ty {
            TSType::TSTypeReference(it) => {
                (self.resolve(block, &it.type_name, Space::Types), &it.type_arguments)
            }
            TSType::TSImportType(it) => {
                (self.imported(&Scope::new(block.clone(), Side::Input), it, Space::Types), &it.type_arguments)
            }
            _ => return None,
        };
        let is_readonly = matches!(ty, TSType::TSTypeReference(it) if it.type_name.to_string() == "Readonly");
        let argument = arguments.as_ref().and_then(|list| list.params.first());
        let inner = |block, ty| self.nested(|| self.parser(file, block, ty))?;
        match (symbol, argument) {
            (None, Some(argument)) if is_readonly => inner(block, argument),
            (Some(Symbol::Declared(home, entries)), None) => match &entries.first()?.item {
                Item::Alias(alias) => inner(&home, &alias.type_annotation),
                Item::Typedef(comment, index) => {
                    inner(&home, self.parsed_type(comment.tags[*index].typed().ty?)?)
                }
                _ => None,
            },
            (Some(Symbol::External(package, path)), Some(TSType::TSTypeQuery(query)))
                if matches!(zod::name(package, &path), Some("infer" | "output" | "TypeOf")) =>
            {
                self.name_in(file, block, query.expr_name.as_ts_type_name()?)
            }
            _ => None,
        }
    }

    fn name_in(&self, file: &Rc<Block<'a>>, block: &Rc<Block<'a>>, name: &TSTypeName<'a>) -> Option<String> {
        if Rc::ptr_eq(file, block) {
            return Some(name.to_string());
        }
        let identity = |symbol: Option<Symbol<'a>>| match symbol? {
            Symbol::Declared(_, entries) if let Item::Variable(it, _) = entries.first()?.item => {
                Some(std::ptr::from_ref(it))
            }
            _ => None,
        };
        let wanted = identity(self.resolve(block, name, Space::Values))?;
        let names = file
            .names
            .keys()
            .filter(|local| identity(self.lookup(file, local, Space::Values)) == Some(wanted));
        names.min().map(|local| (*local).to_owned())
    }
}

fn is_called(function: &ast::Function<'_>, name: Option<&str>) -> bool {
    name.is_none_or(|name| function.name().is_some_and(|own| own == name))
}

fn receiver(parameter: Property) -> Receiver {
    match parameter.name.as_str() {
        "" => Receiver::Pattern(parameter),
        name if is_context(name) => Receiver::Context,
        _ => Receiver::Named(parameter),
    }
}
