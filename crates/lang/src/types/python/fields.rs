//! Reads what a field or a parameter says beyond its type: `Annotated`, `Field(...)`, defaults.

use std::rc::Rc;

use ruff_python_ast::{Expr, ExprCall, Identifier};
use serde_json::Value;

use super::names::Symbol;
use super::{Python, Scope, subscripted};
use crate::types::definitions::Lowering;
use crate::types::keywords::{MAX_SIZE, MIN_SIZE};
use crate::types::model::{Kind, Property, Type};
use crate::types::{docs, patterns};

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
    alias: Option<String>,
    /// The alias for this side alone.
    side_alias: Option<String>,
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

    fn update(&mut self, change: impl FnOnce(Type) -> Type) {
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

    /// Whether a call is `Field(...)` or one of its kin, or a helper that returns one.
    fn makes_field(&self, scope: &Scope<'a>, call: &ExprCall) -> bool {
        let is_field = |scope: &Scope<'a>, call: &ExprCall| {
            matches!(self.library_name(scope, &call.func).as_deref(), Some("Field" | "field" | "ib"))
        };
        is_field(scope, call)
            || self
                .helper(scope, call)
                .is_some_and(|it| it.returned.as_call_expr().is_some_and(|made| is_field(&it.home, made)))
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

    /// Applies a call such as `Field(gt=0)` or `MaxLen(3)`. A validator of the user's own changes nothing.
    pub(super) fn marker(&self, scope: &Scope<'a>, call: &ExprCall, field: &mut Field) {
        if let Some(helper) = self.helper(scope, call)
            && let Expr::Call(made) = helper.returned
            && self.library_name(&helper.home, &made.func).is_some()
        {
            match self.entered(scope, call, &helper) {
                Some(inner) => self.marker(&inner, made, field),
                None if self.makes_field(scope, call) => {
                    field.value = scope.origin(call).not_constant("the arguments of this field");
                }
                None => {}
            }
            return;
        }
        let Some(name) = self.library_name(scope, &call.func) else { return };
        let positional: &[&str] = match name.as_str() {
            "Field" => &["default"],
            "Gt" => &["gt"],
            "Ge" => &["ge"],
            "Lt" => &["lt"],
            "Le" => &["le"],
            "MultipleOf" => &["multiple_of"],
            "Len" | "MinLen" => &["min_length", "max_length"],
            "MaxLen" => &["max_length"],
            "Discriminator" => &["discriminator"],
            "Doc" | "doc" => &["description"],
            "WithJsonSchema" => {
                let mode =
                    call.arguments.find_argument_value("mode", 1).and_then(|mode| self.text(scope, mode));
                let applies = mode.is_none_or(|mode| (mode == "validation") == scope.is_input());
                if applies { &["json_schema"] } else { return }
            }
            "PlainSerializer" | "WrapSerializer" if !scope.is_input() => &["func", "return_type"],
            "SkipJsonSchema" => return field.is_hidden = true,
            _ => &[],
        };
        for (option, value) in positional.iter().zip(&call.arguments.args) {
            self.option(scope, option, value, field);
        }
        for (option, scope, value) in self.keyword_arguments(scope, &call.arguments) {
            self.option(&scope, &option, value, field);
        }
    }

    fn option(&self, scope: &Scope<'a>, option: &str, expr: &Expr, field: &mut Field) {
        let is_true = || self.constant(scope, expr) == Some(Value::Bool(true));
        let side_alias = if scope.is_input() { "validation_alias" } else { "serialization_alias" };
        match option {
            "default" if expr.is_ellipsis_literal_expr() => {}
            "default" => {
                field.has_default = true;
                let value = scope.is_input().then(|| self.constant(scope, expr)).flatten();
                if let Some(value) = value.filter(|value| !value.is_null()) {
                    field.update(|ty| ty.with("default", value));
                }
            }
            _ if expr.is_none_literal_expr() => {}
            _ if expr.is_name_expr() && self.constant(scope, expr) == Some(Value::Null) => {}
            "default_factory" | "factory" => field.has_default = true,
            "discriminator"
                if scope.is_input()
                    && let Some(tag) = self.text(scope, expr) =>
            {
                field.update(|ty| self.tagged(ty, tag))
            }
            "metadata" => {
                let entries =
                    self.entries(scope, expr).into_iter().filter(|(option, ..)| option != "metadata");
                entries.for_each(|(option, scope, value)| self.option(&scope, &option, value, field));
            }
            "exclude" => field.is_hidden |= !scope.is_input() && is_true(),
            "exclude_if" if !scope.is_input() => field.is_required = Some(false),
            "init" => field.is_hidden |= scope.is_input() && !is_true(),
            "init_var" => field.is_hidden |= !scope.is_input() && is_true(),
            _ if option == "alias" || option == side_alias => match self.alias(scope, expr) {
                Some(alias) if option == "alias" => field.alias = Some(alias),
                Some(alias) => field.side_alias = Some(alias),
                None => field.value = scope.origin(expr).not_constant("this alias"),
            },
            "description" if let Some(text) = self.text(scope, expr) => {
                field.update(|ty| ty.described(Some(docs::dedented(&text).join("\n").trim().to_owned())));
            }
            "title" if let Some(title) = self.text(scope, expr) => field.update(|ty| ty.with(option, title)),
            "examples" if let Some(list @ Value::Array(_)) = self.constant(scope, expr) => {
                field.update(|ty| ty.with(option, list));
            }
            "deprecated" if self.constant(scope, expr) != Some(false.into()) => {
                field.update(|ty| ty.with(option, true))
            }
            "json_schema" | "json_schema_extra"
                if let Some(Value::Object(extra)) = self.constant(scope, expr) =>
            {
                let base = if option == "json_schema" { Kind::Any.into() } else { field.value.clone() };
                field.value =
                    extra.into_iter().fold(base, |ty: Type, (keyword, value)| ty.with(&keyword, value));
            }
            "func"
                if !scope.is_input()
                    && let Some(Symbol::Function(home, function)) = self.resolve(scope, expr) =>
            {
                if let Some(returns) = &function.returns {
                    field.value = self.lower(&home, returns);
                }
            }
            "return_type" if !scope.is_input() => field.value = self.lower(scope, expr),
            "json_schema_input_type" if scope.is_input() => field.value = self.lower(scope, expr),
            _ => self.constraint(scope, option, expr, field),
        }
    }

    /// A union is told apart by its tag, so the tag must be sent even where it has a default.
    fn tagged(&self, union: Type, tag: String) -> Type {
        let annotations = union.keywords.annotations();
        let require = move |mut shape: Type| {
            if let Kind::Object(object) = &mut shape.kind {
                for property in Rc::make_mut(object).properties.iter_mut().filter(|it| it.name == tag) {
                    property.optional = false;
                    property.value.keywords =
                        property.value.keywords.filtered(|keyword| keyword != "default");
                }
            }
            shape
        };
        let lower = move |python: &Self| {
            let is_unchanged =
                python.alternatives(&union).into_iter().all(|shape| require(shape.clone()) == shape);
            if is_unchanged { union } else { python.map_alternatives(&union, require) }
        };
        self.defer("", None, lower).under(&annotations)
    }

    /// Of several choices, the contract names the first that is a plain key.
    fn alias(&self, scope: &Scope<'a>, expr: &Expr) -> Option<String> {
        let Expr::Call(call) = expr else { return self.text(scope, expr) };
        match (self.library_name(scope, &call.func).as_deref(), &call.arguments.args[..]) {
            (Some("AliasChoices"), choices) | (Some("AliasPath"), choices @ [_]) => {
                choices.iter().find_map(|choice| self.alias(scope, choice))
            }
            _ => self.text(scope, expr),
        }
    }

    fn constraint(&self, scope: &Scope<'a>, option: &str, expr: &Expr, field: &mut Field) {
        let keyword = match option {
            "gt" => "exclusiveMinimum",
            "ge" => "minimum",
            "lt" => "exclusiveMaximum",
            "le" => "maximum",
            "multiple_of" => "multipleOf",
            "min_length" | "min_items" => MIN_SIZE,
            "max_length" | "max_items" => MAX_SIZE,
            "pattern" | "regex" => "pattern",
            _ => return,
        };
        let value = match self.constant(scope, expr) {
            Some(Value::String(pattern)) if keyword == "pattern" => patterns::portable(&pattern, "").into(),
            Some(number @ Value::Number(_)) if keyword != "pattern" => number,
            Some(Value::Null) => return,
            Some(Value::String(decimal)) if let Ok(number) = decimal.parse::<serde_json::Number>() => {
                number.into()
            }
            // JSON Schema cannot bound a date, which it sees as a string.
            _ if option.len() == 2 && !self.may_be_number(&field.value) => return,
            _ => return field.value = scope.origin(expr).not_constant(&format!("`{option}`")),
        };
        field.update(|ty| ty.with(keyword, value));
    }

    fn may_be_number(&self, ty: &Type) -> bool {
        self.alternatives(ty).iter().any(|shape| !matches!(shape.kind, Kind::String | Kind::Null))
    }
}
