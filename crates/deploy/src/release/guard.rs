//! Whether this checkout may release or deploy.

use anyhow::Result;
use git2::Oid;
use skillquay_model::config::Environment;
use skillquay_model::{Config, Failure, paths};

use crate::git::{self, Checkout, Listing};
use crate::run::History;

/// Generated SDKs do not count: no release reads them, and `ship` itself writes them.
pub(crate) fn require_clean(checkout: &Checkout, config: &Config) -> Result<()> {
    let outputs = config.codegen.values().filter_map(|target| paths::resolve("", target.out.as_ref()?));
    let excluded: Vec<_> =
        outputs.filter(|out| !out.is_empty()).map(|out| format!(":(exclude,literal){out}")).collect();
    let mut args = vec!["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--", "."];
    args.extend(excluded.iter().map(String::as_str));
    let status = git::run(&checkout.root, &args, "")?;
    let mut changed = status.split_terminator('\0').filter_map(|line| line.get(3..));
    let Some(first) = changed.next() else { return Ok(()) };
    let more = match changed.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let message = format!("the work tree has uncommitted changes: `{first}`{more}");
    Err(Failure::refusal(message, "commit them first; to try them without a release, run `skillquay ship`")
        .into())
}

/// Refuses another branch than the environment's. Gives the reason if the remote's is ahead of `head`.
pub(crate) fn behind(
    checkout: &Checkout,
    listing: Option<&Listing>,
    environment: &Environment,
    head: Oid,
) -> Result<Option<String>> {
    let branch = branch_of(environment, listing);
    let refuse = |here: &str| {
        let help = format!("switch to `{branch}`, or set the environment's `branch` in deploy.yaml");
        Failure::refusal(
            format!("`{}` releases from the branch `{branch}`, but {here}", environment.name),
            help,
        )
    };
    let current = checkout.git.with(|repo| {
        let head = repo.head().ok().filter(git2::Reference::is_branch)?;
        Some(String::from_utf8_lossy(head.shorthand_bytes()).into_owned())
    });
    if let Some(current) = current.as_ref().filter(|current| *current != branch) {
        return Err(refuse(&format!("this is `{current}`")).into());
    }
    let tip = remote_tip(checkout, listing, branch)?;
    if let Some((remote, tip)) = checkout.remote.as_ref().zip(tip) {
        let theirs = format!("{}/{branch}", remote.name);
        if tip != head && checkout.contains(tip, head) {
            return Ok(Some(format!("this commit is behind `{theirs}`, so nothing was tagged")));
        }
        if current.is_some() && !checkout.contains(head, tip) {
            let message = format!("`{branch}` and `{theirs}` have diverged");
            return Err(Failure::refusal(message, "pull, push, and try again").into());
        }
    }
    // CI jobs often check out a commit and no branch.
    if current.is_none() && tip.or(local_tip(checkout, branch)) != Some(head) {
        return Err(refuse("`HEAD` is detached and is not its tip").into());
    }
    Ok(None)
}

/// Refuses a commit that the environment's branch does not hold. Once it was live, its `retire` would
/// apply, and every later deploy of the branch would count as older or unrelated.
pub(crate) fn require_merged(history: &History, environment: &Environment) -> Result<()> {
    let History { checkout, listing, commit, .. } = history;
    let branch = branch_of(environment, listing.as_ref());
    let holds = |tip: Oid| checkout.contains(tip, *commit);
    let local = local_tip(checkout, branch);
    if local.is_some_and(holds) {
        return Ok(());
    }
    if remote_tip(checkout, listing.as_ref(), branch)?.or(local).is_none_or(holds) {
        return Ok(());
    }
    let message =
        format!("`{}` deploys from the branch `{branch}`, which does not hold this commit", environment.name);
    let help = format!("switch to `{branch}`; to deploy this commit all the same, pass `--force`");
    Err(Failure::refusal(message, help).into())
}

fn branch_of<'a>(environment: &'a Environment, listing: Option<&'a Listing>) -> &'a str {
    let default = listing.and_then(|listing| listing.default_branch.as_deref());
    environment.branch.as_deref().or(default).unwrap_or("main")
}

fn local_tip(checkout: &Checkout, branch: &str) -> Option<Oid> {
    checkout.git.with(|repo| repo.refname_to_id(&format!("refs/heads/{branch}")).ok())
}

/// Fetches the branch if this clone lacks its tip.
fn remote_tip(checkout: &Checkout, listing: Option<&Listing>, branch: &str) -> Result<Option<Oid>> {
    let tip = listing.and_then(|listing| listing.tip(branch));
    if let Some((remote, tip)) = checkout.remote.as_ref().zip(tip)
        && !checkout.has_commit(tip)
    {
        remote.fetch(&format!("refs/heads/{branch}\n"))?;
    }
    Ok(tip)
}
