//! The batch API, above any store. A request that breaks a rule fails with a [`crate::Refusal`].

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use skillquay_model::{sha256_hex, version};

use crate::RefusalCode::{InvalidBatch, MissingBundle, NotOwner, StaleRevision, VersionConflict};
use crate::{Batch, Entry, FORMAT, Head, Id, Live, Record, Refusal, Store};

/// The most records that one call of [`history`] returns.
pub const MAX_HISTORY_PAGE: u64 = 100;

/// Those of `ids` that the store has no bundle for.
pub async fn missing_bundles(store: &Store, ids: Vec<String>) -> Result<Vec<String>> {
    let present = store.has_bundles(ids.clone()).await?;
    Ok(ids.into_iter().zip(present).filter_map(|(id, present)| (!present).then_some(id)).collect())
}

/// Stores each encoded bundle under its SHA-256. Nothing is live until a batch names it.
pub async fn put_bundles(store: &Store, bundles: Vec<Vec<u8>>) -> Result<()> {
    let hash = move || bundles.into_par_iter().map(|bytes| (sha256_hex(&bytes), bytes)).collect();
    store.put_bundles(tokio::task::spawn_blocking(hash).await?).await
}

/// The audit log from the revision `from` back, newest first.
pub async fn history(store: &Store, from: u64, limit: u64) -> Result<Vec<Record>> {
    let newest = from.min(store.revision().await?);
    let oldest = newest.saturating_sub(limit.min(MAX_HISTORY_PAGE)) + 1;
    store.records((oldest..=newest).rev()).await
}

/// Applies a batch and returns the revision that it made. One that changes no entry and no limit
/// makes no revision: it only notes the commit and the withdrawals.
pub async fn apply(store: &Store, mut batch: Batch) -> Result<u64> {
    if batch.format != FORMAT {
        let message = format!("the batch has format {}, but this registry takes {FORMAT}", batch.format);
        return Err(InvalidBatch.because(message));
    }
    if batch.id.is_empty() || batch.source.is_empty() {
        return Err(InvalidBatch.because("a batch needs an `id` and a `source`"));
    }
    let (mut head, stored) = store.head_as_stored().await?;
    let commit = head.sources.get(&batch.source).and_then(|source| source.commit.as_ref());
    let is_overtaken = batch.base_commit.is_some()
        && commit != batch.base_commit.as_ref()
        && commit != batch.commit.as_ref();
    if head.revision != batch.base || is_overtaken {
        return repeated(store, &batch).await;
    }
    check_ownership(&head, &batch)?;
    let (added, unstored) = resolve(store, &mut batch).await?;

    let source = head.sources.entry(batch.source.clone()).or_default();
    let removed = replace(&mut source.live, &batch.remove, &added)?;
    let makes_revision = !added.is_empty() || !removed.is_empty() || source.limits != batch.limits;
    source.commit.clone_from(&batch.commit);
    source.limits.clone_from(&batch.limits);
    source.withdrawals.merge(&batch.withdrawals);
    let record = makes_revision.then(|| Record {
        revision: batch.base + 1,
        batch: batch.id.clone(),
        time: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
        source: batch.source.clone(),
        commit: batch.commit.clone(),
        actor: batch.actor.clone(),
        restores: batch.restores,
        added,
        removed,
        limits: batch.limits.clone(),
    });
    head.revision += u64::from(makes_revision);
    if store.commit(stored, &head, record.as_ref(), unstored).await? {
        return Ok(head.revision);
    }
    repeated(store, &batch).await
}

/// The store has moved on. If this very batch moved it, then only the reply was lost.
async fn repeated(store: &Store, batch: &Batch) -> Result<u64> {
    match store.records(batch.base.checked_add(1).into_iter()).await?.first() {
        Some(record) if record.batch == batch.id => Ok(record.revision),
        _ => {
            Err(StaleRevision
                .because(format!("the registry has changed since revision {} was read", batch.base)))
        }
    }
}

fn check_ownership(head: &Head, batch: &Batch) -> Result<()> {
    let owners = head.owners_other_than(&batch.source);
    let registered = batch.register.iter().map(|entry| &entry.spec.name);
    let mut names = registered.chain(batch.revive.iter().chain(&batch.remove).map(|id| &id.name));
    match names.find_map(|name| owners.get_key_value(name.as_str())) {
        Some((name, owner)) => Err(NotOwner.because(format!("`{name}` belongs to the source `{owner}`"))),
        None => Ok(()),
    }
}

/// What the batch makes live, and those of its entries that the store does not hold yet.
async fn resolve(store: &Store, batch: &mut Batch) -> Result<(Vec<Live>, Vec<Entry>)> {
    let mut added = Vec::new();
    for (id, stored) in batch.revive.iter().zip(store.entries(batch.revive.clone()).await?) {
        let stored = stored.ok_or_else(|| InvalidBatch.because(format!("`{id}` was never registered")))?;
        added.push(Live::from(&stored));
    }
    let ids: Vec<_> = batch.register.iter().map(Entry::id).collect();
    let (mut unstored, mut conflicts) = (Vec::new(), Vec::new());
    for (entry, stored) in std::mem::take(&mut batch.register).into_iter().zip(store.entries(ids).await?) {
        if entry.spec.name.is_empty() {
            return Err(InvalidBatch.because("an entry has no name"));
        }
        added.push(Live::from(&entry));
        match stored {
            None => unstored.push(Entry { source: batch.source.clone(), ..entry }),
            Some(stored) if stored.digest == entry.digest => {}
            Some(_) => conflicts.push(entry.id()),
        }
    }
    if let Some(first) = conflicts.first() {
        let message = format!("`{first}` is already registered with other content");
        return Err(Refusal { code: VersionConflict, message, conflicts }.into());
    }
    let bundles = unstored.iter().map(|entry| entry.bundle.clone()).collect();
    if let Some(index) = store.has_bundles(bundles).await?.iter().position(|present| !present) {
        return Err(
            MissingBundle.because(format!("the bundle of `{}` was not uploaded", unstored[index].id()))
        );
    }
    added.sort();
    Ok((added, unstored))
}

/// Edits a source's live entries, and returns those that left.
fn replace(live: &mut Vec<Live>, remove: &[Id], added: &[Live]) -> Result<Vec<Live>> {
    let mut leaving: BTreeSet<_> = remove.iter().collect();
    let removed = live.extract_if(.., |live| !leaving.is_empty() && leaving.remove(&live.id())).collect();
    if let Some(id) = leaving.first() {
        return Err(InvalidBatch.because(format!("`{id}` is not live, so it cannot be removed")));
    }
    live.extend_from_slice(added);
    live.sort();
    let mut seen = HashSet::with_capacity(live.len());
    match live.iter().find(|live| !seen.insert((&live.name, version::series(&live.version)))) {
        Some(Live { name, version, .. }) => {
            let series = version::series(version);
            Err(InvalidBatch.because(format!("two versions of `{name}@{series}` would be live")))
        }
        None => Ok(removed),
    }
}

#[cfg(test)]
mod tests;
