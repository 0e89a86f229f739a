//! Tells generated values from those that a person typed.
//!
//! Entropy does this badly on short strings: `abcdef123456` has the most there can be. So the
//! tests here look for what people do: they repeat, count, and write words.

/// Words of placeholders. Each is too long to turn up in a random token by chance.
const PLACEHOLDERS: [&str; 19] = [
    "example",
    "sample",
    "placeholder",
    "changeme",
    "redacted",
    "replace",
    "dummy",
    "xxxxx",
    "your_",
    "your-",
    "_here",
    "-here",
    "deadbeef",
    "notreal",
    "abc123",
    "abcdef",
    "123456",
    // The starts of the UUIDs that documentation everywhere uses.
    "550e8400",
    "123e4567",
];

/// For each letter from `a` on, the letters that commonly follow it in English and in code.
const FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvy",
    "aeiloruy",
    "acehiklortu",
    "aeios",
    "acdeflmnprstvxy",
    "aeiloru",
    "aehinor",
    "aeiot",
    "acdefglmnoprstv",
    "eos",
    "ei",
    "adeilostuy",
    "abeiopuy",
    "acdefginostv",
    "cdfgklmnoprstuvw",
    "aeiloprtu",
    "u",
    "acdeimnorstuvy",
    "acehiopstuw",
    "aehiorstuy",
    "abcelmnprst",
    "aei",
    "aehio",
    "pt",
    "op",
    "e",
];

/// The percentage of neighbouring letters and digits that read as part of a word. It is near 17 in
/// a random token, and near 85 in a name.
fn word_share(value: &str) -> usize {
    let (mut pairs, mut natural) = (0, 0);
    for &[first, second] in value.as_bytes().array_windows() {
        if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() {
            continue;
        }
        pairs += 1;
        if first.is_ascii_alphabetic() && !(first.is_ascii_lowercase() && second.is_ascii_uppercase()) {
            let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
            natural += usize::from(followers.as_bytes().contains(&second.to_ascii_lowercase()));
        }
    }
    natural * 100 / usize::max(pairs, 1)
}

/// Whether the value repeats or counts: `xxxxxxxx`, `12345678`, `abc123def456`, `a1b2c3d4`.
fn is_patterned(value: &str) -> bool {
    const TELLING_RUN: usize = 8;
    let symbols: Vec<u8> = value.to_ascii_lowercase().bytes().filter(u8::is_ascii_alphanumeric).collect();
    (1..=4).any(|distance| {
        let (mut steps, mut run, mut longest) = (0, 0, 0);
        for (before, symbol) in symbols.iter().zip(symbols.iter().skip(distance)) {
            let follows = symbol == before || *symbol == before + 1;
            steps += usize::from(follows);
            run = if follows { run + 1 } else { 0 };
            longest = longest.max(run);
        }
        steps * 20 > symbols.len() * 11 || (distance == 1 && longest >= TELLING_RUN)
    })
}

pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|word| lower.contains(word)) || value.contains("...") || is_patterned(value)
}

pub(super) fn reads_as_words(value: &str) -> bool {
    word_share(value) >= 65
}

/// Whether something in a provider's exact shape is nevertheless no real token.
pub(super) fn is_made_up(value: &str) -> bool {
    reads_as_words(value) || is_placeholder(value)
}

/// Whether a value with no known shape looks generated.
pub(super) fn is_random(value: &str) -> bool {
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let kinds = kinds.iter().filter(|is_kind| value.as_bytes().iter().any(is_kind)).count();
    // A short value gives less to judge by, so it must be the more clearly random.
    let (least_kinds, word_limit) = if value.len() < 16 { (3, 34) } else { (2, 55) };
    kinds >= least_kinds
        && word_share(value) < word_limit
        && !is_phrase(value)
        && !names_itself(value)
        && !is_placeholder(value)
}

/// Whether the value is the name of a type or of a mock, whose digits hide that: `Ed25519PrivateKey`.
fn names_itself(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ["private", "public", "token", "secret"].iter().any(|word| lower.contains(word)) || value.ends_with("Key")
}

/// Whether the value is words and numbers joined by marks, such as `gpt-4o-2024-08-06`, which are
/// too short for their letters to tell.
fn is_phrase(value: &str) -> bool {
    value.split(|char: char| !char.is_ascii_alphanumeric()).all(|part| {
        let is_one_case = part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
            || part.bytes().all(|byte| byte.is_ascii_uppercase());
        part.len() <= 3 || (part.len() <= 12 && is_one_case) || part.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// Whether a password that a person chose spells out that it is one: `MyP@ssw0rd1`.
pub(super) fn is_stock_password(value: &str) -> bool {
    let plain = |char| match char {
        '@' | '4' => 'a',
        '$' | '5' => 's',
        '0' => 'o',
        '3' => 'e',
        other => char::to_ascii_lowercase(&other),
    };
    let plain: String = value.chars().map(plain).collect();
    ["passw", "secret", "secure", "strong", "admin", "postgres"].iter().any(|word| plain.contains(word))
}
