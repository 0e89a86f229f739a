//! Finds the bytes behind a JSON pointer. JSON is read as the YAML that it also is.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser};
use skillquay_model::{At, File, paths};

use crate::markdown;

/// The range of `at` in the file's text. A list or mapping is shown by its key, where it has one.
pub fn locate(file: &File, at: &At) -> Range<usize> {
    let text = file.text().unwrap_or_default();
    let (pointer, wants_key) = match at {
        At::File => return 0..0,
        At::Bytes(range) => return range.clone(),
        At::Value(pointer) => (pointer, false),
        At::Key(pointer) => (pointer, true),
    };
    let part = if paths::extension(&file.path).eq_ignore_ascii_case("md") {
        markdown::front_matter(text).map_or(0..0, |block| block.yaml)
    } else {
        0..text.len()
    };
    let found = search(&text[part.clone()], pointer, wants_key);
    part.start + found.start..part.start + found.end
}

type Node<'a> = (Event<'a>, Range<usize>);

fn search(text: &str, pointer: &str, wants_key: bool) -> Range<usize> {
    let mut nodes = Parser::new_from_str(text)
        .map_while(Result::ok)
        .filter(|(event, _)| event.is_node() || is_end(event))
        .map(|(event, span)| (event, span.byte_range().unwrap_or(0..0)));
    let Some(mut node) = nodes.next() else { return 0..0 };
    let mut best = node.1.start..node.1.start;
    for wanted in paths::pointer_keys(pointer) {
        let Some((key, value)) = child(&node.0, &wanted, &mut nodes) else { break };
        let is_text = value.0.scalar().is_some() && !value.1.is_empty();
        best = key.filter(|_| wants_key || !is_text).unwrap_or(value.1.clone());
        node = value;
    }
    best
}

/// Advances to the child `wanted` of the container that `parent` has just opened.
fn child<'a>(
    parent: &Event<'a>,
    wanted: &str,
    nodes: &mut impl Iterator<Item = Node<'a>>,
) -> Option<(Option<Range<usize>>, Node<'a>)> {
    if !is_start(parent) {
        return None;
    }
    let mut index = 0usize;
    loop {
        let first = nodes.next().filter(|(event, _)| !is_end(event))?;
        if matches!(parent, Event::SequenceStart { .. }) {
            if wanted.parse() == Ok(index) {
                return Some((None, first));
            }
            index += 1;
            skip(&first.0, nodes);
            continue;
        }
        skip(&first.0, nodes);
        let value = nodes.next()?;
        if first.0.scalar().is_some_and(|(key, _)| key == wanted) {
            return Some((Some(first.1), value));
        }
        skip(&value.0, nodes);
    }
}

fn skip<'a>(opening: &Event<'a>, nodes: &mut impl Iterator<Item = Node<'a>>) {
    let mut depth = usize::from(is_start(opening));
    while depth > 0 {
        let Some((event, _)) = nodes.next() else { return };
        depth = depth + usize::from(is_start(&event)) - usize::from(is_end(&event));
    }
}

fn is_start(event: &Event<'_>) -> bool {
    matches!(event, Event::SequenceStart { .. } | Event::MappingStart { .. })
}

fn is_end(event: &Event<'_>) -> bool {
    matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, text: &str, pointer: &str) -> String {
        let file = File::new(path, text);
        file.text().unwrap()[locate(&file, &At::Value(pointer.to_owned()))].to_owned()
    }

    #[test]
    fn values_are_found_in_each_format() {
        assert_eq!(found("a.yaml", "天: [1, {b: 2}]\r\nv: 1.10 # c\r\n", "/v"), "1.10");
        assert_eq!(found("a.yaml", "a: [1, {b/c: 2}]", "/a/1/b~1c"), "2");
        assert_eq!(found("a.json", "\u{feff}{\n\t\"a\":{\"b\":\"x\"}}", "/a/b"), "\"x\"");
        assert_eq!(found("SKILL.md", "---\nname: pdf\n---\nname: no", "/name"), "pdf");
    }

    #[test]
    fn a_missing_value_falls_back_to_its_parent() {
        assert_eq!(found("a.yaml", "x: 1\ninput:\n  type: object\n", "/input/properties/a"), "input");
    }
}
