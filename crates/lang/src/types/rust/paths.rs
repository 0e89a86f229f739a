//! Lowers one type as it is written.

use proc_macro2::Span;
use syn::{
    GenericArgument, GenericParam, Generics, Item, LitStr, Path, PathArguments, TypeParamBound,
    WherePredicate,
};

use super::names::{Space, Symbol, plain};
use super::{Rust, Scope, library};
use crate::types::definitions::{Instance, Lowering};
use crate::types::model::{Kind, Type};

/// The limit on nesting that files have does not reach inside their strings.
pub(super) const MAX_QUOTED: usize = 250;

impl<'a> Rust<'a> {
    pub(super) fn lower(&self, scope: &Scope<'a>, ty: &syn::Type) -> Type {
        self.nested_type(|| match ty {
            syn::Type::Paren(inner) => self.lower(scope, &inner.elem),
            syn::Type::Group(inner) => self.lower(scope, &inner.elem),
            syn::Type::Reference(inner) => self.lower(scope, &inner.elem),
            syn::Type::Slice(slice) => Type::array(self.lower(scope, &slice.elem)),
            syn::Type::Array(array) => {
                match self.constant(scope, &array.len).and_then(|length| length.as_u64()) {
                    Some(length) => Type::array(self.lower(scope, &array.elem)).sized(length),
                    None => scope.origin(array.bracket_token.span.join()).not_constant("this array's length"),
                }
            }
            syn::Type::Never(_) => Kind::Never.into(),
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Kind::Null.into(),
            syn::Type::Tuple(tuple) => {
                Type::tuple(tuple.elems.iter().map(|item| self.lower(scope, item)).collect())
            }
            syn::Type::Path(named) if named.qself.is_none() => self.named(scope, &named.path),
            syn::Type::Path(_) => scope
                .origin(syn::spanned::Spanned::span(ty))
                .unresolved("associated types are not read", "name the type that it stands for"),
            syn::Type::ImplTrait(opaque) if let Some(ty) = self.bounded(scope, &opaque.bounds) => ty,
            syn::Type::TraitObject(opaque) if let Some(ty) = self.bounded(scope, &opaque.bounds) => ty,
            _ => scope
                .origin(syn::spanned::Spanned::span(ty))
                .unresolved("this does not say what the value looks like", "name a concrete type"),
        })
    }

    /// The type in the string of an attribute such as `from = "Raw"`.
    pub(super) fn quoted(&self, scope: &Scope<'a>, text: &LitStr) -> Type {
        match parse_quoted(text) {
            Some(ty) => self.lower(&Scope { quoted: Some(text.span()), ..scope.clone() }, &ty),
            None => scope.origin(text.span()).foreign(&text.value()),
        }
    }

    /// The type that a call gives when it succeeds.
    pub(super) fn returned(&self, scope: &Scope<'a>, ty: &syn::Type) -> Type {
        let syn::Type::Path(named) = ty else { return self.lower(scope, ty) };
        match self.resolve(&scope.unit, &named.path, Space::Types) {
            Some(Symbol::Item(unit, Item::Type(alias))) => {
                let home = self.bind(
                    Scope::new(unit, scope.side),
                    &alias.generics,
                    &self.arguments(scope, &named.path),
                );
                self.nested_type(|| self.returned(&home, &alias.ty))
            }
            Some(Symbol::External(path))
                if ["Result", "BoxFuture", "Ready"].iter().any(|end| path.ends_with(end))
                    && let Some(inner) = first_type(&named.path) =>
            {
                self.returned(scope, inner)
            }
            Some(Symbol::External(path)) if path.rsplit("::").next() == Some("Result") => Kind::Null.into(),
            _ => self.lower(scope, ty),
        }
    }

    /// What is known of a type from its traits.
    fn bounded<'b>(
        &self,
        scope: &Scope<'a>,
        bounds: impl IntoIterator<Item = &'b TypeParamBound>,
    ) -> Option<Type> {
        bounds.into_iter().find_map(|bound| {
            let TypeParamBound::Trait(bound) = bound else { return None };
            let inner = first_type(&bound.path);
            match plain(&bound.path.segments.last()?.ident).as_str() {
                "Future" => Some(self.returned(scope, inner?)),
                "Into" | "AsRef" | "Borrow" => Some(self.lower(scope, inner?)),
                "Iterator" | "IntoIterator" => Some(Type::array(self.lower(scope, inner?))),
                "ToString" | "Display" => Some(Kind::String.into()),
                _ => None,
            }
        })
    }

    fn arguments(&self, scope: &Scope<'a>, path: &Path) -> Vec<Type> {
        let lower = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(self.lower(scope, ty)),
            GenericArgument::Const(value) => Some(self.constant_type(scope, value)),
            _ => None,
        };
        written_arguments(path).filter_map(lower).collect()
    }

    fn constant_type(&self, scope: &Scope<'a>, value: &syn::Expr) -> Type {
        self.constant(scope, value).map_or(Kind::Never.into(), Type::literal)
    }

    fn named(&self, scope: &Scope<'a>, path: &Path) -> Type {
        if let Some(ty) = scope.variable(path) {
            return ty.clone();
        }
        let arguments = self.arguments(scope, path);
        let known = match self.resolve(&scope.unit, path, Space::Types) {
            Some(Symbol::Item(unit, item)) => {
                let arguments = arguments.into_iter().map(|argument| self.share(argument)).collect();
                self.item(Scope::new(unit, scope.side), item, arguments)
            }
            Some(Symbol::External(name)) => library::known(&name, scope.side, &arguments),
            _ => None,
        };
        // A constant that is passed to a generic is written just like a type.
        known.or_else(|| self.named_constant(scope, path).map(Type::literal)).unwrap_or_else(|| {
            let names: Vec<_> = path.segments.iter().map(|segment| plain(&segment.ident)).collect();
            let span = path.segments.last().map_or_else(Span::call_site, |segment| segment.ident.span());
            scope.origin(span).foreign(&names.join("::"))
        })
    }

    pub(super) fn item(&self, home: Scope<'a>, item: &'a Item, arguments: Vec<Type>) -> Option<Type> {
        let (name, generics) = match item {
            Item::Struct(it) => (&it.ident, &it.generics),
            Item::Enum(it) => (&it.ident, &it.generics),
            Item::Type(it) => (&it.ident, &it.generics),
            _ => return None,
        };
        let (instance, origin) = (Instance::of(item, home.side, &arguments), home.origin(name.span()));
        Some(self.define(instance, &plain(name), origin, move |rust| {
            let mut scope = rust.bind(home.clone(), generics, &arguments);
            scope.variables.extend(rust.item(home, item, arguments).map(|this| ("Self".to_owned(), this)));
            match item {
                Item::Struct(it) => {
                    rust.container(&scope, name, &it.attrs, |on| rust.structure(&scope, it, on))
                }
                Item::Enum(it) => {
                    rust.container(&scope, name, &it.attrs, |on| rust.enumeration(&scope, it, on))
                }
                Item::Type(it) => rust.lower(&scope, &it.ty),
                _ => Kind::Never.into(),
            }
        }))
    }

    /// A parameter without an argument is its default, or else what its traits say.
    pub(super) fn bind(&self, mut scope: Scope<'a>, generics: &Generics, arguments: &[Type]) -> Scope<'a> {
        let mut arguments = arguments.iter().cloned();
        for parameter in &generics.params {
            let (name, ty) = match parameter {
                GenericParam::Type(it) => {
                    let default = || it.default.as_ref().map(|(_, default)| self.lower(&scope, default));
                    let bounded =
                        || self.bounded(&scope, it.bounds.iter().chain(later_bounds(generics, &it.ident)));
                    (&it.ident, arguments.next().or_else(default).or_else(bounded))
                }
                GenericParam::Const(it) => {
                    let default =
                        || it.default.as_ref().map(|(_, default)| self.constant_type(&scope, default));
                    (&it.ident, arguments.next().or_else(default))
                }
                _ => continue,
            };
            let message = || format!("nothing says what `{name}` is");
            let ty =
                ty.unwrap_or_else(|| scope.origin(name.span()).unresolved(message(), "name a concrete type"));
            scope.variables.push((name.to_string(), ty));
        }
        scope
    }
}

pub(super) fn parse_quoted<T: syn::parse::Parse>(text: &LitStr) -> Option<T> {
    (text.value().len() <= MAX_QUOTED).then(|| text.parse().ok())?
}

fn later_bounds<'g>(
    generics: &'g Generics,
    name: &'g syn::Ident,
) -> impl Iterator<Item = &'g TypeParamBound> {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let bounds = predicates.filter_map(move |predicate| match predicate {
        WherePredicate::Type(it) if matches!(&it.bounded_ty, syn::Type::Path(ty) if ty.path.is_ident(name)) => Some(&it.bounds),
        _ => None,
    });
    bounds.flatten()
}

fn written_arguments(path: &Path) -> impl Iterator<Item = &GenericArgument> {
    let list = path.segments.last().and_then(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    list.into_iter().flatten()
}

fn first_type(path: &Path) -> Option<&syn::Type> {
    written_arguments(path).find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(bound) => Some(&bound.ty),
        _ => None,
    })
}

/// The `T` of `Option<T>`.
pub(super) fn inside_option(ty: &syn::Type) -> Option<&syn::Type> {
    let syn::Type::Path(named) = ty else { return None };
    first_type(&named.path).filter(|_| named.path.segments.last().is_some_and(|last| last.ident == "Option"))
}
