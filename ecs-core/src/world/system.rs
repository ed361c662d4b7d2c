//! The trait of systems, and the registry of those that scenes can start.

use std::any::{Any, TypeId, type_name};

use super::{SystemContext, World};
use crate::codec::json::type_head;
use crate::dispatch::SystemId;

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

pub(super) trait AnySystem: Any + Send {
    fn initialize(&mut self, world: &mut World, id: SystemId);
    fn update(&mut self, world: &mut World, dt: f32);
    fn shut_down(&mut self, world: &mut World);
}

impl<S: System> AnySystem for S {
    fn initialize(&mut self, world: &mut World, id: SystemId) {
        self.on_initialize(&mut SystemContext::new(world, id));
    }

    fn update(&mut self, world: &mut World, dt: f32) {
        self.on_update(world, dt);
    }

    fn shut_down(&mut self, world: &mut World) {
        self.on_shutdown(world);
    }
}

/// A system made of a closure.
pub(super) struct Closure<F>(pub(super) F);

impl<F: FnMut(&mut World, f32) + Send + 'static> System for Closure<F> {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        (self.0)(world, dt);
    }
}

/// A system that `#[system]` has made known to scenes.
pub struct SystemSubmission {
    scene_name: &'static str,
    pub(crate) id: fn() -> TypeId,
    path: fn() -> &'static str,
    pub(crate) add: fn(&mut World),
}

inventory::collect!(SystemSubmission);

impl SystemSubmission {
    /// Describes `S`, which starts with a scene that uses the component `scene_name`.
    pub const fn of<S: System + Default>(scene_name: &'static str) -> Self {
        Self {
            scene_name,
            id: TypeId::of::<S>,
            path: type_name::<S>,
            add: |world| world.add_system(S::default()),
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        type_head((self.path)())
    }
}

/// The systems whose component names pass the test, in name order: the linker's order varies.
pub(crate) fn systems_named(is_used: impl Fn(&str) -> bool) -> Vec<&'static SystemSubmission> {
    let all = inventory::iter::<SystemSubmission>.into_iter();
    let mut used: Vec<_> = all.filter(|system| is_used(system.scene_name)).collect();
    used.sort_by_key(|system| (system.scene_name, system.type_name(), (system.path)()));
    used
}
