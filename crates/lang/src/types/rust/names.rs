//! Finds what a path stands for, through modules and `use`.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use skillquay_model::paths;
use syn::ext::IdentExt;
use syn::{Ident, Item, UseTree};

use super::{Rust, attributes};
use crate::modules::Module;
use crate::types::definitions::Lowering;

/// One Rust module: a file, or a `mod` block inside one.
pub(super) struct Unit<'a> {
    pub file: Rc<str>,
    pub items: &'a [Item],
    /// The `mod` blocks that lead here from the top of the file.
    inline: Vec<String>,
    parent: Option<Rc<Unit<'a>>>,
}

impl<'a> Unit<'a> {
    pub(super) fn of(module: &'a Module, parent: Option<Rc<Self>>) -> Rc<Self> {
        let items = module.rust().map_or(&[][..], |file| &file.items);
        Rc::new(Self { file: module.path().into(), items, inline: Vec::new(), parent })
    }
}

pub(super) enum Symbol<'a> {
    Item(Rc<Unit<'a>>, &'a Item),
    /// A variant, a constant or a function of a type.
    Associated(Rc<Unit<'a>>, &'a Item, String),
    Module(Rc<Unit<'a>>),
    /// Something from the prelude or another crate, by its path.
    External(String),
}

/// Rust lets a function and a module share a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Types,
    Values,
}

#[derive(Default)]
pub(super) struct Namespace<'a> {
    types: FxHashMap<String, &'a Item>,
    values: FxHashMap<String, &'a Item>,
    imports: FxHashMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
}

impl<'a> Namespace<'a> {
    fn of(items: &'a [Item]) -> Self {
        let mut namespace = Self::default();
        for item in items {
            let (names, name, attributes) = match item {
                Item::Struct(it) => (&mut namespace.types, &it.ident, &it.attrs),
                Item::Enum(it) => (&mut namespace.types, &it.ident, &it.attrs),
                Item::Type(it) => (&mut namespace.types, &it.ident, &it.attrs),
                Item::Mod(it) => (&mut namespace.types, &it.ident, &it.attrs),
                Item::Fn(it) => (&mut namespace.values, &it.sig.ident, &it.attrs),
                Item::Const(it) => (&mut namespace.values, &it.ident, &it.attrs),
                Item::Static(it) => (&mut namespace.values, &it.ident, &it.attrs),
                Item::Use(it) if !attributes::is_for_tests(&it.attrs) => {
                    namespace.import(Vec::new(), &it.tree);
                    continue;
                }
                _ => continue,
            };
            if !attributes::is_for_tests(attributes) {
                names.entry(plain(name)).or_insert(item);
            }
        }
        namespace
    }

    fn import(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(plain(&step.ident));
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(plain(&it.rename))),
        };
        path.extend((name != "self").then(|| plain(name)));
        self.imports.extend(alias.or_else(|| path.last().cloned()).map(|name| (name, path)));
    }
}

pub(super) fn plain(name: &Ident) -> String {
    name.unraw().to_string()
}

/// The modules whose glob imports are being followed, and for which name. Globs may form circles.
type Trail = FxHashSet<(usize, String)>;

impl<'a> Rust<'a> {
    pub(super) fn resolve(&self, unit: &Rc<Unit<'a>>, path: &syn::Path, space: Space) -> Option<Symbol<'a>> {
        let names: Vec<_> = path.segments.iter().map(|segment| plain(&segment.ident)).collect();
        if path.leading_colon.is_some() {
            return Some(Symbol::External(names.join("::")));
        }
        self.follow(unit, &names, space, &mut Trail::default())
    }

    pub(super) fn member(&self, unit: &Rc<Unit<'a>>, name: &str, space: Space) -> Option<Symbol<'a>> {
        self.find(unit, name, space, &mut Trail::default())
    }

    fn follow(
        &self,
        unit: &Rc<Unit<'a>>,
        names: &[String],
        space: Space,
        trail: &mut Trail,
    ) -> Option<Symbol<'a>> {
        let mut symbol = Symbol::Module(unit.clone());
        for (index, name) in names.iter().enumerate() {
            let space = if index + 1 == names.len() { space } else { Space::Types };
            symbol = match (symbol, name.as_str()) {
                (symbol, "self") => symbol,
                (Symbol::Module(unit), "super") => Symbol::Module(unit.parent.clone().unwrap_or(unit)),
                (Symbol::Module(unit), "crate") => {
                    Symbol::Module(std::iter::successors(Some(unit), |unit| unit.parent.clone()).last()?)
                }
                (Symbol::Module(unit), _) => match self.nested(|| self.find(&unit, name, space, trail))? {
                    Some(symbol) => symbol,
                    None if index == 0 => Symbol::External(name.clone()),
                    None => self.beside(&unit, name, space, trail)?,
                },
                (Symbol::External(path), _) => Symbol::External(format!("{path}::{name}")),
                (Symbol::Item(unit, item), _) => Symbol::Associated(unit, item, name.clone()),
                (Symbol::Associated(..), _) => return None,
            };
        }
        Some(symbol)
    }

    /// The handler need not be its crate's root, so `crate::name` may be declared in a file beside it.
    fn beside(&self, unit: &Rc<Unit<'a>>, name: &str, space: Space, trail: &mut Trail) -> Option<Symbol<'a>> {
        let file = |name: &str| {
            let module = self.modules.get(&paths::join(paths::parent(&unit.file), name));
            Some(Unit::of(module.filter(|_| unit.parent.is_none())?, Some(unit.clone())))
        };
        let sibling = file(&format!("{name}.rs")).or_else(|| file(&format!("{name}/mod.rs")));
        let mut roots = ["lib.rs", "main.rs", "mod.rs"].into_iter().filter_map(file);
        sibling.map(Symbol::Module).or_else(|| roots.find_map(|root| self.find(&root, name, space, trail)))
    }

    fn find(&self, unit: &Rc<Unit<'a>>, name: &str, space: Space, trail: &mut Trail) -> Option<Symbol<'a>> {
        let address = unit.items.as_ptr().addr();
        let collect = || Rc::new(Namespace::of(unit.items));
        let namespace = self.namespaces.borrow_mut().entry(address).or_insert_with(collect).clone();
        match if space == Space::Types { &namespace.types } else { &namespace.values }.get(name) {
            Some(Item::Mod(declaration)) => return self.submodule(unit, declaration).map(Symbol::Module),
            Some(item) => return Some(Symbol::Item(unit.clone(), item)),
            None => {}
        }
        let import = namespace.imports.get(name);
        let step = (address, name.to_owned());
        if import.is_none() && namespace.globs.is_empty() || !trail.insert(step.clone()) {
            return None;
        }
        if let Some(path) = import {
            let found = self.follow(unit, path, space, trail);
            trail.remove(&step);
            return found;
        }
        // A search of the globs that fails stays on the trail, so that it is not repeated.
        let mut globs = namespace.globs.iter().filter(|path| path.first().is_none_or(|first| first != name));
        let found = globs.find_map(|path| match self.follow(unit, path, Space::Types, trail)? {
            Symbol::Module(source) => self.nested(|| self.find(&source, name, space, trail))?,
            _ => None,
        })?;
        trail.remove(&step);
        Some(found)
    }

    fn submodule(&self, unit: &Rc<Unit<'a>>, declaration: &'a syn::ItemMod) -> Option<Rc<Unit<'a>>> {
        let parent = Some(unit.clone());
        let Some((_, items)) = &declaration.content else {
            return Some(Unit::of(
                self.modules.rust_module(&unit.file, &unit.inline, declaration).module()?,
                parent,
            ));
        };
        let inline = unit.inline.iter().cloned().chain([plain(&declaration.ident)]).collect();
        Some(Rc::new(Unit { file: unit.file.clone(), items, inline, parent }))
    }
}
