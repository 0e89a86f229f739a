use std::collections::BTreeSet;

use skillquay_model::{Capability, Config, Skill};

use super::{bans, how_to_allow, is_allowed, is_implied, is_in_module};
use crate::rule::Findings;

rule! {
    /// Finds the use of a module that `policy.forbid` or `policy.forbid-in-scripts` names.
    ///
    /// ## Why it matters
    /// The repository's owners have ruled the module out. A ban covers all that is inside it.
    ///
    /// ## Example
    /// `import requests` under `forbid: [requests]`: use another library, or list the module for the skill
    /// under `policy.allow`.
    "forbidden-module", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, config: &Config, findings: &mut Findings) {
    let (key, bans) = bans(skill, &config.policy);
    if skill.imports.is_empty() && skill.uses.is_empty() {
        return;
    }
    for module in bans.iter().filter(|ban| Capability::parse(ban).is_permission()) {
        // Rust paths, globals and shell commands need no import.
        let named =
            skill.uses.iter().filter(|found| !is_implied(found)).map(|found| (&found.api, &found.place));
        let mut files = BTreeSet::new();
        for (name, place) in skill.imports.iter().map(|import| (&import.module, &import.place)).chain(named) {
            if is_in_module(name, module)
                && !is_allowed(skill, &config.policy, None, name)
                && files.insert(&place.file)
            {
                findings
                    .add(place.clone(), format!("`policy.{key}` forbids `{module}`"))
                    .help(format!("do without it, or {}", how_to_allow(skill, module)));
            }
        }
    }
}
