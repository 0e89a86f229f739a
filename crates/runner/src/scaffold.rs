//! Writes a new skill from templates: ours, or the repository's own under `templates/new/`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use handlebars::Handlebars;
use serde_json::json;
use skillquay_model::{Failure, Language, Skill, paths};
use skillquay_repo::Snapshot;

const FOLDER: &str = "templates/new";
const LONGEST_NAME: usize = 64;

macro_rules! templates {
    ($($set:literal $path:literal),* $(,)?) => {
        [$(($set, $path, include_str!(concat!("../../../templates/new/", $set, "/", $path, ".hbs")))),*]
    };
}

/// Each template's set, its path in the skill, and its text.
const BUILT_IN: [(&str, &str, &str); 7] = templates![
    "callable" "skill.yaml",
    "callable" "tests/cases.yaml",
    "javascript" "handler.mjs",
    "markdown" "SKILL.md",
    "python" "handler.py",
    "rust" "handler.rs",
    "typescript" "handler.ts",
];

/// Returns the paths that it wrote. With no language, the skill is one of instructions.
pub fn create(
    snapshot: &Snapshot,
    existing: &[Skill],
    name: &str,
    language: Option<Language>,
) -> Result<Vec<String>> {
    check_name(name)?;
    if let Some(other) = existing.iter().find(|skill| skill.spec.name.eq_ignore_ascii_case(name)) {
        let message = format!("the skill `{}` already exists, in `{}`", other.spec.name, other.path);
        return Err(Failure::new(message, "choose another name").into());
    }
    let home = snapshot.config.skills.first().map_or("skills", String::as_str);
    let folder = paths::join(home, name);
    let root = snapshot.root();
    if root.join(&folder).symlink_metadata().is_ok() {
        return Err(Failure::new(format!("`{folder}` already exists"), "choose another name").into());
    }
    let nearest = paths::ancestors(&folder).find_map(|above| root.join(above).canonicalize().ok());
    if !nearest.is_some_and(|nearest| root.canonicalize().is_ok_and(|root| nearest.starts_with(root))) {
        let message = format!("`{home}` leads outside the repository");
        return Err(Failure::new(message, "replace the link with a folder").into());
    }
    // Everything is rendered first, so that a broken template leaves nothing half made.
    let files = render(snapshot, name, language)?;
    let write = |(path, text): (String, String)| {
        let path = paths::join(&folder, &path);
        fs::create_dir_all(root.join(paths::parent(&path)))
            .and_then(|()| fs::write(root.join(&path), text))
            .with_context(|| format!("cannot write `{path}`"))?;
        Ok(path)
    };
    files.into_iter().map(write).collect()
}

fn check_name(name: &str) -> Result<(), Failure> {
    let is_valid = name.len() <= LONGEST_NAME
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|char| char.is_ascii_alphanumeric() || "_.-".contains(char));
    let help =
        format!("start with a letter, and use at most {LONGEST_NAME} letters, digits, `_`, `.` and `-`");
    if is_valid { Ok(()) } else { Err(Failure::new(format!("`{name}` cannot be a skill's name"), help)) }
}

fn render(snapshot: &Snapshot, name: &str, language: Option<Language>) -> Result<BTreeMap<String, String>> {
    let sets: &[&str] = match language {
        Some(Language::Python) => &["callable", "python"],
        Some(Language::TypeScript) => &["callable", "typescript"],
        Some(Language::JavaScript) => &["callable", "javascript"],
        Some(Language::Rust) => &["callable", "rust"],
        Some(Language::Shell) | None => &["markdown"],
    };
    let mut engine = Handlebars::new();
    engine.set_strict_mode(true);
    engine.register_escape_fn(handlebars::no_escape);
    let data = json!({"name": name, "language": sets.last()});
    let mut files = BTreeMap::new();
    for set in sets {
        for (_, path, template) in BUILT_IN.iter().filter(|(of, ..)| of == set) {
            files.insert((*path).to_owned(), engine.render_template(template, &data)?);
        }
        let folder = paths::join(FOLDER, set);
        for source in snapshot.paths_in(&folder) {
            let Some(path) = paths::within(&folder, source).and_then(|path| path.strip_suffix(".hbs")) else {
                continue;
            };
            let broken = |reason: String| {
                let message = format!("cannot render `{source}`: {}", reason.trim_end());
                Failure::new(message, "mend the template, or delete it to use the built-in one")
            };
            let file = snapshot.read(source).map_err(|error| broken(error.to_string()))?;
            let template = file.text().ok_or_else(|| broken("it is not UTF-8".to_owned()))?;
            let text = engine.render_template(&template.replace("\r\n", "\n"), &data);
            files.insert(path.to_owned(), text.map_err(|error| broken(error.to_string()))?);
        }
    }
    // An empty template is how a repository turns one of ours off.
    files.retain(|path, text| !text.trim().is_empty() || BUILT_IN.iter().all(|(_, ours, _)| ours != path));
    Ok(files)
}
