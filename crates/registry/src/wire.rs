//! The paths and bodies of the batch API. A [`crate::Head`] and a [`crate::Batch`] travel as they are.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{Record, RefusalCode};

/// `GET`: the [`crate::Head`].
pub const STATE: &str = "/registry/state";
/// `GET`, with a [`Page`] as the query: the [`History`].
pub const HISTORY: &str = "/registry/history";
/// `POST` a [`Bundles`]: those of them that the registry lacks.
pub const MISSING: &str = "/registry/bundles/missing";
/// `PUT` what [`join_bundles`] makes.
pub const BUNDLES: &str = "/registry/bundles";
/// `POST` a [`crate::Batch`]: [`Applied`].
pub const BATCH: &str = "/registry/batch";

/// The largest body of a request.
pub const MAX_BODY_BYTES: usize = 512 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Bundles {
    pub bundles: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Applied {
    pub revision: u64,
}

#[derive(Debug, Deserialize)]
pub struct Page {
    /// The newest revision to list; by default the live one.
    pub from: Option<u64>,
    pub limit: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct History {
    pub revisions: Vec<Record>,
}

/// Puts each encoded bundle after its length, as eight big-endian bytes.
pub fn join_bundles(bundles: &[Vec<u8>]) -> Vec<u8> {
    let mut body = Vec::with_capacity(bundles.iter().map(|bundle| bundle.len() + 8).sum());
    for bundle in bundles {
        body.extend((bundle.len() as u64).to_be_bytes());
        body.extend_from_slice(bundle);
    }
    body
}

pub fn split_bundles(mut body: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut bundles = Vec::new();
    while !body.is_empty() {
        let next = body.split_first_chunk().and_then(|(length, rest)| {
            rest.split_at_checked(
                usize::try_from(u64::from_be_bytes(*length)).ok().filter(|length| *length > 0)?,
            )
        });
        let (bundle, rest) =
            next.ok_or_else(|| RefusalCode::InvalidBatch.because("a bundle is cut short"))?;
        bundles.push(bundle.to_vec());
        body = rest;
    }
    Ok(bundles)
}
