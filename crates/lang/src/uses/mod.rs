//! Finds what a skill's code can do.
//!
//! `lower` turns Python, JavaScript and Rust into one `graph`. `flow` works out what each name in it
//! may stand for, and looks that up in `tables`. Shell has commands in place of names, so it is read
//! by itself, in `shell`.

mod dependencies;
mod flow;
mod graph;
mod imports;
mod lower;
mod shell;
mod tables;
mod text;

use std::ops::Range;

use oxc::allocator::Allocator;
use rustc_hash::FxHashSet;
use skillquay_model::{At, Capability, Use};

pub use self::dependencies::missing_dependencies;
use self::graph::Graph;
use crate::Analysis;
use crate::modules::{Module, Modules, Syntax, language_of};

/// The first place in each file where an API shows a capability.
#[derive(Default)]
struct Uses {
    found: Vec<Use>,
    seen: FxHashSet<(usize, Capability, String)>,
}

impl Uses {
    fn add(&mut self, capability: Capability, api: String, module: &Module, range: Range<usize>) {
        if self.seen.insert((module.id, capability.clone(), api.clone())) {
            self.found.push(Use { capability, api, place: module.place(range) });
        }
    }
}

/// Reads all shipped code and all that it imports.
pub(crate) fn find<'a>(modules: &'a Modules<'a>, analysis: &mut Analysis) {
    for file in modules.request.files.iter().filter(|file| file.is_shipped() && language_of(file).is_some()) {
        modules.get(&file.path);
    }
    let Some(first) = modules.loaded().next() else { return };
    let handler = modules.request.handler.and_then(|(path, function)| Some((modules.get(path)?, function)));
    let arena = Allocator::new();
    let mut graph = Graph::new(&arena, modules, first);
    let mut uses = Uses::default();
    // Following values can reveal further imports, whose files are then read too.
    let mut lowered = 0;
    while lowered < modules.loaded().count() {
        for module in modules.loaded().skip(lowered) {
            lower::module(&mut graph, module);
            lowered += 1;
        }
        if graph.has_leads {
            uses = Uses::default();
            analysis.findings.extend(flow::follow(&mut graph, handler, &mut uses));
        }
    }
    for module in modules.loaded() {
        if let Syntax::Shell(tree) = &module.syntax {
            shell::read(modules, module, tree, &mut uses);
        }
    }
    graph.imports.report(handler.map(|(module, _)| module), analysis);
    let start = |found: &Use| if let At::Bytes(range) = &found.place.at { range.start } else { 0 };
    uses.found.sort_by(|left, right| (&left.place.file, start(left)).cmp(&(&right.place.file, start(right))));
    analysis.uses = uses.found;
}
