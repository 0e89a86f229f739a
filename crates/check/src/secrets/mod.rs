//! Finds secrets in text, and masks them.
//!
//! Two quick passes pick the few places worth a closer look: long runs of token characters, where
//! a provider's prefix may stand, and keywords. A pattern is compiled only once its prefix is seen.

mod assignment;
mod checksum;
pub(crate) mod history;
mod login;
mod names;
mod private_key;
mod providers;
mod randomness;
mod shape;
#[cfg(test)]
mod tests;
mod url;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// Stands for a secret of any length, so that not even the length is told.
pub(crate) const MASK: &str = "********";

/// Why a value is taken for a secret, the strongest reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// The value itself says what it is.
    Shape,
    /// The value is random, and its name is that of a secret.
    Name,
    /// A token whose checksum is wrong. It is masked, as it may be a real one mistyped, but not reported.
    Doubtful,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Secret {
    /// What it is, as a message names it: `an Anthropic API key`.
    pub kind: Cow<'static, str>,
    pub range: Range<usize>,
    pub evidence: Evidence,
}

/// Looks around a keyword, given the text and the keyword's place in it.
type Detector = fn(&str, Range<usize>) -> Option<Secret>;

// Letter case is spelled out, and the list is kept under 64, because only then is the search vectorised.
const DETECTORS: [(&[&str], Detector); 9] = [
    (&["://"], url::detect),
    (&["PRIVATE KEY-", "PRIVATE KEY BLOCK-", "Private-Lines:"], private_key::detect),
    (&["Bearer ", "bearer ", "Basic "], assignment::detect_header),
    (&[" -u ", "--user "], login::detect_user),
    (&[" -p"], login::detect_option),
    (&["IDENTIFIED BY "], login::detect_sql),
    (&["auth=(", "auth = (", "Auth(", "login("], login::detect_pair),
    (&["default:", "default\":"], assignment::detect_default),
    (names::KEYWORDS, assignment::detect),
];

static KEYWORDS: LazyLock<(AhoCorasick, Vec<Detector>)> = LazyLock::new(|| {
    let pairs = DETECTORS.iter().flat_map(|(words, detector)| words.iter().map(move |word| (word, detector)));
    let (words, detectors): (Vec<&str>, Vec<Detector>) = pairs.unzip();
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    (builder.build(words).expect("the keywords are few"), detectors)
});

/// The secrets in `text`, in order and without overlaps.
pub(crate) fn scan(text: &str) -> Vec<Secret> {
    let (keywords, detectors) = &*KEYWORDS;
    let mut found = shape::find_tokens(text);
    found.extend(keywords.find_iter(text).filter_map(|hit| detectors[hit.pattern()](text, hit.range())));
    found.sort_by_key(|secret| (secret.range.start, secret.evidence));
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            let range = kept.range.start..kept.range.end.max(next.range.end);
            if next.evidence < kept.evidence {
                std::mem::swap(next, kept);
            }
            kept.range = range;
        }
        overlaps
    });
    found
}

/// Replaces each secret in `text` with asterisks.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = scan(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(mask_part(text, 0..text.len(), &secrets))
}

/// A part of `text`, with whatever it holds of the text's `secrets` masked.
pub(crate) fn mask_part(text: &str, part: Range<usize>, secrets: &[Secret]) -> String {
    let mut masked = String::with_capacity(part.len());
    let mut position = part.start;
    let first = secrets.partition_point(|secret| secret.range.end <= part.start);
    for secret in secrets[first..].iter().take_while(|secret| secret.range.start < part.end) {
        masked.push_str(&text[position..secret.range.start.max(position)]);
        masked.push_str(MASK);
        position = secret.range.end.min(part.end);
    }
    masked + &text[position..part.end]
}

/// Masks a message that may quote the `secrets` of `text`, without their names or cut short.
pub(crate) fn mask_quotes(message: &str, text: &str, secrets: &[Secret]) -> String {
    const TELLING_LENGTH: usize = 8;
    let mut message = mask(message).into_owned();
    for value in secrets.iter().map(|secret| &text[secret.range.clone()]) {
        let head = &value[..value.ceil_char_boundary(TELLING_LENGTH)];
        let mut from = 0;
        while let Some(start) = message[from..].find(head).map(|offset| from + offset) {
            let shared = message[start..].chars().zip(value.chars()).take_while(|(a, b)| a == b);
            let length: usize = shared.map(|(char, _)| char.len_utf8()).sum();
            message.replace_range(start..start + length, MASK);
            from = start + MASK.len();
        }
    }
    message
}

/// Whether a name says that its value is a password, a key or a token.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let has_keyword = || KEYWORDS.0.is_match(name);
    name.is_ascii()
        && has_keyword()
        && names::meaning(name, "").is_some_and(|it| it != names::Meaning::Unsure || name == "token")
}

/// How many bytes from `start` on pass `test`, up to `limit`.
fn span(text: &str, start: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[start..].iter().take(limit).take_while(|byte| test(**byte)).count()
}

/// How many bytes before `end` pass `test`, up to `limit`.
fn span_back(text: &str, end: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[..end].iter().rev().take(limit).take_while(|byte| test(**byte)).count()
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// A character of a token or of a name.
fn is_word(byte: u8) -> bool {
    let is_within = |byte: u8, first: u8, count: u8| byte.wrapping_sub(first) < count;
    // With `|` in place of `||` there is no branch, so loops over this are vectorised.
    is_within(byte | 0x20, b'a', 26) | is_within(byte, b'0', 10) | is_within(byte, b'-', 2) | (byte == b'_')
}
