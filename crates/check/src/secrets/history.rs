//! Finds secrets that a branch added and removed again, which its commits still hold.

use std::collections::hash_map::Entry;

use anyhow::Result;
use git2::{FileMode, ObjectType, Oid, Repository, Sort, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use skillquay_analysis::Project;
use skillquay_model::{Failure, File, Finding, Place, Skill, config, paths};
use skillquay_repo::{Git, MAX_FILE_BYTES, Snapshot};

use crate::diagnose::Diagnoser;
use crate::report::Diagnostic;
use crate::rules::safety::secret;
use crate::{decode, run};

/// A file as one commit of the branch wrote it.
struct Revision {
    commit: Oid,
    file: File,
}

/// The secrets that commits after `base` hold, and that neither `old` nor `new` does.
pub(crate) fn removed(git: &Git, base: Oid, old: &Project, new: &Project) -> Result<Vec<Diagnostic>> {
    let mut seen = FxHashSet::default();
    let mut projects = FxHashMap::default();
    let mut diagnostics = Vec::new();
    for Revision { commit, file } in
        git.with(|repository| revisions_with_secrets(repository, base, git.prefix()))?
    {
        let text = decode::text(&file).unwrap_or_default();
        for found in secret::reportable(&file.path, &text) {
            let value = &text[found.range.clone()];
            if seen.contains(value) || [old, new].iter().any(|project| holds(project, &file.path, value)) {
                continue;
            }
            // The skill itself may be gone, so only that commit can say whether the file was part of one.
            let project: &Project = match projects.entry(commit) {
                Entry::Occupied(loaded) => loaded.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert(Project::load(Snapshot::commit_with(git, commit, new.config().clone())?))
                }
            };
            let owns = |skill: &&Skill| skill.file(&file.path).is_some();
            let skill =
                run::owner(project, &file.path).filter(owns).or_else(|| project.skills.iter().find(owns));
            if skill.is_none() && file.path != config::FILE {
                continue;
            }
            let message = format!("{} was removed, but is still in commit {commit:.8}", found.kind);
            let finding = Finding::new(secret::RULE.name, Place::bytes(&file.path, found.range), message)
                .help("revoke it, and rewrite the branch so that no commit holds it: `git rebase --interactive`");
            diagnostics.extend(Diagnoser::new(project, skill).all([&finding]));
            seen.insert(value.to_owned());
        }
    }
    Ok(diagnostics)
}

/// Whether the file at `path`, or any file of the project's skills, holds `value`.
fn holds(project: &Project, path: &str, value: &str) -> bool {
    // A checkout may have turned the line ends of a private key into CRLF.
    let longest_line = value.lines().max_by_key(|line| line.len()).unwrap_or(value);
    let same_path = project.snapshot.read(path).ok();
    let mut files = same_path.iter().chain(project.skills.iter().flat_map(|skill| &skill.files));
    files.any(|file| decode::text(file).is_some_and(|text| text.contains(longest_line)))
}

/// Oldest first.
fn revisions_with_secrets(repository: &Repository, base: Oid, prefix: &str) -> Result<Vec<Revision>> {
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.push_head()?;
    walk.hide(base)?;
    let mut revisions = Vec::new();
    for id in walk {
        let commit = repository.find_commit(id?)?;
        let parents: Vec<_> = commit.parents().map(|parent| parent.tree()).collect::<Result<_, _>>()?;
        let mut written = Vec::new();
        written_files(repository, "", &commit.tree()?, &parents, &mut written)?;
        for (path, blob) in written {
            let Some(path) = paths::within(prefix, &path) else { continue };
            let blob = repository.find_blob(blob).map_err(|_| {
                let message = format!(
                    "this clone lacks `{path}` as of commit {:.8}, so it cannot be searched for secrets",
                    commit.id()
                );
                Failure::new(
                    message,
                    "run `git fetch --refetch --no-filter`, or drop `filter` from `actions/checkout`",
                )
            })?;
            let file = File::new(path, blob.content());
            let has_secret =
                |text: std::borrow::Cow<'_, str>| secret::reportable(path, &text).next().is_some();
            if blob.size() as u64 <= MAX_FILE_BYTES && decode::text(&file).is_some_and(has_secret) {
                revisions.push(Revision { commit: commit.id(), file });
            }
        }
    }
    Ok(revisions)
}

/// Collects the files of `tree` that no parent has. Unlike a libgit2 diff, it skips unchanged folders.
fn written_files(
    repository: &Repository,
    folder: &str,
    tree: &Tree<'_>,
    parents: &[Tree<'_>],
    written: &mut Vec<(String, Oid)>,
) -> Result<()> {
    for entry in tree {
        let earlier: Vec<_> =
            parents.iter().filter_map(|parent| parent.get_name_bytes(entry.name_bytes())).collect();
        if earlier.iter().any(|other| other.id() == entry.id()) {
            continue;
        }
        let path = paths::join(folder, &String::from_utf8_lossy(entry.name_bytes()));
        match entry.kind() {
            Some(ObjectType::Tree) => {
                let parents: Vec<_> =
                    earlier.iter().filter_map(|other| repository.find_tree(other.id()).ok()).collect();
                written_files(repository, &path, &repository.find_tree(entry.id())?, &parents, written)?;
            }
            Some(ObjectType::Blob) if entry.filemode() != i32::from(FileMode::Link) => {
                written.push((path, entry.id()))
            }
            _ => {}
        }
    }
    Ok(())
}
