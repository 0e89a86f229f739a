//! The version of each unit: what it was last released as, how far it must rise, and what it will be.

mod edit;
mod history;
mod next;
mod units;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use skillquay_model::{Bump, Change, Finding, Place, Release, ReleasedSkill, Side, Skill, Spec, Version};

pub use self::edit::{Edit, edits};
use self::history::{Content, History, Past};
use self::units::Group;
pub(crate) use self::units::are_shared;
use crate::{Project, changes};

/// Skills that share one version and one tag.
#[derive(Debug, Clone)]
pub struct Unit {
    /// As it stands in a tag; empty for the whole repository.
    pub name: String,
    /// Indices into the project's skills.
    pub skills: Vec<usize>,
    /// The name that each of those is released under: its own, unless another skill has it too.
    pub names: Vec<String>,
    /// The version of its last tag, or else the one it declares at the base.
    pub previous: Option<Version>,
    /// The size of the change since then.
    pub bump: Bump,
    /// What it is, or will be, released as. A declared version that is too low gives way to the right one.
    pub version: Version,
    /// Whether `version` has no tag yet.
    pub is_new: bool,
    pub findings: Vec<Finding>,
    /// Whether it was measured against any release.
    pub(crate) was_released: bool,
    /// For each of `skills`, what changed since the last release.
    changes: Vec<Vec<Change>>,
    components: Option<String>,
    /// The declared copies of the version; none where a skill could not be read.
    copies: Vec<(Place, Version)>,
}

/// Plans every unit. A unit that has no tag is measured against `base`, where one is given.
pub fn plan(project: &Project, base: Option<&Project>) -> Result<Vec<Unit>> {
    let history = History::of(project)?;
    let at_base: FxHashMap<_, _> = match base {
        Some(base) => units::group(base, &history)?
            .into_iter()
            .map(|group| (group.name.clone(), (base, group)))
            .collect(),
        None => FxHashMap::default(),
    };
    let plan_one = |group: Group| {
        let mut past = history.past(&group.name)?;
        if let Some((base, group)) = at_base.get(&group.name).filter(|_| past.last.is_none()) {
            past.assume(record(base, group), group.declared().cloned());
        }
        Ok(Unit::new(project, group, &past))
    };
    units::group(project, &history)?.into_par_iter().map(plan_one).collect()
}

impl Unit {
    fn new(project: &Project, mut group: Group, past: &Past) -> Self {
        let members: Vec<_> =
            group.skills.iter().map(|index| &project.skills[*index]).zip(&group.names).collect();
        let since_last = difference(&members, group.components.as_ref(), past.last.as_deref());
        let size = |changes: &[Vec<Change>]| {
            changes.iter().flatten().map(|change| change.bump).max().unwrap_or_default()
        };
        let decision = next::decide(past, size(&since_last), group.declared(), |other| {
            size(&difference(&members, group.components.as_ref(), Some(other)))
        });

        // A contract that could not be read says nothing about the version; its own error holds the unit back.
        let is_broken = |skill: &Skill| {
            skill.spec.is_callable() && skill.spec.input.is_none()
                || skill.findings.iter().any(|finding| finding.rule == "manifest-invalid")
        };
        let copies = if members.iter().any(|(skill, _)| is_broken(skill)) {
            Vec::new()
        } else {
            group.findings.extend(next::findings(&decision, &group.copies, past, &since_last));
            group.copies
        };
        Self {
            name: group.name,
            skills: group.skills,
            names: group.names,
            previous: past.previous.clone(),
            bump: size(&since_last),
            version: decision.version,
            is_new: decision.is_new,
            findings: group.findings,
            was_released: past.last.is_some() || !past.stable.is_empty(),
            changes: since_last,
            components: group.components.as_ref().map(Skill::digest),
            copies,
        }
    }

    /// Each of its skills as it would be released.
    pub fn contents(&self, project: &Project) -> Vec<ReleasedSkill> {
        let members = self.skills.iter().zip(&self.names).zip(&self.changes);
        members
            .map(|((index, name), changes)| released(&project.skills[*index], name, changes.clone()))
            .collect()
    }

    /// The record for this unit's tag.
    pub fn release(&self, project: &Project) -> Release {
        let mut copies: FxHashMap<_, Vec<_>> = FxHashMap::default();
        self.copies.iter().for_each(|(place, _)| copies.entry(place.file.as_str()).or_default().push(place));
        let mut skills = self.contents(project);
        for (released, index) in skills.iter_mut().zip(&self.skills) {
            released.unversioned = edit::unversioned_digest(&project.skills[*index], &copies);
        }
        Release {
            unit: self.name.clone(),
            version: self.version.clone(),
            skills,
            components: self.components.clone(),
        }
    }
}

fn released(skill: &Skill, name: &str, changes: Vec<Change>) -> ReleasedSkill {
    ReleasedSkill {
        path: skill.path.clone(),
        digest: skill.digest(),
        unversioned: None,
        spec: Spec { name: name.to_owned(), ..skill.spec.clone() },
        files: skill.files.iter().filter(|file| file.is_shipped()).map(|file| file.path.clone()).collect(),
        changes,
    }
}

fn record(project: &Project, group: &Group) -> Content {
    let skills = group
        .skills
        .iter()
        .zip(&group.names)
        .map(|(index, name)| released(&project.skills[*index], name, Vec::new()));
    Content { skills: skills.collect(), components: group.components.as_ref().map(Skill::digest) }
}

/// What changed in each member since `old`. Changes to the unit itself are listed under its first member.
fn difference(
    members: &[(&Skill, &String)],
    components: Option<&Skill>,
    old: Option<&Content>,
) -> Vec<Vec<Change>> {
    let same_components = old.is_none_or(|old| match (components, &old.components) {
        (Some(components), Some(digest)) => components.has_digest(digest),
        (components, digest) => components.is_none() && digest.is_none(),
    });
    let mut old: FxHashMap<_, _> =
        old.iter().flat_map(|old| &old.skills).map(|skill| (&skill.spec.name, skill)).collect();
    let whole = |bump, message: &str| Change::new(Side::Skill, "", bump, message);
    let mut changes: Vec<_> = members
        .iter()
        .map(|(skill, name)| match old.remove(name) {
            None => vec![whole(Bump::Minor, "the skill is new")],
            // The same bytes keep the contract that their tag recorded, whatever this Skillquay derives from them.
            Some(old) if skill.has_digest(&old.digest) => {
                match old.spec.dependencies == skill.spec.dependencies {
                    true => Vec::new(),
                    false => vec![whole(Bump::Patch, "its dependencies changed")],
                }
            }
            Some(old) => {
                let mut changes = changes::between(&old.spec, &skill.spec);
                if changes.iter().all(|change| change.bump == Bump::None) {
                    changes.push(whole(Bump::Patch, "its files changed"));
                }
                changes
            }
        })
        .collect();
    if !same_components {
        changes[0].push(whole(Bump::Patch, "the plugin's commands, agents, hooks or shared skills changed"));
    }
    let mut removed: Vec<_> = old.into_keys().collect();
    removed.sort();
    changes[0].extend(
        removed.into_iter().map(|name| whole(Bump::Major, &format!("the skill `{name}` was removed"))),
    );
    changes
}
