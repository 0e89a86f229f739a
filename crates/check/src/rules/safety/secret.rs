use skillquay_model::{Config, File, Place, Skill, config};

use crate::decode;
use crate::rule::Findings;
use crate::secrets::{self, Evidence, Secret};

rule! {
    /// Finds a token, a private key, a webhook or a password in any text file of a skill, or in
    /// `deploy.yaml`.
    ///
    /// ## Why it matters
    /// Skills are copied to every machine that installs them, and git keeps a secret after it is deleted.
    /// With `--base`, one that a branch added and removed again is reported too.
    ///
    /// ## Example
    /// `API_KEY = "…"` with a real key: revoke the key, and read the new one from the environment.
    "secret", Error, Waiver::Comment, Check::Skill(check)
}

/// A name in one of these is that of a package, and its value is a hash.
const LOCK_FILES: [&str; 6] =
    [".lock", "-lock.json", "-lock.yaml", ".lock.json", "shrinkwrap.json", "go.sum"];

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    for file in &skill.files {
        check_file(file, findings);
    }
}

pub(crate) fn check_file(file: &File, findings: &mut Findings) {
    let Some(text) = decode::text(file) else { return };
    let remedy =
        if file.path == config::FILE { "write `${NAME}` here" } else { "read it from the environment" };
    for secret in reportable(&file.path, &text) {
        findings
            .add(Place::bytes(&file.path, secret.range), format!("{} is written in this file", secret.kind))
            .help(format!(
                "revoke it, and {remedy}; if it is no secret, comment `skillquay: allow secret -- REASON`"
            ));
    }
}

pub(crate) fn reportable(path: &str, text: &str) -> impl Iterator<Item = Secret> + use<> {
    let is_lock_file = LOCK_FILES.iter().any(|ending| path.ends_with(ending));
    let weakest = if is_lock_file { Evidence::Shape } else { Evidence::Name };
    secrets::scan(text).into_iter().filter(move |secret| secret.evidence <= weakest)
}
