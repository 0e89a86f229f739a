//! The `schema.json` that shows reviewers a derived contract.

use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;
use skillquay_model::{Field, File, GENERATED_KEY, Role, Skill, paths};

use crate::Project;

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

/// Whether `existing` says something else than `derived`. Layout and line endings make no difference.
pub fn is_stale(existing: &File, derived: &File) -> bool {
    let contract = |file| {
        skillquay_repo::parse(file).ok().map(|mut value| (value["input"].take(), value["output"].take()))
    };
    existing.bytes() != derived.bytes() && contract(existing) != contract(derived)
}

pub struct Derived {
    pub written: Vec<String>,
    /// The number of files that were right already.
    pub fresh: usize,
}

/// Writes each `schema.json` that is missing or stale.
pub fn write_derived(project: &Project) -> Result<Derived> {
    let write = |(skill, file): (&Skill, File)| {
        if skill.file(&file.path).is_some_and(|existing| !is_stale(existing, &file)) {
            return Ok(None);
        }
        project.snapshot.write(&file.path, file.bytes()).map(|()| Some(file.path))
    };
    let derived = project.skills.par_iter().filter_map(|skill| Some((skill, derived_file(skill)?)));
    let outcomes: Vec<_> = derived.map(write).collect::<Result<_>>()?;
    let fresh = outcomes.iter().filter(|outcome| outcome.is_none()).count();
    Ok(Derived { written: outcomes.into_iter().flatten().collect(), fresh })
}
