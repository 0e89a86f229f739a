//! Comments that silence a rule on one line: `skillquay: allow RULE -- reason`.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use skillquay_model::{Failure, File, Finding, Place, Skill};

use crate::diagnose::MOST_PER_FILE;
use crate::rule::Waiver;
use crate::{decode, rules};

const MARK: &str = "skillquay:";
const MOST_RULES: usize = 8;
const LONGEST_COMMENT: usize = 500;

/// One rule that one comment names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suppression {
    pub rule: String,
    /// With any secret in it masked.
    pub reason: String,
    pub file: String,
    /// The comment's own line, from 1.
    pub line: usize,
    range: Range<usize>,
    /// A comment on a line of its own speaks of the next line.
    stands_alone: bool,
}

impl Suppression {
    pub(crate) fn has_effect(&self) -> bool {
        !self.reason.is_empty()
            && rules::all().any(|rule| rule.name == self.rule && rule.waiver == Waiver::Comment)
    }

    /// Why the comment has no effect, if it has none.
    fn fault(&self) -> Option<Failure> {
        let name = &self.rule;
        match rules::find(name).map(|rule| rule.waiver) {
            Err(unknown) => Some(unknown),
            Ok(_) if self.has_effect() => None,
            Ok(Waiver::Comment) => Some(Failure::new(
                format!("this suppression of `{name}` gives no reason, so it has no effect"),
                format!("write `{MARK} allow {name} -- REASON`"),
            )),
            Ok(Waiver::Config | Waiver::Never) => Some(Failure::new(
                format!("a comment cannot silence `{name}`"),
                format!("remove the comment, and see `skillquay explain {name}`"),
            )),
        }
    }

    pub(crate) fn covers(&self, line: usize) -> bool {
        line == self.line + usize::from(self.stands_alone)
    }
}

/// The suppressions in a skill's files that take effect.
pub fn suppressions(skill: &Skill) -> Vec<Suppression> {
    skill.files.iter().flat_map(in_file).filter(Suppression::has_effect).collect()
}

/// The findings about a skill's comments: those that are faulty, and those that `is_unused` picks.
pub(crate) fn findings(skill: &Skill, is_unused: impl Fn(&Suppression) -> bool) -> Vec<Finding> {
    let finding = |suppression: Suppression| {
        let (rule, Failure { message, help, .. }) = match suppression.fault() {
            Some(fault) => ("suppression-invalid", fault),
            None if is_unused(&suppression) => {
                let message =
                    format!("this comment silences nothing, as `{}` finds nothing here", suppression.rule);
                let help = "remove it, or put it at the end of the line that it is for, or alone above that";
                ("suppression-unused", Failure::new(message, help))
            }
            None => return None,
        };
        Some(Finding::new(rule, Place::bytes(suppression.file, suppression.range), message).help(help))
    };
    skill.files.iter().flat_map(in_file).filter_map(finding).take(MOST_PER_FILE).collect()
}

/// Every suppression in a file, faulty ones too.
pub(crate) fn in_file(file: &File) -> Vec<Suppression> {
    static FINDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(MARK));
    let Some(text) = decode::text(file) else { return Vec::new() };
    let mut found = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for start in FINDER.find_iter(text.as_bytes()) {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
        counted = start;
        // A line holds one comment.
        if found.last().is_some_and(|last: &Suppression| last.line == line) {
            continue;
        }
        let comment =
            text[start..text.floor_char_boundary(start + LONGEST_COMMENT)].lines().next().unwrap_or_default();
        let before =
            text[text.ceil_char_boundary(start.saturating_sub(LONGEST_COMMENT))..start].rsplit('\n').next();
        let before = before.unwrap_or_default();
        // Inside a code span, it is documentation about suppressions.
        let is_quoted = before.matches('`').count() % 2 == 1;
        let Some(rest) = comment[MARK.len()..].trim_start().strip_prefix("allow ").filter(|_| !is_quoted)
        else {
            continue;
        };
        let rest =
            ["-->", "*/"].iter().fold(rest, |rest, closing| rest.split(closing).next().unwrap_or(rest));
        let (names, reason) = rest.split_once("--").unwrap_or((rest, ""));
        found.extend(names.split(',').take(MOST_RULES).map(|name| Suppression {
            rule: name.split_whitespace().next().unwrap_or_default().to_owned(),
            reason: crate::mask(reason.trim()).into_owned(),
            file: file.path.clone(),
            line,
            range: start..start + comment.len(),
            stands_alone: !before.contains(char::is_alphanumeric),
        }));
    }
    found
}
