//! Lays out Rust so that rustfmt and rustdoc find nothing to change or to run.

use crate::text::prefix_lines;

/// As in the crate's own `rustfmt.toml`, under which whatever fits stays on one line.
const MAX_WIDTH: usize = 120;
/// Within this distance of the limit, rustfmt's choice depends on what kind of line it is.
const MARGIN: usize = 2;

/// Plain paragraphs stay Markdown. From the first line that could start a list, a quote or a code
/// block, the text is fenced, as rustdoc would otherwise run parts of it as tests.
pub fn doc_comment(text: &str, depth: usize) -> String {
    let prefix = if depth == 0 { "/// " } else { "    /// " };
    let is_markup = |byte| matches!(byte, b'\n' | b'`' | b'<' | b'[' | b'\\');
    if text.starts_with(char::is_alphabetic) && !text.bytes().any(is_markup) {
        return [prefix, text, "\n"].concat();
    }
    let is_plain = |line: &str| {
        let is_code_span = line.starts_with('`') && !line.starts_with("``");
        line.is_empty()
            || is_code_span
            || line.starts_with(|char: char| char.is_alphabetic() || "(\"'[<".contains(char))
    };
    let plain = text.split_inclusive('\n').take_while(|line| is_plain(line.trim_end())).map(str::len).sum();
    let (prose, rest) = text.split_at(plain);
    let mut markdown = String::with_capacity(text.len());
    let spans = prose.trim_end().split('`');
    let has_clean_spans = spans.clone().count() % 2 == 1 && !prose.contains("``");
    for (index, span) in spans.enumerate() {
        markdown.extend((index > 0).then_some(if has_clean_spans { "`" } else { "\\`" }));
        let is_code = has_clean_spans && index % 2 == 1 && !span.contains('\n');
        for char in span.chars() {
            markdown.extend((!is_code && matches!(char, '<' | '[' | '\\')).then_some('\\'));
            markdown.push(char);
        }
    }
    if !rest.is_empty() {
        let longest = rest.split(|char| char != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let gap = if markdown.is_empty() { "" } else { "\n\n" };
        markdown.extend([gap, &fence, "text\n", rest, "\n", &fence]);
    }
    prefix_lines(prefix, &markdown)
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}

fn is_too_long(line: &str) -> bool {
    let fits = line.len() + MARGIN <= MAX_WIDTH || (line.len() <= MAX_WIDTH && is_signature(line));
    !fits && !is_comment(line)
}

fn is_signature(line: &str) -> bool {
    line.starts_with("    pub fn ") && line.is_ascii()
}

/// Breaks long signatures as rustfmt does, and tells it to leave alone any item that still has a long line.
pub fn settle(text: String) -> String {
    let mut settled = String::with_capacity(text.len() + 256);
    // Where the current item's code starts, and whether it has been marked.
    let (mut start, mut is_skipped) = (None, false);
    for line in text.lines() {
        if line.is_empty() {
            (start, is_skipped) = (None, false);
        } else if start.is_none() && !is_comment(line) {
            start = Some(settled.len());
        }
        if !is_too_long(line) {
            settled.extend([line, "\n"]);
            continue;
        }
        let lines = break_signature(line);
        if let Some(start) = start.filter(|_| !is_skipped && lines.iter().any(|line| is_too_long(line))) {
            settled.insert_str(start, "#[rustfmt::skip]\n");
            is_skipped = true;
        }
        settled.extend(lines.iter().flat_map(|line| [line, "\n"]));
    }
    settled
}

fn break_signature(line: &str) -> Vec<String> {
    let is_long_signature = line.len() > MAX_WIDTH && is_signature(line);
    let parts = line.split_once('(').and_then(|(head, rest)| Some((head, rest.rsplit_once(") -> ")?)));
    let Some((head, (parameters, tail))) = parts.filter(|_| is_long_signature) else {
        return vec![line.to_owned()];
    };
    let mut depth = 0;
    let is_separator = |char| {
        depth += i32::from(matches!(char, '<' | '(')) - i32::from(matches!(char, '>' | ')'));
        char == ',' && depth == 0
    };
    let parameters = parameters.split(is_separator).map(|parameter| format!("        {},", parameter.trim()));
    [format!("{head}(")].into_iter().chain(parameters).chain([format!("    ) -> {tail}")]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_in_a_description_is_never_a_doctest() {
        let comment = doc_comment("Use <b> or `a<b`:\n```\nboom\n```", 0);
        assert_eq!(
            comment,
            "/// Use \\<b> or `a<b`:\n///\n/// ````text\n/// ```\n/// boom\n/// ```\n/// ````\n"
        );
    }

    #[test]
    fn long_signatures_get_a_line_for_each_parameter() {
        let name = "a".repeat(90);
        let lines = break_signature(&format!("    pub fn new({name}: u8, b: (u8, Vec<u8>)) -> Self {{"));
        assert_eq!(lines[2..], ["        b: (u8, Vec<u8>),", "    ) -> Self {"]);
    }
}
