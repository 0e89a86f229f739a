//! What changed between two states of a skill.

use skillquay_model::config::variables;
use skillquay_model::{Bump, Capability, Change, Side, Spec, host_of};
use skillquay_schema::faults;

/// The changes to a skill's contract, powers and description, the largest first.
pub fn between(old: &Spec, new: &Spec) -> Vec<Change> {
    let mut changes = contract(old, new);
    changes.extend(powers(old, new));
    let lost_command = (old.triggers.iter().filter_map(|trigger| trigger.command.as_ref()))
        .any(|command| new.triggers.iter().all(|trigger| trigger.command.as_ref() != Some(command)));
    let others = [
        (
            new.sensitive && !old.sensitive,
            Bump::Minor,
            "it is now `sensitive`, so each call must be confirmed",
        ),
        (new.deprecated_at.is_some() && old.deprecated_at.is_none(), Bump::Patch, "it is now deprecated"),
        (lost_command, Bump::Patch, "a slash command was removed"),
        (old.description != new.description, Bump::Patch, "its description changed"),
        (old.dependencies != new.dependencies, Bump::Patch, "its dependencies changed"),
    ];
    let others = others.into_iter().filter(|(applies, ..)| *applies);
    changes.extend(others.map(|(_, bump, message)| Change::new(Side::Skill, "", bump, message)));
    changes.sort_by_key(|change| std::cmp::Reverse(change.bump));
    changes
}

fn contract(old: &Spec, new: &Spec) -> Vec<Change> {
    let whole = |bump, message| Change::new(Side::Skill, "", bump, message);
    let mut changes = match (old.is_callable(), new.is_callable()) {
        (false, false) => return Vec::new(),
        (true, false) => return vec![whole(Bump::Major, "it is no longer callable")],
        (false, true) => return vec![whole(Bump::Minor, "it is now callable")],
        _ if old.can_execute() == new.can_execute() => Vec::new(),
        _ if new.can_execute() => vec![whole(Bump::Minor, "a router can now run it")],
        _ => vec![whole(Bump::Major, "a router can no longer run it: it has no endpoint or hosted handler")],
    };
    for (side, name, old, new) in
        [(Side::Input, "input", &old.input, &new.input), (Side::Output, "output", &old.output, &new.output)]
    {
        let (bump, message) = match (old, new) {
            (Some(old), Some(new)) if old != new && !faults(new).is_empty() && faults(old).is_empty() => (
                Bump::Major,
                format!("the {name} is no longer a valid schema, so it could not be proved safe"),
            ),
            (Some(old), Some(new)) => {
                changes.extend(skillquay_schema::compare(side, old, new));
                continue;
            }
            (None, None) => continue,
            (None, Some(_)) => (Bump::Minor, format!("the {name} could not be read before, and now can")),
            (Some(_), None) => {
                (Bump::Major, format!("the {name} cannot be read, so it could not be proved safe"))
            }
        };
        changes.push(Change::new(side, "", bump, message));
    }
    changes
}

/// The changes to what a skill can do. Those that give it more are minor, and the others patches.
pub fn powers(old: &Spec, new: &Spec) -> Vec<Change> {
    let mut changes = Vec::new();
    for (spec, other, is_gained) in [(new, old, true), (old, new, false)] {
        for entry in spec.scope.iter().filter(|entry| !other.scope.iter().any(|held| includes(held, entry))) {
            let message = match (is_gained, entry.is_permission()) {
                (true, true) => format!("callers now need the permission `{entry}`"),
                (true, false) => format!("it gained the capability `{entry}`"),
                (false, true) => format!("callers no longer need the permission `{entry}`"),
                (false, false) => format!("it lost the capability `{entry}`"),
            };
            let bump = if is_gained { Bump::Minor } else { Bump::Patch };
            changes.push(Change::new(Side::Scope, entry.to_string(), bump, message));
        }
    }
    if old.sensitive && !new.sensitive {
        let message = "it is no longer `sensitive`, so calls run without confirmation";
        changes.push(Change::new(Side::Scope, "sensitive", Bump::Minor, message));
    }
    if old.endpoint != new.endpoint {
        let (bump, message) = match [old, new].map(|spec| spec.endpoint.as_deref().map(origin)) {
            [Some(old), Some(new)] if old == new => {
                (Bump::Patch, format!("its endpoint changed within `{new}`"))
            }
            [Some(old), Some(new)] => (Bump::Minor, format!("its endpoint moved from `{old}` to `{new}`")),
            [None, Some(new)] => (Bump::Minor, format!("its calls go to an endpoint at `{new}`")),
            [_, None] => (Bump::Patch, "it no longer has an endpoint".to_owned()),
        };
        changes.push(Change::new(Side::Scope, "endpoint", bump, message));
    }
    changes
}

/// `env:*` grants no name, so a named variable beside it is a new power.
fn includes(held: &Capability, entry: &Capability) -> bool {
    if matches!(entry, Capability::Env(_)) { held == entry } else { held.covers(entry) }
}

/// The scheme and host of an endpoint. Every other part of a URL may hold a credential.
fn origin(endpoint: &str) -> String {
    let scheme = ["https://", "http://"].into_iter().find(|scheme| endpoint.starts_with(scheme));
    let host = host_of(endpoint);
    let names = variables(endpoint).map(|(range, _)| &endpoint[range]).filter(|_| host == "*");
    let names = names.collect::<Vec<_>>().join("…");
    format!("{}{}", scheme.unwrap_or_default(), if names.is_empty() { host } else { names })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn listed(old: Value, new: Value) -> Vec<String> {
        let [old, new] = [old, new].map(|spec| serde_json::from_value(spec).unwrap());
        between(&old, &new)
            .iter()
            .map(|change| format!("{}: {}", change.bump.as_str(), change.message))
            .collect()
    }

    #[test]
    fn only_an_entry_that_nothing_covered_is_gained() {
        let old = json!({"scope": ["network:*.example.com", "env:*"]});
        let new = json!({"scope": ["network:api.example.com", "env:*", "env:KEY", "location:read"]});
        let expected = [
            "minor: it gained the capability `env:KEY`",
            "minor: callers now need the permission `location:read`",
            "patch: it lost the capability `network:*.example.com`",
        ];
        assert_eq!(listed(old, new), expected);
    }

    #[test]
    fn an_endpoint_is_shown_without_its_credentials() {
        let at = |endpoint: &str| json!({"endpoint": endpoint});
        assert_eq!(
            listed(at("https://me:one@a.example/hooks/two"), at("http://b.example?key=three")),
            ["minor: its endpoint moved from `https://a.example` to `http://b.example`"]
        );
        assert_eq!(
            listed(at("${BASE}/one"), at("${BASE}/two")),
            ["patch: its endpoint changed within `${BASE}`"]
        );
    }

    #[test]
    fn losing_the_call_or_the_contract_breaks() {
        let callable = json!({"kind": "callable", "input": {}});
        assert_eq!(listed(callable.clone(), json!({})), ["major: it is no longer callable"]);
        assert_eq!(
            listed(callable, json!({"kind": "callable"})),
            ["major: the input cannot be read, so it could not be proved safe"]
        );
    }
}
