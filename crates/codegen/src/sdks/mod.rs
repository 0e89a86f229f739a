//! What sets the three languages apart: how each spells a name, a type and a comment.

mod python;
mod rust;
mod rust_layout;
mod typescript;
mod view;

use std::collections::BTreeSet;

use serde_json::Value;
use skillquay_model::sha256_hex;

pub use self::view::{SkillView, module_view, skill_view};
use crate::names::{Identity, avoid};
use crate::types::{Definition, Doc, Extra, Field, Type, Types};
use crate::{Api, Sdk};

/// Windows refuses the first as file names. The last three would make a module pass for a skill's handler.
#[rustfmt::skip]
const RESERVED_FILES: &[&str] = &[
    "con", "prn", "aux", "nul", "com1", "com2", "com3", "com4", "com5", "com6", "com7", "com8", "com9",
    "lpt1", "lpt2", "lpt3", "lpt4", "lpt5", "lpt6", "lpt7", "lpt8", "lpt9", "execute", "handler", "index",
];
const MAX_FILE_STEM: usize = 80;

/// A built-in template, by its name under `templates/<language>/`, less the `.hbs`.
pub struct Template {
    pub name: &'static str,
    /// Where it is written. `{package}` and `{module}` are filled in.
    pub path: &'static str,
    pub source: &'static str,
}

macro_rules! template {
    ($language:literal, $name:literal, $path:literal) => {
        super::Template {
            name: $name,
            path: $path,
            source: include_str!(concat!("../../../../templates/", $language, "/", $name, ".hbs")),
        }
    };
}
use template;

/// The facts about a language that need no code.
pub struct Table {
    /// Rendered once for each skill.
    pub module: Template,
    /// Rendered once for the package.
    pub package: &'static [Template],
    pub keywords: &'static [&'static str],
    /// What the client has besides its calls.
    pub reserved_functions: &'static [&'static str],
    pub escape: crate::text::Escape,
    /// Whether a type with one value is written as that value where it is used.
    pub inlines_constants: bool,
}

/// One skill's module while it is written.
pub struct Module<'a> {
    pub types: &'a Types,
    /// Each is a module and a name in it.
    pub imports: BTreeSet<(&'static str, &'static str)>,
}

impl Module<'_> {
    fn import(&mut self, module: &'static str, name: &'static str) -> &'static str {
        self.imports.insert((module, name));
        name
    }

    fn imported_from(&self, module: &str) -> Vec<&'static str> {
        self.imports.iter().filter(|(from, _)| *from == module).map(|(_, name)| *name).collect()
    }
}

/// The `line` of each module in `groups`, with a blank line before each group that has any.
fn import_groups(groups: &[&[&str]], line: impl Fn(&&str) -> String) -> String {
    let groups = groups.iter().map(|group| group.iter().map(&line).collect::<String>());
    groups.filter(|lines| !lines.is_empty()).flat_map(|lines| ["\n".to_owned(), lines]).collect()
}

pub trait Dialect: Sync {
    fn table(&self) -> &'static Table;

    /// What a skill's call is named, before reserved words are avoided.
    fn function(&self, identity: &Identity) -> String {
        identity.snake.clone()
    }

    /// A name for each of an object's fields.
    fn field_names(&self, fields: &[Field]) -> Vec<String>;

    /// A whole comment, with its last line break. Empty if there is nothing to say.
    fn comment(&self, doc: &Doc, depth: usize) -> String;

    /// The comment of a client's method.
    fn method_comment(&self, doc: &Doc) -> String {
        self.comment(doc, 1)
    }

    fn spell(&self, module: &mut Module, kind: &Type) -> String;

    /// The type that a field of the object `owner` is declared with.
    fn field_type(&self, module: &mut Module, owner: usize, field: &Field) -> String;

    /// The type of an object's undeclared properties, if it declares one.
    fn extra_type(&self, module: &mut Module, fields: &[Field], extra: &Extra) -> Option<String>;

    /// Fills in the parts of a type's view that only this language has.
    fn complete(&self, module: &mut Module, id: usize, definition: &Definition, view: &mut view::TypeView);

    /// The lines that bring in `module.imports`.
    fn imports(&self, _module: &Module) -> String {
        String::new()
    }

    /// Makes last changes to a rendered module.
    fn finish(&self, text: String) -> String {
        text
    }

    /// A program that calls `function` of the package with `input`.
    fn example(&self, function: &str, input_type: &str, input: &Value) -> String;
}

impl dyn Dialect {
    pub fn of(sdk: Sdk) -> &'static Self {
        match sdk {
            Sdk::TypeScript => &typescript::TypeScript,
            Sdk::Rust => &rust::Rust,
            Sdk::Python => &python::Python,
        }
    }

    fn function_name(&self, identity: &Identity) -> String {
        avoid(&[self.table().keywords, self.table().reserved_functions], self.function(identity))
    }

    /// In ASCII, since file systems disagree on when other names are equal.
    fn module_name(&self, identity: &Identity) -> String {
        let name = &identity.snake;
        if name.is_ascii() && name.len() <= MAX_FILE_STEM {
            return avoid(&[self.table().keywords, RESERVED_FILES], name.clone());
        }
        format!("skill_{}", &sha256_hex(name.as_bytes())[..12])
    }
}

/// A short program that calls a skill with `input` through an SDK that has the default package name.
pub fn call_example(sdk: Sdk, api: &Api, input: &Value) -> String {
    let (dialect, identity) = (<dyn Dialect>::of(sdk), Identity::of(&api.spec.name));
    dialect.example(&dialect.function_name(&identity), &format!("{}Input", identity.pascal), input)
}
