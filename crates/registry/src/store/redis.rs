//! The store that several routers share, in Redis or Valkey. Each table is one hash.

use std::time::Duration;

use anyhow::{Context, Result};
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{FromRedisValue, Script, cmd, pipe};
use skillquay_model::Failure;

use super::{META, Rows};

/// Starts every key. The braces put all keys in one slot, where a proxy shards by key.
pub const REDIS_PREFIX: &str = "{skillquay}:";

const FAILED: &str = "the Redis store failed";
/// Commands are kept this short so that other clients get their turn between them.
const KEYS_PER_COMMAND: usize = 1000;

#[derive(Clone)]
pub(super) struct Redis {
    bulk: ConnectionManager,
    pub quick: ConnectionManager,
}

impl Redis {
    pub async fn open(url: &str) -> Result<Self> {
        crate::http::install_crypto();
        // The URL may hold a password, so no message repeats it.
        let client = redis::Client::open(url).map_err(|_| {
            Failure::new("the store's URL is not valid", "write it as `redis://[:PASSWORD@]HOST[:PORT][/DB]`")
        })?;
        let connect = async |seconds| {
            let config = ConnectionManagerConfig::new()
                .set_number_of_retries(2)
                .set_max_delay(Duration::from_millis(500))
                .set_connection_timeout(Some(Duration::from_secs(5)))
                .set_response_timeout(Some(Duration::from_secs(seconds)));
            ConnectionManager::new_with_config(client.clone(), config).await.map_err(|error| {
                let address = client.get_connection_info().addr();
                let help = "check that it is running, and the address and password in the store's URL";
                Failure::new(format!("cannot connect to Redis at `{address}`: {error}"), help)
            })
        };
        Ok(Self { bulk: connect(30).await?, quick: connect(2).await? })
    }

    pub async fn get(&self, table: &str, keys: Vec<String>) -> Result<Vec<Option<Vec<u8>>>> {
        let mut values = Vec::with_capacity(keys.len());
        for chunk in keys.chunks(KEYS_PER_COMMAND) {
            let read: Vec<Option<Vec<u8>>> = self.query(cmd("HMGET").arg(hash(table)).arg(chunk)).await?;
            values.extend(read);
        }
        Ok(values)
    }

    pub async fn has(&self, table: &str, keys: Vec<String>) -> Result<Vec<bool>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let (mut pipeline, hash) = (pipe(), hash(table));
        for key in &keys {
            pipeline.cmd("HEXISTS").arg(&hash).arg(key);
        }
        pipeline.query_async(&mut self.bulk.clone()).await.context(FAILED)
    }

    pub async fn list(&self, table: &str) -> Result<Rows> {
        let rows: std::collections::HashMap<String, Vec<u8>> =
            self.query(cmd("HGETALL").arg(hash(table))).await?;
        Ok(rows.into_iter().collect())
    }

    pub async fn put(&self, table: &str, rows: Rows) -> Result<()> {
        for chunk in rows.chunks(KEYS_PER_COMMAND) {
            self.query::<()>(cmd("HSET").arg(hash(table)).arg(chunk)).await?;
        }
        Ok(())
    }

    pub async fn remove(&self, table: &str, key: &str) -> Result<bool> {
        self.query(cmd("HDEL").arg(hash(table)).arg(key)).await
    }

    pub async fn commit(&self, expected_head: Vec<u8>, writes: Vec<(&'static str, Rows)>) -> Result<bool> {
        let script = Script::new(include_str!("commit.lua"));
        let mut connection = self.bulk.clone();
        // Loading the script first saves sending a large batch twice.
        script.load_async(&mut connection).await.context(FAILED)?;
        let mut call = script.key(hash(META));
        call.arg(expected_head);
        for (table, rows) in writes {
            call.key(hash(table)).arg(rows.len()).arg(rows);
        }
        call.invoke_async(&mut connection).await.context(FAILED)
    }

    async fn query<T: FromRedisValue>(&self, command: &redis::Cmd) -> Result<T> {
        command.query_async(&mut self.bulk.clone()).await.context(FAILED)
    }
}

fn hash(table: &str) -> String {
    format!("{REDIS_PREFIX}{table}")
}
