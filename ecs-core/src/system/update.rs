//! One update: its fixed steps, then its pass of `on_update`.

use std::ops::Range;
use std::time::Instant;

use super::Scheduled;
use crate::dispatch::{Pass, Timer, UpdateEnded, UpdateStarted};
use crate::world::{Stages, World};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Update {
    Plain,
    /// The paused systems run too.
    DespitePause,
    /// The same for one fixed step, whatever the time scale and the remainder.
    OneStep,
}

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
        self.update_or_step(dt, Update::Plain);
    }

    #[track_caller]
    pub(super) fn update_or_step(&mut self, dt: f32, kind: Update) {
        let schedule = self.schedule();
        assert!(
            !schedule.updating,
            "`update` was called during an update; call the other system's logic as a function"
        );
        if !self.systems_mut().of_scenes.waiting.is_empty() {
            self.as_the_game(|stages| stages.start_waiting_systems());
        }
        let schedule = self.schedule();
        if let Err(cycle) = schedule.arrange() {
            panic!(
                "`before` and `after` form a cycle: {} before {}; remove one of those rules",
                cycle.join(" before "),
                cycle[0]
            );
        }
        if schedule.is_timed() {
            schedule.reset_times();
        }
        schedule.updating = true;
        schedule.updates += 1;
        let count = schedule.entries.len();
        self.clock.held = (kind != Update::Plain).then_some(false);
        let scale = if kind == Update::OneStep {
            1.0
        } else {
            self.time_scale()
        };
        let mut dt = dt * scale;
        self.as_the_game(|stages| {
            stages.run(|world| {
                world.drop_tombstones();
                world.deliver(UpdateStarted { dt });
            });
            let clock = &mut stages.world().clock;
            let steps = match kind {
                Update::OneStep => 1,
                _ => clock.fixed.advance(dt.into(), clock.is_resting()),
            };
            let played = if clock.is_resting() {
                0
            } else {
                steps.min(clock.fixed.catch_up_limit)
            };
            stages.world().schedule().steps += u64::from(played);
            if steps > 0 && stages.world().schedule().has_work(Pass::Fixed) {
                dt += run_fixed_steps(stages, steps, scale, count);
            }
            run_pass(stages, Pass::Update, dt, count);
            stages.run(|world| world.deliver(UpdateEnded { dt }));
            stages.world().schedule().updating = false;
            stages.world().clock.held = None;
        });
    }

    /// Runs systems from the start of `left` for as long as they are simple, or their conditions fail. Those
    /// cannot reach the schedule and leave nothing to flush, so they can share one loan of it and one stage.
    #[inline(always)]
    fn run_simple_systems(&mut self, left: &mut Range<usize>, pass: Pass, dt: f32) {
        let is_resting = self.clock.is_resting();
        let mut entries = std::mem::take(&mut self.schedule().entries);
        let mut rest = &mut entries[left.clone()];
        while let [entry, ..] = rest {
            if entry.is_due(pass, is_resting) {
                #[cfg(feature = "rayon")]
                if entry.is_heavy[pass as usize] {
                    break;
                }
                let Some(scheduled) = entry.system.get_mut() else {
                    break;
                };
                if scheduled.conditions.is_some() {
                    match self.is_simple_if_due(scheduled, pass, &entry.timer) {
                        Some(true) => {}
                        Some(false) => break,
                        None => {
                            rest = &mut rest[1..];
                            continue;
                        }
                    }
                }
                let Scheduled { plans, system, .. } = scheduled;
                let Some(plan) = &mut plans[pass as usize] else {
                    break;
                };
                if !plan.is_simple() || !plan.is_ready(self) {
                    break;
                }
                plan.run_simple(self, (dt, None), |source| system.call(pass, source));
            }
            rest = &mut rest[1..];
        }
        left.start = left.end - rest.len();
        self.schedule().entries = entries;
    }

    /// `None` if a system's conditions fail. Otherwise, whether it can run as a simple one; if not, they are not
    /// asked again. It is apart, so that systems without conditions keep their registers.
    #[inline(never)]
    fn is_simple_if_due(
        &mut self,
        scheduled: &mut Scheduled,
        pass: Pass,
        timer: &Option<Timer>,
    ) -> Option<bool> {
        let conditions = scheduled.conditions.as_mut()?;
        conditions.hold(self).then(|| {
            let plan = scheduled.plans[pass as usize]
                .as_mut()
                .filter(|_| timer.is_none());
            conditions.have_held = !plan.is_some_and(|it| it.is_simple() && it.is_ready(self));
            !conditions.have_held
        })
    }

    /// The `dt` of a system with conditions or a timer, if those let it run.
    #[inline(never)]
    fn time_due(&mut self, scheduled: &mut Scheduled, position: usize, dt: f32) -> Option<f32> {
        let timer = scheduled
            .may_run(self)
            .then(|| &mut self.schedule().entries[position].timer)?;
        timer.as_mut().map_or(Some(dt), |it| it.advance(dt))
    }

    /// Returns whether it has left nothing to flush.
    fn run_system(&mut self, position: usize, pass: Pass, dt: f32, is_measured: bool) -> bool {
        let entry = &mut self.schedule().entries[position];
        let (id, Some(mut scheduled)) = (entry.id, entry.system.get_mut().take()) else {
            return false;
        };
        let start = is_measured.then(now).flatten();
        let mut is_simple = true;
        let due = match scheduled.conditions {
            None => Some(dt),
            Some(_) => self.time_due(&mut scheduled, position, dt),
        };
        if let Some(dt) = due {
            is_simple = scheduled.plans[pass as usize]
                .as_ref()
                .is_some_and(|plan| plan.is_simple());
            let label = |world: &World| {
                world.systems().map_or_else(String::new, |all| {
                    all.schedule.entries[position].settings.label.clone()
                })
            };
            self.catching(|world| scheduled.run(world, pass, dt, label));
        }
        let entry = &mut self.schedule().entries[position];
        *entry.system.get_mut() = Some(scheduled);
        if let Some(start) = start {
            entry.record_time(pass, start.elapsed());
        }
        self.deliver_deferred();
        if self.schedule().entries[position].leaving {
            self.shut_down_system(id);
        }
        is_simple
    }
}

/// Runs the fixed steps of an update whose time was multiplied by `scale`. A pause or another scale
/// takes effect when a step ends, so the rest of the update is then cut into steps again. Returns the
/// seconds that the update has gained by that.
fn run_fixed_steps(stages: &mut Stages, mut steps: u32, mut scale: f32, count: usize) -> f32 {
    let clock = &stages.world().clock;
    let (held, step, mut allowed) = (clock.held, clock.fixed.step, clock.fixed.catch_up_limit);
    let (mut seen_scale, mut gained) = (clock.time_scale.value, 0.0);
    while steps.min(allowed) > 0 && stages.world().schedule().has_work(Pass::Fixed) {
        (steps, allowed) = (steps - 1, allowed - 1);
        let clock = &mut stages.world().clock;
        let was_resting = clock.is_resting();
        clock.held = Some(was_resting);
        run_pass(stages, Pass::Fixed, step, count);
        let clock = &mut stages.world().clock;
        clock.held = held;
        let is_rescaled = clock.time_scale.value.to_bits() != seen_scale.to_bits();
        if is_rescaled || clock.is_resting() != was_resting {
            let rest = clock.fixed.take_rest(steps, was_resting);
            seen_scale = clock.time_scale.value;
            let factor = if scale > 0.0 { seen_scale / scale } else { 0.0 };
            let rescaled = rest * f64::from(factor.max(0.0));
            (scale, gained) = (seen_scale, gained + rescaled - rest);
            steps = clock.fixed.advance(rescaled, clock.is_resting());
        }
    }
    gained as f32
}

/// Runs those of the first `count` systems that are due.
#[inline(always)]
fn run_pass(stages: &mut Stages, pass: Pass, dt: f32, count: usize) {
    let is_measured = stages.world().schedule().is_timed();
    #[cfg(feature = "rayon")]
    let is_measured = stages.world().is_time_to_measure(pass) || is_measured;
    #[cfg(feature = "rayon")]
    let start = is_measured.then(now).flatten();
    let mut left = 0..count;
    while let Some(position) = left.next() {
        let is_resting = stages.world().clock.is_resting();
        if !stages.world().schedule().entries[position].is_due(pass, is_resting) {
            continue;
        }
        #[cfg(feature = "rayon")]
        if let Some(last) = super::groups::run_group(stages, position..count, pass, dt) {
            left.start = last + 1;
            continue;
        }
        stages.run(|world| {
            if world.run_system(position, pass, dt, is_measured) && !is_measured {
                world.run_simple_systems(&mut left, pass, dt);
            }
        });
    }
    #[cfg(feature = "rayon")]
    if let Some(start) = start {
        stages.world().plan_measuring(pass, start.elapsed());
    }
}

/// `None` where `std` has no clock, and would panic.
pub(super) fn now() -> Option<Instant> {
    (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now)
}
