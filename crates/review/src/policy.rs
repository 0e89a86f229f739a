//! The ways in which a change weakens the checks that it must itself pass.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use skillquay_analysis::Comparison;
use skillquay_check::{default_severity, suppressions};
use skillquay_model::config::Policy;
use skillquay_model::{Bump, Change, Config, Side, Skill, config, host_matches, paths};
use skillquay_repo::Snapshot;

/// A base whose configuration cannot be read is loaded under the new one, which would hide every loosening.
pub(crate) fn loosenings_since(Comparison { base, old, new }: &Comparison) -> Vec<Change> {
    if new.snapshot.git().is_none_or(|git| Snapshot::config_at(git, *base).is_ok()) {
        return loosenings(old.config(), new.config());
    }
    let message = "it cannot be read at the base, so the policy is compared with the defaults";
    let mut changes = vec![Change::new(Side::Policy, config::FILE, Bump::None, message)];
    changes.extend(loosenings(&Config::default(), new.config()));
    changes
}

/// What `new` lets through that `old` did not.
fn loosenings(old: &Config, new: &Config) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add =
        |path: &str, message: String| changes.push(Change::new(Side::Policy, path, Bump::None, message));
    let (before, after) = (&old.policy, &new.policy);
    for entry in only_in(&before.forbid, &after.forbid) {
        add("policy.forbid", format!("`{entry}` is no longer forbidden"));
    }
    for entry in only_in(&before.forbid_in_scripts, &after.forbid_in_scripts) {
        add("policy.forbid-in-scripts", format!("`{entry}` is no longer forbidden in scripts"));
    }
    for (skill, entries) in &after.allow {
        for entry in only_in(entries, before.allow.get(skill).map_or(&[], Vec::as_slice)) {
            add("policy.allow", format!("`{skill}` is now allowed `{entry}`"));
        }
    }
    match (&before.hosts, &after.hosts) {
        (Some(_), None) => add("policy.hosts", "skills may now connect to any host".to_owned()),
        (Some(old), Some(new)) => {
            for host in new.iter().filter(|host| !old.iter().any(|pattern| host_matches(pattern, host))) {
                add("policy.hosts", format!("skills may now connect to `{host}`"));
            }
        }
        (None, _) => {}
    }
    for (path, message) in lowered_rules(before, after) {
        add(path, message);
    }
    if after.max_params > before.max_params {
        let (old, new) = (before.max_params, after.max_params);
        add("policy.max-params", format!("a skill may now have {new} parameters, up from {old}"));
    }
    for pattern in only_in(&new.exclude, &old.exclude) {
        add("exclude", format!("`{pattern}` is now excluded, so nothing there is checked"));
    }
    let is_searched = |folder: &&String| new.skills.iter().any(|it| paths::within(it, folder).is_some());
    if !new.skills.is_empty() {
        if old.skills.is_empty() {
            add("skills", format!("only `{}` is now searched for skills", new.skills.join("`, `")));
        }
        for folder in old.skills.iter().filter(|folder| !is_searched(folder)) {
            add("skills", format!("`{folder}` is no longer searched for skills"));
        }
    }
    changes
}

fn only_in<'a>(these: &'a [String], others: &[String]) -> impl Iterator<Item = &'a String> {
    these.iter().filter(|entry| !others.contains(entry))
}

fn lowered_rules(old: &Policy, new: &Policy) -> Vec<(&'static str, String)> {
    let mut settings = BTreeSet::new();
    for policy in [old, new] {
        settings.extend(policy.rules.keys().map(|rule| (None, rule)));
        for (skill, rules) in &policy.skill_rules {
            settings.extend(rules.keys().map(|rule| (Some(skill), rule)));
        }
    }
    let lowered = |(skill, rule): (Option<&String>, &String)| {
        let [old, new] = [old, new].map(|policy| {
            let own = skill.and_then(|skill| policy.skill_rules.get(skill)?.get(rule));
            own.or(policy.rules.get(rule)).copied().or_else(|| default_severity(rule))
        });
        let (old, new) = old.zip(new).filter(|(old, new)| new < old)?;
        let message = format!("the rule `{rule}` went from {} to {}", old.as_str(), new.as_str());
        Some(match skill {
            Some(skill) => ("policy.skill-rules", format!("{message} for `{skill}`")),
            None => ("policy.rules", message),
        })
    };
    settings.into_iter().filter_map(lowered).collect()
}

/// The comments that silence a rule and were not there before. One that only moved is not new.
pub(crate) fn new_suppressions(old: &[Skill], new: &[Skill]) -> Vec<Change> {
    let found = |skills: &[Skill]| -> Vec<_> {
        let keyed = |skill: &Skill| -> Vec<_> {
            let key = |it: &skillquay_check::Suppression| {
                let file = paths::within(&skill.path, &it.file).unwrap_or(&it.file);
                [&skill.spec.name, file, &it.rule, &it.reason].map(str::to_owned)
            };
            suppressions(skill).into_iter().map(|suppression| (key(&suppression), suppression)).collect()
        };
        skills.par_iter().flat_map_iter(keyed).collect()
    };
    let mut known = FxHashMap::<_, usize>::default();
    found(old).into_iter().for_each(|(key, _)| *known.entry(key).or_default() += 1);
    let mut changes = Vec::new();
    for (key, suppression) in found(new) {
        match known.get_mut(&key) {
            Some(left) if *left > 0 => *left -= 1,
            _ => {
                let (place, rule) = (format!("{}:{}", suppression.file, suppression.line), suppression.rule);
                let message =
                    format!("a new comment silences `{rule}`: `{}`", suppression.reason.replace('`', "'"));
                changes.push(Change::new(Side::Policy, place, Bump::None, message));
            }
        }
    }
    changes
}
