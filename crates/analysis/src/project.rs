//! Every skill of a snapshot, loaded and analysed in parallel.

use std::path::Path;

use anyhow::Result;
use rayon::iter::Either;
use rayon::prelude::*;
use skillquay_model::text::near_miss;
use skillquay_model::{Config, Failure, Finding, Skill};
use skillquay_repo::{Candidate, Discovery, Loader, Snapshot};

use crate::join::{self, Depth};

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

    pub fn load(snapshot: Snapshot) -> Self {
        let discovery = discover(&snapshot);
        Self::load_some(snapshot, &discovery, Depth::Whole, |_| true)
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

pub(crate) fn as_path(typed: &str) -> &str {
    typed.trim_start_matches("./").trim_end_matches('/')
}

pub(crate) fn discover(snapshot: &Snapshot) -> Discovery {
    skillquay_repo::discover(snapshot, &|file| join::defines_execute(snapshot, file))
}
