use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a callable skill whose name does not match `[A-Za-z_][A-Za-z0-9_.-]{0,63}`.
    ///
    /// ## Why it matters
    /// Model APIs refuse such a tool, and with it the whole request.
    ///
    /// ## Example
    /// `name: web/search`: write `web_search`.
    "name-format", Error, Waiver::Never, Check::Skill(check)
}

const LONGEST: usize = 64;

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let name = &skill.spec.name;
    let is_allowed = |char: char| char.is_ascii_alphanumeric() || "_.-".contains(char);
    let fault = if !skill.spec.is_callable() {
        return;
    } else if let Some(char) = name.chars().find(|char| !is_allowed(*char)) {
        format!("holds `{char}`")
    } else if !name.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_') {
        "does not start with a letter or `_`".to_owned()
    } else if name.len() > LONGEST {
        format!("has {} characters", name.len())
    } else {
        return;
    };
    findings
        .add(skill.place(Field::Name), format!("the name `{name}` {fault}, so models cannot call it"))
        .help(format!(
            "set `name` in the manifest to at most {LONGEST} ASCII letters, digits, `_`, `.` and `-`"
        ));
}
