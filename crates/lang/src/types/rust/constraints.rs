//! Applies the constraints of schemars, validator and garde.

use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::{ExprAssign, Meta, Token};

use super::attributes::Options;
use super::{Rust, Scope};
use crate::types::definitions::Lowering;
use crate::types::keywords::{MAX_SIZE, MIN_SIZE};
use crate::types::model::{Kind, Type, plain_text};
use crate::types::patterns;

impl<'a> Rust<'a> {
    pub(super) fn constrained(&self, scope: &Scope<'a>, checks: &Options, ty: Type) -> Type {
        checks.0.iter().fold(ty, |ty, check| {
            self.constrain(scope, check, ty).unwrap_or_else(|| {
                let span = check.path().segments.first().map_or_else(Span::call_site, |it| it.ident.span());
                scope.origin(span).not_constant("this constraint")
            })
        })
    }

    fn constrain(&self, scope: &Scope<'a>, check: &Meta, ty: Type) -> Option<Type> {
        let options = Options::inside(check);
        let bounded = |ty: Type, keywords: &[(&str, &str)]| {
            keywords.iter().try_fold(ty, |ty, (option, keyword)| match options.value(option) {
                Some(bound) => {
                    Some(ty.and(keyword, self.quoted_constant(scope, bound).filter(|it| it.is_number())?))
                }
                None => Some(ty),
            })
        };
        let argument = || match check {
            Meta::NameValue(pair) => Some(pair.value.clone()),
            _ => options
                .value("pattern")
                .or(options.value("path"))
                .cloned()
                .or_else(|| check.require_list().ok()?.parse_args().ok()),
        };
        let text = || self.constant(scope, &argument()?).as_ref().map(plain_text);
        Some(match check.path().get_ident()?.to_string().as_str() {
            "range" => bounded(
                ty,
                &[
                    ("min", "minimum"),
                    ("max", "maximum"),
                    ("equal", "minimum"),
                    ("equal", "maximum"),
                    ("exclusive_min", "exclusiveMinimum"),
                    ("exclusive_max", "exclusiveMaximum"),
                ],
            )?,
            "length" => bounded(
                ty,
                &[("min", MIN_SIZE), ("max", MAX_SIZE), ("equal", MIN_SIZE), ("equal", MAX_SIZE)],
            )?,
            "regex" if !options.has("pattern") => ty
                .and("pattern", patterns::portable(self.quoted_constant(scope, &argument()?)?.as_str()?, "")),
            "regex" | "pattern" => ty.and("pattern", patterns::portable(&text()?, "")),
            "contains" => ty.and("pattern", patterns::escape(&text()?)),
            "prefix" => ty.and("pattern", format!("^{}", patterns::escape(&text()?))),
            "suffix" => ty.and("pattern", format!("{}$", patterns::escape(&text()?))),
            "title" => ty.with("title", text()?),
            "extend" => {
                let entries = check
                    .require_list()
                    .ok()?
                    .parse_args_with(Punctuated::<ExprAssign, Token![,]>::parse_terminated);
                let known = |entry: ExprAssign| {
                    Some((self.constant(scope, &entry.left)?, self.constant(scope, &entry.right)?))
                };
                // Serde does not enforce these keywords, so one that cannot be read is left out.
                entries
                    .into_iter()
                    .flatten()
                    .filter_map(known)
                    .fold(ty, |ty, (keyword, value)| ty.with(&plain_text(&keyword), value))
            }
            "url" => ty.with("format", "uri"),
            format @ ("email" | "ipv4" | "ipv6") => ty.with("format", format),
            "required" => self.without(&ty, &[Kind::Null, Kind::Absent]),
            "inner" => self.map_alternatives(&ty, |shape| match &shape.kind {
                Kind::Array(item) => {
                    Type::array(self.constrained(scope, &options, Type::clone(item))).under(&shape.keywords)
                }
                _ => self.constrained(scope, &options, shape),
            }),
            _ => ty,
        })
    }
}
