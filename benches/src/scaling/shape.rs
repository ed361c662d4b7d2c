//! A row of the benchmark `growth`.

use std::time::{Duration, Instant};

/// Work whose cost must grow in step with a count.
pub struct Shape {
    pub name: &'static str,
    /// The most that ten times the count may cost.
    pub limit: f64,
    /// The middle one of the three counts.
    pub count: usize,
    pub run: fn(usize) -> Duration,
}

impl Shape {
    pub const fn linear(name: &'static str, run: fn(usize) -> Duration) -> Self {
        Self {
            name,
            limit: 15.0,
            count: 10_000,
            run,
        }
    }

    /// The same with another middle count.
    pub const fn around(self, count: usize) -> Self {
        Self { count, ..self }
    }
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
