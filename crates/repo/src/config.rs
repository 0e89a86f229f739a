//! Reads and checks `deploy.yaml`.

use std::path::Path;

use anyhow::{Context, Result};
use skillquay_model::config::FILE;
use skillquay_model::text::{line_and_column, near_miss};
use skillquay_model::{Config, Failure, File, Finding, Place, paths};

use crate::data;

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
    let text = data::text_of(file)?;
    let parsed: Option<Config> = data::yaml(file, 0..text.len()).map_err(suggest_key)?;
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

/// serde's message for an unknown key lists the known ones; the nearest of those is the remedy.
fn suggest_key(finding: Finding) -> Finding {
    let Some((key, known)) =
        finding.message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`'))
    else {
        return finding;
    };
    let known = known.split('`').skip(1).step_by(2);
    let help = match near_miss(key, known) {
        Some(meant) => format!("write `{meant}`"),
        None if matches!(key, "apiVersion" | "services" | "jobs") => {
            format!(
                "Skillquay reads `{FILE}` as its settings; if this one is another tool's, rename or move it"
            )
        }
        None => "remove the key, or check its indentation".to_owned(),
    };
    finding.help(help)
}
