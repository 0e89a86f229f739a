//! Which paths of the work tree differ from a commit, found without reading the others.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use git2::{IndexEntry, ObjectType, Oid};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use skillquay_model::Failure;

use super::{Entry, EntryKind, Snapshot, work_tree};

impl Snapshot {
    /// The paths that were added, removed or edited since `old`, which is a commit's tree. Sorted.
    /// A file that git converts on checkout may be listed though it has not changed.
    pub fn changed_since(&self, old: &Self) -> Result<Vec<String>> {
        let Some(git) = &self.git else { return Ok(Vec::new()) };
        let (is_sparse, index_time) = git.with(|repository| {
            let is_sparse = repository.config().and_then(|config| config.get_bool("core.sparseCheckout"));
            (
                is_sparse.unwrap_or(false),
                repository.path().join("index").metadata().and_then(|index| index.modified()).ok(),
            )
        });
        if is_sparse {
            let message = "in a sparse checkout, the skills that are left out would read as removed";
            return Err(Failure::new(message, "run `git sparse-checkout disable`").into());
        }
        let index: FxHashMap<_, _> = work_tree::indexed(git).into_iter().flatten().collect();
        let is_same = |entry: &Entry| match (&entry.kind, old.entry(&entry.path).map(|entry| &entry.kind)) {
            (EntryKind::Symlink(new), Some(EntryKind::Symlink(old))) => new == old,
            (EntryKind::OnDisk, Some(EntryKind::Blob { id, .. })) => {
                let staged =
                    index.get(&entry.path).filter(|staged| self.is_untouched(entry, staged, index_time));
                staged.map(|staged| staged.id).or_else(|| self.hash(entry, *id)) == Some(*id)
            }
            _ => false,
        };
        let edited = self.entries.par_iter().filter(|entry| !is_same(entry));
        let removed = old.entries.par_iter().filter(|entry| self.entry(&entry.path).is_none());
        let mut changed: Vec<_> = edited.chain(removed).map(|entry| entry.path.clone()).collect();
        changed.sort_unstable();
        Ok(changed)
    }

    /// Git's own test: the same size and time, and that time is before the index was written.
    fn is_untouched(&self, entry: &Entry, staged: &IndexEntry, index_time: Option<SystemTime>) -> bool {
        let Ok(metadata) = self.root.join(&entry.path).symlink_metadata() else { return false };
        let seconds = u64::try_from(staged.mtime.seconds()).unwrap_or_default();
        let staged_time = SystemTime::UNIX_EPOCH + Duration::new(seconds, staged.mtime.nanoseconds());
        metadata.len() == u64::from(staged.file_size)
            && metadata.modified().is_ok_and(|time| time == staged_time && Some(time) < index_time)
    }

    fn hash(&self, entry: &Entry, like: Oid) -> Option<Oid> {
        Oid::hash_file_ext(ObjectType::Blob, self.root.join(&entry.path), like.object_format()).ok()
    }
}
