//! Reads the attributes of an item, a variant or a field.

use proc_macro2::{Ident, TokenTree};
use skillquay_model::Side;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token};

use crate::types::docs::Docs;
use crate::types::model::{Others, Type};

/// The name under which `#[serde_as(as = "...")]` is found.
pub(super) const SERDE_AS: &str = "serde_as";

/// The entries of a list such as `rename = "id", default`.
#[derive(Default)]
pub(super) struct Options(pub Vec<Meta>);

impl Options {
    pub(super) fn inside(meta: &Meta) -> Self {
        let Meta::List(list) = meta else { return Self::default() };
        // `as` is a keyword, so it cannot be parsed as the name of an option.
        let tokens = list.tokens.clone().into_iter().enumerate().map(|(index, token)| match &token {
            TokenTree::Ident(word) if index == 0 && word == "as" => Ident::new(SERDE_AS, word.span()).into(),
            _ => token,
        });
        let entries = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens.collect());
        Self(entries.into_iter().flatten().collect())
    }

    fn find(&self, name: &str) -> Option<&Meta> {
        self.0.iter().find(|meta| is_named(meta, name))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(super) fn value(&self, name: &str) -> Option<&Expr> {
        Some(&self.find(name)?.require_name_value().ok()?.value)
    }

    pub(super) fn literal(&self, name: &str) -> Option<&LitStr> {
        string_literal(self.value(name)?)
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.literal(name).map(LitStr::value)
    }

    pub(super) fn texts(&self, name: &str) -> Vec<String> {
        let entries = self.0.iter().filter(|meta| is_named(meta, name));
        entries
            .filter_map(|meta| Some(string_literal(&meta.require_name_value().ok()?.value)?.value()))
            .collect()
    }

    /// An option that may be given for one direction: `rename(serialize = "id")`.
    pub(super) fn sided(&self, name: &str, side: Side) -> Option<String> {
        let direction = if side == Side::Input { "deserialize" } else { "serialize" };
        let mut entries = self.0.iter().filter(|meta| is_named(meta, name));
        self.text(name).or_else(|| entries.find_map(|meta| Self::inside(meta).text(direction)))
    }
}

#[derive(Default)]
pub(super) struct Attributes {
    pub serde: Options,
    /// Those of schemars, validator and garde, which spell most things alike.
    pub checks: Options,
    /// Derived traits, and attribute macros.
    pub macros: Options,
    description: Option<String>,
}

impl Attributes {
    pub(super) fn of(written: &[Attribute]) -> Self {
        let mut attributes = Self::default();
        written.iter().for_each(|attribute| attributes.add(&attribute.meta));
        let docs = || doc_text(written).and_then(|text| Docs::parse(&text).summary);
        attributes.description = attributes.checks.text("description").or_else(docs);
        attributes
    }

    fn add(&mut self, meta: &Meta) {
        let Some(name) = meta.path().segments.last().map(|segment| &segment.ident) else { return };
        if name == "serde" || name == "serde_as" {
            self.serde.0.extend(Options::inside(meta).0);
        } else if name == "schemars" || name == "validate" || name == "garde" {
            self.checks.0.extend(Options::inside(meta).0);
        } else if name == "derive" {
            self.macros.0.extend(Options::inside(meta).0);
        } else if name == "cfg_attr" {
            let Options(entries) = Options::inside(meta);
            let applies = !entries.first().is_some_and(|condition| is_named(condition, "test"));
            entries.iter().skip(1).filter(|_| applies).for_each(|meta| self.add(meta));
        } else if name != "doc" {
            self.macros.0.push(Meta::Path(meta.path().clone()));
        }
    }

    pub(super) fn is_skipped(&self, side: Side) -> bool {
        self.serde.has("skip")
            || self.serde.has(if side == Side::Input { "skip_deserializing" } else { "skip_serializing" })
    }

    pub(super) fn others(&self) -> Others {
        if self.serde.has("deny_unknown_fields") { Others::Refused } else { Others::Ignored }
    }

    pub(super) fn describe(&self, ty: Type) -> Type {
        let ty = ty.described(self.description.clone());
        if self.macros.has("deprecated") { ty.with("deprecated", true) } else { ty }
    }
}

fn is_named(meta: &Meta, name: &str) -> bool {
    meta.path().segments.last().is_some_and(|segment| segment.ident == name)
}

fn string_literal(expr: &Expr) -> Option<&LitStr> {
    if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expr { Some(text) } else { None }
}

pub(super) fn doc_text(attributes: &[Attribute]) -> Option<String> {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines =
        docs.filter_map(|doc| Some(string_literal(&doc.meta.require_name_value().ok()?.value)?.value()));
    // The line in front makes the first one count when the margin is measured.
    let text = lines.fold(String::new(), |text, line| text + "\n" + &line.replace("\n *", "\n"));
    (!text.is_empty()).then_some(text)
}

pub(super) fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("cfg") && Options::inside(&attribute.meta).has("test"))
}
