use rustc_hash::FxHashMap;
use skillquay_analysis::Project;
use skillquay_model::Field;

use crate::rule::Findings;

rule! {
    /// Finds a callable skill whose name another callable skill has, letter case aside.
    ///
    /// ## Why it matters
    /// Calls, tags and SDK functions go by name, so one skill would replace the other.
    ///
    /// ## Example
    /// `skills/a` and `skills/b` both have `name: search`: rename one.
    "name-duplicate", Error, Waiver::Never, Check::Project(check)
}

fn check(project: &Project, findings: &mut Findings) {
    report_namesakes(project, findings, true, "give each skill a name of its own");
}

/// Reports the skills that share a name: those where two are callable, or else all the others.
pub(super) fn report_namesakes(project: &Project, findings: &mut Findings, callable: bool, help: &str) {
    let loaded = project.skills.iter().map(|skill| (&*skill.spec.name, &*skill.path, skill.spec.is_callable()));
    // The kind of a skill that was not analysed is unknown, so the worse is assumed.
    let unchanged = project.outlines().iter().map(|skill| (&*skill.spec.name, &*skill.path, true));
    let mut by_name: FxHashMap<String, Vec<(&str, bool)>> = FxHashMap::default();
    for (name, path, is_callable) in loaded.chain(unchanged) {
        by_name.entry(name.to_lowercase()).or_default().push((path, is_callable));
    }
    for (index, skill) in project.skills.iter().enumerate() {
        let namesakes = &by_name[&skill.spec.name.to_lowercase()];
        let mut others = namesakes.iter().filter(|(path, _)| *path != skill.path);
        let rival = skill.spec.is_callable().then(|| others.clone().find(|(_, callable)| *callable)).flatten();
        if let Some((path, _)) = rival.or_else(|| others.next()).filter(|_| rival.is_some() == callable) {
            let folder = if path.is_empty() { "." } else { path };
            let message = format!("the name `{}` is also that of the skill in `{folder}/`", skill.spec.name);
            findings.about(index).add(skill.place(Field::Name), message).help(help);
        }
    }
}
