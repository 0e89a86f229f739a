use skillquay_analysis::{derived_file, is_stale};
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

/// What should stand in place of a stale `schema.json`.
pub(crate) fn replacement(skill: &Skill) -> Option<File> {
    // Most skills have no generated file, and then there is no need to make the new one.
    skill
        .files
        .iter()
        .find(|file| file.role == Role::Companion && file.name().eq_ignore_ascii_case("schema.json"))?;
    derived_file(skill).filter(|fresh| skill.file(&fresh.path).is_some_and(|stored| is_stale(stored, fresh)))
}
