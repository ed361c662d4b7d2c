//! Loading and saving, against the glue that one would write with serde's derives.

use std::collections::HashMap;
use std::fs;
use std::rc::Rc;
use std::sync::LazyLock;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{ENTITIES, Lap, Race, timed};
use crate::components::{Health, Position, Velocity, body, digest};

#[derive(Serialize, Deserialize)]
struct TypedScene {
    name: String,
    entities: HashMap<String, TypedEntity>,
}

#[derive(Serialize, Deserialize)]
struct TypedEntity {
    tags: Vec<String>,
    components: TypedComponents,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct TypedComponents {
    position: Position,
    velocity: Velocity,
    health: Health,
}

fn write_scene() -> NamedTempFile {
    let entity = |nth| {
        let (position, velocity, health) = body(nth);
        let tags = vec![["enemy", "prop", "pickup"][nth % 3].to_owned()];
        let components = TypedComponents {
            position,
            velocity,
            health,
        };
        (format!("Entity{nth}"), TypedEntity { tags, components })
    };
    let scene = TypedScene {
        name: "Crowd".into(),
        entities: (0..ENTITIES).map(entity).collect(),
    };
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, serde_json::to_string_pretty(&scene).unwrap()).unwrap();
    file
}

fn read_typed(file: &NamedTempFile) -> TypedScene {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

fn read_ours(file: &NamedTempFile) -> World {
    let mut world = World::new();
    let instance = world.load_scene(file).unwrap();
    assert!(instance.warnings().is_empty());
    world
}

fn entity_digest(name: &str, is_enemy: bool, body: (&Position, &Velocity, &Health)) -> u64 {
    digest(body) * (name.len() as u64 + u64::from(is_enemy))
}

fn typed_digest(scene: &TypedScene) -> u64 {
    let each = scene
        .entities
        .iter()
        .map(|(name, TypedEntity { tags, components })| {
            entity_digest(
                name,
                tags == &["enemy"],
                (
                    &components.position,
                    &components.velocity,
                    &components.health,
                ),
            )
        });
    each.sum()
}

fn world_digest(world: &World) -> u64 {
    let bodies = world.query::<(Entity, (&Position, &Velocity, &Health))>();
    bodies
        .map(|(id, body)| entity_digest(world.name(id).unwrap(), world.has_tag(id, "enemy"), body))
        .sum()
}

fn load<T>(file: &NamedTempFile, read: fn(&NamedTempFile) -> T, digest: fn(&T) -> u64) -> Lap {
    let (time, loaded) = timed(|| read(file));
    Lap {
        time,
        units: ENTITIES,
        check: digest(&loaded),
    }
}

fn save<T>(loaded: T, write: fn(&T) -> String) -> Lap {
    let (time, json) = timed(|| write(&loaded));
    Lap {
        time,
        units: ENTITIES,
        check: typed_digest(&serde_json::from_str(&json).unwrap()),
    }
}

pub(super) fn races() -> [Race; 2] {
    let file: Rc<LazyLock<NamedTempFile>> = Rc::new(LazyLock::new(write_scene));
    let lane = |lap: fn(&NamedTempFile) -> Lap| {
        let file = Rc::clone(&file);
        move || lap(&file)
    };
    [
        Race::new(
            "load_scene",
            1.2,
            lane(|file| load(file, read_ours, world_digest)),
        )
        .against(
            "serde_json",
            lane(|file| load(file, read_typed, typed_digest)),
        ),
        Race::new(
            "to_json",
            1.0,
            lane(|file| save(read_ours(file), |world| world.to_json().unwrap())),
        )
        .against(
            "serde_json",
            lane(|file| {
                save(read_typed(file), |scene| {
                    serde_json::to_string_pretty(scene).unwrap()
                })
            }),
        ),
    ]
}
