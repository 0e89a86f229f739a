//! Finds the bytes behind a JSON pointer. JSON is read as the YAML that it also is.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_saphyr::granit_parser::{Event, Parser};
use skillquay_model::{At, File, paths};

use crate::markdown;

/// One lookup with a [`Locator`].
pub fn locate(file: &File, at: &At) -> Range<usize> {
    Locator::new(file.clone()).range(at)
}

/// Parses its file at most once, however many places are looked up.
pub struct Locator {
    pub file: File,
    outline: OnceCell<Outline>,
}

#[derive(Default)]
struct Outline {
    /// In the order of the text, so the root is the first.
    nodes: Vec<Node>,
    /// By the parent's index, and the child's key or position.
    children: FxHashMap<(usize, String), usize>,
}

struct Node {
    range: Range<usize>,
    key: Option<Range<usize>>,
    is_text: bool,
}

/// A list or a mapping whose end is still to come.
struct Open {
    index: usize,
    /// How many items a list has so far; `None` for a mapping.
    items: Option<usize>,
    /// The key of the value that comes next.
    key: Option<(String, Range<usize>)>,
}

impl Locator {
    pub fn new(file: File) -> Self {
        Self { file, outline: OnceCell::new() }
    }

    /// The range of `at` in the file's text. A list or mapping is shown by its key, where it has one.
    pub fn range(&self, at: &At) -> Range<usize> {
        let (pointer, wants_key) = match at {
            At::File => return 0..0,
            At::Bytes(range) => return range.clone(),
            At::Value(pointer) => (pointer, false),
            At::Key(pointer) => (pointer, true),
        };
        let Outline { nodes, children } = self.outline.get_or_init(|| Outline::of(&self.file));
        let mut keys = paths::pointer_keys(pointer);
        let path = std::iter::successors(Some(0), |parent| children.get(&(*parent, keys.next()?)).copied());
        match path.skip(1).last().map(|index| &nodes[index]) {
            Some(node) => {
                node.key.as_ref().filter(|_| wants_key || !node.is_text).unwrap_or(&node.range).clone()
            }
            None => nodes.first().map_or(0..0, |root| root.range.start..root.range.start),
        }
    }

    /// The value at `pointer`, as it is written.
    pub(crate) fn written(&self, pointer: &str) -> &str {
        &self.file.text().unwrap_or_default()[self.range(&At::Value(pointer.to_owned()))]
    }
}

impl Outline {
    fn of(file: &File) -> Self {
        let text = file.text().unwrap_or_default();
        let part = if paths::extension(&file.path).eq_ignore_ascii_case("md") {
            markdown::front_matter(text).map_or(0..0, |block| block.yaml)
        } else {
            0..text.len()
        };
        let (mut outline, mut open) = (Self::default(), Vec::<Open>::new());
        for (event, span) in Parser::new_from_str(&text[part.clone()]).map_while(Result::ok) {
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                open.pop();
            } else if event.is_node() {
                let range = span.byte_range().unwrap_or(0..0);
                outline.add(&event, part.start + range.start..part.start + range.end, &mut open);
            }
        }
        outline
    }

    fn add(&mut self, event: &Event<'_>, range: Range<usize>, open: &mut Vec<Open>) {
        let (index, mut key) = (self.nodes.len(), None);
        if let Some(parent) = open.last_mut() {
            if let Some(items) = &mut parent.items {
                self.children.insert((parent.index, items.to_string()), index);
                *items += 1;
            } else if let Some((name, place)) = parent.key.take() {
                self.children.insert((parent.index, name), index);
                key = Some(place);
            } else {
                let name = event.scalar().map(|(name, _)| name.to_string());
                parent.key = Some((name.unwrap_or_default(), range.clone()));
            }
        }
        match event {
            Event::SequenceStart { .. } => open.push(Open { index, items: Some(0), key: None }),
            Event::MappingStart { .. } => open.push(Open { index, items: None, key: None }),
            _ => {}
        }
        self.nodes.push(Node { is_text: event.scalar().is_some() && !range.is_empty(), range, key });
    }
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
