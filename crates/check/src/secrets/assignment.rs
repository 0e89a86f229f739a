//! Finds a random value that is given to a name like `api_key`, in any syntax.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::names::{self, Meaning};
use super::{Evidence, Secret, is_word, randomness, span, span_back};

const LONGEST_NAME: usize = 64;
const LONGEST_GAP: usize = 120;
const LONGEST_PROPERTY: usize = 1024;
const LONGEST_VALUE: usize = 2048;
const LONGEST_PASSWORD: usize = 128;
const SHORTEST_VALUE: usize = 10;

/// The commands after which a space alone separates a name from its value.
const SETTERS: [&str; 5] = ["ENV ", "set ", "setx ", "set -x ", "set -gx "];

/// Starts of values that are random but public: hashes, and keys made for browsers. Web tokens
/// and Stripe's test keys are left to their shapes, which can tell the samples.
const NOT_SECRET: [&str; 15] = [
    "sha1",
    "sha256",
    "sha384",
    "sha512",
    "md5",
    "pk_",
    "pk.",
    "pk-",
    "phc_",
    "sqpk_",
    "sb_publishable_",
    "eyJ",
    "sk_test_",
    "arn:",
    "urn:",
];

/// The secret given to the name that holds `keyword`.
pub(super) fn detect(text: &str, keyword: Range<usize>) -> Option<Secret> {
    let keyword_end = keyword.end - usize::from(text[keyword.clone()].ends_with('='));
    let start = keyword.start - span_back(text, keyword.start, LONGEST_NAME, is_word);
    let end = keyword_end + span(text, keyword_end, LONGEST_NAME, is_word);
    let (before, name) = (&text[..start], &text[start..end]);
    // The last part of a path names a file or a package, and what follows is its hash.
    if before.ends_with('/') && !before.ends_with("//") {
        return None;
    }
    // Inside a blob there are no names, and reading on from each would take long.
    if span_back(text, start, LONGEST_PASSWORD, is_in_token) == LONGEST_PASSWORD {
        return None;
    }
    let is_flag = name.starts_with("--")
        || name == "_authToken"
        || follows_setter(before)
        || (name == "password" && super::login::is_in_netrc(before));
    let value_start = value_after(text, end, is_flag)?;
    if span(text, value_start, SHORTEST_VALUE, |byte| byte.is_ascii_graphic()) < SHORTEST_VALUE {
        return None;
    }
    let meaning = names::meaning(name, before)?;
    named(text, name, value_at(text, value_start, meaning)?, meaning)
}

/// The credential after `Bearer` or `Basic`.
pub(super) fn detect_header(text: &str, scheme: Range<usize>) -> Option<Secret> {
    let range = value_at(text, scheme.end, Meaning::Token)?;
    let value = &text[range.clone()];
    let (kind, is_secret) = if &text[scheme] == "Basic " {
        let pair = String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok()?;
        ("a password in a `Basic` header", is_secret(pair.split_once(':')?.1, Meaning::Password))
    } else {
        ("a bearer token", is_secret(value, Meaning::Token))
    };
    is_secret.then(|| Secret { kind: kind.into(), range, evidence: Evidence::Name })
}

/// The `default` of a schema's property, whose name may stand some lines above it.
pub(super) fn detect_default(text: &str, key: Range<usize>) -> Option<Secret> {
    let start = key.end + span(text, key.end, 4, |byte| byte == b' ' || is_quote(byte));
    if span(text, start, SHORTEST_VALUE, |byte| byte.is_ascii_graphic()) < SHORTEST_VALUE {
        return None;
    }
    let before = &text[text.ceil_char_boundary(key.start.saturating_sub(LONGEST_PROPERTY))..key.start];
    let mut lines = before.rsplit('\n');
    let own = lines.next()?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let heading = match own.rsplit_once('{') {
        Some((heading, _)) => heading,
        None => lines.find(|line| !line.trim().is_empty() && indent(line) < indent(own))?,
    };
    let name = heading.rsplit(|char| !u8::try_from(char).is_ok_and(is_word)).find(|word| !word.is_empty())?;
    let meaning = names::meaning(name, "")?;
    named(text, name, value_at(text, start, meaning)?, meaning)
}

fn named(text: &str, name: &str, range: Range<usize>, meaning: Meaning) -> Option<Secret> {
    let kind = format!("a secret given to `{}`", name.trim_start_matches('.')).into();
    is_secret(&text[range.clone()], meaning).then_some(Secret { kind, range, evidence: Evidence::Name })
}

/// Skips what stands between a name and its value: `": "`, `: &str = "`, `", "`, ` ?? "`, or a
/// line break and `value:`. There is no answer if that is not an assignment.
fn value_after(text: &str, name_end: usize, is_flag: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut assigns, mut on_later_line, mut continues) = (is_flag, false, false);
    let mut at = name_end;
    loop {
        let byte = *bytes.get(at).filter(|_| at - name_end < LONGEST_GAP)?;
        let is_quoted = at > name_end + 1 && is_quote(bytes[at - 1]);
        let mut length = 1;
        match byte {
            b':' if bytes.get(at + 1) == Some(&b'-') => (assigns, length) = (true, 2),
            b'=' | b':' => assigns = true,
            b'|' | b'>' => (assigns, continues) = (true, true),
            b'\n' => on_later_line = true,
            b' ' | b'\t' | b'\r' | b'\\' | b',' | b'(' | b')' | b'[' | b']' | b'&' | b'?' | b'*' => {}
            b'{' if bytes[at - 1] != b'{' && !is_quoted => {}
            _ if is_quote(byte) => {}
            _ if bytes[at..].starts_with("：".as_bytes()) => (assigns, length) = (true, "：".len()),
            _ => {
                length = span(text, at, 16, is_word);
                let stands_alone = bytes.get(at + length).is_some_and(|next| !b"+/@%*!#".contains(next));
                match if stands_alone { &text[at..at + length] } else { "" } {
                    "value" | "default" | "const" | "Value" => (assigns, continues) = (true, true),
                    "is" | "or" | "Token" | "token" | "ApiKey" | "Api-Key" | "Key" | "Bot"
                        if bytes.get(at + length) == Some(&b' ') => {}
                    "str" | "string" | "String" | "type" | "static" | "Optional" | "None" | "SecretStr"
                    | "Final" | "Field" | "from" | "b" | "r" | "-" => {}
                    _ => {
                        let gap = &text[name_end..at];
                        // After a comma comes the next item of a list, unless this is `getenv("NAME", "…")`.
                        let is_argument =
                            || gap.starts_with(['"', '\'']) && is_first_argument(text, name_end);
                        let is_next_item = gap.contains(',') && !continues && !is_argument();
                        let is_next_line = on_later_line && !continues && !is_quoted;
                        return ((assigns || is_quoted) && !is_next_item && !is_next_line).then_some(at);
                    }
                }
            }
        }
        at += length;
    }
}

fn is_first_argument(text: &str, name_end: usize) -> bool {
    let start = name_end - span_back(text, name_end, 2 * LONGEST_NAME, is_word);
    text[..start].trim_end_matches(['"', '\'']).trim_end().ends_with('(')
}

/// The command must be a word of its own, which it is not in `dataset key` or `reset token`.
fn follows_setter(before: &str) -> bool {
    let mut rests = SETTERS.iter().filter_map(|setter| before.strip_suffix(setter));
    rests.any(|rest| !rest.ends_with(char::is_alphanumeric))
}

fn is_in_token(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'+' | b'/' | b'=' | b'~' | b':' | b'%')
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// The literal that starts at `start`. There is none if it is code, or part of a longer string.
pub(super) fn value_at(text: &str, start: usize, meaning: Meaning) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let quote = Some(bytes[start - 1]).filter(|byte| is_quote(*byte));
    let longest = if meaning == Meaning::Password { LONGEST_PASSWORD } else { LONGEST_VALUE };
    let length = span(text, start, longest, |byte| match (meaning, quote) {
        (Meaning::Password, Some(quote)) => byte.is_ascii_graphic() && byte != quote && byte != b'\\',
        (Meaning::Password, None) => is_word(byte) || b"+/=~!@#$%^*?".contains(&byte),
        _ => is_in_token(byte),
    });
    let is_whole = match (bytes.get(start + length), quote) {
        (Some(next), Some(quote)) => *next == quote || *next == b'\\',
        (Some(next), None) => !b"([{$*".contains(next) && !text[start + length..].starts_with('…'),
        (None, _) => true,
    };
    let value = &text[start..start + length];
    let value = if quote.is_some() || value.ends_with("..") { value } else { value.trim_end_matches('.') };
    (is_whole && length < longest).then_some(start..start + value.len())
}

pub(super) fn is_secret(value: &str, meaning: Meaning) -> bool {
    let is_uuid = value.len() == 36 && value.matches('-').count() == 4;
    let is_address = value.starts_with("0x") && value.len() == 42;
    let fits = match meaning {
        Meaning::Password => {
            let is_reference = ["${", "{{", "$(", "%("].iter().any(|mark| value.contains(mark));
            let is_reference = is_reference || value.starts_with(['$', '<']);
            value.len() >= SHORTEST_VALUE && !is_reference && !randomness::is_stock_password(value)
        }
        Meaning::Token => value.len() >= 16 && !value.trim_end_matches('=').contains('='),
        Meaning::Unsure => value.len() >= 24 && !is_uuid && !value.trim_end_matches('=').contains(['=', ':']),
    };
    let is_public =
        is_address || value.contains("://") || NOT_SECRET.iter().any(|start| value.starts_with(start));
    fits && !is_public && randomness::is_random(value)
}
