//! A place that skills are deployed to.

use std::collections::BTreeMap;
use std::ops::Range;

use semver::VersionReq;
use serde::Deserialize;

use super::Limits;
use crate::Failure;

pub const LOCAL: &str = "local";
pub const PRODUCTION: &str = "production";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// One atomic batch, to a Skillquay router.
    #[default]
    Batch,
    /// One `POST /skill/register` for each skill.
    Register,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Environment {
    #[serde(skip)]
    pub name: String,
    /// Left out: an embedded SQLite registry.
    pub router: Option<String>,
    pub token: Option<String>,
    pub protocol: Protocol,
    /// Left out: the remote's `HEAD`, else `main`.
    pub branch: Option<String>,
    pub versions: Option<VersionReq>,
    /// `weather`, `weather@1` or `weather@1.2.3`.
    pub retire: Vec<String>,
    pub slack: Option<String>,
    /// Whether it takes the work tree as it stands, with no tags.
    pub preview: bool,
    /// By skill; `*` for all.
    pub limits: BTreeMap<String, Limits>,
}

/// Each `${NAME}` in `text`: its range and the name.
pub fn variables(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices("${").filter_map(|(start, _)| {
        let rest = &text[start + 2..];
        let length = rest.find(|char: char| !char.is_ascii_alphanumeric() && char != '_')?;
        (length > 0 && rest[length..].starts_with('}')).then(|| (start..start + length + 3, &rest[..length]))
    })
}

/// Fills in each `${NAME}`. A name that is unset or empty is an error.
pub fn expand(text: &str, lookup: impl Fn(&str) -> Option<String>) -> Result<String, Failure> {
    let (mut expanded, mut end) = (String::new(), 0);
    for (range, name) in variables(text) {
        let value = lookup(name).filter(|value| !value.trim().is_empty()).ok_or_else(|| {
            Failure::new(
                format!("the variable `{name}` is unset or empty"),
                format!("set `{name}` and try again"),
            )
        })?;
        expanded.extend([&text[end..range.start], value.trim()]);
        end = range.end;
    }
    Ok(expanded + &text[end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_variable_is_an_error() {
        let lookup = |name: &str| Some(if name == "HOST" { "h" } else { "" }.to_owned());
        assert_eq!(expand("https://${HOST}/$x${", lookup).unwrap(), "https://h/$x${");
        assert!(expand("${EMPTY}", lookup).unwrap_err().message.contains("`EMPTY`"));
    }
}
