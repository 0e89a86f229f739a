//! Every skill of a snapshot, loaded and analysed in parallel.

use std::path::Path;

use anyhow::Result;
use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillquay_model::text::near_miss;
use skillquay_model::{Config, Failure, Finding, Skill, paths};
use skillquay_repo::{Candidate, Discovery, Loader, Snapshot};

use crate::join::{self, Depth};
use crate::{Unit, versions};

pub struct Project {
    pub snapshot: Snapshot,
    /// Sorted by path.
    pub skills: Vec<Skill>,
    /// What was found outside every skill.
    pub findings: Vec<Finding>,
    pub(crate) outlines: Vec<Skill>,
}

/// Gives the worker threads stacks on which deeply nested source parses at no extra cost.
/// Call it before any parallel work; without it, analysis is slower but the same.
pub fn prepare_threads() {
    let _ = rayon::ThreadPoolBuilder::new().stack_size(skillquay_lang::STACK_SIZE).build_global();
}

impl Project {
    pub fn work_tree(root: &Path) -> Result<Self> {
        Ok(Self::load(Snapshot::work_tree(root)?))
    }

    /// Only the skills of the work tree that have one of these names, letter case aside, or paths.
    pub fn named(root: &Path, names: &[String]) -> Result<Self> {
        Self::matching(root, |snapshot, discovery, candidate| {
            let name = Loader::new(snapshot, discovery).outline(candidate).spec.name;
            names.iter().any(|wanted| wanted.eq_ignore_ascii_case(&name) || as_path(wanted) == candidate.path)
        })
    }

    /// Only the skills of the work tree that hold one of these files, by its path in their folder.
    pub fn holding(root: &Path, files: &[&str]) -> Result<Self> {
        Self::matching(root, |snapshot, _, candidate| {
            files.iter().any(|file| snapshot.exists(&paths::join(&candidate.path, file)))
        })
    }

    /// The skills that [`Self::find`] gives for these names, and no others.
    pub fn picked(root: &Path, names: &[String]) -> Result<Self> {
        let mut project = Self::named(root, names)?;
        if names.iter().any(|name| project.find(name).is_err()) {
            // Only all of the names can tell which one was meant.
            project = Self::load(project.snapshot);
        }
        project.skills = names.iter().map(|name| project.find(name).cloned()).collect::<Result<_>>()?;
        Ok(project)
    }

    fn matching(
        root: &Path,
        is_wanted: impl Fn(&Snapshot, &Discovery, &Candidate) -> bool + Sync,
    ) -> Result<Self> {
        let snapshot = Snapshot::work_tree(root)?;
        let discovery = discover(&snapshot);
        let wanted =
            discovery.candidates.par_iter().filter(|candidate| is_wanted(&snapshot, &discovery, candidate));
        let wanted: FxHashSet<_> = wanted.map(|candidate| &candidate.path).collect();
        Ok(Self::load_some(snapshot, &discovery, Depth::Whole, |candidate| wanted.contains(&candidate.path)))
    }

    pub fn load(snapshot: Snapshot) -> Self {
        let discovery = discover(&snapshot);
        Self::load_some(snapshot, &discovery, Depth::Whole, |_| true)
    }

    /// The work tree and its units, for `check` alone: a skill with no handler lacks the uses of its scripts
    /// where no rule and no version depends on them.
    pub fn for_check(root: &Path) -> Result<(Self, Vec<Unit>)> {
        let snapshot = Snapshot::work_tree(root)?;
        let discovery = discover(&snapshot);
        let mut project = Self::load_some(snapshot, &discovery, Depth::Checked, |_| true);
        let units = versions::plan(&project, None)?;

        // A new capability since the last release calls for a larger bump.
        let changed =
            units.iter().filter(|unit| unit.is_new && unit.was_released).flat_map(|unit| &unit.skills);
        let changed: Vec<_> =
            changed.filter(|index| project.skills[**index].spec.handler.is_none()).collect();
        let loader = Loader::new(&project.snapshot, &discovery);
        let deepen = |index: &usize| {
            let skill = &project.skills[*index];
            let whole =
                join::analyze(&project.snapshot, loader.load(discovery.at(&skill.path)?), Depth::Whole)?;
            (whole.spec != skill.spec).then_some((*index, whole))
        };
        let deepened: Vec<_> = changed.into_par_iter().filter_map(deepen).collect();
        if deepened.is_empty() {
            return Ok((project, units));
        }
        deepened.into_iter().for_each(|(index, skill)| project.skills[index] = skill);
        let units = versions::plan(&project, None)?;
        Ok((project, units))
    }

    pub(crate) fn load_some(
        snapshot: Snapshot,
        discovery: &Discovery,
        depth: Depth,
        is_wanted: impl Fn(&Candidate) -> bool + Sync,
    ) -> Self {
        let loader = Loader::new(&snapshot, discovery);
        let wanted = discovery.candidates.par_iter().filter(|candidate| is_wanted(candidate));
        // From inside the pool, even a single skill is parsed on one of its large stacks.
        let (skills, ignored): (_, Vec<_>) = rayon::scope(|_| {
            wanted.partition_map(|candidate| match join::analyze(&snapshot, loader.load(candidate), depth) {
                Some(skill) => Either::Left(skill),
                None => Either::Right(candidate.ignored_handler()),
            })
        });
        let findings = discovery.findings.iter().cloned().chain(ignored.into_iter().flatten()).collect();
        Self { snapshot, skills, findings, outlines: Vec::new() }
    }

    pub fn config(&self) -> &Config {
        &self.snapshot.config
    }

    /// In a [`crate::Comparison`] where a name or a trigger is new: what the manifests declare of each
    /// skill that was not analysed.
    pub fn outlines(&self) -> &[Skill] {
        &self.outlines
    }

    /// The skill with this name or path.
    pub fn find(&self, wanted: &str) -> Result<&Skill> {
        let by_path = self.skills.iter().find(|skill| skill.path == as_path(wanted));
        let named = || self.skills.iter().filter(|skill| skill.spec.name == wanted);
        let found = named().find(|skill| skill.spec.is_callable()).or(by_path).or_else(|| named().next());
        Ok(found.ok_or_else(|| {
            let meant = near_miss(wanted, self.skills.iter().map(|skill| skill.spec.name.as_str()));
            let help = meant.map_or("`skillquay list` shows the names".to_owned(), |name| {
                format!("did you mean `{name}`?")
            });
            Failure::new(format!("there is no skill `{wanted}`"), help)
        })?)
    }
}

fn as_path(typed: &str) -> &str {
    typed.trim_start_matches("./").trim_end_matches('/')
}

pub(crate) fn discover(snapshot: &Snapshot) -> Discovery {
    skillquay_repo::discover(snapshot, &|file| join::defines_execute(snapshot, file))
}
