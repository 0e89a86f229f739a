//! Projects that hold only as much of the work tree as one command needs.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillquay_model::paths;
use skillquay_repo::{Candidate, Discovery, Loader, Snapshot};

use crate::join::{self, Depth};
use crate::project::{as_path, discover};
use crate::{Project, Unit, versions};

impl Project {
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

    /// The work tree and its units, for `check` alone: an instruction skill lacks the uses of its scripts
    /// where no rule and no version depends on them.
    pub fn for_check(root: &Path) -> Result<(Self, Vec<Unit>)> {
        let snapshot = Snapshot::work_tree(root)?;
        let discovery = discover(&snapshot);
        let mut project = Self::load_some(snapshot, &discovery, Depth::Checked, |_| true);
        let units = versions::plan(&project, None)?;

        // A new capability since the last release calls for a larger bump.
        let changed =
            units.iter().filter(|unit| unit.is_new && unit.was_released).flat_map(|unit| &unit.skills);
        let changed: Vec<_> = changed.filter(|index| !project.skills[**index].spec.is_callable()).collect();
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
}
