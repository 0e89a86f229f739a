//! The changes since a base: to each skill, and to the rules that skills are held to.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use skillquay_analysis::{Comparison, Unit, changes, versions};
use skillquay_check::{mask, printable};
use skillquay_model::text::count;
use skillquay_model::{Bump, Change, File, Role, Side, Skill, Spec, Version, paths};

use crate::policy;

const MOST_FILES: usize = 5;
const LONGEST_WITNESS: usize = 300;

/// Holds no secret: messages are masked, and a witness that would show one is left out.
#[derive(Debug, Default, Serialize)]
pub struct Diff {
    /// The id of the merge base.
    pub base: String,
    /// Those that break come first, then those with new powers.
    pub skills: Vec<SkillDiff>,
    /// Each loosening of `deploy.yaml`, and each new suppression.
    pub policy: Vec<Change>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, Serialize)]
pub struct SkillDiff {
    pub name: String,
    pub path: String,
    pub status: Status,
    /// The size of `changes`. The version may rise further, for what changed before or beside them.
    pub bump: Bump,
    /// The version of its last tag, or else the one it declares at the base.
    pub previous: Option<Version>,
    /// What it will be released as; `None` if it was removed.
    pub version: Option<Version>,
    pub changes: Vec<Change>,
    /// What is wrong with the version that it declares.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Diff {
    /// Compares the work tree with its merge base with `revision`.
    pub fn since(root: &Path, revision: &str) -> Result<Self> {
        let comparison = Comparison::load(root, revision)?;
        let Comparison { base, old, new } = &comparison;
        let units = versions::plan(new, Some(old))?;
        let unit_of: FxHashMap<_, _> = units
            .iter()
            .flat_map(|unit| unit.skills.iter().map(move |it| (&new.skills[*it].path, unit)))
            .collect();
        let describe = |(old, new): (_, Option<&Skill>)| {
            SkillDiff::of(old, new, new.and_then(|skill| unit_of.get(&skill.path).copied()))
        };
        let mut skills: Vec<_> = comparison.pairs().into_par_iter().filter_map(describe).collect();
        skills.sort_by_cached_key(|it| (Reverse((it.breaks(), it.gains_power(), it.bump)), it.name.clone()));
        let mut policy = policy::loosenings_since(&comparison);
        policy.extend(policy::new_suppressions(&old.skills, &new.skills));
        policy.iter_mut().for_each(conceal);
        Ok(Self { base: base.to_string(), skills, policy })
    }

    pub fn is_empty(&self) -> bool {
        self.skills.is_empty() && self.policy.is_empty()
    }

    pub fn breaks(&self) -> bool {
        self.skills.iter().any(SkillDiff::breaks)
    }

    /// `3 skills changed: 1 breaking change, 2 new powers`.
    pub(crate) fn summary(&self) -> String {
        let changes = || self.skills.iter().flat_map(|skill| &skill.changes);
        let tallies = [
            (changes().filter(|change| change.breaking).count(), "breaking change"),
            (changes().filter(|change| is_new_power(change)).count(), "new power"),
            (self.policy.len(), "loosened rule"),
        ];
        let tallies: Vec<_> =
            tallies.iter().filter(|(it, _)| *it > 0).map(|(it, noun)| count(*it, noun)).collect();
        match (self.skills.len(), tallies.join(", ")) {
            (0, tallies) if tallies.is_empty() => "No skill changed".to_owned(),
            (0, tallies) => format!("No skill changed, but there is a change of policy: {tallies}"),
            (skills, tallies) if tallies.is_empty() => {
                format!("{} changed, and nothing breaks", count(skills, "skill"))
            }
            (skills, tallies) => format!("{} changed: {tallies}", count(skills, "skill")),
        }
    }
}

impl SkillDiff {
    fn of(old: Option<&Skill>, new: Option<&Skill>, unit: Option<&Unit>) -> Option<Self> {
        let whole = |bump, message: &str| Change::new(Side::Skill, "", bump, message);
        let (skill, status, mut changes) = match (old, new) {
            (Some(old), Some(new)) => {
                let mut changes = changes::between(&old.spec, &new.spec);
                if old.spec.is_callable() && is_unreadable(new) && !is_unreadable(old) {
                    // The fields that did not load would read as dropped. What it gained still counts.
                    changes.retain(|change| is_new_power(change) && change.path != "sensitive");
                    let message = "its manifest cannot be read, so the change could not be proved safe";
                    changes.insert(0, whole(Bump::Major, message));
                }
                changes.extend(edited_files(old, new).map(|message| whole(Bump::Patch, &message)));
                (new, Status::Changed, changes)
            }
            (None, Some(new)) => {
                let mut changes = vec![whole(Bump::Minor, "the skill is new")];
                changes.extend(changes::powers(&Spec::default(), &new.spec));
                (new, Status::Added, changes)
            }
            (old, None) => (old?, Status::Removed, vec![whole(Bump::Major, "the skill was removed")]),
        };
        changes.iter_mut().for_each(conceal);
        let findings = unit.into_iter().flat_map(|unit| &unit.findings);
        let notes: BTreeSet<_> = findings.map(|finding| safe(&finding.message)).collect();
        Some(Self {
            name: safe(&skill.spec.name),
            path: safe(&skill.path),
            status,
            bump: changes.iter().map(|change| change.bump).max()?,
            previous: unit.map_or(&skill.version, |unit| &unit.previous).clone(),
            version: unit.map(|unit| unit.version.clone()),
            changes,
            notes: Vec::from_iter(notes),
        })
    }

    pub fn breaks(&self) -> bool {
        self.changes.iter().any(|change| change.breaking)
    }

    pub fn gains_power(&self) -> bool {
        self.changes.iter().any(is_new_power)
    }

    /// `major`, or `added` or `removed`.
    pub(crate) fn label(&self) -> &'static str {
        match self.status {
            Status::Added => "added",
            Status::Changed => self.bump.as_str(),
            Status::Removed => "removed",
        }
    }

    /// `1.2.0 → 2.0.0`.
    pub(crate) fn versions(&self) -> String {
        match (&self.previous, &self.version) {
            (Some(previous), Some(next)) if previous != next => format!("{previous} → {next}"),
            (None, Some(next)) if self.status == Status::Changed => format!("{next} (first release)"),
            (_, Some(next)) => next.to_string(),
            (Some(previous), None) => format!("was {previous}"),
            (None, None) => String::new(),
        }
    }
}

/// Whether a skill's manifest gave nothing at all, as after a slip in its YAML.
fn is_unreadable(skill: &Skill) -> bool {
    skill.declared.is_empty() && skill.findings.iter().any(|finding| finding.rule == "manifest-invalid")
}

pub(crate) fn is_new_power(change: &Change) -> bool {
    change.side == Side::Scope && change.bump >= Bump::Minor
}

/// A change's message, after the side of the contract where it does not name that itself.
pub(crate) fn sentence(change: &Change) -> String {
    let side = match change.side {
        Side::Input => "input",
        Side::Output => "output",
        _ => return change.message.clone(),
    };
    match &change.message {
        message if message.starts_with('`') => format!("{side} {message}"),
        message if message.contains(&format!("the {side}")) => message.clone(),
        message => format!("in the {side}, {message}"),
    }
}

/// A break's witness, cut short if it is long, and what it shows.
pub(crate) fn proof(change: &Change) -> Option<(String, &'static str)> {
    let mut witness = printable(&change.witness.as_ref()?.to_string()).into_owned();
    if let Some((end, _)) = witness.char_indices().nth(LONGEST_WITNESS) {
        witness.replace_range(end.., "…");
    }
    let is_input = change.side == Side::Input;
    Some((
        witness,
        if is_input {
            "was accepted and is now refused"
        } else {
            "may now be returned, and could not be before"
        },
    ))
}

/// Names the source files that differ.
fn edited_files(old: &Skill, new: &Skill) -> Option<String> {
    fn sources(skill: &Skill) -> FxHashMap<&str, &File> {
        let files = skill.files.iter().filter(|file| file.role == Role::Source);
        files.map(|file| (paths::within(&skill.path, &file.path).unwrap_or(&file.path), file)).collect()
    }
    // A checkout may have turned LF into CRLF.
    let content =
        |file: &File| file.bytes().iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>();
    let (before, after) = (sources(old), sources(new));
    let is_edited = |name: &&str| match (before.get(name), after.get(name)) {
        (Some(old), Some(new)) => old.bytes() != new.bytes() && content(old) != content(new),
        _ => true,
    };
    let edited: BTreeSet<_> = before.keys().chain(after.keys()).copied().filter(is_edited).collect();
    let names: Vec<_> = edited.iter().take(MOST_FILES).map(|name| format!("`{name}`")).collect();
    match edited.len() {
        0 => (!new.has_digest(&old.digest())).then(|| "its line endings changed".to_owned()),
        1..=MOST_FILES => Some(format!("{} changed", names.join(", "))),
        all => Some(format!("{} and {} changed", names.join(", "), count(all - MOST_FILES, "other file"))),
    }
}

fn conceal(change: &mut Change) {
    (change.message, change.path) = (safe(&change.message), safe(&change.path));
    change.witness.take_if(|witness| {
        let text = witness.to_string();
        mask(&text) != text
    });
}

fn safe(text: &str) -> String {
    printable(&mask(text)).into_owned()
}
