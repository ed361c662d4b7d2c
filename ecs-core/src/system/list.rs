//! Adding, removing and running systems.

use std::any::{Any, TypeId, type_name};

use super::definition::{AnySystem, systems_named};
use super::{Plan, Scheduled, System, SystemFn};
use crate::dispatch::{
    Author, Entry, Owner, Pass, Settings, SystemAdded, SystemDisabled, SystemEnabled, SystemId,
    SystemRemoved,
};
use crate::json::{short_name, type_head};
use crate::world::World;

const PASSES: [Pass; 2] = [Pass::Fixed, Pass::Update];

impl World {
    /// Adds a system and runs its `on_initialize`. A second one of a type replaces the first,
    /// unless that type is [`SystemFn`].
    ///
    /// A system that is added during an update first runs in the next one.
    pub fn add_system<S: System>(&mut self, system: S) {
        self.remove_system::<S>();
        let path = type_name::<S>();
        let closure = (&system as &dyn Any).downcast_ref::<SystemFn>();
        let only_pass = closure.map(|closure| closure.pass);
        let settings = Settings {
            type_id: closure.is_none().then(TypeId::of::<S>),
            name: closure.map_or(type_head(path), |closure| closure.name),
            label: closure.map_or_else(|| short_name(path), SystemFn::label),
            priority: system.priority(),
            path,
            is_programs: self.author == Author::Program,
            pauseable: system.pauseable(),
            rules: system.__rules(),
        };
        let plans = PASSES.map(|pass| {
            let plan = Plan::new(system.__signature(pass)?, self);
            (!plan.takes_world()).then(|| Box::new(plan))
        });
        // A closure is scheduled without its wrapper, which spares each run a call.
        let system: Box<dyn AnySystem> = Box::new(system);
        let system = match only_pass {
            Some(_) => {
                (system as Box<dyn Any>)
                    .downcast::<SystemFn>()
                    .expect("a closure")
                    .function
            }
            None => system,
        };
        let id = (self.schedule()).insert(Scheduled { plans, system }, settings);
        for pass in PASSES {
            if S::__IDLE[pass as usize] || only_pass.is_some_and(|only| only != pass) {
                self.schedule().set_idle(id, pass);
            }
        }
        self.take_saved_switch(id);
        self.start_system(id);
    }

    /// Adds a closure as a system of priority 0, for the life of the world. For parameters, an
    /// order or the fixed step, add a [`SystemFn`].
    #[track_caller]
    pub fn add_system_fn<F: FnMut(&mut World, f32) + Send + 'static>(&mut self, on_update: F) {
        self.add_system(SystemFn::new::<F, (&mut World, f32)>(on_update));
    }

    /// Adds, in name order, every `#[system]` of the program that has a `Default` and is not yet
    /// there. A game that calls this first runs the same systems whatever its files hold.
    pub fn start_systems(&mut self) {
        // They are all the program's now, so no rollback stops one.
        for id in std::mem::take(&mut self.systems_mut().of_scenes.running)
            .into_iter()
            .map(|it| it.id)
        {
            if let Some(entry) = self.schedule().entry(id) {
                entry.settings.is_programs = true;
            }
            self.bus.remove_from_state(Owner::System(id));
        }
        self.in_stages(|stages| {
            for system in systems_named(|_| true) {
                if let Some(add) = system.add
                    && stages.world().system_of((system.id)()).is_none()
                {
                    stages.run(add);
                }
            }
        });
    }

    /// What `on_update` and `on_fixed_update` do unless a system writes them with `&mut World`.
    #[track_caller]
    pub(super) fn run_by_default<S: System>(&mut self, system: &mut S, pass: Pass, dt: f32) {
        if let Some(signature) = system.__signature(pass) {
            // Only user code comes here, such as a system that wraps another.
            let plan = self.plan_of(signature);
            if let Some(obstacle) = plan.obstacle(self) {
                obstacle.raise(&short_name(type_name::<S>()));
            }
            self.run_unscheduled(signature, plan, dt, |source| {
                AnySystem::call(system, pass, source)
            });
        } else if let Some(id) = self.system_id::<S>() {
            self.schedule().set_idle(id, pass);
        }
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
        let id = self.system_id::<S>()?;
        let entry = self.schedule().entry(id)?;
        (&mut *entry.system.get_mut().as_mut()?.system as &mut dyn Any).downcast_mut()
    }

    /// Enables or disables a system. Returns whether anything changed.
    ///
    /// A disabled system is not updated, but still hears events.
    pub fn set_system_enabled<S: System>(&mut self, enabled: bool) -> bool {
        let id = self.system_id::<S>();
        id.is_some_and(|id| self.set_enabled_by_id(id, enabled, self.author))
    }

    pub(super) fn set_enabled_by_id(
        &mut self,
        id: SystemId,
        enabled: bool,
        author: Author,
    ) -> bool {
        let Some(entry) = self.schedule().entry(id).filter(|entry| !entry.leaving) else {
            return false;
        };
        if entry.enabled.set(enabled, author) == enabled {
            return false;
        }
        let system = entry.settings.name;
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
        self.system_of(TypeId::of::<S>())
            .is_some_and(|entry| entry.enabled.value)
    }

    pub(super) fn system_of(&self, type_id: TypeId) -> Option<&Entry<Scheduled>> {
        self.systems()?.schedule.of_type(type_id)
    }

    fn system_id<S: System>(&self) -> Option<SystemId> {
        self.system_of(TypeId::of::<S>()).map(|entry| entry.id)
    }

    fn start_system(&mut self, id: SystemId) {
        let system = self
            .schedule()
            .entry(id)
            .map_or("", |entry| entry.settings.name);
        self.in_stages(|stages| {
            stages.run(|world| {
                world.with_system(id, |system, world| system.initialize(world, id));
                world.deliver_deferred();
            });
            stages.run(|world| world.deliver(SystemAdded { system }));
            stages.run(|world| world.finish_removal(id));
        });
    }

    /// Takes a system out of the schedule for the length of a call, which so has both the system
    /// and the world. Does nothing if the system is out already.
    pub(super) fn with_system(
        &mut self,
        id: SystemId,
        code: impl FnOnce(&mut dyn AnySystem, &mut World),
    ) {
        let Some(mut scheduled) = self
            .schedule()
            .entry(id)
            .and_then(|entry| entry.system.get_mut().take())
        else {
            return;
        };
        self.catching(|world| code(&mut *scheduled.system, world));
        if let Some(entry) = self.schedule().entry(id) {
            *entry.system.get_mut() = Some(scheduled);
        }
    }

    fn finish_removal(&mut self, id: SystemId) {
        if self.schedule().entry(id).is_some_and(|entry| entry.leaving) {
            self.shut_down_system(id);
        }
    }

    pub(super) fn shut_down_system(&mut self, id: SystemId) {
        self.systems_mut().of_scenes.forget(id);
        let Some(entry) = self.schedule().entry(id) else {
            return;
        };
        (entry.settings.type_id, entry.enabled.value, entry.leaving) = (None, false, true);
        let name = entry.settings.name;
        let Some(mut scheduled) = entry.system.get_mut().take() else {
            return;
        };
        self.schedule().remove(id);
        self.bus
            .unsubscribe_owner(Owner::System(id), &mut self.panic);
        self.in_stages(|stages| {
            // What the system's last listeners queued comes before its shutdown.
            stages.run(|_| {});
            stages.run(move |world| {
                scheduled.system.shut_down(world);
                drop(scheduled);
            });
            stages.run(|world| world.deliver(SystemRemoved { system: name }));
        });
    }
}
