use skillquay_model::{Config, Place, Skill, paths};
use unicode_normalization::UnicodeNormalization;

use super::name_nonstandard::is_standard;
use crate::rule::Findings;

rule! {
    /// Finds a `name` in `SKILL.md` that differs from the name of its folder.
    ///
    /// ## Why it matters
    /// The Agent Skills format asks that they be equal. Some agents go by one and some by the other.
    ///
    /// ## Example
    /// `name: pdf` in `skills/pdf-tools/`: rename the folder or the skill.
    "name-mismatch", Warning, Waiver::Comment, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(document) = &skill.instructions else { return };
    // A name in the wrong form has its own finding, and a repository may be cloned under any name.
    let Some(name) = document.front_matter["name"].as_str().filter(|name| is_standard(name)) else { return };
    let folder = paths::file_name(&skill.path);
    if !folder.is_empty() && name != folder && !name.nfkc().eq(folder.nfkc()) {
        findings
            .add(
                Place::value(&document.file, "/name"),
                format!("the name `{name}` is not that of its folder, `{folder}`"),
            )
            .help("rename the folder or the skill");
    }
}
