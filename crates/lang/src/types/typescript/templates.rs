//! Template literal types: building them, and matching text against them.

use oxc::ast::ast::TemplateElement;

use super::TypeScript;
use super::assignable::Matcher;
use crate::types::definitions::Lowering;
use crate::types::model::{Kind, Type, number};

pub(super) fn cooked<'a>(element: &TemplateElement<'a>) -> &'a str {
    element.value.cooked.unwrap_or(element.value.raw).as_str()
}

impl<'a> TypeScript<'a> {
    pub(super) fn template(
        &self,
        texts: &[TemplateElement<'a>],
        mut types: impl Iterator<Item = Type>,
    ) -> Type {
        let parts = texts.iter().flat_map(|text| {
            let text = Some(cooked(text)).filter(|text| !text.is_empty());
            text.map(Type::literal).into_iter().chain(types.next())
        });
        self.joined(parts.collect())
    }

    /// Every string that the parts can make, or else a template of them.
    pub(super) fn joined(&self, parts: Vec<Type>) -> Type {
        let mut strings = vec![String::new()];
        for part in &parts {
            let spellings = self.alternatives(part).into_iter().map(|shape| match shape.kind {
                Kind::Boolean => Some(vec!["true".to_owned(), "false".to_owned()]),
                Kind::Null => Some(vec!["null".to_owned()]),
                _ => shape.as_key().map(|text| vec![text]),
            });
            let Some(spellings) = spellings.collect::<Option<Vec<_>>>().map(|lists| lists.concat()) else {
                return Kind::Template(parts.into()).into();
            };
            let size = |texts: &[String]| texts.iter().map(|text| 1 + text.len() / 16).sum::<usize>();
            if !self.definitions.spend(size(&strings).saturating_mul(size(&spellings))) {
                return Kind::Never.into();
            }
            strings = strings
                .iter()
                .flat_map(|start| spellings.iter().map(move |end| format!("{start}{end}")))
                .collect();
        }
        Type::union(strings.into_iter().map(Type::literal))
    }
}

impl Matcher<'_, '_> {
    /// As in TypeScript, a placeholder ends at the first place where the text after it is found.
    pub(super) fn text_extends(&mut self, text: &str, parts: &[Type]) -> bool {
        let Some((part, rest)) = parts.split_first() else { return text.is_empty() };
        let fixed = self.typescript.alternatives(part).iter().map(Type::as_key).collect::<Option<Vec<_>>>();
        if let Some(fixed) = fixed {
            return fixed
                .iter()
                .any(|start| text.strip_prefix(start).is_some_and(|text| self.rest_extends(text, rest)));
        }
        let end = match rest {
            [] => Some(text.len()),
            [next, more @ ..] => match self.typescript.expand(next).as_key() {
                Some(last) if more.is_empty() => text.strip_suffix(&last).map(str::len),
                Some(next) => text.find(&next),
                None => text.chars().next().map(char::len_utf8),
            },
        };
        let Some((taken, left)) = end.map(|end| text.split_at(end)) else { return false };
        let as_number = taken.parse().ok().and_then(number).map(Type::literal);
        let fits =
            self.extends(&Type::literal(taken), part) || as_number.is_some_and(|it| self.extends(&it, part));
        fits && self.rest_extends(left, rest)
    }

    fn rest_extends(&mut self, text: &str, parts: &[Type]) -> bool {
        self.typescript.nested(|| self.text_extends(text, parts)).unwrap_or(false)
    }
}
