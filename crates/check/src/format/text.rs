//! Findings in the manner of rustc.

use annotate_snippets::{AnnotationKind, Level, Message, Origin, Renderer, Snippet, Title};
use rustc_hash::FxHashMap;

use crate::printable::printable;
use crate::source::Excerpt;
use crate::{Diagnostic, Report};

/// More warnings of one kind than this are shown as one, followed by a short list.
const MOST_UNGROUPED: usize = 3;
const MOST_LISTED: usize = 4;

impl Report {
    /// The findings and a summary, with ANSI styles. Many warnings of one
    /// kind are grouped, and errors come last, where a terminal leaves them in view.
    pub fn text(&self) -> String {
        self.render(MOST_UNGROUPED)
    }

    /// Like [`Report::text`], with every warning in full.
    pub fn full_text(&self) -> String {
        self.render(usize::MAX)
    }

    fn render(&self, most_ungrouped: usize) -> String {
        let Some(last) = self.diagnostics.iter().max_by_key(|it| it.severity) else {
            return self.summary() + "\n";
        };
        let (errors, warnings): (Vec<_>, Vec<_>) = self.diagnostics.iter().partition(|it| it.is_error());
        let mut by_kind: FxHashMap<_, Vec<&Diagnostic>> = FxHashMap::default();
        for warning in &warnings {
            by_kind.entry(kind(warning)).or_default().push(warning);
        }
        let mut text = String::new();
        for diagnostic in warnings.into_iter().chain(errors) {
            let group = by_kind
                .get(&kind(diagnostic))
                .filter(|group| !diagnostic.is_error() && group.len() > most_ungrouped);
            match group.and_then(|group| group.split_first()) {
                Some((first, others)) if std::ptr::eq(*first, diagnostic) => {
                    text += &block(diagnostic, others)
                }
                Some(_) => {}
                None => text += &block(diagnostic, &[]),
            }
        }
        format!("{text}{}. To read about a rule: `skillquay explain {}`\n", self.summary(), last.rule)
    }
}

/// The rule, and the first words of the message that are not literals. One rule may find several things,
/// and a group shows only its first.
fn kind(diagnostic: &Diagnostic) -> (&str, Vec<&str>) {
    let words = diagnostic.message.split('`').step_by(2).flat_map(str::split_whitespace);
    (diagnostic.rule, words.filter(|word| word.chars().all(char::is_alphabetic)).take(3).collect())
}

/// One diagnostic, and the places of `others` of its kind.
fn block(diagnostic: &Diagnostic, others: &[&Diagnostic]) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(printable(&diagnostic.message)).id(diagnostic.rule);
    let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(printable(help)));
    let note = (!others.is_empty()).then(|| Level::NOTE.message(list(others)));
    let (file, excerpt) = (&diagnostic.file, &diagnostic.excerpt);
    let mut text = render(title, file, excerpt, help.into_iter().chain(note).collect());
    if let Some((file, excerpt, label)) = diagnostic.related.as_deref() {
        text += &render(Level::NOTE.primary_title(printable(label)), file, excerpt, Vec::new());
    }
    text + "\n"
}

fn render<'a>(title: Title<'a>, file: &'a str, excerpt: &'a Excerpt, messages: Vec<Message<'a>>) -> String {
    let (file, line) = (printable(file), excerpt.line);
    let group = if excerpt.text.is_empty() {
        title.element(Origin::path(file.clone()))
    } else {
        let mark = AnnotationKind::Primary.span(excerpt.span.clone());
        title.element(Snippet::source(&excerpt.text).path(file.clone()).line_start(line).annotation(mark))
    };
    // Excerpts are already short, and the renderer must not cut them again.
    let text = Renderer::styled().term_width(usize::from(u16::MAX)).render(&[group.elements(messages)]);
    // The renderer counts columns in the excerpt, which is trimmed and masked.
    let shown = excerpt.text[..excerpt.span.start].chars().count() + 1;
    text.replacen(&format!("{file}:{line}:{shown}\n"), &format!("{file}:{line}:{}\n", excerpt.column), 1)
        + "\n"
}

fn list(others: &[&Diagnostic]) -> String {
    let mut list = format!("{} more like this, which `skillquay check --all` shows:", others.len());
    for other in others.iter().take(MOST_LISTED) {
        list += &format!("\n{}:{}:{}", printable(&other.file), other.line, other.column);
    }
    if others.len() > MOST_LISTED {
        list += "\n…";
    }
    list
}
