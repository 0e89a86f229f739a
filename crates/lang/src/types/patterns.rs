//! Regular expressions in the dialect of JSON Schema, which has no flags.

use serde_json::Value;
use skillquay_model::Finding;

use super::definitions::Lowering;
use super::model::{Kind, Type, plain_text};

const NUMBER: &str = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?";
const ANYTHING: &str = r"[\s\S]";

/// A pattern that matches `text` itself.
pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for char in text.chars() {
        if r"\^$.|?*+()[]{}".contains(char) {
            pattern.push('\\');
        }
        pattern.push(char);
    }
    pattern
}

/// A pattern, without anchors, for the values of a type when they are written into a string.
pub fn of_text<'a>(lowering: &impl Lowering<'a>, ty: &Type, findings: &mut Vec<Finding>) -> String {
    let of_shape = |shape: Type| match &shape.kind {
        Kind::Literal(value) => escape(&plain_text(value)),
        Kind::Null => "null".to_owned(),
        Kind::Absent => "undefined".to_owned(),
        Kind::Boolean => "(?:true|false)".to_owned(),
        Kind::Integer if shape.keywords.get("minimum").and_then(Value::as_f64) >= Some(0.0) => {
            "[0-9]+".to_owned()
        }
        Kind::Integer => "-?[0-9]+".to_owned(),
        Kind::Number => NUMBER.to_owned(),
        Kind::Template(parts) => {
            parts.iter().filter_map(|part| lowering.nested(|| of_text(lowering, part, findings))).collect()
        }
        other => {
            if let Kind::Unresolved(finding) = other {
                findings.push(Finding::clone(finding));
            }
            format!("{ANYTHING}*")
        }
    };
    let mut options: Vec<String> = lowering.alternatives(ty).into_iter().map(of_shape).collect();
    lowering.definitions().spend(options.iter().map(String::len).sum());
    if options.len() == 1 { options.remove(0) } else { format!("(?:{})", options.join("|")) }
}

/// Rewrites a pattern of Python, Rust or JavaScript so that it needs no flags (`i`, `m`, `s`, `x`).
pub fn portable(pattern: &str, flags: &str) -> String {
    let inline = pattern.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    let inline = inline.filter(|(letters, _)| letters.chars().all(|letter| "aimsux".contains(letter)));
    let (letters, mut rest) = inline.unwrap_or(("", pattern));
    let has = |flag| flags.contains(flag) || letters.contains(flag);
    let keeps_names = rest.contains(r"\k<") || rest.contains("(?P=");
    let mut out = String::with_capacity(rest.len());
    while let Some(char) = rest.chars().next() {
        let mut length = char.len_utf8();
        match char {
            '\\' => {
                length = escape_length(rest);
                out.push_str(match &rest[..length] {
                    r"\A" => "^",
                    r"\Z" | r"\z" => "$",
                    other => plain_escape(other),
                });
            }
            '[' => length = class(rest, has('i'), &mut out),
            '(' if rest.starts_with("(?P=") => {
                length = rest.find(')').map_or(rest.len(), |end| end + 1);
                out.push_str(&format!(r"\k<{}>", rest[4..length].trim_end_matches(')')));
            }
            '(' if let Some(name) = group_name(rest) => {
                length = rest.find('>').map_or(1, |end| end + 1);
                out.push_str(&if keeps_names { format!("(?<{name}>") } else { "(".to_owned() });
            }
            '.' if has('s') => out.push_str(ANYTHING),
            '^' if has('m') => out.push_str(r"(?:^|\n)"),
            '$' if has('m') => out.push_str(r"(?:$|\n)"),
            '#' if has('x') => length = rest.find('\n').unwrap_or(rest.len()),
            _ if has('x') && char.is_whitespace() => {}
            _ if has('i')
                && let Some(other) = other_case(char) =>
            {
                out.extend(['[', char, other, ']'])
            }
            _ => out.push(char),
        }
        rest = &rest[length..];
    }
    out
}

fn group_name(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix("(?P<").or_else(|| text.strip_prefix("(?<"))?.split_once('>')?;
    name.chars().all(|char| char.is_alphanumeric() || char == '_').then_some(name)
}

/// Strict readers refuse a backslash before a mark that needs none.
fn plain_escape(escape: &str) -> &str {
    let is_needless = escape.len() == 2 && escape.ends_with(|mark| "!\"#%&',/:;<=>@_`~ ".contains(mark));
    if is_needless { &escape[1..] } else { escape }
}

/// The length of the escape that `text` starts with.
fn escape_length(text: &str) -> usize {
    let through = |close| text.find(close).map_or(text.len(), |end| end + 1);
    let characters = |count| text.char_indices().nth(count).map_or(text.len(), |(index, _)| index);
    match text.as_bytes()[1..] {
        [b'p' | b'P' | b'u' | b'x', b'{', ..] => through('}'),
        [b'k', b'<', ..] => through('>'),
        [b'u', ..] => characters(6),
        [b'x', ..] => characters(4),
        [b'c' | b'p' | b'P', ..] => characters(3),
        _ => characters(2),
    }
}

fn other_case(char: char) -> Option<char> {
    let other: String =
        if char.is_lowercase() { char.to_uppercase().collect() } else { char.to_lowercase().collect() };
    other.parse().ok().filter(|other| *other != char)
}

/// Copies the character class that `text` starts with, and gives its length.
fn class(text: &str, ignore_case: bool, out: &mut String) -> usize {
    let start = if text.starts_with("[^") { 2 } else { 1 };
    let mut items = Vec::new();
    let mut rest = &text[start..];
    while let Some(char) = rest.chars().next().filter(|char| *char != ']') {
        let (item, tail) = rest.split_at(if char == '\\' { escape_length(rest) } else { char.len_utf8() });
        items.push(item);
        rest = tail;
    }
    out.push_str(&text[..start]);
    let flipped = |item: &str| item.parse().ok().and_then(other_case).filter(|_| ignore_case);
    let mut items = &items[..];
    while let Some(first) = items.first() {
        let (piece, tail) = items.split_at(if matches!(items, [_, "-", _, ..]) { 3 } else { 1 });
        out.extend(piece.iter().map(|item| plain_escape(item)));
        match (flipped(first), piece.get(2).map(|last| flipped(last))) {
            (Some(first), None) => out.push(first),
            (Some(first), Some(Some(last))) if first <= last => out.extend([first, '-', last]),
            _ => {}
        }
        items = tail;
    }
    let close = usize::from(!rest.is_empty());
    out.push_str(&rest[..close]);
    text.len() - rest.len() + close
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn flags_become_part_of_the_pattern() {
        assert_eq!(portable(r"^#[0-9a-f-]{2}x\d$", "gi"), r"^#[0-9a-fA-F-]{2}[xX]\d$");
        assert_eq!(portable("(?sx) a . # any\n b", ""), r"a[\s\S]b");
    }

    #[test]
    fn other_dialects_are_translated() {
        assert_eq!(portable(r"\A(?P<year>\d{4})\/\_(?<!x)\Z", ""), r"^(\d{4})/_(?<!x)$");
        assert_eq!(portable(r"(?P<a>.)(?P=a)", ""), r"(?<a>.)\k<a>");
    }

    #[test]
    fn an_unfinished_pattern_is_left_as_it_is() {
        for pattern in [r"a\", "[a-", r"\p{é", r"\ué", "(?<"] {
            assert_eq!(portable(pattern, ""), pattern);
        }
    }
}
