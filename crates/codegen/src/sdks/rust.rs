//! Rust's spellings.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::view::{FieldView, TypeView};
use super::{Dialect, Module, Table, rust_layout, template};
use crate::DEFAULT_PACKAGE;
use crate::names::{field_names, import_name};
use crate::text::{Escape, joined, quote};
use crate::types::{Definition, Doc, Extra, Field, Sequence, Shape, Type, Types, Variant};

#[rustfmt::skip]
static TABLE: Table = Table {
    module: template!("rust", "skill.rs", "src/skills/{module}.rs"),
    package: &[
        template!("rust", "Cargo.toml", "Cargo.toml"),
        template!("rust", "rustfmt.toml", "rustfmt.toml"),
        template!("rust", "lib.rs", "src/lib.rs"),
        template!("rust", "client.rs", "src/client.rs"),
        template!("rust", "error.rs", "src/error.rs"),
        template!("rust", "wire.rs", "src/wire.rs"),
        template!("rust", "skills.rs", "src/skills/mod.rs"),
    ],
    keywords: &[
        "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn",
        "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop",
        "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static",
        "struct", "super", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual",
        "where", "while", "yield",
    ],
    reserved_functions: &["call", "clone", "into", "new", "try_into", "with_http", "with_retries", "with_timeout"],
    escape: Escape::Braced,
    inlines_constants: false,
};

const SKIP_ABSENT: &str = "skip_serializing_if = \"Option::is_none\"";

pub struct Rust;

impl Dialect for Rust {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn field_names(&self, fields: &[Field]) -> Vec<String> {
        field_names(fields.iter().map(|field| field.key.as_str()), &[TABLE.keywords, &["extra"]])
    }

    fn comment(&self, doc: &Doc, depth: usize) -> String {
        rust_layout::doc_comment(&doc.text, depth)
    }

    fn spell(&self, module: &mut Module, kind: &Type) -> String {
        self.held(module, None, kind)
    }

    fn field_type(&self, module: &mut Module, owner: usize, field: &Field) -> String {
        let kind = self.held(module, Some(owner), &field.kind);
        if field.is_required { kind } else { format!("Option<{kind}>") }
    }

    fn extra_type(&self, module: &mut Module, _fields: &[Field], extra: &Extra) -> Option<String> {
        let values = match extra {
            Extra::Refused => return None,
            Extra::Tolerated => Type::Any,
            Extra::Typed(kind) => kind.clone(),
        };
        Some(self.spell(module, &Type::Map(Box::new(values))))
    }

    fn complete(&self, module: &mut Module, id: usize, definition: &Definition, view: &mut TypeView) {
        let derives_serde = match &definition.shape {
            Shape::Object(fields, extra) => {
                complete_struct(module, fields, view);
                view.extra_decoder =
                    if let Extra::Typed(kind) = extra { integer_decoder(kind) } else { None };
                true
            }
            Shape::Enum(members) => members.iter().all(|member| member.value.is_string()),
            Shape::Union(variants) => {
                self.complete_union(module, id, variants, view);
                true
            }
            Shape::Sequence(sequence) => {
                self.complete_sequence(module, id, sequence, view);
                false
            }
            Shape::Alias(kind) => {
                view.expression = self.held(module, Some(id), kind);
                definition.is_recursive
            }
        };
        if derives_serde {
            module.import("serde", "Deserialize");
            module.import("serde", "Serialize");
        }
        let uses_macro = match &definition.shape {
            Shape::Object(_, extra) => *extra == Extra::Refused,
            Shape::Enum(_) | Shape::Sequence(_) => true,
            Shape::Alias(_) | Shape::Union(_) => false,
        };
        if uses_macro
            || view.extra_decoder.is_some()
            || view.members.iter().any(|member| member.decoder.is_some())
        {
            module.import("crate", "wire");
        }
    }

    fn imports(&self, module: &Module) -> String {
        let line = |from: &&str| match &module.imported_from(from)[..] {
            [] => String::new(),
            [name] => format!("use {from}::{name};\n"),
            names => format!("use {from}::{{{}}};\n", names.join(", ")),
        };
        super::import_groups(&[&["std::collections"], &["serde", "serde_json"], &["crate"]], line)
    }

    fn finish(&self, text: String) -> String {
        rust_layout::settle(text)
    }

    fn example(&self, function: &str, input_type: &str, input: &Value) -> String {
        let json = format!("{input:#}");
        let fence = (1..).map(|count| "#".repeat(count)).find(|fence| !json.contains(&format!("\"{fence}")));
        let literal = match fence {
            Some(fence) if json.is_ascii() => format!("r{fence}\"{json}\"{fence}"),
            _ => quote(&input.to_string(), Escape::Braced),
        };
        format!(
            "use {}::{{Client, {input_type}}};\n\n\
             let client = Client::new(base_url, token)?;\n\
             let input: {input_type} = serde_json::from_str({literal})?;\n\
             let output = client.{function}(&input).await?;\n",
            import_name(DEFAULT_PACKAGE),
        )
    }
}

impl Rust {
    /// Spells a type that lies in the memory of the definition `owner`, and so may need a `Box`.
    fn held(&self, module: &mut Module, owner: Option<usize>, kind: &Type) -> String {
        match kind {
            Type::Any => module.import("serde_json", "Value").into(),
            Type::Never => "crate::Never".into(),
            Type::Null => "()".into(),
            Type::Boolean => "bool".into(),
            Type::Integer(range) if range.exceeds_64_bits => module.import("serde_json", "Number").into(),
            Type::Integer(range) => if range.is_unsigned { "u64" } else { "i64" }.into(),
            Type::Number => "f64".into(),
            Type::String => "String".into(),
            Type::Array(item) => format!("Vec<{}>", self.spell(module, item)),
            Type::Map(value) => {
                format!(
                    "{}<String, {}>",
                    module.import("std::collections", "BTreeMap"),
                    self.spell(module, value)
                )
            }
            Type::Tuple(items) => {
                let comma = if items.len() == 1 { "," } else { "" };
                format!("({}{comma})", joined(items, ", ", |item| self.held(module, owner, item)))
            }
            Type::Nullable(kind) => format!("Option<{}>", self.held(module, owner, kind)),
            Type::Named(id) => {
                let name = &module.types.definitions[*id].name;
                // Every cycle has an edge to an earlier definition, so boxing those breaks them all.
                let is_cycle = owner.is_some_and(|owner| *id <= owner && holds(module.types, *id, owner));
                if is_cycle { format!("Box<{name}>") } else { name.clone() }
            }
        }
    }

    /// serde takes the first variant that fits, so the more demanding ones go first.
    fn complete_union(&self, module: &mut Module, id: usize, variants: &[Variant], view: &mut TypeView) {
        let mut members: Vec<_> = variants.iter().zip(std::mem::take(&mut view.members)).collect();
        members.sort_by_key(|(variant, _)| match (&variant.kind, module.types.shape(&variant.kind)) {
            (_, Some(Shape::Object(fields, _))) => {
                (0, Reverse(fields.iter().filter(|field| field.is_required).count()))
            }
            (Type::Map(_), _) => (1, Reverse(0)),
            (Type::Named(_), _) => (2, Reverse(0)),
            (Type::Number | Type::String, _) => (4, Reverse(0)),
            _ => (3, Reverse(0)),
        });
        for (variant, mut member) in members {
            member.kind = (variant.kind != Type::Null).then(|| self.held(module, Some(id), &variant.kind));
            member.decoder = integer_decoder(&variant.kind);
            view.members.push(member);
        }
    }

    fn complete_sequence(&self, module: &mut Module, id: usize, sequence: &Sequence, view: &mut TypeView) {
        let field = |(index, item)| FieldView {
            name: format!("item_{index}"),
            kind: self.held(module, Some(id), item),
            required: index < sequence.required,
            ..FieldView::default()
        };
        view.fields = sequence.items.iter().enumerate().map(field).collect();
        view.extra = sequence.rest.as_ref().map(|rest| self.spell(module, rest));
    }
}

fn complete_struct(module: &mut Module, fields: &[Field], view: &mut TypeView) {
    let types = module.types;
    let mut parameters = Vec::new();
    for (field, view) in fields.iter().zip(&mut view.fields) {
        let integers = integer_decoder(&field.kind);
        let decoder = match field.is_required {
            // Left alone, serde takes a missing field for null wherever null is allowed.
            true => integers
                .or((field.kind != Type::Any && types.accepts_null(&field.kind)).then_some("wire::required")),
            false => Some(if integers.is_some() { "wire::present_integers" } else { "wire::present" }),
        };
        view.attributes = attributes(field, view.key.as_deref(), decoder);
        if decoder.is_some() {
            module.import("crate", "wire");
        }
        let name = &view.name;
        let (initializer, parameter) = match &field.kind {
            _ if !field.is_required => (format!("{name}: None"), None),
            kind if types.constant(kind).is_some() => (format!("{name}: Default::default()"), None),
            Type::String => (format!("{name}: {name}.into()"), Some("impl Into<String>")),
            _ => (name.clone(), Some(view.kind.as_str())),
        };
        parameters.extend(parameter.map(|kind| format!("{name}: {kind}")));
        view.initializer = Some(initializer);
    }
    view.parameters = (!parameters.is_empty()).then(|| parameters.join(", "));
}

fn attributes(field: &Field, key: Option<&str>, decoder: Option<&str>) -> String {
    let deprecated = field.doc.is_deprecated.then(|| "    #[deprecated]\n".to_owned());
    let rename = key.map(|key| format!("    #[serde(rename = {key})]\n"));
    let decoder = decoder.map(|decoder| match field.is_required {
        true => format!("    #[serde(deserialize_with = \"{decoder}\")]\n"),
        false => format!("    #[serde(default, deserialize_with = \"{decoder}\", {SKIP_ABSENT})]\n"),
    });
    [deprecated, rename, decoder].into_iter().flatten().collect()
}

/// JSON Schema counts `3.0` as an integer, and serde does not.
fn integer_decoder(kind: &Type) -> Option<&'static str> {
    kind.has_leaf(|leaf| matches!(leaf, Type::Integer(_))).then_some("wire::integers")
}

/// Whether the definition `outer` has `inner` in its own memory, with no vector or map in between.
fn holds(types: &Types, outer: usize, inner: usize) -> bool {
    let start = Type::Named(outer);
    let (mut stack, mut seen) = (vec![&start], FxHashSet::default());
    while let Some(kind) = stack.pop() {
        match kind {
            Type::Nullable(kind) => stack.push(kind),
            Type::Tuple(items) => stack.extend(items),
            Type::Named(id) if *id == inner => return true,
            Type::Named(id) if seen.insert(*id) => match &types.definitions[*id].shape {
                Shape::Object(fields, _) => stack.extend(fields.iter().map(|field| &field.kind)),
                Shape::Union(variants) => stack.extend(variants.iter().map(|variant| &variant.kind)),
                Shape::Sequence(sequence) => stack.extend(&sequence.items),
                Shape::Alias(kind) => stack.push(kind),
                Shape::Enum(_) => {}
            },
            _ => {}
        }
    }
    false
}
