//! Lowers structs, and the fields that the variants of an enum have too.

use syn::{Attribute, Field, Fields, Ident, Item, ItemStruct};

use super::attributes::{Attributes, SERDE_AS, is_for_tests};
use super::names::{Space, Symbol, plain};
use super::paths::{inside_option, parse_quoted};
use super::renames::renamed_field;
use super::{Rust, Scope, library};
use crate::types::definitions::Lowering;
use crate::types::intersect::intersect;
use crate::types::model::{Kind, Object, Others, Property, Tuple, Type};

const HAND_WRITTEN: &str =
    "say what it looks like with `#[schemars(with = \"Type\")]`, or declare the contract in `skill.yaml`";

impl<'a> Rust<'a> {
    /// Applies what the attributes of a struct or an enum say in place of its shape, or on top of it.
    pub(super) fn container(
        &self,
        scope: &Scope<'a>,
        name: &Ident,
        written: &[Attribute],
        shape: impl FnOnce(&Attributes) -> Type,
    ) -> Type {
        let attributes = Attributes::of(written);
        let serde = &attributes.serde;
        let (proxy, own_trait, as_text) = if scope.is_input() {
            (serde.literal("from").or(serde.literal("try_from")), "Deserialize", "DeserializeFromStr")
        } else {
            (serde.literal("into"), "Serialize", "SerializeDisplay")
        };
        let ty = match attributes.checks.literal("with").or(proxy) {
            Some(proxy) => self.quoted(scope, proxy),
            None if attributes.macros.has(as_text) => Kind::String.into(),
            None if !attributes.macros.has(own_trait)
                && self.definitions.search(scope.unit.items.len())
                && implements(scope, name, own_trait) =>
            {
                scope
                    .origin(name.span())
                    .unresolved(format!("`{name}` implements `{own_trait}` by hand"), HAND_WRITTEN)
            }
            None => shape(&attributes),
        };
        attributes.describe(self.constrained(scope, &attributes.checks, ty))
    }

    pub(super) fn structure(&self, scope: &Scope<'a>, item: &ItemStruct, container: &Attributes) -> Type {
        if container.serde.has("transparent") {
            let is_marker = |field: &&Field| self.lower(scope, &field.ty).kind == Kind::Null;
            let mut fields = item.fields.iter().filter(|field| !is_marker(field));
            let kept = fields.find(|field| !Attributes::of(&field.attrs).is_skipped(scope.side));
            return kept.map_or(Kind::Null.into(), |field| {
                self.field_type(scope, field, &Attributes::of(&field.attrs))
            });
        }
        // Serde writes a struct's tag, and does not look at it when reading.
        let tag = container.serde.text("tag").filter(|_| !scope.is_input()).map(|tag| {
            let name = container.serde.sided("rename", scope.side).unwrap_or_else(|| plain(&item.ident));
            Property::new(tag, Type::literal(name))
        });
        let rule = container.serde.sided("rename_all", scope.side);
        let content = self.fields(scope, &item.fields, container, rule.as_deref(), tag);
        // A field of this type must be there even if the `Option` inside could be missing.
        if matches!(item.fields, Fields::Unnamed(_)) { self.present(content) } else { content }
    }

    pub(super) fn present(&self, ty: Type) -> Type {
        if matches!(ty.kind, Kind::Union(_)) { self.without(&ty, &[Kind::Absent]) } else { ty }
    }

    pub(super) fn fields(
        &self,
        scope: &Scope<'a>,
        fields: &Fields,
        container: &Attributes,
        rule: Option<&str>,
        tag: Option<Property>,
    ) -> Type {
        let mut kept: Vec<_> = fields.iter().map(|field| (field, Attributes::of(&field.attrs))).collect();
        kept.retain(|(field, attributes)| !attributes.is_skipped(scope.side) && !is_for_tests(&field.attrs));
        match (fields, &kept[..]) {
            (Fields::Unit, _) => Kind::Null.into(),
            (Fields::Unnamed(_), []) if fields.len() == 1 => Kind::Null.into(),
            (Fields::Unnamed(_), [(field, attributes)]) if fields.len() == 1 => {
                self.field_type(scope, field, attributes)
            }
            (Fields::Unnamed(_), _) => {
                let mut tuple = Tuple::default();
                for (field, attributes) in &kept {
                    tuple.push(
                        self.field_type(scope, field, attributes),
                        !may_be_missing(scope, attributes, container),
                    );
                }
                tuple.into()
            }
            (Fields::Named(_), _) => {
                let (flattened, own): (Vec<_>, Vec<_>) =
                    kept.iter().partition(|(_, it)| it.serde.has("flatten"));
                let own = own
                    .into_iter()
                    .filter_map(|(field, it)| self.property(scope, field, it, container, rule));
                let object =
                    Object { properties: tag.into_iter().chain(own).collect(), others: container.others() };
                flattened.into_iter().fold(object.into(), |whole, (field, attributes)| {
                    intersect(self, &whole, &self.flattened(&self.field_type(scope, field, attributes)))
                })
            }
        }
    }

    fn property(
        &self,
        scope: &Scope<'a>,
        field: &Field,
        attributes: &Attributes,
        container: &Attributes,
        rule: Option<&str>,
    ) -> Option<Property> {
        let (name, serde) = (field.ident.as_ref()?, &attributes.serde);
        let omits_none = serde.text("skip_serializing_if").map_or_else(
            || container.macros.has("skip_serializing_none") && !attributes.macros.has("serialize_always"),
            |test| test.ends_with("is_none"),
        );
        let omits_none = omits_none && !scope.is_input() && inside_option(&field.ty).is_some();
        let mut value = match inside_option(&field.ty) {
            Some(inner) if omits_none && adapter(scope, attributes).is_none() => {
                self.checked(scope, attributes, self.lower(scope, inner))
            }
            _ => self.field_type(scope, field, attributes),
        };
        if let Some(function) = serde.literal("default").filter(|_| scope.is_input())
            && let Some(default) = parse_quoted(function).and_then(|path| self.result(scope, &path))
        {
            value = value.with("default", default);
        }
        Some(Property {
            name: serde.sided("rename", scope.side).unwrap_or_else(|| renamed_field(&plain(name), rule)),
            value,
            optional: omits_none || may_be_missing(scope, attributes, container),
            origin: Some(scope.origin(name.span())),
        })
    }

    fn field_type(&self, scope: &Scope<'a>, field: &Field, attributes: &Attributes) -> Type {
        let Some(adapter) = adapter(scope, attributes) else {
            return self.checked(scope, attributes, self.lower(scope, &field.ty));
        };
        let name = adapter.value();
        let ty = match library::adapted(&name, scope.side) {
            _ if attributes.checks.has("with") || self.is_remote(scope, adapter) => {
                self.quoted(scope, adapter)
            }
            Some(ty) if inside_option(&field.ty).is_some() => library::optional(ty, scope.side),
            Some(ty) => ty,
            // A reader of one's own nearly always takes the usual form, whatever else it takes.
            None if name.ends_with("double_option")
                || scope.is_input() && attributes.serde.has("deserialize_with") =>
            {
                self.lower(scope, &field.ty)
            }
            None => scope
                .origin(adapter.span())
                .unresolved(format!("cannot tell what `{name}` makes of this field"), HAND_WRITTEN),
        };
        // With a reader of its own, even an `Option` must be there.
        let is_serde_as = [SERDE_AS, "deserialize_as"].iter().any(|name| attributes.serde.has(name));
        self.checked(scope, attributes, if is_serde_as { ty } else { self.present(ty) })
    }

    /// Whether an adapter is a copy of another crate's type, marked with `#[serde(remote = "...")]`.
    fn is_remote(&self, scope: &Scope<'a>, adapter: &syn::LitStr) -> bool {
        let path = parse_quoted::<syn::Path>(adapter);
        let written = match path.and_then(|path| self.resolve(&scope.unit, &path, Space::Types)) {
            Some(Symbol::Item(_, Item::Struct(item))) => &item.attrs,
            Some(Symbol::Item(_, Item::Enum(item))) => &item.attrs,
            _ => return false,
        };
        Attributes::of(written).serde.has("remote")
    }

    fn checked(&self, scope: &Scope<'a>, attributes: &Attributes, ty: Type) -> Type {
        attributes.describe(self.constrained(scope, &attributes.checks, ty))
    }

    /// The properties that a type adds to the object that it is flattened into.
    pub(super) fn flattened(&self, ty: &Type) -> Type {
        let shapes = self.alternatives(ty);
        let is_optional = shapes.iter().any(|shape| shape.kind == Kind::Null);
        let parts = shapes.into_iter().filter_map(|shape| match &shape.kind {
            Kind::Null | Kind::Absent => None,
            Kind::Object(object) => {
                let mut object = Object::clone(object);
                object.properties.iter_mut().for_each(|property| property.optional |= is_optional);
                if object.others == Others::Refused {
                    object.others = Others::Ignored;
                }
                Some(object.into())
            }
            Kind::Literal(_) => {
                let name = shape.as_key()?;
                Some(Type::object(vec![Property {
                    optional: is_optional,
                    ..Property::new(name, Kind::Null.into())
                }]))
            }
            Kind::Any => Some(Type::any_object()),
            _ => shape.is_unresolved().then_some(shape),
        });
        let parts = Type::union(parts);
        if parts.kind == Kind::Never { Type::object(Vec::new()) } else { parts }
    }
}

/// The attribute that hands a field to other code, or that says what such code does.
fn adapter<'t>(scope: &Scope<'_>, attributes: &'t Attributes) -> Option<&'t syn::LitStr> {
    let own = if scope.is_input() {
        ["deserialize_with", "deserialize_as"]
    } else {
        ["serialize_with", "serialize_as"]
    };
    attributes
        .checks
        .literal("with")
        .or_else(|| [SERDE_AS, "with"].iter().chain(&own).find_map(|name| attributes.serde.literal(name)))
}

fn may_be_missing(scope: &Scope<'_>, field: &Attributes, container: &Attributes) -> bool {
    if scope.is_input() {
        field.serde.has("default") || container.serde.has("default")
    } else {
        field.serde.has("skip_serializing_if")
    }
}

fn implements(scope: &Scope<'_>, name: &Ident, wanted: &str) -> bool {
    scope.unit.items.iter().any(|item| {
        matches!(item, Item::Impl(block) if super::values::is_for(block, name)
            && block.trait_.as_ref().and_then(|(path, _)| path.segments.last()).is_some_and(|last| last.ident == wanted))
    })
}
