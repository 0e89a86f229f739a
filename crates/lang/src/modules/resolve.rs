//! Finds the file that an import names.

use skillquay_model::paths;

use super::{Module, Modules};

/// Python has loaded these before any file of a skill could stand in for them.
const PRELOADED: [&str; 10] =
    ["builtins", "codecs", "io", "marshal", "nt", "os", "posix", "site", "sys", "time"];

/// What an import leads to.
pub(crate) enum Resolved<'m> {
    /// One of the skill's own or shared files. It may be data, such as JSON.
    Module(&'m Module),
    /// A Python package that has no `__init__.py`, by its folder.
    Namespace(String),
    /// A path that is neither the skill's nor shared.
    Outside,
    /// A path that would be the skill's or shared, but holds no file.
    Missing,
    /// The standard library or a dependency.
    External,
}

impl<'m> Resolved<'m> {
    pub(crate) fn module(&self) -> Option<&'m Module> {
        if let Self::Module(module) = self { Some(module) } else { None }
    }

    /// The folder that holds the submodules of a Python package.
    pub(crate) fn package_folder(&self) -> Option<&str> {
        match self {
            Self::Module(module) if module.file.name() == "__init__.py" => Some(paths::parent(module.path())),
            Self::Namespace(folder) => Some(folder),
            _ => None,
        }
    }
}

impl Modules<'_> {
    /// The module `name` (dotted, perhaps empty) after `level` leading dots, as the file `from` imports it.
    pub(crate) fn python_import(&self, from: &str, level: u32, name: &str) -> Resolved<'_> {
        let mut parts = name.split('.').filter(|part| !part.is_empty());
        let mut found = if level == 0 {
            self.python_top_level(from, parts.next().unwrap_or_default())
        } else {
            let Some(folder) = paths::ancestors(from).nth(level as usize - 1) else {
                return Resolved::Outside;
            };
            let init = self.get(&paths::join(folder, "__init__.py"));
            init.map_or_else(|| Resolved::Namespace(folder.to_owned()), Resolved::Module)
        };
        for part in parts {
            match self.python_submodule(&found, part) {
                // A folder of the same name does not hide an installed package.
                Resolved::Missing if level == 0 && matches!(found, Resolved::Namespace(_)) => {
                    return Resolved::External;
                }
                Resolved::Missing if matches!(found, Resolved::External | Resolved::Outside) => break,
                next => found = next,
            }
        }
        found
    }

    /// The module `name` of a package, as in `from package import name`.
    pub(crate) fn python_submodule(&self, package: &Resolved<'_>, name: &str) -> Resolved<'_> {
        let Some(folder) = package.package_folder() else { return Resolved::Missing };
        let path = paths::join(folder, name);
        self.python_file(&path).or_else(|| self.python_namespace(&path)).unwrap_or_else(|| self.absent(&path))
    }

    fn python_top_level(&self, from: &str, name: &str) -> Resolved<'_> {
        if PRELOADED.contains(&name) {
            return Resolved::External;
        }
        // A script sees its own folder first. A handler's modules see the handler's.
        let first = paths::parent(self.request.handler.map_or(from, |(handler, _)| handler));
        let mut folders = vec![first, self.request.folder];
        for shared in self.shared_folders() {
            folders.push(shared);
            folders.extend((paths::file_name(shared) == name).then(|| paths::parent(shared)));
        }
        if self.request.handler.is_none() {
            // Scripts often put a folder above them on `sys.path`.
            let is_own = |folder: &&str| paths::within(self.request.folder, folder).is_some();
            folders.extend(paths::ancestors(first).take_while(is_own));
        }
        folders.dedup();
        let candidates: Vec<_> = folders.iter().map(|folder| paths::join(folder, name)).collect();
        let file = candidates.iter().find_map(|path| self.python_file(path));
        file.or_else(|| candidates.iter().find_map(|path| self.python_namespace(path)))
            .unwrap_or(Resolved::External)
    }

    fn python_file(&self, path: &str) -> Option<Resolved<'_>> {
        let module = self.get(&[path, "/__init__.py"].concat()).or_else(|| self.get(&[path, ".py"].concat()));
        module.map(Resolved::Module)
    }

    fn python_namespace(&self, path: &str) -> Option<Resolved<'_>> {
        let prefix = [path, "/"].concat();
        let below = &self.own[self.own.partition_point(|file| file.path < prefix)..];
        let mut own = below.iter().take_while(|file| file.path.starts_with(&prefix));
        let found = own.any(|file| file.path.ends_with(".py"))
            || (self.is_shared(path) && self.request.sources.exists(path));
        found.then(|| Resolved::Namespace(path.to_owned()))
    }

    /// What `specifier` names in the JavaScript or TypeScript file `from`.
    pub(crate) fn script_import(&self, from: &str, specifier: &str) -> Resolved<'_> {
        if specifier.starts_with('/') || specifier.starts_with("file:") {
            return Resolved::Outside;
        }
        if !matches!(specifier.split('/').next(), Some("." | "..")) {
            return Resolved::External;
        }
        let specifier = specifier.split(['?', '#']).next().unwrap_or_default();
        let Some(path) = paths::resolve(paths::parent(from), specifier) else { return Resolved::Outside };
        let typed: &[&str] = match paths::extension(&path) {
            "js" => &["ts", "tsx", "d.ts"],
            "jsx" => &["tsx"],
            "mjs" => &["mts", "d.mts"],
            "cjs" => &["cts", "d.cts"],
            _ => &[],
        };
        let stem = &path[..path.len() - paths::extension(&path).len()];
        let extensions = ["ts", "tsx", "js", "mjs", "cjs", "jsx", "mts", "cts", "json", "d.ts"];
        std::iter::once(path.clone())
            .chain(typed.iter().map(|extension| [stem, extension].concat()))
            .chain(extensions.iter().map(|extension| format!("{path}.{extension}")))
            .chain(extensions.iter().map(|extension| paths::join(&path, &format!("index.{extension}"))))
            .find_map(|candidate| self.get(&candidate))
            .map_or_else(|| self.absent(&path), Resolved::Module)
    }

    /// The file of `mod name;`, written in the file `from` inside the inline modules `inline`.
    pub(crate) fn rust_module(&self, from: &str, inline: &[String], item: &syn::ItemMod) -> Resolved<'_> {
        let beside = paths::join(paths::parent(from), &inline.join("/"));
        let below = paths::join(from.trim_end_matches(".rs"), &inline.join("/"));
        let name = syn::ext::IdentExt::unraw(&item.ident);
        let names = match path_attribute(item) {
            Some(path) => vec![path],
            None => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
        };
        // Whether `from` is a crate's root is not known here, so both folders are tried.
        let mut candidates = [&below, &beside]
            .into_iter()
            .flat_map(|folder| names.iter().filter_map(|name| paths::resolve(folder, name)));
        if let Some(module) = candidates.find_map(|path| self.get(&path)) {
            return Resolved::Module(module);
        }
        paths::resolve(&beside, &names[0]).map_or(Resolved::Outside, |path| self.absent(&path))
    }

    fn absent(&self, path: &str) -> Resolved<'_> {
        let is_inside = paths::within(self.request.folder, path).is_some() || self.is_shared(path);
        if is_inside { Resolved::Missing } else { Resolved::Outside }
    }
}

fn path_attribute(item: &syn::ItemMod) -> Option<String> {
    let attribute = item.attrs.iter().find(|attribute| attribute.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}
