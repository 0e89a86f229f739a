//! Turns findings into diagnostics: severity, line, suppression and masking.

use rustc_hash::FxHashMap;
use skillquay_analysis::Project;
use skillquay_model::config::Policy;
use skillquay_model::{File, Finding, Severity, Skill, paths};

use crate::report::Diagnostic;
use crate::rule::{Check, Rule, Waiver};
use crate::rules;
use crate::source::Source;
use crate::suppression::Suppression;

/// More findings of one rule in one file tell nothing new.
pub(crate) const MOST_PER_FILE: usize = 100;

/// A rule's severity for a skill: by its path, by its name, for all skills, or else the default.
pub(crate) fn severity(rule: &Rule, policy: &Policy, skill: Option<&Skill>) -> Severity {
    let own = skill.into_iter().flat_map(|skill| [&skill.path, &skill.spec.name]);
    let mut tables = own.filter_map(|key| policy.skill_rules.get(key)).chain([&policy.rules]);
    let configured = tables.find_map(|table| table.get(rule.name)).filter(|_| rule.waiver != Waiver::Never);
    configured.copied().unwrap_or(rule.severity)
}

/// Diagnoses the findings of one skill, or of none.
pub(crate) struct Diagnoser<'a> {
    project: &'a Project,
    skill: Option<&'a Skill>,
    sources: FxHashMap<String, Source>,
    /// The files that hold secrets. A message may quote a constant from a file other than its own.
    with_secrets: Vec<String>,
}

impl<'a> Diagnoser<'a> {
    pub fn new(project: &'a Project, skill: Option<&'a Skill>) -> Self {
        Self { project, skill, sources: FxHashMap::default(), with_secrets: Vec::new() }
    }

    pub fn all<'f>(&mut self, findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Diagnostic> {
        let findings: Vec<_> = findings.into_iter().collect();
        let secrets = findings.iter().filter(|finding| finding.rule == "secret");
        self.with_secrets = secrets.map(|finding| finding.place.file.clone()).collect();
        self.with_secrets.dedup();
        self.with_secrets.truncate(MOST_PER_FILE);
        let mut counts: FxHashMap<(&str, &str), usize> = FxHashMap::default();
        let mut diagnostics = Vec::new();
        for finding in findings {
            let count = counts.entry((finding.rule, &finding.place.file)).or_default();
            if let Some(diagnostic) = (*count < MOST_PER_FILE).then(|| self.one(finding)).flatten() {
                *count += 1;
                diagnostics.push(diagnostic);
            }
        }
        diagnostics
    }

    /// Whether a comment has silenced nothing so far, though this skill's findings are all that it could.
    pub fn has_no_use_for(&self, suppression: &Suppression) -> bool {
        let is_run_here = |rule: &Rule| {
            !matches!(rule.check, Check::Project(_))
                && severity(rule, &self.project.config().policy, self.skill) != Severity::Off
        };
        self.skill.is_some_and(|skill| paths::within(&skill.path, &suppression.file).is_some())
            && rules::find(&suppression.rule).is_ok_and(is_run_here)
            && !self.sources.get(&suppression.file).is_some_and(|source| source.has_used(suppression))
    }

    fn one(&mut self, finding: &Finding) -> Option<Diagnostic> {
        let (policy, skill) = (&self.project.config().policy, self.skill);
        // A finding under a name that has no rule file must not be lost.
        let severity =
            rules::find(finding.rule).map_or(Severity::Error, |rule| severity(rule, policy, skill));
        if severity == Severity::Off {
            return None;
        }
        let related = finding.related.as_deref().map(|(place, label)| {
            let source = self.source(&place.file);
            Box::new((place.file.clone(), source.excerpt(&place.at), source.mask(label)))
        });
        let mut message = finding.message.clone();
        if finding.rule != "secret" {
            for path in self.with_secrets.clone() {
                message = self.source(&path).mask(&message);
            }
        }
        let source = self.source(&finding.place.file);
        let excerpt = source.excerpt(&finding.place.at);
        (!source.silences(finding.rule, &excerpt)).then(|| Diagnostic {
            rule: finding.rule,
            severity,
            skill: skill.map(|skill| source.mask(&skill.spec.name)),
            file: finding.place.file.clone(),
            line: excerpt.line,
            column: excerpt.column,
            message: source.mask(&message),
            help: finding.help.as_deref().map(|help| source.mask(help)),
            excerpt,
            related,
        })
    }

    fn source(&mut self, path: &str) -> &mut Source {
        self.sources.entry(path.to_owned()).or_insert_with(|| {
            let own = self.skill.and_then(|skill| skill.file(path)).cloned();
            let file = own.or_else(|| self.project.snapshot.read(path).ok());
            Source::new(file.unwrap_or_else(|| File::new(path, "")))
        })
    }
}
