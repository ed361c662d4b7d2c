use std::time::Duration;

use ecs_core::{System, World};

use super::SaveSlots;

/// A system that calls [`SaveSlots::autosave`] at intervals of game time.
///
/// It runs after all other systems, and rests while the world is paused. A failed save is logged,
/// emits `saveload.error`, and is tried again after the next interval.
///
/// ```
/// use std::time::Duration;
/// use ecs_scene::{AutosaveSystem, prelude::*};
///
/// let mut world = World::new();
/// world.add_system(AutosaveSystem::new(SaveSlots::new("saves"), Duration::from_secs(60)));
/// ```
#[derive(Debug)]
pub struct AutosaveSystem {
    slots: SaveSlots,
    interval: Duration,
    seconds_waited: f64,
}

impl AutosaveSystem {
    /// Saves into `slots` whenever the updates' `dt` have added up to `interval`.
    pub fn new(slots: SaveSlots, interval: Duration) -> Self {
        Self {
            slots,
            interval,
            seconds_waited: 0.0,
        }
    }
}

impl System for AutosaveSystem {
    fn priority(&self) -> i32 {
        i32::MIN
    }

    fn on_update(&mut self, world: &mut World, dt: f32) {
        if let Some(Err(error)) = self.slots.poll(world) {
            log::error!("{error:#}");
        }
        // `max` also drops a NaN, which would stop all later saves.
        self.seconds_waited += f64::from(dt.max(0.0));
        if self.seconds_waited >= self.interval.as_secs_f64() {
            self.seconds_waited = 0.0;
            if let Err(error) = self.slots.autosave(world) {
                log::error!("{error:#}");
            }
        }
    }
}
