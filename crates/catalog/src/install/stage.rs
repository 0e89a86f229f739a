//! Loads a downloaded skill in a scratch folder, and checks it under this repository's policy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;
use skillquay_analysis::Project;
use skillquay_check::Report;
use skillquay_model::text::slug;
use skillquay_model::{Config, Failure, Field, File, Skill, Spec, config, paths};
use skillquay_registry::Bundle;
use skillquay_repo::{Loader, Snapshot, discover};

use crate::Published;

pub(super) struct Staged {
    pub spec: Spec,
    pub report: Report,
    /// With paths from the folder that they are installed in.
    pub files: Bundle,
}

pub(super) fn check(
    local: &Config,
    published: &Published,
    bundle: Bundle,
    name: &str,
    path: &str,
) -> Result<Staged> {
    // A package never writes outside its own folder, so the code that it shares lies in there too.
    let shared: Vec<_> = published.shared.iter().map(|folder| paths::join(path, folder)).collect();
    if let Some(folder) = shared.iter().find(|folder| !local.shared.contains(folder)) {
        let message = format!("`{name}` imports shared code, which would be installed in `{folder}`");
        bail!(Failure::refusal(
            message,
            format!("add that folder to `shared` in {}, and try again", config::FILE)
        ));
    }
    let config =
        Config { skills: vec![paths::parent(path).to_owned()], exclude: Vec::new(), shared, ..local.clone() };
    let scratch = tempfile::tempdir()?;
    let snapshot = || Snapshot::folder(scratch.path(), config.clone());
    let mut package = Package { files: lay_out(bundle), path, on_disk: scratch.path().join(path) };
    package.files.unpack(&package.on_disk)?;
    package.unignore(&snapshot()?)?;
    if let Some(skill) = package.as_declared(&snapshot()?) {
        package.supplement(&skill, name, &published.spec)?;
    }
    let project = Project::load(snapshot()?);
    let spec = package.only_skill(&project)?.spec.clone();
    Ok(Staged { spec, report: skillquay_check::run(&project, &[]), files: package.files })
}

/// A skill that uses nothing outside its folder is installed as that folder; any other keeps its layout.
fn lay_out(mut bundle: Bundle) -> Bundle {
    if bundle.own_files().count() == bundle.files.len() {
        let root = std::mem::take(&mut bundle.root);
        for file in &mut bundle.files {
            file.path = paths::within(&root, &file.path).unwrap_or_default().to_owned();
        }
    }
    bundle
}

/// The files to install, kept the same as their copy in the scratch folder.
struct Package<'a> {
    files: Bundle,
    /// The folder to install in, from the repository's root.
    path: &'a str,
    on_disk: PathBuf,
}

impl Package<'_> {
    /// The publisher tracks every file of a package, whatever its `.gitignore` says. Here they are untracked,
    /// so one that is ignored would be neither checked nor committed.
    fn unignore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let files = &self.files.files;
        let lists = files.iter().filter(|file| file.name() == ".gitignore");
        let mut exceptions: BTreeMap<_, _> =
            lists.map(|file| (paths::parent(&file.path).to_owned(), BTreeSet::new())).collect();
        for file in files.iter().filter(|file| !snapshot.exists(&paths::join(self.path, &file.path))) {
            for folder in paths::ancestors(&file.path) {
                let Some(lines) = exceptions.get_mut(folder) else { continue };
                let below = paths::within(folder, &file.path).unwrap_or_default();
                // Git never looks inside an ignored folder, so each folder on the way needs its own line.
                let steps = paths::ancestors(below).filter(|step| !step.is_empty()).chain([below]);
                lines.extend(steps.map(exception));
            }
        }
        for (folder, lines) in exceptions {
            self.append(&paths::join(&folder, ".gitignore"), &String::from_iter(lines))?;
        }
        Ok(())
    }

    /// The skill as its manifests have it. Its source is not parsed.
    fn as_declared(&self, snapshot: &Snapshot) -> Option<Skill> {
        let (discovery, folder) = (discover(snapshot, &|_| true), paths::join(self.path, &self.files.root));
        let candidate = discovery.at(&folder)?;
        Some(Loader::new(snapshot, &discovery).load(candidate))
    }

    /// Writes down what the skill took from its place in the publisher's repository, or was renamed to.
    fn supplement(&mut self, skill: &Skill, name: &str, published: &Spec) -> Result<()> {
        for place in skill.copies(Field::Name).filter(|_| skill.spec.name != name) {
            let is_plain =
                !place.file.ends_with("json") && name.starts_with(char::is_alphabetic) && slug(name) == name;
            let written = if is_plain { name.to_owned() } else { json!(name).to_string() };
            self.edit(paths::within(self.path, &place.file).unwrap_or_default(), |file, text| {
                text.replace_range(skillquay_repo::locate(file, &place.at), &written)
            })?;
        }
        let mut lines = String::new();
        if !skill.declared.contains_key(&Field::Name) {
            lines += &format!("name: {}\n", json!(name));
        }
        if published.is_callable()
            && skill.spec.hosted_handler().is_some()
            && !skill.declared.contains_key(&Field::Dependencies)
            && skill.spec.dependencies != published.dependencies
        {
            lines += &format!("dependencies: {}\n", json!(published.dependencies));
        }
        self.append(&paths::join(&self.files.root, "skill.yaml"), &lines)
    }

    fn only_skill<'a>(&self, project: &'a Project) -> Result<&'a Skill> {
        let refusal = |why: String| {
            Failure::refusal(
                format!("the archive is refused: {why}"),
                "nothing was installed; tell the publisher",
            )
        };
        let [skill] = project.skills.as_slice() else {
            bail!(refusal(format!("it holds {} skills", project.skills.len())))
        };
        // What analysis does not see, policy does not cover.
        let is_unseen = |file: &&File| skill.file(&paths::join(self.path, &file.path)).is_none();
        if let Some(file) = self.files.files.iter().find(is_unseen) {
            bail!(refusal(format!("{:?} is no part of the skill", file.path)));
        }
        Ok(skill)
    }

    fn append(&mut self, path: &str, lines: &str) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        self.edit(path, |_, text| text.extend([if text.is_empty() { "" } else { "\n" }, lines]))
    }

    fn edit(&mut self, path: &str, change: impl FnOnce(&File, &mut String)) -> Result<()> {
        let files = &mut self.files.files;
        let index = files.iter().position(|file| file.path == path);
        let old = index.map_or_else(|| File::new(path, ""), |index| files.remove(index));
        let mut text = old.text().unwrap_or_default().to_owned();
        change(&old, &mut text);
        std::fs::write(self.on_disk.join(path), &text)?;
        files.push(File::new(path, text));
        Ok(())
    }
}

/// The line of a `.gitignore` that keeps exactly this path.
fn exception(path: &str) -> String {
    let escape = |char: char| "*?[]{} ".contains(char).then_some('\\').into_iter().chain([char]);
    format!("!/{}\n", path.chars().flat_map(escape).collect::<String>())
}
