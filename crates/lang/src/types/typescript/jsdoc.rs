//! Lowers the types that JavaScript writes in comments.

use std::rc::Rc;

use oxc::ast::ast::{Program, Statement, TSType};
use oxc::parser::Parser;
use oxc::span::{SourceType, Span};

use super::blocks::{Block, Item};
use super::comments::{Comment, Tag};
use super::{Scope, TypeScript};
use crate::types::definitions::Lowering;
use crate::types::model::{Function, Kind, Property, Type};

/// The limit on nesting that files have does not reach inside their comments.
const MAX_QUOTED: usize = 4_000;

/// A tag of the form `{Type} [name=default] - description`, in which every part may be left out.
#[derive(Default)]
pub(super) struct Typed<'t> {
    pub ty: Option<&'t str>,
    pub name: &'t str,
    is_optional: bool,
    default: Option<&'t str>,
    description: &'t str,
    /// Everything after the type.
    pub rest: &'t str,
}

impl Comment {
    pub(super) fn parameters(&self) -> Vec<Typed<'_>> {
        let tags = self.tags.iter().filter(|tag| matches!(tag.name.as_str(), "param" | "arg" | "argument"));
        tags.map(Tag::typed).collect()
    }
}

impl Tag {
    pub(super) fn typed(&self) -> Typed<'_> {
        let (ty, rest) =
            bracketed(&self.text, '{', '}').map_or((None, self.text.as_str()), |(ty, rest)| (Some(ty), rest));
        let optional = bracketed(rest, '[', ']');
        let (name, after) =
            optional.unwrap_or_else(|| rest.split_once(char::is_whitespace).unwrap_or((rest, "")));
        let (name, default) =
            name.split_once('=').map_or((name, None), |(name, default)| (name.trim(), Some(default)));
        // The type may also follow the name.
        let (ty, after) =
            match bracketed(after, '{', '}').filter(|(inner, _)| ty.is_none() && !inner.starts_with('@')) {
                Some((ty, after)) => (Some(ty), after),
                None => (ty, after),
            };
        let is_optional = optional.is_some() || ty.is_some_and(|ty| ty.ends_with('='));
        let prose = |text| str::trim_start_matches(text, ['-', ' ', '\n']);
        Typed { ty, name, is_optional, default, description: prose(after), rest: prose(rest) }
    }
}

/// What the brackets at the start of `text` hold, and what follows them.
fn bracketed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (inner, mut depth) = (text.strip_prefix(open)?, 1);
    let end = inner.find(|char| {
        depth += i32::from(char == open) - i32::from(char == close);
        depth == 0
    })?;
    Some((inner[..end].trim(), inner[end + 1..].trim_start()))
}

/// Rewrites the spellings that only JSDoc has, outside string literals.
fn as_typescript(text: &str) -> String {
    let (mut out, mut quote) = (String::new(), None);
    for char in text.trim_end_matches('=').chars() {
        let starts_type = || out.trim_end().chars().last().is_none_or(|last| "<,|(:[".contains(last));
        match (quote, char) {
            (Some(open), _) => quote = quote.filter(|_| char != open),
            (None, '"' | '\'' | '`') => quote = Some(char),
            (None, '<') if out.ends_with('.') => drop(out.pop()),
            (None, '*') => {
                out.push_str("any");
                continue;
            }
            (None, '?') if starts_type() => {
                out.push_str(if text == "?" { "any" } else { "null|" });
                continue;
            }
            (None, '!') => continue,
            _ => {}
        }
        out.push(char);
    }
    out.strip_suffix('?').map_or(out.clone(), |nullable| format!("{nullable}|null"))
}

impl<'a> TypeScript<'a> {
    fn parse(&self, source: &str) -> Option<&'a Statement<'a>> {
        let parser =
            || Parser::new(self.allocator, self.allocator.alloc_str(source), SourceType::ts()).parse();
        let parsed =
            (source.len() <= MAX_QUOTED).then(parser).filter(|parsed| parsed.diagnostics.is_empty())?;
        let program: &'a Program<'a> = self.allocator.alloc(parsed.program);
        program.body.first()
    }

    /// Adds what `@typedef` and `@import` declare.
    pub(super) fn add_comments(&self, block: &mut Block<'a>) {
        let source = block.program.source_text;
        for written in &block.program.comments {
            let text = written.span.source_text(source);
            if !(text.starts_with("/**")
                && (["@typedef", "@callback", "@import"].iter().any(|tag| text.contains(tag))))
            {
                continue;
            }
            let comment = Rc::new(Comment::parse(source, written.span));
            for (index, tag) in comment.tags.iter().enumerate() {
                if tag.name == "typedef" || tag.name == "callback" {
                    let name = self.allocator.alloc_str(tag.typed().name);
                    block.declare(name, Item::Typedef(comment.clone(), index), written.span.start, true);
                } else if tag.name == "import"
                    && let Some(import) = self.parse(&format!("import {}", tag.text))
                {
                    block.add(import);
                }
            }
        }
    }

    pub(super) fn parsed_type(&self, text: &str) -> Option<&'a TSType<'a>> {
        let statement = self.parse(&format!("type T = {}", as_typescript(text)))?;
        if let Statement::TSTypeAliasDeclaration(alias) = statement {
            Some(&alias.type_annotation)
        } else {
            None
        }
    }

    pub(super) fn quoted(&self, scope: &Scope<'a>, text: &str, comment: Span) -> Type {
        match self.parsed_type(text) {
            Some(ty) => self.lazy(&Scope { quoted: Some(comment), ..scope.clone() }, ty, ""),
            None => scope
                .origin(comment)
                .unresolved(format!("cannot read the type `{text}`"), "write it as TypeScript would"),
        }
    }

    /// What `@type` says.
    pub(super) fn stated_type(&self, scope: &Scope<'a>, comment: &Comment) -> Option<Type> {
        Some(self.quoted(scope, comment.tag(&["type", "satisfies"])?.typed().ty?, comment.span))
    }

    /// Binds the names of `@template`.
    pub(super) fn bind_templates(
        &self,
        mut scope: Scope<'a>,
        comment: &Comment,
        arguments: &[Type],
    ) -> Scope<'a> {
        let mut arguments = arguments.iter().cloned();
        for tag in comment.tags.iter().filter(|tag| tag.name == "template").map(Tag::typed) {
            let list = if tag.is_optional { tag.name } else { tag.rest };
            for name in list.split(',').map_while(|part| part.split_whitespace().next()) {
                let fallback = || tag.default.or(tag.ty).map(|text| self.quoted(&scope, text, comment.span));
                let ty = arguments.next().or_else(fallback).unwrap_or_else(|| Kind::Any.into());
                scope.variables.push((name.into(), ty));
            }
        }
        scope
    }

    pub(super) fn typedef(
        &self,
        home: Scope<'a>,
        comment: &Comment,
        index: usize,
        arguments: &[Type],
    ) -> Type {
        let scope = self.bind_templates(home, comment, arguments);
        if comment.tags[index].name == "callback" {
            return self.callback(&scope, comment);
        }
        let following = comment.tags[index + 1..].iter().take_while(|tag| tag.name != "typedef");
        let members: Vec<_> = following.filter(|tag| tag.name.starts_with("prop")).map(Tag::typed).collect();
        let own = comment.tags[index].typed();
        let ty =
            self.with_members(&scope, own.ty, &members, "", comment.span).unwrap_or_else(Type::any_object);
        self.documented(&scope, comment, ty).described(own.description())
    }

    fn callback(&self, scope: &Scope<'a>, comment: &Comment) -> Type {
        let returns = comment.tag(&["returns", "return"]).and_then(|tag| tag.typed().ty);
        let function = Function {
            parameters: self.tagged_parameters(scope, &comment.parameters(), comment.span),
            rest: None,
            returns: returns.map_or(Kind::Any.into(), |text| self.quoted(scope, text, comment.span)),
            origin: scope.origin(comment.span),
        };
        Kind::Function(function.into()).into()
    }

    pub(super) fn tagged_parameters(
        &self,
        scope: &Scope<'a>,
        tags: &[Typed<'_>],
        comment: Span,
    ) -> Vec<Property> {
        let outermost = tags.iter().filter(|tag| !tag.name.contains('.'));
        outermost.map(|tag| self.tagged_property(scope, tag, tags, comment)).collect()
    }

    /// The property or the parameter that a tag declares. Tags named `name.part` give it its shape.
    pub(super) fn tagged_property(
        &self,
        scope: &Scope<'a>,
        tag: &Typed<'_>,
        all: &[Typed<'_>],
        comment: Span,
    ) -> Property {
        let ty = self.nested(|| self.with_members(scope, tag.ty, all, tag.name, comment)).flatten();
        let mut value = ty.unwrap_or_else(|| Kind::Any.into()).described(tag.description());
        if let Some(default) = tag
            .default
            .and_then(|text| serde_json::from_str::<serde_json::Value>(&text.replace('\'', "\"")).ok())
        {
            value = value.with("default", default);
        }
        let name = tag.name.rsplit('.').next().unwrap_or_default().to_owned();
        Property {
            optional: tag.is_optional,
            origin: Some(scope.origin(comment)),
            ..Property::new(name, value)
        }
    }

    fn with_members(
        &self,
        scope: &Scope<'a>,
        ty: Option<&str>,
        all: &[Typed<'_>],
        owner: &str,
        comment: Span,
    ) -> Option<Type> {
        let is_member = |tag: &&Typed<'_>| {
            !tag.name.is_empty()
                && tag.name.rsplit_once('.').map_or("", |(parent, _)| parent).trim_end_matches("[]") == owner
        };
        let words = ty
            .unwrap_or("Object")
            .split(|char: char| !char.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let is_outline = words.clone().all(|word| matches!(word, "Object" | "object" | "Array" | "null"));
        let is_outline = is_outline && self.definitions.search(all.len());
        let members = all.iter().take_while(|_| is_outline).filter(is_member);
        let members: Vec<_> =
            members.map(|member| self.tagged_property(scope, member, all, comment)).collect();
        if members.is_empty() {
            return Some(self.quoted(scope, ty?, comment));
        }
        let outline = ty.unwrap_or("Object").replace("object", "Object");
        Some(self.quoted(&scope.with("Object", Type::object(members)), &outline, comment))
    }
}

impl Typed<'_> {
    pub(super) fn description(&self) -> Option<String> {
        Some(self.description.replace('\n', " "))
    }
}
