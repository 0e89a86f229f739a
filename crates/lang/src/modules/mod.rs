//! The source files of one skill, each parsed once, and the imports between them.

mod nesting;
mod parse;
mod resolve;
mod shell;
mod store;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashMap;
use skillquay_model::{File, Finding, Language, Place, Role, paths};

pub(crate) use self::nesting::MAX_DEPTH;
pub(crate) use self::parse::{Script, Syntax, language_of};
pub(crate) use self::resolve::Resolved;
pub(crate) use self::shell::{each_node, parse_shell};
use self::store::Store;
use crate::Request;

/// One file and its tree. No tree is deeper than [`MAX_DEPTH`], so plain recursion over one is safe.
pub(crate) struct Module {
    /// Counts up from 0 within one [`Modules`].
    pub(crate) id: usize,
    pub(crate) file: File,
    /// `None` for data.
    pub(crate) language: Option<Language>,
    /// With a syntax error, this holds what the parser could recover.
    pub(crate) syntax: Syntax,
    /// Why the tree is missing or incomplete. `analyze` reports it.
    pub(crate) fault: Option<Finding>,
}

impl Module {
    pub(crate) fn path(&self) -> &str {
        &self.file.path
    }

    /// The text that the tree's offsets point into.
    pub(crate) fn text(&self) -> &str {
        self.file.text().unwrap_or_default()
    }

    pub(crate) fn place(&self, range: Range<usize>) -> Place {
        Place::bytes(self.path(), range)
    }

    pub(crate) fn python(&self) -> Option<&[ruff_python_ast::Stmt]> {
        if let Syntax::Python(suite) = &self.syntax { Some(suite) } else { None }
    }

    /// JavaScript or TypeScript. Comments are in `program().comments`; parentheses leave no node.
    pub(crate) fn script(&self) -> Option<&Script> {
        if let Syntax::Script(script) = &self.syntax { Some(script) } else { None }
    }

    /// A span's `byte_range` is its offsets in [`Self::text`].
    pub(crate) fn rust(&self) -> Option<&syn::File> {
        if let Syntax::Rust(file) = &self.syntax { Some(file) } else { None }
    }
}

/// Parses files on first use, and lends them for as long as it lives.
pub(crate) struct Modules<'a> {
    pub(crate) request: &'a Request<'a>,
    /// Sorted by path.
    own: Vec<&'a File>,
    ids: RefCell<FxHashMap<String, usize>>,
    store: Store<Module>,
    has_lexed_rust: Cell<bool>,
}

impl<'a> Modules<'a> {
    pub(crate) fn new(request: &'a Request<'a>) -> Self {
        let mut own: Vec<_> = request.files.iter().collect();
        own.sort_by_key(|file| &file.path);
        Self {
            request,
            own,
            ids: RefCell::default(),
            store: Store::default(),
            has_lexed_rust: Cell::new(false),
        }
    }

    /// The skill's own or shared file at a path in the repository. Asking for one ships it.
    pub(crate) fn get(&self, path: &str) -> Option<&Module> {
        if let Some(id) = self.ids.borrow().get(path) {
            return self.store.get(*id);
        }
        let file = match self.own_file(path) {
            Some(file) => file.clone(),
            None if self.is_shared(path) && self.request.sources.exists(path) => {
                self.request.sources.read(path)?
            }
            None => return None,
        };
        let language = language_of(&file);
        let (syntax, fault) = language.map_or((Syntax::None, None), |language| self.parse(&file, language));
        let id = self.store.len();
        self.ids.borrow_mut().insert(path.to_owned(), id);
        Some(self.store.push(Module { id, file, language, syntax, fault }))
    }

    /// Every module asked for so far, and those that are asked for while iterating.
    pub(crate) fn loaded(&self) -> impl Iterator<Item = &Module> {
        (0..).map_while(|id| self.store.get(id))
    }

    /// The loaded files that would not be shipped had nothing imported them.
    pub(crate) fn borrowed_files(&self) -> Vec<File> {
        let borrowed =
            self.loaded().filter(|module| !self.own_file(module.path()).is_some_and(File::is_shipped));
        let as_source = |module: &Module| {
            let mut file = module.file.clone();
            file.role = Role::Source;
            file
        };
        borrowed.map(as_source).collect()
    }

    pub(crate) fn faults(&self) -> Vec<Finding> {
        self.loaded().filter_map(|module| module.fault.clone()).collect()
    }

    fn own_file(&self, path: &str) -> Option<&'a File> {
        let index = self.own.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(self.own[index])
    }

    fn shared_folders(&self) -> impl Iterator<Item = &'a str> {
        self.request.shared.iter().map(|folder| folder.trim_start_matches("./").trim_end_matches('/'))
    }

    fn is_shared(&self, path: &str) -> bool {
        self.shared_folders().any(|folder| paths::within(folder, path).is_some())
    }
}

impl Drop for Modules<'_> {
    fn drop(&mut self) {
        // proc-macro2 keeps the text of all that it has lexed on this thread until told otherwise.
        if self.has_lexed_rust.get() {
            proc_macro2::extra::invalidate_current_thread_spans();
        }
    }
}
