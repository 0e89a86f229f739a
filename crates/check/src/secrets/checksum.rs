//! Tokens that carry their own proof.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::Value;

use super::Evidence;

const BASE36: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyz";
pub(super) const BASE62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Whether `text` ends in `width` digits that spell the CRC-32 of the rest.
fn ends_in_checksum(text: &str, width: usize, alphabet: &[u8]) -> Evidence {
    let (body, digits) = text.split_at(text.len() - width);
    let number = digits.bytes().try_fold(0, |number, digit| {
        let value = alphabet.iter().position(|known| *known == digit)?;
        Some(number * alphabet.len() as u64 + value as u64)
    });
    if number == Some(crc32fast::hash(body.as_bytes()).into()) { Evidence::Shape } else { Evidence::Doubtful }
}

/// GitHub's layout, which npm shares: a prefix, 30 characters and their checksum.
pub(super) fn github(token: &str) -> Option<Evidence> {
    Some(ends_in_checksum(token.split_once('_')?.1, 6, BASE62))
}

/// Only GitLab's newer tokens, those with a dot, have a checksum.
pub(super) fn gitlab(token: &str) -> Option<Evidence> {
    Some(if token.contains('.') { ends_in_checksum(token, 7, BASE36) } else { Evidence::Shape })
}

/// A JSON Web Token is a secret unless its claims are those of a tutorial or of a public client.
pub(super) fn web_token(token: &str) -> Option<Evidence> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let harmless = [("sub", "1234567890"), ("name", "John Doe"), ("role", "anon"), ("iss", "supabase-demo")];
    (!harmless.iter().any(|(claim, value)| claims[claim] == *value)).then_some(Evidence::Shape)
}
