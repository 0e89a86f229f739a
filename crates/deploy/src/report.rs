//! What a deploy or a rollback did, or would do.

use semver::Version;
use serde::Serialize;
use skillquay_model::Failure;
use skillquay_registry::Id;

use crate::{NewTag, Target};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub environment: String,
    /// The revision that is live now. A router of the simple kind stays at 0.
    pub revision: u64,
    pub registered: Vec<Registered>,
    /// What left with nothing of the same major version in its place.
    pub retired: Vec<Id>,
    pub limits_changed: bool,
    pub skipped: Vec<Skipped>,
    pub errors: Vec<Problem>,
    pub notes: Vec<String>,
    pub commit: Option<String>,
    pub dry_run: bool,
    /// The folders in which `ship` wrote SDKs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub generated: Vec<String>,
    /// What `ship` released first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<NewTag>,
    /// For a rollback, the revision that it restored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<Id>,
    /// Whether this repository had deployed before, so that a rollback has something to restore.
    #[serde(skip)]
    pub(crate) follows_deploy: bool,
}

#[derive(Debug, Serialize)]
pub struct Registered {
    pub name: String,
    pub version: Version,
    /// The live version that it takes the place of.
    pub replaces: Option<Version>,
    /// How it breaks callers of the release before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breaking: Vec<String>,
}

/// A version that is left out on purpose.
#[derive(Debug, Serialize)]
pub struct Skipped {
    pub name: String,
    pub version: Version,
    pub reason: String,
}

/// A fault that did not stop the other skills.
#[derive(Debug, Serialize)]
pub struct Problem {
    pub skill: Option<String>,
    pub message: String,
    pub help: String,
}

impl Problem {
    /// A stage failed that the deploy can do without.
    pub fn from_error(error: &anyhow::Error, default_help: &str) -> Self {
        let help = error.downcast_ref::<Failure>().map_or(default_help, |failure| &failure.help);
        Self { skill: None, message: format!("{error:#}"), help: help.to_owned() }
    }

    /// The message starts with the skill's name and goes on with `predicate`.
    pub(crate) fn of(skill: &str, predicate: impl std::fmt::Display, help: impl Into<String>) -> Self {
        Self { skill: Some(skill.to_owned()), message: format!("`{skill}` {predicate}"), help: help.into() }
    }
}

impl Report {
    pub(crate) fn new(target: &Target, revision: u64, commit: Option<String>) -> Self {
        let environment = target.environment.name.clone();
        Self { environment, revision, commit, dry_run: target.dry_run, ..Self::default() }
    }

    pub fn has_changes(&self) -> bool {
        !self.registered.is_empty() || !self.retired.is_empty() || self.limits_changed
    }
}

pub fn short_commit(commit: &str) -> &str {
    &commit[..commit.floor_char_boundary(8)]
}
