//! What the operator chooses.

use std::path::{Path, PathBuf};

use anyhow::Result;
use skillquay_model::Failure;
use skillquay_registry::{Store, embedded_store_path};

/// How skills are run.
#[derive(Debug, Clone)]
pub struct Options {
    /// The repository. Its `.skillquay/` holds the admin token and the workers' files.
    pub root: PathBuf,
    pub env_file: Option<PathBuf>,
    pub sandbox: bool,
    /// Across all skills; `None` for the runner's default.
    pub max_workers: Option<usize>,
    /// How many calls of one skill may wait; `None` for the runner's default.
    pub max_queue: Option<usize>,
}

impl Options {
    /// With the sandbox and no secrets.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), env_file: None, sandbox: true, max_workers: None, max_queue: None }
    }
}

/// Where the registry is. There is no `Debug`, since a URL may hold a password.
pub enum StoreChoice {
    /// The embedded registry of the environment with this name.
    Environment(String),
    Url(String),
}

impl StoreChoice {
    pub async fn open(&self, root: &Path) -> Result<Store> {
        let name = match self {
            Self::Url(url) => return Store::open(url).await,
            Self::Environment(name) => name,
        };
        // `local` needs no configuration, so a fault in `deploy.yaml` must not stop its router.
        let is_local = name == skillquay_model::config::LOCAL;
        if !is_local && skillquay_repo::load_config(root)?.environment(name)?.router.is_some() {
            let message = format!("the environment `{name}` has a `router`, so its registry is not here");
            return Err(Failure::new(message, "pass the URL of that router's store to `--store`").into());
        }
        skillquay_repo::state_dir(root)?;
        Store::sqlite(&embedded_store_path(root, name)).await
    }

    /// The store's file, if it has one outside `.skillquay/`.
    pub(crate) fn file(&self) -> Option<PathBuf> {
        let Self::Url(url) = self else { return None };
        let path =
            url.strip_prefix("sqlite:").map_or(url.as_str(), |path| path.strip_prefix("//").unwrap_or(path));
        Path::new(path).canonicalize().ok()
    }
}
