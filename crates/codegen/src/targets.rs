//! Which languages to write and where, from the command line and `deploy.yaml`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use skillquay_model::config::{self, Config};
use skillquay_model::{Failure, STATE_DIR, paths};

use crate::{DEFAULT_PACKAGE, Language, Options, Sdk};

#[derive(Debug)]
pub struct Target {
    pub language: Language,
    /// A folder, or for an export the file itself.
    pub out: PathBuf,
    /// Whether `out` comes from the repository, which may not send files anywhere else.
    pub is_confined: bool,
    pub package: String,
    pub call_path: Option<String>,
}

pub fn targets(root: &Path, config: &Config, options: &Options) -> Result<Vec<Target>> {
    let configured: Vec<Language> =
        config.codegen.keys().map(|name| name.parse()).collect::<Result<_, _>>()?;
    let wanted = if options.languages.is_empty() { &configured } else { &options.languages };
    let languages: Vec<_> =
        Language::ALL.into_iter().filter(|one| wanted.is_empty() || wanted.contains(one)).collect();
    let target = |language: &Language| {
        let name = language.name();
        let settings = config.codegen.get(name).cloned().unwrap_or_default();
        let mut out = match (&options.out, &settings.out) {
            (Some(out), _) if languages.len() == 1 => out.clone(),
            (Some(out), _) => out.join(name),
            (None, Some(out)) => root.join(paths::resolve("", out).ok_or_else(|| outside(out))?),
            (None, None) if options.check => root.join(STATE_DIR).join("sdk").join(name),
            (None, None) => skillquay_repo::state_dir(root)?.join("sdk").join(name),
        };
        if !matches!(language, Language::Sdk(_))
            && out.extension().is_none_or(|extension| extension != "json")
        {
            out.push(format!("{name}.json"));
        }
        Ok(Target {
            language: *language,
            out,
            is_confined: options.out.is_none(),
            package: package(*language, settings.package)?,
            call_path: settings.call_path.map(call_path).transpose()?,
        })
    };
    let mut targets = languages.iter().map(target).collect::<Result<Vec<_>>>()?;
    // What git ignores is absent from a fresh clone, and is not stale for that.
    let is_absent = |target: &Target| target.out.starts_with(root.join(STATE_DIR)) && !target.out.exists();
    targets.retain(|target| !(options.check && is_absent(target)));
    Ok(targets)
}

pub fn outside(path: &str) -> Failure {
    let help = format!("keep each `out` in {} inside the repository, or pass `--out`", config::FILE);
    Failure::new(format!("`{path}` is outside the repository"), help)
}

fn package(language: Language, name: Option<String>) -> Result<String, Failure> {
    let name = name.unwrap_or_else(|| DEFAULT_PACKAGE.to_owned());
    let (marks, bare) = match language {
        Language::Sdk(Sdk::TypeScript) => ("-_./", name.strip_prefix('@').unwrap_or(&name)),
        _ => ("-_", name.as_str()),
    };
    let is_allowed = |char: char| char.is_ascii_alphanumeric() || marks.contains(char);
    if bare.starts_with(|char: char| char.is_ascii_alphabetic()) && bare.chars().all(is_allowed) {
        return Ok(name);
    }
    let message = format!("`{name}` cannot name a {} package", language.name());
    Err(Failure::new(
        message,
        format!("start `package` with a letter, and go on with letters, digits and `{marks}`"),
    ))
}

fn call_path(pattern: String) -> Result<String, Failure> {
    let rest = pattern.replace("{name}", "").replace("{major}", "");
    if pattern.starts_with('/') && pattern.contains("{name}") && !rest.contains(['{', '}']) {
        return Ok(pattern);
    }
    let help =
        "start it with `/`, and use `{name}` and at most `{major}` in it, as in `/skill/{name}/execute`";
    Err(Failure::new(format!("`{pattern}` cannot be a `call-path`"), help))
}
