//! The trait of systems, and the registry of those that scenes can start.

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;

use super::{Param, ParamSource, Signature, SystemContext};
use crate::dispatch::{Pass, Rule, Rules, SystemId};
use crate::json::type_head;
use crate::world::World;

/// Logic that runs on every [`World::update`]. A world has at most one system of each type.
///
/// With `#[system]` on the impl, a scene that uses `"Velocity"` starts `VelocitySystem` from its
/// `Default`. That attribute also lets the two update methods take the parameters of
/// [`World::run`] in place of the world, and has `before` and `after`.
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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "write `impl System for {Self}`, or wrap a closure in `SystemFn::new`"
)]
pub trait System: Sized + Send + 'static {
    /// Runs once an update. `dt` is in seconds, multiplied by the world's time scale.
    fn on_update(&mut self, world: &mut World, dt: f32) {
        world.run_by_default(self, Pass::Update, dt);
    }

    /// Runs before any `on_update`, once for each whole [fixed step](World::set_fixed_step) that has
    /// passed. `dt` is always that step: the time scale changes how many there are.
    fn on_fixed_update(&mut self, world: &mut World, dt: f32) {
        world.run_by_default(self, Pass::Fixed, dt);
    }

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

    #[doc(hidden)]
    fn __type_rules() -> Vec<Rule> {
        Vec::new()
    }

    #[doc(hidden)]
    fn __rules(&self) -> Vec<Rule> {
        Self::__type_rules()
    }

    /// By pass: whether the impl is known to have no method for it.
    #[doc(hidden)]
    const __IDLE: [bool; 2] = [false; 2];

    /// `Some` if the method of the pass takes parameters. It is then one of the next two.
    #[doc(hidden)]
    fn __signature(&self, pass: Pass) -> Option<Signature> {
        None
    }

    #[doc(hidden)]
    #[inline]
    fn __on_update(&mut self, source: &mut ParamSource<'_>) {
        self.on_update(<&mut World>::fetch(source), f32::fetch(source));
    }

    #[doc(hidden)]
    #[inline]
    fn __on_fixed_update(&mut self, source: &mut ParamSource<'_>) {
        self.on_fixed_update(<&mut World>::fetch(source), f32::fetch(source));
    }
}

impl Rule {
    /// Before `S`.
    pub fn before<S: System>() -> Self {
        Self {
            is_before: true,
            ..Self::after::<S>()
        }
    }

    /// After `S`.
    pub fn after<S: System>() -> Self {
        Self {
            other: TypeId::of::<S>(),
            others_rules: S::__type_rules,
            is_before: false,
        }
    }
}

pub(super) trait AnySystem: Any + Send {
    fn initialize(&mut self, _world: &mut World, _id: SystemId) {}
    fn call(&mut self, pass: Pass, source: &mut ParamSource<'_>);
    fn shut_down(&mut self, _world: &mut World) {}
}

impl<S: System> AnySystem for S {
    fn initialize(&mut self, world: &mut World, id: SystemId) {
        self.on_initialize(&mut SystemContext::new(world, id));
    }

    fn call(&mut self, pass: Pass, source: &mut ParamSource<'_>) {
        match pass {
            Pass::Fixed => self.__on_fixed_update(source),
            Pass::Update => self.__on_update(source),
        }
    }

    fn shut_down(&mut self, world: &mut World) {
        self.on_shutdown(world);
    }
}

/// A system that `#[system]` has made known to scenes.
pub struct SystemSubmission {
    pub(super) scene_name: &'static str,
    pub(super) id: fn() -> TypeId,
    pub(super) path: fn() -> &'static str,
    pub(super) rules: Rules,
    /// `None` for a system without `Default`.
    pub(super) add: Option<fn(&mut World)>,
}

inventory::collect!(SystemSubmission);

impl SystemSubmission {
    /// Describes `S`, which starts with a scene that uses the component `scene_name`.
    pub const fn of<S: System + Default>(scene_name: &'static str) -> Self {
        Self::new::<S>(scene_name, DefaultProbe::<S>::ADD)
    }

    /// The same for a system that may lack `Default`.
    pub const fn new<S: System>(scene_name: &'static str, add: Option<fn(&mut World)>) -> Self {
        Self {
            scene_name,
            id: TypeId::of::<S>,
            path: type_name::<S>,
            rules: S::__type_rules,
            add,
        }
    }

    pub(super) fn type_name(&self) -> &'static str {
        type_head((self.path)())
    }

    /// The order in which a scene starts them, since the linker's varies.
    pub(super) fn order(&self) -> [&'static str; 3] {
        [self.scene_name, self.type_name(), (self.path)()]
    }
}

/// Detects `Default`: the inherent `ADD` shadows that of [`NoDefault`] where it applies.
pub struct DefaultProbe<S>(PhantomData<S>);

impl<S: System + Default> DefaultProbe<S> {
    /// Adds the system.
    pub const ADD: Option<fn(&mut World)> = Some(|world| world.add_system(S::default()));
}

/// The fallback of [`DefaultProbe`].
pub trait NoDefault {
    /// Only the program can add the system.
    const ADD: Option<fn(&mut World)> = None;
}

impl<S> NoDefault for DefaultProbe<S> {}

/// The systems whose component names pass the test, in name order.
pub(super) fn systems_named(is_used: impl Fn(&str) -> bool) -> Vec<&'static SystemSubmission> {
    let all = inventory::iter::<SystemSubmission>.into_iter();
    let mut used: Vec<_> = all.filter(|system| is_used(system.scene_name)).collect();
    used.sort_by_key(|system| system.order());
    used
}
