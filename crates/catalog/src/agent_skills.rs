//! The `.well-known/agent-skills` index, which other installers read.

use anyhow::Result;
use serde_json::{Value, json};
use skillquay_model::{Spec, sha256_hex};
use skillquay_registry::Bundle;

pub(crate) const FOLDER: &str = ".well-known/agent-skills";
const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;
const MAX_FILES: usize = 1000;
const MAX_BYTES: usize = 50 << 20;

pub(crate) struct Offer {
    pub name: String,
    pub entry: Value,
    /// Its name in [`FOLDER`], and its content.
    pub archive: (String, Vec<u8>),
}

/// `None` for a skill with no `SKILL.md`. Installers drop a bad entry in silence, so what they would
/// refuse is an error here.
pub(crate) fn offer(spec: &Spec, bundle: &Bundle) -> Result<Option<Offer>> {
    if !bundle.own_files().any(|(path, _)| path == "SKILL.md") {
        return Ok(None);
    }
    let words: Vec<_> =
        spec.name.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("-").to_ascii_lowercase();
    anyhow::ensure!(
        (1..=MAX_NAME).contains(&name.len()),
        "their names have 1 to {MAX_NAME} ASCII letters, digits and `-`"
    );
    let size: usize = bundle.own_files().map(|(_, file)| file.bytes().len()).sum();
    anyhow::ensure!(
        bundle.own_files().count() <= MAX_FILES && size <= MAX_BYTES,
        "they take at most {MAX_FILES} files and {} MiB",
        MAX_BYTES >> 20
    );

    // The limit is in UTF-16 units, as JavaScript counts.
    let mut length = 0;
    let fits = |char: &char| {
        length += char.len_utf16();
        length <= MAX_DESCRIPTION
    };
    let description: String = spec.description.chars().take_while(fits).collect();
    let archive = bundle.encode_own_files()?;
    let digest = sha256_hex(&archive);
    let url = format!("{name}-{}.tar.gz", &digest[..12]);
    let entry = json!({"name": name, "description": description, "type": "archive", "url": url, "digest": format!("sha256:{digest}")});
    Ok(Some(Offer { name, entry, archive: (url, archive) }))
}

pub(crate) fn index(entries: impl Iterator<Item = Value>) -> Value {
    json!({"$schema": SCHEMA, "skills": entries.collect::<Value>()})
}
