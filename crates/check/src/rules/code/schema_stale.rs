use serde_json::Value;
use skillquay_analysis::derived_file;
use skillquay_model::{Config, File, Place, Role, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a generated `schema.json` that no longer matches the handler's signature.
    ///
    /// ## Why it matters
    /// Reviewers read that file to see the contract. A missing one is fine; a wrong one misleads.
    ///
    /// ## Example
    /// A parameter was added after `skillquay derive` ran: run `skillquay check --fix`.
    "schema-stale", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    if let Some(fresh) = replacement(skill) {
        findings
            .add(Place::file(fresh.path), "`schema.json` no longer matches the handler's signature")
            .help("run `skillquay check --fix`, and commit the file");
    }
}

/// What should stand in place of a stale `schema.json`. Values are compared, so a formatter may restyle it.
pub(crate) fn replacement(skill: &Skill) -> Option<File> {
    let stored = skill.own_file("schema.json").filter(|file| file.role == Role::Companion)?;
    let fresh = derived_file(skill)?;
    let value = |file: &File| serde_json::from_str::<Value>(file.text()?).ok();
    (stored.bytes() != fresh.bytes() && value(stored) != value(&fresh)).then_some(fresh)
}
