//! Loads a downloaded skill in a scratch folder, and checks it under this repository's policy.

use anyhow::{Result, bail};
use serde_json::json;
use skillquay_analysis::Project;
use skillquay_check::Report;
use skillquay_model::text::slug;
use skillquay_model::{Config, Failure, Field, File, Skill, Spec, config, paths};
use skillquay_registry::Bundle;
use skillquay_repo::Snapshot;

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
    let mut files = lay_out(bundle);
    // A package never writes outside its own folder, so the code that it shares lies in there too.
    let mut shared = published.shared.iter().map(|folder| paths::join(path, folder));
    if let Some(folder) = shared.find(|folder| !local.shared.contains(folder)) {
        let message = format!("`{name}` imports shared code, which would be installed in `{folder}`");
        bail!(Failure::refusal(
            message,
            format!("add that folder to `shared` in {}, and try again", config::FILE)
        ));
    }
    let config =
        Config { skills: vec![paths::parent(path).to_owned()], exclude: Vec::new(), ..local.clone() };

    let (_scratch, first) = load(&config, &files, path)?;
    supplement(&mut files, &first.skills[0], path, name, &published.spec);
    let (_scratch, project) = load(&config, &files, path)?;
    Ok(Staged { spec: project.skills[0].spec.clone(), report: skillquay_check::run(&project, &[]), files })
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

/// The project lives as long as the folder that is returned with it.
fn load(config: &Config, files: &Bundle, path: &str) -> Result<(tempfile::TempDir, Project)> {
    let scratch = tempfile::tempdir()?;
    files.unpack(&scratch.path().join(path))?;
    let project = Project::load(Snapshot::folder(scratch.path(), config.clone())?);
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
    if let Some(file) = files.files.iter().find(|file| skill.file(&paths::join(path, &file.path)).is_none()) {
        bail!(refusal(format!("{:?} is no part of the skill", file.path)));
    }
    Ok((scratch, project))
}

/// Writes down what the skill took from its place in the publisher's repository, or was renamed to.
fn supplement(files: &mut Bundle, skill: &Skill, path: &str, name: &str, published: &Spec) {
    let mut lines = String::new();
    match skill.declared.get(&Field::Name) {
        Some(_) if skill.spec.name == name => {}
        Some(_) => skill.copies(Field::Name).for_each(|place| {
            edit(files, paths::within(path, &place.file).unwrap_or_default(), |file, text| {
                let is_plain = !file.path.ends_with("json")
                    && name.starts_with(char::is_alphabetic)
                    && slug(name) == name;
                let written = if is_plain { name.to_owned() } else { json!(name).to_string() };
                text.replace_range(skillquay_repo::locate(file, &place.at), &written);
            })
        }),
        None => lines += &format!("name: {}\n", json!(name)),
    }
    let hosts_handler = skill.spec.hosted_handler().is_some();
    if hosts_handler
        && !skill.declared.contains_key(&Field::Dependencies)
        && skill.spec.dependencies != published.dependencies
    {
        lines += &format!("dependencies: {}\n", json!(published.dependencies));
    }
    if !lines.is_empty() {
        edit(files, &paths::join(&files.root, "skill.yaml"), |_, text| {
            *text += &format!("{}{lines}", if text.is_empty() { "" } else { "\n" })
        });
    }
}

fn edit(files: &mut Bundle, path: &str, change: impl FnOnce(&File, &mut String)) {
    let old = files
        .files
        .iter()
        .position(|file| file.path == path)
        .map_or_else(|| File::new(path, ""), |index| files.files.remove(index));
    let mut text = old.text().unwrap_or_default().to_owned();
    change(&old, &mut text);
    files.files.push(File::new(path, text));
}
