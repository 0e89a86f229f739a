//! Every rule, one to a file. To add one, write its file and name it in its group's `rules!`.

pub(crate) mod code;
mod contract;
mod instructions;
mod loading;
mod manifest;
mod policy;
pub(crate) mod safety;
mod settings;
mod versions;

use skillquay_model::text::near_miss;
use skillquay_model::{Failure, Severity};

use crate::rule::Rule;

/// With their headings in the documentation.
pub(crate) const GROUPS: [(&str, &[Rule]); 9] = [
    ("Loading", loading::RULES),
    ("Names, descriptions and triggers", manifest::RULES),
    ("SKILL.md", instructions::RULES),
    ("Contracts", contract::RULES),
    ("Code", code::RULES),
    ("Policy", policy::RULES),
    ("Secrets and hidden text", safety::RULES),
    ("Versions", versions::RULES),
    ("Settings", settings::RULES),
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| *rules)
}

/// The severity of a rule where `deploy.yaml` sets none.
pub fn default_severity(name: &str) -> Option<Severity> {
    find(name).ok().map(|rule| rule.severity)
}

pub(crate) fn find(name: &str) -> Result<&'static Rule, Failure> {
    all().find(|rule| rule.name == name).ok_or_else(|| {
        let help = match near_miss(name, all().map(|rule| rule.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "run `skillquay explain` to list the rules".to_owned(),
        };
        Failure::new(format!("there is no rule `{name}`"), help)
    })
}
