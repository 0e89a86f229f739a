//! Which commits one commit reaches.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use git2::Oid;
use rustc_hash::FxHashSet;

use crate::Git;

/// It walks the history at most once, however many tags ask.
pub struct Ancestry {
    git: Git,
    tip: Oid,
    all: OnceLock<Result<FxHashSet<Oid>>>,
}

impl Ancestry {
    pub fn new(git: &Git, tip: Oid) -> Self {
        Self { git: git.clone(), tip, all: OnceLock::new() }
    }

    pub fn has(&self, commit: Oid) -> Result<bool> {
        if commit == self.tip {
            return Ok(true);
        }
        let all = self.all.get_or_init(|| self.git.ancestors(self.tip));
        all.as_ref()
            .map(|all| all.contains(&commit))
            .map_err(|error| anyhow!("cannot read the history: {error:#}"))
    }
}
