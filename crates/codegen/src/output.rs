//! Brings a folder in step with the generated files, and touches nothing else in it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillquay_model::Failure;

use crate::{Language, MARKER};

/// The marker counts only near the start, so that a file that merely quotes it is not ours.
const MARKER_REACH: usize = 512;

pub struct Generated {
    pub path: PathBuf,
    pub text: String,
}

/// How one language's files on disk differ from the generated ones, or did before they were written.
#[derive(Debug)]
pub struct Changes {
    pub language: Language,
    pub out: PathBuf,
    /// Missing or different.
    pub written: Vec<PathBuf>,
    /// The modules of skills that are gone.
    pub removed: Vec<PathBuf>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }
}

pub struct Plan {
    write: Vec<Generated>,
    remove: Vec<PathBuf>,
}

impl Plan {
    /// `modules` is the folder of the skills' modules, and their extension.
    pub fn new(mut files: Vec<Generated>, modules: Option<(&Path, &OsStr)>) -> Result<Self> {
        // A bare JSON array has no place for the marker, so a file beside it holds that.
        let unmarked = files.iter().filter(|file| !is_marked(file.text.as_bytes()));
        let notes = unmarked.map(|file| Generated { path: note_of(&file.path), text: format!("{MARKER}\n") });
        files.extend(notes.collect::<Vec<_>>());
        let remove = modules.map_or(Vec::new(), |(folder, extension)| leftovers(folder, extension, &files));
        let differing = files.into_par_iter().map(|file| Ok(differs(&file)?.then_some(file)));
        Ok(Self { write: differing.filter_map(Result::transpose).collect::<Result<_>>()?, remove })
    }

    /// The folders that it writes to or removes from.
    pub fn folders(&self) -> BTreeSet<&Path> {
        self.write
            .iter()
            .map(|file| &file.path)
            .chain(&self.remove)
            .filter_map(|path| path.parent())
            .collect()
    }

    pub fn apply(&self) -> Result<()> {
        let failed = |path: &Path| format!("cannot write `{}`", path.display());
        for folder in self.folders() {
            fs::create_dir_all(folder).with_context(|| failed(folder))?;
        }
        self.remove.iter().try_for_each(|path| fs::remove_file(path).with_context(|| failed(path)))?;
        // Threads would only wait for each other at the folder's lock.
        self.write
            .iter()
            .try_for_each(|file| fs::write(&file.path, &file.text).with_context(|| failed(&file.path)))
    }

    pub fn into_changes(self, language: Language, out: PathBuf) -> Changes {
        Changes {
            language,
            out,
            written: self.write.into_iter().map(|file| file.path).collect(),
            removed: self.remove,
        }
    }
}

fn is_marked(content: &[u8]) -> bool {
    String::from_utf8_lossy(&content[..content.len().min(MARKER_REACH)]).contains(MARKER)
}

fn has_marker(path: &Path) -> bool {
    fs::read(path).is_ok_and(|content| is_marked(&content))
}

fn note_of(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.generated", path.file_name().unwrap_or_default().display()))
}

/// Fails if the file that is there is not ours to replace.
fn differs(file: &Generated) -> Result<bool> {
    let unreadable = || format!("cannot read `{}`", file.path.display());
    let metadata = match fs::symlink_metadata(&file.path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        metadata => metadata.with_context(unreadable)?,
    };
    if metadata.is_file() {
        let content = fs::read(&file.path).with_context(unreadable)?;
        // A checkout may have turned LF into CRLF.
        if content == file.text.as_bytes()
            || content.iter().copied().filter(|byte| *byte != b'\r').eq(file.text.bytes())
        {
            return Ok(false);
        }
        // An interrupted run can leave an empty file, and replacing that loses nothing.
        if content.is_empty() || is_marked(&content) || has_marker(&note_of(&file.path)) {
            return Ok(true);
        }
    }
    let message = format!("`{}` is in the way, and was not written by `codegen`", file.path.display());
    let help =
        "move it or choose another `out`; to change a generated file, override its template in `templates/`";
    Err(Failure::refusal(message, help).into())
}

fn leftovers(folder: &Path, extension: &OsStr, files: &[Generated]) -> Vec<PathBuf> {
    let in_folder = files.iter().filter(|file| file.path.parent() == Some(folder));
    let wanted: FxHashSet<_> = in_folder.filter_map(|file| file.path.file_name()).collect();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| {
            !wanted.contains(entry.file_name().as_os_str())
                && entry.file_type().is_ok_and(|kind| kind.is_file())
        })
        .map(|entry| entry.path())
        .filter(|path| path.extension() == Some(extension) && has_marker(path))
        .collect();
    paths.sort();
    paths
}
