//! A script's own variables and functions, and the words that they make.

use rustc_hash::{FxHashMap, FxHashSet};
use skillquay_model::text::lists;
use tree_sitter::Node;

use super::{fields, source};
use crate::uses::text::{ANY, HOLE, UNKNOWN_TEXT};

/// The variables that the shell sets by itself, besides those that start with `BASH`.
const AUTOMATIC: &str = "COLUMNS COMP_CWORD COMP_WORDS EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HOSTNAME \
                         HOSTTYPE IFS LINENO LINES MACHTYPE MAPFILE OLDPWD OPTARG OPTIND OSTYPE PIPESTATUS PPID \
                         PWD RANDOM REPLY SECONDS SHLVL SRANDOM UID ZSH_VERSION _";
const MAX_WORD_LENGTH: usize = 4096;
/// Starts the text of an array, and ends each of its elements.
pub(super) const ELEMENT: char = '\u{1f}';

struct Variable {
    /// Where its first assignment stands.
    first: std::ops::Range<usize>,
    /// Ends with a hole unless every assignment gives the same text.
    value: String,
}

#[derive(Default)]
pub(super) struct Definitions {
    variables: FxHashMap<String, Variable>,
    functions: FxHashSet<String>,
    /// Where the bodies of the functions stand, in order.
    bodies: Vec<std::ops::Range<usize>>,
    libraries: FxHashSet<usize>,
    /// The texts of functions' parameters, by the ids of the nodes that read them.
    arguments: FxHashMap<usize, String>,
    /// The ids of the assignments that stand before a command, and hold for that command alone.
    prefixes: FxHashSet<usize>,
}

/// What is known of a word that may be either of two.
pub(super) fn merge(left: &str, right: &str) -> String {
    if left == right {
        return left.to_owned();
    }
    let shared = left.chars().zip(right.chars()).take_while(|(left, right)| left == right && *left != HOLE);
    shared.map(|(char, _)| char).take_while(|char| *char != ELEMENT).chain([HOLE]).collect()
}

impl Definitions {
    pub(super) fn with_arguments(arguments: FxHashMap<usize, String>) -> Self {
        Self { arguments, ..Self::default() }
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        self.functions.contains(name)
    }

    pub(super) fn is_new_library(&mut self, module: usize) -> bool {
        self.libraries.insert(module)
    }

    /// Takes over what `outer` defines for the names in an inline script.
    pub(super) fn know_names_in(&mut self, script: &str, outer: &Self) {
        for name in script.split(|char: char| !char.is_alphanumeric() && char != '_') {
            if let Some(variable) = outer.variables.get(name) {
                self.define(name, 0..0, variable.value.clone());
            }
            self.functions.extend(outer.functions.get(name).cloned());
        }
    }

    fn define(&mut self, name: &str, first: std::ops::Range<usize>, value: String) {
        match self.variables.get_mut(name) {
            Some(known) => known.value = merge(&known.value, &value),
            None => _ = self.variables.insert(name.to_owned(), Variable { first, value }),
        }
    }

    /// Notes what a node defines. What a library defines is there from the start.
    pub(super) fn collect(&mut self, text: &str, node: Node<'_>, is_library: bool) {
        let named = |field| node.child_by_field_name(field).map_or("", |name| source(text, name));
        let start = if is_library { 0..0 } else { node.start_byte()..node.start_byte() };
        let names = match node.kind() {
            "function_definition" => {
                self.functions.insert(named("name").to_owned());
                let is_outermost = self.bodies.last().is_none_or(|last| last.end <= node.start_byte());
                return self.bodies.extend((is_outermost && !is_library).then(|| node.byte_range()));
            }
            "variable_assignment" if !self.prefixes.contains(&node.id()) => {
                let name = named("name").split('[').next().unwrap_or_default();
                let value =
                    node.child_by_field_name("value").map_or_else(String::new, |it| self.word(text, it));
                let is_appended =
                    source(text, node).strip_prefix(name).is_some_and(|rest| rest.starts_with("+="));
                let first = if is_library { start } else { node.byte_range() };
                return match (
                    self.variables.get_mut(name).filter(|_| is_appended),
                    value.strip_prefix(ELEMENT),
                ) {
                    (Some(known), Some(more))
                        if known.value.ends_with(ELEMENT) && known.value.len() < MAX_WORD_LENGTH =>
                    {
                        known.value.push_str(more)
                    }
                    (Some(known), _) => known.value = merge(&known.value, &[&*known.value, &value].concat()),
                    (None, _) => self.define(name, first, value),
                };
            }
            "for_statement" => vec![named("variable")],
            "declaration_command" if !source(text, node).starts_with("export") => {
                let children = node.named_children(&mut node.walk()).collect::<Vec<_>>();
                children
                    .into_iter()
                    .filter(|it| it.kind() == "variable_name")
                    .map(|it| source(text, it))
                    .collect()
            }
            "command" => {
                let mut cursor = node.walk();
                let prefixes = node.named_children(&mut cursor).take_while(|it| it.kind() != "command_name");
                self.prefixes.extend(prefixes.map(|prefix| prefix.id()));
                let words = || fields(node, "argument").into_iter().map(|word| source(text, word));
                match named("name") {
                    "read" | "mapfile" | "readarray" | "getopts" => words().collect(),
                    "printf" => words().skip_while(|word| *word != "-v").skip(1).take(1).collect(),
                    _ => return,
                }
            }
            _ => return,
        };
        names.into_iter().for_each(|name| self.define(name, start.clone(), HOLE.to_string()));
    }

    /// The environment variable that an expansion reads, if the script has not set it by then.
    pub(super) fn inherited<'t>(&self, text: &'t str, expansion: Node<'_>) -> Option<&'t str> {
        let written = source(text, expansion).trim_start().strip_prefix('$')?.trim_start_matches(['{', '#']);
        if written.starts_with('!') {
            let lists_keys = written.ends_with("[@]}") || written.ends_with("[*]}");
            return (written.len() > 2 && !lists_keys).then_some(ANY);
        }
        let name = written.split(|char: char| !char.is_ascii_alphanumeric() && char != '_').next()?;
        self.is_inherited(name, expansion.start_byte()).then_some(name)
    }

    /// Whether the variable that is read at this offset comes from the environment.
    pub(super) fn is_inherited(&self, name: &str, at: usize) -> bool {
        let is_automatic = name.starts_with("BASH") || lists(AUTOMATIC, name);
        if is_automatic || !name.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_') {
            return false;
        }
        let Some(variable) = self.variables.get(name) else { return true };
        // A function may run later than it is written, and a lower-case name is the script's own.
        let is_in_function = self
            .bodies
            .get(self.bodies.partition_point(|it| it.end <= at))
            .is_some_and(|it| it.contains(&at));
        let is_early = variable.first.contains(&at) || (at < variable.first.start && !is_in_function);
        is_early && !name.contains(char::is_lowercase)
    }

    /// The text of a word, which ends with a hole where its known part ends.
    pub(super) fn word(&self, text: &str, node: Node<'_>) -> String {
        let written = source(text, node);
        match node.kind() {
            "word" | "number" => written.replace('\\', ""),
            "raw_string" => written.trim_matches('\'').to_owned(),
            "ansi_c_string" if !written.contains('\\') => {
                written.trim_start_matches('$').trim_matches('\'').to_owned()
            }
            "simple_expansion" | "expansion" => {
                let name = written.trim_start().trim_start_matches(['$', '{']).trim_end_matches('}');
                // Dropping a last slash leaves a URL's host as it is.
                let name = name.trim_end_matches("%/");
                let (name, is_array) = name.strip_suffix("[@]").map_or((name, false), |name| (name, true));
                let known = self.variables.get(name).filter(|_| self.inherited(text, node).is_none());
                let value = known.map(|variable| &variable.value).or_else(|| self.arguments.get(&node.id()));
                value
                    .filter(|it| it.starts_with(ELEMENT) == is_array)
                    .map_or(UNKNOWN_TEXT, String::as_str)
                    .to_owned()
            }
            "array" => {
                let mut array = ELEMENT.to_string();
                for element in node.named_children(&mut node.walk()).filter(|it| it.kind() != "comment") {
                    array.push_str(self.word(text, element).trim_matches(ELEMENT));
                    array.push(ELEMENT);
                    if array.len() > MAX_WORD_LENGTH {
                        return HOLE.to_string();
                    }
                }
                array
            }
            "command_name" | "concatenation" | "string" => {
                let mut word = String::new();
                for part in node.named_children(&mut node.walk()) {
                    match part.kind() {
                        "string_content" => word.push_str(source(text, part)),
                        _ => word.push_str(&self.word(text, part)),
                    }
                    if word.len() > MAX_WORD_LENGTH {
                        word.truncate(word.floor_char_boundary(MAX_WORD_LENGTH));
                        word.push(HOLE);
                    }
                    if word.ends_with(HOLE) {
                        break;
                    }
                }
                word
            }
            _ => HOLE.to_string(),
        }
    }
}
