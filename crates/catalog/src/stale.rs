//! Takes what has been retired or rolled back off a site that is published again.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use skillquay_model::paths;

use crate::index::{ARCHIVE_FOLDER, INDEX_FILE};
use crate::{agent_skills, pages};

/// The files that a site's three lists name. No other file in it is known to be ours.
pub(crate) fn listed(site: &Path) -> BTreeSet<String> {
    let offers = paths::join(agent_skills::FOLDER, INDEX_FILE);
    let lists = [
        (INDEX_FILE, "archive", ARCHIVE_FOLDER),
        (pages::LIST_PATH, "page", pages::PAGE_FOLDER),
        (offers.as_str(), "url", agent_skills::FOLDER),
    ];
    let mut files = BTreeSet::new();
    for (list, key, folder) in lists {
        let bytes = std::fs::read(site.join(list)).unwrap_or_default();
        let list: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let named = list["skills"].as_array().into_iter().flatten().filter_map(|skill| skill[key].as_str());
        let names = named.filter_map(|path| Path::new(path).file_name()?.to_str());
        files.extend(names.map(|name| paths::join(folder, name)));
    }
    files
}

/// Deletes those of the `earlier` files that the site no longer lists.
pub(crate) fn remove(site: &Path, earlier: &BTreeSet<String>) -> Result<()> {
    if earlier.is_empty() {
        return Ok(());
    }
    for file in earlier.difference(&listed(site)).map(|path| site.join(path)) {
        match std::fs::remove_file(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            outcome => outcome.with_context(|| format!("cannot delete `{}`", file.display()))?,
        }
    }
    Ok(())
}
