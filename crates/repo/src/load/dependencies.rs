//! The dependencies of a handler whose manifest lists none: those of the nearest project file.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde_json::Value;
use skillquay_model::{File, Finding, Language, Place, Skill, paths};

use crate::{Snapshot, data, manifest};

pub const DEPENDENCY_FILES: [&str; 3] = ["requirements.txt", "pyproject.toml", "package.json"];

/// What one file lists; `None` if it says nothing about dependencies.
type Listed = Result<Option<Vec<String>>, Finding>;

/// One file at the root may serve every skill, and is read once.
#[derive(Default)]
pub(super) struct Cache(Mutex<FxHashMap<String, Listed>>);

impl Cache {
    pub(super) fn fill(&self, snapshot: &Snapshot, skill: &mut Skill) {
        let Some(handler) = skill.spec.hosted_handler() else { return };
        let names = if handler.language == Language::Python {
            &DEPENDENCY_FILES[..2]
        } else {
            &DEPENDENCY_FILES[2..]
        };
        let start = paths::join(&skill.path, &handler.file);
        let nearby = paths::ancestors(&start)
            .flat_map(|folder| names.iter().map(move |name| paths::join(folder, name)));
        for path in nearby.filter(|path| snapshot.entry(path).is_some()) {
            match skill.file(&path).map_or_else(|| self.shared(snapshot, &path), listed) {
                Ok(None) => continue,
                Ok(Some(dependencies)) => skill.spec.dependencies = dependencies,
                Err(finding) => skill.findings.push(finding),
            }
            return;
        }
    }

    fn shared(&self, snapshot: &Snapshot, path: &str) -> Listed {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || listed(&snapshot.read(path).map_err(|error| error.finding(path))?);
        cache.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// `{httpx: 0.27.0}` is read before the language is known, as npm's `httpx@0.27.0`, which pip takes for a path.
pub(super) fn pin_for_pip(skill: &mut Skill) {
    if skill.spec.handler.as_ref().is_none_or(|handler| handler.language != Language::Python) {
        return;
    }
    for dependency in &mut skill.spec.dependencies {
        if let Some((name, range)) = dependency.split_once('@')
            && range.starts_with(|char: char| char.is_ascii_digit())
        {
            *dependency = format!("{name}=={range}");
        }
    }
}

fn listed(file: &File) -> Listed {
    let text = data::text_of(file)?;
    match file.name() {
        "package.json" => {
            Ok(data::parse(file)?.get("dependencies").and_then(Value::as_object).map(|packages| {
                packages
                    .iter()
                    .map(|(name, range)| {
                        manifest::requirement(name, range.as_str().unwrap_or_default(), false)
                    })
                    .collect()
            }))
        }
        "pyproject.toml" => {
            let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
                data::invalid(
                    Place::bytes(&file.path, error.span().unwrap_or(0..0)),
                    format!("invalid TOML: {}", error.message()),
                )
                .help("mend it, or list `dependencies` in the skill's manifest")
            })?;
            let list = table.get("project").and_then(|project| project.get("dependencies")?.as_array());
            Ok(list.map(|list| list.iter().filter_map(|item| Some(item.as_str()?.to_owned())).collect()))
        }
        _ => {
            // Options such as `-r` and `--hash` are left out.
            let lines = text.lines().filter_map(|line| line.split(" #").next()?.split(" --").next());
            let lines = lines.map(|line| line.trim().trim_end_matches('\\').trim_end());
            Ok(Some(
                lines
                    .filter(|line| !line.is_empty() && !line.starts_with(['#', '-']))
                    .map(str::to_owned)
                    .collect(),
            ))
        }
    }
}
