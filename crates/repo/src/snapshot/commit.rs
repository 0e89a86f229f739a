//! Lists and reads a commit's tree, with no checkout.

use std::path::Path;

use anyhow::Result;
use git2::{ErrorClass, ErrorCode, Oid, Repository};
use rayon::prelude::*;
use skillquay_model::{File, paths};

use super::work_tree::{MAX_DEPTH, TOO_DEEP};
use super::{Entry, EntryKind, Filter, MAX_FILE_BYTES, ReadError, links};
use crate::git::{Git, explain};

pub(super) const BAD_NAME: &str = "its name is not UTF-8, or is not a plain file name";

const TREE: i32 = 0o040_000;
const EXECUTABLE: i32 = 0o100_755;
const SYMLINK: i32 = 0o120_000;
const SUBMODULE: i32 = 0o160_000;

pub(super) fn list(git: &Git, commit: Oid, filter: &Filter) -> Result<Vec<Entry>> {
    match git.with(|repository| find(repository, commit, git.prefix()))? {
        Some((tree, _)) => list_tree(git, tree, "", filter, 0),
        None => Ok(Vec::new()),
    }
}

fn list_tree(git: &Git, tree: Oid, folder: &str, filter: &Filter, depth: usize) -> Result<Vec<Entry>> {
    if depth > MAX_DEPTH {
        return Ok(vec![Entry { path: folder.to_owned(), kind: EntryKind::Unlistable(TOO_DEEP.to_owned()) }]);
    }
    let (mut entries, mut folders) = (Vec::new(), Vec::new());
    git.with(|repository| {
        for child in repository.find_tree(tree)?.iter() {
            let (id, mode) = (child.id(), child.filemode());
            let path = paths::join(folder, &String::from_utf8_lossy(child.name_bytes()));
            let kind = match mode {
                _ if mode == SUBMODULE || filter.drops(&path, mode == TREE) => continue,
                _ if !child.name().is_ok_and(|name| name != "." && name != ".." && !name.contains('/')) => {
                    EntryKind::Unreadable(BAD_NAME.to_owned())
                }
                TREE => {
                    folders.push((path, id));
                    continue;
                }
                SYMLINK => EntryKind::Symlink(
                    String::from_utf8_lossy(repository.find_blob(id)?.content()).into_owned(),
                ),
                _ => EntryKind::Blob { id, executable: mode == EXECUTABLE },
            };
            entries.push(Entry { path, kind });
        }
        Ok(())
    })
    .map_err(explain)?;
    let nested = folders.par_iter().map(|(path, id)| list_tree(git, *id, path, filter, depth + 1));
    entries.extend(nested.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    Ok(entries)
}

/// The object and its mode at a path from git's root. Only an error of class `Tree` means that there is none.
pub(super) fn find(repository: &Repository, commit: Oid, path: &str) -> Result<Option<(Oid, i32)>> {
    let tree = repository.find_commit(commit).and_then(|commit| commit.tree()).map_err(explain)?;
    if path.is_empty() {
        return Ok(Some((tree.id(), TREE)));
    }
    match tree.get_path(Path::new(path)) {
        Ok(entry) => Ok(Some((entry.id(), entry.filemode()))),
        Err(error) if error.code() == ErrorCode::NotFound && error.class() == ErrorClass::Tree => Ok(None),
        Err(error) => Err(explain(error)),
    }
}

/// One file of a commit, through any symlinks.
pub(super) fn read_path(git: &Git, commit: Oid, path: &str) -> Result<File> {
    let at = |path: &str| git.with(|repository| find(repository, commit, &paths::join(git.prefix(), path)));
    let mut found = at(path)?;
    if found.is_none_or(|(_, mode)| mode == SYMLINK) {
        let (real, _) = links::follow(path, |path| match at(path) {
            Ok(Some((id, SYMLINK))) => String::from_utf8(read(git, id).ok()?).ok(),
            _ => None,
        })?;
        found = at(&real)?;
    }
    let (id, mode) =
        found.filter(|(_, mode)| ![TREE, SYMLINK, SUBMODULE].contains(mode)).ok_or(ReadError::Missing)?;
    let mut file = File::new(path, read(git, id)?);
    file.executable = mode == EXECUTABLE;
    Ok(file)
}

pub(super) fn read(git: &Git, id: Oid) -> Result<Vec<u8>, ReadError> {
    let failed = |error: git2::Error| match error.code() {
        ErrorCode::NotFound => ReadError::NotFetched,
        _ => ReadError::Io(error.message().to_owned()),
    };
    git.with(|repository| {
        let blob = repository.find_blob(id).map_err(failed)?;
        match blob.size() as u64 {
            size if size > MAX_FILE_BYTES => Err(ReadError::TooLarge(size)),
            _ => Ok(blob.content().to_vec()),
        }
    })
}
