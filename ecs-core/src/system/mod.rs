//! Systems: the trait, the list that a world runs, and the ones that scenes can start.
//!
//! `#[system]` on `impl System for VelocitySystem` keeps the impl and adds
//! `p::inventory::submit!(p::SystemSubmission::of::<VelocitySystem>("Velocity"));`, where `p` is
//! `__private`.

mod registry;
mod schedule;

pub use registry::SystemSubmission;
pub(crate) use registry::systems_named;
pub(crate) use schedule::{AnySystem, Closure, Schedule, SystemId};

use crate::{SystemContext, World};

/// Logic that runs on every [`World::update`]. A world has at most one system of each type.
///
/// With `#[system]` on the impl, a scene that uses `"Velocity"` starts `VelocitySystem` from its
/// `Default`.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Default)]
/// struct ClockSystem {
///     seconds: f32,
/// }
///
/// impl System for ClockSystem {
///     fn on_update(&mut self, _world: &mut World, dt: f32) {
///         self.seconds += dt;
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(ClockSystem::default());
/// world.update(0.5);
/// assert_eq!(world.system_mut::<ClockSystem>().unwrap().seconds, 0.5);
/// ```
#[allow(unused_variables)]
pub trait System: Sized + Send + 'static {
    /// Runs once an update. `dt` is in seconds, multiplied by the world's time scale.
    fn on_update(&mut self, world: &mut World, dt: f32) {}

    /// Runs when the system is added: the place to subscribe to events.
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {}

    /// Runs when the system is removed, or the world is dropped.
    fn on_shutdown(&mut self, world: &mut World) {}

    /// Higher runs first; equals run in the order added. It is read once, when the system is added.
    fn priority(&self) -> i32 {
        0
    }

    /// Whether the system rests while the world is paused.
    fn pauseable(&self) -> bool {
        true
    }
}
