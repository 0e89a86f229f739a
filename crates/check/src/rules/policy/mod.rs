//! Rules that hold a skill's capabilities to its `scope` and to the policy in `deploy.yaml`.

use skillquay_model::config::Policy;
use skillquay_model::{Capability, Field, Place, Skill, Use};

rules![
    forbid_misspelled,
    forbidden_capability,
    forbidden_host,
    forbidden_module,
    scope_exceeded,
    scope_unused,
];

/// The policy's list of bans for this kind of skill, and its key in `deploy.yaml`.
fn bans<'a>(skill: &Skill, policy: &'a Policy) -> (&'static str, &'a [String]) {
    if skill.spec.is_callable() {
        ("forbid", &policy.forbid)
    } else {
        ("forbid-in-scripts", &policy.forbid_in_scripts)
    }
}

/// Whether `policy.allow` gives the skill, by its name or its path, a capability or a module.
fn is_allowed(skill: &Skill, policy: &Policy, capability: Option<&Capability>, name: &str) -> bool {
    let mut entries =
        [&skill.spec.name, &skill.path].into_iter().filter_map(|key| policy.allow.get(key)).flatten();
    entries.any(|entry| match Capability::parse(entry) {
        Capability::Permission(module) => is_in_module(name, &module),
        allowed => capability.is_some_and(|capability| allowed.covers(capability)),
    })
}

/// Whether `name` is `module` or something inside it.
fn is_in_module(name: &str, module: &str) -> bool {
    let rest = name.trim_start_matches("node:").strip_prefix(module.trim_start_matches("node:"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/', ':', '[']))
}

/// Whether a use comes from the manifest and not from code.
fn is_implied(found: &Use) -> bool {
    matches!(found.api.as_str(), "auth" | "endpoint")
}

/// What a skill's code shows, and then what only its declared scope asks for, since the router grants
/// that too. Each comes with its API, which is empty for the scope, and its place.
fn claims(skill: &Skill) -> impl Iterator<Item = (&Capability, &str, &Place)> {
    let shown = skill.uses.iter().map(|found| (&found.capability, found.api.as_str(), &found.place));
    let declared = skill.declared.get(&Field::Scope).into_iter().flat_map(|place| {
        let is_shown = |entry: &Capability| skill.uses.iter().any(|found| found.capability == *entry);
        let entries = skill.spec.scope.iter().filter(move |entry| !entry.is_permission() && !is_shown(entry));
        entries.map(move |entry| (entry, "", place))
    });
    shown.chain(declared)
}

/// The start of a message about one of [`claims`].
fn describe(capability: &Capability, api: &str) -> String {
    match api {
        "" => format!("`scope` asks for `{capability}`"),
        _ => format!("`{api}` uses `{capability}`"),
    }
}

fn how_to_allow(skill: &Skill, entry: impl std::fmt::Display) -> String {
    format!("add `{}: [\"{entry}\"]` under `policy.allow` in deploy.yaml", skill.spec.name)
}
