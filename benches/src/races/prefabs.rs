//! Prefabs, against writing the same entities out.

use ecs_scene::prelude::*;
use serde_json::{Map, json};

use super::{ENTITIES, Lap, Race, input, timed};
use crate::components::{Health, Position, Velocity, body, digest};

fn components(position: Position) -> Value {
    let (_, velocity, health) = body(1);
    json!({ "Position": position, "Velocity": velocity, "Health": health })
}

/// A scene whose entities differ in their position alone.
fn scene_text(header: &str, entity: fn(Position) -> Value) -> String {
    let entities: Map<_, _> = (0..ENTITIES)
        .map(|nth| (format!("Entity{nth}"), entity(body(nth).0)))
        .collect();
    let entities = serde_json::to_string_pretty(&entities).unwrap();
    format!(r#"{{ {header} "entities": {entities} }}"#)
}

fn header(tags: &[&str]) -> String {
    let prefabs = json!({ "Orc": { "tags": tags, "components": components(body(1).0) } });
    format!(r#""formatVersion": 2, "prefabs": {prefabs},"#)
}

fn with_prefabs() -> String {
    scene_text(
        &header(&["enemy"]),
        |position| json!({ "prefab": "Orc", "components": { "Position": position } }),
    )
}

fn written_out() -> String {
    scene_text(
        "",
        |position| json!({ "tags": ["enemy"], "components": components(position) }),
    )
}

fn lap(mut world: World, work: impl FnOnce(&mut World)) -> Lap {
    let (time, ()) = timed(|| work(&mut world));
    Lap {
        time,
        units: ENTITIES,
        check: world
            .query::<(&Position, &Velocity, &Health)>()
            .map(digest)
            .sum(),
    }
}

fn load(name: &'static str, text: fn() -> String) -> impl Fn() -> Lap {
    move || {
        let path = input(name, text);
        lap(World::new(), |world| {
            assert!(world.load_scene(path).unwrap().warnings().is_empty())
        })
    }
}

fn spawn_prefab() -> Lap {
    let mut world = World::new();
    let scene = Scene::parse(format!("{{ {} }}", header(&[]))).unwrap();
    world.instantiate(&scene).unwrap();
    lap(world, |world| {
        (0..ENTITIES).for_each(|_| _ = world.spawn_prefab("Orc").unwrap())
    })
}

fn spawn_typed() -> Lap {
    lap(World::new(), |world| {
        (0..ENTITIES).for_each(|_| _ = world.spawn(body(1)))
    })
}

pub(super) fn races() -> [Race; 2] {
    [
        Race::new(
            "load prefab instances",
            0.7,
            load("instances.json", with_prefabs),
        )
        .against("written out", load("written-out.json", written_out)),
        Race::new("spawn_prefab", 2.0, spawn_prefab).against("typed spawn", spawn_typed),
    ]
}
