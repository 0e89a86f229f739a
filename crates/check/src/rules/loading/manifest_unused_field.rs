use skillquay_model::{Config, Field, Place, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a field that is understood, but that nothing acts on.
    ///
    /// ## Why it matters
    /// Its author expects an effect that it does not have.
    ///
    /// ## Example
    /// `permissions: [network:http]` grants and limits nothing: write `scope: [network:api.example.com]`.
    "manifest-unused-field", Warning, Waiver::Comment, Check::Skill(check)
}

/// Loading raises the rest. This case needs to know whether the router will run the handler.
fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    if skill.spec.hosted_handler().is_some()
        && skill.spec.extra.contains_key("permissions")
        && !skill.declared.contains_key(&Field::Scope)
    {
        findings
            .add(
                Place::key(&skill.main_file, "/permissions"),
                "nothing acts on `permissions`, so the handler is granted all that its code uses",
            )
            .help("to limit it, list its capabilities as `scope`");
    }
}
