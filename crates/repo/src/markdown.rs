//! The front matter and the links of a Markdown file.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

pub struct FrontMatter {
    pub yaml: Range<usize>,
    /// Where the Markdown starts; `None` if no line closes the block.
    pub body: Option<usize>,
}

/// Only a line that is `---` alone opens or closes the block. Blank lines may come before it.
pub fn front_matter(text: &str) -> Option<FrontMatter> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line.trim_end()))
    });
    let (opening, _) = lines.find(|(_, line)| !line.is_empty()).filter(|(_, line)| *line == "---")?;
    let closing = lines.find(|(_, line)| *line == "---").map(|(range, _)| range);
    let end = closing.as_ref().map_or(text.len(), |closing| closing.start);
    Some(FrontMatter { yaml: opening.end..end, body: closing.map(|closing| closing.end) })
}

/// The relative target of each link and image, decoded and without its fragment, and where it stands.
pub fn links(text: &str) -> Vec<(String, Range<usize>)> {
    if !may_link_to_a_file(text) {
        return Vec::new();
    }
    let body = front_matter(text).and_then(|block| block.body).unwrap_or(0);
    let events = Parser::new(&text[body..]).into_offset_iter();
    events
        .filter_map(|(event, range)| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if !text[body + range.start..].starts_with('<') =>
            {
                Some((relative_target(&dest_url)?, body + range.start..body + range.end))
            }
            _ => None,
        })
        .collect()
}

/// Most files have no relative link, and looking for one is much cheaper than parsing Markdown.
fn may_link_to_a_file(text: &str) -> bool {
    memchr::memchr_iter(b']', text.as_bytes()).any(|index| {
        let target = text[index + 1..].strip_prefix(['(', ':']).map(str::trim_start);
        target
            .is_some_and(|target| !["http://", "https://", "#"].iter().any(|start| target.starts_with(start)))
    })
}

fn relative_target(url: &str) -> Option<String> {
    let path = url.split(['#', '?']).next()?;
    let has_scheme = path.split('/').next()?.contains(':');
    (!path.is_empty() && !has_scheme && !path.starts_with('/')).then(|| decode(path))
}

pub(crate) fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_relative_links_outside_code_count() {
        let text =
            "[a](my%20file.md#top) [b](https://example.com) <me@example.com> `[c](no.md)` ![d](./d.png)";
        let targets: Vec<_> = links(text).into_iter().map(|(target, _)| target).collect();
        assert_eq!(targets, ["my file.md", "./d.png"]);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn front_matter_lies_between_its_fences(text in "(---|\n|\r\n| |a: |天|\\[|#){0,16}") {
            if let Some(block) = front_matter(&text) {
                assert!(text[..block.yaml.start].trim() == "---");
                assert!(text[block.yaml.clone()].lines().all(|line| line.trim_end() != "---"));
                assert!(block.body.is_none_or(|body| text[block.yaml.end..body].trim() == "---"));
            }
        }
    }
}
