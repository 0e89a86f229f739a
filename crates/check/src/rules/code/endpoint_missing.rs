use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a handler that the router cannot run, in a skill with no `endpoint`.
    ///
    /// ## Why it matters
    /// A Rust handler is reached as a service. Without its address the skill gets SDK types, but every call
    /// fails.
    ///
    /// ## Example
    /// `handler.rs` alone: add `endpoint: https://skills.example.com/convert` to the manifest.
    "endpoint-missing", Warning, Waiver::Comment, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    if let Some(handler) = skill.spec.handler.as_ref().filter(|_| !skill.spec.can_execute()) {
        let place = skill.signature.as_ref().map(|signature| signature.place.clone());
        let message = format!("the router cannot run `{}`, and the skill has no `endpoint`", handler.file);
        findings
            .add(place.unwrap_or_else(|| skill.place(Field::Entrypoint)), message)
            .help("run the handler as a service, and put its URL under `endpoint` in the manifest");
    }
}
