//! A time limit that has begun to run.

use std::time::{Duration, Instant};

/// `Duration::MAX` is no limit, which an `Instant` could not hold.
#[derive(Clone, Copy)]
pub struct Deadline {
    start: Instant,
    pub limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        let start = Instant::now();
        Self { start, limit }
    }

    pub fn left(self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }

    pub fn has_passed(self) -> bool {
        self.left().is_zero()
    }
}
