use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a description of fewer than 20 bytes of UTF-8.
    ///
    /// ## Why it matters
    /// It gives a model too little to choose by. Bytes are counted so that a short Chinese sentence passes.
    ///
    /// ## Example
    /// `Gets weather`: write `Gives the forecast for a city, up to seven days ahead`.
    "description-short", Warning, Waiver::Comment, Check::Skill(check)
}

const FEWEST_BYTES: usize = 20;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let description = skill.spec.description.trim();
    if (1..FEWEST_BYTES).contains(&description.len()) {
        findings
            .add(skill.place(Field::Description), format!("the description `{description}` says too little"))
            .help("say what the skill does and when to use it");
    }
}
