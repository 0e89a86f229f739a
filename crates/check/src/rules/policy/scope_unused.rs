use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a capability in the `scope` of a skill with a handler that its code is not seen to use.
    ///
    /// ## Why it matters
    /// The router grants all that `scope` lists, so a spare entry is a power that nobody needs.
    ///
    /// ## Example
    /// `scope: [fs:write]` for a handler that only computes: remove the entry. If a library needs it,
    /// keep it and suppress the warning.
    "scope-unused", Warning, Waiver::Comment, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    // Without a handler, the scope speaks of a service or of an agent's work, which cannot be seen.
    let Some(scope) = skill.declared.get(&Field::Scope).filter(|_| skill.spec.handler.is_some()) else {
        return;
    };
    if skill.findings.iter().any(|finding| matches!(finding.rule, "syntax-error" | "source-too-complex")) {
        return;
    }
    for entry in skill.spec.scope.iter().filter(|entry| !entry.is_permission()) {
        if !skill.uses.iter().any(|found| entry.covers(&found.capability) || found.capability.covers(entry)) {
            findings
                .add(scope.clone(), format!("`scope` lists `{entry}`, but the code is not seen to use it"))
                .help("remove it, unless a library needs it");
        }
    }
}
