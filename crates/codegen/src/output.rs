//! Brings a folder in step with the generated files, and touches nothing else in it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use skillquay_model::Failure;

use crate::{Language, MARKER};

/// The marker counts only near the start, so that a file that merely quotes it is not ours.
const MARKER_REACH: usize = 512;
/// An export may have tens of megabytes, and is compared in pieces of this size.
const CHUNK: usize = 32 * 1024;

pub struct Generated {
    pub path: PathBuf,
    pub text: String,
}

impl Generated {
    /// Nothing if the file is on disk as it is. Fails if the one that is there is not ours to replace.
    pub fn if_different(self) -> Result<Option<Self>> {
        let unreadable = || format!("cannot read `{}`", self.path.display());
        let metadata = match fs::symlink_metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some(self)),
            metadata => metadata.with_context(unreadable)?,
        };
        if metadata.is_file() {
            if holds(&self.path, self.text.as_bytes()).with_context(unreadable)? {
                return Ok(None);
            }
            // An interrupted run can leave an empty file, and replacing that loses nothing.
            if metadata.len() == 0 || has_marker(&self.path) || has_marker(&note_of(&self.path)) {
                return Ok(Some(self));
            }
        }
        let message = format!("`{}` is in the way, and was not written by `codegen`", self.path.display());
        let help = "move it or choose another `out`; to change a generated file, override its template in `templates/`";
        Err(Failure::refusal(message, help).into())
    }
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

#[derive(Default)]
pub struct Plan {
    write: Vec<Generated>,
    remove: Vec<PathBuf>,
}

impl Plan {
    /// `files` are known to differ from those on disk.
    pub fn writing(files: Vec<Generated>) -> Self {
        Self { write: files, remove: Vec::new() }
    }

    /// Writes `file` unless it is there already.
    pub fn add(&mut self, file: Generated) -> Result<()> {
        // A bare JSON array has no place for the marker, so a file beside it holds that.
        let note = (!is_marked(file.text.as_bytes()))
            .then(|| Generated { path: note_of(&file.path), text: format!("{MARKER}\n") });
        for file in [file].into_iter().chain(note) {
            self.write.extend(file.if_different()?);
        }
        Ok(())
    }

    /// Removes our files that share the folder and the extension of `module`, unless they have one of `stems`.
    pub fn remove_others(&mut self, module: &Path, stems: FxHashSet<&OsStr>) {
        let entries = module.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        let files = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        self.remove.extend(files.map(|entry| entry.path()).filter(|path| {
            path.file_stem().is_some_and(|stem| !stems.contains(stem))
                && path.extension() == module.extension()
                && has_marker(path)
        }));
        self.remove.sort();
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
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(MARKER_REACH as u64).read_to_end(&mut start)).is_ok()
        && is_marked(&start)
}

fn note_of(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.generated", path.file_name().unwrap_or_default().display()))
}

/// Whether a file holds `text`, though a checkout may have turned LF into CRLF.
fn holds(path: &Path, mut text: &[u8]) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(CHUNK, File::open(path)?);
    loop {
        let chunk = file.fill_buf()?;
        if chunk.is_empty() {
            return Ok(text.is_empty());
        }
        let by_line = || chunk.split(|byte| *byte == b'\r').try_fold(text, <[u8]>::strip_prefix);
        let Some(rest) = text.strip_prefix(chunk).or_else(by_line) else { return Ok(false) };
        let length = chunk.len();
        file.consume(length);
        text = rest;
    }
}
