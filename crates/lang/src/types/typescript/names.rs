//! Finds what a name stands for, through namespaces, imports and exports.

use std::rc::Rc;

use oxc::ast::ast::{TSNamespaceDeclaration, TSNamespaceDeclarationBody, TSTypeName};
use rustc_hash::FxHashSet;
use skillquay_model::paths;

use super::TypeScript;
use super::blocks::{Block, Entry, Item};
use crate::modules::Module;
use crate::types::definitions::Lowering;

#[derive(Clone)]
pub(super) enum Symbol<'a> {
    /// Several entries are declarations that merge, or a function's overloads.
    Declared(Rc<Block<'a>>, Vec<Entry<'a>>),
    /// A member of an enum.
    Member(Rc<Block<'a>>, Vec<Entry<'a>>, String),
    File(Rc<Block<'a>>),
    /// A JSON file, or one property of it.
    Data(&'a Module, Option<String>),
    /// A package's name, and the names that lead into it: `zod`, `.z.infer`.
    External(&'a str, String),
}

/// One name may be a type and a value at once.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Types,
    Values,
    /// What may stand before a dot in the name of a type.
    Owners,
}

impl Space {
    fn holds(self, item: &Item<'_>) -> bool {
        match item {
            Item::Alias(_) | Item::Interface(_) | Item::Typedef(..) => self == Self::Types,
            Item::Function(_) | Item::Variable(..) | Item::Expression(_) => self == Self::Values,
            Item::Class(_) => self != Self::Owners,
            Item::Namespace(_) => self != Self::Types,
            Item::Enum(_) => true,
            Item::Import(..) | Item::Local(_) | Item::Qualified(..) => false,
        }
    }
}

impl<'a> TypeScript<'a> {
    pub(super) fn file(&self, module: &'a Module) -> Option<Rc<Block<'a>>> {
        let program = module.script()?.program();
        Some(self.block(program, || {
            let mut block = Block::new(module.path().into(), program, None);
            program.body.iter().for_each(|statement| block.add(statement));
            self.add_comments(&mut block);
            block
        }))
    }

    fn namespace(&self, parent: &Rc<Block<'a>>, namespace: &'a TSNamespaceDeclaration<'a>) -> Rc<Block<'a>> {
        self.block(namespace, || {
            let mut block = Block::new(parent.file.clone(), parent.program, Some(parent.clone()));
            match &namespace.body {
                TSNamespaceDeclarationBody::TSModuleBlock(body) => {
                    body.body.iter().for_each(|it| block.add(it))
                }
                TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                    block.declare(inner.id.name.as_str(), Item::Namespace(inner), inner.span.start, true);
                }
            }
            block
        })
    }

    fn block<T>(&self, node: &T, collect: impl FnOnce() -> Block<'a>) -> Rc<Block<'a>> {
        let address = std::ptr::from_ref(node).addr();
        self.blocks.borrow_mut().entry(address).or_insert_with(|| Rc::new(collect())).clone()
    }

    pub(super) fn lookup(&self, block: &Rc<Block<'a>>, name: &str, space: Space) -> Option<Symbol<'a>> {
        let own = block.names.get(name).and_then(|entries| self.symbol(block, entries, space));
        own.or_else(|| self.lookup(block.parent.as_ref()?, name, space))
    }

    pub(super) fn resolve(
        &self,
        block: &Rc<Block<'a>>,
        name: &TSTypeName<'a>,
        space: Space,
    ) -> Option<Symbol<'a>> {
        match name {
            TSTypeName::IdentifierReference(name) => self.lookup(block, &name.name, space),
            TSTypeName::QualifiedName(name) => {
                self.inside(self.resolve(block, &name.left, Space::Owners)?, &name.right.name, space)
            }
            TSTypeName::ThisExpression(_) => None,
        }
    }

    pub(super) fn inside(&self, owner: Symbol<'a>, name: &str, space: Space) -> Option<Symbol<'a>> {
        match owner {
            Symbol::External(package, path) => Some(Symbol::External(package, [&path, ".", name].concat())),
            Symbol::Data(module, None) => {
                Some(Symbol::Data(module, (name != "default").then(|| name.to_owned())))
            }
            Symbol::File(block) => self.export(&block, name, space),
            Symbol::Declared(block, entries) => {
                let in_namespace = entries.iter().find_map(|entry| {
                    let Item::Namespace(namespace) = entry.item else { return None };
                    let inner = self.namespace(&block, namespace);
                    self.symbol(&inner, inner.names.get(name)?, space)
                });
                let is_enum = entries.iter().any(|entry| matches!(entry.item, Item::Enum(_)));
                in_namespace.or_else(|| is_enum.then(|| Symbol::Member(block, entries, name.to_owned())))
            }
            Symbol::Member(..) | Symbol::Data(..) => None,
        }
    }

    pub(super) fn export(&self, block: &Rc<Block<'a>>, name: &str, space: Space) -> Option<Symbol<'a>> {
        let (mut pending, mut seen) = (vec![block.clone()], FxHashSet::default());
        while let Some(block) = pending.pop() {
            if let Some(found) =
                block.exports.get(name).and_then(|entries| self.symbol(&block, entries, space))
            {
                return Some(found);
            }
            let sources = block
                .stars
                .iter()
                .rev()
                .filter_map(|source| self.modules.script_import(&block.file, source).module());
            pending.extend(
                sources.filter(|module| seen.insert(module.id)).filter_map(|module| self.file(module)),
            );
        }
        // A declaration file exports everything, and may stand beside the JavaScript that it describes.
        if block.file.ends_with(".d.ts") {
            return self.lookup(block, name, space);
        }
        let described =
            block.file.strip_suffix(".js").and_then(|stem| self.modules.get(&format!("{stem}.d.ts")));
        self.export(&self.file(described.filter(|_| space != Space::Values)?)?, name, space)
    }

    pub(super) fn import(&self, block: &Block<'a>, source: &'a str) -> Option<Symbol<'a>> {
        match self.modules.script_import(&block.file, source).module() {
            Some(module) if paths::extension(module.path()) == "json" => Some(Symbol::Data(module, None)),
            Some(module) => self.file(module).map(Symbol::File),
            None => Some(Symbol::External(source, String::new())),
        }
    }

    fn symbol(&self, block: &Rc<Block<'a>>, entries: &[Entry<'a>], space: Space) -> Option<Symbol<'a>> {
        let declared: Vec<_> = entries.iter().filter(|entry| space.holds(&entry.item)).cloned().collect();
        if !declared.is_empty() {
            return Some(Symbol::Declared(block.clone(), declared));
        }
        let follow = |entry: &Entry<'a>| match entry.item {
            Item::Local(name) => self.lookup(block, name, space),
            Item::Qualified(owner, name) => {
                self.inside(self.resolve(block, owner, Space::Owners)?, name, space)
            }
            Item::Import(source, None) => self.import(block, source),
            Item::Import(source, Some(name)) => self.inside(self.import(block, source)?, name, space),
            _ => None,
        };
        entries.iter().find_map(|entry| self.nested(|| follow(entry))?)
    }
}
