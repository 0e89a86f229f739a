use skillquay_model::{Config, Place, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a `compatibility` field of more than 500 characters.
    ///
    /// ## Why it matters
    /// That is the limit of the Agent Skills format, and strict clients refuse the skill.
    ///
    /// ## Example
    /// Installation steps under `compatibility`: keep `Needs git and Python 3.11`, and move the steps to
    /// the instructions.
    "compatibility-long", Warning, Waiver::Comment, Check::Skill(check)
}

const MOST_CHARACTERS: usize = 500;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(document) = &skill.instructions else { return };
    let length =
        document.front_matter["compatibility"].as_str().map_or(0, |text| text.trim().chars().count());
    if length > MOST_CHARACTERS {
        let message = format!("`compatibility` has {length} characters, and the limit is {MOST_CHARACTERS}");
        findings
            .add(Place::value(&document.file, "/compatibility"), message)
            .help("move the details to the instructions");
    }
}
