//! Which command means what. Every script starts programs, so `process` is kept for those of which
//! nothing more exact is known.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use skillquay_model::{Capability, paths};
use tree_sitter::Node;

use super::options::Options;
use super::{Command, Reader, is_file};
use crate::uses::text::{self, ANY, HOLE};

#[derive(Clone, Copy)]
enum Kind {
    Harmless,
    Always(&'static [Capability]),
    /// Reads the files among its operands, after so many that are not files.
    Reads(usize),
    Writes,
    /// Runs the command that follows its options and so many operands.
    Wraps(usize),
    Shell,
    Interpreter,
}

/// Names, what they do, and their options that take a value.
const COMMANDS: &[(&str, Kind, &str)] = &[
    (
        ": [ alias basename bc break cal cd clear continue date dirname echo exit expr false getconf getopts hash \
         hostname id let mapfile nproc popd printf pushd pwd read readarray return seq shift shopt sleep stty \
         test tput tr true tty type ulimit umask unalias uname uuidgen wait which whoami yes",
        Kind::Harmless,
        "",
    ),
    ("eval", Kind::Always(&[Capability::Eval]), ""),
    ("ls du df stat file readlink realpath tree diff cmp comm", Kind::Always(&[Capability::FsRead]), ""),
    ("cp install zip unzip dd", Kind::Always(&[Capability::FsRead, Capability::FsWrite]), ""),
    (
        "rm rmdir mkdir mv touch ln chmod chown chgrp truncate mktemp mkfifo shred",
        Kind::Always(&[Capability::FsWrite]),
        "",
    ),
    (
        "cat tac nl rev wc uniq less more strings xxd od hexdump zcat md5sum sha1sum sha256sum sha512sum",
        Kind::Reads(0),
        "",
    ),
    ("head tail", Kind::Reads(0), "n c lines bytes"),
    ("cut paste", Kind::Reads(0), "d f c b"),
    ("sort column", Kind::Reads(0), "k t o s"),
    ("base64 fold fmt shasum iconv", Kind::Reads(0), "w a f t"),
    ("grep egrep fgrep rg", Kind::Reads(1), "A B C m e f"),
    ("sed", Kind::Reads(1), "e f expression"),
    ("awk gawk", Kind::Reads(1), "F v f"),
    ("jq yq", Kind::Reads(1), "arg argjson indent"),
    ("tee", Kind::Writes, ""),
    ("sudo doas", Kind::Wraps(0), "u g"),
    ("command builtin exec nohup time setsid stdbuf", Kind::Wraps(0), ""),
    ("env", Kind::Wraps(0), "u C"),
    ("nice watch xargs", Kind::Wraps(0), "n I P d L"),
    ("timeout", Kind::Wraps(1), "s k"),
    ("sh bash dash zsh ksh", Kind::Shell, "o O"),
    ("python node perl ruby php", Kind::Interpreter, "c e r m eval"),
];
static BY_NAME: LazyLock<FxHashMap<&str, (Kind, &str)>> = LazyLock::new(|| {
    let rows = COMMANDS.iter();
    rows.flat_map(|&(names, kind, valued)| names.split_whitespace().map(move |name| (name, (kind, valued))))
        .collect()
});
const MAX_WRAPPERS: usize = 16;

impl Reader<'_> {
    /// Reads a command, given as its name and its other words.
    pub(super) fn run<'c>(&mut self, mut words: &'c [String], node: Node<'c>) {
        for _ in 0..MAX_WRAPPERS {
            let Some((program, rest)) = words.split_first() else { return };
            let name = paths::file_name(program);
            let name = if name.starts_with("python") { "python" } else { name };
            words = self.run_one(Command { name, words: rest, node });
        }
        if !words.is_empty() {
            self.add(Capability::Process, "a wrapped command", node);
        }
    }

    /// Gives the words of the command that this one runs in its turn, if any.
    fn run_one<'c>(&mut self, command: Command<'c>) -> &'c [String] {
        let Command { name, words, node } = command;
        let row = BY_NAME.get(name).copied();
        let options = Options::parse(words, row.map_or("", |(_, valued)| valued));
        let mut found = Vec::new();
        match (name, row.map(|(kind, _)| kind)) {
            ("source" | ".", _) => found.extend(self.sourced(node).is_none().then_some(Capability::Eval)),
            ("trap", _) => options.operands.iter().take(1).for_each(|script| self.trap(script, command)),
            ("set", _) => found.extend(words.is_empty().then(|| Capability::Env(ANY.to_owned()))),
            ("printenv", _) => {
                let names = if options.operands.is_empty() { &[ANY][..] } else { &options.operands };
                found.extend(
                    names.iter().map(|name| Capability::Env(text::whole(name).unwrap_or(ANY).to_owned())),
                );
            }
            ("env", _) if options.operands.is_empty() => found.push(Capability::Env(ANY.to_owned())),
            ("command", _) if words.first().is_some_and(|first| first.eq_ignore_ascii_case("-v")) => {}
            ("test" | "[", _) => found.extend(options.has("e f d r s x w L").then_some(Capability::FsRead)),
            ("find", _) => {
                self.add(Capability::FsRead, name, node);
                if words.iter().any(|word| word == "-delete") {
                    self.add(Capability::FsWrite, name, node);
                }
                return words
                    .iter()
                    .position(|word| word.starts_with("-exec"))
                    .map_or(&[], |at| &words[at + 1..]);
            }
            ("tar" | "gzip" | "gunzip", _) => {
                let only_lists = options.has("t list") && name == "tar";
                found.extend(
                    [Capability::FsRead].into_iter().chain((!only_lists).then_some(Capability::FsWrite)),
                );
            }
            (_, Some(Kind::Harmless)) => {}
            (_, Some(Kind::Always(capabilities))) => found.extend_from_slice(capabilities),
            (_, Some(Kind::Reads(skipped))) => found = filter(name, &options, skipped),
            (_, Some(Kind::Writes)) => {
                found
                    .extend(options.operands.iter().any(|word| is_file(word)).then_some(Capability::FsWrite));
            }
            (_, Some(Kind::Wraps(skipped))) => {
                let program = options.operands.iter().filter(|word| !word.contains('=')).nth(skipped);
                let at =
                    program.and_then(|program| words.iter().position(|word| std::ptr::eq(&**word, *program)));
                return at.map_or(&[], |at| &words[at..]);
            }
            (_, Some(Kind::Shell)) => match options.operands.first() {
                Some(script) if options.has("c") => self.inline_script(script, command),
                _ if options.has("n version") || self.own_script(node, "argument").is_some() => {}
                _ => found.push(Capability::Eval),
            },
            (_, Some(Kind::Interpreter)) => {
                let is_computed = options.values("c e r eval").any(|code| code.starts_with(HOLE));
                let before = self.text[..node.start_byte()].trim_end_matches([' ', '\t', '\r', '\n', '\\']);
                let has_script =
                    options.has("c e r m eval") || options.operands.first().is_some_and(|file| *file != "-");
                let is_piped = before.ends_with('|') && !before.ends_with("||") && !has_script;
                found.push(if is_computed || is_piped { Capability::Eval } else { Capability::Process });
            }
            (_, None) => match super::network::capabilities(name, words) {
                Some(capabilities) => found = capabilities,
                None => found.extend(self.own_script(node, "name").is_none().then_some(Capability::Process)),
            },
        }
        let api = text::whole(name).unwrap_or("a computed command");
        found.into_iter().for_each(|capability| self.add(capability, api, node));
        &[]
    }

    /// A trap's script often holds a variable's value, such as a path to remove, so its start decides.
    fn trap(&mut self, script: &str, command: Command<'_>) {
        match script.strip_suffix(HOLE).filter(|start| !start.is_empty()) {
            Some(start) => {
                self.inline_script(&format!("{} \"$1\"", start.replace(['\'', '"', '\\'], "")), command)
            }
            None if script != "-" => self.inline_script(script, command),
            None => {}
        }
    }
}

/// What a text filter does beyond reading its standard input.
fn filter(name: &str, options: &Options<'_>, skipped: usize) -> Vec<Capability> {
    let skipped = match name {
        // Each `--arg` has a value besides its name.
        "jq" | "yq" => skipped + options.values("arg argjson").count(),
        _ if options.has("e f expression") => 0,
        _ => skipped,
    };
    let reads = options.operands.iter().skip(skipped).any(|word| is_file(word));
    let writes = match name {
        "sed" | "yq" => options.has("i in-place"),
        _ => name == "sort" && options.has("o"),
    };
    let runs =
        name.ends_with("awk") && options.operands.first().is_some_and(|program| program.contains("system("));
    let found = [(reads, Capability::FsRead), (writes, Capability::FsWrite), (runs, Capability::Process)];
    found.into_iter().filter_map(|(is_so, capability)| is_so.then_some(capability)).collect()
}
