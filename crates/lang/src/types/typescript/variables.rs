//! The values of the names that a file declares.

use std::rc::Rc;

use oxc::ast::ast::{BindingPattern, VariableDeclarator};
use oxc::span::{GetSpan, Span};
use serde_json::Value as Json;

use super::blocks::{Entry, Item};
use super::callable::Callable;
use super::names::Symbol;
use super::value::Value;
use super::{Scope, TypeScript};
use crate::types::definitions::{Instance, Lowering};
use crate::types::model::Origin;

impl<'a> TypeScript<'a> {
    pub(super) fn symbol_value(
        &self,
        scope: &Scope<'a>,
        symbol: Option<Symbol<'a>>,
        span: Span,
    ) -> Value<'a> {
        let value = symbol.and_then(|symbol| match symbol {
            Symbol::Declared(block, entries) => {
                self.declared_value(Scope::new(block, scope.side), entries, &scope.origin(span))
            }
            Symbol::Member(block, entries, name) => self
                .declared_value(Scope::new(block, scope.side), entries, &scope.origin(span))?
                .get(&name)
                .cloned(),
            Symbol::Data(module, key) => {
                let json: Json = serde_json::from_str(module.text()).ok()?;
                Some(Value::from_json(
                    key.map_or(Some(json.clone()), |key| json.get(key).cloned())?,
                    &scope.origin(span),
                ))
            }
            owner => Some(Value::Owner(owner)),
        });
        value.unwrap_or_else(|| scope.unknown(span))
    }

    fn declared_value(&self, home: Scope<'a>, entries: Vec<Entry<'a>>, at: &Origin) -> Option<Value<'a>> {
        let entry = entries
            .iter()
            .rfind(|entry| !matches!(entry.item, Item::Namespace(_)))
            .or(entries.first())?
            .clone();
        let cached = |instance, compute: &dyn Fn() -> Value<'a>| {
            let known = self.constants.borrow().get(&instance).cloned();
            known.unwrap_or_else(|| {
                let value = compute();
                self.constants.borrow_mut().insert(instance, value.clone());
                value
            })
        };
        Some(match entry.item {
            Item::Function(it) => Value::Function(Rc::new((home, Callable::from(it), entry.start))),
            Item::Expression(it) => cached(Instance::of(it, home.side, &[]), &|| self.evaluate(&home, it)),
            Item::Enum(it) => cached(Instance::of(it, home.side, &[]), &|| {
                let members = Value::Record(Rc::new(self.enumeration(&home, &entries)));
                let ty = self.narrow_type(&members, at);
                members.typed(ty)
            }),
            Item::Variable(it, name) => {
                let whole =
                    cached(Instance::of(it, home.side, &[]), &|| self.variable(&home, it, entry.start));
                let mut scope = home.clone();
                self.destructure(&mut scope, &it.id, whole);
                scope.locals.into_iter().find(|(known, _)| *known == name)?.1
            }
            // `typeof` a class is used only to get back to its instances.
            Item::Class(_) => Value::Unknown(at.not_constant("this member of a class"))
                .typed(self.declaration(home, entries, Vec::new())?),
            _ => Value::Owner(Symbol::Declared(home.block, entries)),
        })
    }

    fn variable(&self, home: &Scope<'a>, variable: &'a VariableDeclarator<'a>, start: u32) -> Value<'a> {
        let comment = home.comment(start);
        let origin = home.origin(variable.id.span());
        let mut value = variable
            .init
            .as_ref()
            .map_or_else(|| home.unknown(variable.span), |init| self.evaluate(home, init));
        if let Some(name) = variable.id.get_identifier_name().filter(|name| home.block.changes.has(name)) {
            let fault = origin.unresolved(
                format!("`{name}` is changed after it is declared"),
                "give it its whole value in one expression",
            );
            let is_data = matches!(value.plain(), Value::Data(_) | Value::List(_) | Value::Record(_));
            let ty = is_data.then(|| self.wide_type(&value, &origin));
            value = ty.into_iter().fold(Value::Unknown(fault), Value::typed);
        }
        // JavaScript spells `as const` as a comment in front of the value.
        let cast = variable.init.as_ref().and_then(|init| home.cast(init.span().start));
        let written = variable.type_annotation.as_ref().map(|it| self.lazy(home, &it.type_annotation, ""));
        match value {
            Value::Schema(schema) => {
                let name = variable.id.get_identifier_name().map_or("", |name| name.as_str());
                Value::Schema(self.defer(name, Some(origin), move |_| schema))
            }
            Value::Function(function) if written.is_none() => {
                Value::Function(Rc::new((function.0.clone(), function.1, start)))
            }
            _ => match cast.unwrap_or(comment) {
                cast if cast.tag(&["type"]).is_some_and(|tag| tag.text == "{const}") => {
                    let ty = self.narrow_type(&value, &origin);
                    value.typed(ty)
                }
                comment => match written.or_else(|| self.stated_type(home, &comment)) {
                    Some(ty) => value.typed(ty),
                    None => value,
                },
            },
        }
    }

    /// Gives the names in a pattern their parts of a value.
    pub(super) fn destructure(
        &self,
        scope: &mut Scope<'a>,
        pattern: &'a BindingPattern<'a>,
        value: Value<'a>,
    ) {
        let parts: Vec<_> = match pattern {
            BindingPattern::BindingIdentifier(it) => return scope.locals.push((it.name.as_str(), value)),
            BindingPattern::AssignmentPattern(it) => {
                let value =
                    if matches!(value, Value::Undefined) { self.evaluate(scope, &it.right) } else { value };
                return self.destructure(scope, &it.left, value);
            }
            BindingPattern::ObjectPattern(it) => it
                .properties
                .iter()
                .filter_map(|part| Some((self.key(scope, &part.key)?, &part.value)))
                .collect(),
            BindingPattern::ArrayPattern(it) => it
                .elements
                .iter()
                .enumerate()
                .filter_map(|(index, part)| Some((index.to_string(), part.as_ref()?)))
                .collect(),
        };
        for (key, part) in parts {
            let value = self.property(scope, value.clone(), &key, part.span());
            self.destructure(scope, part, value);
        }
    }
}
