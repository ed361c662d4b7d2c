use std::panic::{AssertUnwindSafe, catch_unwind};

pub use ecs_scene::prelude::*;
pub use serde_json::json;

#[derive(Resource, Clone, Copy, Default, PartialEq, Debug)]
#[resource(state)]
pub enum Phase {
    #[default]
    Menu,
    Playing,
    Over,
}

/// What hooks and systems have done.
#[derive(Default)]
pub struct Trace(pub Vec<String>);

#[derive(Event)]
pub struct Ping;

pub fn empty() -> World {
    let mut world = World::new();
    world.insert_resource(Trace::default());
    world
}

pub fn trace(world: &mut World) -> String {
    std::mem::take(&mut world.resource_mut::<Trace>().unwrap().0).join(" ")
}

pub fn note(ctx: &mut WorldContext, line: impl Into<String>) {
    ctx.resource_mut::<Trace>().unwrap().0.push(line.into());
}

/// A system that notes a word.
pub fn says(word: &'static str) -> SystemFn {
    SystemFn::new(move |mut trace: ResMut<Trace>| trace.0.push(word.into()))
}

pub fn update(world: &mut World, dt: f32) -> String {
    world.update(dt);
    trace(world)
}

pub fn level(keys: &str) -> Scene {
    Scene::parse(format!(r#"{{ "formatVersion": 2, {keys} }}"#)).unwrap()
}

pub fn save(world: &World) -> Scene {
    Scene::parse(world.to_json().unwrap()).unwrap()
}

pub fn saved(world: &World) -> Value {
    serde_json::from_str(&world.to_json().unwrap()).unwrap()
}

#[track_caller]
pub fn assert_says(error: impl ToString, part: &str) {
    let text = error.to_string();
    assert!(text.contains(part), "{text}");
}

#[track_caller]
pub fn assert_panics<T>(code: impl FnOnce() -> T, part: &str) {
    let payload = catch_unwind(AssertUnwindSafe(code)).err().expect("a panic");
    let text = payload.downcast_ref::<String>().map(|it| &**it);
    assert_says(
        text.or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap(),
        part,
    );
}
