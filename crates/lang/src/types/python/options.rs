//! Applies the options of `Field(...)` and of the other markers that `Annotated` may hold.

use std::rc::Rc;

use ruff_python_ast::{Expr, ExprCall};
use serde_json::Value;

use super::arguments::{POSITIONAL, UNKNOWN};
use super::fields::Field;
use super::names::Symbol;
use super::{Python, Scope, spelling};
use crate::types::definitions::Lowering;
use crate::types::keywords::{MAX_SIZE, MIN_SIZE, is_assertion};
use crate::types::model::{Kind, Type};
use crate::types::{docs, patterns};

impl<'a> Python<'a> {
    /// Applies a call such as `Field(gt=0)` or `MaxLen(3)`. A validator of the user's own changes nothing.
    pub(super) fn marker(&self, scope: &Scope<'a>, call: &ExprCall, field: &mut Field) {
        let Some((name, arguments)) = self.library_call(scope, &call.func, self.call_arguments(scope, call))
        else {
            if self.may_make_field(scope, call) {
                let message = format!("cannot tell what field `{}` declares", spelling(&call.func));
                let help =
                    "call `Field` here, or have a function of your own return it with constant arguments";
                field.value = scope.origin(call).unresolved(message, help);
            }
            return;
        };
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
        let mut positional = positional.iter().copied();
        for (name, scope, value) in &arguments {
            let option = if name == POSITIONAL { positional.next().unwrap_or_default() } else { name };
            self.option(scope, option, value, field);
        }
    }

    pub(super) fn option(&self, scope: &Scope<'a>, option: &str, expr: &Expr, field: &mut Field) {
        let is_true = || self.constant(scope, expr) == Some(Value::Bool(true));
        let side_alias = if scope.is_input() { "validation_alias" } else { "serialization_alias" };
        match option {
            UNKNOWN => field.value = scope.origin(expr).not_constant("these arguments"),
            "default" if self.means_no_default(scope, expr) => {}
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
                let entries = self
                    .entries(scope, expr)
                    .into_iter()
                    .filter(|(option, ..)| option != "metadata" && option != UNKNOWN);
                entries.for_each(|(option, scope, value)| self.option(&scope, &option, value, field));
            }
            "exclude" => field.is_hidden |= !scope.is_input() && is_true(),
            "exclude_if" if !scope.is_input() => field.is_required = Some(false),
            "init" => field.is_hidden |= scope.is_input() && !is_true(),
            "init_var" => field.is_hidden |= !scope.is_input() && is_true(),
            _ if option == "alias" || option == side_alias => match self.alias(scope, expr) {
                Some(alias) if option == "alias" => field.alias = Some(alias),
                Some(alias) => field.side_alias = Some(alias),
                None if spelling(expr).ends_with("AliasPath(...)") => {
                    let help = "declare the outer property, with a model of its own";
                    field.value = scope.origin(expr).unresolved("an alias that is a path is not read", help);
                }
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
            "json_schema" => {
                field.value = Kind::Any.into();
                self.add_schema(scope, expr, |_| true, field);
            }
            "json_schema_extra" => {
                self.add_schema(scope, expr, |keyword| keyword == "enum" || is_assertion(keyword), field);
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

    fn means_no_default(&self, scope: &Scope<'a>, expr: &Expr) -> bool {
        self.followed(scope, expr).1.is_ellipsis_literal_expr()
            || matches!(self.library_name(scope, expr).as_deref(), Some("PydanticUndefined" | "NOTHING"))
    }

    /// Adds keywords of JSON Schema. One whose value is not known is a fault if it `matters`.
    fn add_schema(&self, scope: &Scope<'a>, schema: &Expr, matters: fn(&str) -> bool, field: &mut Field) {
        if let Some(Value::Object(known)) = self.constant(scope, schema) {
            return known
                .into_iter()
                .for_each(|(keyword, value)| field.update(|ty| ty.with(&keyword, value)));
        }
        for (keyword, scope, expr) in self.entries(scope, schema) {
            match self.constant(&scope, expr).filter(|_| keyword != UNKNOWN) {
                Some(value) => field.update(|ty| ty.with(&keyword, value)),
                None if matters(&keyword) => field.value = scope.origin(expr).not_constant("this schema"),
                None => {}
            }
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
        let Some(keyword) = constraint_keyword(option) else { return };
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

pub(super) fn constraint_keyword(option: &str) -> Option<&'static str> {
    Some(match option {
        "gt" => "exclusiveMinimum",
        "ge" => "minimum",
        "lt" => "exclusiveMaximum",
        "le" => "maximum",
        "multiple_of" => "multipleOf",
        "min_length" | "min_items" => MIN_SIZE,
        "max_length" | "max_items" => MAX_SIZE,
        "pattern" | "regex" => "pattern",
        _ => return None,
    })
}
