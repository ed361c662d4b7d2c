//! Adding, removing and running systems.

use std::any::{Any, TypeId, type_name};

use super::system::{AnySystem, Closure, systems_named};
use super::{System, World};
use crate::codec::json::type_head;
use crate::dispatch::{
    Owner, SystemAdded, SystemDisabled, SystemEnabled, SystemId, SystemRemoved, UpdateEnded,
    UpdateStarted, WorldPaused, WorldResumed,
};

impl World {
    /// Adds a system and runs its `on_initialize`. A second one of a type replaces the first.
    ///
    /// A system that is added during an update first runs in the next one.
    pub fn add_system<S: System>(&mut self, system: S) {
        self.remove_system::<S>();
        self.insert_system(system, Some(TypeId::of::<S>()), type_name::<S>());
    }

    /// Adds a closure as a system of priority 0, for the life of the world.
    pub fn add_system_fn<F: FnMut(&mut World, f32) + Send + 'static>(&mut self, on_update: F) {
        self.insert_system(Closure(on_update), None, type_name::<F>());
    }

    /// Adds, in name order, every `#[system]` of the program that is not yet there. A game that
    /// calls this first runs the same systems whatever its files hold.
    pub fn start_systems(&mut self) {
        self.in_stages(|stages| {
            for system in systems_named(|_| true) {
                if !stages.world().has_system_of((system.id)()) {
                    stages.run(system.add);
                }
            }
        });
    }

    fn insert_system<S: System>(&mut self, system: S, type_id: Option<TypeId>, path: &'static str) {
        let (priority, pauseable) = (system.priority(), system.pauseable());
        let name = type_head(path);
        let id = (self.schedule).insert(Box::new(system), priority, pauseable, type_id, name);
        self.start_system(id);
    }

    /// Runs a system's `on_shutdown`, ends its listeners and drops it. Returns whether the world
    /// had it. A system that removes itself finishes its update first.
    pub fn remove_system<S: System>(&mut self) -> bool {
        let id = self.system_id::<S>();
        id.map(|id| self.shut_down_system(id)).is_some()
    }

    /// Whether the world has the system.
    pub fn has_system<S: System>(&self) -> bool {
        self.system_id::<S>().is_some()
    }

    /// The world's system of type `S`, unless that system is running.
    pub fn system_mut<S: System>(&mut self) -> Option<&mut S> {
        let entry = self.schedule.entry(self.system_id::<S>()?)?;
        (entry.system.get_mut().as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Enables or disables a system. Returns whether anything changed.
    ///
    /// A disabled system is not updated, but still hears events.
    pub fn set_system_enabled<S: System>(&mut self, enabled: bool) -> bool {
        let entry = self.system_id::<S>().and_then(|id| self.schedule.entry(id));
        let Some(entry) = entry.filter(|entry| entry.enabled != enabled) else {
            return false;
        };
        entry.enabled = enabled;
        let system = entry.name;
        if enabled {
            let name = format!("system.{system}.enabled");
            self.emit(SystemEnabled { system, name });
        } else {
            let name = format!("system.{system}.disabled");
            self.emit(SystemDisabled { system, name });
        }
        true
    }

    /// Whether the world has the system, and it is enabled.
    pub fn is_system_enabled<S: System>(&self) -> bool {
        self.schedule
            .of_type(TypeId::of::<S>())
            .is_some_and(|entry| entry.enabled)
    }

    /// Runs the systems: higher priority first, then in the order added. `dt` is in seconds.
    ///
    /// # Panics
    ///
    /// If it is called during an update.
    #[track_caller]
    pub fn update(&mut self, dt: f32) {
        assert!(
            !self.schedule.updating,
            "`update` was called during an update; call the other system's logic as a function"
        );
        self.schedule.updating = true;
        let dt = dt * self.schedule.time_scale;
        let added = self.schedule.added();
        self.in_stages(|stages| {
            stages.run(|world| {
                world.drop_tombstones();
                world.deliver(UpdateStarted { dt });
            });
            let mut last = None;
            while let Some(id) = stages.world().schedule.next_due(last, added) {
                stages.run(|world| world.run_system(id, |system, world| system.update(world, dt)));
                last = Some(id);
            }
            stages.run(|world| world.deliver(UpdateEnded { dt }));
            stages.world().schedule.updating = false;
        });
    }

    /// Rests the pauseable systems until [`resume`](Self::resume).
    pub fn pause(&mut self) {
        self.set_paused_now(true);
        self.flush();
    }

    /// Ends a [`pause`](Self::pause).
    pub fn resume(&mut self) {
        self.set_paused_now(false);
        self.flush();
    }

    /// Whether the world is paused.
    pub fn is_paused(&self) -> bool {
        self.schedule.paused
    }

    /// Sets what every `dt` is multiplied by, from the next update on.
    pub fn set_time_scale(&mut self, scale: f32) {
        self.schedule.time_scale = scale;
    }

    /// What every `dt` is multiplied by: 1 unless it has been set.
    pub fn time_scale(&self) -> f32 {
        self.schedule.time_scale
    }

    pub(crate) fn set_paused_now(&mut self, paused: bool) {
        match (std::mem::replace(&mut self.schedule.paused, paused), paused) {
            (false, true) => self.deliver(WorldPaused {}),
            (true, false) => self.deliver(WorldResumed {}),
            _ => {}
        }
    }

    fn system_id<S: System>(&self) -> Option<SystemId> {
        self.schedule
            .of_type(TypeId::of::<S>())
            .map(|entry| entry.id)
    }

    fn start_system(&mut self, id: SystemId) {
        let system = self.schedule.entry(id).map_or("", |entry| entry.name);
        self.in_stages(|stages| {
            stages.run(|world| {
                world.lend_system(id, |system, world| system.initialize(world, id));
                world.deliver_deferred();
            });
            stages.run(|world| world.deliver(SystemAdded { system }));
            stages.run(|world| world.finish_removal(id));
        });
    }

    fn run_system(&mut self, id: SystemId, code: impl FnOnce(&mut dyn AnySystem, &mut World)) {
        self.lend_system(id, code);
        self.deliver_deferred();
        self.finish_removal(id);
    }

    /// Takes a system out of the schedule for the length of a call, which so has both the system
    /// and the world. Does nothing if the system is out already.
    pub(super) fn lend_system(
        &mut self,
        id: SystemId,
        code: impl FnOnce(&mut dyn AnySystem, &mut World),
    ) {
        let Some(mut system) = self
            .schedule
            .entry(id)
            .and_then(|entry| entry.system.get_mut().take())
        else {
            return;
        };
        self.catching(|world| code(&mut *system, world));
        if let Some(entry) = self.schedule.entry(id) {
            *entry.system.get_mut() = Some(system);
        }
    }

    fn finish_removal(&mut self, id: SystemId) {
        if self.schedule.entry(id).is_some_and(|entry| entry.leaving) {
            self.shut_down_system(id);
        }
    }

    pub(super) fn shut_down_system(&mut self, id: SystemId) {
        let Some(entry) = self.schedule.entry(id) else {
            return;
        };
        (entry.type_id, entry.enabled, entry.leaving) = (None, false, true);
        let name = entry.name;
        let Some(mut system) = entry.system.get_mut().take() else {
            return;
        };
        self.schedule.remove(id);
        self.bus
            .unsubscribe_owner(Owner::System(id), &mut self.panic);
        self.in_stages(|stages| {
            // What the system's last listeners queued comes before its shutdown.
            stages.run(|_| {});
            stages.run(move |world| system.shut_down(world));
            stages.run(|world| world.deliver(SystemRemoved { system: name }));
        });
    }
}
