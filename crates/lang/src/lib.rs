//! Reads types and capabilities from source code without running it.
//!
//! `modules` parses each file once. `types` and `uses` both read those trees.

mod modules;
mod types;
mod uses;

use skillquay_model::{File, Finding, Import, Signature, Use};

use crate::modules::{Modules, language_of};
pub use crate::uses::missing_dependencies;

/// The stack on which [`analyze`] runs ordinary sources at no extra cost. On a smaller one it
/// allocates a stack of its own for each call.
pub const STACK_SIZE: usize = 64 << 20;

/// The repository around a skill. Paths are relative to its root.
pub trait Sources: Sync {
    fn read(&self, path: &str) -> Option<File>;
    /// Whether there is a file or a folder at `path`.
    fn exists(&self, path: &str) -> bool;
}

/// One skill to analyse.
pub struct Request<'a> {
    pub sources: &'a dyn Sources,
    pub folder: &'a str,
    /// The folders that handlers may import from.
    pub shared: &'a [String],
    /// The skill's own files, tests included.
    pub files: &'a [File],
    /// The handler's path in the repository, and its function.
    pub handler: Option<(&'a str, &'a str)>,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// `None` where there is no handler, or it has no such function.
    pub signature: Option<Signature>,
    pub uses: Vec<Use>,
    pub imports: Vec<Import>,
    /// The imports without which a Python or JavaScript handler cannot run.
    pub required_imports: Vec<Import>,
    /// What shipped code imports from `shared` folders and from the skill's tests, each with the role
    /// `Source`. One of these replaces an own file at the same path.
    pub shared_files: Vec<File>,
    /// Faults in parsing and in imports.
    pub findings: Vec<Finding>,
    /// Faults in the handler's types. They matter only where the contract is derived.
    pub type_findings: Vec<Finding>,
}

pub fn analyze(request: &Request<'_>) -> Analysis {
    with_modules(request, |modules| {
        let mut analysis = Analysis::default();
        if let Some((file, function)) = request.handler {
            (analysis.signature, analysis.type_findings) = types::signature(modules, file, function);
        }
        uses::find(modules, &mut analysis);
        analysis.shared_files = modules.borrowed_files();
        analysis.findings.extend(modules.faults());
        analysis
    })
}

/// Like [`analyze`], at half the cost, for a caller that reads neither `uses` nor `imports`.
pub fn analyze_without_uses(request: &Request<'_>) -> Analysis {
    // Only by following imports is it known which tests and shared files are shipped.
    let has_tests = || request.files.iter().any(|file| !file.is_shipped() && language_of(file).is_some());
    if request.handler.is_some() || !request.shared.is_empty() || has_tests() {
        return analyze(request);
    }
    with_modules(request, |modules| {
        let findings = request.files.iter().filter_map(|file| modules.parse(file, language_of(file)?).1);
        Analysis { findings: findings.collect(), ..Analysis::default() }
    })
}

fn with_modules(request: &Request<'_>, read: impl for<'m> FnOnce(&'m Modules<'m>) -> Analysis) -> Analysis {
    if !request.files.iter().any(|file| language_of(file).is_some()) {
        return Analysis::default();
    }
    stacker::maybe_grow(STACK_SIZE / 4 * 3, STACK_SIZE, || read(&Modules::new(request)))
}
