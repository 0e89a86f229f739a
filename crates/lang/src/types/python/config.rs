//! Reads a model's configuration, in each of the places where pydantic takes it.

use ruff_python_ast::{Expr, Stmt};
use serde_json::Value;

use super::arguments::{Argument, UNKNOWN};
use super::lineage::Lineage;
use super::namespace::assignments;
use super::{Python, Scope, spelling};
use crate::types::definitions::Lowering;
use crate::types::keywords::{Keywords, MAX_SIZE, MIN_SIZE};
use crate::types::model::{Kind, Others, Type};

/// Later settings override earlier ones.
pub(super) struct Config<'a, 'e>(pub Vec<Argument<'a, 'e>>);

impl<'a, 'e> Config<'a, 'e> {
    pub(super) fn get(&self, name: &str) -> Option<(&Scope<'a>, &'e Expr)> {
        let (_, scope, value) = self.0.iter().rev().find(|(known, ..)| known == name)?;
        (!value.is_none_literal_expr()).then_some((scope, value))
    }

    /// A setting that cannot be read may change any property.
    pub(super) fn fault(&self) -> Option<Type> {
        self.get(UNKNOWN).map(|(scope, expr)| scope.origin(expr).not_constant("these entries"))
    }
}

impl<'a> Python<'a> {
    pub(super) fn config(&self, lineage: &Lineage<'a>) -> Config<'a, 'a> {
        let mut settings = Vec::new();
        for (scope, class) in &lineage.classes {
            for statement in &class.body {
                match statement {
                    Stmt::ClassDef(inner) if &inner.name == "Config" => {
                        let assigned = inner.body.iter().flat_map(assignments);
                        settings
                            .extend(assigned.map(|(name, value)| (name.to_owned(), scope.clone(), value)));
                    }
                    Stmt::Assign(assign)
                        if let [Expr::Subscript(entry)] = &assign.targets[..]
                            && spelling(&entry.value) == "model_config" =>
                    {
                        let name = self.text(scope, &entry.slice).unwrap_or_else(|| UNKNOWN.to_owned());
                        settings.push((name, scope.clone(), &*assign.value));
                    }
                    _ if let [("model_config" | "__pydantic_config__", value)] =
                        assignments(statement)[..] =>
                    {
                        settings.extend(self.entries(scope, value));
                    }
                    _ => {}
                }
            }
            settings.extend(
                class.arguments.iter().flat_map(|arguments| self.keyword_arguments(scope, arguments)),
            );
            for call in class.decorator_list.iter().filter_map(|it| it.expression.as_call_expr()) {
                if matches!(
                    self.library_name(scope, &call.func).as_deref(),
                    Some("dataclass" | "with_config")
                ) {
                    let config = call.arguments.find_argument_value("config", 0);
                    settings.extend(self.keyword_arguments(scope, &call.arguments));
                    settings.extend(config.into_iter().flat_map(|config| self.entries(scope, config)));
                }
            }
        }
        Config(settings)
    }

    pub(super) fn setting(&self, config: &Config<'a, '_>, name: &str) -> Option<Value> {
        config.get(name).and_then(|(scope, value)| self.constant(scope, value))
    }

    pub(super) fn others(&self, config: &Config<'a, '_>) -> Others {
        if let Some((scope, items)) = config.get("extra_items") {
            return Others::of(self.lower(scope, items));
        }
        let Some((scope, extra)) = config.get("extra") else {
            let is_closed = self.setting(config, "closed") == Some(true.into());
            return if is_closed { Others::Refused } else { Others::Ignored };
        };
        // The value may also be spelled `Extra.forbid`.
        match self.text(scope, extra).or_else(|| self.library_name(scope, extra)).as_deref() {
            Some("forbid") => Others::Refused,
            Some("allow") => Others::of(Kind::Any.into()),
            Some("ignore") => Others::Ignored,
            _ => Others::of(scope.origin(extra).not_constant("`extra`")),
        }
    }

    pub(super) fn string_bounds(&self, config: &Config<'a, '_>) -> Keywords {
        let mut bounds = Keywords::default();
        for (setting, keyword) in [("str_min_length", MIN_SIZE), ("str_max_length", MAX_SIZE)] {
            if let Some(bound @ Value::Number(_)) = self.setting(config, setting) {
                bounds.set(keyword, bound);
            }
        }
        bounds
    }

    /// What an `alias_generator` makes of a field's name.
    pub(super) fn generated_alias(&self, scope: &Scope<'a>, generator: &Expr, name: &str) -> Option<String> {
        let (scope, generator) = self.followed(scope, generator);
        if let Expr::Call(call) = generator
            && self.library_name(&scope, &call.func).as_deref() == Some("AliasGenerator")
        {
            let (side, position) =
                if scope.is_input() { ("validation_alias", 1) } else { ("serialization_alias", 2) };
            let chosen = call.arguments.find_argument_value(side, position);
            let chosen = chosen.or_else(|| call.arguments.find_argument_value("alias", 0));
            return chosen.map_or(Some(name.to_owned()), |inner| {
                self.nested(|| self.generated_alias(&scope, inner, name))?
            });
        }
        Some(self.apply(&scope, generator, vec![name.into()])?.as_str()?.to_owned())
    }
}
