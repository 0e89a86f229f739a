//! One revision in full: what a router serves.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, PoisonError};

use anyhow::{Context, Result};
use skillquay_model::config::Limits;

use crate::{Entry, Head, Live, Stamp, Store};

#[derive(Debug, Clone, Default)]
pub struct State {
    pub revision: u64,
    pub stamp: Stamp,
    /// Sorted by name, then by version, oldest first. A name has one entry for each live major version.
    pub entries: Vec<Arc<Entry>>,
    /// By skill, with `*` already applied. A skill with no limits is absent.
    pub limits: BTreeMap<String, Limits>,
    /// The sources that the store has lost. Their entries are those of an earlier state.
    pub lost: BTreeSet<String>,
}

impl State {
    /// No batch removes a source, so one that is missing was lost. Its skills stay until it deploys again.
    fn keep_lost(&mut self, previous: &Self, head: &Head) {
        let lost = previous.entries.iter().filter(|entry| !head.sources.contains_key(&entry.source));
        let taken: HashSet<_> =
            head.sources.values().flat_map(|source| &source.live).map(|live| &live.name).collect();
        for entry in lost.filter(|entry| !taken.contains(&entry.spec.name)) {
            self.lost.insert(entry.source.clone());
            self.entries.push(Arc::clone(entry));
            let limits = previous.limits.get(&entry.spec.name);
            self.limits.extend(limits.map(|limits| (entry.spec.name.clone(), limits.clone())));
        }
    }
}

impl Store {
    /// The live revision. An entry that `previous` holds is not read again, and keeps its `Arc`.
    pub async fn state(&self, previous: &State) -> Result<State> {
        // In this order, a batch that comes between the two reads is noticed by the next poll.
        let (stamp, head) = (self.stamp().await?, self.head().await?);
        let written = std::mem::take(&mut *self.just_written.lock().unwrap_or_else(PoisonError::into_inner));
        // What was lost and is registered anew may name another bundle.
        let trusted = previous.entries.iter().filter(|entry| !previous.lost.contains(&entry.source));
        let known: HashMap<_, _> = written
            .iter()
            .chain(trusted)
            .map(|entry| ((&entry.spec.name, &entry.version, &entry.digest, &entry.source), entry))
            .collect();
        let mut state = State { revision: head.revision, stamp, ..State::default() };
        let mut unread: Vec<(&String, &Live)> = Vec::new();
        for (owner, source) in &head.sources {
            for live in &source.live {
                match known.get(&(&live.name, &live.version, &live.digest, owner)) {
                    Some(entry) => state.entries.push(Arc::clone(entry)),
                    None => unread.push((owner, live)),
                }
                let limits = source.limits_of(&live.name);
                if limits != Limits::default() {
                    state.limits.insert(live.name.clone(), limits);
                }
            }
        }
        let read = self.entries(unread.iter().map(|(_, live)| live.id())).await?;
        for ((owner, live), entry) in unread.into_iter().zip(read) {
            let entry = entry.with_context(|| format!("the store has lost the entry `{}`", live.id()))?;
            state.entries.push(Arc::new(Entry { source: owner.clone(), ..entry }));
        }
        state.keep_lost(previous, &head);
        state.entries.sort_by(|a, b| (&a.spec.name, &a.version).cmp(&(&b.spec.name, &b.version)));
        Ok(state)
    }
}
