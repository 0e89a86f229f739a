//! Reads an environment without changing it.

use std::path::Path;

use anyhow::Result;
use semver::Version;
use serde::Serialize;
use skillquay_registry::{Live, Record};

use crate::git::{Checkout, withdrawals};
use crate::plan::Retired;
use crate::{Report, Run, Target, source};

#[derive(Debug, Serialize)]
pub struct Status {
    pub environment: String,
    pub revision: u64,
    /// The commit of this repository that was last deployed.
    pub commit: Option<String>,
    /// What is live, from every source.
    pub skills: Vec<LiveSkill>,
    /// What a deploy would do.
    pub pending: Option<Report>,
    /// Why `pending` is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct LiveSkill {
    pub name: String,
    pub version: Version,
    pub source: String,
    #[serde(skip)]
    pub is_ours: bool,
}

/// `target` must be a dry run. What is live is told even where git cannot be read.
pub fn status(target: &Target) -> Result<Status> {
    debug_assert!(target.dry_run);
    let registry = target.registry()?;
    let head = registry.head()?;
    let name = source::name(target, &registry);
    let ours = name.as_ref().ok().cloned();
    let pending = name.and_then(|name| {
        Run::for_deploy(target, None, false)?.deploy_onto(&registry, &head, &name, false, &Default::default())
    });
    let mut skills = Vec::new();
    for (owner, source) in &head.sources {
        skills.extend(source.live.iter().map(|live| LiveSkill {
            name: live.name.clone(),
            version: live.version.clone(),
            source: owner.clone(),
            is_ours: ours.as_ref() == Some(owner),
        }));
    }
    skills.sort();
    Ok(Status {
        environment: target.environment.name.clone(),
        revision: head.revision,
        commit: ours.and_then(|name| head.sources.get(&name)?.commit.clone()),
        skills,
        note: pending.as_ref().err().map(|error| format!("cannot compare with git: {error:#}")),
        pending: pending.ok().flatten(),
    })
}

/// Tells whether a version is retired from an environment, or withdrawn as git and its remote record.
pub fn taken_out(root: &Path, environment: &str) -> Result<impl Fn(&Live) -> bool + Sync + use<>> {
    let retired = Retired::new(&skillquay_repo::load_config(root)?.environment(environment)?);
    let checkout = Checkout::open(root)?;
    let withdrawn = withdrawals::read(&checkout, checkout.sync(environment)?.as_ref(), environment)?;
    Ok(move |live: &Live| retired.lists(&live.name, &live.version) || withdrawn.covers(live))
}

/// The newest `limit` revisions of the audit log, newest first.
pub fn history(target: &Target, limit: usize) -> Result<Vec<Record>> {
    target.registry()?.records(u64::MAX, limit as u64).take(limit).collect()
}
