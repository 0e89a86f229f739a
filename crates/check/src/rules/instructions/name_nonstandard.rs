use skillquay_model::{Config, Place, Skill, paths};

use crate::rule::Findings;

rule! {
    /// Finds a `name` in `SKILL.md` that is missing, or is not 1 to 64 lower-case letters, digits and
    /// single hyphens.
    ///
    /// ## Why it matters
    /// The Agent Skills format asks for that form. Agents load other names, but uploads and discovery
    /// indexes refuse them.
    ///
    /// ## Example
    /// `name: PDF Tools`: write `pdf-tools`.
    "name-nonstandard", Warning, Waiver::Comment, Check::Skill(check)
}

const LONGEST: usize = 64;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(document) = skill.instructions.as_ref().filter(|it| it.front_matter.is_object()) else { return };
    let (message, name) = match document.front_matter["name"].as_str() {
        Some(name) if is_standard(name) => return,
        Some(name) => {
            (format!("the name `{name}` is not in the form that the Agent Skills format asks for"), name)
        }
        None if document.front_matter["name"].is_null() && skill.main_file == document.file => {
            ("the front matter has no `name`".to_owned(), paths::file_name(&skill.path))
        }
        None => return,
    };
    let words: Vec<_> =
        name.split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let help = match words.join("-").to_lowercase() {
        standard if is_standard(&standard) => format!("write `name: {standard}`"),
        _ => format!("use at most {LONGEST} lower-case letters, digits and single hyphens"),
    };
    findings.add(Place::value(&document.file, "/name"), message).help(help);
}

pub(super) fn is_standard(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() && !it.is_uppercase());
    name.chars().count() <= LONGEST && name.split('-').all(is_word)
}
