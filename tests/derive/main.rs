//! The macros, as a user sees them. Nothing that they generate may raise a warning.
//!
//! The whole program shares the registry, so a type that a scene names needs a name of its own.

#![deny(warnings)]
#![forbid(unsafe_code)]

mod columns;
mod data;
mod defaults;
mod events;
mod fields;
mod generics;
mod groups;
mod hooks;
mod hygiene;
mod names;
mod resources;
mod serde_attributes;
mod shapes;
mod systems;
mod versions;

use std::fmt::Debug;

use ecs_scene::prelude::*;

/// Reads a component that must be accepted.
#[track_caller]
fn load<C: AnyComponent>(json: &str) -> C {
    match World::new().component_from_json(json) {
        Ok(component) => component,
        Err(error) => panic!("{json} was refused: {error}"),
    }
}

/// The message for a component that must be refused.
#[track_caller]
fn refusal<C: AnyComponent>(json: &str) -> String {
    let result = World::new().component_from_json::<C>(json);
    result.err().expect("the JSON was accepted").to_string()
}

/// A component's JSON without its white space, so that the order of keys is compared too.
#[track_caller]
fn saved<C: AnyComponent>(component: C) -> String {
    let mut world = World::new();
    let entity = world.spawn(component);
    compact(&world.component_to_json::<C>(entity).unwrap().unwrap())
}

fn compact(json: &str) -> String {
    json.split_whitespace().collect()
}

#[track_caller]
fn assert_saved_form<C: AnyComponent + PartialEq + Debug>(component: C, json: &str) {
    assert_eq!(load::<C>(json), component);
    assert_eq!(saved(component), json);
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

/// A scene whose one entity, `It`, has these components.
fn scene(components: &str) -> Scene {
    let text = format!(r#"{{"entities": {{"It": {{"components": {{{components}}}}}}}}}"#);
    Scene::parse(text).unwrap()
}

/// Loads such a scene, which must raise no warning.
#[track_caller]
fn world_with(components: &str) -> (World, Entity) {
    let mut world = World::new();
    let loader = SceneLoader::new().strict(true);
    if let Err(error) = loader.instantiate(&scene(components), &mut world) {
        panic!("{error}");
    }
    let entity = world.find("It").unwrap();
    (world, entity)
}
