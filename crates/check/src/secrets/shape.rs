//! Matches the token formats of providers.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::providers::TOKENS;
use super::{Evidence, Secret, is_base64, is_word, randomness, span, span_back};

/// No token is shorter, which lets the search skip over ordinary words.
const SHORTEST: usize = 20;
const LONGEST: usize = 8192;
/// A token may follow a label inside one run of characters (`old-ghp_…`), but not a long one.
const LONGEST_LABEL: usize = 32;

/// Says how sure a match is, given the whole token; `None` for one that is no secret.
pub(super) type Verify = fn(&str) -> Option<Evidence>;

/// One token format.
pub(super) struct Shape {
    kind: &'static str,
    pub prefix: &'static str,
    /// What follows the prefix. Where it has a group, that part alone is the secret.
    pub pattern: &'static str,
    verify: Verify,
    compiled: OnceLock<Regex>,
}

pub(super) const fn shape(kind: &'static str, prefix: &'static str, pattern: &'static str) -> Shape {
    verified(kind, prefix, pattern, |_| Some(Evidence::Shape))
}

pub(super) const fn verified(
    kind: &'static str,
    prefix: &'static str,
    pattern: &'static str,
    verify: Verify,
) -> Shape {
    Shape { kind, prefix, pattern, verify, compiled: OnceLock::new() }
}

impl Shape {
    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let pattern = format!("^(?:{})", self.pattern);
            RegexBuilder::new(&pattern).unicode(false).build().expect("a test compiles every pattern")
        })
    }

    /// The secret of this shape whose prefix stands at `start`.
    pub(super) fn at(&self, text: &str, start: usize) -> Option<Secret> {
        let rest = text.as_bytes()[start..].strip_prefix(self.prefix.as_bytes())?;
        let offset = start + self.prefix.len();
        let captures = self.regex().captures(&rest[..rest.len().min(LONGEST)])?;
        let whole = captures.get(0)?;
        let body = captures.get(1).unwrap_or(whole);
        let after = &rest[whole.end()..];
        let is_cut_short = after.starts_with(b"...") || after.starts_with("…".as_bytes());
        if is_cut_short || after.first().is_some_and(u8::is_ascii_alphanumeric) {
            return None;
        }
        let end = offset + body.end();
        if randomness::is_made_up(text.get(offset + body.start()..end)?) {
            return None;
        }
        let start = if captures.len() > 1 { offset + body.start() } else { start };
        let evidence = (self.verify)(&text[start..end])?;
        Some(Secret { kind: self.kind.into(), range: start..end, evidence })
    }
}

static BY_FIRST_BYTE: LazyLock<[Vec<&Shape>; 128]> = LazyLock::new(|| {
    let mut table = [const { Vec::new() }; 128];
    for shape in &TOKENS {
        table[usize::from(shape.prefix.as_bytes()[0])].push(shape);
    }
    table
});

/// The tokens in `text` that have a provider's shape.
pub(super) fn find_tokens(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(start) = next_run(text.as_bytes(), from) {
        let end = start + span(text, start, usize::MAX, is_word);
        let secret = token_in_run(text, start, end);
        from = secret.as_ref().map_or(end, |secret| secret.range.end.max(end));
        found.extend(secret);
    }
    found
}

/// Where the next [`SHORTEST`] token characters in a row start.
///
/// Every byte of every file passes through here, so it is written without a branch for each byte,
/// in a form that the compiler vectorises.
fn next_run(bytes: &[u8], from: usize) -> Option<usize> {
    const WINDOW: usize = u64::BITS as usize;
    // Multiplying by this moves the lowest bit of each of eight bytes into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let starts_in = |window: &[u8; WINDOW]| {
        let mut flags = [0; WINDOW];
        for (flag, byte) in flags.iter_mut().zip(window) {
            *flag = u8::from(is_word(*byte));
        }
        let groups =
            flags.as_chunks().0.iter().map(|group| u64::from_le_bytes(*group).wrapping_mul(GATHER) >> 56);
        let bits = groups.rev().fold(0, |bits, group| bits << 8 | group);
        [1, 2, 4, 8, SHORTEST - 16].iter().fold(bits, |bits, shift| bits & bits >> shift)
    };
    (from..bytes.len()).step_by(WINDOW - SHORTEST + 1).find_map(|offset| {
        let rest = &bytes[offset..];
        let starts = rest.first_chunk().map_or_else(
            || {
                let mut padded = [0; WINDOW];
                padded[..rest.len()].copy_from_slice(rest);
                starts_in(&padded)
            },
            starts_in,
        );
        (starts != 0).then(|| offset + starts.trailing_zeros() as usize)
    })
}

fn token_in_run(text: &str, start: usize, end: usize) -> Option<Secret> {
    const BLOB: usize = 64;
    let bytes = text.as_bytes();
    // Lower-case words joined by marks are by far the commonest long runs.
    let is_words = !bytes[start..end].iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    if is_words || span_back(text, start, BLOB, is_base64) == BLOB {
        return None;
    }
    let after_escape = match bytes[..start].last() {
        Some(b'\\') => start + 1,
        Some(b'%') => start + 2,
        _ => start,
    };
    (start..=(end - SHORTEST).min(start + LONGEST_LABEL))
        .filter(|&at| at == start || at == after_escape || !bytes[at - 1].is_ascii_alphanumeric())
        .find_map(|at| {
            let run = &text[at..end];
            let shapes = BY_FIRST_BYTE[usize::from(bytes[at])].iter().filter(|it| run.starts_with(it.prefix));
            // A name such as `pathlib.Path.read_text` is not worth the compiling of a pattern.
            shapes
                .filter(|it| !randomness::reads_as_words(&run[it.prefix.len()..]))
                .find_map(|it| it.at(text, at))
        })
        .or_else(|| telegram_token(text, start, end))
        .or_else(|| INFIXED.iter().find_map(|infixed| infixed.in_run(text, start, end)))
}

/// A bot's number, a colon, and the run from `start` to `end`.
fn telegram_token(text: &str, start: usize, end: usize) -> Option<Secret> {
    let run = text[start..end].trim_end_matches('.');
    let number = span_back(text, text[..start].strip_suffix(':')?.len(), 16, |byte| byte.is_ascii_digit());
    let fits = number >= 8 && run.starts_with("AA") && (34..=36).contains(&run.len());
    (fits && !randomness::is_made_up(run)).then(|| Secret {
        kind: "a Telegram bot token".into(),
        range: start..start + run.len(),
        evidence: Evidence::Shape,
    })
}

/// A format whose mark stands inside the token, at a fixed offset.
struct Infixed {
    kind: &'static str,
    offset: usize,
    mark: &'static str,
    lengths: std::ops::RangeInclusive<usize>,
}

const INFIXED: [Infixed; 3] = [
    Infixed { kind: "an Azure key", offset: 52, mark: "JQQJ99", lengths: 84..=88 },
    Infixed { kind: "a Terraform Cloud token", offset: 14, mark: ".atlasv1.", lengths: 80..=100 },
    Infixed { kind: "a Mailchimp API key", offset: 32, mark: "-us", lengths: 36..=37 },
];

impl Infixed {
    fn in_run(&self, text: &str, start: usize, end: usize) -> Option<Secret> {
        let run = text[start..end].trim_end_matches('.');
        let fits = self.lengths.contains(&run.len()) && run[self.offset..].starts_with(self.mark);
        (fits && !randomness::is_made_up(&run[..self.offset])).then(|| Secret {
            kind: self.kind.into(),
            range: start..start + run.len(),
            evidence: Evidence::Shape,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_found_at_any_offset_and_only_at_full_length() {
        for gap in 0..200 {
            let before: String = "abcdefghij_0.4-6789 ".chars().cycle().take(gap).chain(['"']).collect();
            let with = |length| format!("{before}{}", "Z".repeat(length));
            assert_eq!(next_run(with(SHORTEST).as_bytes(), 0), Some(gap + 1));
            assert_eq!(next_run(with(SHORTEST - 1).as_bytes(), 0), None);
        }
    }
}
