//! What each file imports, and which of those imports a deployed handler needs.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use skillquay_model::{Finding, Import, Language};

use super::graph::{Graph, Value};
use crate::Analysis;
use crate::modules::{Module, Resolved};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Always,
    /// The code goes on without it, or takes it only on some systems.
    Optional,
    /// It is gone by the time the code runs.
    TypesOnly,
}

/// Where an import is written.
#[derive(Clone)]
pub(super) struct Site<'a> {
    pub(super) module: &'a Module,
    pub(super) range: Range<usize>,
    pub(super) need: Need,
}

#[derive(Default)]
pub(super) struct Imports<'a> {
    /// By the importing module's id.
    written: FxHashMap<usize, Vec<(Site<'a>, &'a str, Resolved<'a>)>>,
    /// The calls that stand inside a `try`, by module and offset. One may turn out to be an import.
    pub(super) guarded_calls: FxHashSet<(usize, usize)>,
}

impl<'a> Graph<'a> {
    /// Notes an import of `name`, and gives the value that it leads to.
    pub(super) fn import(&mut self, site: &Site<'a>, name: &'a str, resolved: Resolved<'a>) -> Value<'a> {
        let value = match &resolved {
            Resolved::External => self.external(site.module.language, name.trim_start_matches("node:")),
            local => self.local_module(local),
        };
        self.imports.written.entry(site.module.id).or_default().push((site.clone(), name, resolved));
        value
    }

    pub(super) fn local_module(&mut self, resolved: &Resolved<'a>) -> Value<'a> {
        let package = resolved.package_folder().map(|folder| self.arena.alloc_str(folder));
        let Some(path) = resolved.module().map(Module::path).or(package) else { return Value::Unknown };
        let scope = self.module_scope(path);
        self.scopes[scope].package = package;
        Value::Scope(scope)
    }

    /// Imports a Python module along with the packages above it, which run first.
    pub(super) fn import_python(&mut self, site: &Site<'a>, level: u32, name: &'a str) -> Value<'a> {
        let resolve = |name| self.modules.python_import(site.module.path(), level, name);
        let resolved = resolve(name);
        let above =
            (level > 0).then_some("").into_iter().chain(name.match_indices('.').map(|(end, _)| &name[..end]));
        let packages = above.map(resolve).take_while(|package| package.package_folder().is_some());
        let packages: Vec<_> = packages.filter_map(|package| package.module()).collect();
        for package in packages {
            self.import(site, name, Resolved::Module(package));
        }
        if level == 0 && matches!(resolved, Resolved::Namespace(_)) {
            // An installed package goes before a plain folder, so it may be the one that is meant.
            self.external(site.module.language, name);
        }
        self.import(site, name, resolved)
    }
}

impl Imports<'_> {
    /// Fills in the imports, and the faults of those that `handler` needs.
    pub(super) fn report(&self, handler: Option<&Module>, analysis: &mut Analysis) {
        let import = |site: &Site<'_>, name: &str| Import {
            module: name.to_owned(),
            place: site.module.place(site.range.clone()),
        };
        for (site, name, resolved) in self.written.values().flatten() {
            if matches!(resolved, Resolved::External) && site.need != Need::TypesOnly {
                analysis.imports.push(import(site, name));
            }
        }
        analysis.imports.sort_by(|left, right| left.place.file.cmp(&right.place.file));
        analysis.imports.dedup();

        let handler = handler.filter(|handler| handler.language.is_some_and(Language::runs_in_router));
        let mut pending = Vec::from_iter(handler.map(|handler| handler.id));
        let mut reached: FxHashSet<_> = pending.iter().copied().collect();
        let mut faulted = FxHashSet::default();
        while let Some(id) = pending.pop() {
            for (site, name, resolved) in self.written.get(&id).into_iter().flatten() {
                match resolved {
                    _ if site.need == Need::TypesOnly => {}
                    Resolved::Module(module) => {
                        pending.extend(reached.insert(module.id).then_some(module.id))
                    }
                    _ if site.need == Need::Optional => {}
                    Resolved::External => analysis.required_imports.push(import(site, name)),
                    Resolved::Namespace(_) => {}
                    Resolved::Outside | Resolved::Missing => {
                        let is_new = faulted.insert((id, site.range.start));
                        analysis.findings.extend(is_new.then(|| fault(site, name, resolved)));
                    }
                }
            }
        }
    }
}

fn fault(site: &Site<'_>, name: &str, resolved: &Resolved<'_>) -> Finding {
    let place = site.module.place(site.range.clone());
    if matches!(resolved, Resolved::Outside) {
        return Finding::new(
            "import-outside",
            place,
            format!("the import of `{name}` leaves the skill's folder"),
        )
        .help("move the file into the skill, or list its folder under `shared` in deploy.yaml");
    }
    Finding::new("import-unprovided", place, format!("the skill has no file for the import of `{name}`"))
        .help("correct the path, and check that git does not ignore the file")
}
