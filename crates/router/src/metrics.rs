//! Counters, and their Prometheus text form.

use std::fmt::{Display, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::ErrorCode;
use crate::control::lock;
use crate::watch::Watcher;

/// The upper bounds of the histogram's buckets, in seconds.
const BOUNDS: [f64; 12] = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];

#[derive(Default)]
pub(crate) struct Counters {
    successes: AtomicU64,
    errors: [AtomicU64; ErrorCode::ALL.len()],
    fallbacks: AtomicU64,
    /// Each counts the calls that no earlier bucket holds.
    buckets: [AtomicU64; BOUNDS.len() + 1],
    micros: AtomicU64,
}

impl Counters {
    pub(crate) fn record(&self, error: Option<ErrorCode>, elapsed: Duration) {
        error.map_or(&self.successes, |code| &self.errors[code as usize]).fetch_add(1, Relaxed);
        self.buckets[BOUNDS.partition_point(|bound| *bound < elapsed.as_secs_f64())].fetch_add(1, Relaxed);
        self.micros.fetch_add(elapsed.as_micros() as u64, Relaxed);
    }

    pub(crate) fn record_fallback(&self) {
        self.fallbacks.fetch_add(1, Relaxed);
    }
}

/// The lines of one metric, which must stand together.
struct Metric {
    name: &'static str,
    text: String,
}

impl Metric {
    fn new(name: &'static str, kind: &str, help: &str) -> Self {
        Self { name, text: format!("# HELP skillquay_{name} {help}\n# TYPE skillquay_{name} {kind}\n") }
    }

    /// `rest` is what follows the name: a suffix and labels.
    fn add(&mut self, rest: impl Display, value: impl Display) {
        let _ = writeln!(self.text, "skillquay_{}{rest} {value}", self.name);
    }

    fn gauge(name: &'static str, help: &str, value: impl Display) -> Self {
        let mut metric = Self::new(name, "gauge", help);
        metric.add("", value);
        metric
    }
}

/// A skill that was never called has no series, so a large registry does not swell the reply.
pub(crate) fn render(watcher: &Watcher) -> String {
    let snapshot = watcher.snapshot.load();
    let mut calls = Metric::new("calls_total", "counter", "Calls, by skill and by `ok` or error code.");
    let mut durations = Metric::new("call_duration_seconds", "histogram", "How long calls took.");
    let mut fallbacks =
        Metric::new("fallbacks_total", "counter", "Calls that the skill's fallback answered.");
    let mut breakers =
        Metric::new("breaker_open", "gauge", "Whether the breaker of any of the skill's versions is open.");
    for (name, family) in &snapshot.families {
        let counters = &family.usage.counters;
        if counters.buckets.iter().all(|bucket| bucket.load(Relaxed) == 0) {
            continue;
        }
        let skill =
            format!("skill=\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
        calls.add(format_args!("{{{skill},code=\"ok\"}}"), counters.successes.load(Relaxed));
        let errors = ErrorCode::ALL.map(|code| (code, counters.errors[code as usize].load(Relaxed)));
        for (code, count) in errors.into_iter().filter(|(_, count)| *count > 0) {
            calls.add(format_args!("{{{skill},code=\"{code}\"}}"), count);
        }
        let mut total = 0;
        for (bucket, bound) in
            counters.buckets.iter().zip(BOUNDS.iter().map(f64::to_string).chain(["+Inf".into()]))
        {
            total += bucket.load(Relaxed);
            durations.add(format_args!("_bucket{{{skill},le=\"{bound}\"}}"), total);
        }
        durations.add(format_args!("_sum{{{skill}}}"), counters.micros.load(Relaxed) as f64 / 1e6);
        durations.add(format_args!("_count{{{skill}}}"), total);
        if family.breaker().is_some() {
            let is_open = family.versions.iter().any(|served| lock(&served.circuit).is_open());
            breakers.add(format_args!("{{{skill}}}"), u8::from(is_open));
            fallbacks.add(format_args!("{{{skill}}}"), counters.fallbacks.load(Relaxed));
        }
    }
    let gauges = [
        Metric::gauge("revision", "The revision of the registry that is served.", snapshot.revision),
        Metric::gauge("skills", "Live skills.", snapshot.families.len()),
        Metric::gauge(
            "versions_held_back",
            "Versions that cannot start, whose predecessors serve.",
            *watcher.changes.borrow(),
        ),
        Metric::gauge(
            "sources_lost",
            "Sources that the store has lost, which must deploy again.",
            snapshot.lost_sources,
        ),
        Metric::gauge("workers", "Worker processes.", watcher.engine.runner.workers()),
    ];
    gauges.into_iter().chain([calls, durations, fallbacks, breakers]).map(|metric| metric.text).collect()
}
