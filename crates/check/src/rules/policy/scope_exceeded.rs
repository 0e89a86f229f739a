use std::collections::BTreeSet;

use skillquay_model::{Capability, Config, Field, Skill};

use super::{describe, is_implied};
use crate::rule::Findings;

rule! {
    /// Finds code that uses a capability which the skill's declared `scope` leaves out.
    ///
    /// ## Why it matters
    /// Reviewers and callers take `scope` at its word, and the router grants nothing beyond it.
    ///
    /// ## Example
    /// `os.environ["API_KEY"]` under `scope: [network:api.example.com]`: add `env:API_KEY`.
    "scope-exceeded", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(scope) = skill.declared.get(&Field::Scope) else { return };
    let implied = skill.uses.iter().filter(|found| is_implied(found));
    let mut settled: BTreeSet<_> = implied.map(|found| &found.capability).collect();
    for found in &skill.uses {
        let capability = &found.capability;
        if !settled.insert(capability) || skill.spec.scope.iter().any(|entry| entry.covers(capability)) {
            continue;
        }
        let help = match capability {
            Capability::Env(name) | Capability::Network(name) if name == "*" => {
                format!("write the name out so that it can be read, or add `{capability}` to `scope`")
            }
            _ => format!("add `{capability}` to `scope`, or do without it"),
        };
        findings
            .add(
                found.place.clone(),
                format!("{}, which `scope` does not list", describe(capability, &found.api)),
            )
            .help(help)
            .related(scope.clone(), "the declared scope");
    }
}
