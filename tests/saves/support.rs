use std::sync::{Arc, Mutex};

pub use ecs_scene::prelude::*;
pub use serde_json::json;

#[derive(Component, Clone, Default, PartialEq, Debug)]
pub struct HealthComponent {
    pub current: i32,
}

#[derive(Component, Clone, Default)]
pub struct FriendComponent {
    pub of: Option<Entity>,
}

#[derive(Component, Clone, Default)]
pub struct AimComponent {
    #[component(on_dead = clear)]
    pub at: Option<Entity>,
}

#[derive(Component, Clone, Default)]
pub struct NoteComponent {
    pub text: String,
}

pub fn parse(text: &str) -> Scene {
    Scene::parse(text).unwrap()
}

pub fn load(entities: &str) -> World {
    let mut world = World::new();
    world
        .instantiate(&parse(&format!(
            r#"{{ "formatVersion": 3, "entities": {{ {entities} }} }}"#
        )))
        .unwrap();
    world
}

pub fn binary(world: &World) -> Scene {
    Scene::from_bytes("save.sav", world.to_bytes().unwrap()).unwrap()
}

#[track_caller]
pub fn restored(save: &Scene) -> World {
    let mut world = World::new();
    world.restore_scene(save).unwrap();
    world
}

/// A new world from each kind of save.
#[track_caller]
pub fn copies(world: &World) -> [World; 2] {
    [
        restored(&binary(world)),
        restored(&parse(&world.to_json().unwrap())),
    ]
}

#[track_caller]
pub fn id(world: &World, name: &str) -> Entity {
    world.find(name).unwrap_or_else(|| panic!("no {name}"))
}

#[track_caller]
pub fn get<'w, C: Component>(world: &'w World, name: &str) -> &'w C {
    world.get::<C>(id(world, name)).unwrap()
}

#[track_caller]
pub fn assert_says(error: &impl ToString, words: &str) {
    let text = error.to_string();
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

/// Gives the names of the events that match, since its last call.
pub fn log(world: &mut World, pattern: &str) -> impl Fn() -> Vec<String> + use<> {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let shared = lines.clone();
    world.on_named(pattern, move |event: &dyn ecs_scene::AnyEvent, _| {
        shared.lock().unwrap().push(event.name().to_owned())
    });
    move || std::mem::take(&mut *lines.lock().unwrap())
}

/// A world that takes a while to compress and write.
pub fn large(health: i32) -> World {
    let mut world = load(&format!(
        r#""Hero": {{ "components": {{ "Health": {{ "current": {health} }} }} }}"#
    ));
    world.spawn_batch((0..20_000).map(|nth: u64| NoteComponent {
        text: nth.pow(4).to_string(),
    }));
    world
}
