//! One update: its fixed steps, then its pass of `on_update`.

use std::time::{Duration, Instant};

use super::World;
use super::flush::Stages;
use super::systems::Scheduled;
use crate::dispatch::{Pass, UpdateEnded, UpdateStarted};

impl World {
    /// Runs the systems' `on_fixed_update` once for each whole fixed step that has passed, and then
    /// their `on_update`. `dt` is in seconds.
    ///
    /// Higher priority runs first, then the order added, as far as `before` and `after` allow.
    ///
    /// # Panics
    ///
    /// If it is called during an update, or `before` and `after` form a cycle. Also if a system's
    /// parameters clash, or a resource that it takes is missing; the other systems still run.
    #[track_caller]
    pub fn update(&mut self, dt: f32) {
        self.update_or_step(dt, false);
    }

    #[track_caller]
    pub(super) fn update_or_step(&mut self, dt: f32, overlooks_pause: bool) {
        let schedule = &mut self.schedule;
        assert!(
            !schedule.updating,
            "`update` was called during an update; call the other system's logic as a function"
        );
        if let Err(cycle) = schedule.arrange() {
            panic!(
                "`before` and `after` form a cycle: {} before {}; remove one of those rules",
                cycle.join(" before "),
                cycle[0]
            );
        }
        if schedule.timing {
            (schedule.entries.iter_mut()).for_each(|entry| entry.time = Duration::ZERO);
        }
        (schedule.updating, schedule.stepping) = (true, overlooks_pause);
        let (dt, count) = (dt * schedule.time_scale, schedule.entries.len());
        self.in_stages(|stages| {
            stages.run(|world| {
                world.drop_tombstones();
                world.deliver(UpdateStarted { dt });
            });
            let schedule = &mut stages.world().schedule;
            let steps = schedule.fixed.advance(dt, schedule.is_resting());
            let step = schedule.fixed.step;
            for _ in 0..steps {
                if !stages.world().schedule.has_work(Pass::Fixed) {
                    break;
                }
                run_pass(stages, Pass::Fixed, step, count);
            }
            run_pass(stages, Pass::Update, dt, count);
            stages.run(|world| world.deliver(UpdateEnded { dt }));
            let schedule = &mut stages.world().schedule;
            (schedule.updating, schedule.stepping) = (false, false);
        });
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
        self.schedule.fixed.step = seconds;
    }

    /// The `dt` of `on_fixed_update`, in seconds.
    pub fn fixed_step(&self) -> f32 {
        self.schedule.fixed.step
    }

    /// Sets how many fixed steps one update may run. The default is 64.
    ///
    /// Steps beyond the limit are dropped, so a game that cannot keep up slows down and does not
    /// fall ever further behind.
    pub fn set_catch_up_limit(&mut self, steps: u32) {
        self.schedule.fixed.catch_up_limit = steps;
    }

    /// The fraction of a fixed step that has passed since the last one, from 0 up to 1: how far to
    /// blend from the previous state to the present one when drawing. A pause leaves it as it is.
    pub fn fixed_alpha(&self) -> f32 {
        let clock = &self.schedule.fixed;
        ((clock.remainder() / f64::from(clock.step)) as f32).min(1.0_f32.next_down())
    }

    #[inline]
    fn run_system(&mut self, position: usize, pass: Pass, dt: f32) {
        let entry = &mut self.schedule.entries[position];
        let (id, Some(mut scheduled)) = (entry.id, entry.system.get_mut().take()) else {
            return;
        };
        let Scheduled { plans, system } = &mut *scheduled;
        if let Some(plan) = &mut plans[pass as usize] {
            match plan.obstacle(self) {
                None => plan.run(self, dt, |lent| system.call(pass, lent)),
                Some(obstacle) => self.catching(|world| {
                    obstacle.raise(&world.schedule.entries[position].settings.label)
                }),
            }
            *self.schedule.entries[position].system.get_mut() = Some(scheduled);
        } else {
            self.catching(|world| system.update(pass, world, dt));
            *self.schedule.entries[position].system.get_mut() = Some(scheduled);
            self.deliver_deferred();
            if self.schedule.entries[position].leaving {
                self.shut_down_system(id);
            }
        }
    }

    pub(super) fn record_time(&mut self, position: usize, _pass: Pass, time: Duration) {
        let entry = &mut self.schedule.entries[position];
        entry.time += time;
        #[cfg(feature = "rayon")]
        {
            entry.cost[_pass as usize] = time;
        }
    }
}

/// Runs those of the first `count` systems that are due.
fn run_pass(stages: &mut Stages, pass: Pass, dt: f32, count: usize) {
    let is_measured = stages.world().schedule.timing;
    #[cfg(feature = "rayon")]
    let is_measured = stages.world().is_time_to_measure(pass) || is_measured;
    let mut next = 0;
    while next < count {
        let position = next;
        next += 1;
        if !stages.world().schedule.is_due(position, pass) {
            continue;
        }
        #[cfg(feature = "rayon")]
        if let Some(last) = super::system_groups::run_group(stages, position..count, pass, dt) {
            next = last + 1;
            continue;
        }
        let start = if is_measured { now() } else { None };
        stages.run(|world| {
            world.run_system(position, pass, dt);
            if let Some(start) = start {
                world.record_time(position, pass, start.elapsed());
            }
        });
    }
}

/// `None` where `std` has no clock, and would panic.
pub(super) fn now() -> Option<Instant> {
    (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now)
}
