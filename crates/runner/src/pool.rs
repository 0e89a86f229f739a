//! Decides when workers start and end. Each worker is a task that takes calls from its skill's queue.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::{Notify, Semaphore, SemaphorePermit, oneshot};
use tokio::time::{sleep, timeout};

use crate::launch::Launch;
use crate::pace::Pace;
use crate::worker::{SHORTEST_START, Worker};
use crate::{CallError, ErrorCode, Options};

/// How long a call waits for a busy worker before another is started. One warm worker serves quick
/// calls for less CPU than several would.
const PATIENCE: Duration = Duration::from_millis(15);
/// How long a worker that has calls to serve keeps its place when other skills are waiting for one.
const TURN: Duration = Duration::from_secs(1);
/// Starting is all CPU, so more at once would only make each slower.
const STARTS_AT_ONCE: usize = 4;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The places for workers, which all skills share.
pub struct Pool {
    places: Semaphore,
    max_workers: usize,
    max_queue: usize,
    idle_timeout: Duration,
    /// Asks the worker that has been idle longest to give up its place.
    evict: Notify,
}

impl Pool {
    pub fn new(options: &Options) -> Self {
        let max_workers = options.max_workers.clamp(1, Semaphore::MAX_PERMITS);
        Self {
            places: Semaphore::new(max_workers),
            max_workers,
            max_queue: options.max_queue.max(1),
            idle_timeout: options.idle_timeout,
            evict: Notify::new(),
        }
    }

    pub fn workers(&self) -> usize {
        self.max_workers - self.places.available_permits()
    }

    pub async fn drain(&self) {
        while self.workers() > 0 {
            self.evict.notify_waiters();
            sleep(Duration::from_millis(1)).await;
        }
    }
}

struct Job {
    request: Vec<u8>,
    queued: Instant,
    reply: oneshot::Sender<Result<Bytes, CallError>>,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Job>,
    running: usize,
    starting: usize,
    pace: Pace,
    is_watched: bool,
    is_closed: bool,
}

/// One program's queue and workers.
pub struct Lane {
    pub launch: Arc<Launch>,
    pool: Arc<Pool>,
    state: Mutex<State>,
    wake: Notify,
}

impl Lane {
    pub fn new(launch: Launch, pool: Arc<Pool>) -> Self {
        Self { launch: Arc::new(launch), pool, state: Mutex::default(), wake: Notify::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn close(&self) {
        self.state().is_closed = true;
        self.wake.notify_waiters();
    }

    pub async fn call(self: &Arc<Self>, request: Vec<u8>) -> Result<Bytes, CallError> {
        let (reply, result) = oneshot::channel();
        {
            let mut state = self.state();
            if state.queue.len() >= self.pool.max_queue {
                return Err(self.busy("its queue is full"));
            }
            state.queue.push_back(Job { request, queued: Instant::now(), reply });
            if !std::mem::replace(&mut state.is_watched, true) {
                tokio::spawn(Arc::clone(self).watch());
            }
        }
        // The worker that was busy last is the warmest, and the others are left to time out.
        self.wake.notify_last();
        result.await.unwrap_or_else(|_| Err(self.busy("no worker became free in time")))
    }

    fn busy(&self, reason: &str) -> CallError {
        CallError::new(ErrorCode::ProviderUnavailable, format!("`{}` is busy: {reason}", self.launch.name))
    }

    /// While calls are waiting, starts workers for them and gives up on those that waited too long.
    async fn watch(self: Arc<Self>) {
        let longest_wait = self.launch.timeout.max(SHORTEST_START) * 2;
        loop {
            {
                let mut state = self.state();
                while state.queue.pop_front_if(|job| job.queued.elapsed() > longest_wait).is_some() {}
                let wanted = self.wanted_starts(&mut state);
                while state.starting < wanted {
                    state.starting += 1;
                    tokio::spawn(Arc::clone(&self).work());
                }
            }
            sleep(PATIENCE).await;
            let mut state = self.state();
            if state.queue.is_empty() {
                state.is_watched = false;
                return;
            }
        }
    }

    /// How many workers should be starting now.
    fn wanted_starts(&self, state: &mut State) -> usize {
        let Some(oldest) = state.queue.front() else { return 0 };
        if state.running == 0 {
            return 1;
        }
        let is_slow = state.pace.judge_slow(oldest.queued, Instant::now());
        let most = (self.pool.max_workers / 2).min(if is_slow { usize::MAX } else { *CORES });
        let overdue = state.queue.partition_point(|job| job.queued.elapsed() >= PATIENCE);
        overdue.min(STARTS_AT_ONCE).min(most.saturating_sub(state.running))
    }

    /// The life of one worker.
    async fn work(self: Arc<Self>) {
        let Some(_place) = self.place().await else {
            self.state().starting -= 1;
            return;
        };
        let Some(mut worker) = self.start().await else { return };
        self.serve(&mut worker).await;
        worker.stop().await;
    }

    /// Gives calls to a worker until it fails, idles or is no longer needed.
    async fn serve(&self, worker: &mut Worker) {
        let started = Instant::now();
        let mut state = loop {
            let ready = if started.elapsed() < TURN { self.take() } else { None };
            let job = match ready {
                Some(job) => Some(job),
                None => tokio::select! {
                    biased;
                    () = self.pool.evict.notified() => None,
                    () = worker.disturbance() => None,
                    job = timeout(self.pool.idle_timeout, self.next()) => job.ok().flatten(),
                },
            };
            let Some(job) = job else { break self.state() };
            let _ = job.reply.send(worker.call(&job.request).await);
            let (mut state, now) = (self.state(), Instant::now());
            state.pace.record(worker.time_in_handler(), now);
            if !worker.is_usable || (state.running > *CORES && state.pace.has_long_been_quick(now)) {
                break state;
            }
        };
        state.running -= 1;
    }

    /// Waits for a place in the pool, for as long as a call needs it.
    async fn place(&self) -> Option<SemaphorePermit<'_>> {
        if let Ok(place) = self.pool.places.try_acquire() {
            return Some(place);
        }
        let mut place = pin!(self.pool.places.acquire());
        while !self.state().queue.is_empty() {
            self.pool.evict.notify_one();
            if let Ok(place) = timeout(PATIENCE * 4, &mut place).await {
                return place.ok();
            }
        }
        None
    }

    /// A failure goes to every waiting call, or to just one if other workers can serve the rest.
    async fn start(&self) -> Option<Worker> {
        let started = Worker::start(&self.launch).await;
        let mut state = self.state();
        state.starting -= 1;
        match started {
            Ok(worker) => {
                if state.running == 0 {
                    // The time that the first worker took to start says nothing about the handler.
                    state.pace = Pace::default();
                }
                state.running += 1;
                Some(worker)
            }
            Err(error) => {
                let affected = if state.running == 0 { state.queue.len() } else { state.queue.len().min(1) };
                for job in state.queue.drain(..affected) {
                    let _ = job.reply.send(Err(error.clone()));
                }
                None
            }
        }
    }

    /// The oldest call whose caller is still waiting.
    fn take(&self) -> Option<Job> {
        let mut state = self.state();
        std::iter::from_fn(|| state.queue.pop_front()).find(|job| !job.reply.is_closed())
    }

    async fn next(&self) -> Option<Job> {
        loop {
            let mut woken = pin!(self.wake.notified());
            woken.as_mut().enable();
            let job = self.take();
            if job.is_some() || self.state().is_closed {
                return job;
            }
            woken.await;
        }
    }
}
