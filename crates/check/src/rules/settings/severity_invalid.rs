use skillquay_analysis::Project;
use skillquay_model::{Place, config, paths};

use crate::rule::Findings;
use crate::rule::Waiver;
use crate::rules;

rule! {
    /// Finds an entry of `policy.rules` or `policy.skill-rules` that names no rule, or lowers a rule that
    /// cannot be lowered.
    ///
    /// ## Why it matters
    /// The entry has no effect, so a rule that you meant to enforce may be off.
    ///
    /// ## Example
    /// `rules: {loose-strings: error}`: write `loose-string`.
    "severity-invalid", Error, Waiver::Never, Check::Project(check)
}

fn check(project: &Project, findings: &mut Findings) {
    let policy = &project.config().policy;
    let per_skill =
        policy.skill_rules.iter().map(|(skill, rules)| (paths::pointer("/policy/skill-rules", skill), rules));
    for (pointer, severities) in per_skill.chain([("/policy/rules".to_owned(), &policy.rules)]) {
        for (name, severity) in severities {
            let place = Place::key(config::FILE, paths::pointer(&pointer, name));
            match rules::find(name) {
                Err(unknown) => findings.add(place, unknown.message).help(unknown.help),
                Ok(rule) if rule.waiver == Waiver::Never && *severity < rule.severity => findings
                    .add(place, format!("`{name}` is always an error, because such a skill cannot work"))
                    .help(
                        "remove this entry; to leave a skill out altogether, list its folder under `exclude`",
                    ),
                Ok(_) => continue,
            };
        }
    }
}
