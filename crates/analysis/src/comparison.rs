//! The skills that differ between a base commit and the work tree. The others are not analysed.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillquay_model::{Failure, Skill, config, paths};
use skillquay_repo::{DEPENDENCY_FILES, Discovery, Git, Loader, Oid, ReadError, Snapshot};

use crate::join::Depth;
use crate::project::{Project, discover};
use crate::versions;

/// Both projects hold every skill if `deploy.yaml` changed, or if skills share their versions.
pub struct Comparison {
    pub base: Oid,
    pub old: Project,
    pub new: Project,
}

impl Comparison {
    /// Compares the work tree with its merge base with `revision`.
    pub fn load(root: &Path, revision: &str) -> Result<Self> {
        let git = Git::require(root)?;
        let base = git.merge_base(revision)?;
        // The change under review may be the one that mends `deploy.yaml`.
        let old_config = Snapshot::config_at(&git, base).or_else(|error| {
            let is_invalid = error
                .downcast_ref::<Failure>()
                .is_some_and(|failure| failure.message.starts_with(config::FILE));
            if is_invalid { skillquay_repo::load_config(root) } else { Err(error) }
        })?;
        let (old, new) =
            rayon::join(|| Snapshot::commit_with(&git, base, old_config), || Snapshot::work_tree(root));
        let (old, new) = (old?, new?);
        let (changed, (old_found, new_found)) =
            rayon::join(|| new.changed_since(&old), || rayon::join(|| discover(&old), || discover(&new)));
        let changed = changed?;

        let is_whole = old.config != new.config || versions::are_shared(&new.config);
        let suspects = if is_whole { None } else { suspects(&new, [&old_found, &new_found], &changed) };
        let is_wanted = |path: &str| suspects.as_ref().is_none_or(|suspects| suspects.contains(path));
        let old = Project::load_some(old, &old_found, Depth::Whole, |candidate| is_wanted(&candidate.path));
        let new = Project::load_some(new, &new_found, Depth::Whole, |candidate| is_wanted(&candidate.path));

        let mut comparison = Self { base, old, new };
        comparison.require_content(&changed)?;
        if !is_whole {
            comparison.drop_untouched(&changed);
            comparison.load_outlines(&new_found);
        }
        Ok(comparison)
    }

    /// Each changed skill before and after, matched by name. A renamed skill is one removed and one added.
    pub fn pairs(&self) -> Vec<(Option<&Skill>, Option<&Skill>)> {
        let mut unmatched: FxHashMap<&str, Vec<&Skill>> = FxHashMap::default();
        for old in &self.old.skills {
            unmatched.entry(&old.spec.name).or_default().push(old);
        }
        let mut pairs: Vec<_> = self.new.skills.iter().map(|new| (None, Some(new))).collect();
        for may_have_moved in [false, true] {
            for (old, new) in pairs
                .iter_mut()
                .filter(|(old, _)| old.is_none())
                .filter_map(|(old, new)| Some((old, (*new)?)))
            {
                let Some(namesakes) = unmatched.get_mut(new.spec.name.as_str()) else { continue };
                *old = namesakes
                    .iter()
                    .position(|old| may_have_moved || old.path == new.path)
                    .map(|index| namesakes.remove(index));
            }
        }
        let mut removed: Vec<_> = unmatched.into_values().flatten().collect();
        removed.sort_by_key(|old| &old.path);
        pairs.extend(removed.into_iter().map(|old| (Some(old), None)));
        let is_same = |old: &Skill, new: &Skill| old.spec == new.spec && new.has_digest(&old.digest());
        pairs
            .into_par_iter()
            .filter(|(old, new)| !old.zip(*new).is_some_and(|(old, new)| is_same(old, new)))
            .collect()
    }

    /// A partial clone must not read as a base in which the files were missing.
    fn require_content(&self, changed: &[String]) -> Result<()> {
        let unread = self
            .old
            .skills
            .iter()
            .flat_map(|skill| &skill.findings)
            .filter(|finding| finding.rule == "unreadable-file");
        let outside = changed.iter().filter(|path| {
            self.old.config().shared.iter().any(|folder| paths::within(folder, path).is_some())
        });
        for path in unread.map(|finding| &finding.place.file).chain(outside) {
            if let Err(error @ ReadError::NotFetched) = self.old.snapshot.read(path) {
                let finding = error.finding(path);
                return Err(Failure::new(
                    format!("at the base, {}", finding.message),
                    finding.help.unwrap_or_default(),
                )
                .into());
            }
        }
        Ok(())
    }

    /// Drops the skills that were suspected of having changed, and have not.
    fn drop_untouched(&mut self, changed: &[String]) {
        let is_untouched = |new: &Skill| {
            let old = self
                .old
                .skills
                .binary_search_by(|old| old.path.cmp(&new.path))
                .map(|index| &self.old.skills[index]);
            old.is_ok_and(|old| {
                let same_files = old
                    .files
                    .iter()
                    .map(|file| (&file.path, file.bytes()))
                    .eq(new.files.iter().map(|file| (&file.path, file.bytes())));
                same_files && old.spec == new.spec && old.findings == new.findings
            })
        };
        let untouched: FxHashSet<_> =
            self.new.skills.iter().filter(|new| is_untouched(new)).map(|new| new.path.clone()).collect();
        self.old.skills.retain(|skill| !untouched.contains(&skill.path));
        self.new.skills.retain(|skill| !untouched.contains(&skill.path));
        self.new.findings.retain(|finding| {
            changed.binary_search(&finding.place.file).is_ok() || !self.old.findings.contains(finding)
        });
    }

    /// Only a name or a trigger that is new can clash with that of a skill that has not changed.
    fn load_outlines(&mut self, found: &Discovery) {
        let before: FxHashMap<_, _> = self.old.skills.iter().map(|old| (&old.path, &old.spec)).collect();
        let claims_nothing_new = |new: &Skill| {
            before.get(&new.path).is_some_and(|old| {
                (&old.name, old.kind, &old.triggers) == (&new.spec.name, new.spec.kind, &new.spec.triggers)
            })
        };
        if self.new.skills.iter().all(claims_nothing_new) {
            return;
        }
        let loader = Loader::new(&self.new.snapshot, found);
        let is_analysed =
            |path: &String| self.new.skills.binary_search_by(|skill| skill.path.cmp(path)).is_ok();
        let others = found.candidates.par_iter().filter(|candidate| !is_analysed(&candidate.path));
        self.new.outlines = others.map(|candidate| loader.outline(candidate)).collect();
    }
}

/// The folders of the skills that the changed paths may be part of; `None` where that could be any.
fn suspects(new: &Snapshot, found: [&Discovery; 2], changed: &[String]) -> Option<FxHashSet<String>> {
    let mut reaching: Vec<&str> = changed.iter().map(String::as_str).collect();
    reaching.extend(new.symlinks());
    // A symlink in a shared folder may lead to a changed file.
    if reaching
        .iter()
        .any(|path| new.config.shared.iter().any(|folder| paths::within(folder, path).is_some()))
    {
        return None;
    }
    // A `$ref` that reaches a changed file from another folder has to climb out of its own.
    let is_data = |path: &&str| matches!(paths::extension(path), "json" | "yaml" | "yml");
    if changed.iter().map(String::as_str).any(|path| is_data(&path)) {
        let data: Vec<_> = new.paths_in("").filter(is_data).collect();
        let climbs = |path: &&str| {
            new.read(path).is_ok_and(|file| memchr::memmem::find(file.bytes(), b"../").is_some())
        };
        reaching.par_extend(data.into_par_iter().filter(climbs));
    }
    let mut suspects: FxHashSet<String> = FxHashSet::default();
    for discovery in found {
        suspects.extend(
            reaching.iter().flat_map(|path| discovery.above(path)).map(|candidate| candidate.path.clone()),
        );
        // A project file serves every skill below it, and a new or removed skill may uncover or swallow those below it.
        let mut tops: FxHashSet<&str> = changed
            .iter()
            .filter(|path| DEPENDENCY_FILES.contains(&paths::file_name(path)))
            .map(|path| paths::parent(path))
            .collect();
        tops.extend(
            changed
                .iter()
                .filter_map(|path| discovery.above(path).next())
                .map(|candidate| candidate.path.as_str())
                .filter(|path| !path.is_empty()),
        );
        for discovery in found {
            let below = discovery
                .candidates
                .iter()
                .filter(|candidate| paths::ancestors(&candidate.path).any(|folder| tops.contains(folder)));
            suspects.extend(below.map(|candidate| candidate.path.clone()));
        }
    }
    Some(suspects)
}
