//! Findings in the manner of rustc.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use rustc_hash::FxHashMap;

use crate::printable::printable;
use crate::source::Excerpt;
use crate::{Diagnostic, Report};

/// More warnings of one rule than this are shown as one, followed by a short list.
const MOST_UNGROUPED: usize = 3;
const MOST_LISTED: usize = 4;

impl Report {
    /// The findings and a summary, with ANSI styles; empty if there are none. Many warnings of one
    /// rule are grouped, and errors come last, where a terminal leaves them in view.
    pub fn text(&self) -> String {
        self.render(MOST_UNGROUPED)
    }

    /// Like [`Report::text`], with every warning in full.
    pub fn full_text(&self) -> String {
        self.render(usize::MAX)
    }

    fn render(&self, most_ungrouped: usize) -> String {
        let Some(last) = self.diagnostics.iter().max_by_key(|it| it.severity) else { return String::new() };
        let (errors, warnings): (Vec<_>, Vec<_>) = self.diagnostics.iter().partition(|it| it.is_error());
        let mut by_rule: FxHashMap<&str, Vec<&Diagnostic>> = FxHashMap::default();
        for warning in &warnings {
            by_rule.entry(warning.rule).or_default().push(warning);
        }
        let mut text = String::new();
        for diagnostic in warnings.into_iter().chain(errors) {
            let group = by_rule
                .get(diagnostic.rule)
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

/// One diagnostic, and the places of `others` of its kind.
fn block(diagnostic: &Diagnostic, others: &[&Diagnostic]) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(printable(&diagnostic.message)).id(diagnostic.rule);
    let mut groups = vec![title.elements(place(&diagnostic.file, &diagnostic.excerpt))];
    if let Some((file, excerpt, label)) = diagnostic.related.as_deref() {
        groups.push(Level::NOTE.secondary_title(printable(label)).elements(place(file, excerpt)));
    }
    let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(printable(help)));
    let note = (!others.is_empty()).then(|| Level::NOTE.message(list(others)));
    let last: Option<Group<'_>> = groups.pop();
    groups.extend(last.map(|group| group.elements(help).elements(note)));
    // Excerpts are already short, and the renderer must not cut them again.
    Renderer::styled().term_width(usize::from(u16::MAX)).render(&groups) + "\n\n"
}

fn place<'a>(file: &'a str, excerpt: &'a Excerpt) -> Vec<Element<'a>> {
    let origin = Origin::path(printable(file));
    if excerpt.text.is_empty() {
        return vec![origin.into()];
    }
    let mark = AnnotationKind::Primary.span(excerpt.span.clone());
    let snippet = Snippet::source(&excerpt.text).line_start(excerpt.line).annotation(mark);
    vec![origin.line(excerpt.line).char_column(excerpt.column).into(), snippet.into()]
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
