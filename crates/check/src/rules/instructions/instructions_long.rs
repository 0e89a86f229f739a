use skillquay_model::{Config, Place, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a `SKILL.md` of more than 500 lines.
    ///
    /// ## Why it matters
    /// An agent reads the whole file each time it uses the skill, and the Agent Skills format advises this
    /// limit.
    ///
    /// ## Example
    /// A full API reference in `SKILL.md`: move it to `references/api.md`, and link to it.
    "instructions-long", Off, Waiver::Comment, Check::Skill(check)
}

const MOST_LINES: usize = 500;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(file) = skill.instructions.as_ref().and_then(|document| skill.file(&document.file)) else {
        return;
    };
    let lines = file.text().unwrap_or_default().lines().count();
    if lines > MOST_LINES {
        findings
            .add(
                Place::file(&file.path),
                format!("the instructions have {lines} lines, and {MOST_LINES} are advised"),
            )
            .help("move details to files under `references/`, and link to them");
    }
}
