//! Finds private keys in PEM, OpenPGP and PuTTY form, however their lines are quoted or joined.

use std::ops::Range;

use super::{Evidence, Secret, is_base64, span, span_back};

/// The shortest real key, an Ed25519 one, has 64 characters.
const SHORTEST_LINE: usize = 60;
/// Room for headers such as `Proc-Type` before the first line of the key.
const LONGEST_HEADERS: usize = 200;
const LONGEST_KEY: usize = 16 * 1024;

/// The key whose opening line holds `label`.
pub(super) fn detect(text: &str, label: Range<usize>) -> Option<Secret> {
    let opening =
        label.start - span_back(text, label.start, 32, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let is_putty = text[label.clone()].ends_with(':');
    if !is_putty && !text[opening..].trim_start().starts_with("BEGIN") {
        return None;
    }
    let block = &text[label.end..text.floor_char_boundary(label.end + LONGEST_KEY)];
    let closing = block.find(if is_putty { "Private-MAC" } else { "--END" });
    let block = &block[..closing.unwrap_or(block.len())];
    let line_at = |start| span(block, start, LONGEST_KEY, |byte| is_base64(byte) || byte == b'=');
    let shortest = if is_putty { 40 } else { SHORTEST_LINE };
    let first = (0..block.len().min(LONGEST_HEADERS)).find(|start| line_at(*start) >= shortest)?;
    let line = &block[first..first + line_at(first)];
    // Documentation shows the first line of a key, which is much the same in all, and then dots.
    let rest = &block[first + line.len()..];
    let is_cut_short = rest.bytes().take(80).collect::<Vec<_>>().windows(3).any(|three| three == b"...");
    if is_cut_short || line.bytes().all(|byte| byte == line.as_bytes()[1] || byte == b'n') {
        return None;
    }
    // With no closing line, the key runs as far as its characters do.
    let in_key = |byte: u8| is_base64(byte) || byte.is_ascii_whitespace() || b"=\\".contains(&byte);
    let length =
        if closing.is_some() { block.len() - first } else { span(block, first, LONGEST_KEY, in_key) };
    let start =
        if is_putty { label.start } else { opening - span_back(text, opening, 5, |byte| byte == b'-') };
    let key = text[start..label.end + first + length].trim_end_matches('-').trim_end();
    Some(Secret { kind: "a private key".into(), range: start..start + key.len(), evidence: Evidence::Shape })
}
