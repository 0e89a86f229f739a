//! Who is deploying: the repository, and the person.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use skillquay_model::Failure;
use skillquay_repo::Git;

use crate::Target;
use crate::git::Remote;
use crate::registry::Registry;

/// The name under which this repository owns its skills: `source`, else the remote's URL, else the root commit.
pub(crate) fn name(target: &Target, registry: &Registry) -> Result<String> {
    let configured = target.config.source.clone();
    let Registry::Embedded(runtime, store) = registry else {
        return configured.or_else(|| derived(target)).ok_or_else(|| {
            Failure::new(
                "this folder has no remote and no commit to name it by",
                "set `source` in deploy.yaml",
            )
            .into()
        });
    };
    if let Some(configured) = configured.clone().filter(|_| !target.environment.preview) {
        return Ok(configured);
    }
    // An embedded registry keeps the first name, so that a first commit or a new remote disowns nothing.
    if let Some(first) = runtime.block_on(store.value("embedded", "source"))? {
        return Ok(String::from_utf8(first)?);
    }
    let name = configured.or_else(|| derived(target)).unwrap_or_else(|| "local".to_owned());
    runtime.block_on(store.set_value("embedded", "source", name.clone().into_bytes()))?;
    Ok(name)
}

fn derived(target: &Target) -> Option<String> {
    let root_commit = || {
        Git::open(&target.root).ok()??.with(|repo| {
            let mut walk = repo.revwalk().ok()?;
            walk.push_head().and_then(|()| walk.simplify_first_parent()).ok()?;
            Some(walk.last()?.ok()?.to_string())
        })
    };
    remote_url(target).map(|url| normalize(&url)).or_else(root_commit)
}

fn remote_url(target: &Target) -> Option<String> {
    Git::open(&target.root).ok()??.with(|repo| {
        let url = Remote::find(repo, &target.root)?.url;
        let is_folder = split(&url).0.is_none() && !url.contains("://");
        Some(if is_folder { absolute(repo.workdir().unwrap_or(&target.root), &url) } else { url })
    })
}

/// It does not ask the disk, so that a remote that is out of reach keeps its name.
fn absolute(base: &Path, folder: &str) -> String {
    let mut path = PathBuf::new();
    for part in base.join(folder).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}

/// The host and the path of a URL or of an `scp` address. A folder has no host.
fn split(url: &str) -> (Option<&str>, &str) {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        // One letter before the colon is a Windows drive.
        None => {
            url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/')).unwrap_or(("", url))
        }
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
    let path = path.trim_end_matches('/');
    (host.filter(|host| !host.is_empty()), path.strip_suffix(".git").unwrap_or(path))
}

/// Every way to clone one repository gives the same name, with no credentials in it.
fn normalize(url: &str) -> String {
    match split(url) {
        (Some(host), path) => format!("{host}/{}", path.trim_start_matches('/')).to_lowercase(),
        (None, path) => path.to_owned(),
    }
}

pub(crate) fn head(target: &Target) -> Option<String> {
    Some(Git::open(&target.root).ok()??.head()?.to_string())
}

/// The commit's web page, where the repository's host is known.
pub(crate) fn commit_link(target: &Target, commit: &str) -> Option<String> {
    let in_actions =
        || Some(format!("{}/{}", variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?));
    let of_remote = || remote_url(target).filter(|url| split(url).0.is_some());
    let page = in_actions().or_else(|| Some(format!("https://{}", normalize(&of_remote()?))))?;
    Some(format!("{page}/commit/{commit}"))
}

/// For the audit log. The registry takes the client's word for it.
pub(crate) fn actor(target: &Target) -> String {
    let git_user =
        || Git::open(&target.root).ok()??.with(|repo| repo.config().ok()?.get_string("user.name").ok());
    let first_set = |names: [&str; 2]| names.into_iter().find_map(variable);
    first_set(["SKILLQUAY_ACTOR", "GITHUB_ACTOR"])
        .or_else(git_user)
        .or_else(|| first_set(["USER", "USERNAME"]))
        .unwrap_or_else(|| "unknown".to_owned())
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::normalize;

    #[test]
    fn every_spelling_of_a_remote_is_one_source() {
        for url in [
            "https://example.com/Acme/skills",
            "https://bot:pass@Example.com/acme/skills.git/",
            "ssh://git@example.com:22/acme/skills.git",
            "git@example.com:acme/skills.git",
        ] {
            assert_eq!(normalize(url), "example.com/acme/skills", "{url}");
        }
        assert_eq!(normalize("file:///srv/Skills.git"), normalize("/srv/Skills.git"));
        assert_eq!(normalize("C:/srv/skills"), "C:/srv/skills");
    }
}
