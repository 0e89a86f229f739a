//! What a name says about the value that is given to it.

use skillquay_model::text::lists;

/// Every name of a secret holds one of these.
pub(super) const KEYWORDS: &[&str] = &[
    "key",
    "Key",
    "KEY",
    "token",
    "Token",
    "TOKEN",
    "secret",
    "Secret",
    "SECRET",
    "pass",
    "Pass",
    "PASS",
    "pwd",
    "Pwd",
    "PWD",
    "credential",
    "Credential",
    "CREDENTIAL",
    "auth",
    "Auth",
    "AUTH",
    "_PAT",
    "_SK",
    "sig=",
    "appid=",
    "密钥",
    "秘钥",
    "密码",
    "令牌",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// May be short, and hold any punctuation.
    Password,
    Token,
    /// Often a secret and often an identifier, so its value must be long and no UUID.
    Unsure,
}

/// Words that may follow the telling one: `API_KEY_PROD`.
const QUALIFIERS: &str = "prod production staging dev test live value str string b base hex v default old \
                          new primary secondary backup fallback raw";
/// The words before `key` that make it a secret.
const SECRET_KEYS: &str = "api secret access private app application auth signing sign encryption encrypt \
                           master license subscription account service admin client consumer shared hmac jwt \
                           aes role server webhook deploy developer";
/// The words before `key` or `token` that make it an identifier, or public.
const IDENTIFIERS: &str = "pub publishable anon site host cache idempotency partition primary foreign \
                           sort row object storage file node item record doc document sheet folder wiki \
                           spreadsheet image media project issue translation message dedup routing unique \
                           lookup hash gpg pgp verify verification instrumentation page next continuation \
                           sync cursor resume delta change csrf xsrf cancel cancellation request lock task \
                           websocket parent obj block component style search contract mint base quote input output";

/// The lower-case words of a name in any of the usual styles, without its digits.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut follows_lower = false;
    for char in name.chars() {
        if follows_lower && char.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if char.is_ascii_alphabetic() { char.to_ascii_lowercase() } else { ' ' });
        follows_lower = char.is_ascii_lowercase();
    }
    spaced.split_ascii_whitespace().map(str::to_owned).collect()
}

/// Only a name's last word counts: `TOKEN_URL` and `api_key_id` hold no secret.
/// `before` is the text up to the name, for `API key: …` and for `?key=…`.
pub(super) fn meaning(name: &str, before: &str) -> Option<Meaning> {
    if !name.is_ascii() {
        return Some(if name.contains("密码") { Meaning::Password } else { Meaning::Token });
    }
    let words = words(name);
    if words.iter().any(|word| word == "public") {
        return None;
    }
    let mut words = words.iter().rev().map(String::as_str).skip_while(|word| lists(QUALIFIERS, word));
    let last = words.next()?;
    let previous = words.next().map(str::to_owned).or_else(|| {
        let word = before.strip_suffix(' ')?.rsplit(|char: char| !char.is_ascii_alphabetic()).next()?;
        lists(SECRET_KEYS, &word.to_ascii_lowercase()).then(|| word.to_ascii_lowercase())
    });
    let stem = |ending| {
        let stem = last.strip_suffix(ending)?;
        Some(if stem.is_empty() { previous.as_deref().unwrap_or_default() } else { stem })
    };
    let in_query = before.ends_with(['?', '&']);
    if last == "pass" || ["password", "passwd", "passphrase", "pwd"].iter().any(|end| last.ends_with(end)) {
        Some(Meaning::Password)
    } else if last.ends_with("secret") || lists("credential credentials authorization", last) {
        Some(Meaning::Token)
    } else if let Some(stem) = stem("token") {
        (!lists(IDENTIFIERS, stem)).then_some(if stem.is_empty() { Meaning::Unsure } else { Meaning::Token })
    } else if let Some(stem) = stem("key") {
        if lists(SECRET_KEYS, stem) {
            return Some(Meaning::Token);
        }
        // A bare `key` is what every map has.
        (!lists(IDENTIFIERS, stem) && (in_query || !stem.is_empty())).then_some(Meaning::Unsure)
    } else {
        (lists("auth pat sk", last) || (lists("sig appid", last) && in_query)).then_some(Meaning::Unsure)
    }
}
