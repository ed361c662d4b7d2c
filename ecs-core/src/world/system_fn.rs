use std::any::type_name;
use std::fmt;
use std::panic::Location;

use super::run::ParamFn;
use super::{Lent, Signature, System, World};
use crate::codec::json::type_head;
use crate::dispatch::{Pass, Rule};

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
    code: Code,
    pub(super) pass: Pass,
    pub(super) name: &'static str,
    place: &'static Location<'static>,
    priority: i32,
    pauseable: bool,
    rules: Vec<Rule>,
}

type WorldFn = dyn FnMut(&mut World, f32) + Send;

enum Code {
    Params(Signature, Box<dyn FnMut(&mut Lent) + Send>),
    World(Box<WorldFn>),
}

impl SystemFn {
    /// Takes the parameters of [`World::run`], and `f32` for `dt`.
    #[track_caller]
    pub fn new<F: Send + 'static, P>(mut function: F) -> Self
    where
        for<'f> &'f mut F: ParamFn<P, ()>,
    {
        let call = move |lent: &mut Lent| ParamFn::call(&mut function, lent);
        Self::of::<F>(Code::Params(<&mut F>::declare, Box::new(call)))
    }

    /// Takes the whole world, and `dt`.
    #[track_caller]
    pub fn with_world<F: FnMut(&mut World, f32) + Send + 'static>(function: F) -> Self {
        Self::of::<F>(Code::World(Box::new(function)))
    }

    #[track_caller]
    fn of<F>(code: Code) -> Self {
        Self {
            code,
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

    fn run(&mut self, pass: Pass, world: &mut World, dt: f32) {
        match &mut self.code {
            _ if pass != self.pass => {}
            Code::World(function) => function(world, dt),
            Code::Params(..) => world.run_by_default(self, pass, dt),
        }
    }
}

impl System for SystemFn {
    fn on_update(&mut self, world: &mut World, dt: f32) {
        self.run(Pass::Update, world, dt);
    }

    fn on_fixed_update(&mut self, world: &mut World, dt: f32) {
        self.run(Pass::Fixed, world, dt);
    }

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
        match self.code {
            Code::Params(signature, _) if pass == self.pass => Some(signature),
            _ => None,
        }
    }

    #[inline]
    fn __call(&mut self, _: Pass, lent: &mut Lent<'_>) {
        if let Code::Params(_, function) = &mut self.code {
            function(lent);
        }
    }
}

impl fmt::Debug for SystemFn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SystemFn").field(&self.label()).finish()
    }
}
