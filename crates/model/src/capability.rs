//! What a skill's code can do, and what its callers must hold.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One entry of a `scope`. `Env` and `Network` hold `*` where the name cannot be known.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Capability {
    Process,
    Eval,
    Native,
    FsRead,
    FsWrite,
    Env(String),
    Network(String),
    /// Any other entry, such as `location:read`: something the caller must hold.
    Permission(String),
}

impl Capability {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let (kind, name) =
            text.split_once(':').map_or((text, None), |(kind, name)| (kind, Some(name.trim())));
        match (kind.trim().to_ascii_lowercase().as_str(), name) {
            ("process", None) => Self::Process,
            ("eval", None) => Self::Eval,
            ("native", None) => Self::Native,
            ("fs", Some(mode)) if mode.eq_ignore_ascii_case("read") => Self::FsRead,
            ("fs", Some(mode)) if mode.eq_ignore_ascii_case("write") => Self::FsWrite,
            ("env", name) => Self::Env(name.unwrap_or("*").to_owned()),
            ("network", target) => Self::Network(host_of(target.unwrap_or("*"))),
            _ => Self::Permission(text.to_owned()),
        }
    }

    /// Whether this entry, in a scope or a policy, includes `other`.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Env(pattern), Self::Env(name)) => pattern == "*" || pattern == name,
            (Self::Network(pattern), Self::Network(host)) => host_matches(pattern, host),
            _ => self == other,
        }
    }

    pub fn is_permission(&self) -> bool {
        matches!(self, Self::Permission(_))
    }
}

/// The lower-case host of a URL or of `host[:port]`, or `*` if it is missing or holds a `${NAME}`.
pub fn host_of(target: &str) -> String {
    let rest = target.split_once("://").map_or(target, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = match host.find(']') {
        Some(end) => &host[..=end],
        None => host.split(':').next().unwrap_or_default(),
    };
    let host = host.trim().trim_end_matches('.');
    if host.is_empty() || host.contains(['$', '{']) { "*".to_owned() } else { host.to_lowercase() }
}

/// `*` matches every host, and `*.example.com` every host below `example.com`.
pub fn host_matches(pattern: &str, host: &str) -> bool {
    let (pattern, host) = (pattern.to_lowercase(), host.to_lowercase());
    match pattern.strip_prefix('*') {
        Some(suffix) => suffix.is_empty() || (suffix.starts_with('.') && host.ends_with(suffix)),
        None => pattern == host,
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Process => out.write_str("process"),
            Self::Eval => out.write_str("eval"),
            Self::Native => out.write_str("native"),
            Self::FsRead => out.write_str("fs:read"),
            Self::FsWrite => out.write_str("fs:write"),
            Self::Env(name) => write!(out, "env:{name}"),
            Self::Network(host) => write!(out, "network:{host}"),
            Self::Permission(name) => out.write_str(name),
        }
    }
}

impl From<String> for Capability {
    fn from(text: String) -> Self {
        Self::parse(&text)
    }
}

impl From<Capability> for String {
    fn from(capability: Capability) -> Self {
        capability.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_read_as_its_host() {
        let parsed = Capability::parse("Network:https://me:pw@API.example.com:8443/v1");
        assert_eq!(parsed.to_string(), "network:api.example.com");
        assert_eq!(host_of("https://${HOST}/x"), "*");
        assert_eq!(host_of("http://[::1]:80/"), "[::1]");
    }

    #[test]
    fn a_wildcard_covers_only_hosts_below_it() {
        let covers = |a, b| Capability::parse(a).covers(&Capability::parse(b));
        assert!(covers("network:*.example.com", "network:api.example.com"));
        assert!(!covers("network:*.example.com", "network:badexample.com"));
        assert!(!covers("network:*.example.com", "network:*"));
        assert!(!covers("location:read", "fs:read"));
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn an_entry_covers_itself(text in "(env|network|fs|x)?[:/@*.\\[\\]a天 ]{0,12}") {
            let parsed = Capability::parse(&text);
            assert!(parsed.covers(&parsed));
        }
    }
}
