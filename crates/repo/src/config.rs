//! Reads and checks `deploy.yaml`.

use std::path::Path;

use anyhow::{Context, Result};
use skillquay_model::config::FILE;
use skillquay_model::text::{line_and_column, near_miss};
use skillquay_model::{Config, Failure, File, Finding, Place, paths};

use crate::data;

const OWN_KEYS: [&str; 9] =
    ["skills", "exclude", "shared", "policy", "tag", "units", "source", "codegen", "environments"];
/// Those of Kubernetes, Compose, Kamal, CI systems and CloudFormation.
const FOREIGN_KEYS: [&str; 7] = ["apiVersion", "services", "service", "jobs", "steps", "stages", "Resources"];
/// Ours at any depth, since other tools have no use for them.
const TELLING_KEYS: [&str; 4] = ["forbid", "forbid-in-scripts", "skill-rules", "router"];

/// Whether a `deploy.yaml` is another tool's: it has a key of theirs, and nothing like one of ours.
/// It is read by lines, since it may hold several documents or be a template.
pub fn is_foreign_config(file: &File) -> bool {
    let mut entries = file.text().unwrap_or_default().lines().filter_map(|line| line.split_once(':'));
    let mut top_keys = entries.clone().map(|(key, _)| key).filter(|key| !key.starts_with([' ', '#']));
    let is_playbook = top_keys.clone().next().is_some_and(|key| key.starts_with("- "));
    (is_playbook || top_keys.any(|key| FOREIGN_KEYS.contains(&key)))
        && !entries.any(|(key, value)| may_be_ours(key, value))
}

/// A setting that is misspelled or misplaced must be an error, or the policy would be dropped in silence.
fn may_be_ours(written: &str, value: &str) -> bool {
    let key = written.trim_matches([' ', '\t', '-', '"', '\'']);
    let is_like = |known: &[&str]| known.contains(&key) || near_miss(key, known.iter().copied()).is_some();
    let opens_section = value.trim_start().chars().next().is_none_or(|first| "{#".contains(first));
    (!written.starts_with([' ', '#']) && is_like(&OWN_KEYS))
        || TELLING_KEYS.contains(&key)
        || (opens_section && is_like(&["policy", "policies", "environments"]))
}

/// Whether a folder has a `deploy.yaml` that is not another tool's.
pub fn holds_config(folder: &Path) -> bool {
    let path = folder.join(FILE);
    path.is_file() && !std::fs::read(path).is_ok_and(|bytes| is_foreign_config(&File::new(FILE, bytes)))
}

/// The work tree's configuration, or the default where it has none.
pub fn load_config(root: &Path) -> Result<Config> {
    let Ok(target) = root.join(FILE).canonicalize() else {
        refuse_other_spellings(root)?;
        return Ok(Config::default());
    };
    if !target.starts_with(root.canonicalize()?) {
        let message = format!("`{FILE}` is a symlink that leaves the repository");
        return Err(Failure::new(message, "replace the link with a file").into());
    }
    let bytes = std::fs::read(target).with_context(|| format!("cannot read `{FILE}`"))?;
    Ok(parse_config(&File::new(FILE, bytes))?)
}

/// Passing over a policy in silence would be unsafe, but other tools use these names too.
fn refuse_other_spellings(root: &Path) -> Result<()> {
    for entry in std::fs::read_dir(root)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if [FILE, "deploy.yml"].contains(&name.to_lowercase().as_str())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && parse_config(&File::new(FILE, std::fs::read(entry.path())?))
                .is_ok_and(|config| config != Config::default())
        {
            return Err(
                Failure::new(format!("`{name}` is not read"), format!("rename it to `{FILE}`")).into()
            );
        }
    }
    Ok(())
}

pub(crate) fn parse_config(file: &File) -> Result<Config, Failure> {
    read(file).map_err(|finding| {
        let offset = data::locate(file, &finding.place.at).start;
        let (line, column) = line_and_column(file.text().unwrap_or_default(), offset);
        Failure::new(format!("{FILE}:{line}:{column}: {}", finding.message), finding.help.unwrap_or_default())
    })
}

fn read(file: &File) -> Result<Config, Finding> {
    if is_foreign_config(file) {
        return Ok(Config::default());
    }
    let text = data::text_of(file)?;
    let parsed: Option<Config> = data::yaml(file, 0..text.len()).map_err(suggest)?;
    let mut config = parsed.unwrap_or_default();
    for (key, folders) in [("skills", &mut config.skills), ("shared", &mut config.shared)] {
        for (index, folder) in folders.iter_mut().enumerate() {
            let plain = folder.replace('\\', "/");
            let plain = plain.trim_end_matches("/**").trim_end_matches("/*");
            *folder = paths::resolve("", plain).filter(|folder| !folder.contains('*')).ok_or_else(|| {
                data::invalid(
                    Place::value(FILE, format!("/{key}/{index}")),
                    format!("`{folder}` is not a folder of this repository"),
                )
                .help("write a path from the repository's root, with no `*`")
            })?;
        }
    }
    crate::tags::check_pattern(config.tag_pattern()).map_err(|message| {
        data::invalid(Place::value(FILE, "/tag"), message)
            .help("write a pattern such as `{name}@{version}` or `v{version}`")
    })?;
    Ok(config)
}

/// serde's message for an unknown key or value lists the known ones; the nearest of those is the remedy.
fn suggest(finding: Finding) -> Finding {
    let mut parts = finding.message.split('`');
    let (Some(opening @ ("unknown field " | "unknown variant ")), Some(word)) = (parts.next(), parts.next())
    else {
        return finding;
    };
    let help = match near_miss(word, parts.skip(1).step_by(2)) {
        Some(meant) => format!("write `{meant}`"),
        None if opening == "unknown variant " => "write one of those".to_owned(),
        None if FOREIGN_KEYS.contains(&word) => {
            "this key is another tool's; move that tool's settings to a file of another name".to_owned()
        }
        None => "remove the key, or check its indentation".to_owned(),
    };
    finding.help(help)
}
