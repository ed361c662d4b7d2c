//! Components and helpers that several topics share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use ecs_scene::prelude::*;

#[derive(Component, Default, Debug, Clone, Copy, PartialEq)]
pub struct PositionComponent {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Default, Debug, Clone, Copy, PartialEq)]
pub struct VelocityComponent {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct HealthComponent {
    #[component(default = 100)]
    pub current: i32,
    #[component(default = 100)]
    pub max: i32,
}

#[derive(Component, Debug, PartialEq)]
pub struct DeadTag;

#[derive(Event, Debug, Clone, PartialEq)]
pub enum HealthEvents {
    Damaged { entity: Entity, amount: i32 },
    Died { entity: Entity },
}

#[derive(Event)]
pub struct Ping(pub u32);

pub fn at(x: f32) -> PositionComponent {
    PositionComponent { x, y: 0.0 }
}

pub fn moving(x: f32) -> VelocityComponent {
    VelocityComponent { x, y: 0.0 }
}

pub fn health(current: i32) -> HealthComponent {
    HealthComponent { current, max: 100 }
}

/// What callbacks have seen, in order. Clones share one list, which outlives the world.
pub struct Log<T = String>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, entry: impl Into<T>) {
        self.0.lock().unwrap().push(entry.into());
    }

    /// The entries since the last call.
    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

pub const NOTHING: [&str; 0] = [];

/// A world that has a [`Log`] as a resource, for [`note`].
pub fn logged_world() -> (World, Log) {
    let (mut world, log) = (World::new(), Log::new());
    world.insert_resource(log.clone());
    (world, log)
}

pub fn note(ctx: &WorldContext, entry: impl Into<String>) {
    ctx.resource::<Log>().unwrap().push(entry);
}

/// Notes the name of every event that fits the pattern.
pub fn trace(world: &mut World, pattern: &str) -> Subscription {
    world.on_named(pattern, |event, ctx| note(ctx, event.name()))
}

macro_rules! traced_components {
    ($($component:ident $label:literal),*) => {$(
        /// Notes both of its hooks, with its value and their cause.
        #[derive(Component, Default, Debug, PartialEq)]
        pub struct $component {
            pub id: u32,
        }

        impl Lifecycle for $component {
            fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
                note(ctx, format!("attach {}{} {:?}", $label, self.id, ctx.cause()));
            }

            fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
                note(ctx, format!("detach {}{} {:?}", $label, self.id, ctx.cause()));
            }
        }
    )*};
}

traced_components!(AxeComponent "axe", BowComponent "bow");

pub fn axe(id: u32) -> AxeComponent {
    AxeComponent { id }
}

pub fn bow(id: u32) -> BowComponent {
    BowComponent { id }
}

type Action = Box<dyn FnMut(&mut HookContext<ScriptComponent>) + Send + Sync>;

/// Runs a test's own code in its hooks.
#[derive(Component, Default)]
#[component(transient)]
pub struct ScriptComponent {
    attach: Option<Action>,
    detach: Option<Action>,
}

impl Lifecycle for ScriptComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(action) = &mut self.attach {
            action(ctx);
        }
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(action) = &mut self.detach {
            action(ctx);
        }
    }
}

pub fn on_attach(
    action: impl FnMut(&mut HookContext<ScriptComponent>) + Send + Sync + 'static,
) -> ScriptComponent {
    ScriptComponent {
        attach: Some(Box::new(action)),
        detach: None,
    }
}

pub fn on_detach(
    action: impl FnMut(&mut HookContext<ScriptComponent>) + Send + Sync + 'static,
) -> ScriptComponent {
    ScriptComponent {
        attach: None,
        detach: Some(Box::new(action)),
    }
}

/// The message of the panic that `work` must end in.
#[track_caller]
pub fn panic_message<T>(work: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else {
        panic!("there was no panic");
    };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap().to_string(),
    }
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

pub fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
