//! Lists and reads the files on disk, less the untracked ones that git ignores.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use skillquay_model::paths;
use walkdir::WalkDir;

use super::{Entry, EntryKind, Filter, MAX_FILE_BYTES, ReadError, below, commit};
use crate::Git;

/// Deeper folders are reported and not entered, which bounds the walk's recursion.
pub(super) const MAX_DEPTH: usize = 100;
pub(super) const TOO_DEEP: &str = "it is nested more than 100 folders deep";

pub(super) fn list(root: &Path, git: Option<&Git>, filter: &Filter) -> Vec<Entry> {
    let walk = Walk { root, filter, in_git: git.is_some(), ignored: Mutex::default() };
    let outer = git.map(|git| outer_rules(root, git)).unwrap_or_default();
    let mut entries = walk.folder("", &outer.iter().collect::<Vec<_>>(), 0);

    // Ignore rules do not apply to tracked files. The index is read only if a rule matched.
    let ignored = walk.ignored.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(git) = git.filter(|_| !ignored.is_empty()) {
        let tracked = tracked_paths(git, filter);
        let tracked_at = |path: &String| tracked.binary_search(path).ok().map(|index| &tracked[index]);
        let kept = ignored
            .iter()
            .flat_map(|path| below(&tracked, path, String::as_str).iter().chain(tracked_at(path)));
        for path in kept.filter(|path| {
            !filter.drops(path, false) && !paths::ancestors(path).any(|folder| filter.drops(folder, true))
        }) {
            let on_disk = root.join(path);
            if let Some(metadata) = on_disk.symlink_metadata().ok().filter(|metadata| !metadata.is_dir()) {
                entries.push(Entry { path: path.clone(), kind: kind_of(&on_disk, metadata.is_symlink()) });
            }
        }
    }
    entries
}

struct Walk<'a> {
    root: &'a Path,
    filter: &'a Filter,
    in_git: bool,
    ignored: Mutex<Vec<String>>,
}

impl Walk<'_> {
    /// Lists one folder, then its subfolders in parallel. Later `rules` take precedence.
    fn folder(&self, folder: &str, rules: &[&Gitignore], depth: usize) -> Vec<Entry> {
        let unlistable =
            |why: String| vec![Entry { path: folder.to_owned(), kind: EntryKind::Unlistable(why) }];
        if depth > MAX_DEPTH {
            return unlistable(TOO_DEEP.to_owned());
        }
        let on_disk = self.root.join(folder);
        let children: Vec<_> = match WalkDir::new(&on_disk).min_depth(1).max_depth(1).into_iter().collect() {
            Ok(children) => children,
            Err(error) => {
                return unlistable(error.io_error().map_or_else(|| error.to_string(), ToString::to_string));
            }
        };
        let named = |name: &str| children.iter().find(|child| child.file_name() == name);
        // A submodule or another clone is in no commit of this repository.
        if self.in_git && depth > 0 && named(".git").is_some() {
            return Vec::new();
        }
        let own = named(".gitignore")
            .filter(|child| child.file_type().is_file())
            .map(|child| rules_in(&on_disk, child.path()));
        let rules: Vec<&Gitignore> = rules.iter().copied().chain(&own).collect();

        let (mut entries, mut folders) = (Vec::new(), Vec::new());
        for child in &children {
            let (path, kind) = (paths::join(folder, &child.file_name().to_string_lossy()), child.file_type());
            if self.filter.drops(&path, kind.is_dir()) {
                continue;
            }
            let verdict = rules
                .iter()
                .rev()
                .map(|rules| rules.matched(child.path(), kind.is_dir()))
                .find(|verdict| !verdict.is_none());
            if verdict.is_some_and(|verdict| verdict.is_ignore()) {
                self.ignored.lock().unwrap_or_else(PoisonError::into_inner).push(path);
            } else if child.file_name().to_str().is_none() {
                entries.push(Entry { path, kind: EntryKind::Unreadable(commit::BAD_NAME.to_owned()) });
            } else if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                entries.push(Entry { path, kind: kind_of(child.path(), kind.is_symlink()) });
            }
        }
        // In order, the subfolders' entries come out nearly sorted.
        folders.sort_unstable();
        let nested: Vec<_> = folders.par_iter().map(|path| self.folder(path, &rules, depth + 1)).collect();
        entries.extend(nested.into_iter().flatten());
        entries
    }
}

fn kind_of(path: &Path, is_symlink: bool) -> EntryKind {
    if !is_symlink {
        return EntryKind::OnDisk;
    }
    match path.read_link() {
        Ok(target) => EntryKind::Symlink(target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
        Err(error) => EntryKind::Unreadable(error.to_string()),
    }
}

/// Like git, this passes over a pattern that it cannot read.
fn rules_in(folder: &Path, file: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    builder.add(file);
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The rules from outside `root`: the user's, the clone's, and those of the folders above it.
fn outer_rules(root: &Path, git: &Git) -> Vec<Gitignore> {
    let above: Vec<_> = root.ancestors().skip(1).take(paths::ancestors(git.prefix()).count()).collect();
    let top = above.last().copied().unwrap_or(root);
    let (user, clone) = git.with(|repository| {
        let user =
            repository.config().and_then(|config| config.get_path("core.excludesFile")).ok().or_else(|| {
                let settings = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
                Some(settings.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("git/ignore"))
            });
        (user, repository.commondir().join("info/exclude"))
    });
    let files = user.into_iter().chain([clone]).map(|file| (top, file));
    let files = files.chain(above.iter().rev().map(|folder| (*folder, folder.join(".gitignore"))));
    files.map(|(folder, file)| rules_in(folder, &file)).filter(|rules| !rules.is_empty()).collect()
}

/// Sorted. libgit2 cannot read a split or sparse index; `HEAD`'s tree then stands in for it.
fn tracked_paths(git: &Git, filter: &Filter) -> Vec<String> {
    let mut tracked: Vec<String> = match indexed(git) {
        Some(entries) => entries.into_iter().map(|(path, _)| path).collect(),
        None => git
            .head()
            .and_then(|head| commit::list(git, head, filter).ok())
            .into_iter()
            .flatten()
            .map(|entry| entry.path)
            .collect(),
    };
    tracked.sort();
    tracked.dedup();
    tracked
}

/// The index's entries below the root, by their path from there.
pub(super) fn indexed(git: &Git) -> Option<Vec<(String, git2::IndexEntry)>> {
    let relative = |entry: git2::IndexEntry| {
        Some((paths::within(git.prefix(), str::from_utf8(&entry.path).ok()?)?.to_owned(), entry))
    };
    git.with(|repository| Some(repository.index().ok()?.iter().filter_map(relative).collect()))
}

/// A file's bytes, and whether it is executable.
pub(super) fn read(path: &Path) -> Result<(Vec<u8>, bool), ReadError> {
    let failed = |error: std::io::Error| ReadError::Io(error.to_string());
    let mut file = std::fs::File::open(path).map_err(failed)?;
    let metadata = file.metadata().map_err(failed)?;
    if metadata.len() > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge(metadata.len()));
    }
    let mut bytes = vec![0; metadata.len() as usize];
    file.read_exact(&mut bytes).map_err(failed)?;
    #[cfg(unix)]
    let executable = std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0;
    #[cfg(not(unix))]
    let executable = false;
    Ok((bytes, executable))
}
