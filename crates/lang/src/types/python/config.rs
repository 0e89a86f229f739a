//! Reads a model's configuration, in each of the places where pydantic takes it.

use heck::ToSnakeCase;
use ruff_python_ast::{Arguments, Expr, Stmt};
use serde_json::Value;

use super::lineage::Lineage;
use super::names::assignments;
use super::{Python, Scope};
use crate::types::definitions::Lowering;
use crate::types::keywords::{Keywords, MAX_SIZE, MIN_SIZE};

/// A keyword argument: its name, and its value with the scope that it is written in.
pub(super) type Setting<'a, 'e> = (String, Scope<'a>, &'e Expr);

/// Later settings override earlier ones.
pub(super) struct Config<'a, 'e>(pub Vec<Setting<'a, 'e>>);

impl<'a, 'e> Config<'a, 'e> {
    pub(super) fn get(&self, name: &str) -> Option<(&Scope<'a>, &'e Expr)> {
        let (_, scope, value) = self.0.iter().rev().find(|(known, ..)| known == name)?;
        (!value.is_none_literal_expr()).then_some((scope, value))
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
            for call in
                class.decorator_list.iter().filter_map(|decorator| decorator.expression.as_call_expr())
            {
                let config = call.arguments.find_argument_value("config", 0);
                settings.extend(self.keyword_arguments(scope, &call.arguments));
                settings.extend(config.into_iter().flat_map(|config| self.entries(scope, config)));
            }
        }
        Config(settings)
    }

    pub(super) fn setting(&self, config: &Config<'a, '_>, name: &str) -> Option<Value> {
        config.get(name).and_then(|(scope, value)| self.constant(scope, value))
    }

    /// `forbid`, `allow` or `ignore`, which may also be spelled `Extra.forbid`.
    pub(super) fn extra(&self, config: &Config<'a, '_>) -> Option<String> {
        let (scope, value) = config.get("extra")?;
        self.text(scope, value).or_else(|| self.library_name(scope, value))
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

    pub(super) fn keyword_arguments<'e>(
        &self,
        scope: &Scope<'a>,
        arguments: &'e Arguments,
    ) -> Vec<Setting<'a, 'e>>
    where
        'a: 'e,
    {
        let settings = arguments.keywords.iter().flat_map(|keyword| match &keyword.arg {
            Some(name) => vec![(name.to_string(), scope.clone(), &keyword.value)],
            None => self.entries(scope, &keyword.value),
        });
        settings.collect()
    }

    /// The entries of a dictionary, written as a display or as a call with keywords.
    pub(super) fn entries<'e>(&self, scope: &Scope<'a>, expr: &'e Expr) -> Vec<Setting<'a, 'e>>
    where
        'a: 'e,
    {
        let (scope, expr) = self.followed(scope, expr);
        let entries = || match expr {
            Expr::Call(call) => self.keyword_arguments(&scope, &call.arguments),
            Expr::BinOp(merged) => {
                [self.entries(&scope, &merged.left), self.entries(&scope, &merged.right)].concat()
            }
            Expr::Dict(dict) => {
                let entries = dict.items.iter().flat_map(|item| match &item.key {
                    Some(key) => {
                        Vec::from_iter(self.text(&scope, key).map(|key| (key, scope.clone(), &item.value)))
                    }
                    None => self.entries(&scope, &item.value),
                });
                entries.collect()
            }
            _ => Vec::new(),
        };
        self.nested(entries).unwrap_or_default()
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

/// The functions of `pydantic.alias_generators`.
pub(super) fn recased(function: &str, name: &str) -> Option<String> {
    let pascal = || {
        let titled: Vec<char> = super::strings::title(name).chars().collect();
        let joins_words = |index: usize| {
            let after =
                titled.get(index + 1).is_some_and(|next| next.is_ascii_uppercase() || next.is_ascii_digit());
            titled[index] == '_' && after && titled[..index].last().is_some_and(char::is_ascii_alphanumeric)
        };
        (0..titled.len()).filter(|index| !joins_words(*index)).map(|index| titled[index]).collect::<String>()
    };
    let has_word_after_digit =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
    let is_camel = name.starts_with(char::is_lowercase) && name.chars().all(char::is_alphanumeric);
    match function {
        "to_pascal" => Some(pascal()),
        "to_camel" if is_camel && !has_word_after_digit => Some(name.to_owned()),
        "to_camel" => {
            let mut name = pascal();
            let first = name.find(|char| char != '_').unwrap_or(0);
            name.get_mut(first..=first).into_iter().for_each(str::make_ascii_lowercase);
            Some(name)
        }
        "to_snake" => {
            let mut snake = String::new();
            for char in name.to_snake_case().chars() {
                snake.extend((char.is_ascii_digit() && snake.ends_with(char::is_lowercase)).then_some('_'));
                snake.push(char);
            }
            Some(snake)
        }
        _ => None,
    }
}
