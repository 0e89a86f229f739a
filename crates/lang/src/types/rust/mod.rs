//! Lowers Rust's types as serde reads and writes them in JSON.

mod attributes;
mod constraints;
mod enums;
mod library;
mod names;
mod paths;
mod renames;
mod structs;
mod values;

use std::cell::RefCell;
use std::rc::Rc;

use proc_macro2::Span;
use rustc_hash::FxHashMap;
use skillquay_model::{Side, Signature};
use syn::ext::IdentExt;
use syn::{FnArg, Item, ItemFn, Pat, ReturnType};

use self::names::{Namespace, Space, Symbol, Unit};
use super::contract::{Declared, Receiver, contract, is_context};
use super::definitions::{Definitions, Lowering};
use super::docs::Docs;
use super::model::{Kind, Origin, Property, Type};
use crate::modules::{Module, Modules};

struct Rust<'a> {
    modules: &'a Modules<'a>,
    /// By the address of each module's items.
    namespaces: RefCell<FxHashMap<usize, Rc<Namespace<'a>>>>,
    definitions: Definitions<'a, Self>,
}

impl<'a> Lowering<'a> for Rust<'a> {
    fn definitions(&self) -> &Definitions<'a, Self> {
        &self.definitions
    }
}

/// What gives a type its meaning.
#[derive(Clone)]
struct Scope<'a> {
    unit: Rc<Unit<'a>>,
    side: Side,
    /// Generic parameters, and `Self`.
    variables: Vec<(String, Type)>,
    /// The string in an attribute that a type was parsed from.
    quoted: Option<Span>,
}

impl<'a> Scope<'a> {
    fn new(unit: Rc<Unit<'a>>, side: Side) -> Self {
        Self { unit, side, variables: Vec::new(), quoted: None }
    }

    fn origin(&self, span: Span) -> Origin {
        Origin { file: self.unit.file.clone(), range: self.quoted.unwrap_or(span).byte_range() }
    }

    fn variable(&self, path: &syn::Path) -> Option<&Type> {
        let name = path.get_ident()?;
        self.variables.iter().rev().find(|(known, _)| name == known).map(|(_, ty)| ty)
    }

    fn is_input(&self) -> bool {
        self.side == Side::Input
    }
}

pub(super) fn signature<'a>(
    modules: &'a Modules<'a>,
    module: &'a Module,
    function: &str,
) -> Option<Signature> {
    let rust = Rust { modules, namespaces: RefCell::default(), definitions: Definitions::default() };
    let Symbol::Item(unit, Item::Fn(function)) =
        rust.member(&Unit::of(module, None), function, Space::Values)?
    else {
        return None;
    };
    Some(contract(&rust, rust.declared(&unit, function)))
}

impl<'a> Rust<'a> {
    fn declared(&self, unit: &Rc<Unit<'a>>, function: &'a ItemFn) -> Declared {
        let docs = attributes::doc_text(&function.attrs).map(|text| Docs::parse(&text)).unwrap_or_default();
        let scope_on = |side| self.bind(Scope::new(unit.clone(), side), &function.sig.generics, &[]);
        let (input, output) = (scope_on(Side::Input), scope_on(Side::Output));
        let parameter = |argument: &FnArg| {
            let FnArg::Typed(typed) = argument else { return Receiver::Context };
            let Pat::Ident(binding) = &*typed.pat else {
                let origin = Some(input.origin(typed.colon_token.span));
                return Receiver::Pattern(Property {
                    origin,
                    ..Property::new("", self.lower(&input, &typed.ty))
                });
            };
            let name = binding.ident.unraw().to_string();
            if is_context(&name) {
                return Receiver::Context;
            }
            let value = self.lower(&input, &typed.ty).described(docs.of(&name));
            Receiver::Named(Property {
                origin: Some(input.origin(binding.ident.span())),
                ..Property::new(name, value)
            })
        };
        Declared {
            parameters: function.sig.inputs.iter().map(parameter).collect(),
            origin: input.origin(function.sig.ident.span()),
            description: docs.summary,
            returns: match &function.sig.output {
                ReturnType::Default => Kind::Null.into(),
                ReturnType::Type(_, ty) => self.returned(&output, ty).described(docs.returns),
            },
            input_parser: None,
        }
    }
}
