//! Turns a candidate folder into a `Skill`: its files, and what its manifests declare.

mod dependencies;
mod files;
mod handler;

use skillquay_model::{Field, Kind, Skill, paths};

pub use self::dependencies::DEPENDENCY_FILES;
use crate::discover::Marker;
use crate::{Candidate, Discovery, Snapshot, manifest};

pub struct Loader<'a> {
    snapshot: &'a Snapshot,
    discovery: &'a Discovery,
    dependencies: dependencies::Cache,
}

impl<'a> Loader<'a> {
    pub fn new(snapshot: &'a Snapshot, discovery: &'a Discovery) -> Self {
        Self { snapshot, discovery, dependencies: dependencies::Cache::default() }
    }

    /// Never fails: what is wrong with the skill is in its findings.
    pub fn load(&self, candidate: &Candidate) -> Skill {
        let mut skill = Skill { path: candidate.path.clone(), ..Skill::default() };
        files::gather(self.snapshot, self.discovery, candidate, &mut skill);
        let entrypoint = manifest::read(self.snapshot, candidate, &mut skill);
        handler::choose(self.snapshot, candidate, entrypoint, &mut skill);
        files::assign_roles(&mut skill);

        if skill.main_file.is_empty() {
            let handler = skill.spec.handler.as_ref().map(|handler| paths::join(&skill.path, &handler.file));
            skill.main_file = handler.unwrap_or_else(|| candidate.markers[0].1.clone());
        }
        if skill.declares_contract() || skill.spec.handler.is_some() {
            skill.spec.kind = Kind::Callable;
        }
        if skill.spec.name.is_empty() {
            skill.spec.name = self.name_from_path(candidate);
        }
        if skill.declared.contains_key(&Field::Dependencies) {
            dependencies::pin_for_pip(&mut skill);
        } else {
            self.dependencies.fill(self.snapshot, &mut skill);
        }
        skill
    }

    /// A skill's name and what its manifests declare. No other file is read.
    pub fn outline(&self, candidate: &Candidate) -> Skill {
        let mut skill = Skill { path: candidate.path.clone(), ..Skill::default() };
        let manifests =
            candidate.markers.iter().filter(|(marker, _)| !matches!(marker, Marker::Handler { .. }));
        manifests.filter_map(|(_, path)| self.snapshot.read(path).ok()).for_each(|file| skill.add_file(file));
        manifest::read(self.snapshot, candidate, &mut skill);
        if skill.spec.name.is_empty() {
            skill.spec.name = self.name_from_path(candidate);
        }
        skill
    }

    /// `skills/finance/stock_price` is `finance_stock_price`. Agents know a `SKILL.md` by its folder alone.
    fn name_from_path(&self, candidate: &Candidate) -> String {
        let (path, is_instructions) =
            (candidate.path.as_str(), matches!(candidate.markers[..], [(Marker::Instructions, _)]));
        if path.is_empty() {
            return self
                .snapshot
                .root()
                .file_name()
                .map_or("skill".into(), |name| name.to_string_lossy().into_owned());
        }
        let is_home = |folder: &&str| {
            paths::file_name(folder) == "skills"
                || self.snapshot.config.skills.iter().any(|home| home == folder)
        };
        let home =
            paths::ancestors(path).find(|folder| is_instructions || is_home(folder)).unwrap_or_default();
        let name = paths::within(home, path).unwrap_or(path).trim_start_matches('.');
        if is_instructions { name.to_owned() } else { name.replace(['/', ' '], "_") }
    }
}
