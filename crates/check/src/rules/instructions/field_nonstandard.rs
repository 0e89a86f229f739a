use serde_json::Value;
use skillquay_model::{Config, Document, Place, Skill, paths};

use crate::rule::Findings;

rule! {
    /// Finds front matter that goes beyond the Agent Skills format: a key outside its six, `metadata` that
    /// is not all strings, or `allowed-tools` that is not one space-separated string.
    ///
    /// ## Why it matters
    /// Agents accept their own keys, but the format's reference validator and some uploads refuse them.
    /// Turn this on for skills that must pass those.
    ///
    /// ## Example
    /// `version: 1.0.0` at the top level: write `metadata: {version: "1.0.0"}`.
    "field-nonstandard", Off, Waiver::Comment, Check::Skill(check)
}

const STANDARD: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(Document { file, front_matter: Value::Object(fields), .. }) = &skill.instructions else {
        return;
    };
    for key in fields.keys().filter(|key| !STANDARD.contains(&key.as_str())) {
        findings
            .add(
                Place::key(file, paths::pointer("", key)),
                format!("`{key}` is not a field of the Agent Skills format"),
            )
            .help("move it under `metadata`");
    }
    let metadata = fields.get("metadata").and_then(Value::as_object).into_iter().flatten();
    for (key, _) in metadata.filter(|(_, value)| !value.is_string()) {
        findings
            .add(
                Place::value(file, paths::pointer("/metadata", key)),
                format!("`metadata.{key}` is not a string"),
            )
            .help("write the value as text, in quotes");
    }
    if fields.get("allowed-tools").is_some_and(|tools| tools.as_str().is_none_or(|text| text.contains(", ")))
    {
        findings
            .add(Place::value(file, "/allowed-tools"), "`allowed-tools` is not one space-separated string")
            .help("write it like `allowed-tools: Read Grep`");
    }
}
