//! The folder that a skill is installed in.

use std::path::Path;

use anyhow::{Context, Result, bail};
use skillquay_model::{Failure, GENERATED_KEY, paths, sha256_hex};
use skillquay_registry::Bundle;
use walkdir::{DirEntry, WalkDir};

use crate::lock::Installed;

/// What tools leave in a folder that is only opened or run.
const LITTER: [&str; 3] = ["__pycache__", ".DS_Store", "Thumbs.db"];

/// The plain form of `path`, which must be a folder of the repository that no symlink leads out of.
pub(super) fn inside(root: &Path, path: &str) -> Result<String> {
    let is_inside = |path: &String| {
        let nearest = root.join(path).ancestors().find_map(|folder| folder.canonicalize().ok());
        let is_git = path.split('/').any(|part| part.eq_ignore_ascii_case(".git"));
        !path.is_empty()
            && !is_git
            && nearest.zip(root.canonicalize().ok()).is_some_and(|(folder, root)| folder.starts_with(root))
    };
    let plain = paths::resolve("", path).filter(is_inside);
    Ok(plain.ok_or_else(|| {
        Failure::new(
            format!("`{path}` is not a folder of this repository"),
            "pass `--into` a path from the repository's root",
        )
    })?)
}

/// Fails if replacing the folder would lose anything but what `install` or a tool put there.
pub(super) fn require_unedited(root: &Path, installed: &Installed) -> Result<()> {
    let folder = root.join(&installed.path);
    if !folder.exists() {
        return Ok(());
    }
    let is_litter = |entry: &DirEntry| LITTER.iter().any(|name| entry.file_name() == *name);
    for entry in WalkDir::new(&folder).into_iter().filter_entry(|entry| !is_litter(entry)) {
        let entry = entry?;
        if entry.file_type().is_dir() {
            continue;
        }
        let path = entry.path().strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
        let is_as_installed = |bytes: Vec<u8>| {
            let text = String::from_utf8_lossy(&bytes);
            // Git may have checked the file out with CRLF.
            let forms = [sha256_hex(&bytes), sha256_hex(text.replace("\r\n", "\n").as_bytes())];
            let is_derived = paths::file_name(&path) == "schema.json" && text.contains(GENERATED_KEY);
            is_derived || installed.files.get(&path).is_some_and(|digest| forms.contains(digest))
        };
        if !entry.file_type().is_file() || !is_as_installed(std::fs::read(entry.path())?) {
            let message = format!(
                "`{}` was added or edited since it was installed",
                paths::join(&installed.path, &path)
            );
            bail!(Failure::refusal(
                message,
                "move the folder away to keep your edits, or install beside it with `--as NAME`"
            ));
        }
    }
    Ok(())
}

/// Removes `vacated`, puts `files` in `folder`, then calls `record`. If any step fails, `vacated` is back.
pub(super) fn replace(
    vacated: &Path,
    folder: &Path,
    files: &Bundle,
    record: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let parent = folder.parent().context("the folder has no parent")?;
    std::fs::create_dir_all(parent)?;
    let scratch = tempfile::tempdir_in(parent)?;
    let (old, new) = (scratch.path().join("old"), scratch.path().join("new"));
    files.unpack(&new)?;
    if vacated.exists() {
        std::fs::rename(vacated, &old)?;
    }
    let outcome = std::fs::rename(&new, folder).map_err(anyhow::Error::from).and_then(|()| record());
    if outcome.is_err() {
        let _ = std::fs::rename(folder, &new);
        let _ = std::fs::rename(&old, vacated);
    }
    outcome.with_context(|| format!("cannot install into `{}`", folder.display()))
}
