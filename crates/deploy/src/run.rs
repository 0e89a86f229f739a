//! One state of the repository, analysed once for every stage that follows.

use std::thread::ScopedJoinHandle;

use anyhow::{Context, Result};
use git2::Oid;
use skillquay_analysis::Project;
use skillquay_analysis::versions::{self, Unit};
use skillquay_model::config::Environment;
use skillquay_repo::{Git, Snapshot};

use crate::git::{Checkout, Listing};
use crate::release::guard;
use crate::{Problem, Target};

pub struct Run<'a> {
    pub(crate) target: &'a Target,
    /// The target's environment, with the `versions`, `retire` and `limits` of what is analysed.
    pub(crate) environment: Environment,
    /// `None` in a preview.
    pub(crate) history: Option<History>,
    /// Whether the units that needed a tag, and were not held back, have one now, or would have.
    pub(crate) released: bool,
    pub project: Project,
    pub units: Vec<Unit>,
    pub findings: skillquay_check::Report,
}

/// The commit that is analysed, and what is known of the remote.
pub(crate) struct History {
    pub checkout: Checkout,
    pub listing: Option<Listing>,
    pub commit: Oid,
    /// Why a release from here does nothing.
    pub behind: Option<String>,
}

impl<'a> Run<'a> {
    /// Runs every check on what is to be released: `HEAD`, or in a preview the work tree.
    pub fn for_release(target: &'a Target) -> Result<Self> {
        if target.environment.preview {
            return Self::for_deploy(target, None, false);
        }
        let checkout = Checkout::with_history(&target.root)?;
        let commit = checkout.git.commit_id("HEAD")?;
        // The remote mostly keeps us waiting, and nothing needs its tags until the skills are loaded.
        let (listing, project) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| checkout.sync(&target.environment.name));
            let project = scope.spawn(|| Snapshot::commit(&checkout.git, commit).map(Project::load));
            guard::require_clean(&checkout, &target.config)?;
            anyhow::Ok((finish(listing)?, finish(project)))
        })?;
        let behind = guard::behind(&checkout, listing.as_ref(), &target.environment, commit)?;
        let history = History { checkout, listing, commit, behind };
        Self::analyse(target, project?, Some(history), skillquay_check::run)
    }

    /// Reads `revision`, by default `HEAD`. Tags were checked when they were made, so only a preview runs
    /// every check. `HEAD` must be on the environment's branch, unless it is forced or only planned.
    pub fn for_deploy(target: &'a Target, revision: Option<&str>, force: bool) -> Result<Self> {
        let mut run = match (target.environment.preview, revision) {
            (true, None) => {
                Self::analyse(target, Project::work_tree(&target.root)?, None, skillquay_check::run)?
            }
            (true, Some(revision)) => {
                let git = Git::require(&target.root)?;
                let snapshot = Snapshot::commit(&git, git.commit_id(revision)?)?;
                Self::analyse(target, Project::load(snapshot), None, skillquay_check::run)?
            }
            (false, _) => {
                let checkout = Checkout::with_history(&target.root)?;
                let listing = checkout.sync(&target.environment.name)?;
                let commit = checkout.git.commit_id(revision.unwrap_or("HEAD"))?;
                let snapshot = Snapshot::commit(&checkout.git, commit)?;
                let history = History { checkout, listing, commit, behind: None };
                if revision.is_none() && !force && !target.dry_run {
                    guard::require_merged(&history, &target.environment)?;
                }
                Self::analyse(target, Project::load(snapshot), Some(history), |project, _| {
                    skillquay_check::present(project)
                })?
            }
        };
        if let Some(then) = run.project.config().environments.get(&run.environment.name) {
            let Environment { versions, retire, limits, .. } = then.clone();
            run.environment = Environment { versions, retire, limits, ..run.environment };
        }
        Ok(run)
    }

    fn analyse(
        target: &'a Target,
        project: Project,
        history: Option<History>,
        check: impl FnOnce(&Project, &[Unit]) -> skillquay_check::Report,
    ) -> Result<Self> {
        let units = versions::plan(&project, None).context("cannot work out the versions")?;
        let findings = check(&project, &units);
        Ok(Self {
            target,
            environment: target.environment.clone(),
            history,
            released: false,
            project,
            units,
            findings,
        })
    }

    /// Whether an error in any of its skills holds a unit back.
    pub(crate) fn is_blocked(&self, unit: &Unit) -> bool {
        unit.skills.iter().any(|index| self.findings.blocks(*index))
    }

    /// One problem for each skill whose errors hold its unit back, or one for errors that are no skill's.
    pub fn problems(&self) -> Vec<Problem> {
        let help = "mend what `skillquay check` reports; a version that is live stays live";
        let mut problems = Vec::new();
        for unit in &self.units {
            let predicate = match unit.skills.len() {
                1 => "is held back by errors".to_owned(),
                count => format!("has errors, which hold back all {count} skills of its unit"),
            };
            let broken =
                unit.skills.iter().zip(&unit.names).filter(|(index, _)| self.findings.blocks(**index));
            problems.extend(broken.map(|(_, name)| Problem::of(name, &predicate, help)));
        }
        if problems.is_empty() && self.findings.has_errors() {
            let message = "the repository has errors outside its skills".to_owned();
            problems.push(Problem { skill: None, message, help: help.to_owned() });
        }
        problems
    }

    /// What the user should know about the release.
    pub fn notes(&self) -> Vec<String> {
        let differs = (self.environment != self.target.environment).then(|| {
            "the commit's `versions`, `retire` and `limits` apply; the work tree has others".to_owned()
        });
        self.history.iter().filter_map(|history| history.behind.clone()).chain(differs).collect()
    }
}

fn finish<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
