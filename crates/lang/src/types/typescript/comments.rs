//! Splits doc comments into a description and tags, and applies the tags that constrain a type.

use oxc::span::Span;
use serde_json::Value;

use super::{Scope, TypeScript};
use crate::types::definitions::Lowering;
use crate::types::keywords::is_assertion;
use crate::types::model::{Kind, Object, Others, Type, number};
use crate::types::{docs, patterns};

/// Besides JSON Schema's assertions, the tags that may start in the middle of a line.
const TAGS: [&str; 13] = [
    "param",
    "returns",
    "return",
    "type",
    "typedef",
    "property",
    "prop",
    "template",
    "default",
    "example",
    "deprecated",
    "asType",
    "integer",
];

#[derive(Default)]
pub(super) struct Comment {
    pub span: Span,
    pub description: Option<String>,
    pub tags: Vec<Tag>,
}

pub(super) struct Tag {
    pub name: String,
    pub text: String,
}

impl Comment {
    pub(super) fn parse(source: &str, span: Span) -> Self {
        let inner = span.source_text(source).trim_start_matches("/**").trim_end_matches("*/");
        let (mut description, mut tags) = (String::new(), Vec::<Tag>::new());
        for (index, line) in docs::lines(inner).enumerate() {
            let line = line.trim_start().strip_prefix('*').filter(|_| index > 0).unwrap_or(line);
            let mut is_first = true;
            for word in line.strip_prefix(' ').unwrap_or(line).split_inclusive([' ', '\t']).chain(["\n"]) {
                let tag = word
                    .strip_prefix('@')
                    .map(|rest| rest.split_at(rest.find(['{', ' ', '\t']).unwrap_or(rest.len())));
                match tag.filter(|(name, _)| is_first || is_assertion(name) || TAGS.contains(name)) {
                    Some((name, text)) => tags.push(Tag { name: name.to_owned(), text: text.to_owned() }),
                    None => tags.last_mut().map_or(&mut description, |tag| &mut tag.text).push_str(word),
                }
                is_first &= word.trim().is_empty();
            }
        }
        tags.iter_mut().for_each(|tag| tag.text = tag.text.trim().to_owned());
        let stated = tags.iter().find(|tag| tag.name == "description").map(|tag| tag.text.clone());
        let description =
            stated.or_else(|| Some(description.trim().to_owned())).filter(|text| !text.is_empty());
        Self { span, description, tags }
    }

    pub(super) fn tag(&self, names: &[&str]) -> Option<&Tag> {
        self.tags.iter().find(|tag| names.contains(&tag.name.as_str()))
    }
}

impl Scope<'_> {
    /// The doc comment in front of what starts at `start`. Other comments may stand between the two.
    pub(super) fn comment(&self, start: u32) -> Comment {
        let program = self.block.program;
        let before =
            &program.comments[..program.comments.partition_point(|comment| comment.span.start < start)];
        let mut end = start as usize;
        for comment in before.iter().rev().take_while(|_| self.quoted.is_none()) {
            if program
                .source_text
                .get(comment.span.end as usize..end)
                .is_none_or(|gap| !gap.trim_start().is_empty())
            {
                break;
            }
            if comment.span.source_text(program.source_text).starts_with("/**") {
                let parsed = Comment::parse(program.source_text, comment.span);
                return if parsed.tag(&["typedef", "callback", "import"]).is_some() {
                    Comment::default()
                } else {
                    parsed
                };
            }
            end = comment.span.start as usize;
        }
        Comment::default()
    }

    /// The comment of a cast, which stands in front of the parenthesis before `start`.
    pub(super) fn cast(&self, start: u32) -> Option<Comment> {
        let before = self.block.program.source_text.get(..start as usize)?.trim_end().strip_suffix('(')?;
        Some(self.comment(before.len().try_into().ok()?))
    }
}

impl<'a> TypeScript<'a> {
    pub(super) fn documented(&self, scope: &Scope<'a>, comment: &Comment, ty: Type) -> Type {
        let described = ty.described(comment.description.clone());
        comment.tags.iter().fold(described, |ty, tag| {
            self.tagged(scope, tag, ty).unwrap_or_else(|| {
                let message = format!("`@{}` needs a number", tag.name);
                scope.origin(comment.span).unresolved(message, format!("write it like `@{} 1`", tag.name))
            })
        })
    }

    /// There is no result if a bound is not a number.
    fn tagged(&self, scope: &Scope<'a>, tag: &Tag, ty: Type) -> Option<Type> {
        let (name, text) = (tag.name.trim_start_matches("TJS-"), tag.text.as_str());
        let word = text.split_whitespace().next().unwrap_or_default();
        let reshaped = |ty: Type, change: fn(Kind) -> Kind| {
            let annotations = ty.keywords.annotations();
            let change = move |shape: Type| Type { kind: change(shape.kind), ..shape };
            self.defer("", None, move |it| it.map_alternatives(&ty, change)).under(&annotations)
        };
        Some(match (name, word) {
            ("integer" | "isInt", _) | ("asType" | "type", "integer") => {
                reshaped(ty, |kind| if kind == Kind::Number { Kind::Integer } else { kind })
            }
            ("additionalProperties", "false") => reshaped(ty, |kind| match kind {
                Kind::Object(object) => {
                    Kind::Object(Object { others: Others::Refused, ..Object::clone(&object) }.into())
                }
                other => other,
            }),
            ("nullable", "" | "true") => ty.or(Kind::Null),
            ("pattern", _) => {
                let line = text.lines().next().unwrap_or_default().trim_end();
                let unquoted = serde_json::from_str::<String>(line).unwrap_or_else(|_| line.to_owned());
                ty.and(name, patterns::portable(&unquoted, ""))
            }
            ("format", _) => ty.with(name, word.trim_matches('"')),
            ("title", _) => ty.with(name, text),
            ("uniqueItems" | "deprecated", _) if word != "false" => ty.with(name, true),
            ("default" | "defaultValue", _) if scope.is_input() => {
                let bare = text.trim_matches('`');
                ty.with(
                    "default",
                    serde_json::from_str::<Value>(bare).unwrap_or_else(|_| bare.trim_matches('\'').into()),
                )
            }
            ("example", _) if let Ok(value) = serde_json::from_str::<Value>(text) => {
                ty.with("examples", vec![value])
            }
            ("examples", _) if let Ok(values @ Value::Array(_)) = serde_json::from_str(text) => {
                ty.with(name, values)
            }
            _ if is_assertion(name) && name != "uniqueItems" => {
                ty.and(name, number(word.replace('_', "").parse().ok()?)?)
            }
            _ => ty,
        })
    }
}
