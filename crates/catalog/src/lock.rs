//! `skillquay.lock`: the pinned key of each index, and what was installed from them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use skillquay_model::{Failure, Version};

use crate::fetch::Versioned;
use crate::{PublicKey, Site};

pub(crate) const LOCK_FILE: &str = "skillquay.lock";
const LOCK_FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lock {
    format: u32,
    /// By [`Site::name`].
    pub indexes: BTreeMap<String, Pin>,
    /// By the name that each has in this repository.
    pub(crate) skills: BTreeMap<String, Installed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pin {
    pub(crate) key: PublicKey,
    /// The highest serial seen.
    pub(crate) serial: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Installed {
    pub from: String,
    /// Its name in the index.
    pub name: String,
    pub version: Version,
    pub sha256: String,
    pub path: String,
    /// The SHA-256 of each file as installed, by its path from `path`.
    pub files: BTreeMap<String, String>,
}

impl Lock {
    pub fn read(root: &Path) -> Result<Self> {
        let bytes = match std::fs::read(root.join(LOCK_FILE)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self { format: LOCK_FORMAT, ..Self::default() });
            }
            read => read.with_context(|| format!("cannot read `{LOCK_FILE}`"))?,
        };
        let file = skillquay_model::File::new(LOCK_FILE, bytes);
        let text = file.text().unwrap_or_default();
        if serde_json::from_str::<Versioned>(text).is_ok_and(|lock| lock.format > LOCK_FORMAT) {
            bail!(Failure::new(format!("a newer Skillquay wrote `{LOCK_FILE}`"), "upgrade Skillquay"));
        }
        Ok(serde_json::from_str(text).map_err(|error| {
            Failure::new(format!("`{LOCK_FILE}` is damaged: {error}"), "restore it from git")
        })?)
    }

    /// Replaces the file whole, and never writes through a symlink.
    pub(crate) fn write(&self, root: &Path) -> Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
        let mut file = builder.tempfile_in(root)?;
        writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
        file.persist(root.join(LOCK_FILE)).with_context(|| format!("cannot write `{LOCK_FILE}`"))?;
        Ok(())
    }

    /// The site that `--from` names, or else the only one that is pinned.
    pub fn site(&self, from: Option<&str>) -> Result<Site> {
        let only = self.indexes.keys().next().filter(|_| self.indexes.len() == 1);
        Site::new(
            from.or(only.map(String::as_str))
                .ok_or_else(|| Failure::new("no index is named", "pass `--from URL`"))?,
        )
    }

    /// The pin of a site. `key` sets it the first time, and can never replace it.
    pub fn pin(&self, site: &Site, key: Option<&str>) -> Result<Option<Pin>> {
        let (pinned, key) = (self.indexes.get(&site.name()), key.map(str::parse::<PublicKey>).transpose()?);
        if pinned.zip(key.as_ref()).is_some_and(|(pinned, key)| pinned.key != *key) {
            let help =
                format!("if the publisher has confirmed a new key, remove that index from `{LOCK_FILE}`");
            bail!(Failure::refusal(format!("another key is pinned for {}", site.name()), help));
        }
        Ok(pinned.cloned().or(key.map(|key| Pin { key, serial: 0 })))
    }
}
