//! Ten times as many of something other than a scene's entities.

use std::hint::black_box;
use std::time::Duration;

use ecs_scene::prelude::*;

use super::shape::{Shape, timed};
use crate::components::{Position, body, for_each_mark};

pub const SHAPES: &[Shape] = &[
    Shape::linear("signals subscribed", signals),
    Shape::linear("watches each polled once", watches),
    Shape::linear("tags on one entity", tags),
    Shape::linear("scenes loaded and unloaded", scenes),
    Shape::linear("unknown components in a reload", unknown_components),
    Shape {
        name: "a query beside empty tables",
        limit: 1.5,
        count: 100,
        run: empty_tables,
    },
];

fn signals(count: usize) -> Duration {
    let mut world = World::new();
    timed(|| {
        let signals = (0..count).map(|_| world.on_enter(Filter::new(), |_, _| {}));
        let signals: Vec<_> = signals.collect();
        assert!(signals.into_iter().all(|signal| world.off(signal)));
    })
}

fn watches(count: usize) -> Duration {
    let mut world = World::new();
    let entity = world.spawn(());
    timed(|| {
        let watches: Vec<_> = (0..count).map(|_| world.watch(Filter::new())).collect();
        for mut watch in watches {
            assert_eq!(watch.poll(&mut world).added(), [entity]);
        }
    })
}

/// Two entities get the same tags; one loses them one by one, and the other is destroyed.
fn tags(count: usize) -> Duration {
    let mut world = World::new();
    let (first, second) = (world.spawn(()), world.spawn(()));
    let tags: Vec<_> = (0..count).map(|nth| format!("tag{nth}")).collect();
    timed(|| {
        assert!((tags.iter()).all(|tag| world.tag(first, tag) && world.tag(second, tag)));
        assert!(tags.iter().all(|tag| world.untag(first, tag)));
        world.remove_entity(second);
    })
}

fn empty_tables(count: usize) -> Duration {
    let mut world = World::new();
    for bits in 1..=count {
        let entity = world.spawn(body(0));
        for_each_mark!(bits, mark => world.add(entity, mark).unwrap());
        world.remove_entity(entity);
    }
    world.spawn_batch((0..100).map(body));
    timed(|| {
        for _ in 0..100_000 {
            let positions = black_box(&world).query::<&Position>();
            black_box(positions.map(|position| position.x).sum::<f32>());
        }
    })
}

/// Each scene has a name and an entity of its own. They go in the order in which they came.
fn scenes(count: usize) -> Duration {
    let text = |nth| format!(r#"{{ "name": "Room{nth}", "entities": {{ "Door{nth}": {{}} }} }}"#);
    let scenes: Vec<_> = (0..count)
        .map(|nth| Scene::parse(text(nth)).unwrap())
        .collect();
    let mut world = World::new();
    timed(|| {
        let instances = scenes.iter().map(|scene| world.instantiate(scene).unwrap());
        for instance in instances.collect::<Vec<_>>() {
            world.unload(&instance);
        }
        assert!(world.is_empty());
    })
}

/// The edit changes half of one entity's unknown components, and replaces the others.
fn unknown_components(count: usize) -> Duration {
    let scene = |first: usize| {
        let components = (first..first + count).map(|nth| format!(r#""Mod{nth}": {first}"#));
        let components = components.collect::<Vec<_>>().join(",\n");
        let text =
            format!(r#"{{ "entities": {{ "Hero": {{ "components": {{ {components} }} }} }} }}"#);
        Scene::parse(text).unwrap()
    };
    let (mut world, edited) = (World::new(), scene(count / 2));
    let mut level = world.instantiate(&scene(0)).unwrap();
    timed(|| world.reload(&mut level, &edited).unwrap())
}
