//! Reads a file as text, whatever its encoding.

use std::borrow::Cow;

use skillquay_model::File;

/// How much of a file decides whether it is text, as in git.
const SAMPLE: usize = 8000;

/// The text of a file in UTF-8, UTF-16 or a legacy encoding, whose ASCII survives; `None` if it is binary.
pub(crate) fn text(file: &File) -> Option<Cow<'_, str>> {
    let bytes = file.bytes();
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Some(String::from_utf16_lossy(&units).into())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [b'\t'..=b'~', 0, b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, b'\t'..=b'~', 0, b'\t'..=b'~', 0, b'\t'..=b'~', ..] => utf16(bytes, u16::from_be_bytes),
        _ => file.text().map(Cow::Borrowed).or_else(|| {
            let is_binary = bytes[..bytes.len().min(SAMPLE)].contains(&0);
            (!is_binary).then(|| String::from_utf8_lossy(bytes))
        }),
    }
}
