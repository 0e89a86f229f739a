use skillquay_model::{Config, Skill};

use super::unseen;
use crate::rule::Findings;

rule! {
    /// Finds Unicode that hides or reorders text in instructions and descriptions: tag characters,
    /// direction overrides, and long runs of invisible characters.
    ///
    /// ## Why it matters
    /// A model reads what a reviewer cannot see, so this is how instructions are smuggled into a skill.
    /// Emoji, flags and right-to-left languages are left alone.
    ///
    /// ## Example
    /// A sentence spelled in tag characters (U+E0020 to U+E007E) after a full stop: delete it, and find out
    /// who added it.
    "hidden-text", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    for (place, run) in unseen::in_skill(skill).into_iter().filter(|(_, run)| run.is_deceptive) {
        let message = match run.spelled() {
            Some(text) => format!("invisible characters spell `{text}`"),
            None => format!("{} can hide or reorder text here", run.described()),
        };
        findings
            .add(place, message)
            .help("delete them; a model reads them, and a reviewer does not see them");
    }
}
