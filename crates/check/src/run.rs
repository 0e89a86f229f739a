//! Runs the rules over a project.

use rayon::prelude::*;
use skillquay_analysis::Project;
use skillquay_analysis::versions::Unit;
use skillquay_model::{Finding, Severity, Side, Skill, config, paths};

use crate::diagnose::{Diagnoser, severity};
use crate::report::Report;
use crate::rule::{Check, Findings, Rule};
use crate::rules::{self, safety::secret};
use crate::subschema::Subschema;

/// Every rule, with severities and suppressions applied.
pub fn run(project: &Project, units: &[Unit]) -> Report {
    let mut given: Vec<Vec<Finding>> = vec![Vec::new(); project.skills.len()];
    let mut general = project.findings.clone();
    for (skill, finding) in check_project(project).list {
        skill.map_or(&mut general, |index| &mut given[index]).push(finding);
    }
    let mut report = report(project, &general, |index, skill| {
        let own = check_skill(project, skill).list.into_iter().map(|(_, finding)| finding);
        own.chain(given[index].iter().cloned()).collect()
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
    report(project, &project.findings, |_, _| Vec::new()).sorted()
}

/// The innermost skill whose folder holds a path.
pub(crate) fn owner<'a>(project: &'a Project, path: &str) -> Option<&'a Skill> {
    let at = |folder: &str| project.skills.binary_search_by(|skill| skill.path.as_str().cmp(folder)).ok();
    paths::ancestors(path).find_map(at).map(|index| &project.skills[index])
}

/// Reports the `general` findings, each skill's own, and those that `lint` adds to them.
fn report(
    project: &Project,
    general: &[Finding],
    lint: impl Fn(usize, &Skill) -> Vec<Finding> + Sync,
) -> Report {
    let diagnose = |(index, skill): (usize, &Skill)| {
        Diagnoser::new(project, Some(skill)).all(skill.findings.iter().chain(&lint(index, skill)))
    };
    let by_skill: Vec<_> = project.skills.par_iter().enumerate().map(diagnose).collect();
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
    if let Ok(file) = project.snapshot.read(config::FILE) {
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
