//! Each folder of `data/` holds what the release at that commit wrote for [`game`], and in format 2 for
//! [`game_with_hierarchy`]. `binary-1` holds the first binary format. They stand for the saves that players have, so they never change: if a test
//! here fails, mend the reader.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/data");

const LEVEL: &str = r##"{
    "clearColor": [0.10, 1e2], "name": "Crypt", "prefabs": { "a": 1 }, "include": 2, "save": "no",
    "componentVersions": { "Modded": 7 },
    "entities": {
        "Hero": {
            "tags": ["player", "🎮"], "parent": "Nobody", "children": [1],
            "components": {
                "Health": { "current": 5, "regen": { "z": 1.50, "a": [null] } },
                "Squad": { "leash": { "holder": "Hero", "slack": 3 } },
                "Modded": { "big": 123456789012345678901234567890.0, "_enabled": false }
            }
        },
        "": { "active": false, "components": { "Modded": 1 }, "componentVersions": { "Modded": 2 } },
        "#0": { "components": { "Follow": { "target": "Hero" } } }
    }
}"##;

const CAMP: &str = r#"{
    "formatVersion": 2, "weather": "fog", "componentVersions": { "resources.Moon": 4 },
    "resources": { "Chronicle": { "hero": "Hero", "days": 3, "omen": 0.50 }, "Moon": [1, 2.0] },
    "prefabs": {
        "Tent": {
            "components": { "Health": { "max": 7 } },
            "children": { "Pole": { "components": { "Follow": { "target": "Tent" } } }, "Flag": {} }
        }
    },
    "entities": { "Home": { "prefab": "Tent", "components": { "Health": { "current": 2 } } } }
}"#;

#[derive(Resource, Debug, PartialEq)]
#[resource(version = 2, migrate = never)]
struct ChronicleResource {
    hero: Entity,
    days: u32,
}

#[derive(Data, Clone, Debug, PartialEq)]
enum Loot {
    EmptyBag,
    Coins(u32),
    Pair(i8, char),
    Scroll { spell_name: String },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum Order {
    Wait,
    Walk { metres: f64 },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Label {
    Number(i64),
    Text(String),
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Flattened {
    own_field: u8,
    #[serde(flatten)]
    rest: BTreeMap<String, bool>,
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(version = 3, migrate = never)]
struct MuseumComponent {
    integers: (u8, i64, u64, i128, u128),
    singles: Vec<f32>,
    doubles: [f64; 5],
    text: (String, char, bool, ()),
    options: Vec<Option<Option<u8>>>,
    loot: VecDeque<Loot>,
    by_number: HashMap<i32, Box<str>>,
    by_entity: BTreeMap<Entity, Vec<Entity>>,
    set: BTreeSet<String>,
    foreign: (
        Vec<Order>,
        Vec<Label>,
        Flattened,
        Duration,
        Result<u8, String>,
    ),
    tree: Value,
}

fn never(_: u32, _: &mut Value) -> Result<(), &'static str> {
    Err("the files have the current version")
}

#[derive(Component, Debug, PartialEq)]
struct RelicTag;

#[derive(Component, Debug, PartialEq)]
struct PurseComponent(u32);

#[derive(Component, Debug, PartialEq)]
enum StanceComponent {
    Crouching(f32, f32),
}

fn museum(world: &World) -> MuseumComponent {
    let all = world.entities();
    let flattened = Flattened {
        own_field: 1,
        rest: [("flat".to_owned(), true)].into(),
    };
    MuseumComponent {
        integers: (255, i64::MIN, u64::MAX, i128::MIN, u128::MAX),
        singles: vec![0.1, -0.0, 1e-45, f32::MAX, f32::NEG_INFINITY, f32::NAN],
        doubles: [0.1 + 0.2, 5e-324, f64::MIN, 1e21, f64::INFINITY],
        text: ("\"\\\n\0é🎮\u{2028}".to_owned(), '日', true, ()),
        options: vec![None, Some(Some(0))],
        loot: [
            Loot::EmptyBag,
            Loot::Coins(3),
            Loot::Pair(-1, '\''),
            Loot::Scroll {
                spell_name: "NaN".to_owned(),
            },
        ]
        .into(),
        by_number: [(-1, "".into())].into(),
        by_entity: [(all[3], vec![all[0], all[1], all[2], Entity::NONE])].into(),
        set: ["b".to_owned(), "a".to_owned()].into(),
        foreign: (
            vec![Order::Wait, Order::Walk { metres: 2.0 }],
            vec![Label::Number(-4), Label::Text("4".to_owned())],
            flattened,
            Duration::new(1, 2),
            Err("no".to_owned()),
        ),
        tree: json!({ "a": [1, -2, 0.5, null, "x", {}] }),
    }
}

fn game() -> World {
    let (mut world, _) = load(LEVEL);
    let unnamed = world.spawn((
        RelicTag,
        PurseComponent(9),
        StanceComponent::Crouching(1.0, 0.5),
    ));
    let hero = world.find("Hero").unwrap();
    world.add(hero, museum(&world)).unwrap();
    world.set_enabled::<HealthComponent>(hero, false);
    world.set_enabled::<PurseComponent>(unnamed, false);
    world
}

fn game_with_hierarchy() -> World {
    let mut world = game();
    let camp = world.instantiate(&parse(CAMP)).unwrap();
    let &[home, pole, _] = camp.entities() else {
        panic!("three entities");
    };
    let spawned = world.spawn_prefab("Tent").unwrap();
    world.set_parent(spawned, home).unwrap();
    world.remove_parent(pole);
    world.set_parent(pole, home).unwrap();
    world
}

#[track_caller]
fn assert_whole_with_hierarchy(world: &World) {
    assert_same_as(world, &game_with_hierarchy());
    let &[hero, _, _, _, home, pole, flag, spawned, its_pole, its_flag] = &world.entities()[..]
    else {
        panic!("ten entities");
    };
    assert_eq!(Vec::from_iter(world.children(home)), [flag, spawned, pole]);
    assert_eq!(
        Vec::from_iter(world.children(spawned)),
        [its_pole, its_flag]
    );
    assert_eq!(world.name(pole), Some("Home/Pole"));
    let target = |entity| world.get::<FollowComponent>(entity).unwrap().target;
    assert_eq!([pole, its_pole].map(target), [Some(home), Some(spawned)]);
    let health = get::<HealthComponent>(world, "Home");
    assert_eq!((health.current, health.max), (2, 7));
    assert_eq!(world.resource(), Some(&ChronicleResource { hero, days: 3 }));
    assert_holds(
        world,
        &[
            r#""_prefabs":{"a":1},"_include":2,"_save":"no""#,
            r#""_parent":"Nobody","_children":[1]"#,
            r#""weather":"fog""#,
            r#""omen":0.50"#,
            r#""Moon":[1,2.0]"#,
            r#""resources.Moon":4"#,
        ],
    );
}

#[track_caller]
fn assert_whole(world: &World) {
    assert_same_as(world, &game());
    assert_holds(
        world,
        &[
            r#""clearColor":[0.10,1e2],"name":"Crypt","prefabs":{"a":1},"include":2,"save":"no""#,
            r#""parent":"Nobody","children":[1]"#,
        ],
    );
}

#[track_caller]
fn assert_holds(world: &World, parts: &[&str]) {
    let dense = world.to_json().unwrap().replace(char::is_whitespace, "");
    parts.iter().for_each(|part| assert_says(&dense, part));
}

#[track_caller]
fn assert_same_as(world: &World, original: &World) {
    let &[hero, inactive, numbered, unnamed, ..] = &world.entities()[..] else {
        panic!("at least four entities");
    };
    let names = [hero, inactive, numbered, unnamed].map(|entity| world.name(entity));
    assert_eq!(names, [Some("Hero"), Some(""), Some("#0"), None]);
    assert_eq!(Vec::from_iter(world.tags(hero)), ["player", "🎮"]);
    assert!(world.is_active(hero) && !world.is_active(inactive));
    assert!(
        !world.is_enabled::<HealthComponent>(hero) && !world.is_enabled::<PurseComponent>(unnamed)
    );
    assert_eq!(
        world.get::<PurseComponent>(unnamed),
        Some(&PurseComponent(9))
    );
    // As text, which tells -0.0 from 0.0 and takes NaN as equal to itself.
    let restored = get::<MuseumComponent>(world, "Hero");
    assert_eq!(format!("{restored:?}"), format!("{:?}", museum(world)));

    // An older save does not tell of its scenes, nor of prefabs.
    let [now, then] = [world, original].map(|it| {
        let json = it
            .to_json()
            .unwrap()
            .replace(r#""formatVersion": 3"#, r#""formatVersion": 2"#);
        let json = String::from_iter(
            json.split_inclusive('\n')
                .filter(|it| !it.contains("instanceOf")),
        );
        json.split(",\n  \"saveState\"")
            .next()
            .unwrap()
            .trim_end_matches("\n}\n")
            .to_owned()
    });
    assert_eq!(now, then);
    assert_holds(
        world,
        &[
            r#""regen":{"z":1.50,"a":[null]}"#,
            r#""slack":3"#,
            r#""big":123456789012345678901234567890.0,"_enabled":false"#,
            r#""Modded":7"#,
            r#""Modded":2"#,
        ],
    );
}

fn restored(file: &str) -> World {
    let mut world = World::new();
    world.restore(format!("{FOLDER}/{file}")).unwrap();
    world
}

#[track_caller]
fn only_slot(commit: &str, timestamp: u64) -> World {
    let slots = SaveSlots::new(format!("{FOLDER}/{commit}/slots"));
    let list = slots.list().unwrap();
    let [slot] = list.slots() else {
        panic!("one slot in {list:?}");
    };
    assert_eq!(slot.name(), "Before the boss");
    assert_eq!(slot.timestamp(), timestamp);
    assert_eq!(slot.metadata(), &json!({ "level": 3 }));
    let mut world = World::new();
    let instance = slots.load(&mut world, slot.name()).unwrap();
    assert_eq!(instance.scene().name(), Some("Crypt"));
    world
}

#[test]
fn released_saves_in_format_1_open_whole() {
    assert_whole(&restored("44a7883/save.json"));
    assert_whole(&restored("0a22963/format-1.json"));
}

#[test]
fn a_released_save_in_format_2_opens_whole() {
    assert_whole_with_hierarchy(&restored("0a22963/format-2.json"));
}

#[test]
fn released_slots_are_listed_and_open_whole() {
    assert_whole(&only_slot("44a7883", 1_798_210_539_299));
    assert_whole_with_hierarchy(&only_slot("0a22963", 1_798_520_026_414));
}

type Integers = ((u8, u16, u32, u64), (i8, i16, i32, i64), (u128, i128));

/// A type that is stored as bytes, with every kind of encoding.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct VaultComponent {
    integers: Integers,
    others: (f32, f64, char, bool),
    loot: Vec<Loot>,
    prefab: Option<PrefabRef>,
    sets: (BTreeSet<String>, std::collections::HashSet<u8>),
    maps: (BTreeMap<Entity, [u8; 2]>, HashMap<i8, u8>),
}

fn vault(world: &World) -> VaultComponent {
    VaultComponent {
        integers: (
            (1, 300, 70_000, u64::MAX),
            (-1, -300, -70_000, i64::MIN),
            (u128::MAX, i128::MIN),
        ),
        others: (-0.0, 0.1, '日', true),
        loot: vec![
            Loot::EmptyBag,
            Loot::Coins(3),
            Loot::Pair(-1, 'x'),
            Loot::Scroll {
                spell_name: "é".repeat(100),
            },
        ],
        prefab: Some("Tent".into()),
        sets: (["b".to_owned(), "a".to_owned()].into(), [7].into()),
        maps: (
            [(world.find("Hero").unwrap(), [1, 2])].into(),
            [(-1, 1)].into(),
        ),
    }
}

#[test]
fn binary_saves_open_whole_and_exactly() {
    let world = restored("binary-1/save.sav");
    assert_whole_with_hierarchy(&world);
    assert_eq!(world.entities(), game_with_hierarchy().entities());
    let json = Scene::read(format!("{FOLDER}/binary-1/save.sav"))
        .unwrap()
        .to_json()
        .unwrap();
    let mut world = World::new();
    world.restore_scene(&parse(&json)).unwrap();
    assert_whole_with_hierarchy(&world);
    SaveSlots::new(format!("{FOLDER}/binary-1/slots"))
        .binary(true)
        .load(&mut world, "Before the boss")
        .unwrap();
    assert_whole_with_hierarchy(&world);
}

#[test]
fn a_binary_save_gets_back_the_part_that_it_waits_for() {
    let mut world = restored("binary-1/waiting.sav");
    assert!(world.is_absent(world.find("Home/Pole").unwrap()));
    world
        .load_scene(format!("{FOLDER}/binary-1/part.sav"))
        .unwrap();
    for entity in ["", "#0"].map(|name| world.find(name).unwrap()) {
        assert_eq!(world.get::<VaultComponent>(entity), Some(&vault(&world)));
        world.remove::<VaultComponent>(entity);
    }
    assert_whole_with_hierarchy(&world);
}
