//! The files that set a repository up. Its workflows are the very ones that this project runs.

use std::path::Path;

use anyhow::{Context, Result};
use skillquay_model::{config, paths};
use skillquay_repo::Git;

macro_rules! embedded {
    ($path:literal) => {
        include_str!(concat!("../../../", $path))
    };
}

const FILES: [(&str, &str); 4] = [
    (config::FILE, embedded!("templates/init/deploy.yaml")),
    (".github/workflows/skills-check.yml", embedded!(".github/workflows/skills-check.yml")),
    (".github/workflows/skills-ship.yml", embedded!(".github/workflows/skills-ship.yml")),
    (".github/actions/skillquay/action.yml", embedded!("action.yml")),
];
const XTASK_FILES: [(&str, &str); 4] = [
    (".cargo/config.toml", embedded!("templates/init/cargo-config.toml")),
    ("xtask/Cargo.toml", embedded!("templates/init/xtask.toml")),
    ("xtask/main.rs", embedded!("templates/init/xtask.rs")),
    ("xtask/.gitignore", "/target\n/Cargo.lock\n"),
];

/// Writes each file that does not exist yet, and says of each whether it is new.
pub fn write(root: &Path, with_xtask: bool) -> Result<Vec<(&'static str, bool)>> {
    let branch =
        Git::open(root)?.and_then(|git| git.with(default_branch)).unwrap_or_else(|| "main".to_owned());
    let write_one = |(path, content): (&'static str, &str)| {
        if root.join(path).symlink_metadata().is_ok() {
            return Ok((path, false));
        }
        let mut content =
            content.replace(r#"branches: ["main"]"#, &format!("branches: {}", serde_json::json!([branch])));
        if path == config::FILE && branch != "main" {
            content = content.replace(
                "  production:\n",
                &format!("  production:\n    branch: {}\n", serde_json::json!(branch)),
            );
        }
        std::fs::create_dir_all(root.join(paths::parent(path)))
            .and_then(|()| std::fs::write(root.join(path), content))
            .with_context(|| format!("cannot write `{path}`"))?;
        Ok((path, true))
    };
    FILES.into_iter().chain(XTASK_FILES.into_iter().filter(|_| with_xtask)).map(write_one).collect()
}

/// The remote's `HEAD`, else a local `main` or `master`, else the branch that is checked out.
fn default_branch(repository: &git2::Repository) -> Option<String> {
    let target = |name: &str, prefix: &str| {
        let reference = repository.find_reference(name).ok()?;
        Some(str::from_utf8(reference.symbolic_target_bytes()?).ok()?.strip_prefix(prefix)?.to_owned())
    };
    let usual = || {
        ["main", "master"]
            .into_iter()
            .find(|name| repository.find_branch(name, git2::BranchType::Local).is_ok())
    };
    target("refs/remotes/origin/HEAD", "refs/remotes/origin/")
        .or_else(|| usual().map(str::to_owned))
        .or_else(|| target("HEAD", "refs/heads/"))
}
