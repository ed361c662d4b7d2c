//! Work that must not get slower with all that a world or a file has been through.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use ecs_scene::prelude::*;

use super::shape::{Shape, timed};

pub const SHAPES: &[Shape] = &[
    Shape::linear("snapshots, as listeners come and go", snapshots).around(1_000),
    Shape::linear("members of an `on_dead` list that die together", |count| {
        die_together(count, ListComponent)
    }),
    Shape::linear("keys of an `on_dead` map that die one by one", |count| {
        die_singly(count, |all| {
            KeysComponent(all.into_iter().zip(0..).collect())
        })
    }),
    Shape::linear("members of an `on_dead` set that die one by one", |count| {
        die_singly(count, |all| SetComponent(all.into_iter().collect()))
    }),
    Shape::linear("values of an `on_dead` map that die together", |count| {
        die_together(count, |all| ValuesComponent((0..).zip(all).collect()))
    }),
    Shape::linear("rounds of restore, adopt and reload", rounds).around(1_000),
    Shape::linear("prefabs in one chain, with references", prefab_chain).around(1_000),
    Shape::linear(
        "entities that a reload puts into a chain",
        reload_into_chain,
    ),
    Shape::linear(
        "strings in a prefab that equal its references",
        equal_strings,
    ),
    Shape::linear("references to an instance with a long name", long_name),
    Shape::linear("combinations of sparse components", sparse_combinations).around(400),
];

#[derive(Component, Clone)]
struct EarComponent;

impl Lifecycle for EarComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.listen(|_, _: &WorldPaused, _| {});
    }
}

#[derive(Component)]
struct ListComponent(#[component(on_dead = clear)] Vec<Entity>);

#[derive(Component)]
struct SetComponent(#[component(on_dead = clear)] HashSet<Entity>);

#[derive(Component)]
struct KeysComponent(#[component(on_dead = clear)] HashMap<Entity, u32>);

#[derive(Component)]
struct ValuesComponent(#[component(on_dead = clear)] HashMap<u32, Entity>);

#[derive(Component, Clone, Default)]
struct NotesComponent {
    about: Vec<Entity>,
    words: Vec<String>,
}

#[derive(Component)]
#[component(sparse, transient)]
struct Flag<const N: usize>;

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",\n")
}

fn level(keys: &str) -> Scene {
    Scene::parse(format!(r#"{{ "formatVersion": 2, {keys} }}"#)).unwrap()
}

fn snapshots(count: usize) -> Duration {
    let (mut world, mut kept) = (World::new(), Vec::new());
    timed(|| {
        for _ in 0..count {
            let entity = world.spawn(EarComponent);
            kept.push(world.snapshot().unwrap());
            world.remove_entity(entity);
        }
    })
}

fn die_together<C: Component>(count: usize, holder: fn(Vec<Entity>) -> C) -> Duration {
    let mut world = World::new();
    let (root, members) = (
        world.spawn(()),
        Vec::from_iter((0..count).map(|_| world.spawn(()))),
    );
    members
        .iter()
        .for_each(|&it| world.set_parent(it, root).unwrap());
    world.spawn(holder(members));
    timed(|| assert!(world.remove_entity(root)))
}

fn die_singly<C: Component>(count: usize, holder: fn(Vec<Entity>) -> C) -> Duration {
    let mut world = World::new();
    let members = Vec::from_iter((0..count).map(|_| world.spawn(())));
    world.spawn(holder(members.clone()));
    timed(|| assert!(members.iter().all(|&it| world.remove_entity(it))))
}

/// Every instance is kept.
fn rounds(count: usize) -> Duration {
    let [old, new] = [0, 1].map(|nth| {
        level(&format!(
            r#""revision": {nth}, "entities": {{ "Door": {{}} }}"#
        ))
    });
    let (mut world, mut kept) = (World::new(), Vec::new());
    world.instantiate(&old).unwrap();
    let save = Scene::parse(world.to_json().unwrap()).unwrap();
    timed(|| {
        for _ in 0..count {
            kept.push(world.restore_scene(&save).unwrap());
            let mut instance = SceneLoader::new().adopt(&old, &world).unwrap();
            world.reload(&mut instance, &new).unwrap();
            kept.push(instance);
        }
    })
}

/// Loads a scene, and spawns its prefab `P0`.
fn load_and_spawn(scene: &Scene) -> Duration {
    let mut world = World::new();
    timed(|| {
        world.instantiate(scene).unwrap();
        world.spawn_prefab("P0").unwrap();
    })
}

fn prefab_chain(count: usize) -> Duration {
    let prefabs = list(count, |nth| {
        let base = nth + 1;
        format!(
            r#""P{nth}": {{ "prefab": "P{base}", "components": {{ "Notes": {{ "about": ["P{nth}", "P{count}"] }} }} }}"#
        )
    });
    load_and_spawn(&level(&format!(
        r#""prefabs": {{ {prefabs}, "P{count}": {{}} }}, "entities": {{ "E": {{ "prefab": "P0" }} }}"#
    )))
}

fn notes(count: usize, words: usize, name: &str) -> Duration {
    let [about, words] = [count, words].map(|count| list(count, |_| r#""P0""#.into()));
    load_and_spawn(&level(&format!(
        r#""prefabs": {{ "P0": {{ "components": {{ "Notes": {{ "about": [{about}], "words": [{words}] }} }} }} }},
        "entities": {{ "{name}": {{ "prefab": "P0" }} }}"#
    )))
}

fn equal_strings(count: usize) -> Duration {
    notes(count, count, "E")
}

fn long_name(count: usize) -> Duration {
    notes(count, 0, &"n".repeat(4 * count))
}

fn reload_into_chain(count: usize) -> Duration {
    let scene = |keys: fn(usize) -> String| {
        let entities = list(count, |nth| {
            format!(r#""E{}": {{ {} }}"#, nth + 1, keys(nth))
        });
        level(&format!(r#""entities": {{ "E0": {{}}, {entities} }}"#))
    };
    let (mut world, chain) = (World::new(), scene(|nth| format!(r#""parent": "E{nth}""#)));
    let mut instance = world.instantiate(&scene(|_| String::new())).unwrap();
    timed(|| world.reload(&mut instance, &chain).unwrap())
}

fn sparse_combinations(count: usize) -> Duration {
    macro_rules! flags {
        ($($bit:literal)*) => { [$(|world: &mut World, entity| world.add(entity, Flag::<$bit>).unwrap()),*] };
    }
    let (mut world, flags) = (World::new(), flags!(0 1 2 3 4 5 6 7 8 9 10 11));
    timed(|| {
        // An odd factor gives each its own combination, of six on average.
        for bits in (0..count).map(|nth| nth * 2_531) {
            let entity = world.spawn(());
            let chosen = flags
                .iter()
                .enumerate()
                .filter(|(bit, _)| bits >> bit & 1 == 1);
            let count = chosen.map(|(_, add)| add(&mut world, entity)).count();
            assert_eq!(world.entity(entity).unwrap().components().len(), count);
        }
    })
}
