//! Loading and saving, against the glue that one would write with serde's derives.

mod foreign;
mod nested;

use std::collections::HashMap;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use ecs_scene::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{ENTITIES, Lap, Race, input, timed};
use crate::components::{Health, Position, Velocity, body};

/// The components of one entity, as a program without an ECS would declare them.
trait Components: Serialize + DeserializeOwned + 'static {
    const FILE: &str;
    const ENTITIES: usize;

    fn of(nth: usize) -> Self;
}

#[derive(Serialize, Deserialize)]
struct TypedScene<C> {
    name: String,
    entities: HashMap<String, TypedEntity<C>>,
}

#[derive(Serialize, Deserialize)]
struct TypedEntity<C> {
    tags: Vec<String>,
    components: C,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Flat {
    position: Position,
    velocity: Velocity,
    health: Health,
}

impl Components for Flat {
    const FILE: &str = "flat.json";
    const ENTITIES: usize = ENTITIES;

    fn of(nth: usize) -> Self {
        let (position, velocity, health) = body(nth);
        Self {
            position,
            velocity,
            health,
        }
    }
}

fn entity_name(nth: usize) -> String {
    format!("Entity{nth}")
}

fn scene_text<C: Components>() -> String {
    let entity = |nth: usize| {
        let tags = vec![["enemy", "prop", "pickup"][nth % 3].to_owned()];
        let components = C::of(nth);
        (entity_name(nth), TypedEntity { tags, components })
    };
    write_typed(&TypedScene {
        name: "Crowd".into(),
        entities: (0..C::ENTITIES).map(entity).collect(),
    })
}

fn read_typed<C: Components>(file: &Path) -> TypedScene<C> {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

fn write_typed<C: Components>(scene: &TypedScene<C>) -> String {
    serde_json::to_string_pretty(scene).unwrap()
}

fn read_ours(file: &Path) -> World {
    let mut world = World::new();
    let instance = world.load_scene(file).unwrap();
    assert!(instance.warnings().is_empty());
    world
}

pub(super) const NESTED_ENTITIES: usize = nested::Typed::ENTITIES;

/// Named entities with strings, lists and references.
pub(super) fn nested_world() -> World {
    read_ours(&input(nested::Typed::FILE, scene_text::<nested::Typed>))
}

fn write_ours(world: &World) -> String {
    world.to_json().unwrap()
}

/// Sums up every name, tag and value of a save, whatever its order and layout.
fn digest<C: Components>(json: &str) -> u64 {
    let scene: TypedScene<C> = serde_json::from_str(json).unwrap();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let hash = |entity| hasher.hash_one(serde_json::to_vec(&entity).unwrap());
    scene.entities.iter().map(hash).fold(0, u64::wrapping_add)
}

/// The laps of one contender's load and save.
fn laps<C: Components, T: 'static>(
    read: fn(&Path) -> T,
    write: fn(&T) -> String,
) -> (impl Fn() -> Lap, impl Fn() -> Lap) {
    let lap = |time, json: String| Lap {
        time,
        units: C::ENTITIES,
        check: digest::<C>(&json),
    };
    let load = move || {
        let file = input(C::FILE, scene_text::<C>);
        let (time, loaded) = timed(|| read(&file));
        lap(time, write(&loaded))
    };
    let save = move || {
        let loaded = read(&input(C::FILE, scene_text::<C>));
        let (time, json) = timed(|| write(&loaded));
        lap(time, json)
    };
    (load, save)
}

fn load_and_save<C: Components>(kind: &str, [load, save]: [f64; 2]) -> [Race; 2] {
    let ours = laps::<C, _>(read_ours, write_ours);
    let typed = laps::<C, _>(read_typed::<C>, write_typed);
    // What any contender pays the system: for reading the file, and for the memory of a save.
    let text = laps::<C, _>(|file| fs::read_to_string(file).unwrap(), String::clone);
    [
        Race::new(format!("load_scene, {kind}"), load, ours.0)
            .against("serde_json", typed.0)
            .beside("the text alone", text.0),
        Race::new(format!("to_json, {kind}"), save, ours.1)
            .against("serde_json", typed.1)
            .beside("the text alone", text.1),
    ]
}

pub(super) fn races() -> impl Iterator<Item = Race> {
    let pairs = [
        load_and_save::<Flat>("flat components", [0.8, 0.6]),
        load_and_save::<nested::Typed>("nested components", [1.0, 0.8]),
        load_and_save::<foreign::Prop>("foreign serde types", [1.0, 0.8]),
        load_and_save::<foreign::Trigger>("tagged serde enums", [1.0, 0.8]),
    ];
    pairs.into_iter().flatten()
}
