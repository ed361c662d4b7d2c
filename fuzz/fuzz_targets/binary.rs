//! Edits a binary save and a part, under a checksum that fits. See `README.md`.

#![no_main]

#[path = "../../tests/saves/container.rs"]
mod container;
mod edit;

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use container::{Blocks, pack, sealed, unpack};
use ecs_scene::prelude::*;
use edit::edit;
use libfuzzer_sys::fuzz_target;

#[derive(Data, Clone)]
enum Item {
    Empty,
    Coins(i16),
    Key { door: Option<Entity>, mark: char },
}

#[derive(Component, Clone, Default)]
#[component(requires(SpotComponent))]
struct BagComponent {
    items: Vec<Item>,
    labels: BTreeMap<String, PrefabRef>,
    seen: HashSet<Entity>,
}

#[derive(Component, Clone, Default)]
#[component(columns)]
struct SpotComponent {
    x: f32,
    lit: bool,
}

#[derive(Component, Clone, Default)]
#[component(sparse)]
struct AimComponent {
    #[component(on_dead = destroy)]
    at: Option<Entity>,
}

#[derive(Component, Clone, Default)]
struct TreeComponent {
    tree: Value,
}

#[derive(Resource, Clone, Default)]
struct ScoreResource {
    best: Option<Entity>,
}

impl Lifecycle for AimComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.listen(|_, _: &ecs_scene::UpdateStarted, _| {});
    }
}

const LEVEL: &str = r#"{ "formatVersion": 3, "name": "Vale", "resources": { "Score": { "best": "rat" }, "Moon": 1 },
  "prefabs": { "Orc": { "tags": ["foe"], "components": { "Spot": { "x": 1.5 } }, "children": { "Axe": { "active": false } } } },
  "entities": {
    "Hero": { "components": { "Aim": { "at": "Grok" }, "Bag": { "_enabled": false, "seen": ["rat", "Gone"], "labels": { "a": "Orc" },
      "items": ["empty", { "coins": 3 }, { "key": { "door": "Cave", "mark": "x" } }] } } },
    "Grok": { "prefab": "Orc", "parent": "Hero" }, "Gone": {},
    "rat": { "unnamed": true, "components": { "Aim": {}, "Tree": { "tree": [{ "a": 1 }] } } },
    "Mod": { "parent": "Hero", "components": { "Modded": { "foe": "rat" } } },
    "Cave": { "prefab": "Orc", "parent": "Hero", "components": { "Aim": { "at": "rat" } } } } }"#;

fn game() -> (World, Scene) {
    let mut world = World::new();
    world.instantiate(&Scene::parse(LEVEL).unwrap()).unwrap();
    world.remove_entity(world.find("Gone").unwrap());
    let part = world.stream_out(world.find("Cave")).unwrap();
    (world, part)
}

/// The save's blocks, and the part's.
static FILES: LazyLock<[Blocks; 2]> = LazyLock::new(|| {
    let (world, part) = game();
    [world.to_bytes(), part.to_bytes()].map(|it| unpack(&it.unwrap()))
});

fn files(input: &[u8]) -> [Vec<u8>; 2] {
    let ([mut save, mut part], edits) = (FILES.clone(), input.as_chunks().0);
    let count = save.len();
    for it in edits.iter().filter(|it| it[1] < 255) {
        edit(
            &mut save
                .get_mut(usize::from(it[1]) % (count + 1))
                .unwrap_or(&mut part[0])
                .1,
            it,
        );
    }
    // The last kind goes for the sizes and the compressed bytes.
    let mut packed = pack(&save);
    if edits.iter().any(|it| it[1] == 255) {
        packed = Scene::from_bytes("", &*packed)
            .and_then(|it| it.to_bytes())
            .unwrap_or(packed);
        let mut body = packed.split_off(28);
        edits
            .iter()
            .filter(|it| it[1] == 255)
            .for_each(|it| edit(&mut body, it));
        packed = sealed([packed, body].concat());
    }
    [packed, pack(&part)]
}

/// A refusal must leave the world as it was.
fn attempt(world: &mut World, load: impl FnOnce(&mut World) -> Result<SceneInstance, SceneError>) {
    let state = |world: &World| (world.checksum().ok(), world.entities());
    let before = state(world);
    if let Err(error) = load(world) {
        assert!(
            !error
                .to_string()
                .contains(|it: char| it.is_control() && it != '\n')
        );
        assert_eq!(state(world), before);
    }
}

/// The world's own saves must open.
fn assert_comes_back(world: &World) {
    let (Ok(bytes), Ok(json)) = (world.to_bytes(), world.to_json()) else {
        return;
    };
    for save in [bytes, json.into_bytes()] {
        let mut copy = World::new();
        copy.restore_scene(&Scene::from_bytes("again", save).unwrap())
            .unwrap();
        assert_eq!(
            (copy.len(), copy.awaited_parts()),
            (world.len(), world.awaited_parts())
        );
    }
}

fuzz_target!(|input: &[u8]| {
    let [save, part] = files(input).map(|bytes| Scene::from_bytes("file", bytes));
    let loader = SceneLoader::new().max_file_size(1 << 20);
    for mut world in [World::new(), game().0] {
        attempt(&mut world, |world| {
            loader.restore_scene(&save.clone()?, world)
        });
        assert_comes_back(&world);
        let snapshot = world.snapshot().unwrap();
        attempt(&mut world, |world| {
            loader.instantiate(&part.clone()?, world)
        });
        attempt(&mut world, |world| {
            loader
                .clone()
                .prefix("copy/")
                .instantiate(&save.clone()?, world)
        });
        world.update(0.02);
        world
            .entities()
            .into_iter()
            .step_by(3)
            .for_each(|it| _ = world.remove_entity(it));
        world.spawn_batch((0..4).map(|_| BagComponent::default()));
        assert_comes_back(&world);
        world.rollback(&snapshot).unwrap();
        world.clear();
    }
});
