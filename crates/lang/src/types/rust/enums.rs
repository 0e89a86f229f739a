//! Lowers enums, in each of the ways that serde can tag them.

use serde_json::{Value, json};
use syn::{Fields, ItemEnum, Variant};

use super::attributes::{Attributes, is_for_tests};
use super::names::plain;
use super::renames::renamed_variant;
use super::{Rust, Scope, library};
use crate::types::constants;
use crate::types::definitions::Lowering;
use crate::types::intersect::intersect;
use crate::types::model::{Kind, Object, Property, Type};

impl<'a> Rust<'a> {
    pub(super) fn enumeration(&self, scope: &Scope<'a>, item: &ItemEnum, container: &Attributes) -> Type {
        let mut variants: Vec<_> = item.variants.iter().map(|it| (it, Attributes::of(&it.attrs))).collect();
        variants.retain(|(variant, _)| !is_for_tests(&variant.attrs));
        if container.macros.has("Serialize_repr") || container.macros.has("Deserialize_repr") {
            return self.discriminants(scope, &variants);
        }
        variants.retain(|(_, attributes)| !attributes.is_skipped(scope.side));
        let names_of = |(variant, attributes): &(&Variant, Attributes)| {
            let aliases = attributes.serde.texts("alias").into_iter().filter(|_| scope.is_input());
            [variant_name(scope, variant, attributes, container)]
                .into_iter()
                .chain(aliases)
                .collect::<Vec<_>>()
        };
        let is_other = |attributes: &Attributes| scope.is_input() && attributes.serde.has("other");
        Type::union(variants.iter().map(|entry @ (variant, attributes)| {
            let tag = if is_other(attributes) {
                let taken =
                    variants.iter().filter(|(it, _)| !matches!(it.fields, Fields::Unit)).flat_map(names_of);
                any_name_but(taken.collect())
            } else {
                Type::union(names_of(entry).into_iter().map(Type::literal))
            };
            let ty = self.variant(scope, variant, attributes, container, tag);
            attributes.describe(ty)
        }))
    }

    fn variant(
        &self,
        scope: &Scope<'a>,
        variant: &Variant,
        own: &Attributes,
        container: &Attributes,
        tag: Type,
    ) -> Type {
        let rule = own
            .serde
            .sided("rename_all", scope.side)
            .or_else(|| container.serde.sided("rename_all_fields", scope.side));
        let content = |tag| self.fields(scope, &variant.fields, container, rule.as_deref(), tag);
        if container.serde.has("untagged") || own.serde.has("untagged") {
            return self.present(content(None));
        }
        let is_unit = matches!(variant.fields, Fields::Unit);
        let Some(tag_name) = container.serde.text("tag") else {
            if is_unit {
                return tag;
            }
            let (names, content) = (self.alternatives(&tag), self.present(content(None)));
            return Type::union(
                names.iter().filter_map(|name| Some(library::variant(&name.as_key()?, content.clone()))),
            );
        };
        let tag = Property::new(tag_name, tag);
        let others = container.others();
        match (container.serde.text("content"), &variant.fields) {
            (_, Fields::Unit) => Object { properties: vec![tag], others }.into(),
            (Some(name), _) => {
                Object { properties: vec![tag, Property::new(name, content(None))], others }.into()
            }
            (None, Fields::Named(_)) => content(Some(tag)),
            (None, Fields::Unnamed(_)) => match content(None) {
                unit if unit.kind == Kind::Null => Type::object(vec![tag]),
                content => intersect(self, &Type::object(vec![tag]), &content),
            },
        }
    }

    /// What `serde_repr` writes.
    fn discriminants(&self, scope: &Scope<'a>, variants: &[(&Variant, Attributes)]) -> Type {
        let mut next = Some(Value::from(0));
        Type::union(variants.iter().map(|(variant, attributes)| {
            let value =
                variant.discriminant.as_ref().map_or(next.take(), |(_, value)| self.constant(scope, value));
            next = value.as_ref().and_then(|value| constants::apply("+", value, &1.into()));
            let unknown = || scope.origin(variant.ident.span()).not_constant(&format!("`{}`", variant.ident));
            attributes.describe(value.map_or_else(unknown, Type::literal))
        }))
    }
}

pub(super) fn variant_name(
    scope: &Scope<'_>,
    variant: &Variant,
    own: &Attributes,
    container: &Attributes,
) -> String {
    let rule = || container.serde.sided("rename_all", scope.side);
    own.serde
        .sided("rename", scope.side)
        .unwrap_or_else(|| renamed_variant(&plain(&variant.ident), rule().as_deref()))
}

fn any_name_but(taken: Vec<String>) -> Type {
    let any = Type::from(Kind::String);
    if taken.is_empty() { any } else { any.with("not", json!({ "enum": taken })) }
}
