//! The remote that holds the releases.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{Oid, Repository};
use skillquay_repo::Git;

use super::{parse_id, run, withdrawals};

const TAGS: &str = "refs/tags/";

pub(crate) struct Remote {
    root: PathBuf,
    pub name: String,
    pub url: String,
}

/// What a remote held when it was asked.
#[derive(Default)]
pub(crate) struct Listing {
    /// The branch that its `HEAD` names.
    pub default_branch: Option<String>,
    refs: HashMap<String, Oid>,
    /// The tags of this clone that the remote does not have.
    pub unpushed: HashSet<String>,
    /// The tags that mean one thing here and another there.
    pub clashing: HashSet<String>,
}

impl Listing {
    pub fn tip(&self, branch: &str) -> Option<Oid> {
        self.id(&format!("refs/heads/{branch}"))
    }

    pub fn id(&self, reference: &str) -> Option<Oid> {
        self.refs.get(reference).copied()
    }

    pub fn tag(&self, name: &str) -> Option<Oid> {
        self.id(&format!("{TAGS}{name}"))
    }
}

impl Remote {
    /// `origin`, else the one that the current branch follows, else the first.
    pub fn find(repo: &Repository, root: &Path) -> Option<Self> {
        let followed = || {
            let remote = repo.branch_upstream_remote(repo.head().ok()?.name().ok()?).ok()?;
            repo.find_remote(remote.as_str().ok()?).ok()
        };
        let first = || repo.find_remote(repo.remotes().ok()?.get(0).ok()??).ok();
        let remote = repo.find_remote("origin").ok().or_else(followed).or_else(first)?;
        Some(Self {
            root: root.to_owned(),
            name: remote.name().ok()??.to_owned(),
            url: remote.url().ok()?.to_owned(),
        })
    }

    pub fn list(&self) -> Result<Listing> {
        let text = run(&self.root, &["ls-remote", "--symref", "--", &self.name], "")
            .with_context(|| format!("cannot read the remote `{}`", self.name))?;
        let mut listing = Listing::default();
        for (value, name) in text.lines().filter_map(|line| line.split_once('\t')) {
            if name == "HEAD"
                && let Some(branch) = value.strip_prefix("ref: refs/heads/")
            {
                listing.default_branch = Some(branch.to_owned());
            } else if !name.ends_with("^{}")
                && let Some(id) = parse_id(value)
            {
                listing.refs.insert(name.to_owned(), id);
            }
        }
        Ok(listing)
    }

    /// Lists the remote, and fetches only if it has a tag or a withdrawal that this clone lacks.
    pub(super) fn sync(&self, git: &Git, environment: &str) -> Result<Listing> {
        let (mut listing, local) = (self.list()?, git.with(local_tags)?);
        let mut shared = 0;
        for (reference, id) in local {
            let remote_id = listing.id(&reference);
            shared += usize::from(remote_id.is_some());
            if remote_id != Some(id) {
                let set = if remote_id.is_some() { &mut listing.clashing } else { &mut listing.unpushed };
                set.insert(reference[TAGS.len()..].to_owned());
            }
        }
        let mut refspecs = String::new();
        if listing.refs.keys().filter(|name| name.starts_with(TAGS)).count() > shared {
            writeln!(refspecs, "{TAGS}*:{TAGS}*")?;
            listing.clashing.iter().try_for_each(|name| writeln!(refspecs, "^{TAGS}{name}"))?;
        }
        let withdrawn = withdrawals::reference(environment);
        if listing.id(&withdrawn).is_some_and(|id| git.with(|repo| repo.find_commit(id).is_err())) {
            writeln!(refspecs, "{withdrawn}")?;
        }
        if !refspecs.is_empty() {
            self.fetch(&refspecs)?;
        }
        Ok(listing)
    }

    /// Takes one refspec on each line.
    pub fn fetch(&self, refspecs: &str) -> Result<()> {
        let options =
            ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
        let args = [&["fetch"], &options[..], &["--no-auto-gc", "--stdin", "--", &self.name]].concat();
        run(&self.root, &args, refspecs)
            .map(drop)
            .with_context(|| format!("cannot fetch from `{}`", self.name))
    }

    /// Pushes all of the refspecs or none, and never by force.
    pub fn push(&self, refspecs: &[String]) -> Result<()> {
        let mut args =
            vec!["push", "--quiet", "--atomic", "--no-follow-tags", "--no-recurse-submodules", "--"];
        args.extend([&self.name].into_iter().chain(refspecs).map(String::as_str));
        run(&self.root, &args, "").map(drop)
    }
}

fn local_tags(repo: &Repository) -> Result<Vec<(String, Oid)>> {
    let mut tags = Vec::new();
    for reference in repo.references_glob(&format!("{TAGS}*"))? {
        let reference = reference?;
        let name = String::from_utf8_lossy(reference.name_bytes());
        tags.extend(reference.target().map(|id| (name.into_owned(), id)));
    }
    Ok(tags)
}
