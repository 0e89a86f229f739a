//! An environment, with its variables filled in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skillquay_model::config::{Environment, Protocol, expand};
use skillquay_model::{Config, Failure};
use skillquay_registry::{Client, http};
use url::Url;

use crate::registry::Registry;
use crate::source::variable;

/// Where a command acts. It is made first, so that a missing variable stops a command before any change.
pub struct Target {
    pub(crate) root: PathBuf,
    pub(crate) config: Config,
    pub environment: Environment,
    pub(crate) router: Option<Url>,
    pub(crate) token: Option<String>,
    pub(crate) slack: Option<Url>,
    /// Whether it only plans.
    pub(crate) dry_run: bool,
}

impl Target {
    /// A target for a release alone, which needs none of the environment's variables.
    pub fn for_tags(root: &Path, environment: &str, dry_run: bool) -> Result<Self> {
        let target = Self::unconnected(root, environment, dry_run)?;
        if target.environment.preview {
            let message = format!("`{environment}` is a preview, which has no tags");
            return Err(Failure::new(message, "release to another environment, such as `production`").into());
        }
        Ok(target)
    }

    fn unconnected(root: &Path, environment: &str, dry_run: bool) -> Result<Self> {
        let config = skillquay_repo::load_config(root)?;
        let environment = config.environment(environment)?;
        Ok(Self {
            root: root.to_owned(),
            config,
            environment,
            router: None,
            token: None,
            slack: None,
            dry_run,
        })
    }

    pub fn new(root: &Path, environment: &str, dry_run: bool) -> Result<Self> {
        let target = Self::unconnected(root, environment, dry_run)?;
        let environment = &target.environment;
        let fill = |setting: &str, text: &Option<String>| {
            let filled = text.as_deref().map(|text| expand(text, variable)).transpose();
            filled.with_context(|| format!("cannot read the `{setting}` of `{}`", environment.name))
        };
        let url = |setting, text| -> Result<_> {
            Ok(fill(setting, text)?.map(|text| http::parse_url(&text, setting)).transpose()?)
        };
        let router = url("router", &environment.router)?;
        if router.is_none() && environment.protocol == Protocol::Register {
            let help = "set the environment's `router` in deploy.yaml";
            return Err(Failure::new("`protocol: register` needs a router", help).into());
        }
        let token = if router.is_some() { fill("token", &environment.token)? } else { None };
        let slack = if dry_run { None } else { url("slack", &environment.slack)? };
        Ok(Self { router, token, slack, ..target })
    }

    /// Whether its registry is a file in this clone.
    pub fn is_embedded(&self) -> bool {
        self.router.is_none()
    }

    /// Whether it has revisions, which a router of the simple kind does not.
    pub fn has_revisions(&self) -> bool {
        self.environment.protocol == Protocol::Batch
    }

    pub(crate) fn registry(&self) -> Result<Registry> {
        if !self.has_revisions() {
            let message =
                format!("`{}` has `protocol: register`, which keeps no revisions", self.environment.name);
            return Err(
                Failure::new(message, "use `deploy --dry-run` to see what a deploy would post").into()
            );
        }
        match &self.router {
            Some(router) => Ok(Registry::Router(Client::new(router.clone(), self.token.clone())?)),
            None => Registry::embedded(&self.root, &self.environment.name),
        }
    }
}
