//! Whether a skill's calls are so quick that more workers than cores would only cost memory and CPU.
//!
//! It goes by the time that workers spend inside the handler. The length of the queue and the time
//! of a round trip would mislead: they also rise when the machine is short of CPU.

use std::time::{Duration, Instant};

const QUICK: Duration = Duration::from_millis(1);
/// The average forgets over about this many calls.
const CALLS: u32 = 32;
/// A call counts for no more than this, so that one which lost its core for a while changes little.
const LONGEST_COUNTED: Duration = Duration::from_millis(16);
/// Workers that finish nothing for this long are blocked, however quick their earlier calls were.
const STALL: Duration = Duration::from_millis(100);
/// How long a skill keeps the workers that it got for slow calls, once all its calls are quick.
const SETTLING: Duration = Duration::from_secs(5);

pub struct Pace {
    average: Duration,
    last_finish: Instant,
    last_slow: Instant,
}

impl Default for Pace {
    fn default() -> Self {
        let now = Instant::now();
        Self { average: Duration::ZERO, last_finish: now, last_slow: now }
    }
}

impl Pace {
    pub fn record(&mut self, in_handler: Duration, now: Instant) {
        self.average = (self.average * (CALLS - 1) + in_handler.min(LONGEST_COUNTED)) / CALLS;
        self.last_finish = now;
        if self.average > QUICK || in_handler >= STALL {
            self.last_slow = now;
        }
    }

    /// Whether waiting calls need more workers. `oldest` is when the first of them arrived.
    pub fn judge_slow(&mut self, oldest: Instant, now: Instant) -> bool {
        let is_slow = self.average > QUICK || now - oldest.max(self.last_finish) >= STALL;
        if is_slow {
            // Otherwise a worker that is started beside blocked ones would leave after one quick call.
            self.last_slow = now;
        }
        is_slow
    }

    pub fn has_long_been_quick(&self, now: Instant) -> bool {
        now - self.last_slow >= SETTLING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(micros: impl IntoIterator<Item = u64>, now: Instant) -> Pace {
        let mut pace = Pace::default();
        micros.into_iter().for_each(|time| pace.record(Duration::from_micros(time), now));
        pace
    }

    #[test]
    fn a_long_queue_and_a_lost_core_do_not_make_calls_slow() {
        let (start, now) = (Instant::now(), Instant::now() + 2 * SETTLING);
        let mut pace = after([20; 100].into_iter().chain([60_000]), now);
        assert!(!pace.judge_slow(start, now + STALL / 2) && pace.has_long_been_quick(now));
    }

    #[test]
    fn calls_that_wait_are_slow_even_among_quick_ones() {
        let now = Instant::now() + 2 * SETTLING;
        assert!(after([2_000; 30], now).judge_slow(now, now));
        let mut blocked = after([20; 100], now);
        assert!(blocked.judge_slow(now, now + STALL) && !blocked.has_long_been_quick(now + STALL));
        assert!(!after([20, 500_000, 20], now).has_long_been_quick(now));
    }
}
