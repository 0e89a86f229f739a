//! Rewrites declared versions in place, keeping every other byte.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use skillquay_model::{Failure, Field, File, Place, Role, Skill, Version, paths, version};
use skillquay_repo::Locator;

use super::Unit;
use crate::Project;

pub struct Edit {
    pub file: String,
    pub content: Vec<u8>,
    /// The old and the new value of each version in this file.
    pub raised: Vec<(Version, Version)>,
}

/// The edits that bring every declared copy of a version to its unit's version.
pub fn edits(project: &Project, units: &[Unit]) -> Result<Vec<Edit>> {
    let mut by_file: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for unit in units {
        for (place, old) in unit.copies.iter().filter(|(_, declared)| *declared != unit.version) {
            by_file.entry(&place.file).or_default().push((&place.at, old, unit));
        }
    }
    let mut edits = Vec::new();
    for (path, copies) in by_file {
        let file = project.snapshot.read(path).with_context(|| format!("cannot read `{path}`"))?;
        let mut text = file.text().unwrap_or_default().to_owned();
        let locator = Locator::new(file.clone());
        let mut located: Vec<_> =
            copies.iter().map(|(at, old, unit)| (locator.range(at), *old, unit)).collect();
        located.sort_by_key(|(range, ..)| std::cmp::Reverse(range.start));
        for (range, old, unit) in located {
            let written = &text[range.clone()];
            let bare = written.trim_matches(['"', '\'']);
            if version::parse(bare).as_ref() != Some(old) {
                let message = format!("the version in `{path}` is not written as a plain value");
                return Err(Failure::new(message, format!("set it to `{}` by hand", unit.version)).into());
            }
            let new = format!("{}{}", if bare.starts_with('v') { "v" } else { "" }, unit.version);
            let needs_quotes = bare == written && paths::extension(path).eq_ignore_ascii_case("json");
            let replacement =
                if needs_quotes { format!("\"{new}\"") } else { written.replacen(bare.trim(), &new, 1) };
            text.replace_range(range, &replacement);
        }
        let bom = if file.has_bom() { "\u{feff}" } else { "" };
        let raised = copies.iter().map(|(_, old, unit)| ((*old).clone(), unit.version.clone())).collect();
        edits.push(Edit { file: path.to_owned(), content: [bom, &text].concat().into_bytes(), raised });
    }
    Ok(edits)
}

/// The digest of a skill with every declared version cut out, if its files hold one. Raising a version
/// leaves it alone. `shared` holds its unit's copies by file, since a plugin's may lie in the skill's folder.
pub(super) fn unversioned_digest(skill: &Skill, shared: &FxHashMap<&str, Vec<&Place>>) -> Option<String> {
    let of_unit = skill.files.iter().filter_map(|file| shared.get(file.path.as_str())).flatten().copied();
    let declared = skill.copies(Field::Version).filter(|place| skill.file(&place.file).is_some());
    let own: Vec<_> = declared.chain(of_unit).collect();
    if own.is_empty() {
        return None;
    }
    let without_versions = |file: &File| {
        let places = own.iter().filter(|place| place.file == file.path);
        let locator = Locator::new(file.clone());
        let mut ranges: Vec<_> = places.map(|place| locator.range(&place.at)).collect();
        let Some(text) = file.text().filter(|_| !ranges.is_empty()) else { return file.clone() };
        ranges.sort_by_key(|range| std::cmp::Reverse(range.start));
        ranges.dedup();
        let mut text = text.to_owned();
        ranges.into_iter().for_each(|range| text.replace_range(range, ""));
        File::new(&file.path, text)
    };
    let files = skill.files.iter().filter(|file| file.role == Role::Source).map(without_versions).collect();
    Some(Skill { path: skill.path.clone(), files, ..Skill::default() }.digest())
}
