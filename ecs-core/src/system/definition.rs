//! The trait of systems, and the registry of those that scenes can start.

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;

use super::{Param, ParamSource, RunCondition, Signature, SystemContext};
use crate::dispatch::{Other, Pass, Rule, Rules, SystemKey};
use crate::json::type_head;
use crate::world::World;

/// Logic that runs on every [`World::update`]. A world has at most one system of each type.
///
/// With `#[system]` on the impl, a scene that uses `"Velocity"` starts `VelocitySystem` from its
/// `Default`. That attribute also lets the two update methods take the parameters of
/// [`World::run`] in place of the world, and has `before`, `after`, `when` and `run_if`.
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
// The compiler shows the lifetime of the two update methods when an impl does not match them. An impl leaves it out.
#[allow(unused_variables, clippy::needless_lifetimes)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type of system",
    note = "for a type of your own, write `impl System`; a function or a `SystemFn` goes by the \
            `SystemId` that `add_system` returns, as in `after_id(id)` and `id.remove(&mut world)`"
)]
pub trait System: Sized + Send + 'static {
    /// Runs once an update. `dt` is in seconds, multiplied by the world's time scale.
    fn on_update<'for_other_parameters_add_the_system_attribute>(
        &mut self,
        world: &'for_other_parameters_add_the_system_attribute mut World,
        dt: f32,
    ) {
        world.run_by_default(self, Pass::Update, dt);
    }

    /// Runs before any `on_update`, once for each whole [fixed step](World::set_fixed_step) that has
    /// passed. `dt` is always that step: the time scale changes how many there are.
    fn on_fixed_update<'for_other_parameters_add_the_system_attribute>(
        &mut self,
        world: &'for_other_parameters_add_the_system_attribute mut World,
        dt: f32,
    ) {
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

    /// What `#[system]` says of it.
    #[doc(hidden)]
    const ATTRIBUTE: Attribute<Self> = Attribute::NONE;
}

/// What `#[system]` knows of an impl.
#[allow(missing_docs)]
pub struct Attribute<S> {
    /// By pass: whether the impl is known to have no method for it.
    pub idle: [bool; 2],
    /// By pass: the method, if it takes parameters.
    pub methods: [Option<Method<S>>; 2],
    pub rules: Rules,
    pub conditions: fn() -> Vec<RunCondition>,
}

/// A method's parameters, and its twin that fetches them.
pub type Method<S> = (Signature, fn(&mut S, &mut ParamSource<'_>));

impl<S> Attribute<S> {
    /// That of an impl without the attribute.
    pub const NONE: Self = Self {
        idle: [false; 2],
        methods: [None; 2],
        rules: Vec::new,
        conditions: Vec::new,
    };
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
            other: Other::Type(TypeId::of::<S>(), S::ATTRIBUTE.rules),
            is_before: false,
        }
    }
}

pub(super) trait AnySystem: Any + Send {
    fn initialize(&mut self, _world: &mut World, _id: SystemKey) {}
    fn call(&mut self, pass: Pass, source: &mut ParamSource<'_>);
    fn shut_down(&mut self, _world: &mut World) {}
}

impl<S: System> AnySystem for S {
    fn initialize(&mut self, world: &mut World, id: SystemKey) {
        self.on_initialize(&mut SystemContext::new(world, id));
    }

    fn call(&mut self, pass: Pass, source: &mut ParamSource<'_>) {
        match (pass, const { S::ATTRIBUTE.methods }) {
            (Pass::Fixed, [Some((_, twin)), _]) | (Pass::Update, [_, Some((_, twin))]) => {
                twin(self, source)
            }
            (Pass::Fixed, _) => {
                self.on_fixed_update(<&mut World>::fetch(source), f32::fetch(source))
            }
            (Pass::Update, _) => self.on_update(<&mut World>::fetch(source), f32::fetch(source)),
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
            rules: S::ATTRIBUTE.rules,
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
    pub const ADD: Option<fn(&mut World)> = Some(|world| _ = world.add_system(S::default()));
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
