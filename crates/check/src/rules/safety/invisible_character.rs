use skillquay_model::{Config, Skill};

use super::unseen;
use crate::rule::Findings;

rule! {
    /// Finds a stray invisible character in instructions and descriptions, such as a zero-width space.
    ///
    /// ## Why it matters
    /// It is mostly left by copying and pasting. A model reads it, and a command or name that holds it
    /// fails. Emoji, and scripts that need joiners or direction marks, are left alone.
    ///
    /// ## Example
    /// U+200B inside `npm install`: delete it.
    "invisible-character", Warning, Waiver::Comment, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    for (place, run) in unseen::in_skill(skill).into_iter().filter(|(_, run)| !run.is_deceptive) {
        findings.add(place, format!("the text holds {}", run.described())).help("delete what cannot be seen");
    }
}
