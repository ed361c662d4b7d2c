//! Ten times as many prefabs, patches or descendants of an inactive entity.

use std::time::Duration;

use ecs_scene::prelude::*;

use super::shape::{Shape, timed};
use crate::components::{Position, body};

pub const SHAPES: &[Shape] = &[
    Shape::linear("prefabs that name each other", |count| {
        load(&[], &[library(count)])
    })
    .around(1_000),
    Shape::linear("prefabs that one patch reaches", |count| {
        load(&[library(count)], &[patches([0])])
    })
    .around(1_000),
    Shape::linear("patches in one mod", |count| {
        load(&[library(count)], &[patches(1..count)])
    })
    .around(1_000),
    Shape::linear("mods that each patch a prefab", |count| {
        mods(count, count, |nth| nth)
    })
    .around(1_000),
    Shape::linear("mods that all patch one prefab", |count| {
        mods(count, 2, |_| 1)
    })
    .around(1_000),
    Shape::linear("children of a deactivated entity", |count| {
        deactivate(count, |_| 0)
    }),
    Shape::linear("descendants in a deactivated chain", |count| {
        deactivate(count, |nth| nth - 1)
    }),
];

#[derive(Component, Clone, Default)]
struct IngredientComponent {
    of: PrefabRef,
    amount: usize,
}

fn scene(key: &str, members: impl Iterator<Item = String>) -> Scene {
    let members = Vec::from_iter(members).join(",\n");
    Scene::parse(format!(
        r#"{{ "formatVersion": 3, "{key}": {{ {members} }} }}"#
    ))
    .unwrap()
}

/// All inherit from `P0`.
fn library(count: usize) -> Scene {
    let derived = (1..count).map(|nth| {
        let of = count - nth;
        format!(r#""P{nth}": {{ "prefab": "P0", "alias": ["Q{nth}"], "components": {{ "Ingredient": {{ "of": "P{of}" }} }} }}"#)
    });
    scene("prefabs", derived.chain([r#""P0": {}"#.to_owned()]))
}

fn patches(prefabs: impl IntoIterator<Item = usize>) -> Scene {
    let patch =
        |nth| format!(r#""P{nth}": {{ "components": {{ "Ingredient": {{ "amount": {nth} }} }} }}"#);
    scene("patches", prefabs.into_iter().map(patch))
}

fn load(before: &[Scene], scenes: &[Scene]) -> Duration {
    let mut world = World::new();
    let mut load_all =
        |scenes: &[Scene]| Vec::from_iter(scenes.iter().map(|it| world.instantiate(it).unwrap()));
    let mut kept = load_all(before);
    timed(|| kept.append(&mut load_all(scenes)))
}

fn mods(count: usize, prefabs: usize, target: fn(usize) -> usize) -> Duration {
    load(
        &[library(prefabs)],
        &Vec::from_iter((1..count).map(|nth| patches([target(nth)]))),
    )
}

fn deactivate(count: usize, parent: fn(usize) -> usize) -> Duration {
    let mut world = World::new();
    let all = world.spawn_batch((0..count).map(body));
    (1..count).for_each(|nth| world.set_parent(all[nth], all[parent(nth)]).unwrap());
    timed(|| {
        for (active, matched) in [(false, 0), (true, count)] {
            world.set_active(all[0], active);
            assert_eq!(world.query::<&Position>().count(), matched);
        }
    })
}
