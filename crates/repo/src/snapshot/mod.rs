//! The work tree, or any commit's tree, behind one interface.

mod changes;
mod commit;
mod error;
mod links;
mod work_tree;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::Oid;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use skillquay_model::{Config, Failure, File, STATE_DIR, config, paths};

pub use self::error::ReadError;
use crate::Git;

pub const MAX_FILE_BYTES: u64 = 32 << 20;

pub(crate) struct Entry {
    pub path: String,
    pub kind: EntryKind,
}

pub(crate) enum EntryKind {
    OnDisk,
    Blob {
        id: Oid,
        executable: bool,
    },
    Symlink(String),
    /// A file that cannot be read, and why.
    Unreadable(String),
    /// A folder that cannot be listed, and why.
    Unlistable(String),
}

pub struct Snapshot {
    pub config: Config,
    root: PathBuf,
    git: Option<Git>,
    commit: Option<Oid>,
    /// Everything but folders, sorted by path.
    entries: Vec<Entry>,
}

impl Snapshot {
    pub fn work_tree(root: &Path) -> Result<Self> {
        Self::on_disk(root, crate::load_config(root)?, Git::open(root)?)
    }

    /// A folder by itself, with no git, under the given configuration.
    pub fn folder(root: &Path, config: Config) -> Result<Self> {
        Self::on_disk(root, config, None)
    }

    fn on_disk(root: &Path, config: Config, git: Option<Git>) -> Result<Self> {
        let entries = work_tree::list(root, git.as_ref(), &Filter::new(&config)?);
        Ok(Self::new(config, root.to_owned(), git, None, entries))
    }

    /// A commit's tree, under the `deploy.yaml` in it.
    pub fn commit(git: &Git, id: Oid) -> Result<Self> {
        Self::commit_with(git, id, Self::config_at(git, id)?)
    }

    /// A commit's tree, under another configuration.
    pub fn commit_with(git: &Git, id: Oid, config: Config) -> Result<Self> {
        let entries = commit::list(git, id, &Filter::new(&config)?)?;
        let root =
            git.with(|repository| repository.workdir().unwrap_or(repository.path()).join(git.prefix()));
        Ok(Self::new(config, root, Some(git.clone()), Some(id), entries))
    }

    /// Only the given files of a commit, without listing its tree.
    pub fn read_at(git: &Git, id: Oid, files: &[String]) -> Result<Vec<File>> {
        let read = |path: &String| {
            commit::read_path(git, id, path).with_context(|| format!("cannot read `{path}` at commit {id}"))
        };
        files.iter().map(read).collect()
    }

    /// The configuration in a commit.
    pub fn config_at(git: &Git, id: Oid) -> Result<Config> {
        let is_there = git
            .with(|repository| commit::find(repository, id, &paths::join(git.prefix(), config::FILE)))?
            .is_some();
        let file = if is_there { Self::read_at(git, id, &[config::FILE.to_owned()])?.pop() } else { None };
        Ok(file.as_ref().map(crate::config::parse_config).transpose()?.unwrap_or_default())
    }

    fn new(
        config: Config,
        root: PathBuf,
        git: Option<Git>,
        commit: Option<Oid>,
        mut entries: Vec<Entry>,
    ) -> Self {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Self { config, root, git, commit, entries }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git(&self) -> Option<&Git> {
        self.git.as_ref()
    }

    /// The commit that this is the tree of; `None` for the work tree.
    pub fn commit_id(&self) -> Option<Oid> {
        self.commit
    }

    /// Whether `path` leads to a file or a folder.
    pub fn exists(&self, path: &str) -> bool {
        self.resolve(path).is_ok()
    }

    /// The files and symlinks at any depth below a folder.
    pub fn paths_in(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.entries_in(folder).iter().map(|entry| entry.path.as_str())
    }

    pub fn symlinks(&self) -> impl Iterator<Item = &str> {
        let links = self.entries.iter().filter(|entry| matches!(entry.kind, EntryKind::Symlink(_)));
        links.map(|entry| entry.path.as_str())
    }

    /// Reads a file, following symlinks as long as they stay inside the snapshot.
    pub fn read(&self, path: &str) -> Result<File, ReadError> {
        match self.entry(path) {
            Some(entry) => self.read_entry(entry, path),
            None => self.read_through_links(path, path),
        }
    }

    /// Writes a file of the work tree. It refuses to replace, or to follow a symlink to, anything
    /// that the snapshot cannot read, such as an ignored file or one outside the repository.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        if self.hides(path)
            && let Err(error) = self.read(path)
        {
            let message = format!("will not write `{path}`: it is ignored, excluded or unreadable ({error})");
            return Err(Failure::new(message, "move or delete it, and try again").into());
        }
        std::fs::write(self.root.join(path), bytes).with_context(|| format!("cannot write `{path}`"))
    }

    /// Reads an entry as the file `path`.
    pub(crate) fn read_entry(&self, entry: &Entry, path: &str) -> Result<File, ReadError> {
        let (bytes, executable) = match (&entry.kind, &self.git) {
            (EntryKind::OnDisk, _) => work_tree::read(&self.root.join(&entry.path))?,
            (EntryKind::Blob { id, executable }, Some(git)) => (commit::read(git, *id)?, *executable),
            (EntryKind::Blob { .. }, None) => return Err(ReadError::Missing),
            (EntryKind::Symlink(_), _) => return self.read_through_links(&entry.path, path),
            (EntryKind::Unreadable(why) | EntryKind::Unlistable(why), _) => {
                return Err(ReadError::Io(why.clone()));
            }
        };
        let mut file = File::new(path, bytes);
        file.executable = executable;
        Ok(file)
    }

    fn read_through_links(&self, link: &str, path: &str) -> Result<File, ReadError> {
        self.read_entry(self.entry(&self.resolve(link)?).ok_or(ReadError::Missing)?, path)
    }

    /// The path of the file or folder that `path` leads to, with no symlink in it.
    pub(crate) fn resolve(&self, path: &str) -> Result<String, ReadError> {
        let (real, hops) = links::follow(path, |path| match &self.entry(path)?.kind {
            EntryKind::Symlink(target) => Some(target.clone()),
            _ => None,
        })?;
        if self.entry(&real).is_some() || !self.entries_in(&real).is_empty() {
            return Ok(real);
        }
        Err(if hops > 0 && self.hides(&real) { ReadError::Outside } else { ReadError::Missing })
    }

    /// Whether something that the snapshot lacks is there, but ignored, excluded or git's own.
    pub(crate) fn hides(&self, path: &str) -> bool {
        path.split('/').any(|part| part == ".git")
            || (self.commit.is_none() && self.root.join(path).symlink_metadata().is_ok())
    }

    pub(crate) fn entry(&self, path: &str) -> Option<&Entry> {
        let index = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        Some(&self.entries[index])
    }

    pub(crate) fn entries_in(&self, folder: &str) -> &[Entry] {
        below(&self.entries, folder, |entry| &entry.path)
    }
}

/// The part of a list, sorted by path, that lies below a folder.
pub(crate) fn below<'a, T>(sorted: &'a [T], folder: &str, path: impl Fn(&T) -> &str) -> &'a [T] {
    if folder.is_empty() {
        return sorted;
    }
    let prefix = format!("{folder}/");
    let rest = &sorted[sorted.partition_point(|item| path(item) < prefix.as_str())..];
    &rest[..rest.partition_point(|item| path(item).starts_with(&prefix))]
}

/// What is no part of any snapshot.
struct Filter(Gitignore);

impl Filter {
    fn new(config: &Config) -> Result<Self> {
        let bad = |error| {
            Failure::new(format!("{}: `exclude`: {error}", config::FILE), "write patterns as in `.gitignore`")
        };
        let mut builder = GitignoreBuilder::new(".");
        for pattern in &config.exclude {
            builder.add_line(None, pattern.trim_start_matches("./")).map_err(bad)?;
        }
        Ok(Self(builder.build().map_err(bad)?))
    }

    fn drops(&self, path: &str, is_folder: bool) -> bool {
        matches!(paths::file_name(path), ".git" | "node_modules" | STATE_DIR)
            || self.0.matched(path, is_folder).is_ignore()
    }
}
