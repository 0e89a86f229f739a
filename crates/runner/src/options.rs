//! What the operator chooses.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::Secrets;

#[derive(Clone)]
pub struct Options {
    /// Holds unpacked bundles, scratch folders and installed dependencies. Runners may share one.
    pub work_dir: PathBuf,
    pub sandbox: bool,
    /// The values of `--env-file`. A worker gets those that its scope names.
    pub secrets: Arc<Secrets>,
    /// The store, the token and the `--env-file`. Handlers are refused if a worker could read one.
    pub private_paths: Vec<PathBuf>,
    /// Across all skills. One skill may have half of them.
    pub max_workers: usize,
    /// How many calls of one skill may wait for a worker.
    pub max_queue: usize,
    pub idle_timeout: Duration,
    /// Whether what handlers print goes to stderr as it is, and not to the log.
    pub echo_output: bool,
}

impl Options {
    pub fn new(work_dir: impl Into<PathBuf>) -> Self {
        Self {
            work_dir: work_dir.into(),
            sandbox: true,
            secrets: Arc::default(),
            private_paths: Vec::new(),
            max_workers: 64,
            max_queue: 1024,
            idle_timeout: Duration::from_secs(300),
            echo_output: false,
        }
    }
}
