//! Turns one file into a tree, or into the finding that says why it cannot be.

use std::ops::Range;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::parser::{ParseOptions, Parser};
use oxc::span::SourceType;
use ruff_python_ast::{PySourceType, Suite};
use skillquay_model::{File, Finding, Language, Place, paths};

use super::Modules;
use super::nesting::{self, MAX_DEPTH};
use super::shell::parse_shell;

/// The largest file that is parsed, in MiB. Python and JavaScript files often embed data.
fn max_size(language: Language) -> usize {
    if matches!(language, Language::Rust | Language::Shell) { 1 } else { 4 }
}

pub(crate) enum Syntax {
    Python(Suite),
    Script(Script),
    Rust(syn::File),
    Shell(tree_sitter::Tree),
    /// Data, or code that cannot be parsed at all.
    None,
}

self_cell::self_cell!(
    struct OwnedProgram {
        owner: (File, Allocator),
        #[covariant]
        dependent: Program,
    }
);

/// A JavaScript or TypeScript tree, with the memory that it lives in.
pub(crate) struct Script {
    program: OwnedProgram,
}

impl Script {
    pub(crate) fn program(&self) -> &Program<'_> {
        self.program.borrow_dependent()
    }
}

enum Fault {
    Syntax(String, Range<usize>),
    TooComplex(String),
}

type Parsed = (Syntax, Option<Fault>);

/// The language that a file's extension names, or else its `#!` line.
pub(crate) fn language_of(file: &File) -> Option<Language> {
    Language::of_path(&file.path).or_else(|| {
        let line = file.text()?.strip_prefix("#!")?.lines().next()?;
        let mut words = line.split_whitespace().map(paths::file_name);
        let program = words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))?;
        match program.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.') {
            "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh" => Some(Language::Shell),
            "python" | "pypy" | "uv" => Some(Language::Python),
            "node" | "nodejs" => Some(Language::JavaScript),
            "deno" | "bun" | "tsx" | "ts-node" => Some(Language::TypeScript),
            _ => None,
        }
    })
}

impl Modules<'_> {
    pub(crate) fn parse(&self, file: &File, language: Language) -> (Syntax, Option<Finding>) {
        let (syntax, fault) = match (file.text(), language) {
            (None, _) => (Syntax::None, Some(Fault::Syntax("it is not UTF-8".to_owned(), 0..0))),
            (Some(text), _) if text.len() > max_size(language) << 20 => {
                too_complex(format!("it is larger than {} MiB", max_size(language)))
            }
            (Some(text), Language::Python) => python(text),
            (Some(text), Language::JavaScript | Language::TypeScript) => script(file, text, language),
            (Some(text), Language::Rust) => {
                self.has_lexed_rust.set(true);
                rust(text)
            }
            (Some(text), Language::Shell) => shell(text),
        };
        let finding = fault.map(|fault| match fault {
            Fault::Syntax(reason, range) => {
                // The shell grammar refuses some valid scripts, so its word alone blocks nothing.
                let blocks = self.request.handler.is_some() && language != Language::Shell;
                let rule = if blocks { "syntax-error" } else { "script-syntax-error" };
                Finding::new(
                    rule,
                    Place::bytes(&file.path, range),
                    format!("cannot parse this file: {reason}"),
                )
                .help("correct the syntax; until then, what the file can do is not fully known")
            }
            Fault::TooComplex(reason) => self.too_complex(&file.path, &reason),
        });
        (syntax, finding)
    }

    pub(crate) fn too_complex(&self, path: &str, reason: &str) -> Finding {
        let rule = if self.request.handler.is_some() { "source-too-complex" } else { "script-syntax-error" };
        Finding::new(rule, Place::file(path), format!("cannot analyse this file: {reason}"))
            .help("split or simplify it, or list it under `dependencies` if it is a copy of a package")
    }
}

fn too_complex(reason: String) -> Parsed {
    (Syntax::None, Some(Fault::TooComplex(reason)))
}

fn too_deep() -> Parsed {
    too_complex(format!("it nests more than {MAX_DEPTH} levels deep"))
}

fn too_intricate() -> Parsed {
    too_complex("it has too many tokens or open brackets".to_owned())
}

fn python(text: &str) -> Parsed {
    let parse = || {
        let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
        let error = parsed.errors().first();
        let fault = error.map(|error| Fault::Syntax(error.error.to_string(), error.location.into()));
        let suite = parsed.into_suite();
        if nesting::python_is_too_deep(&suite) { too_deep() } else { (Syntax::Python(suite), fault) }
    };
    nesting::with_stack_for(text, parse).unwrap_or_else(too_intricate)
}

fn script(file: &File, text: &str, language: Language) -> Parsed {
    let source_type = match SourceType::from_path(&file.path) {
        _ if language == Language::JavaScript => SourceType::unambiguous().with_jsx(true),
        named => named.unwrap_or(SourceType::ts()),
    };
    let options =
        ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..Default::default() };
    let parse = || {
        let mut fault = None;
        let plain = without_directives(file, text).unwrap_or_else(|| file.clone());
        let program = OwnedProgram::new((plain, Allocator::new()), |(file, allocator)| {
            let text = file.text().unwrap_or_default();
            let parsed = Parser::new(allocator, text, source_type).with_options(options).parse();
            fault = parsed.diagnostics.errors().next().map(|error| {
                let label = error.labels.iter().next();
                let start = label.map_or(0, |label| label.offset() as usize);
                let length = label.map_or(0, |label| label.len() as usize);
                Fault::Syntax(error.message.to_string(), start..start + length)
            });
            parsed.program
        });
        let script = Script { program };
        if nesting::script_is_too_deep(script.program()) {
            return too_deep();
        }
        (Syntax::Script(script), fault)
    };
    nesting::with_stack_for(text, parse).unwrap_or_else(too_intricate)
}

/// A script for an Adobe program, with each line such as `#target illustrator` made a comment.
fn without_directives(file: &File, text: &str) -> Option<File> {
    const DIRECTIVES: [&str; 6] =
        ["#target", "#targetengine", "#include", "#includepath", "#script", "#strict"];
    if paths::extension(&file.path) != "jsx" {
        return None;
    }
    let lines = text.split_inclusive('\n').map(|line| match line.split_once(' ') {
        // The comment is as long as the line was, which keeps every offset as it is.
        Some((word, rest)) if DIRECTIVES.contains(&word) && !rest.starts_with('=') => ["//", &line[2..]],
        _ => ["", line],
    });
    Some(File::new(&*file.path, lines.flatten().collect::<String>()))
}

fn rust(text: &str) -> Parsed {
    // Turning a `#!` line into a comment keeps every offset as it is.
    let script = text.strip_prefix("#!").filter(|rest| !rest.trim_start().starts_with('['));
    let commented = script.map(|rest| format!("//{rest}"));
    let refused =
        |error: syn::Error| (Syntax::None, Some(Fault::Syntax(error.to_string(), error.span().byte_range())));
    match commented.as_deref().unwrap_or(text).parse::<proc_macro2::TokenStream>() {
        Err(error) => refused(error.into()),
        Ok(tokens) if nesting::rust_is_too_deep(&tokens, 0) => too_deep(),
        Ok(tokens) => syn::parse2(tokens).map_or_else(refused, |file| (Syntax::Rust(file), None)),
    }
}

fn shell(text: &str) -> Parsed {
    let Some(tree) = parse_shell(text) else { return too_deep() };
    let mut node = tree.root_node();
    while let Some(child) = node.children(&mut node.walk()).find(|child| child.has_error()) {
        node = child;
    }
    let at = node.start_byte();
    let fault = node.has_error().then(|| Fault::Syntax("unexpected shell syntax".to_owned(), at..at));
    (Syntax::Shell(tree), fault)
}
