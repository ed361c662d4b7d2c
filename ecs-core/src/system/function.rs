use std::any::type_name;
use std::fmt;
use std::panic::Location;

use super::param::ParamFnMut;
use super::{AnySystem, ParamSource, Signature, System};
use crate::dispatch::{Pass, Rule};
use crate::json::type_head;

/// A closure or a function as a system, with parameters, an order, or the fixed step.
///
/// A world can have any number of them, and keeps them for its life.
///
/// ```
/// # use ecs_core::prelude::*;
/// use ecs_core::{ResMut, SystemFn};
///
/// struct InputSystem;
/// impl System for InputSystem {}
/// struct Seconds(f32);
///
/// let mut world = World::new();
/// world.insert_resource(Seconds(0.0));
/// let clock = SystemFn::new(|mut seconds: ResMut<Seconds>, dt: f32| seconds.0 += dt);
/// world.add_system(clock.after::<InputSystem>());
/// world.update(0.5);
/// assert_eq!(world.resource::<Seconds>().unwrap().0, 0.5);
/// ```
#[must_use = "pass it to `add_system`"]
pub struct SystemFn {
    signature: Signature,
    pub(super) function: Box<dyn AnySystem>,
    pub(super) pass: Pass,
    pub(super) name: &'static str,
    place: &'static Location<'static>,
    priority: i32,
    pauseable: bool,
    rules: Vec<Rule>,
}

struct Closure<F>(F);

impl<F: FnMut(&mut ParamSource) + Send + 'static> AnySystem for Closure<F> {
    fn call(&mut self, _: Pass, source: &mut ParamSource<'_>) {
        (self.0)(source);
    }
}

impl SystemFn {
    /// The function takes the parameters of [`run`](crate::World::run) or else `&mut World`, and
    /// `f32` for `dt`.
    #[track_caller]
    pub fn new<F: ParamFnMut<P>, P>(mut function: F) -> Self {
        Self {
            signature: F::SIGNATURE,
            function: Box::new(Closure(move |source: &mut ParamSource| {
                function.call(source)
            })),
            pass: Pass::Update,
            name: type_head(type_name::<F>()),
            place: Location::caller(),
            priority: 0,
            pauseable: true,
            rules: Vec::new(),
        }
    }

    /// Runs it on the fixed step, like [`System::on_fixed_update`], and not once an update.
    pub fn fixed(mut self) -> Self {
        self.pass = Pass::Fixed;
        self
    }

    /// Runs it before `S`, if the world has that.
    pub fn before<S: System>(mut self) -> Self {
        self.rules.push(Rule::before::<S>());
        self
    }

    /// Runs it after `S`, if the world has that.
    pub fn after<S: System>(mut self) -> Self {
        self.rules.push(Rule::after::<S>());
        self
    }

    /// Sets its [`System::priority`].
    pub fn with_priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// Lets it run while the world is paused.
    pub fn unpauseable(mut self) -> Self {
        self.pauseable = false;
        self
    }

    pub(super) fn label(&self) -> String {
        match self.name {
            "{{closure}}" => format!("the closure at {}", self.place),
            name => name.to_owned(),
        }
    }
}

impl System for SystemFn {
    fn priority(&self) -> i32 {
        self.priority
    }

    fn pauseable(&self) -> bool {
        self.pauseable
    }

    fn __rules(&self) -> Vec<Rule> {
        self.rules.clone()
    }

    fn __signature(&self, pass: Pass) -> Option<Signature> {
        (pass == self.pass).then_some(self.signature)
    }

    fn __on_update(&mut self, source: &mut ParamSource<'_>) {
        self.function.call(Pass::Update, source);
    }

    fn __on_fixed_update(&mut self, source: &mut ParamSource<'_>) {
        self.function.call(Pass::Fixed, source);
    }
}

impl fmt::Debug for SystemFn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SystemFn").field(&self.label()).finish()
    }
}
