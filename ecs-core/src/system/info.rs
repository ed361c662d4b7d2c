//! What a tool that inspects a running world may see of its systems, and do to them.

use std::sync::Arc;
use std::time::Duration;

use super::update::Update;
use crate::dispatch::{Owner, SystemKey};
use crate::world::World;

/// One of a world's systems.
#[derive(Clone, Debug)]
pub struct SystemInfo {
    /// No other system of the world has it, or ever will.
    pub id: u64,
    /// Its type without paths, or where a closure was added.
    pub name: String,
    /// Whether it is enabled.
    pub enabled: bool,
    /// Whether it has listeners that hear events while it is disabled.
    pub keeps_listening: bool,
    /// Its own time in the last update, fixed steps included, while timing is on.
    pub time: Option<Duration>,
}

/// The systems, in running order.
pub fn systems(world: &mut World) -> Vec<SystemInfo> {
    let (ids, timing) = (world.schedule().ids(), world.schedule().is_timed());
    let describe = |id: SystemKey| {
        let listens = world.bus.has_listeners_of(Owner::System(id));
        let entry = world.schedule().entry(id)?;
        Some(SystemInfo {
            id: id.0,
            name: entry.settings.label.clone(),
            enabled: entry.enabled.value,
            keeps_listening: listens && entry.settings.shared_switch.is_none(),
            time: timing.then_some(entry.time),
        })
    };
    ids.into_iter().filter_map(describe).collect()
}

/// Like [`World::set_system_enabled`], by id.
pub fn set_system_enabled(world: &mut World, id: u64, enabled: bool) -> bool {
    world.set_enabled_by_id(SystemKey(id), enabled, world.author)
}

/// Measures each system's time, until every guard that this gave has been dropped.
#[must_use]
pub fn time_systems(world: &mut World) -> Arc<()> {
    let schedule = world.schedule();
    schedule.timing.upgrade().unwrap_or_else(|| {
        let guard = Arc::new(());
        schedule.timing = Arc::downgrade(&guard);
        schedule.reset_times();
        guard
    })
}

/// Runs one update in which the paused systems run too. The world stays paused, and `is_paused` says so.
#[track_caller]
pub fn step(world: &mut World, dt: f32) {
    world.update_or_step(dt, Update::DespitePause);
}

/// Like [`step`], for exactly one fixed step. The time scale does not apply.
#[track_caller]
pub fn step_once(world: &mut World) {
    world.update_or_step(world.fixed_step(), Update::OneStep);
}

/// How many updates the world has begun. No rollback or restore changes it.
pub fn update_count(world: &mut World) -> u64 {
    world.schedule().updates
}

/// How many fixed steps those updates had, apart from any during a pause.
pub fn step_count(world: &mut World) -> u64 {
    world.schedule().steps
}
