//! A registry, whether it is a file in this clone or a router elsewhere.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use skillquay_model::Failure;
use skillquay_registry::{
    Batch, Client, Head, Record, Refusal, RefusalCode, Store, api, embedded_store_path,
};
use tokio::runtime::Runtime;

pub(crate) enum Registry {
    Embedded(Runtime, Store),
    Router(Client),
}

impl Registry {
    pub fn embedded(root: &Path, environment: &str) -> Result<Self> {
        skillquay_repo::state_dir(root)?;
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let store = runtime.block_on(Store::sqlite(&embedded_store_path(root, environment)))?;
        Ok(Self::Embedded(runtime, store))
    }

    pub fn head(&self) -> Result<Head> {
        match self {
            Self::Embedded(runtime, store) => runtime.block_on(store.head()),
            Self::Router(client) => client.head(),
        }
    }

    /// The audit log from the revision `from` back, read a page at a time.
    pub fn records(&self, from: u64, page_size: u64) -> impl Iterator<Item = Result<Record>> {
        let (mut next, mut page) = (from, Vec::<Record>::new().into_iter());
        std::iter::from_fn(move || {
            if page.len() == 0 && next > 0 {
                let read = match self {
                    Self::Embedded(runtime, store) => runtime.block_on(api::history(store, next, page_size)),
                    Self::Router(client) => client.history(next, page_size),
                };
                let oldest = read.as_ref().ok().and_then(|records| records.last());
                next = oldest.map_or(0, |record| record.revision.min(next).saturating_sub(1));
                match read {
                    Ok(records) => page = records.into_iter(),
                    Err(error) => return Some(Err(error)),
                }
            }
            page.next().map(Ok)
        })
    }

    /// Takes each encoded bundle with its id, and sends only those that the registry lacks.
    pub fn upload(&self, bundles: Vec<(String, Vec<u8>)>) -> Result<()> {
        if bundles.is_empty() {
            return Ok(());
        }
        let ids = bundles.iter().map(|(id, _)| id.clone()).collect();
        let mut missing: HashSet<_> = HashSet::from_iter(match self {
            Self::Embedded(runtime, store) => runtime.block_on(api::missing_bundles(store, ids))?,
            Self::Router(client) => client.missing_bundles(ids)?,
        });
        let wanted = bundles.into_iter().filter_map(|(id, bytes)| missing.remove(&id).then_some(bytes));
        match self {
            Self::Embedded(runtime, store) => runtime.block_on(api::put_bundles(store, wanted.collect())),
            Self::Router(client) => client.put_bundles(&wanted.collect::<Vec<_>>()),
        }
    }

    /// The revision that the batch made, or `None` if another batch came first. A [`Refusal`] that
    /// names conflicting versions is passed on as it is, since the rest can be sent again.
    pub fn apply(&self, batch: Batch) -> Result<Option<u64>> {
        let applied = match self {
            Self::Embedded(runtime, store) => runtime.block_on(api::apply(store, batch)),
            Self::Router(client) => client.apply(&batch),
        };
        applied.map(Some).or_else(|error| {
            let help = match error.downcast_ref::<Refusal>() {
                Some(refusal) if refusal.conflicts.is_empty() => match refusal.code {
                    RefusalCode::StaleRevision => return Ok(None),
                    RefusalCode::VersionConflict => "release the skill under a higher version",
                    RefusalCode::NotOwner => "rename the skill, or retire it in the repository that owns it",
                    _ => "check that the router runs the same version of Skillquay",
                },
                _ => return Err(error),
            };
            Err(Failure::refusal(format!("the registry refused the batch: {error}"), help).into())
        })
    }
}
