//! TypeScript's spellings.

use serde_json::Value;

use super::view::TypeView;
use super::{Dialect, Module, Table, template};
use crate::DEFAULT_PACKAGE;
use crate::names::Identity;
use crate::text::{Escape, joined, prefix_lines, quote};
use crate::types::{Definition, Doc, Extra, Field, Shape, Type, Types, Variant};

#[rustfmt::skip]
static TABLE: Table = Table {
    module: template!("typescript", "skill.ts", "src/skills/{module}.ts"),
    package: &[
        template!("typescript", "package.json", "package.json"),
        template!("typescript", "tsconfig.json", "tsconfig.json"),
        template!("typescript", "index.ts", "src/index.ts"),
        template!("typescript", "client.ts", "src/client.ts"),
        template!("typescript", "call.ts", "src/call.ts"),
        template!("typescript", "json.ts", "src/json.ts"),
    ],
    keywords: &[
        "arguments", "await", "break", "case", "catch", "class", "const", "continue", "debugger", "default",
        "delete", "do", "else", "enum", "eval", "export", "extends", "false", "finally", "for", "function",
        "if", "implements", "import", "in", "instanceof", "interface", "let", "new", "null", "package",
        "private", "protected", "public", "return", "static", "super", "switch", "this", "throw", "true",
        "try", "typeof", "undefined", "var", "void", "while", "with", "yield",
    ],
    // A module or a client with a `then` would be taken for a promise.
    reserved_functions: &["call", "constructor", "exports", "input", "options", "require", "then", "type"],
    escape: Escape::Plain,
    inlines_constants: true,
};

/// Every object inherits these, so TypeScript finds them on one that leaves such a property out.
const INHERITED: &[&str] = &[
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];
const MAX_WIDTH: usize = 100;
/// In a larger union, listing the keys of the others beside each variant would bury the types.
const MAX_EXCLUSIVE: usize = 12;

pub struct TypeScript;

impl Dialect for TypeScript {
    fn table(&self) -> &'static Table {
        &TABLE
    }

    fn function(&self, identity: &Identity) -> String {
        identity.camel()
    }

    fn field_names(&self, fields: &[Field]) -> Vec<String> {
        fields.iter().map(|field| property(&field.key)).collect()
    }

    fn comment(&self, doc: &Doc, depth: usize) -> String {
        let mut text = doc.text.replace("*/", "*\\/");
        if text.contains('@') {
            // A word that starts with `@` would be a tag, or even a directive such as `@ts-ignore`.
            let before = std::iter::once(' ').chain(text.chars());
            let is_tag = |before: char, char| char == '@' && !before.is_alphanumeric();
            let escaped = before
                .zip(text.chars())
                .flat_map(|(before, char)| is_tag(before, char).then_some('\\').into_iter().chain([char]));
            text = escaped.collect();
        }
        if doc.is_deprecated {
            text.push_str(if text.is_empty() { "@deprecated" } else { "\n\n@deprecated" });
        }
        let indent = "  ".repeat(depth);
        match text.as_str() {
            "" => text,
            _ if text.contains('\n') => {
                format!("{indent}/**\n{}{indent} */\n", prefix_lines(&format!("{indent} * "), &text))
            }
            _ => format!("{indent}/** {text} */\n"),
        }
    }

    fn spell(&self, module: &mut Module, kind: &Type) -> String {
        match kind {
            Type::Any => "unknown".into(),
            Type::Never => "never".into(),
            Type::Null => "null".into(),
            Type::Boolean => "boolean".into(),
            Type::Integer(range) if range.exceeds_double => "number | bigint".into(),
            Type::Integer(_) | Type::Number => "number".into(),
            Type::String => "string".into(),
            Type::Array(item) => format!("{}[]", self.operand(module, item)),
            Type::Tuple(items) => format!("[{}]", joined(items, ", ", |item| self.spell(module, item))),
            // `Record` would not do, as an alias may not hold itself through another alias.
            Type::Map(value) => format!("{{ [key: string]: {} }}", self.spell(module, value)),
            Type::Nullable(kind) => format!("{} | null", self.spell(module, kind)),
            Type::Named(id) => module
                .types
                .constant(kind)
                .map_or_else(|| module.types.definitions[*id].name.clone(), literal),
        }
    }

    fn field_type(&self, module: &mut Module, _owner: usize, field: &Field) -> String {
        let kind = self.spell(module, &field.kind);
        let is_inherited = !field.is_required && INHERITED.contains(&field.key.as_str());
        if is_inherited { format!("{kind} | typeof Object.prototype.{}", field.key) } else { kind }
    }

    fn extra_type(&self, module: &mut Module, fields: &[Field], extra: &Extra) -> Option<String> {
        match extra {
            Extra::Refused if fields.is_empty() => Some("never".into()),
            Extra::Tolerated if fields.is_empty() => Some("unknown".into()),
            Extra::Refused | Extra::Tolerated => None,
            Extra::Typed(Type::Any) => Some("unknown".into()),
            Extra::Typed(kind) => {
                // An index signature has to cover the declared properties too.
                let mut kinds = indexmap::IndexSet::from([self.spell(module, kind)]);
                kinds.extend(fields.iter().map(|field| self.field_type(module, 0, field)));
                kinds.extend(fields.iter().any(|field| !field.is_required).then(|| "undefined".to_owned()));
                Some(joined(kinds, " | ", |kind| kind))
            }
        }
    }

    fn complete(&self, module: &mut Module, _id: usize, definition: &Definition, view: &mut TypeView) {
        let options: Vec<_> = match &definition.shape {
            Shape::Object(..) => return,
            Shape::Enum(members) => members.iter().map(|member| literal(&member.value)).collect(),
            Shape::Union(variants) => {
                // An integer is spelled `number` too.
                let has_integer = variants.iter().any(|variant| matches!(variant.kind, Type::Integer(_)));
                let kinds = variants.iter().map(|variant| &variant.kind);
                let kinds = kinds.filter(|kind| !(has_integer && **kind == Type::Number));
                kinds
                    .map(|kind| self.spell(module, kind) + &foreign_keys(module.types, kind, variants))
                    .collect()
            }
            Shape::Alias(kind) => vec![self.spell(module, kind)],
            Shape::Sequence(sequence) => {
                let item = |(index, item)| match index < sequence.required {
                    true => self.spell(module, item),
                    false => format!("{}?", self.operand(module, item)),
                };
                let mut items: Vec<_> = sequence.items.iter().enumerate().map(item).collect();
                items.extend(sequence.rest.iter().map(|rest| format!("...{}[]", self.operand(module, rest))));
                vec![format!("[{}]", items.join(", "))]
            }
        };
        view.expression = format!(" {}", options.join(" | "));
        let is_long = options.len() > 1
            && "export type  =;".len() + view.name.len() + view.expression.len() > MAX_WIDTH;
        if is_long || view.members.iter().any(|member| !member.doc.is_empty()) {
            let lines = view.members.iter().zip(&options);
            view.expression = lines.map(|(member, option)| format!("\n{}  | {option}", member.doc)).collect();
        }
    }

    fn example(&self, function: &str, _input_type: &str, input: &Value) -> String {
        format!(
            "import {{ Client }} from \"{DEFAULT_PACKAGE}\";\n\n\
             const client = new Client({{ baseUrl, token }});\n\
             const output = await client.{function}({input:#});\n"
        )
    }
}

impl TypeScript {
    /// A type that a suffix can follow.
    fn operand(&self, module: &mut Module, kind: &Type) -> String {
        let spelled = self.spell(module, kind);
        let is_union = matches!(kind, Type::Nullable(_) | Type::Integer(_)) && spelled.contains('|');
        if is_union { format!("({spelled})") } else { spelled }
    }
}

/// TypeScript lets a value have the keys of any variant, unless a tag picks one. So a closed variant
/// with no tag is followed by the keys that it refuses.
fn foreign_keys(types: &Types, kind: &Type, variants: &[Variant]) -> String {
    let Some(Shape::Object(own, Extra::Refused)) = types.shape(kind) else { return String::new() };
    let is_tag = |field: &Field| field.is_required && types.constant(&field.kind).is_some();
    if variants.len() > MAX_EXCLUSIVE || own.iter().any(is_tag) {
        return String::new();
    }
    let fields = variants.iter().flat_map(|variant| match types.shape(&variant.kind) {
        Some(Shape::Object(fields, _)) => &fields[..],
        _ => &[],
    });
    let mut keys: indexmap::IndexSet<_> = fields.map(|field| field.key.as_str()).collect();
    keys.retain(|key| !INHERITED.contains(key) && own.iter().all(|field| field.key != *key));
    if keys.is_empty() || own.is_empty() {
        return String::new();
    }
    format!(" & {{ {} }}", joined(keys, "; ", |key| format!("{}?: never", property(key))))
}

fn property(key: &str) -> String {
    let is_letter =
        |char: char| char.is_ascii_alphabetic() || matches!(char, '_' | '$' | '\u{4e00}'..='\u{9fa5}');
    let is_identifier =
        key.starts_with(is_letter) && key.chars().all(|char| is_letter(char) || char.is_ascii_digit());
    if is_identifier { key.to_owned() } else { quote(key, Escape::Plain) }
}

/// The type that holds just this value.
fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text, Escape::Plain),
        Value::Array(items) => format!("[{}]", joined(items, ", ", literal)),
        Value::Object(entries) if entries.is_empty() => "{ [key: string]: never }".into(),
        Value::Object(entries) => {
            format!(
                "{{ {} }}",
                joined(entries, "; ", |(key, value)| format!("{}: {}", property(key), literal(value)))
            )
        }
        // The nearest number is what the same digits give in source, and the bigint is exact.
        Value::Number(number) if number.as_i128().is_some_and(|whole| whole.unsigned_abs() > 1 << 53) => {
            format!("({} | {number}n)", number.as_f64().unwrap_or_default())
        }
        other => other.to_string(),
    }
}
