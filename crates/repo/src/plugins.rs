//! Plugins, which bundle skills under one version, and every file that holds a copy of it.

use std::collections::BTreeMap;

use serde_json::Value;
use skillquay_model::{File, Finding, Place, Skill, Version, paths, version};

use crate::{Locator, Snapshot, data};

/// Beside a plugin and under its name, these repeat its version.
const COMPANIONS: [&str; 2] = ["package.json", "gemini-extension.json"];

/// What agents install from a plugin's folder beside its skills.
const COMPONENTS: [&str; 8] =
    ["commands", "agents", "hooks", "output-styles", "bin", "scripts", ".mcp.json", ".lsp.json"];

#[derive(Debug, Default)]
pub struct Plugin {
    pub name: String,
    /// The folders whose skills belong to it.
    pub folders: Vec<String>,
    /// Its own folder.
    home: String,
    pub versions: Vec<(Place, Version)>,
    pub findings: Vec<Finding>,
}

/// Every `plugin.json` and local entry of a `marketplace.json`, joined by name. A file that cannot be
/// read becomes a plugin with a finding, so that the skills below it are held back.
pub fn plugins(snapshot: &Snapshot) -> Vec<Plugin> {
    let mut plugins: BTreeMap<String, Plugin> = BTreeMap::new();
    for path in snapshot
        .paths_in("")
        .filter(|path| matches!(paths::file_name(path), "plugin.json" | "marketplace.json"))
    {
        let home = home_of(path);
        let read = snapshot
            .read(path)
            .map_err(|error| error.finding(path))
            .and_then(|file| Ok((data::parse(&file)?, file)));
        match read {
            Err(finding) => {
                let plugin = plugins.entry(path.to_owned()).or_default();
                plugin.folders.push(home.to_owned());
                plugin.findings.push(finding);
            }
            Ok((value, file)) if file.name() == "plugin.json" => {
                let name = value["name"].as_str().unwrap_or(paths::file_name(home));
                plugins.entry(name.to_owned()).or_default().add(&file, "", &value, home);
                for companion in
                    COMPANIONS.iter().filter_map(|name| snapshot.read(&paths::join(home, name)).ok())
                {
                    if let Some(value) = data::parse(&companion).ok().filter(|value| value["name"] == name) {
                        plugins.entry(name.to_owned()).or_default().add_version(&companion, "", &value);
                    }
                }
            }
            Ok((value, file)) => {
                let base =
                    value["metadata"]["pluginRoot"].as_str().and_then(|root| paths::resolve(home, root));
                for (index, entry) in value["plugins"].as_array().into_iter().flatten().enumerate() {
                    let is_local = entry["source"]["source"] == "local";
                    let source =
                        entry["source"].as_str().or(entry["source"]["path"].as_str().filter(|_| is_local));
                    let from = |source: &str| {
                        paths::resolve(
                            base.as_deref().filter(|_| !source.starts_with("./")).unwrap_or(home),
                            source,
                        )
                    };
                    if let (Some(name), Some(folder)) = (entry["name"].as_str(), source.and_then(from)) {
                        plugins.entry(name.to_owned()).or_default().add(
                            &file,
                            &format!("/plugins/{index}"),
                            entry,
                            &folder,
                        );
                    }
                }
            }
        }
    }
    plugins.into_iter().map(|(name, plugin)| Plugin { name, ..plugin }).collect()
}

/// `x/.claude-plugin/plugin.json` and `x/.github/plugin/marketplace.json` are both about `x`.
fn home_of(path: &str) -> &str {
    let folder = paths::parent(path);
    let is_hidden = |folder: &str| paths::file_name(folder).starts_with('.');
    match paths::file_name(folder) {
        _ if is_hidden(folder) => paths::parent(folder),
        "plugin" | "plugins" if is_hidden(paths::parent(folder)) => paths::parent(paths::parent(folder)),
        _ => folder,
    }
}

impl Plugin {
    /// Its commands, agents and hooks, which are digested as the files of a skill are.
    pub fn components(&self, snapshot: &Snapshot) -> Option<Skill> {
        let tops = COMPONENTS.map(|name| paths::join(&self.home, name));
        let paths = tops.iter().flat_map(|top| snapshot.paths_in(top).chain([top.as_str()]));
        let mut files: Vec<_> = paths.filter_map(|path| snapshot.read(path).ok()).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        (!files.is_empty()).then(|| Skill { path: self.home.clone(), files, ..Skill::default() })
    }

    fn add(&mut self, file: &File, pointer: &str, entry: &Value, folder: &str) {
        self.home = folder.to_owned();
        match entry["skills"].as_array() {
            Some(listed) => {
                self.folders.extend(listed.iter().filter_map(|path| paths::resolve(folder, path.as_str()?)))
            }
            None => self.folders.push(folder.to_owned()),
        }
        self.add_version(file, pointer, entry);
    }

    fn add_version(&mut self, file: &File, pointer: &str, entry: &Value) {
        let place = Place::value(&file.path, format!("{pointer}/version"));
        if entry["version"].is_null() || self.versions.iter().any(|(known, _)| *known == place) {
            return;
        }
        let written = entry["version"].as_str().map_or_else(
            || Locator::new(file.clone()).written(&format!("{pointer}/version")).to_owned(),
            str::to_owned,
        );
        match version::parse(&written) {
            Some(version) => self.versions.push((place, version)),
            None => self.findings.push(
                Finding::new("version-invalid", place, "cannot read this `version`")
                    .help("write a version such as `1.2.0`"),
            ),
        }
    }
}
