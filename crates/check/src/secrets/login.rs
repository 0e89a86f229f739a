//! Finds a password that has no name beside it, and is known by its place in a command or a call.

use std::ops::Range;

use super::assignment::{self, is_quote, is_secret, value_at};
use super::names::Meaning;
use super::{Evidence, Secret, is_word, span, span_back};

const LONGEST_USER: usize = 80;
const LONGEST_COMMAND: usize = 200;

/// `curl -u user:password`.
pub(super) fn detect_user(text: &str, option: Range<usize>) -> Option<Secret> {
    let user = option.end + span(text, option.end, 1, is_quote);
    let colon = user + span(text, user, LONGEST_USER, |byte| is_word(byte) || byte == b'@');
    password_at(text, text[colon..].starts_with(':').then_some(colon + 1)?)
}

/// `mysql -ppassword`, `sshpass -p password` and `docker login -p password`.
pub(super) fn detect_option(text: &str, option: Range<usize>) -> Option<Secret> {
    let in_command = |byte: u8| byte.is_ascii() && !b"\n|;&".contains(&byte);
    let command =
        &text[option.start - span_back(text, option.start, LONGEST_COMMAND, in_command)..option.end];
    let gap = span(text, option.end, 1, |byte| byte == b' ');
    let programs: &[&str] =
        if gap == 0 { &["mysql", "mariadb", "sshpass "] } else { &["sshpass ", " login ", "mongo"] };
    // A file such as `mongo.yml` is no program.
    let runs = |program: &&str| command.split(program).skip(1).any(|rest| !rest.starts_with(['.', '/']));
    programs.iter().any(runs).then(|| password_at(text, option.end + gap))?
}

/// `IDENTIFIED BY 'password'`.
pub(super) fn detect_sql(text: &str, keywords: Range<usize>) -> Option<Secret> {
    password_at(text, keywords.end)
}

/// The second of two arguments: `auth=("user", "password")`. The first may be a token in its turn.
pub(super) fn detect_pair(text: &str, opening: Range<usize>) -> Option<Secret> {
    let comma =
        opening.end + span(text, opening.end, LONGEST_USER, |byte| byte.is_ascii() && !b",)".contains(&byte));
    let second = || {
        let start = comma + 1 + span(text, comma + 1, LONGEST_USER, |byte| byte.is_ascii_whitespace());
        is_quote(*text.as_bytes().get(start)?).then(|| password_at(text, start))?
    };
    let name = opening.start..opening.start + span(text, opening.start, opening.len(), is_word);
    // Other calls, such as `OAuth(` and `useAuth(`, take identifiers.
    let takes_password = &text[name.clone()] != "Auth"
        || ["Basic", "basic", "Digest", "Ntlm", "Proxy"].iter().any(|it| text[..name.start].ends_with(it));
    let password = (takes_password && text[comma..].starts_with(',')).then(second).flatten();
    password.filter(|it| !is_email(&text[it.range.clone()])).or_else(|| assignment::detect(text, name))
}

/// A test's helper may take the user second: `login(page, "qa7@corp.io")`.
fn is_email(value: &str) -> bool {
    let ending = value.split_once('@').and_then(|(_, domain)| domain.rsplit_once('.'));
    ending.is_some_and(|(_, ending)| ending.len() > 1 && ending.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Whether the text ends with the `login NAME` of a `.netrc` file.
pub(super) fn is_in_netrc(before: &str) -> bool {
    let entry = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_COMMAND))..];
    entry.split_ascii_whitespace().nth_back(1).is_some_and(|key| key == "login" || key == "machine")
}

fn password_at(text: &str, start: usize) -> Option<Secret> {
    let range = value_at(text, start + span(text, start, 1, is_quote), Meaning::Password)?;
    let is_password = is_secret(&text[range.clone()], Meaning::Password);
    is_password.then(|| Secret { kind: "a password".into(), range, evidence: Evidence::Name })
}
