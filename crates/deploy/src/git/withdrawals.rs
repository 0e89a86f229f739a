//! An environment's withdrawals in git: a chain of commits, each with one JSON file.

use anyhow::{Context, Result, ensure};
use git2::{Oid, Repository};
use serde::{Deserialize, Serialize};
use skillquay_model::text;
use skillquay_registry::Withdrawals;

use super::{Checkout, Listing, signature};

const FILE: &str = "withdrawn.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    skills: Withdrawals,
}

pub(crate) fn reference(environment: &str) -> String {
    format!("refs/skillquay/withdrawn/{}", text::slug(environment))
}

/// What this clone and the remote record between them.
pub(crate) fn read(checkout: &Checkout, listing: Option<&Listing>, environment: &str) -> Result<Withdrawals> {
    let reference = reference(environment);
    checkout.git.with(|repo| {
        let mut all = at(repo, repo.refname_to_id(&reference).ok())?;
        all.merge(&at(repo, listing.and_then(|listing| listing.id(&reference)))?);
        Ok(all)
    })
}

/// Makes sure that git, and the remote if there is one, record at least `withdrawals`.
pub(crate) fn record(
    checkout: &Checkout,
    listing: Option<&Listing>,
    environment: &str,
    withdrawals: &Withdrawals,
) -> Result<()> {
    let reference = reference(environment);
    let commit = checkout.git.with(|repo| -> Result<Option<Oid>> {
        // Building on the remote's commit keeps the push a fast-forward.
        let parent =
            listing.map_or_else(|| repo.refname_to_id(&reference).ok(), |listing| listing.id(&reference));
        let before = at(repo, parent)?;
        let mut skills = before.clone();
        skills.merge(withdrawals);
        if skills == before {
            return Ok(None);
        }
        let json = serde_json::to_string_pretty(&Stored { format: FORMAT, skills })? + "\n";
        let mut tree = repo.treebuilder(None)?;
        tree.insert(FILE, repo.blob(json.as_bytes())?, 0o100644)?;
        let (tree, author) = (repo.find_tree(tree.write()?)?, signature(repo)?);
        let parent = parent.map(|id| repo.find_commit(id)).transpose()?;
        let message = format!("Record the versions withdrawn from {environment}\n");
        let commit = repo.commit(None, &author, &author, &message, &tree, &Vec::from_iter(&parent))?;
        repo.reference(&reference, commit, true, "rollback")?;
        Ok(Some(commit))
    })?;
    match commit.zip(checkout.remote.as_ref()) {
        Some((commit, remote)) => remote.push(&[format!("{commit}:{reference}")]),
        None => Ok(()),
    }
}

fn at(repo: &Repository, commit: Option<Oid>) -> Result<Withdrawals> {
    let read = |commit| -> Result<Withdrawals> {
        let entry = repo.find_commit(commit)?.tree()?.get_path(FILE.as_ref())?;
        let stored: Stored = serde_json::from_slice(repo.find_blob(entry.id())?.content())?;
        ensure!(stored.format == FORMAT, "a newer Skillquay wrote them");
        Ok(stored.skills)
    };
    let Some(commit) = commit else { return Ok(Withdrawals::default()) };
    read(commit).with_context(|| format!("cannot read the withdrawals in the commit {commit}"))
}
