//! A world's time: the pause, the time scale and the fixed step.

pub(crate) struct Clock {
    pub(crate) paused: bool,
    /// Whether this update ignores the pause.
    pub(crate) stepping: bool,
    pub(crate) time_scale: f32,
    pub(crate) fixed: FixedClock,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            paused: false,
            stepping: false,
            time_scale: 1.0,
            fixed: FixedClock::default(),
        }
    }
}

impl Clock {
    /// Whether pauseable systems are passed over.
    #[inline]
    pub(crate) fn is_resting(&self) -> bool {
        self.paused && !self.stepping
    }
}

/// How far short of a whole step still counts as one. An `f32` cannot hold 1/60, and without this
/// a second would have 59 steps.
const TOLERANCE: f64 = 1e-4;

/// Cuts the time of updates into fixed steps.
pub(crate) struct FixedClock {
    pub(crate) step: f32,
    pub(crate) catch_up_limit: u32,
    /// Seconds that have yet to make a whole step.
    remainder: f64,
    /// The same for the systems that run during a pause, which leaves `remainder` as it is.
    paused_remainder: f64,
}

impl Default for FixedClock {
    fn default() -> Self {
        Self {
            step: 1.0 / 60.0,
            catch_up_limit: 64,
            remainder: 0.0,
            paused_remainder: 0.0,
        }
    }
}

impl FixedClock {
    /// How many steps to run now that `dt` has passed. Those beyond the limit are forgotten.
    #[inline]
    pub(crate) fn advance(&mut self, dt: f32, is_paused: bool) -> u32 {
        let remainder = if is_paused {
            &mut self.paused_remainder
        } else {
            &mut self.remainder
        };
        // `max` turns a NaN into zero: that of a `dt`, and that which an infinite one leaves.
        let (time, step) = (*remainder + f64::from(dt.max(0.0)), f64::from(self.step));
        let steps = (time / step + TOLERANCE).floor();
        *remainder = (time - steps * step).max(0.0) % step;
        (steps as u32).min(self.catch_up_limit)
    }

    pub(crate) fn remainder(&self) -> f64 {
        self.remainder
    }

    /// A number that cannot be a remainder counts as zero.
    pub(crate) fn set_remainder(&mut self, seconds: f64) {
        let is_valid = seconds.is_finite() && seconds > 0.0;
        (self.remainder, self.paused_remainder) = (if is_valid { seconds } else { 0.0 }, 0.0);
    }
}
