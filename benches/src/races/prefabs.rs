//! Prefabs, against writing the same entities out.

use std::fs;
use std::sync::LazyLock;

use ecs_scene::prelude::*;
use serde_json::{Map, json};
use tempfile::NamedTempFile;

use super::{ENTITIES, Lap, Race, timed};
use crate::components::{Health, Position, Velocity, body, digest};

fn components(position: Position) -> Value {
    let (_, velocity, health) = body(1);
    json!({ "Position": position, "Velocity": velocity, "Health": health })
}

/// A scene whose entities differ in their position alone.
fn write_scene(header: &str, entity: fn(Position) -> Value) -> NamedTempFile {
    let entities: Map<_, _> = (0..ENTITIES).map(|nth| (format!("Entity{nth}"), entity(body(nth).0))).collect();
    let entities = serde_json::to_string_pretty(&entities).unwrap();
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, format!(r#"{{ {header} "entities": {entities} }}"#)).unwrap();
    file
}

fn header(tags: &[&str]) -> String {
    let prefabs = json!({ "Orc": { "tags": tags, "components": components(body(1).0) } });
    format!(r#""formatVersion": 2, "prefabs": {prefabs},"#)
}

fn with_prefabs() -> NamedTempFile {
    write_scene(&header(&["enemy"]), |position| json!({ "prefab": "Orc", "components": { "Position": position } }))
}

fn written_out() -> NamedTempFile {
    write_scene("", |position| json!({ "tags": ["enemy"], "components": components(position) }))
}

fn lap(mut world: World, work: impl FnOnce(&mut World)) -> Lap {
    let (time, ()) = timed(|| work(&mut world));
    Lap {
        time,
        units: ENTITIES,
        check: world.query::<(&Position, &Velocity, &Health)>().map(digest).sum(),
    }
}

fn load(write: fn() -> NamedTempFile) -> impl Fn() -> Lap {
    let file = LazyLock::new(write);
    move || {
        let path = file.path();
        lap(World::new(), |world| assert!(world.load_scene(path).unwrap().warnings().is_empty()))
    }
}

fn spawn_prefab() -> Lap {
    let mut world = World::new();
    let scene = Scene::parse(format!("{{ {} }}", header(&[]))).unwrap();
    world.instantiate(&scene).unwrap();
    lap(world, |world| (0..ENTITIES).for_each(|_| _ = world.spawn_prefab("Orc").unwrap()))
}

fn spawn_typed() -> Lap {
    lap(World::new(), |world| (0..ENTITIES).for_each(|_| _ = world.spawn(body(1))))
}

pub(super) fn races() -> [Race; 2] {
    [
        Race::new("load prefab instances", 0.7, load(with_prefabs)).against("written out", load(written_out)),
        Race::new("spawn_prefab", 3.0, spawn_prefab).against("typed spawn", spawn_typed),
    ]
}
