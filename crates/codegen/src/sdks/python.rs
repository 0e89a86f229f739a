//! Python's spellings.

use serde_json::Value;

use super::view::{FieldView, TypeView};
use super::{Dialect, Module, Table, template};
use crate::DEFAULT_PACKAGE;
use crate::names::{field_names, import_name};
use crate::text::{Escape, joined, prefix_lines, quote};
use crate::types::{Definition, Doc, Extra, Field, Sequence, Shape, Type};

#[rustfmt::skip]
static TABLE: Table = Table {
    module: template!("python", "skill.py", "{package}/skills/{module}.py"),
    package: &[
        template!("python", "pyproject.toml", "pyproject.toml"),
        template!("python", "py.typed", "{package}/py.typed"),
        template!("python", "__init__.py", "{package}/__init__.py"),
        template!("python", "_client.py", "{package}/_client.py"),
        template!("python", "_models.py", "{package}/_models.py"),
        template!("python", "_transport.py", "{package}/_transport.py"),
        template!("python", "skills.py", "{package}/skills/__init__.py"),
    ],
    keywords: &[
        "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "else",
        "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not",
        "or", "pass", "raise", "return", "try", "while", "with", "yield",
    ],
    reserved_functions: &["aclose", "close"],
    escape: Escape::Plain,
    inlines_constants: true,
};

/// What a pydantic model already has, and the names that annotations in its body use.
#[rustfmt::skip]
const RESERVED_FIELDS: &[&str] = &[
    "construct", "copy", "dict", "from_orm", "json", "model_computed_fields", "model_config", "model_construct",
    "model_copy", "model_dump", "model_dump_json", "model_extra", "model_fields", "model_fields_set",
    "model_json_schema", "model_parametrized_name", "model_post_init", "model_rebuild", "model_validate",
    "model_validate_json", "model_validate_strings", "mro", "parse_file", "parse_obj", "parse_raw", "register",
    "schema", "schema_json", "self", "update_forward_refs", "validate",
    "float", "int", "list", "one_of", "str", "tuple",
];
const MODELS: &str = ".._models";

pub struct Python;

impl Dialect for Python {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn field_names(&self, fields: &[Field]) -> Vec<String> {
        field_names(fields.iter().map(|field| field.key.as_str()), &[TABLE.keywords, RESERVED_FIELDS])
    }

    fn comment(&self, doc: &Doc, depth: usize) -> String {
        let mut text = doc.text.replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"");
        if doc.is_deprecated && !text.contains("Deprecated") {
            text.insert_str(0, if text.is_empty() { "Deprecated." } else { "Deprecated. " });
        }
        if text.is_empty() {
            return text;
        }
        let end = if text.contains('\n') || text.ends_with('"') { "\n" } else { "" };
        let start = if text.starts_with('"') { " " } else { "" };
        prefix_lines(&"    ".repeat(depth), &format!("\"\"\"{start}{text}{end}\"\"\""))
    }

    fn method_comment(&self, doc: &Doc) -> String {
        self.comment(doc, 2)
    }

    fn spell(&self, module: &mut Module, kind: &Type) -> String {
        match kind {
            Type::Any => module.import("typing", "Any").into(),
            Type::Never => module.import(MODELS, "Nothing").into(),
            Type::Null => "None".into(),
            Type::Boolean => module.import(MODELS, "Boolean").into(),
            Type::Integer(_) => module.import(MODELS, "Integer").into(),
            Type::Number => module.import(MODELS, "Number").into(),
            Type::String => "str".into(),
            Type::Array(item) => format!("list[{}]", self.spell(module, item)),
            Type::Tuple(items) => format!("tuple[{}]", joined(items, ", ", |item| self.spell(module, item))),
            Type::Map(value) => format!("dict[str, {}]", self.spell(module, value)),
            Type::Nullable(kind) => format!("{} | None", self.spell(module, kind)),
            Type::Named(id) => match module.types.constant(kind) {
                Some(value) => one_of(module, &[value]),
                None => module.types.definitions[*id].name.clone(),
            },
        }
    }

    fn field_type(&self, module: &mut Module, _owner: usize, field: &Field) -> String {
        let kind = self.spell(module, &field.kind);
        match field.kind {
            _ if field.is_required => kind,
            _ if !module.types.accepts_null(&field.kind) => {
                format!("{}[{kind}]", module.import(MODELS, "Omittable"))
            }
            Type::Named(_) => format!("{kind} | None"),
            _ => kind,
        }
    }

    fn extra_type(&self, module: &mut Module, _fields: &[Field], extra: &Extra) -> Option<String> {
        match extra {
            Extra::Typed(kind) if *kind != Type::Any => Some(self.spell(module, kind)),
            _ => None,
        }
    }

    fn complete(&self, module: &mut Module, _id: usize, definition: &Definition, view: &mut TypeView) {
        view.expression = match &definition.shape {
            Shape::Object(_, extra) => {
                view.fields.iter_mut().for_each(|field| field.attributes = assignment(field));
                if view.extra.is_some() || view.fields.iter().any(|field| field.key.is_some()) {
                    module.import("pydantic", "Field");
                }
                view.doc = self.comment(&definition.doc, 1);
                module.import(MODELS, if *extra == Extra::Refused { "ClosedModel" } else { "Model" });
                return;
            }
            Shape::Enum(members) => {
                one_of(module, &members.iter().map(|member| &member.value).collect::<Vec<_>>())
            }
            Shape::Union(variants) => {
                // At times pydantic writes a value as the first variant that takes a subclass of it,
                // and `True` would become `1`.
                let mut kinds: Vec<_> = variants.iter().map(|variant| &variant.kind).collect();
                kinds.sort_by_key(|kind| {
                    let has_numbers = kind.has_leaf(|leaf| matches!(leaf, Type::Integer(_) | Type::Number));
                    (**kind != Type::Boolean, has_numbers)
                });
                joined(kinds, " | ", |kind| self.spell(module, kind))
            }
            Shape::Sequence(sequence) => self.sequence(module, sequence),
            Shape::Alias(kind) => self.spell(module, kind),
        };
        if definition.is_recursive {
            module.import("typing_extensions", "TypeAliasType");
            view.expression = quote(&view.expression, Escape::Plain);
        } else {
            module.import("typing", "TypeAlias");
        }
    }

    fn imports(&self, module: &Module) -> String {
        let line = |from: &&str| match &module.imported_from(from)[..] {
            [] => String::new(),
            names => format!("from {from} import {}\n", names.join(", ")),
        };
        super::import_groups(&[&["typing"], &["pydantic", "typing_extensions"], &[MODELS]], line)
    }

    fn example(&self, function: &str, input_type: &str, input: &Value) -> String {
        format!(
            "from {} import Client, {input_type}, parse\n\n\
             client = Client(base_url, token)\n\
             output = client.{function}(parse({input_type}, {}))\n",
            import_name(DEFAULT_PACKAGE),
            literal(input),
        )
    }
}

impl Python {
    fn sequence(&self, module: &mut Module, sequence: &Sequence) -> String {
        let kinds: Vec<_> =
            sequence.items.iter().chain(&sequence.rest).map(|item| self.spell(module, item)).collect();
        let is_loose = sequence.items.iter().chain(&sequence.rest).any(|item| *item == Type::Any);
        let distinct: indexmap::IndexSet<_> = kinds.iter().cloned().collect();
        format!(
            "{}[list[{}], {}(lambda: [{}], required={}, repeat_last={})]",
            module.import("typing", "Annotated"),
            if is_loose { "Any".to_owned() } else { joined(distinct, " | ", |kind| kind) },
            module.import(MODELS, "positions"),
            kinds.join(", "),
            sequence.required,
            literal(&sequence.rest.is_some().into()),
        )
    }
}

/// A plain `alias` would make type checkers ask for the key, not the name, in the constructor.
fn assignment(field: &FieldView) -> String {
    let default = if field.required { "" } else { "default=None, " };
    match &field.key {
        Some(key) => format!(" = Field({default}validation_alias={key}, serialization_alias={key})"),
        None if field.required => String::new(),
        None => " = None".to_owned(),
    }
}

/// `Literal` takes no floats, huge integers or containers, and pydantic would let `True` pass in it for `1`.
fn one_of(module: &mut Module, values: &[&Value]) -> String {
    let fits_literal = |value: &&&Value| value.is_string() || value.is_boolean() || value.is_i64();
    let plain = joined(values.iter().filter(fits_literal), ", ", |value| literal(value));
    let mut kinds = Vec::new();
    if !plain.is_empty() {
        kinds.push(format!("{}[{plain}]", module.import("typing", "Literal")));
    }
    if values.iter().all(|value| value.is_string()) {
        return kinds.concat();
    }
    if values.iter().any(|value| value.is_u64() && !value.is_i64()) {
        kinds.push("int".into());
    }
    if values.iter().any(|value| value.is_f64()) {
        kinds.push("float".into());
    }
    if values.iter().any(|value| value.is_array()) {
        kinds.push(format!("list[{}]", module.import("typing", "Any")));
    }
    if values.iter().any(|value| value.is_object()) {
        kinds.push(format!("dict[str, {}]", module.import("typing", "Any")));
    }
    let (annotated, one_of) = (module.import("typing", "Annotated"), module.import(MODELS, "one_of"));
    format!("{annotated}[{}, {one_of}({})]", kinds.join(" | "), joined(values, ", ", |value| literal(value)))
}

fn literal(value: &Value) -> String {
    let entry =
        |(key, value): (&String, &Value)| format!("{}: {}", quote(key, Escape::Plain), literal(value));
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quote(text, Escape::Plain),
        Value::Array(items) => format!("[{}]", joined(items, ", ", literal)),
        Value::Object(entries) => format!("{{{}}}", joined(entries, ", ", entry)),
    }
}
