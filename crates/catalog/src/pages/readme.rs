//! A skill's Markdown as HTML that can run no script and load nothing.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};
use skillquay_registry::Bundle;
use skillquay_repo::markdown::front_matter;

const MAX_BYTES: usize = 512 << 10;

/// From `README.md`, or else `SKILL.md`.
pub(super) fn html(bundle: &Bundle) -> Option<String> {
    let named = |name: &str| bundle.own_files().find(|(path, _)| path.eq_ignore_ascii_case(name))?.1.text();
    let text = named("README.md").or_else(|| named("SKILL.md"))?;
    let text = &text[front_matter(text).and_then(|block| block.body).unwrap_or(0)..];
    Some(render(&text[..text.floor_char_boundary(MAX_BYTES)]))
}

/// HTML in the source is shown as text. An image becomes a link, and a link to anything but the web
/// becomes its label.
fn render(markdown: &str) -> String {
    let mut open_links = Vec::new();
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::CodeBlock)),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let is_kept = !open_links.contains(&true)
                    && ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
                open_links.push(is_kept);
                is_kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => open_links.pop()?.then_some(Event::End(TagEnd::Link)),
            Event::Start(Tag::Heading { level, .. }) => Some(Event::Start(Tag::Heading {
                level: lowered(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            })),
            Event::End(TagEnd::Heading(level)) => Some(Event::End(TagEnd::Heading(lowered(level)))),
            other => Some(other),
        });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered
}

/// The page's own headings take the first two levels.
fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_can_run_or_load() {
        let html = render(
            "<script>x()</script>\n\n[a](javascript:x()) ![b](https://example.com/b.png) <img src=x onerror=x()>",
        );
        let expected = "<pre><code>&lt;script&gt;x()&lt;/script&gt;\n</code></pre>\n\
            <p>a <a href=\"https://example.com/b.png\">b</a> &lt;img src=x onerror=x()&gt;</p>\n";
        assert_eq!(html, expected);
    }
}
