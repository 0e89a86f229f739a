//! A token bucket, kept as one number: the time at which it will be full again.

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use skillquay_model::config::Rate;

use super::{Redis, lock};

/// The same steps as [`Bucket::take_here`], in microseconds and by the one clock that all routers share.
static TAKE: LazyLock<redis::Script> = LazyLock::new(|| {
    redis::Script::new(
        "local time = redis.call('TIME')
         local now, cost, period = time[1] * 1e6 + time[2], tonumber(ARGV[1]), tonumber(ARGV[2])
         local full_at = tonumber(redis.call('GET', KEYS[1])) or now
         local debt = math.max(full_at - now, 0) + cost
         if debt > period then return debt - period end
         redis.call('SET', KEYS[1], string.format('%.0f', now + debt), 'PX', math.ceil(debt / 1000))
         return 0",
    )
});

/// A change of the rate starts a full bucket.
#[derive(Default)]
pub(crate) struct Bucket {
    full_at: Mutex<Option<(Rate, Instant)>>,
}

impl Bucket {
    /// Takes one token. The error is the time until there is one.
    pub(crate) async fn take(&self, rate: Rate, skill: &str, redis: Option<&Redis>) -> Result<(), Duration> {
        if let Some(redis) = redis {
            let mut take = TAKE.key(Redis::key("rate", &format!("{skill}:{}", String::from(rate))));
            take.arg((cost(rate).as_micros() as u64).max(1)).arg(rate.per.0.as_micros() as u64);
            // While Redis is away, each router enforces the whole rate by itself.
            if let Ok(wait) = redis.invoke::<u64>(&take).await {
                return if wait == 0 { Ok(()) } else { Err(Duration::from_micros(wait)) };
            }
        }
        self.take_here(rate, Instant::now())
    }

    fn take_here(&self, rate: Rate, now: Instant) -> Result<(), Duration> {
        let mut full_at = lock(&self.full_at);
        let period = rate.per.0;
        let known = full_at.filter(|(known, _)| *known == rate);
        let debt = known.map_or(Duration::ZERO, |(_, time)| time.duration_since(now)) + cost(rate);
        if debt > period {
            return Err(debt - period);
        }
        *full_at = Some((rate, now + debt));
        Ok(())
    }
}

fn cost(rate: Rate) -> Duration {
    rate.per.0 / rate.calls
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_empties_it_and_time_refills_it() {
        let (bucket, start) = (Bucket::default(), Instant::now());
        let rate = Rate::try_from("3/min".to_owned()).unwrap();
        let burst = |second| {
            (0..10).filter(|_| bucket.take_here(rate, start + Duration::from_secs(second)).is_ok()).count()
        };
        assert_eq!(burst(0), 3);
        assert_eq!(bucket.take_here(rate, start + Duration::from_secs(5)), Err(Duration::from_secs(15)));
        assert_eq!([burst(19), burst(20), burst(1000)], [0, 1, 3]);
        let raised = Rate::try_from("5/s".to_owned()).unwrap();
        assert_eq!(bucket.take_here(raised, start + Duration::from_secs(1000)), Ok(()));
    }
}
