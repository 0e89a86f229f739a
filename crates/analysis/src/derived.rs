//! The `schema.json` that shows reviewers a derived contract.

use serde_json::json;
use skillquay_model::{Field, File, GENERATED_KEY, Role, Skill, paths};

const NAME: &str = "schema.json";

/// What `derive` writes for a skill. There is nothing to write where the contract is wholly declared
/// or cannot be derived, or where `schema.json` is the author's own.
pub fn derived_file(skill: &Skill) -> Option<File> {
    let is_derived = skill.signature.is_some()
        && [Field::Input, Field::Output].iter().any(|field| !skill.declared.contains_key(field));
    let in_folder =
        |file: &&File| paths::parent(&file.path) == skill.path && file.name().eq_ignore_ascii_case(NAME);
    let path = match skill.files.iter().find(in_folder) {
        Some(existing) if existing.role == Role::Companion => existing.path.clone(),
        None if is_derived => paths::join(&skill.path, NAME),
        _ => return None,
    };
    let content = json!({
        GENERATED_KEY: "skillquay derive: edit the handler, not this file",
        "input": skill.spec.input.as_ref()?,
        "output": skill.spec.output.as_ref()?,
    });
    let mut file = File::new(path, format!("{content:#}\n"));
    file.role = Role::Companion;
    Some(file)
}
