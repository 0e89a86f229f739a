//! Versions that a rollback took out of use. Both git and the registry keep a copy.

use std::collections::BTreeMap;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{Id, Live};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withdrawal {
    /// Later versions with this content are withdrawn too. It is `None` where the content was not at fault.
    pub digest: Option<String>,
    /// Whether a later rollback brought the version back.
    pub lifted: bool,
    /// Rises with each change, so that the newer of two copies is known.
    pub serial: u64,
}

/// By skill, then by version.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Withdrawals(BTreeMap<String, BTreeMap<Version, Withdrawal>>);

impl Withdrawals {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this version, or its content under an earlier version, is withdrawn.
    pub fn covers(&self, live: &Live) -> bool {
        let Some(versions) = self.0.get(&live.name) else { return false };
        if let Some(own) = versions.get(&live.version) {
            return !own.lifted;
        }
        let mut earlier = versions.range(..&live.version);
        earlier.any(|(_, earlier)| !earlier.lifted && earlier.digest.as_ref() == Some(&live.digest))
    }

    pub fn withdraw(&mut self, id: Id, digest: Option<String>) {
        self.set(id, digest, false);
    }

    /// Lets a version go live again, if it was withdrawn.
    pub fn lift(&mut self, live: &Live) {
        if self.covers(live) {
            self.set(live.id(), None, true);
        }
    }

    fn set(&mut self, id: Id, digest: Option<String>, lifted: bool) {
        let versions = self.0.entry(id.name).or_default();
        let serial = versions.get(&id.version).map_or(1, |before| before.serial.saturating_add(1));
        versions.insert(id.version, Withdrawal { digest, lifted, serial });
    }

    /// Takes the newer record of each version. The order of merging makes no difference.
    pub fn merge(&mut self, other: &Self) {
        let rank = |record: &Withdrawal| (record.serial, !record.lifted, record.digest.clone());
        for (name, versions) in &other.0 {
            let own = self.0.entry(name.clone()).or_default();
            for (version, record) in versions {
                if own.get(version).is_none_or(|own| rank(own) < rank(record)) {
                    own.insert(version.clone(), record.clone());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(patch: u64, digest: &str) -> Live {
        Live { name: "weather".into(), version: Version::new(1, 0, patch), digest: digest.into() }
    }

    #[test]
    fn bad_content_stays_out_under_later_versions_only() {
        let mut withdrawals = Withdrawals::default();
        withdrawals.withdraw(live(2, "bad").id(), Some("bad".into()));
        assert!(withdrawals.covers(&live(2, "other")));
        assert!(withdrawals.covers(&live(3, "bad")));
        assert!(!withdrawals.covers(&live(3, "mended")));
        assert!(!withdrawals.covers(&live(0, "bad")));
    }

    #[test]
    fn a_stale_copy_does_not_undo_a_lift() {
        let mut stale = Withdrawals::default();
        stale.withdraw(live(1, "a").id(), Some("a".into()));
        let mut fresh = stale.clone();
        fresh.lift(&live(1, "a"));
        fresh.merge(&stale);
        stale.merge(&fresh);
        assert_eq!(stale, fresh);
        assert!(!fresh.covers(&live(1, "a")));
    }
}
