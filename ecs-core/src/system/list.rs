//! Adding, removing and running systems.

use std::any::{Any, TypeId, type_name};

use super::chain::Functions;
use super::condition::Conditions;
use super::definition::{AnySystem, systems_named};
use super::{Plan, Scheduled, System, SystemFn, SystemId};
use crate::dispatch::{
    Author, Entry, Owner, Pass, Settings, SystemAdded, SystemDisabled, SystemEnabled, SystemKey,
    SystemRemoved, Timer,
};
use crate::json::{short_name, type_head};
use crate::world::{Stages, World};

/// What [`World::add_system`] takes: a [`System`], a function of parameters, a tuple of those functions,
/// or a [`SystemFn`]. `M` tells the impls apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "write `impl System` for a type; a function returns nothing, and each of its parameters has a \
            type: `View<..>`, `Res<T>`, `ResMut<T>`, `Commands`, `Entities`, `Prefabs`, `Index<C>`, `Referrers<C>` \
            or `On<E>`, or else `&mut World`; and `f32` for the time"
)]
pub trait IntoSystem<M> {
    #[doc(hidden)]
    #[track_caller]
    fn add_to(self, world: &mut World) -> SystemId;
}

#[diagnostic::do_not_recommend]
impl<S: System> IntoSystem<()> for S {
    fn add_to(self, world: &mut World) -> SystemId {
        let (path, attribute) = (type_name::<S>(), S::ATTRIBUTE);
        let settings = Settings {
            type_id: Some(TypeId::of::<S>()),
            name: type_head(path),
            label: short_name(path),
            path: Some(path.to_owned()),
            is_programs: world.author == Author::Program,
            priority: self.priority(),
            pauseable: self.pauseable(),
            rules: (attribute.rules)(),
            transitions: Vec::new(),
            shared_switch: None,
        };
        let conditions = Conditions::new((attribute.conditions)(), false, &settings.label, world);
        world.remove_system::<S>();
        let plans = attribute.methods.map(|method| {
            let plan = Plan::new(method?.0, world);
            (!plan.takes_world()).then(|| Box::new(plan))
        });
        let scheduled = Scheduled {
            plans,
            system: Box::new(self),
            conditions,
        };
        world.insert_system(scheduled, settings, attribute.idle, None)
    }
}

#[diagnostic::do_not_recommend]
impl IntoSystem<SystemFn> for SystemFn {
    fn add_to(self, world: &mut World) -> SystemId {
        self.add(world)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Functions<M>, M> IntoSystem<(M,)> for F {
    fn add_to(self, world: &mut World) -> SystemId {
        SystemFn::new(self).add(world)
    }
}

impl Stages<'_> {
    /// Runs the systems that wait for the present value of a state to be entered, or else left.
    pub(super) fn run_transition_systems(&mut self, state: TypeId, is_enter: bool) {
        // A system may restore a save, and with it another state.
        let mut ids = Vec::new();
        self.run(|world| {
            ids = world.schedule().ids();
            let (systems, state) = (world.systems(), world.resources.get(&state));
            ids.retain(|&id| {
                let transitions = systems
                    .and_then(|all| all.schedule.get(id))
                    .map_or(&[][..], |it| &it.settings.transitions);
                transitions.iter().any(|it| {
                    it.is_enter == is_enter && state.is_some_and(|state| (it.is_about)(&**state))
                })
            });
        });
        for id in ids {
            self.run(|world| {
                if let Some(entry) = world.schedule().get(id).filter(|it| it.enabled.value) {
                    let label = entry.settings.label.clone();
                    world.with_scheduled(id, |scheduled, world| {
                        if scheduled.may_run(world) {
                            scheduled.run(world, Pass::Update, 0.0, |_| label);
                        }
                    });
                    world.finish_removal(id);
                }
            });
        }
    }
}

impl World {
    /// Adds a system: a value of a type that implements [`System`], whose `on_initialize` it runs, or a
    /// function of parameters. For an order, a condition or the fixed step, wrap that in a [`SystemFn`].
    ///
    /// A second value of a type replaces the first. A system that is added during an update first runs in
    /// the next one.
    ///
    /// # Panics
    ///
    /// If the options of a `SystemFn` do not go together, or a condition could change the world.
    #[track_caller]
    pub fn add_system<M>(&mut self, system: impl IntoSystem<M>) -> SystemId {
        system.add_to(self)
    }

    /// `idle` says by pass whether it does nothing there.
    pub(super) fn insert_system(
        &mut self,
        scheduled: Scheduled,
        settings: Settings,
        idle: [bool; 2],
        timer: Option<Timer>,
    ) -> SystemId {
        let schedule = self.schedule();
        let key = schedule.insert(scheduled, settings, timer);
        for pass in [Pass::Fixed, Pass::Update]
            .into_iter()
            .filter(|&it| idle[it as usize])
        {
            schedule.set_idle(key, pass);
        }
        self.take_saved_settings(key);
        self.start_system(key);
        SystemId {
            world: self.id,
            key,
        }
    }

    /// [`add_system`](Self::add_system) for a closure that takes the world and `dt`, whose types need not be written.
    #[track_caller]
    pub fn add_system_fn<F: FnMut(&mut World, f32) + Send + 'static>(&mut self, on_update: F) {
        self.add_system(SystemFn::new::<F, [(&mut World, f32); 1]>(on_update));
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
        if let Some((signature, _)) = S::ATTRIBUTE.methods[pass as usize] {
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
        id: SystemKey,
        enabled: bool,
        author: Author,
    ) -> bool {
        let Some(entry) = self.schedule().entry(id).filter(|entry| !entry.leaving) else {
            return false;
        };
        if entry.set_enabled(enabled, author) == enabled {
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

    fn system_id<S: System>(&self) -> Option<SystemKey> {
        self.system_of(TypeId::of::<S>()).map(|entry| entry.id)
    }

    fn start_system(&mut self, id: SystemKey) {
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
        id: SystemKey,
        code: impl FnOnce(&mut dyn AnySystem, &mut World),
    ) {
        self.with_scheduled(id, |scheduled, world| code(&mut *scheduled.system, world));
    }

    fn with_scheduled(&mut self, id: SystemKey, code: impl FnOnce(&mut Scheduled, &mut World)) {
        let Some(mut scheduled) = self
            .schedule()
            .entry(id)
            .and_then(|entry| entry.system.get_mut().take())
        else {
            return;
        };
        self.catching(|world| code(&mut scheduled, world));
        if let Some(entry) = self.schedule().entry(id) {
            *entry.system.get_mut() = Some(scheduled);
        }
    }

    fn finish_removal(&mut self, id: SystemKey) {
        if self.schedule().entry(id).is_some_and(|entry| entry.leaving) {
            self.shut_down_system(id);
        }
    }

    pub(super) fn shut_down_system(&mut self, id: SystemKey) {
        self.systems_mut().of_scenes.forget(id);
        let Some(entry) = self.schedule().entry(id) else {
            return;
        };
        entry.set_enabled(false, Author::Game);
        (entry.settings.type_id, entry.settings.path, entry.leaving) = (None, None, true);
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
