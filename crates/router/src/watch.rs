//! Keeps the snapshot and the caller keys in step with the store.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use arc_swap::ArcSwap;
use futures_util::StreamExt;
use sha2::{Digest, Sha256};
use skillquay_registry::{State, Store};
use tokio::sync::{Mutex, watch};

use crate::access::Caller;
use crate::aside::aside;
use crate::control::Hash;
use crate::engine::Engine;
use crate::keys::{self, Callers};
use crate::snapshot::{Served, Snapshot};

const SQLITE_POLL: Duration = Duration::from_millis(50);
const REDIS_POLL: Duration = Duration::from_millis(200);
const KEYS_POLL: Duration = Duration::from_millis(500);
/// How long a request for an unknown skill or key waits to learn whether it has just been added.
const LOOKUP_PATIENCE: Duration = Duration::from_secs(2);
/// How often a version that is held back is tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(30);
const CONCURRENT_PREPARATIONS: usize = 4;
/// Versions beyond these wait for their first call, so that a deploy of thousands slows nothing.
const MAX_WARMED: usize = 256;

pub(crate) struct Watcher {
    pub(crate) store: Arc<Store>,
    pub(crate) engine: Engine,
    pub(crate) snapshot: ArcSwap<Snapshot>,
    /// Signals each new snapshot. Its value is how many versions are held back.
    pub(crate) changes: watch::Sender<usize>,
    is_store_away: AtomicBool,
    loaded: Mutex<Loaded>,
    callers: ArcSwap<Callers>,
    /// When the last reading of the keys began.
    keys_read: Mutex<Instant>,
}

struct Loaded {
    state: State,
    /// Versions that are live in the store but could not be prepared, so that their predecessors still serve.
    held_back: Vec<Arc<Served>>,
    time: Instant,
}

impl Watcher {
    /// Loads the registry, and follows it for as long as the runtime lasts.
    pub(crate) async fn start(store: Store, engine: Engine) -> Result<Arc<Self>> {
        let state = store.state(&State::default()).await?;
        let (store, empty) = (Arc::new(store), Snapshot::default());
        let versions = empty.versions_of(&state, &[], &store);
        let watcher = Arc::new(Self {
            snapshot: ArcSwap::from_pointee(empty.successor(&state, &versions)),
            changes: watch::Sender::new(0),
            is_store_away: AtomicBool::new(false),
            loaded: Mutex::new(Loaded { state, held_back: Vec::new(), time: Instant::now() }),
            keys_read: Mutex::new(Instant::now()),
            callers: ArcSwap::from_pointee(keys::callers(&store, &Callers::new()).await?),
            store,
            engine,
        });
        watcher.warm(&versions);
        let pause = if watcher.store.redis().is_some() { REDIS_POLL } else { SQLITE_POLL };
        // The two are apart so that a long installation does not delay a key's revocation.
        tokio::spawn(watcher.clone().poll(
            "registry",
            pause,
            |watcher| async move { watcher.reload().await },
        ));
        tokio::spawn(
            watcher.clone().poll(
                "caller keys",
                KEYS_POLL,
                |watcher| async move { watcher.reload_keys().await },
            ),
        );
        Ok(watcher)
    }

    async fn poll<F: Future<Output = Result<()>>>(
        self: Arc<Self>,
        what: &str,
        pause: Duration,
        step: impl Fn(Arc<Self>) -> F,
    ) {
        let mut was_failing = false;
        loop {
            tokio::time::sleep(pause).await;
            let result = step(self.clone()).await;
            match &result {
                Err(error) if !was_failing => {
                    tracing::warn!("cannot read the {what}, so the last copy serves: {error:#}")
                }
                Ok(()) if was_failing => tracing::info!("the {what} can be read again"),
                _ => {}
            }
            was_failing = result.is_err();
            self.is_store_away.store(was_failing, Relaxed);
        }
    }

    /// Whether the last poll failed. What can do without the store then does not wait for it.
    pub(crate) fn is_store_away(&self) -> bool {
        self.is_store_away.load(Relaxed)
    }

    /// Returns once the store's present revision is being served. It goes on if its caller gives up.
    pub(crate) async fn reload(self: &Arc<Self>) -> Result<()> {
        let watcher = self.clone();
        tokio::spawn(async move { watcher.load().await }).await?
    }

    /// Looks for a revision that is newer than the last poll, but does not wait long for it.
    pub(crate) async fn latest(self: &Arc<Self>) -> Arc<Snapshot> {
        let check = async {
            if !self.is_store_away() && self.store.stamp().await? != self.snapshot.load().stamp {
                self.reload().await?;
            }
            anyhow::Ok(())
        };
        let _ = tokio::time::timeout(LOOKUP_PATIENCE, check).await;
        self.snapshot.load_full()
    }

    async fn load(self: &Arc<Self>) -> Result<()> {
        let mut loaded = self.loaded.lock().await;
        let is_retry_due = !loaded.held_back.is_empty() && loaded.time.elapsed() > RETRY_PAUSE;
        if self.store.stamp().await? == loaded.state.stamp && !is_retry_due {
            return Ok(());
        }
        let (state, old) = (self.store.state(&loaded.state).await?, self.snapshot.load_full());
        let mut versions = aside(|| old.versions_of(&state, &loaded.held_back, &self.store));
        let is_new = |served: &Arc<Served>| {
            old.counterpart(served).is_none_or(|previous| !Arc::ptr_eq(previous, served))
        };
        let (urgent, later): (Vec<_>, Vec<_>) = aside(|| {
            versions.iter().filter(|served| is_new(served)).cloned().partition(|served| {
                has_dependencies(served)
                    || old.counterpart(served).is_some_and(|previous| previous.executable.is_prepared())
            })
        });
        self.prepare(urgent).await;
        self.warm(&later);
        let mut held_back = Vec::new();
        aside(|| {
            for served in &mut versions {
                if let Some(previous) = old.counterpart(served).filter(|previous| must_stay(previous, served))
                {
                    held_back.push(std::mem::replace(served, previous.clone()));
                }
            }
            self.snapshot.store(Arc::new(old.successor(&state, &versions)));
        });
        self.changes.send_replace(held_back.len());
        tracing::info!(
            revision = state.revision,
            versions = versions.len(),
            held_back = held_back.len(),
            "loaded a revision"
        );
        for source in state.lost.difference(&loaded.state.lost) {
            tracing::error!(
                source,
                "the store has lost this source's skills; the last copy serves until it deploys again"
            );
        }
        *loaded = Loaded { state, held_back, time: Instant::now() };
        Ok(())
    }

    /// Prepares versions in the background, so that a fault is logged before a caller meets it.
    fn warm(self: &Arc<Self>, versions: &[Arc<Served>]) {
        let mut chosen: Vec<_> =
            versions.iter().filter(|served| served.spec().can_execute()).cloned().collect();
        chosen.sort_by_key(|served| !has_dependencies(served));
        chosen.truncate(MAX_WARMED);
        let watcher = self.clone();
        tokio::spawn(async move { watcher.prepare(chosen).await });
    }

    async fn prepare(&self, versions: Vec<Arc<Served>>) {
        let prepare = |served: Arc<Served>| async move {
            if served.spec().can_execute()
                && let Err(error) = self.engine.prepare(&served.executable).await
            {
                tracing::error!(skill = served.spec().name, version = %served.version(), error = ?error.message, "cannot prepare a version");
            }
        };
        futures_util::stream::iter(versions).for_each_concurrent(CONCURRENT_PREPARATIONS, prepare).await;
    }

    /// The holder of a caller key. An unknown key is looked up in the store, since it may be new.
    pub(crate) async fn caller(&self, hash: &Hash) -> Option<Arc<Caller>> {
        if let Some(caller) = self.callers.load().get(hash) {
            return Some(caller.clone());
        }
        let _ = tokio::time::timeout(LOOKUP_PATIENCE, Box::pin(self.reload_keys())).await;
        self.callers.load().get(hash).cloned()
    }

    /// Requests that wait together share one reading, so wrong keys cannot flood the store.
    async fn reload_keys(&self) -> Result<()> {
        let asked = Instant::now();
        let mut last_read = self.keys_read.lock().await;
        if *last_read <= asked {
            let start = Instant::now();
            self.callers.store(Arc::new(keys::callers(&self.store, &self.callers.load_full()).await?));
            *last_read = start;
        }
        Ok(())
    }
}

pub(crate) fn token_hash(token: &[u8]) -> Hash {
    Sha256::digest(token).into()
}

fn has_dependencies(served: &Arc<Served>) -> bool {
    served.spec().hosted_handler().is_some() && !served.spec().dependencies.is_empty()
}

/// A working version is not replaced by a release that cannot start. A rollback always takes effect,
/// and so does a preview, whose author wants to see the fault.
fn must_stay(previous: &Served, next: &Served) -> bool {
    let is_later_release = next.version() > previous.version() && next.version().build.is_empty();
    is_later_release
        && previous.executable.is_prepared()
        && next.spec().can_execute()
        && !next.executable.is_prepared()
}
