//! One change to a registry, the record that it leaves, and the reasons to refuse it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use skillquay_model::config::Limits;

use crate::{Entry, FORMAT, Id, Live, Withdrawals};

/// Applied whole or not at all, and only on top of `base`. Sending it twice is safe.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Batch {
    pub format: u32,
    /// Random. It tells a repeat of this batch from another one that is planned against the same revision.
    pub id: String,
    /// The revision that it was planned against.
    pub base: u64,
    /// The source's commit at that time. A deploy that changes nothing moves it and makes no revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_commit: Option<String>,
    pub source: String,
    pub commit: Option<String>,
    /// Who deploys, for the audit log.
    pub actor: String,
    /// For a rollback, the revision that it restores.
    pub restores: Option<u64>,
    #[serde(deserialize_with = "in_parallel")]
    pub register: Vec<Entry>,
    /// Entries that the registry already holds, and that go live again.
    pub revive: Vec<Id>,
    /// Live entries that leave, those that are replaced included.
    pub remove: Vec<Id>,
    /// These replace the source's limits.
    pub limits: BTreeMap<String, Limits>,
    /// These are merged into the source's withdrawals.
    pub withdrawals: Withdrawals,
}

/// Building the entries' schemas is most of the cost of a large batch.
fn in_parallel<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Entry>, D::Error> {
    let texts = Vec::<Box<RawValue>>::deserialize(deserializer)?;
    let entries: serde_json::Result<_> =
        texts.par_iter().map(|text| serde_json::from_str(text.get())).collect();
    entries.map_err(serde::de::Error::custom)
}

impl Batch {
    pub fn new(source: impl Into<String>, base: u64) -> Self {
        let id = format!("{:032x}", fastrand::u128(..) ^ Timestamp::now().as_nanosecond().unsigned_abs());
        Self { format: FORMAT, id, base, source: source.into(), ..Self::default() }
    }
}

/// One revision in the audit log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub revision: u64,
    pub batch: String,
    pub time: Timestamp,
    pub source: String,
    pub commit: Option<String>,
    pub actor: String,
    /// For a rollback, the revision that it restored.
    pub restores: Option<u64>,
    pub added: Vec<Live>,
    pub removed: Vec<Live>,
    /// The source's limits from this revision on.
    pub limits: BTreeMap<String, Limits>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusalCode {
    /// Another batch came first.
    StaleRevision,
    NotOwner,
    /// The version is registered with other content.
    VersionConflict,
    MissingBundle,
    InvalidBatch,
}

/// Why a request changed nothing. The functions of [`crate::api`] and [`crate::Client`] fail with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: RefusalCode,
    pub message: String,
    /// Every version of the batch that is registered with other content, so that the rest can be sent again.
    #[serde(default)]
    pub conflicts: Vec<Id>,
}

impl RefusalCode {
    pub fn because(self, message: impl Into<String>) -> anyhow::Error {
        Refusal { code: self, message: message.into(), conflicts: Vec::new() }.into()
    }

    pub fn of(error: &anyhow::Error) -> Option<Self> {
        error.downcast_ref::<Refusal>().map(|refusal| refusal.code)
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::StaleRevision | Self::VersionConflict => 409,
            Self::NotOwner => 403,
            Self::MissingBundle | Self::InvalidBatch => 400,
        }
    }
}
