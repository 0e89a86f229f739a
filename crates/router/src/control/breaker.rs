//! A circuit breaker: after repeated failures a skill rests, and then one call probes it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use skillquay_model::config::Breaker;

#[derive(Default)]
pub(crate) struct Circuit {
    failures: VecDeque<Instant>,
    open_until: Option<Instant>,
}

/// The right to make one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    Ordinary,
    Probe,
}

impl Circuit {
    /// The error is the time until the next probe.
    pub(crate) fn admit(&mut self, settings: &Breaker, now: Instant) -> Result<Pass, Duration> {
        match self.open_until {
            None => Ok(Pass::Ordinary),
            Some(until) if now < until => Err(until - now),
            Some(_) => {
                // Staying open keeps other calls out, and allows another probe if this one never reports.
                self.open_until = Some(now + settings.open.0);
                Ok(Pass::Probe)
            }
        }
    }

    pub(crate) fn report(&mut self, settings: &Breaker, pass: Pass, failed: bool, now: Instant) {
        if pass == Pass::Probe {
            self.open_until = failed.then(|| now + settings.open.0);
        } else if failed && !self.is_open() {
            self.failures.retain(|time| now.duration_since(*time) < settings.within.0);
            self.failures.push_back(now);
            if self.failures.len() >= settings.failures as usize {
                self.failures.clear();
                self.open_until = Some(now + settings.open.0);
            }
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open_until.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_failures(start: Instant, seconds: &[u64]) -> Circuit {
        let mut circuit = Circuit::default();
        for second in seconds {
            circuit.report(&Breaker::default(), Pass::Ordinary, true, start + Duration::from_secs(*second));
        }
        circuit
    }

    #[test]
    fn only_failures_close_together_open_it() {
        assert!(after_failures(Instant::now(), &[0, 1, 2, 3, 9]).is_open());
        assert!(!after_failures(Instant::now(), &[0, 1, 2, 3, 10]).is_open());
    }

    #[test]
    fn one_probe_decides() {
        let (start, settings) = (Instant::now(), Breaker::default());
        let at = |second| start + Duration::from_secs(second);
        let mut circuit = after_failures(start, &[0; 5]);
        circuit.report(&settings, Pass::Ordinary, false, at(1));
        assert_eq!(circuit.admit(&settings, at(20)), Err(Duration::from_secs(40)));
        assert_eq!(circuit.admit(&settings, at(60)), Ok(Pass::Probe));
        assert!(circuit.admit(&settings, at(60)).is_err());
        circuit.report(&settings, Pass::Probe, true, at(70));
        assert!(circuit.admit(&settings, at(129)).is_err());
        assert_eq!(circuit.admit(&settings, at(130)), Ok(Pass::Probe));
        circuit.report(&settings, Pass::Probe, false, at(131));
        assert_eq!(circuit.admit(&settings, at(131)), Ok(Pass::Ordinary));
    }
}
