//! A world's time: the pause, the time scale and the fixed step.

use super::Setting;

#[derive(Clone)]
pub(crate) struct Clock {
    pub(crate) paused: Setting<bool>,
    /// Whether systems rest, where that does not follow the pause: in an update that ignores it, and
    /// for the length of a fixed step.
    pub(crate) held: Option<bool>,
    pub(crate) time_scale: Setting<f32>,
    pub(crate) fixed: FixedClock,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            paused: Setting::new(false),
            held: None,
            time_scale: Setting::new(1.0),
            fixed: FixedClock::default(),
        }
    }
}

impl Clock {
    /// Whether pauseable systems are passed over.
    #[inline]
    pub(crate) fn is_resting(&self) -> bool {
        self.held.unwrap_or(self.paused.value)
    }
}

/// How far short of a whole step still counts as one. An `f32` cannot hold 1/60, and without this
/// a second would have 59 steps.
const TOLERANCE: f64 = 1e-4;

/// Cuts the time of updates into fixed steps.
#[derive(Clone)]
pub(crate) struct FixedClock {
    pub(crate) step: f32,
    pub(crate) catch_up_limit: u32,
    /// Seconds that have yet to make a whole step: while the game runs, and during a pause.
    pub(crate) remainders: [f64; 2],
}

impl Default for FixedClock {
    fn default() -> Self {
        Self {
            step: 1.0 / 60.0,
            catch_up_limit: 64,
            remainders: [0.0; 2],
        }
    }
}

impl FixedClock {
    /// How many whole steps there are now that `dt` has passed.
    #[inline]
    pub(crate) fn advance(&mut self, dt: f64, is_paused: bool) -> u32 {
        let remainder = &mut self.remainders[usize::from(is_paused)];
        // `max` turns a NaN into zero: that of a `dt`, and that which an infinite one leaves.
        let (time, step) = (*remainder + dt.max(0.0), f64::from(self.step));
        let steps = (time / step + TOLERANCE).floor();
        *remainder = (time - steps * step).max(0.0) % step;
        steps as u32
    }

    /// Takes back the seconds of an update that lie after a step, with this many `steps` still to run.
    pub(crate) fn take_rest(&mut self, steps: u32, is_paused: bool) -> f64 {
        let remainder = std::mem::take(&mut self.remainders[usize::from(is_paused)]);
        remainder + f64::from(steps) * f64::from(self.step)
    }
}

/// The time of a system that runs at intervals.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub(crate) interval: f32,
    /// Seconds that have yet to make a whole interval.
    pub(crate) elapsed: f64,
}

impl Timer {
    /// The seconds in the whole intervals that have ended now that `dt` has passed, if any have.
    pub(crate) fn advance(&mut self, dt: f32) -> Option<f32> {
        let (time, interval) = (
            self.elapsed + f64::from(dt).max(0.0),
            f64::from(self.interval),
        );
        // A sum of `f32`s may fall short by their rounding. `max` turns a NaN into zero.
        let whole = (time / interval + 1e-6).floor() * interval;
        self.elapsed = (time - whole).max(0.0);
        (whole > 0.0).then_some(whole as f32)
    }
}
