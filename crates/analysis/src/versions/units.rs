//! Groups skills into units, and finds the declared copies of each unit's version.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;
use skillquay_model::config::Units;
use skillquay_model::text::slug;
use skillquay_model::{Config, Field, Finding, Place, Skill, Version, paths};

use super::history::History;
use crate::Project;

#[derive(Default)]
pub(super) struct Group {
    pub name: String,
    pub skills: Vec<usize>,
    pub names: Vec<String>,
    pub copies: Vec<(Place, Version)>,
    pub findings: Vec<Finding>,
    /// What a plugin ships beside its skills.
    pub components: Option<Skill>,
}

impl Group {
    /// Where copies have drifted apart, the highest counts.
    pub fn declared(&self) -> Option<&Version> {
        self.copies.iter().map(|(_, version)| version).max()
    }
}

/// Whether a unit may hold more than one skill.
pub(crate) fn are_shared(config: &Config) -> bool {
    config.units == Units::Plugins || is_one_unit(config)
}

fn is_one_unit(config: &Config) -> bool {
    !config.tag_pattern().contains("{name}")
}

pub(super) fn group(project: &Project, history: &History) -> Result<Vec<Group>> {
    let config = project.config();
    let plugins = if are_shared(config) { skillquay_repo::plugins(&project.snapshot) } else { Vec::new() };
    let mut by_folder: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for plugin in &plugins {
        plugin.folders.iter().for_each(|folder| by_folder.entry(folder).or_default().push(plugin));
    }
    let mut borrowed = Vec::new();
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for ((index, skill), name) in project.skills.iter().enumerate().zip(released_names(project, history)?) {
        let mut holders = std::iter::once(skill.path.as_str())
            .chain(paths::ancestors(&skill.path))
            .filter_map(|folder| by_folder.get(folder))
            .flatten();
        let plugin = holders.next();
        let others = holders.filter(|other| plugin.is_some_and(|plugin| plugin.name != other.name));
        borrowed.extend(others.map(|other| (slug(&other.name), skill)));
        // Under one tag for the whole repository, only a plugin that spans it speaks for its version.
        let plugin =
            plugin.filter(|_| !is_one_unit(config) || config.units == Units::Plugins || plugins.len() == 1);
        let unit = match plugin {
            _ if is_one_unit(config) => String::new(),
            Some(plugin) => slug(&plugin.name),
            None => slug(&name),
        };
        let group = groups.entry(unit).or_default();
        match plugin {
            Some(plugin) => {
                if group.skills.is_empty() {
                    group.components = plugin.components(&project.snapshot);
                }
                extend_once(&mut group.copies, &plugin.versions);
                extend_once(&mut group.findings, &plugin.findings);
            }
            None => group.copies.extend(
                skill
                    .copies(Field::Version)
                    .filter_map(|place| Some((place.clone(), skill.version.clone()?))),
            ),
        }
        group.skills.push(index);
        group.names.push(name);
    }
    // A skill has one unit, but the other plugins that ship it change with it.
    for (unit, skill) in borrowed {
        if let Some(group) = groups.get_mut(&unit) {
            let components = group.components.get_or_insert_default();
            skill.files.iter().for_each(|file| components.add_file(file.clone()));
        }
    }
    Ok(groups.into_iter().map(|(name, group)| Group { name, ..group }).collect())
}

fn extend_once<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    if more.first().is_some_and(|first| !list.contains(first)) {
        list.extend_from_slice(more);
    }
}

/// Of the skills that share a name, one keeps it and the others go by their paths. The one that was
/// released under it keeps it, so that a newcomer never takes over what others have installed.
fn released_names(project: &Project, history: &History) -> Result<Vec<String>> {
    let mut namesakes: FxHashMap<String, Vec<(&str, bool)>> = FxHashMap::default();
    for Skill { spec, path, .. } in project.skills.iter().chain(project.outlines()) {
        namesakes.entry(slug(&spec.name)).or_default().push((path, spec.is_callable()));
    }
    let name_of = |skill: &Skill| {
        let unit = slug(&skill.spec.name);
        let keeps_name = match namesakes[&unit].as_slice() {
            [_] => skill.spec.is_callable() || !history.has_tags(&slug(&skill.path)),
            all => {
                let last = history.past(&unit)?.last;
                let was_released = |path: &str| {
                    last.iter().flat_map(|content| &content.skills).any(|released| released.path == path)
                };
                let holder =
                    all.iter().min_by_key(|(path, is_callable)| (!is_callable, !was_released(path), *path));
                holder.is_some_and(|(path, _)| *path == skill.path)
            }
        };
        let is_named_after_path = slug(&skill.path) == unit;
        Ok(if keeps_name || is_named_after_path { skill.spec.name.clone() } else { slug(&skill.path) })
    };
    project.skills.iter().map(name_of).collect()
}
