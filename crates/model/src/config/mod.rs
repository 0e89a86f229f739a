//! `deploy.yaml`. Values keep their `${NAME}` until a command needs them.

mod environment;
mod limits;

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

pub use self::environment::{Environment, LOCAL, PRODUCTION, Protocol, expand, variables};
pub use self::limits::{Breaker, Limits, Period, Rate};
use crate::{Failure, Severity};

pub const FILE: &str = "deploy.yaml";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The folders to search; empty for the whole repository.
    pub skills: Vec<String>,
    pub exclude: Vec<String>,
    /// The folders that handlers may import from.
    pub shared: Vec<String>,
    #[serde(deserialize_with = "section")]
    pub policy: Policy,
    pub tag: Option<String>,
    pub units: Units,
    /// The name under which this repository owns its skills in a registry.
    pub source: Option<String>,
    /// By language; empty for every language, under `.skillquay/sdk/`.
    #[serde(deserialize_with = "sections")]
    pub codegen: BTreeMap<String, Target>,
    #[serde(deserialize_with = "sections")]
    pub environments: BTreeMap<String, Environment>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Units {
    #[default]
    Skills,
    Plugins,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// Capabilities or module names that a callable skill may not use.
    pub forbid: Vec<String>,
    /// The same for instruction skills.
    pub forbid_in_scripts: Vec<String>,
    /// Exemptions from the two lists, by skill.
    #[serde(deserialize_with = "section")]
    pub allow: BTreeMap<String, Vec<String>>,
    /// Where callable skills may connect; `None` for anywhere.
    pub hosts: Option<Vec<String>>,
    #[serde(deserialize_with = "section")]
    pub rules: BTreeMap<String, Severity>,
    /// Severities for single skills, by name or path. They take precedence over `rules`.
    #[serde(deserialize_with = "section")]
    pub skill_rules: BTreeMap<String, BTreeMap<String, Severity>>,
    /// The limit of the `too-many-params` rule.
    pub max_params: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            forbid: ["process", "eval", "native"].map(String::from).into(),
            forbid_in_scripts: Vec::new(),
            allow: BTreeMap::new(),
            hosts: None,
            rules: BTreeMap::new(),
            skill_rules: BTreeMap::new(),
            max_params: 20,
        }
    }
}

/// One SDK or export.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Target {
    pub out: Option<String>,
    pub package: Option<String>,
    /// The path that clients call, with `{name}` and `{major}`; by default the router's.
    pub call_path: Option<String>,
}

/// A key with nothing under it, as when its lines are commented out, has its defaults.
fn section<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn sections<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    let named: BTreeMap<String, Option<T>> = section(deserializer)?;
    Ok(named.into_iter().map(|(name, settings)| (name, settings.unwrap_or_default())).collect())
}

impl Config {
    pub fn tag_pattern(&self) -> &str {
        self.tag.as_deref().unwrap_or("{name}@{version}")
    }

    /// `local` and `production` exist without being configured, each over an embedded registry.
    pub fn environment(&self, name: &str) -> Result<Environment, Failure> {
        let builtin = (name == LOCAL || name == PRODUCTION).then(Environment::default);
        let found = self.environments.get(name).cloned().or(builtin).ok_or_else(|| {
            let mut known: Vec<_> = self.environments.keys().map(String::as_str).collect();
            known.extend([LOCAL, PRODUCTION].iter().filter(|name| !self.environments.contains_key(**name)));
            let help = format!("use one of `{}`, or add it to `environments` in {FILE}", known.join("`, `"));
            Failure::new(format!("there is no environment `{name}`"), help)
        })?;
        Ok(Environment { name: name.to_owned(), preview: found.preview || name == LOCAL, ..found })
    }
}
