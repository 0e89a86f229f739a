use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a skill with no description.
    ///
    /// ## Why it matters
    /// A model chooses tools by their descriptions, and most agents skip a `SKILL.md` that has none.
    ///
    /// ## Example
    /// A handler with no doc comment and no manifest: say in one sentence what the caller gets.
    "description-missing", Error, Waiver::Config, Check::Skill(check)
}

/// After these the description may well be there, unread.
const CAUSES: [&str; 8] = [
    "manifest-invalid",
    "front-matter-missing",
    "linked-front-matter",
    "unreadable-file",
    "file-too-large",
    "syntax-error",
    "source-too-complex",
    "link-outside",
];

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    if !skill.spec.description.trim().is_empty() || skill.findings.iter().any(|it| CAUSES.contains(&it.rule))
    {
        return;
    }
    let remedy = match skill.spec.handler {
        Some(_) => "give the handler a doc comment, or add `description` to the manifest,",
        None => "add a `description`",
    };
    findings
        .add(skill.place(Field::Description), format!("`{}` has no description", skill.spec.name))
        .help(format!("{remedy} that says what the skill does and when to use it"));
}
