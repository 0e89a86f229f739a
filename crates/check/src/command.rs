//! The `check` command, from a folder to a report.

use std::path::Path;

use anyhow::Result;
use skillquay_analysis::{Comparison, Project, versions};
use skillquay_repo::Git;

use crate::rules::code::schema_stale;
use crate::secrets::history;
use crate::{Report, run};

pub struct Options<'a> {
    /// Check only the skills that changed since this branch left that revision.
    pub base: Option<&'a str>,
    /// Mend what can be mended first.
    pub fix: bool,
}

pub fn check_repository(root: &Path, options: &Options<'_>) -> Result<Report> {
    let (project, report) = match options.base {
        Some(base) => check_changes(root, base)?,
        None => {
            let (project, units) = Project::for_check(root)?;
            let report = run(&project, &units);
            (project, report)
        }
    };
    let replacements = project.skills.iter().filter(|_| options.fix).filter_map(schema_stale::replacement);
    let mut fixed = Vec::new();
    for file in replacements {
        project.snapshot.write(&file.path, file.bytes())?;
        fixed.push(file.path);
    }
    // The process is about to exit, which frees thousands of skills far more quickly.
    std::mem::forget(project);
    if fixed.is_empty() {
        return Ok(report);
    }
    let mut report = check_repository(root, &Options { fix: false, ..*options })?;
    report.fixed = fixed;
    Ok(report)
}

fn check_changes(root: &Path, revision: &str) -> Result<(Project, Report)> {
    let git = Git::require(root)?;
    let Comparison { base, old, new } = Comparison::load(root, revision)?;
    let mut report = run(&new, &versions::plan(&new, Some(&old))?);
    report.no_skills = format!("No skill changed since `{revision}`");
    report.add(&[], history::removed(&git, base, &old, &new)?);
    Ok((new, report.sorted()))
}
