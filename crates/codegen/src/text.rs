//! Keeps users' text as text inside comments and string literals.

use std::fmt::Write;

/// Characters that do not show, that reorder what is shown, or that some compiler takes for a line break.
fn is_hidden(char: char) -> bool {
    char.is_control()
        || matches!(char, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// A description with plain line ends, nothing hidden, and without the indent of the docstring it came from.
pub fn clean(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.trim().to_owned();
    }
    let mut visible = String::with_capacity(text.len());
    let mut chars = text.trim_end().chars().peekable();
    while let Some(char) = chars.next() {
        match char {
            '\r' if chars.peek() == Some(&'\n') => {}
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => visible.push('\n'),
            '\t' => visible.push_str("    "),
            _ if is_hidden(char) => _ = write!(visible, "<U+{:04X}>", u32::from(char)),
            _ => visible.push(char),
        }
    }
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let later = visible.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indent = later.map(indent_of).min().unwrap_or(0);
    let lines: Vec<_> = visible.lines().map(|line| line[indent.min(indent_of(line))..].trim_end()).collect();
    lines.join("\n").trim().to_owned()
}

/// How a string literal spells a character by its number.
#[derive(Clone, Copy)]
pub enum Escape {
    /// `\u202e`, as in JavaScript and Python.
    Plain,
    /// `\u{202e}`, as in Rust.
    Braced,
}

pub fn quote(text: &str, escape: Escape) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for char in text.chars() {
        match (char, escape) {
            ('"' | '\\', _) => literal.extend(['\\', char]),
            ('\n', _) => literal.push_str("\\n"),
            ('\t', _) => literal.push_str("\\t"),
            _ if !is_hidden(char) => literal.push(char),
            (_, Escape::Plain) => _ = write!(literal, "\\u{:04x}", u32::from(char)),
            (_, Escape::Braced) => _ = write!(literal, "\\u{{{:x}}}", u32::from(char)),
        }
    }
    literal.push('"');
    literal
}

/// Each line of `text` after `prefix`, with a line break and without trailing spaces.
pub fn prefix_lines(prefix: &str, text: &str) -> String {
    text.lines()
        .flat_map(|line| [if line.is_empty() { prefix.trim_end() } else { prefix }, line, "\n"])
        .collect()
}

/// `items`, each as `spell` gives it, with `separator` between them.
pub fn joined<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    spell: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(spell).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn docstrings_lose_their_indent_and_hide_nothing() {
        assert_eq!(clean("\r\n    Adds.\r\n\r\n      - a\u{202e}\r\n    "), "Adds.\n\n  - a<U+202E>");
    }

    #[test]
    fn literals_spell_out_hidden_characters() {
        assert_eq!(quote("\"\\\0\u{202e}天", Escape::Plain), r#""\"\\\u0000\u202e天""#);
        assert_eq!(quote("\r\u{202e}", Escape::Braced), r#""\u{d}\u{202e}""#);
    }
}
