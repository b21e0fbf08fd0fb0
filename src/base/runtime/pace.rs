//! When progress is reported, and what share.
//!
//! Stages know their own share, but not how many others follow. So each stage moves the call's share
//! towards 1, and the farther the longer it lasts.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The least time between two reports.
pub(super) const INTERVAL: Duration = Duration::from_millis(25);
/// The most that a stage takes of what is left, and the seconds after which it takes half of that.
const MOST: f64 = 0.9;
const HALF_SECONDS: f64 = 1.0;

pub(super) struct Pace {
    start: Instant,
    /// Nanoseconds from the start to the next report.
    due: AtomicU64,
    bar: Mutex<Bar>,
}

impl Pace {
    pub fn new() -> Self {
        Self { start: Instant::now(), due: AtomicU64::new(0), bar: Mutex::default() }
    }

    /// The call's share, if a report is due. The first one always is.
    #[inline]
    pub fn report(&self, stage: impl FnOnce() -> f64) -> Option<f64> {
        let now = self.start.elapsed();
        if (now.as_nanos() as u64) < self.due.load(Relaxed) {
            return None;
        }
        Some(self.bar.lock().ok()?.advance(stage(), now.as_secs_f64()))
    }

    /// Counts the interval from the end of a report, so that a slow callback leaves time for the work.
    pub fn rest(&self) {
        self.due.store((self.start.elapsed() + INTERVAL).as_nanos() as u64, Relaxed);
    }
}

#[derive(Default)]
struct Bar {
    shown: f64,
    /// The current stage's latest share, and the call's share and seconds when it began.
    stage: f64,
    base: f64,
    since: f64,
}

impl Bar {
    /// A share of 0 says nothing, and one that falls begins a new stage.
    fn advance(&mut self, stage: f64, now: f64) -> f64 {
        if stage > 0.0 {
            if stage < self.stage {
                (self.base, self.since) = (self.shown, now);
            }
            self.stage = stage;
            let seconds = now - self.since;
            let taken = stage.min(1.0) * MOST * seconds / (seconds + HALF_SECONDS);
            self.shown = self.shown.max(self.base + (1.0 - self.base) * taken);
        }
        self.shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stage_moves_the_share_far_and_a_short_one_hardly() {
        let mut bar = Bar::default();
        let steps =
            [(1.0, 0.02), (0.0, 0.05), (0.1, 1.0), (f64::NAN, 2.0), (1.0, 60.0), (0.5, 61.0)];
        let shown = steps.map(|(stage, now)| bar.advance(stage, now));
        assert!(
            shown.is_sorted() && shown[3] < 0.02 && shown[4] > 0.85 && shown[5] < 1.0,
            "{shown:?}"
        );
    }
}
