//! One revision in full: what a router serves.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, PoisonError};

use anyhow::{Context, Result};
use skillquay_model::config::Limits;

use crate::{Entry, Live, Store};

#[derive(Debug, Clone, Default)]
pub struct State {
    pub revision: u64,
    /// Sorted by name, then by version, oldest first. A name has one entry for each live major version.
    pub entries: Vec<Arc<Entry>>,
    /// By skill, with `*` already applied. A skill with no limits is absent.
    pub limits: BTreeMap<String, Limits>,
}

impl Store {
    /// The live revision. An entry that `previous` holds is not read again, and keeps its `Arc`.
    pub async fn state(&self, previous: &State) -> Result<State> {
        let head = self.head().await?;
        let written = std::mem::take(&mut *self.just_written.lock().unwrap_or_else(PoisonError::into_inner));
        let known: HashMap<_, _> = written
            .iter()
            .chain(&previous.entries)
            .map(|entry| ((&entry.spec.name, &entry.version, &entry.digest, &entry.source), entry))
            .collect();
        let mut state = State { revision: head.revision, ..State::default() };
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
        state.entries.sort_by(|a, b| (&a.spec.name, &a.version).cmp(&(&b.spec.name, &b.version)));
        Ok(state)
    }
}
