//! The one document of a store that changes: what is live, and whose it is.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use skillquay_model::config::Limits;

use crate::{Live, Withdrawals};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// 0 for an empty registry.
    pub revision: u64,
    pub sources: BTreeMap<String, Source>,
}

/// What one repository has deployed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// The commit that was last deployed. A rollback leaves it alone.
    pub commit: Option<String>,
    /// Sorted by name, then by version.
    pub live: Vec<Live>,
    /// By skill; `*` for all of this source's skills.
    pub limits: BTreeMap<String, Limits>,
    pub withdrawals: Withdrawals,
}

impl Head {
    /// The owner of each live skill that does not belong to `source`.
    pub fn owners_other_than(&self, source: &str) -> HashMap<&str, &str> {
        let others = self.sources.iter().filter(|(name, _)| *name != source);
        others
            .flat_map(|(owner, other)| other.live.iter().map(|live| (live.name.as_str(), owner.as_str())))
            .collect()
    }
}

impl Source {
    /// A skill's own limits, with those of `*` for each one that it leaves out.
    pub fn limits_of(&self, name: &str) -> Limits {
        let given = |name| self.limits.get(name).cloned().unwrap_or_default();
        let (own, all) = (given(name), given("*"));
        Limits {
            rate: own.rate.or(all.rate),
            breaker: own.breaker.or(all.breaker),
            fallback: own.fallback.or(all.fallback).filter(|fallback| fallback != name),
        }
    }
}
