use std::collections::BTreeMap;
use skillquay_analysis::Project;
use skillquay_model::Field;

use crate::rule::Findings;

rule! {
    /// Finds a slash command that two triggers claim, letter case aside.
    ///
    /// ## Why it matters
    /// Only one of them can answer it.
    ///
    /// ## Example
    /// `weather` and `forecast` both have `command: /weather`: change one.
    "trigger-clash", Error, Waiver::Config, Check::Project(check)
}

fn check(project: &Project, findings: &mut Findings) {
    let mut claims: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
    let skills: Vec<_> = project.skills.iter().chain(project.outlines()).collect();
    for (index, skill) in skills.iter().enumerate() {
        for (position, trigger) in skill.spec.triggers.iter().enumerate() {
            if let Some(command) = &trigger.command {
                claims.entry(command.to_lowercase()).or_default().push((index, position));
            }
        }
    }
    let place = |(index, position): (usize, usize)| {
        skills[index].place(Field::Triggers).join(&format!("/{position}/command"))
    };
    for (command, claims) in claims.iter().filter(|(_, claims)| claims.len() > 1) {
        for &claim in claims.iter().filter(|(index, _)| *index < project.skills.len()) {
            let other = claims[usize::from(claim == claims[0])];
            let message = format!("`{command}` is also a command of `{}`", skills[other.0].spec.name);
            findings
                .about(claim.0)
                .add(place(claim), message)
                .related(place(other), "also claimed here")
                .help("give each trigger a command of its own");
        }
    }
}
