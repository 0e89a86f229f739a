//! Lowers TypeScript's types, JSDoc's and zod's, as `JSON.parse` reads and `JSON.stringify` writes them.

mod annotations;
mod assignable;
mod blocks;
mod builtins;
mod callable;
mod calls;
mod changes;
mod classes;
mod comments;
mod declarations;
mod enums;
mod expressions;
mod functions;
mod globals;
mod handler;
mod jsdoc;
mod mapped;
mod names;
mod operators;
mod templates;
mod value;
mod variables;
mod zod;

use std::cell::RefCell;
use std::rc::Rc;

use oxc::allocator::Allocator;
use oxc::span::Span;
use rustc_hash::FxHashMap;
use skillquay_model::{Side, Signature};

use self::blocks::Block;
use self::value::Value;
use super::contract::contract;
use super::definitions::{Definitions, Instance, Lowering};
use super::model::{Origin, Type};
use crate::modules::{Module, Modules};

struct TypeScript<'a> {
    modules: &'a Modules<'a>,
    /// Holds the trees of types that are written in comments.
    allocator: &'a Allocator,
    /// By the address of each file's or namespace's tree.
    blocks: RefCell<FxHashMap<usize, Rc<Block<'a>>>>,
    constants: RefCell<FxHashMap<Instance, Value<'a>>>,
    definitions: Definitions<'a, Self>,
}

impl<'a> Lowering<'a> for TypeScript<'a> {
    fn definitions(&self) -> &Definitions<'a, Self> {
        &self.definitions
    }
}

/// What gives a type or an expression its meaning.
#[derive(Clone)]
struct Scope<'a> {
    block: Rc<Block<'a>>,
    side: Side,
    variables: Vec<(Rc<str>, Type)>,
    /// The parameters and constants of a function that builds a schema.
    locals: Vec<(&'a str, Value<'a>)>,
    /// The comment that a type was parsed from.
    quoted: Option<Span>,
}

impl<'a> Scope<'a> {
    fn new(block: Rc<Block<'a>>, side: Side) -> Self {
        Self { block, side, variables: Vec::new(), locals: Vec::new(), quoted: None }
    }

    fn origin(&self, span: Span) -> Origin {
        let span = self.quoted.unwrap_or(span);
        Origin { file: self.block.file.clone(), range: span.start as usize..span.end as usize }
    }

    fn variable(&self, name: &str) -> Option<&Type> {
        self.variables.iter().rev().find(|(known, _)| **known == *name).map(|(_, ty)| ty)
    }

    fn with(&self, name: &str, ty: Type) -> Self {
        let mut scope = self.clone();
        scope.variables.push((name.into(), ty));
        scope
    }

    fn is_input(&self) -> bool {
        self.side == Side::Input
    }
}

pub(super) fn signature(modules: &Modules<'_>, module: &Module, function: &str) -> Option<Signature> {
    let allocator = Allocator::new();
    let typescript = TypeScript {
        modules,
        allocator: &allocator,
        blocks: RefCell::default(),
        constants: RefCell::default(),
        definitions: Definitions::default(),
    };
    Some(contract(&typescript, typescript.declared(&typescript.file(module)?, function)?))
}
