//! The work that needs the `git` program: it has the user's credentials, and it updates many refs at once.

mod remote;
pub(crate) mod withdrawals;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};
use git2::{Oid, Repository, Signature};
use skillquay_model::Failure;
use skillquay_repo::Git;

pub(crate) use self::remote::{Listing, Remote};

/// A repository, and the remote that its releases go to.
pub(crate) struct Checkout {
    pub root: PathBuf,
    pub git: Git,
    pub remote: Option<Remote>,
}

impl Checkout {
    pub fn open(root: &Path) -> Result<Self> {
        let git = Git::require(root)?;
        let remote = git.with(|repo| Remote::find(repo, root));
        Ok(Self { root: root.to_owned(), git, remote })
    }

    /// Refuses a shallow clone, in which no one can tell which tags a commit reaches.
    pub fn with_history(root: &Path) -> Result<Self> {
        let checkout = Self::open(root)?;
        checkout.git.require_history()?;
        Ok(checkout)
    }

    /// Asks the remote, if there is one, what it holds, and fetches the tags and withdrawals that are new.
    pub fn sync(&self, environment: &str) -> Result<Option<Listing>> {
        self.remote.as_ref().map(|remote| remote.sync(&self.git, environment)).transpose()
    }

    /// Whether `commit` is `ancestor` or comes after it.
    pub fn contains(&self, commit: Oid, ancestor: Oid) -> bool {
        commit == ancestor
            || self.git.with(|repo| repo.graph_descendant_of(commit, ancestor)).unwrap_or(false)
    }

    pub fn has_commit(&self, commit: Oid) -> bool {
        self.git.with(|repo| repo.find_commit(commit).is_ok())
    }
}

pub(crate) fn parse_id(text: &str) -> Option<Oid> {
    let format = if text.len() > 40 { git2::ObjectFormat::Sha256 } else { git2::ObjectFormat::Sha1 };
    Oid::from_str_ext(text, format).ok()
}

/// The user's identity, else the tool's: a CI job often has none.
pub(crate) fn signature(repo: &Repository) -> Result<Signature<'static>> {
    Ok(repo.signature().or_else(|_| Signature::now("Skillquay", "skillquay@localhost"))?)
}

/// Runs `git` with `input` on its stdin, and returns its stdout.
pub(crate) fn run(root: &Path, args: &[&str], input: &str) -> Result<String> {
    let mut command = Command::new("git");
    // Without the two limits, a transfer that stalls would hang for ever.
    command.args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120"]).args(args).current_dir(root);
    command
        .env("GIT_OPTIONAL_LOCKS", "0")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .map_err(|error| Failure::new(format!("cannot run `git`: {error}"), "install git 2.29 or later"))?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If git stops reading early, then its exit status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    if !output.status.success() {
        bail!("`git {}` failed:\n{}", args[0], excerpt(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The start of git's complaint, without the credentials that a remote's URL may hold.
fn excerpt(complaint: &str) -> String {
    let hide = |word: &str| match word.split_once("://").zip(word.rsplit_once('@')) {
        Some(((scheme, _), (_, host))) => format!("{scheme}://{host}"),
        None => word.to_owned(),
    };
    let lines = complaint.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("hint:"));
    let clean = |line: &str| format!("  {}", line.split_whitespace().map(hide).collect::<Vec<_>>().join(" "));
    lines.take(8).map(clean).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_complaint_does_not_show_credentials() {
        let complaint = "fatal: unable to access 'https://bot:pass@example.com/a.git/': 403\nhint: no\n";
        assert_eq!(super::excerpt(complaint), "  fatal: unable to access 'https://example.com/a.git/': 403");
    }
}
