//! Reads a field or a parameter: its type, the qualifiers around that, and its default.

use ruff_python_ast::helpers::any_over_body;
use ruff_python_ast::{Expr, ExprCall, Identifier};

use super::names::Symbol;
use super::options::constraint_keyword;
use super::{Python, Scope, spelling, subscripted};
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Property, Type};

/// The functions of pydantic, dataclasses and attrs that declare a field.
const DECLARERS: [&str; 5] = ["Field", "FieldInfo", "field", "ib", "attrib"];
/// What wraps a type to say something about the field that has it.
pub(super) const QUALIFIERS: [&str; 8] =
    ["Annotated", "Required", "NotRequired", "ReadOnly", "Final", "ClassVar", "InitVar", "KW_ONLY"];

pub(super) struct Field {
    pub value: Type,
    pub has_default: bool,
    /// What `Required` or `NotRequired` says.
    pub is_required: Option<bool>,
    pub is_final: bool,
    /// Whether it is no part of the JSON on this side.
    pub is_hidden: bool,
    pub alias: Option<String>,
    /// The alias for this side alone.
    pub side_alias: Option<String>,
}

impl Field {
    pub(super) fn alias(&self) -> Option<&str> {
        self.side_alias.as_deref().or(self.alias.as_deref())
    }

    pub(super) fn property(
        self,
        scope: &Scope<'_>,
        name: &Identifier,
        description: Option<String>,
    ) -> Property {
        let description = description.filter(|_| self.value.keywords.get("description").is_none());
        Property {
            name: self.alias().unwrap_or(name).to_owned(),
            optional: self.is_required.map_or(self.has_default, |is_required| !is_required),
            value: self.value.described(description),
            origin: Some(scope.origin(name)),
        }
    }

    pub(super) fn update(&mut self, change: impl FnOnce(Type) -> Type) {
        self.value = change(std::mem::replace(&mut self.value, Kind::Any.into()));
    }
}

impl From<Type> for Field {
    fn from(value: Type) -> Self {
        let (alias, side_alias) = (None, None);
        Self {
            value,
            has_default: false,
            is_required: None,
            is_final: false,
            is_hidden: false,
            alias,
            side_alias,
        }
    }
}

impl<'a> Python<'a> {
    pub(super) fn field(
        &self,
        scope: &Scope<'a>,
        annotation: Option<&Expr>,
        default: Option<&Expr>,
    ) -> Field {
        let mut field = Field::from(Type::from(Kind::Any));
        if let Some(annotation) = annotation {
            field.value = self.qualified(scope, annotation, &mut field);
        }
        let Some(default) = default else { return field };
        let (scope, default) = self.followed(scope, default);
        match default {
            Expr::Call(call) if self.makes_field(&scope, call) => self.marker(&scope, call, &mut field),
            _ => self.option(&scope, "default", default, &mut field),
        }
        field
    }

    /// Whether a call is `Field(...)` or one of its kin, or comes down to one.
    fn makes_field(&self, scope: &Scope<'a>, call: &ExprCall) -> bool {
        match self.library_call(scope, &call.func, self.call_arguments(scope, call)) {
            Some((name, _)) => DECLARERS.contains(&name.as_str()),
            None => self.may_make_field(scope, call),
        }
    }

    /// Whether a call that cannot be followed shows signs of declaring a field.
    pub(super) fn may_make_field(&self, scope: &Scope<'a>, call: &ExprCall) -> bool {
        let is_rule = |name: &str| {
            constraint_keyword(name).is_some() || matches!(name, "default" | "default_factory" | "alias")
        };
        match self.resolve(scope, &call.func) {
            Some(Symbol::Function(home, function)) => any_over_body(&function.body, |expr| {
                self.library_name(&home, expr).is_some_and(|name| DECLARERS.contains(&name.as_str()))
                    || expr.as_call_expr().is_some_and(|inner| spelling(&inner.func).ends_with("Field"))
            }),
            Some(Symbol::Class(..)) => false,
            _ => {
                spelling(&call.func).to_lowercase().ends_with("field")
                    || call.arguments.args.iter().any(Expr::is_ellipsis_literal_expr)
                    || call
                        .arguments
                        .keywords
                        .iter()
                        .any(|keyword| keyword.arg.as_deref().is_some_and(is_rule))
            }
        }
    }

    fn qualified(&self, scope: &Scope<'a>, expr: &Expr, field: &mut Field) -> Type {
        if let Expr::StringLiteral(text) = expr {
            return self.unquoted(scope, text, |scope, expr| self.qualified(scope, expr, field));
        }
        let (head, written) = subscripted(expr);
        let arguments = written.unwrap_or_default();
        let qualifier = match self.resolve(scope, head) {
            Some(Symbol::External(path)) => super::library::short_name(&path).unwrap_or_default().to_owned(),
            // Only an alias that is assigned, not one made by `type`, hands its options to the field.
            Some(Symbol::Assigned(home, _, value)) if self.is_annotated(&home, value) => {
                let home = self.bind_free(home, [value], &self.arguments(scope, written));
                return self.nested_type(|| self.qualified(&home, value, field));
            }
            _ => String::new(),
        };
        match qualifier.as_str() {
            "Required" | "NotRequired" => field.is_required = Some(qualifier == "Required"),
            "Final" => field.is_final = true,
            "InitVar" => field.is_hidden = !scope.is_input(),
            "ClassVar" | "KW_ONLY" | "SkipJsonSchema" => field.is_hidden = true,
            "Annotated" | "ReadOnly" => {}
            _ => return self.lower(scope, expr),
        }
        field.value = arguments.first().map_or(Kind::Any.into(), |inner| self.qualified(scope, inner, field));
        for metadata in arguments.iter().skip(1) {
            match self.followed(scope, metadata) {
                (scope, Expr::Call(call)) => self.marker(&scope, call, field),
                (scope, text) => self.option(&scope, "description", text, field),
            }
        }
        field.value.clone()
    }

    fn is_annotated(&self, scope: &Scope<'a>, expr: &Expr) -> bool {
        self.library_name(scope, subscripted(expr).0).as_deref() == Some("Annotated")
    }
}
