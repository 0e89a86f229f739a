//! What stands between a valid call and its skill: limits, replays and confirmations.

mod breaker;
mod bucket;
mod confirmation;
mod idempotency;
mod records;

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use sha2::{Digest, Sha256};

pub(crate) use self::breaker::Circuit;
pub(crate) use self::bucket::Bucket;
pub(crate) use self::confirmation::Confirmations;
pub(crate) use self::idempotency::Replays;
pub(crate) use self::records::Redis;

pub(crate) type Hash = [u8; 32];

/// Hashes a list of parts so that no other list gives the same bytes.
pub(crate) fn hash(parts: &[&[u8]]) -> Hash {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// Identifies an input, whatever its spacing and the order of its keys.
pub(crate) fn fingerprint(input: &Value) -> Hash {
    let mut sorted = input.clone();
    sorted.sort_all_objects();
    hash(&[sorted.to_string().as_bytes()])
}

/// A panic in one call must not make every later call panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
