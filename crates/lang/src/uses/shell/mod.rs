//! What a shell script does: its commands, its redirections and the variables that it inherits.

mod arguments;
mod commands;
mod network;
mod options;
mod variables;

use std::ops::Range;

use skillquay_model::{Capability, paths};
use tree_sitter::{Node, Tree};

use self::variables::{Definitions, ELEMENT};
use super::{Uses, text};
use crate::modules::{Module, Modules, Syntax, each_node, parse_shell};

/// How deep scripts may stand inside the strings of other scripts: `sh -c '..'`.
const MAX_INLINE_DEPTH: usize = 4;

struct Reader<'r> {
    modules: &'r Modules<'r>,
    module: &'r Module,
    text: &'r str,
    definitions: Definitions,
    /// For a script in a string, the command that runs it, which is where its uses are shown.
    inline: Option<Range<usize>>,
    depth: usize,
    uses: &'r mut Uses,
}

/// One command as it will run.
#[derive(Clone, Copy)]
struct Command<'c> {
    name: &'c str,
    /// Each ends with a hole where its known part ends.
    words: &'c [String],
    node: Node<'c>,
}

pub(super) fn read<'r>(modules: &'r Modules<'r>, module: &'r Module, tree: &Tree, uses: &'r mut Uses) {
    let definitions = Definitions::default();
    Reader { modules, module, text: module.text(), definitions, inline: None, depth: 0, uses }.script(tree);
}

fn source<'t>(text: &'t str, node: Node<'_>) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

fn command_name<'t>(text: &'t str, node: Node<'_>) -> Option<&'t str> {
    (node.kind() == "command").then(|| Some(source(text, node.child_by_field_name("name")?)))?
}

impl<'r> Reader<'r> {
    fn script(&mut self, tree: &Tree) {
        let mut nodes = Vec::new();
        each_node(tree, |node| nodes.push(node));
        self.collect_definitions(&nodes);
        let arguments = self.arguments(&nodes);
        if !arguments.is_empty() {
            // A variable that is set from a parameter can only now be known.
            self.definitions = Definitions::with_arguments(arguments);
            self.collect_definitions(&nodes);
        }
        let mut arithmetic_end = 0;
        for node in nodes {
            match node.kind() {
                "arithmetic_expansion" => arithmetic_end = arithmetic_end.max(node.end_byte()),
                // Inside a here-document, the grammar reads arithmetic as a command in a subshell.
                "command" if !self.text[..node.start_byte()].trim_end().ends_with("$((") => {
                    self.command(node)
                }
                "file_redirect" => self.redirect(node),
                "simple_expansion" | "expansion" => {
                    if let Some(name) = self.definitions.inherited(self.text, node) {
                        self.add(Capability::Env(name.to_owned()), &format!("${name}"), node);
                    }
                }
                // In arithmetic, a variable is read without a `$`.
                "variable_name" if node.start_byte() < arithmetic_end && is_operand(self.text, node) => {
                    let name = source(self.text, node);
                    if self.definitions.is_inherited(name, node.start_byte())
                        && !name.contains(char::is_lowercase)
                    {
                        self.add(Capability::Env(name.to_owned()), name, node);
                    }
                }
                "test_operator"
                    if ["-e", "-f", "-d", "-r", "-s", "-x", "-w", "-L"]
                        .contains(&source(self.text, node)) =>
                {
                    self.add(Capability::FsRead, "test", node);
                }
                "test_operator" if source(self.text, node) == "-v" => {
                    let name = node.next_named_sibling().map_or("", |name| source(self.text, name));
                    if !name.contains('[') && self.definitions.is_inherited(name, node.start_byte()) {
                        self.add(Capability::Env(name.to_owned()), "test", node);
                    }
                }
                "declaration_command"
                    if matches!(source(self.text, node), "export" | "export -p" | "declare -x") =>
                {
                    self.add(Capability::Env(text::ANY.to_owned()), "export", node);
                }
                _ => {}
            }
        }
    }

    fn collect_definitions(&mut self, nodes: &[Node<'_>]) {
        for &node in nodes {
            self.definitions.collect(self.text, node, false);
            if let Some(library) = self.sourced(node)
                && let Syntax::Shell(tree) = &library.syntax
                && self.definitions.is_new_library(library.id)
            {
                each_node(tree, |node| self.definitions.collect(library.text(), node, true));
            }
        }
    }

    fn add(&mut self, capability: Capability, api: &str, node: Node<'_>) {
        let range = self.inline.clone().unwrap_or(node.byte_range());
        self.uses.add(capability, api.to_owned(), self.module, range);
    }

    /// A command's name and its other words.
    fn words(&self, node: Node<'_>) -> Vec<String> {
        let parts = node.child_by_field_name("name").into_iter().chain(fields(node, "argument"));
        let mut words = Vec::new();
        for part in parts {
            let word = self.definitions.word(self.text, part);
            if let Some(elements) = word.strip_prefix(ELEMENT) {
                words.extend(elements.split_terminator(ELEMENT).map(str::to_owned));
            } else if source(self.text, part).starts_with('$') && word.contains(' ') {
                // An unquoted variable may hold a command and its options.
                words.extend(word.split_whitespace().map(str::to_owned));
            } else {
                words.push(word);
            }
        }
        words
    }

    fn command(&mut self, node: Node<'_>) {
        let words = self.words(node);
        if words.first().is_some_and(|name| !self.definitions.is_function(name)) {
            self.run(&words, node);
        }
    }

    /// The skill's own script that a `source` command reads.
    fn sourced(&self, node: Node<'_>) -> Option<&'r Module> {
        matches!(command_name(self.text, node)?, "source" | ".").then(|| self.own_script(node, "argument"))?
    }

    /// The skill's own script that a command names, perhaps after a computed folder: `"$HERE/lib.sh"`.
    fn own_script(&self, command: Node<'_>, field: &str) -> Option<&'r Module> {
        let written = source(self.text, command.child_by_field_name(field)?).replace(['"', '\''], "");
        let relative = match written.rfind(['$', ')', '}', '`']) {
            Some(computed) => written[computed..].split_once('/')?.1,
            None => &written,
        };
        let folders = [paths::parent(self.module.path()), self.modules.request.folder];
        let mut candidates = folders.into_iter().filter_map(|folder| paths::resolve(folder, relative));
        candidates.find_map(|path| self.modules.get(&path)).filter(|module| module.language.is_some())
    }

    /// Reads a script that stands in a string. One that is computed is `eval`.
    fn inline_script(&mut self, script: &str, command: Command<'_>) {
        let tree = text::whole(script).filter(|_| self.depth < MAX_INLINE_DEPTH).and_then(parse_shell);
        let Some(tree) = tree else { return self.add(Capability::Eval, command.name, command.node) };
        let mut definitions = Definitions::default();
        definitions.know_names_in(script, &self.definitions);
        let inline = Some(self.inline.clone().unwrap_or(command.node.byte_range()));
        let (modules, module, depth) = (self.modules, self.module, self.depth + 1);
        Reader { modules, module, text: script, definitions, inline, depth, uses: self.uses }.script(&tree);
    }

    fn redirect(&mut self, node: Node<'_>) {
        let Some(target) = node.child_by_field_name("destination") else { return };
        let operator =
            node.children(&mut node.walk()).find(|child| !child.is_named()).map_or("", |it| it.kind());
        let path = self.definitions.word(self.text, target);
        if let Some(address) = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/")) {
            return self.add(Capability::Network(text::host(address)), "/dev/tcp", node);
        }
        if !operator.ends_with('&') && target.kind() != "process_substitution" && is_file(&path) {
            let capability = if operator.contains('>') { Capability::FsWrite } else { Capability::FsRead };
            self.add(capability, operator, node);
        }
    }
}

/// Whether a name inside `$(( ))` is read, and has no `$` of its own.
fn is_operand(text: &str, name: Node<'_>) -> bool {
    let after = text[name.end_byte()..].trim_start();
    let is_set = after.starts_with('=') && !after.starts_with("==");
    !is_set && !text[..name.start_byte()].ends_with(['$', '{', '#'])
}

/// Whether a word names a file, as opposed to a stream.
fn is_file(word: &str) -> bool {
    let streams =
        ["/dev/null", "/dev/std", "/dev/fd/", "/dev/tty", "/dev/zero", "/dev/random", "/dev/urandom"];
    word != "-" && !streams.iter().any(|stream| word.starts_with(stream))
}
