use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a description of more than 1,024 characters.
    ///
    /// ## Why it matters
    /// That is the limit of the Agent Skills format and of some model APIs, and every request pays for the
    /// text.
    ///
    /// ## Example
    /// A description that lists every option: keep what the skill does and when to use it, and move the
    /// rest to the instructions.
    "description-long", Warning, Waiver::Comment, Check::Skill(check)
}

const MOST_CHARACTERS: usize = 1024;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let length = skill.spec.description.trim().chars().count();
    if length > MOST_CHARACTERS {
        let message = format!("the description has {length} characters, and the limit is {MOST_CHARACTERS}");
        findings
            .add(skill.place(Field::Description), message)
            .help("keep what the skill does and when to use it, and move the rest elsewhere");
    }
}
