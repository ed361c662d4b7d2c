//! The pause, the time scale and the fixed step.

use super::World;
use crate::dispatch::{Author, WorldPaused, WorldResumed};

impl World {
    /// Whether the world is paused.
    pub fn is_paused(&self) -> bool {
        self.clock.paused.value
    }

    /// Sets what every `dt` is multiplied by: from the next update on, or in a fixed step from its end.
    pub fn set_time_scale(&mut self, scale: f32) {
        self.clock.time_scale.set(scale, self.author);
    }

    /// What every `dt` is multiplied by: 1 unless it has been set.
    pub fn time_scale(&self) -> f32 {
        self.clock.time_scale.value
    }

    /// Stops updating the pauseable systems until [`resume`](Self::resume). In a fixed step, the
    /// other systems finish that step first.
    pub fn pause(&mut self) {
        self.set_paused_now(true, self.author);
        self.flush();
    }

    /// Ends a [`pause`](Self::pause).
    pub fn resume(&mut self) {
        self.set_paused_now(false, self.author);
        self.flush();
    }

    pub(crate) fn set_paused_now(&mut self, paused: bool, author: Author) {
        match (self.clock.paused.set(paused, author), paused) {
            (false, true) => self.deliver(WorldPaused {}),
            (true, false) => self.deliver(WorldResumed {}),
            _ => {}
        }
    }

    /// Sets the `dt` of `on_fixed_update`, in seconds. The default is 1/60.
    ///
    /// # Panics
    ///
    /// Unless it is finite and above zero.
    #[track_caller]
    pub fn set_fixed_step(&mut self, seconds: f32) {
        assert!(
            seconds.is_finite() && seconds > 0.0,
            "the fixed step cannot be {seconds} seconds; give a time above zero, such as 1.0 / 60.0"
        );
        self.clock.fixed.step = seconds;
    }

    /// The `dt` of `on_fixed_update`, in seconds.
    pub fn fixed_step(&self) -> f32 {
        self.clock.fixed.step
    }

    /// Sets how many fixed steps one update may run. The default is 64.
    ///
    /// Steps beyond the limit are dropped, so a game that cannot keep up slows down and does not
    /// fall ever further behind.
    pub fn set_catch_up_limit(&mut self, steps: u32) {
        self.clock.fixed.catch_up_limit = steps;
    }

    /// The fraction of a fixed step that has passed since the last one, from 0 up to 1: how far to
    /// blend from the previous state to the present one when drawing. A pause leaves it as it is.
    pub fn fixed_alpha(&self) -> f32 {
        let clock = &self.clock.fixed;
        ((clock.remainders[0] / f64::from(clock.step)) as f32).min(1.0_f32.next_down())
    }
}
