//! Installs one skill: verify, check, and only then move it into place. Nothing in it is run.

mod folder;
mod stage;

use std::path::Path;

use anyhow::{Result, bail};
use skillquay_analysis::Project;
use skillquay_check::Report;
use skillquay_model::text::slug;
use skillquay_model::{Failure, Spec, Version, paths, sha256_hex};
use skillquay_registry::Bundle;

use crate::lock::{Installed, LOCK_FILE, Lock, Pin};

pub struct Request<'a> {
    /// `NAME` or `NAME@RANGE`.
    pub wanted: &'a str,
    pub from: Option<&'a str>,
    pub key: Option<&'a str>,
    /// The name to give it here.
    pub rename: Option<&'a str>,
    /// The folder to put it in.
    pub into: Option<&'a str>,
}

/// A verified and checked skill, of which nothing is in the repository yet.
pub struct Plan {
    /// As this repository's own analysis sees it, whatever the index claims.
    pub spec: Spec,
    pub version: Version,
    pub path: String,
    /// The version that it replaces.
    pub replaces: Option<Version>,
    /// What this repository's rules and policy say about it.
    pub report: Report,
    /// The folder of the version that it replaces, or else `path`.
    vacates: String,
    files: Bundle,
    lock: Lock,
}

pub fn plan(root: &Path, request: &Request<'_>) -> Result<Plan> {
    let mut lock = Lock::read(root)?;
    let site = lock.site(request.from)?;
    let pin = lock.pin(&site, request.key)?.ok_or_else(|| {
        Failure::new(
            format!("no key is pinned for {}", site.name()),
            format!("pass the publisher's public key with `--key`; `{LOCK_FILE}` then keeps it"),
        )
    })?;
    let index = site.index(Some(&pin))?;
    let published = index.resolve(request.wanted)?;
    let name = request.rename.unwrap_or(&published.spec.name);
    let project = Project::named(root, &[name.to_owned()])?;

    let earlier = lock
        .skills
        .get(name)
        .filter(|earlier| earlier.from == site.name() && earlier.name == published.spec.name);
    let path = match (request.into, earlier) {
        (None, Some(earlier)) => earlier.path.clone(),
        (into, _) => paths::join(
            into.or(project.config().skills.first().map(String::as_str)).unwrap_or("skills"),
            &slug(name),
        ),
    };
    let path = folder::inside(root, &path)?;
    let vacated = earlier.map(|earlier| folder::inside(root, &earlier.path)).transpose()?;
    let is_vacated =
        |path: &str| vacated.as_ref().is_some_and(|folder| paths::within(folder, path).is_some());
    let is_in_place = vacated.as_ref() == Some(&path);
    if is_vacated(&path) && !is_in_place {
        bail!(Failure::new(format!("`{name}` cannot move into its own folder"), "pass `--into` another"));
    }
    let namesake = project.skills.iter().find(|skill| skill.spec.name == name && !is_vacated(&skill.path));
    if let Some(taken) =
        namesake.map(|skill| &skill.path).or((!is_in_place && root.join(&path).exists()).then_some(&path))
    {
        bail!(Failure::refusal(
            format!("the name `{name}` is taken by `{taken}`"),
            "install it under another with `--as NAME`"
        ));
    }
    if let Some(earlier) = earlier {
        folder::require_unedited(root, earlier)?;
    }

    let staged = stage::check(project.config(), published, site.bundle(published)?, name, &path)?;
    let installed = Installed {
        from: site.name(),
        name: published.spec.name.clone(),
        version: published.version.clone(),
        sha256: published.sha256.clone(),
        path: path.clone(),
        files: staged.files.files.iter().map(|file| (file.path.clone(), sha256_hex(file.bytes()))).collect(),
    };
    let replaces = earlier.map(|earlier| earlier.version.clone());
    lock.skills.insert(name.to_owned(), installed);
    lock.indexes.insert(site.name(), Pin { serial: index.serial, ..pin });
    Ok(Plan {
        spec: staged.spec,
        version: published.version.clone(),
        vacates: vacated.unwrap_or_else(|| path.clone()),
        path,
        replaces,
        report: staged.report,
        files: staged.files,
        lock,
    })
}

impl Plan {
    pub fn apply(&self, root: &Path) -> Result<()> {
        folder::replace(&root.join(&self.vacates), &root.join(&self.path), &self.files, || {
            self.lock.write(root)
        })
    }
}
