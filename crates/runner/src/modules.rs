//! Turns a JavaScript or TypeScript handler, and what it imports, into modules that Node 20 loads.
//!
//! Each result stands beside its source (`handler.ts.mjs`), so paths relative to a module still hold.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use oxc::allocator::Allocator;
use oxc::ast::ast::{
    ExportAllDeclaration, ExportFromDeclaration, Expression, ImportDeclaration, ImportExpression,
    StringLiteral,
};
use oxc::ast_visit::{VisitMut, walk_mut};
use oxc::codegen::Codegen;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{TransformOptions, Transformer};
use skillquay_model::{File, Language, paths};

/// The parser recurses. Only the part of the stack that is used costs memory.
const STACK_SIZE: usize = 1 << 30;
const EXTENSIONS: [&str; 8] = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "json"];
/// TypeScript is often written for CommonJS, which has these names while modules do not.
const COMMON_JS_NAMES: [(&str, &str); 3] = [
    ("require", "(await import('node:module')).createRequire(import.meta.url)"),
    ("__filename", "(await import('node:url')).fileURLToPath(import.meta.url)"),
    ("__dirname", "(await import('node:url')).fileURLToPath(new URL('.', import.meta.url)).slice(0, -1)"),
];

pub struct Compiled {
    /// The path of the handler's module.
    pub entry: String,
    pub files: Vec<(String, String)>,
}

pub fn compile(files: &[File], handler: &str, input_parser: Option<&str>) -> Result<Compiled> {
    let work = || {
        let sources = files.iter().filter_map(|file| Some((file.path.as_str(), file.text()?))).collect();
        let mut compiler = Compiler { sources, names: HashMap::new(), files: Vec::new() };
        let entry = compiler.module(handler, input_parser)?;
        Ok(Compiled { entry, files: compiler.files })
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)?;
        thread.join().map_err(|_| anyhow!("`{handler}` could not be compiled"))?
    })
}

struct Compiler<'s> {
    sources: HashMap<&'s str, &'s str>,
    /// The path to import for each source that has been reached.
    names: HashMap<String, String>,
    files: Vec<(String, String)>,
}

impl Compiler<'_> {
    fn module(&mut self, path: &str, input_parser: Option<&str>) -> Result<String> {
        if let Some(name) = self.names.get(path) {
            return Ok(name.clone());
        }
        let Some(&source) = self.sources.get(path) else { bail!("`{path}` is missing or is not UTF-8") };
        if paths::extension(path) == "json" {
            let code = format!("export default JSON.parse({});\n", serde_json::to_string(source)?);
            let name = format!("{path}.mjs");
            self.names.insert(path.to_owned(), name.clone());
            self.files.push((name.clone(), code));
            return Ok(name);
        }
        let export = input_parser.map(|name| format!("\nexport const skillquayInputParser = {name};"));
        let source = [source, export.as_deref().unwrap_or_default()].concat();
        let allocator = Allocator::default();
        let source_type = SourceType::from_path(path.to_ascii_lowercase()).unwrap_or_default();
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, &source, source_type).with_options(options).parse();
        if let Some(error) = parsed.diagnostics.iter().next() {
            bail!("`{path}` has a syntax error: {error}");
        }
        let is_module = parsed.module_record.has_module_syntax;
        if !is_module && Language::of_path(path) != Some(Language::TypeScript) {
            return Ok(path.to_owned());
        }
        let name = format!("{path}.{}", if is_module { "mjs" } else { "cjs" });
        self.names.insert(path.to_owned(), name.clone());

        let mut program = parsed.program;
        let scoping = SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
        let mut code = String::new();
        for (name, value) in COMMON_JS_NAMES {
            if is_module && scoping.root_unresolved_references().keys().any(|used| used.as_str() == name) {
                code += &format!("const {name} = {value}; ");
            }
        }
        let transformed = Transformer::new(&allocator, Path::new(path), &TransformOptions::default())
            .build_with_scoping(scoping, &mut program);
        if let Some(error) = transformed.diagnostics.iter().next() {
            bail!("`{path}` cannot be compiled: {error}");
        }
        let folder = paths::parent(path);
        let mut imports = Imports { compiler: self, allocator: &allocator, folder, error: None };
        imports.visit_program(&mut program);
        if let Some(error) = imports.error {
            return Err(error);
        }
        program.hashbang = None;
        code += &Codegen::new().build(&program).code;
        self.files.push((name.clone(), code));
        Ok(name)
    }

    /// Finds a relative import as TypeScript does.
    fn resolve(&self, folder: &str, specifier: &str) -> Option<String> {
        if !matches!(specifier.split('/').next(), Some("." | "..")) {
            return None;
        }
        let path = paths::resolve(folder, specifier)?;
        let typed = path.strip_suffix("js").map(|stem| format!("{stem}ts"));
        let index = paths::join(&path, "index");
        let extended = [&path, &index].map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
        let mut candidates = [path.clone()].into_iter().chain(typed).chain(extended.into_iter().flatten());
        candidates.find(|path| {
            EXTENSIONS.contains(&paths::extension(path)) && self.sources.contains_key(path.as_str())
        })
    }
}

/// Points a module's relative imports at the compiled files.
struct Imports<'a, 'c, 's> {
    compiler: &'c mut Compiler<'s>,
    allocator: &'a Allocator,
    folder: &'c str,
    error: Option<anyhow::Error>,
}

impl<'a> Imports<'a, '_, '_> {
    /// Returns whether the import was changed. It then needs no `with { type: "json" }`.
    fn rewrite(&mut self, specifier: &mut StringLiteral<'a>) -> bool {
        let Some(source) = self.compiler.resolve(self.folder, &specifier.value) else { return false };
        match self.compiler.module(&source, None) {
            Ok(name) => {
                let up = "../".repeat(paths::ancestors(self.folder).count());
                let url = format!("./{up}{name}").replace('%', "%25").replace('#', "%23").replace('?', "%3F");
                specifier.value = self.allocator.alloc_str(&url).into();
                specifier.raw = None;
            }
            Err(error) => self.error = Some(error),
        }
        true
    }
}

impl<'a> VisitMut<'a> for Imports<'a, '_, '_> {
    fn visit_import_declaration(&mut self, import: &mut ImportDeclaration<'a>) {
        if self.rewrite(&mut import.source) {
            import.with_clause = None;
        }
    }

    fn visit_export_from_declaration(&mut self, export: &mut ExportFromDeclaration<'a>) {
        if self.rewrite(&mut export.source) {
            export.with_clause = None;
        }
    }

    fn visit_export_all_declaration(&mut self, export: &mut ExportAllDeclaration<'a>) {
        self.rewrite(&mut export.source);
    }

    fn visit_import_expression(&mut self, import: &mut ImportExpression<'a>) {
        if let Expression::StringLiteral(specifier) = &mut import.source
            && self.rewrite(specifier)
        {
            import.options = None;
        }
        walk_mut::walk_import_expression(self, import);
    }
}
