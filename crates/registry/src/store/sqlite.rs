//! The store of one machine. Several processes may share its file.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::{META, Rows};

const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const SETUP: &str = "PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS items (
        space TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (space, key)
    );";
const SELECT: &str = "SELECT value FROM items WHERE space = ?1 AND key = ?2";

type Shared = Arc<Mutex<Connection>>;

/// Reads have a connection of their own, so that they never wait for a batch.
#[derive(Clone)]
pub(super) struct Sqlite {
    reader: Shared,
    writer: Shared,
}

impl Sqlite {
    pub async fn open(path: &Path) -> Result<Self> {
        let owned = std::path::absolute(path).context("the store's path is empty")?;
        let opened = tokio::task::spawn_blocking(move || -> Result<Self> {
            owned.parent().map(std::fs::create_dir_all).transpose()?;
            Ok(Self { writer: connect(&owned)?, reader: connect(&owned)? })
        });
        opened.await?.with_context(|| format!("cannot open the store `{}`", path.display()))
    }

    pub async fn get(&self, table: &str, keys: Vec<String>) -> Result<Vec<Option<Vec<u8>>>> {
        let table = table.to_owned();
        with(&self.reader, move |connection| {
            let transaction = connection.transaction()?;
            let mut select = transaction.prepare_cached(SELECT)?;
            keys.iter().map(|key| select.query_row([&table, key], |row| row.get(0)).optional()).collect()
        })
        .await
    }

    pub async fn has(&self, table: &'static str, keys: Vec<String>) -> Result<Vec<bool>> {
        with(&self.reader, move |connection| {
            let transaction = connection.transaction()?;
            let mut select =
                transaction.prepare_cached("SELECT 1 FROM items WHERE space = ?1 AND key = ?2")?;
            keys.iter().map(|key| select.exists([table, key])).collect()
        })
        .await
    }

    pub async fn list(&self, table: &str) -> Result<Rows> {
        let table = table.to_owned();
        with(&self.reader, move |connection| {
            let mut select = connection.prepare_cached("SELECT key, value FROM items WHERE space = ?1")?;
            select.query_map([table], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })
        .await
    }

    pub async fn put(&self, table: &str, rows: Rows) -> Result<()> {
        let table = table.to_owned();
        with(&self.writer, move |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            insert(&transaction, &table, &rows)?;
            transaction.commit()
        })
        .await
    }

    pub async fn remove(&self, table: &str, key: &str) -> Result<bool> {
        let place = [table.to_owned(), key.to_owned()];
        with(&self.writer, move |connection| {
            Ok(connection.execute("DELETE FROM items WHERE space = ?1 AND key = ?2", place)? > 0)
        })
        .await
    }

    pub async fn commit(&self, expected_head: Vec<u8>, writes: Vec<(&'static str, Rows)>) -> Result<bool> {
        with(&self.writer, move |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let head: Option<Vec<u8>> =
                transaction.query_row(SELECT, [META, "head"], |row| row.get(0)).optional()?;
            if head.unwrap_or_default() != expected_head {
                return Ok(false);
            }
            for (table, rows) in &writes {
                insert(&transaction, table, rows)?;
            }
            transaction.commit().map(|()| true)
        })
        .await
    }
}

fn connect(path: &Path) -> Result<Shared> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let started = Instant::now();
    // SQLite does not wait for the lock that it needs to switch a new file to its write-ahead log.
    while let Err(error) = connection.execute_batch(SETUP) {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || started.elapsed() > BUSY_TIMEOUT {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(Arc::new(Mutex::new(connection)))
}

fn insert(connection: &Connection, table: &str, rows: &Rows) -> rusqlite::Result<()> {
    let mut insert = connection.prepare_cached("INSERT OR REPLACE INTO items VALUES (?1, ?2, ?3)")?;
    rows.iter().try_for_each(|(key, value)| insert.execute(params![table, key, value]).map(drop))
}

async fn with<T: Send + 'static>(
    connection: &Shared,
    work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
) -> Result<T> {
    let connection = Arc::clone(connection);
    let locked = move || work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner));
    tokio::task::spawn_blocking(locked).await?.context("the SQLite store failed")
}
