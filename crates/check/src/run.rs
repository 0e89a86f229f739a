//! Runs the rules over a project.

use rayon::prelude::*;
use skillquay_analysis::Project;
use skillquay_analysis::versions::Unit;
use skillquay_model::{Finding, Severity, Side, Skill, config, paths};

use crate::diagnose::{Diagnoser, severity};
use crate::report::{Diagnostic, Report};
use crate::rule::{Check, Findings, Rule};
use crate::rules::{self, safety::secret};
use crate::subschema::Subschema;
use crate::suppression;

/// Every rule, with severities and suppressions applied.
pub fn run(project: &Project, units: &[Unit]) -> Report {
    let mut given: Vec<Vec<Finding>> = vec![Vec::new(); project.skills.len()];
    let mut general = project.findings.clone();
    for (skill, finding) in check_project(project).list {
        skill.map_or(&mut general, |index| &mut given[index]).push(finding);
    }
    let mut report = report(project, &general, |index, skill| {
        let linted = check_skill(project, skill).list;
        let linted = linted.iter().map(|(_, finding)| finding).chain(&given[index]);
        let mut diagnoser = Diagnoser::new(project, Some(skill));
        let mut diagnostics = diagnoser.all(skill.findings.iter().chain(linted));
        // An error may have kept a rule from seeing the line that a comment is for.
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        let comments = suppression::findings(skill, |it| is_sound && diagnoser.has_no_use_for(it));
        diagnostics.extend(diagnoser.all(&comments));
        diagnostics
    });
    for unit in units {
        for finding in &unit.findings {
            let skill = match unit.skills[..] {
                [only] => Some(&project.skills[only]),
                _ => owner(project, &finding.place.file),
            };
            report.add(&unit.skills, Diagnoser::new(project, skill).all([finding]));
        }
    }
    report.sorted()
}

/// Only what loading and analysis found, for commands that lint findings do not stop.
pub fn present(project: &Project) -> Report {
    report(project, &project.findings, |_, skill| Diagnoser::new(project, Some(skill)).all(&skill.findings))
        .sorted()
}

/// The innermost skill whose folder holds a path.
pub(crate) fn owner<'a>(project: &'a Project, path: &str) -> Option<&'a Skill> {
    let at = |folder: &str| project.skills.binary_search_by(|skill| skill.path.as_str().cmp(folder)).ok();
    paths::ancestors(path).find_map(at).map(|index| &project.skills[index])
}

/// Reports the `general` findings, and what `diagnose` gives for each skill.
fn report(
    project: &Project,
    general: &[Finding],
    diagnose: impl Fn(usize, &Skill) -> Vec<Diagnostic> + Sync,
) -> Report {
    let by_skill: Vec<_> =
        project.skills.par_iter().enumerate().map(|(index, skill)| diagnose(index, skill)).collect();
    let mut report = Report::new(project);
    report.add(&[], Diagnoser::new(project, None).all(general));
    for (index, diagnostics) in by_skill.into_iter().enumerate() {
        report.add(&[index], diagnostics);
    }
    report
}

fn check_project(project: &Project) -> Findings {
    let mut findings = Findings::default();
    for rule in rules::all() {
        if let Check::Project(check) = rule.check {
            check(project, findings.of(rule));
        }
    }
    if let Ok(file) = project.snapshot.read(config::FILE)
        && !skillquay_repo::is_foreign_config(&file)
    {
        secret::check_file(&file, findings.of(&secret::RULE));
    }
    findings
}

fn check_skill(project: &Project, skill: &Skill) -> Findings {
    let config = project.config();
    let mut findings = Findings::default();
    let mut schema_rules: Vec<&Rule> = Vec::new();
    for rule in rules::all().filter(|rule| severity(rule, &config.policy, Some(skill)) != Severity::Off) {
        match rule.check {
            Check::Skill(check) => check(skill, config, findings.of(rule)),
            Check::Surroundings(check) => check(skill, &project.snapshot, findings.of(rule)),
            Check::Input(_) | Check::Contract(_) => schema_rules.push(rule),
            Check::Raised | Check::Project(_) => {}
        }
    }
    for (side, root) in [(Side::Input, &skill.spec.input), (Side::Output, &skill.spec.output)] {
        let Some(root) = root else { continue };
        skillquay_schema::walk(root, &mut |pointer, keywords| {
            let schema = Subschema { skill, side, root, pointer, keywords };
            for rule in &schema_rules {
                match (rule.check, side) {
                    (Check::Contract(check), _) | (Check::Input(check), Side::Input) => {
                        check(&schema, findings.of(rule))
                    }
                    _ => {}
                }
            }
        });
    }
    findings
}
