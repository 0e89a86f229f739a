//! The data that templates get. `docs/sdks.md` describes it to those who write their own.
//!
//! Types, comments and literals arrive already spelled, which keeps users' text out of the
//! templates' hands and leaves Handlebars little to do.

use serde::Serialize;
use serde_json::Value;

use super::{Dialect, Module};
use crate::Api;
use crate::names::{Identity, Scope, avoid, lead, pascal};
use crate::text::{clean, quote};
use crate::types::{Definition, Doc, Extra, Shape, Type, Types};

#[derive(Hash, Serialize)]
pub struct SkillView {
    /// A string literal.
    name: String,
    version: String,
    pub module: String,
    function: String,
    /// A string literal.
    path: String,
    pub callable: bool,
    input: String,
    output: String,
    doc: String,
    method_doc: String,
    /// A string literal.
    deprecated: Option<String>,
    /// The names of the types that its module defines.
    exports: Vec<String>,
}

#[derive(Serialize)]
pub struct ModuleView<'a> {
    skill: &'a SkillView,
    imports: String,
    types: Vec<TypeView>,
}

#[derive(Default, Serialize)]
pub struct TypeView {
    pub name: String,
    pub doc: String,
    object: bool,
    #[serde(rename = "enum")]
    is_enum: bool,
    union: bool,
    sequence: bool,
    recursive: bool,
    /// The whole type, where the language can write it as one expression.
    pub expression: String,
    pub fields: Vec<FieldView>,
    closed: bool,
    /// Whether an object has neither `fields` nor `extra`.
    empty: bool,
    pub extra: Option<String>,
    pub extra_decoder: Option<&'static str>,
    pub parameters: Option<String>,
    pub members: Vec<MemberView>,
    /// Whether every member of an enum is a string.
    strings: bool,
    constant: bool,
}

#[derive(Default, Serialize)]
pub struct FieldView {
    pub name: String,
    /// A string literal, where the key differs from the name.
    pub key: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub required: bool,
    pub doc: String,
    /// What ties the field to its key: Rust's attribute lines, or Python's `= Field(...)`.
    pub attributes: String,
    pub initializer: Option<String>,
}

/// A member of an enum, or a variant of a union.
#[derive(Default, Serialize)]
pub struct MemberView {
    pub name: String,
    pub value: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub doc: String,
    pub decoder: Option<&'static str>,
}

pub fn skill_view(
    dialect: &'static dyn Dialect,
    api: &Api,
    identity: &Identity,
    types: &Types,
    call_path: Option<&str>,
) -> SkillView {
    let (spec, escape) = (api.spec, dialect.table().escape);
    let mut doc = Doc::new(clean(&spec.description));
    if spec.sensitive {
        doc.add_paragraph(
            "Sensitive: fails with `confirmation_required` until it is repeated with `confirm`.",
        );
    }
    let deprecation = spec.deprecated_at.as_ref().map(|date| format!("Deprecated as of {}.", clean(date)));
    doc.is_deprecated = deprecation.is_some();
    deprecation.iter().for_each(|note| doc.add_paragraph(note));
    let [input, output] = ["Input", "Output"].map(|side| format!("{}{side}", identity.pascal));
    let written =
        (0..types.definitions.len()).filter(|id| is_written(dialect, types, *id, [&input, &output]));
    SkillView {
        name: quote(&spec.name, escape),
        version: skillquay_model::version::series(api.version),
        module: dialect.module_name(identity),
        function: dialect.function_name(identity),
        path: quote(&api.call_path(call_path), escape),
        callable: spec.can_execute(),
        doc: dialect.comment(&doc, 0),
        method_doc: dialect.method_comment(&doc),
        deprecated: deprecation.map(|note| quote(&note, escape)),
        exports: written.map(|id| types.definitions[id].name.clone()).collect(),
        input,
        output,
    }
}

fn is_written(dialect: &dyn Dialect, types: &Types, id: usize, roots: [&String; 2]) -> bool {
    let is_inlined = dialect.table().inlines_constants && types.constant(&Type::Named(id)).is_some();
    !is_inlined || roots.contains(&&types.definitions[id].name)
}

pub fn module_view<'a>(dialect: &dyn Dialect, skill: &'a SkillView, types: &Types) -> ModuleView<'a> {
    let mut module = Module { types, imports: Default::default() };
    let written = (0..types.definitions.len())
        .filter(|id| is_written(dialect, types, *id, [&skill.input, &skill.output]));
    let types = written.map(|id| type_view(dialect, &mut module, id, &types.definitions[id])).collect();
    ModuleView { skill, types, imports: dialect.imports(&module) }
}

fn type_view(dialect: &dyn Dialect, module: &mut Module, id: usize, definition: &Definition) -> TypeView {
    let mut view = TypeView {
        name: definition.name.clone(),
        doc: dialect.comment(&definition.doc, 0),
        recursive: definition.is_recursive,
        ..TypeView::default()
    };
    let escape = dialect.table().escape;
    let mut scope = Scope::default();
    let mut member_name = |word| scope.claim(avoid(&[&["Self"]], lead("Value", word)), "");
    match &definition.shape {
        Shape::Object(fields, extra) => {
            let views = fields.iter().zip(dialect.field_names(fields)).map(|(field, name)| FieldView {
                key: (name != field.key).then(|| quote(&field.key, escape)),
                name,
                kind: dialect.field_type(module, id, field),
                required: field.is_required,
                doc: dialect.comment(&field.doc, 1),
                ..FieldView::default()
            });
            view.fields = views.collect();
            view.extra = dialect.extra_type(module, fields, extra);
            view.empty = fields.is_empty() && view.extra.is_none();
            (view.object, view.closed) = (true, *extra == Extra::Refused);
        }
        Shape::Enum(members) => {
            view.strings = members.iter().all(|member| member.value.is_string());
            let views = members.iter().map(|member| MemberView {
                name: member_name(word_for(&member.value)),
                value: Some(match &member.value {
                    Value::String(text) if view.strings => quote(text, escape),
                    other => quote(&other.to_string(), escape),
                }),
                doc: dialect.comment(&member.doc, 1),
                ..MemberView::default()
            });
            view.members = views.collect();
            (view.is_enum, view.constant) = (true, members.len() == 1);
        }
        Shape::Union(variants) => {
            let named = |name| MemberView { name, ..MemberView::default() };
            view.members = variants.iter().map(|variant| named(member_name(variant.label.clone()))).collect();
            view.union = true;
        }
        Shape::Sequence(_) => view.sequence = true,
        Shape::Alias(_) => {}
    }
    dialect.complete(module, id, definition, &mut view);
    view
}

/// A word in Pascal case for a member of an enum.
fn word_for(value: &Value) -> String {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Array(_) => return "List".to_owned(),
        Value::Object(_) => return "Object".to_owned(),
        other => other.to_string(),
    };
    let (sign, rest) = match text.split_at_checked(1) {
        Some(("-", rest)) if !rest.is_empty() => ("minus ", rest),
        Some(("+", rest)) if !rest.is_empty() => ("plus ", rest),
        _ => ("", text.as_str()),
    };
    let is_number = rest.starts_with(|char: char| char.is_ascii_digit()) && rest.parse::<f64>().is_ok();
    pascal(&format!("{sign}{}", if is_number { rest.replace('.', " point ") } else { rest.to_owned() }))
}
