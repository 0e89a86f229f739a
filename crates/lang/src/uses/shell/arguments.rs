//! Follows a URL into the function that it is given to: `get() { curl "$1"; }`.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::variables::merge;
use super::{Reader, command_name, source};
use crate::modules::Syntax;
use crate::uses::text::{self, UNKNOWN_TEXT};

/// Each function that is followed costs a pass over all the skill's scripts.
const MAX_FUNCTIONS: usize = 32;

impl Reader<'_> {
    /// The text of each `$1`, `$2` and so on whose callers are all in sight, by the id of its node.
    pub(super) fn arguments(&self, nodes: &[Node<'_>]) -> FxHashMap<usize, String> {
        let mut calls = FxHashMap::<&str, Vec<Vec<String>>>::default();
        for &node in nodes.iter().filter(|_| self.inline.is_none()) {
            if let Some(name) =
                command_name(self.text, node).filter(|name| self.definitions.is_function(name))
            {
                calls.entry(name).or_default().push(self.words(node));
            }
        }
        calls.retain(|_, calls| calls.iter().flatten().any(|word| text::has_scheme(word)));
        let definitions = nodes.iter().enumerate().filter(|(_, node)| node.kind() == "function_definition");
        let called = definitions.filter_map(|(index, node)| {
            let (name, calls) = calls.get_key_value(source(self.text, node.child_by_field_name("name")?))?;
            let inside = &nodes[index + 1..];
            Some((name, calls, &inside[..inside.partition_point(|it| it.start_byte() < node.end_byte())]))
        });
        let mut arguments = FxHashMap::default();
        for (name, calls, body) in called.take(MAX_FUNCTIONS) {
            let moves_parameters = |node: &Node<'_>| {
                node.kind() == "function_definition"
                    || matches!(command_name(self.text, *node), Some("shift" | "set"))
            };
            if body.iter().any(moves_parameters) || self.mentions(name) != calls.len() + 1 {
                continue;
            }
            let given = |position| {
                let words =
                    calls.iter().map(|words| words.get(position).map_or(UNKNOWN_TEXT, String::as_str));
                words.map(str::to_owned).reduce(|known, word| merge(&known, &word))
            };
            let given: Vec<Option<String>> = (1..=9_usize).map(given).collect();
            for node in body.iter().filter(|node| matches!(node.kind(), "simple_expansion" | "expansion")) {
                let position =
                    source(self.text, *node).trim_matches(['$', '{', '}', ' ']).parse::<usize>().ok();
                let word = position.and_then(|position| given.get(position.checked_sub(1)?)?.clone());
                arguments.extend(word.map(|word| (node.id(), word)));
            }
        }
        arguments
    }

    /// How often the skill's scripts name a function, as they may in a trap or after `xargs`.
    fn mentions(&self, name: &str) -> usize {
        let scripts = self.modules.loaded().filter(|module| matches!(module.syntax, Syntax::Shell(_)));
        let lines = scripts.flat_map(|script| script.text().lines());
        let code = lines.filter(|line| line.contains(name) && !line.trim_start().starts_with('#'));
        let words =
            code.flat_map(|line| line.split(|char: char| !char.is_alphanumeric() && !"_-/".contains(char)));
        words.filter(|word| *word == name).count()
    }
}
