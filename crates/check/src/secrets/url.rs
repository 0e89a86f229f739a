//! Finds webhooks, and passwords inside URLs.

use std::ops::Range;

use super::assignment::is_secret;
use super::names::Meaning;
use super::providers::WEBHOOKS;
use super::{Evidence, Secret, is_word, randomness, span, span_back};

const LONGEST_AUTHORITY: usize = 512;
const GIT_HOSTS: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "dev.azure.com"];

/// The secret in the URL whose `://` is at `mark`.
pub(super) fn detect(text: &str, mark: Range<usize>) -> Option<Secret> {
    password(text, &mark).or_else(|| webhook(text, mark.end))
}

fn webhook(text: &str, host_start: usize) -> Option<Secret> {
    let host = &text[host_start..host_start + span(text, host_start, LONGEST_AUTHORITY, is_word)];
    let below_first_label = host.find('.').map(|dot| host_start + dot + 1);
    let mut starts = std::iter::once(host_start).chain(below_first_label);
    starts.find_map(|start| WEBHOOKS.iter().find_map(|shape| shape.at(text, start)))
}

fn password(text: &str, mark: &Range<usize>) -> Option<Secret> {
    let in_authority = |byte: u8| byte.is_ascii_graphic() && !b"/\"'`<>\\,)]".contains(&byte);
    let authority = &text[mark.end..mark.end + span(text, mark.end, LONGEST_AUTHORITY, in_authority)];
    let (account, host) = authority.rsplit_once('@')?;
    // Git's hosts take a token in place of the user's name.
    let token = account.trim_end_matches(":x-oauth-basic");
    if GIT_HOSTS.contains(&host) && is_secret(token, Meaning::Unsure) {
        let range = mark.end..mark.end + token.len();
        return Some(Secret { kind: "a token in a URL".into(), range, evidence: Evidence::Name });
    }
    let (user, password) = account.split_once(':')?;
    let is_reference = password.starts_with(['$', '%', '[', '*']) || password.contains(['{', '(']);
    if is_reference || password.len() < 8 || user.contains('?') || randomness::is_stock_password(password) {
        return None;
    }
    // A password that a person chose is a leak only where the host is a real one.
    let is_chosen = password.contains(|char: char| char.is_ascii_digit())
        && password.contains(|char: char| char.is_ascii_alphabetic())
        && !["pass", "test"].iter().any(|word| password.to_ascii_lowercase().contains(word))
        && !randomness::is_placeholder(password);
    if !(randomness::is_random(password) || is_chosen && is_real(host)) {
        return None;
    }
    let scheme = span_back(text, mark.start, 24, |byte| byte.is_ascii_alphanumeric() || byte == b'+');
    let start = mark.end + user.len() + 1;
    Some(Secret {
        kind: format!("a password in a `{}` URL", &text[mark.start - scheme..mark.end]).into(),
        range: start..start + password.len(),
        evidence: Evidence::Shape,
    })
}

fn is_real(host: &str) -> bool {
    let host = skillquay_model::host_of(host);
    let is_reserved = [".test", ".invalid", ".local", ".localhost"].iter().any(|end| host.ends_with(end));
    let is_local = host.starts_with("127.") || host == "0.0.0.0" || host == "host.docker.internal";
    host.contains('.') && !is_reserved && !is_local && !randomness::is_placeholder(&host)
}
