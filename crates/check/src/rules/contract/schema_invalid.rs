use skillquay_model::{Config, Side, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a schema that breaks the rules of JSON Schema, or a `$ref` that is unresolved or remote.
    ///
    /// ## Why it matters
    /// No call can be validated against it, and model APIs refuse the whole request.
    ///
    /// ## Example
    /// `type: text`: write `type: string`.
    "schema-invalid", Error, Waiver::Never, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    // Loading has already explained a reference that it could not follow.
    let is_explained = skill.findings.iter().any(|it| [RULE.name, "link-outside"].contains(&it.rule));
    for (side, schema) in [(Side::Input, &skill.spec.input), (Side::Output, &skill.spec.output)] {
        for (pointer, message) in schema.iter().flat_map(skillquay_schema::faults) {
            if !(is_explained && pointer.ends_with("/$ref")) {
                findings.add(skill.schema_place(side, &pointer), message);
            }
        }
    }
}
