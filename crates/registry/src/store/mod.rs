//! One interface over SQLite and Redis. Each is a set of key-value tables with one conditional write.

mod redis;
mod sqlite;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ::redis::aio::ConnectionManager;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use skillquay_model::{Failure, STATE_DIR, sha256_hex, text};

pub use self::redis::REDIS_PREFIX;
use self::redis::Redis;
use self::sqlite::Sqlite;
use crate::{Bundle, Entry, FORMAT, Head, Id, Record};

/// Holds the keys `format`, `head`, `revision` and `batch`, the id of the batch that made that revision.
const META: &str = "meta";
const ENTRIES: &str = "entries";
const BUNDLES: &str = "bundles";
const LOG: &str = "log";

type Rows = Vec<(String, Vec<u8>)>;

/// Tells one revision from another, even if a store that was lost has counted up to the same number again.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stamp(Vec<Option<Vec<u8>>>);

/// Clones share their connections.
#[derive(Clone)]
pub struct Store {
    backend: Backend,
    /// The entries of the last batch, kept so that a router need not read back what it has just written.
    pub(crate) just_written: Arc<Mutex<Vec<Arc<Entry>>>>,
}

#[derive(Clone)]
enum Backend {
    Sqlite(Sqlite),
    Redis(Box<Redis>),
}

/// Calls the method of the same name on whichever backend the store has.
macro_rules! forward {
    ($store:expr, $method:ident($($argument:expr),*)) => {
        match &$store.backend {
            Backend::Sqlite(backend) => backend.$method($($argument),*).await,
            Backend::Redis(backend) => backend.$method($($argument),*).await,
        }
    };
}

/// The SQLite file of an environment that has no `router`. Call `state_dir` before opening it.
pub fn embedded_store_path(root: &Path, environment: &str) -> PathBuf {
    root.join(STATE_DIR).join(format!("{}.sqlite", text::slug(environment)))
}

impl Store {
    /// Takes `redis://`, `rediss://`, `valkey://`, `valkeys://`, `sqlite:PATH` or a plain path.
    pub async fn open(url: &str) -> Result<Self> {
        if let Some(path) = url.strip_prefix("sqlite://").or_else(|| url.strip_prefix("sqlite:")) {
            return Self::sqlite(Path::new(path)).await;
        }
        match url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
            None => Self::sqlite(Path::new(url)).await,
            Some("redis" | "rediss" | "valkey" | "valkeys" | "redis+unix" | "valkey+unix") => {
                Self::with_known_format(Backend::Redis(Box::new(Redis::open(url).await?))).await
            }
            Some(_) => {
                let help = "use `redis://HOST`, `rediss://HOST`, `valkey://HOST` or `sqlite:PATH`";
                Err(Failure::new("the store's URL has an unknown scheme", help).into())
            }
        }
    }

    /// Opens a SQLite store, making the file and its folder if need be.
    pub async fn sqlite(path: &Path) -> Result<Self> {
        Self::with_known_format(Backend::Sqlite(Sqlite::open(path).await?)).await
    }

    async fn with_known_format(backend: Backend) -> Result<Self> {
        let store = Self { backend, just_written: Arc::default() };
        if store.number("format").await? > u64::from(FORMAT) {
            return Err(Failure::new("a newer Skillquay wrote this store", "upgrade Skillquay").into());
        }
        Ok(store)
    }

    /// Under Redis, a connection that no bundle holds up. Start each key with [`REDIS_PREFIX`].
    pub fn redis(&self) -> Option<ConnectionManager> {
        match &self.backend {
            Backend::Sqlite(_) => None,
            Backend::Redis(redis) => Some(redis.quick.clone()),
        }
    }

    /// One small read, cheap enough to poll.
    pub async fn stamp(&self) -> Result<Stamp> {
        forward!(self, get(META, vec!["revision".to_owned(), "batch".to_owned()])).map(Stamp)
    }

    pub async fn revision(&self) -> Result<u64> {
        self.number("revision").await
    }

    pub async fn head(&self) -> Result<Head> {
        Ok(self.head_as_stored().await?.0)
    }

    /// The head, and the bytes that [`Self::commit`] must find unchanged. The revision would not do,
    /// since some batches make none.
    pub(crate) async fn head_as_stored(&self) -> Result<(Head, Vec<u8>)> {
        let Some(bytes) = self.one(META, "head").await? else { return Ok(Default::default()) };
        let parse = move || serde_json::from_slice(&bytes).map(|head| (head, bytes));
        tokio::task::spawn_blocking(parse).await?.context("the store's `head` is damaged")
    }

    /// Each entry that was ever registered stays readable, live or not.
    pub async fn entries(&self, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Option<Entry>>> {
        self.documents(ENTRIES, ids.into_iter().map(|id| id.to_string()).collect()).await
    }

    pub(crate) async fn records(&self, revisions: impl Iterator<Item = u64>) -> Result<Vec<Record>> {
        let records = self.documents(LOG, revisions.map(|revision| revision.to_string()).collect()).await?;
        Ok(records.into_iter().flatten().collect())
    }

    /// The bundle whose encoding has this SHA-256.
    pub async fn bundle(&self, id: &str) -> Result<Bundle> {
        let bytes =
            self.one(BUNDLES, id).await?.with_context(|| format!("the store has no bundle `{id}`"))?;
        ensure!(sha256_hex(&bytes) == id, "the store's copy of the bundle `{id}` is damaged");
        tokio::task::spawn_blocking(move || Bundle::decode(&bytes)).await?
    }

    pub(crate) async fn has_bundles(&self, ids: Vec<String>) -> Result<Vec<bool>> {
        forward!(self, has(BUNDLES, ids))
    }

    pub(crate) async fn put_bundles(&self, bundles: Rows) -> Result<()> {
        forward!(self, put(BUNDLES, bundles))
    }

    /// Writes everything at once if the store still has `expected_head`, and says whether it had.
    pub(crate) async fn commit(
        &self,
        expected_head: Vec<u8>,
        head: &Head,
        record: Option<&Record>,
        entries: Vec<Entry>,
    ) -> Result<bool> {
        let mut meta = vec![
            ("format".to_owned(), FORMAT.to_string().into_bytes()),
            ("head".to_owned(), serde_json::to_vec(head)?),
            ("revision".to_owned(), head.revision.to_string().into_bytes()),
        ];
        meta.extend(record.map(|record| ("batch".to_owned(), record.batch.clone().into_bytes())));
        let log =
            record.into_iter().map(|record| Ok((record.revision.to_string(), serde_json::to_vec(record)?)));
        let rows = entries.par_iter().map(|entry| Ok((entry.id().to_string(), serde_json::to_vec(entry)?)));
        let writes =
            vec![(ENTRIES, rows.collect::<Result<_>>()?), (LOG, log.collect::<Result<_>>()?), (META, meta)];
        let is_written = forward!(self, commit(expected_head, writes))?;
        if is_written {
            *self.just_written.lock().unwrap_or_else(PoisonError::into_inner) =
                entries.into_iter().map(Arc::new).collect();
        }
        Ok(is_written)
    }

    /// Sets a value outside any revision. A namespace is meant for a few small values, such as caller keys.
    pub async fn set_value(&self, namespace: &str, key: &str, value: Vec<u8>) -> Result<()> {
        forward!(self, put(&values_table(namespace), vec![(key.to_owned(), value)]))
    }

    pub async fn value(&self, namespace: &str, key: &str) -> Result<Option<Vec<u8>>> {
        self.one(&values_table(namespace), key).await
    }

    /// Every key of a namespace with its value, sorted by key.
    pub async fn values(&self, namespace: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let mut rows = forward!(self, list(&values_table(namespace)))?;
        rows.sort();
        Ok(rows)
    }

    /// Says whether there was such a value.
    pub async fn remove_value(&self, namespace: &str, key: &str) -> Result<bool> {
        forward!(self, remove(&values_table(namespace), key))
    }

    async fn one(&self, table: &str, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(forward!(self, get(table, vec![key.to_owned()]))?.pop().flatten())
    }

    async fn number(&self, key: &str) -> Result<u64> {
        let Some(digits) = self.one(META, key).await? else { return Ok(0) };
        serde_json::from_slice(&digits).with_context(|| format!("the store's `{key}` is not a number"))
    }

    async fn documents<T>(&self, table: &'static str, keys: Vec<String>) -> Result<Vec<Option<T>>>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let values = forward!(self, get(table, keys))?;
        let parse = |bytes: Option<Vec<u8>>| bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        let parsed: serde_json::Result<_> =
            tokio::task::spawn_blocking(move || values.into_par_iter().map(parse).collect()).await?;
        parsed.with_context(|| format!("the store's table `{table}` is damaged"))
    }
}

fn values_table(namespace: &str) -> String {
    format!("values:{namespace}")
}
