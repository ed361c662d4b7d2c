//! The files in `data/0.1.0` are what that release wrote for [`game`]. They stand for the saves that
//! players have, so they never change: if a test here fails, mend the reader.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/data/0.1.0");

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

#[track_caller]
fn assert_whole(world: &World) {
    let &[hero, inactive, numbered, unnamed] = &world.entities()[..] else {
        panic!("four entities");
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

    let json = world.to_json().unwrap();
    assert_eq!(json, game().to_json().unwrap());
    let dense = json.replace(char::is_whitespace, "");
    for unknown in [
        r#""clearColor":[0.10,1e2],"name":"Crypt","prefabs":{"a":1},"include":2,"save":"no""#,
        r#""parent":"Nobody","children":[1]"#,
        r#""regen":{"z":1.50,"a":[null]}"#,
        r#""slack":3"#,
        r#""big":123456789012345678901234567890.0,"_enabled":false"#,
        r#""Modded":7"#,
        r#""Modded":2"#,
    ] {
        assert_says(&dense, unknown);
    }
}

#[test]
fn a_save_of_the_first_release_opens_whole() {
    let mut world = World::new();
    world.restore(format!("{FOLDER}/save.json")).unwrap();
    assert_whole(&world);
}

#[test]
fn a_slot_of_the_first_release_is_listed_and_opens_whole() {
    let slots = SaveSlots::new(format!("{FOLDER}/slots"));
    let list = slots.list().unwrap();
    let [slot] = list.slots() else {
        panic!("one slot in {list:?}");
    };
    assert_eq!(slot.name(), "Before the boss");
    assert_eq!(slot.timestamp(), 1_798_210_539_299);
    assert_eq!(slot.metadata(), &json!({ "level": 3 }));
    let mut world = World::new();
    let instance = slots.load(&mut world, slot.name()).unwrap();
    assert_eq!(instance.scene().name(), Some("Crypt"));
    assert_whole(&world);
}
