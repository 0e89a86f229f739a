//! Snapshots of a repository, the skills in them, and its release tags.
//!
//! Nothing here parses source code or runs anything from the repository.

mod ancestry;
mod config;
mod data;
mod discover;
mod git;
mod load;
mod manifest;
pub mod markdown;
mod plugins;
mod snapshot;
mod tags;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use ancestry::Ancestry;
pub use config::{holds_config, is_foreign_config, load_config};
pub use data::{Locator, locate, parse};
pub use discover::{Candidate, Discovery, discover};
pub use git::Git;
pub use git2::Oid;
pub use load::{DEPENDENCY_FILES, Loader};
pub use plugins::{Plugin, plugins};
pub use snapshot::{MAX_FILE_BYTES, ReadError, Snapshot};
pub use tags::{Tag, Tagged, Tags, tag_message, tag_name};

/// The folder for local state, made if need be. It ignores itself, so `git status` never shows it.
pub fn state_dir(root: &Path) -> Result<PathBuf> {
    let folder = root.join(skillquay_model::STATE_DIR);
    let ignore = folder.join(".gitignore");
    if !ignore.exists() {
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(&ignore, "*\n"))
            .with_context(|| format!("cannot write to `{}`", folder.display()))?;
    }
    Ok(folder)
}
