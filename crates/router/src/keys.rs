//! Caller keys. The store holds only the SHA-256 of each, which is enough for 192 random bits.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use skillquay_model::{Failure, sha256_hex};
use skillquay_registry::Store;

pub use crate::access::Grant;
use crate::access::{ADMIN, Caller, new_token};
use crate::control::Hash;

/// The number is the version of the format.
const NAMESPACE: &str = "keys:1";
/// Routers leave this namespace and key in Redis. Where it is gone, the keys were lost and not revoked.
const MARK: (&str, &str) = ("router:1", "seen");

/// Each key's holder, by the SHA-256 of the key.
pub(crate) type Callers = HashMap<Hash, Arc<Caller>>;

#[derive(Serialize, Deserialize)]
struct Stored {
    sha256: String,
    #[serde(flatten)]
    grant: Grant,
}

#[derive(Debug, Serialize)]
pub struct Key {
    pub name: String,
    #[serde(flatten)]
    pub grant: Grant,
}

/// Returns the key itself, which cannot be read again.
pub async fn create(store: &Store, name: &str, grant: Grant) -> Result<String> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-@".contains(&byte));
    if !is_plain || !(1..=64).contains(&name.len()) || name.eq_ignore_ascii_case(ADMIN) {
        let help = format!("use up to 64 letters, digits, `_`, `.`, `-` and `@`; `{ADMIN}` is reserved");
        return Err(Failure::new(format!("`{name}` cannot name a key"), help).into());
    }
    if store.value(NAMESPACE, name).await?.is_some() {
        let help = format!("choose another name, or first run `skillquay keys revoke {name}`");
        return Err(Failure::refusal(format!("there is already a key `{name}`"), help).into());
    }
    let token = new_token("key");
    let stored = Stored { sha256: sha256_hex(token.as_bytes()), grant };
    store.set_value(NAMESPACE, name, serde_json::to_vec(&stored)?).await?;
    Ok(token)
}

pub async fn list(store: &Store) -> Result<Vec<Key>> {
    Ok(read(store).await?.into_iter().map(|(name, stored)| Key { name, grant: stored.grant }).collect())
}

pub async fn revoke(store: &Store, name: &str) -> Result<()> {
    if store.remove_value(NAMESPACE, name).await? {
        return Ok(());
    }
    Err(Failure::new(format!("there is no key `{name}`"), "`skillquay keys list` shows the names").into())
}

/// The keys that the store holds. If it was emptied, those that were `known` are first written back.
pub(crate) async fn callers(store: &Store, known: &Callers) -> Result<Callers> {
    // The mark is read last, so that a loss between the two reads is not taken for a revocation.
    let mut stored = read(store).await?;
    if store.redis().is_some() && store.value(MARK.0, MARK.1).await?.is_none() {
        restore(store, known).await?;
        stored = read(store).await?;
    }
    let mut callers = HashMap::new();
    for (name, Stored { sha256, grant }) in stored {
        let mut hash = Hash::default();
        hex::decode_to_slice(&sha256, &mut hash).with_context(|| damaged(&name))?;
        callers.insert(hash, Arc::new(Caller { name, id: sha256, grant: Some(grant) }));
    }
    Ok(callers)
}

async fn restore(store: &Store, known: &Callers) -> Result<()> {
    for caller in known.values() {
        if let Some(grant) = caller.grant.clone()
            && store.value(NAMESPACE, &caller.name).await?.is_none()
        {
            let stored = Stored { sha256: caller.id.clone(), grant };
            store.set_value(NAMESPACE, &caller.name, serde_json::to_vec(&stored)?).await?;
            tracing::warn!(key = caller.name, "the store had lost a caller key, so it was written back");
        }
    }
    store.set_value(MARK.0, MARK.1, Vec::new()).await
}

async fn read(store: &Store) -> Result<Vec<(String, Stored)>> {
    let parse = |(name, bytes): (String, Vec<u8>)| {
        let stored = serde_json::from_slice(&bytes).with_context(|| damaged(&name))?;
        Ok((name, stored))
    };
    store.values(NAMESPACE).await?.into_iter().map(parse).collect()
}

fn damaged(name: &str) -> String {
    format!("the store's record of the key `{name}` is damaged")
}
