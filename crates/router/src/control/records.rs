//! Short-lived records: in bounded memory for one router, or in Redis for several.

use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use redis::aio::ConnectionManager;
use redis::{FromRedisValue, Script, ScriptInvocation};
use skillquay_registry::REDIS_PREFIX;

use super::{Hash, lock};
use crate::{CallError, ErrorCode};

const REDIS_TIMEOUT: Duration = Duration::from_secs(2);
/// Roughly what a record takes in the two maps, beside its value.
const OVERHEAD: usize = 256;

static CLAIM: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local held = redis.call('GET', KEYS[1])
         if not held then redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
         return held",
    )
});
static PUT: LazyLock<Script> =
    LazyLock::new(|| Script::new("redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])"));
static REMOVE: LazyLock<Script> = LazyLock::new(|| Script::new("return redis.call('DEL', KEYS[1])"));

/// The Redis that holds the registry.
#[derive(Clone)]
pub(crate) struct Redis(pub(crate) ConnectionManager);

impl Redis {
    pub(super) fn key(kind: &str, name: &str) -> String {
        format!("{REDIS_PREFIX}{kind}:{name}")
    }

    pub(super) async fn invoke<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, CallError> {
        let reply = tokio::time::timeout(REDIS_TIMEOUT, script.invoke_async(&mut self.0.clone())).await;
        reply.ok().and_then(Result::ok).ok_or_else(|| {
            CallError::new(
                ErrorCode::ProviderUnavailable,
                "the router cannot reach Redis, so it has not run the call",
            )
        })
    }
}

pub(super) enum Records {
    Memory(Mutex<Memory>),
    Redis(Redis, &'static str),
}

impl Records {
    /// In memory, the oldest records make way once all of them take `capacity` bytes.
    pub(super) fn new(kind: &'static str, capacity: usize, redis: Option<Redis>) -> Self {
        match redis {
            Some(redis) => Self::Redis(redis, kind),
            None => Self::Memory(Mutex::new(Memory { capacity, ..Memory::default() })),
        }
    }

    /// Stores `value` if the key is free, and otherwise returns what it holds.
    pub(super) async fn claim(
        &self,
        key: &Hash,
        value: Bytes,
        life: Duration,
    ) -> Result<Option<Bytes>, CallError> {
        match self {
            Self::Memory(memory) => Ok(lock(memory).claim(key, value, life, Instant::now())),
            Self::Redis(redis, kind) => {
                let mut claim = CLAIM.key(Redis::key(kind, &hex::encode(key)));
                let held: Option<Vec<u8>> =
                    redis.invoke(claim.arg(&*value).arg(life.as_millis() as u64)).await?;
                Ok(held.map(Bytes::from))
            }
        }
    }

    pub(super) async fn put(&self, key: &Hash, value: Bytes, life: Duration) -> Result<(), CallError> {
        match self {
            Self::Memory(memory) => {
                lock(memory).put(key, value, life, Instant::now());
                Ok(())
            }
            Self::Redis(redis, kind) => {
                let mut put = PUT.key(Redis::key(kind, &hex::encode(key)));
                redis.invoke(put.arg(&*value).arg(life.as_millis() as u64)).await
            }
        }
    }

    /// Returns whether there was such a record. Of several who remove it at once, one is told so.
    pub(super) async fn remove(&self, key: &Hash) -> Result<bool, CallError> {
        match self {
            Self::Memory(memory) => {
                Ok(lock(memory).remove(key).is_some_and(|record| record.end > Instant::now()))
            }
            Self::Redis(redis, kind) => redis.invoke(&REMOVE.key(Redis::key(kind, &hex::encode(key)))).await,
        }
    }
}

#[derive(Default)]
pub(super) struct Memory {
    records: HashMap<Hash, Record>,
    /// The keys, oldest first.
    order: BTreeMap<u64, Hash>,
    written: u64,
    size: usize,
    capacity: usize,
}

struct Record {
    value: Bytes,
    end: Instant,
    position: u64,
}

impl Memory {
    fn claim(&mut self, key: &Hash, value: Bytes, life: Duration, now: Instant) -> Option<Bytes> {
        let held = self.records.get(key).filter(|record| record.end > now).map(|record| record.value.clone());
        if held.is_none() {
            self.put(key, value, life, now);
        }
        held
    }

    fn put(&mut self, key: &Hash, value: Bytes, life: Duration, now: Instant) {
        self.remove(key);
        self.size += value.len() + OVERHEAD;
        while let Some(oldest) = self.order.values().next().copied()
            && (self.size > self.capacity || self.records[&oldest].end <= now)
        {
            self.remove(&oldest);
        }
        self.written += 1;
        self.order.insert(self.written, *key);
        self.records.insert(*key, Record { value, end: now + life, position: self.written });
    }

    fn remove(&mut self, key: &Hash) -> Option<Record> {
        let record = self.records.remove(key)?;
        self.order.remove(&record.position);
        self.size -= record.value.len() + OVERHEAD;
        Some(record)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[test]
    fn a_record_holds_its_key_until_it_expires() {
        let (mut memory, now) = (Memory { capacity: 10_000, ..Memory::default() }, Instant::now());
        assert_eq!(memory.claim(&[1; 32], "first".into(), MINUTE, now), None);
        assert_eq!(memory.claim(&[1; 32], "second".into(), MINUTE, now), Some("first".into()));
        assert_eq!(memory.claim(&[1; 32], "third".into(), MINUTE, now + MINUTE), None);
    }

    #[test]
    fn the_oldest_records_make_way() {
        let (mut memory, now) =
            (Memory { capacity: 3 * (OVERHEAD + 1), ..Memory::default() }, Instant::now());
        for index in 0..100 {
            memory.put(&[index; 32], "x".into(), MINUTE, now);
        }
        assert_eq!(Vec::from_iter(memory.order.values().map(|key| key[0])), [97, 98, 99]);
        memory.put(&[0; 32], "x".into(), MINUTE, now + MINUTE);
        assert_eq!((memory.records.len(), memory.size), (1, OVERHEAD + 1));
    }
}
