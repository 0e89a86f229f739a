//! Keeps a secret that stands in a contract or a description out of generated files.

use rayon::prelude::*;
use serde_json::Value;
use skillquay_analysis::Project;
use skillquay_model::{Role, Skill, Spec};

use crate::diagnose::Diagnoser;
use crate::rule::Findings;
use crate::rules::safety::secret;
use crate::source::Source;

/// For each skill that is callable and has a `secret` finding, its spec without the secret.
pub fn redacted_specs(project: &Project) -> Vec<Option<Box<Spec>>> {
    project.skills.par_iter().map(|skill| redacted(project, skill)).collect()
}

fn redacted(project: &Project, skill: &Skill) -> Option<Box<Spec>> {
    // A value may be known for a secret only by the name that it has in its file.
    let mut findings = Findings::default();
    for file in skill.files.iter().filter(|file| skill.spec.is_callable() && file.role == Role::Source) {
        secret::check_file(file, findings.of(&secret::RULE));
    }
    let mut found =
        Diagnoser::new(project, Some(skill)).all(findings.list.iter().map(|(_, finding)| finding));
    found.dedup_by(|a, b| a.file == b.file);
    let sources: Vec<_> =
        found.iter().filter_map(|it| skill.file(&it.file).cloned()).map(Source::new).collect();
    if sources.is_empty() {
        return None;
    }
    let mask = |text: &str| sources.iter().fold(text.to_owned(), |text, source| source.mask(&text));
    let mut spec = Box::new(skill.spec.clone());
    spec.description = mask(&spec.description);
    spec.title = spec.title.as_deref().map(mask);
    spec.tags = spec.tags.iter().map(|tag| mask(tag)).collect();
    for schema in [&mut spec.input, &mut spec.output].into_iter().flatten() {
        redact(schema, &mask);
    }
    Some(spec)
}

/// Masks every string, and says whether that changed any. A masked default would be sent, so it is dropped.
fn redact(value: &mut Value, mask: &impl Fn(&str) -> String) -> bool {
    match value {
        Value::String(text) => {
            let masked = mask(text);
            std::mem::replace(text, masked) != *text
        }
        Value::Array(items) => items.iter_mut().map(|item| redact(item, mask)).filter(|it| *it).count() > 0,
        Value::Object(map) => {
            let mut is_changed = false;
            map.retain(|key, member| {
                // A property may itself be called `default`.
                let is_sample =
                    ["default", "examples"].contains(&key.as_str()) && member.get("type").is_none();
                let has_secret = redact(member, mask);
                is_changed |= has_secret;
                !(is_sample && has_secret)
            });
            is_changed
        }
        _ => false,
    }
}
