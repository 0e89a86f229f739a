//! A file that has findings: turns their places into lines, and cuts masked excerpts.

use std::ops::Range;

use rustc_hash::FxHashSet;
use skillquay_model::{At, File};
use skillquay_repo::Locator;

use crate::decode;
use crate::printable::printable;
use crate::secrets::{self, Secret};
use crate::suppression::{self, Suppression};

/// How many bytes of a long line are shown: before the place, of the place, and after it.
const SHOWN: [usize; 3] = [50, 70, 30];

pub(crate) struct Source {
    locator: Locator,
    text: String,
    line_starts: Vec<usize>,
    secrets: Vec<Secret>,
    /// In order of line.
    suppressions: Vec<Suppression>,
    /// The line and the rule of each comment that has silenced a finding.
    used: FxHashSet<(usize, String)>,
}

/// A place, with its line as it may be shown.
#[derive(Debug, Clone)]
pub(crate) struct Excerpt {
    pub line: usize,
    pub column: usize,
    /// Just past the place, or at the end of its first line.
    pub end_column: usize,
    /// Trimmed, masked and printable; empty for a finding about a whole file.
    pub text: String,
    /// Where the place is in `text`.
    pub span: Range<usize>,
}

impl Source {
    pub fn new(file: File) -> Self {
        let text = decode::text(&file).unwrap_or_default().into_owned();
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        let line_starts = std::iter::once(0).chain(line_ends).collect();
        let mut suppressions = suppression::in_file(&file);
        suppressions.retain(Suppression::has_effect);
        let (locator, used) = (Locator::new(file), FxHashSet::default());
        Self { secrets: secrets::scan(&text), suppressions, used, line_starts, text, locator }
    }

    pub fn mask(&self, message: &str) -> String {
        secrets::mask_quotes(message, &self.text, &self.secrets)
    }

    /// Whether a comment silences a finding. One about a whole file is silenced from any line of it.
    pub fn silences(&mut self, rule: &str, excerpt: &Excerpt) -> bool {
        let is_whole = excerpt.text.is_empty();
        let first = self.suppressions.partition_point(|it| !is_whole && it.line + 1 < excerpt.line);
        let mut near = self.suppressions[first..].iter().take_while(|it| is_whole || it.line <= excerpt.line);
        let found = near.find(|it| it.rule == rule && (is_whole || it.covers(excerpt.line)));
        self.used.extend(found.map(|it| (it.line, it.rule.clone())));
        found.is_some()
    }

    pub fn has_used(&self, suppression: &Suppression) -> bool {
        self.used.contains(&(suppression.line, suppression.rule.clone()))
    }

    pub fn excerpt(&self, at: &At) -> Excerpt {
        if *at == At::File {
            return Excerpt { line: 1, column: 1, end_column: 1, text: String::new(), span: 0..0 };
        }
        let (text, range) = (&self.text, self.locator.range(at));
        let start = text.floor_char_boundary(range.start);
        let line = self.line_starts.partition_point(|line_start| *line_start <= start);
        let line_start = self.line_starts[line - 1];
        let line_end = text[..self.line_starts.get(line).copied().unwrap_or(text.len())]
            .trim_end_matches(['\r', '\n'])
            .len();
        let line_end = line_end.max(start);
        let end = text.floor_char_boundary(range.end.clamp(start, line_end));
        let column = text[line_start..start].chars().count() + 1;

        let from = text.ceil_char_boundary(start.saturating_sub(SHOWN[0]).max(line_start));
        let cut = text.floor_char_boundary(end.min(start + SHOWN[1]));
        let to = if cut < end { cut } else { text.floor_char_boundary(line_end.min(end + SHOWN[2])) };
        let show = |part| printable(&secrets::mask_part(text, part, &self.secrets)).into_owned();
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let before = [ellipsis(from > line_start), &show(from..start)].concat();
        let place = show(start..cut);
        Excerpt {
            line,
            column,
            end_column: column + text[start..end].chars().count(),
            span: before.len()..before.len() + place.len(),
            text: [&before, &place, &show(cut..to), ellipsis(to < line_end)].concat(),
        }
    }
}
