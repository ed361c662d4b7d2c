//! Data that this program does not know, on its way to one that does.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Data, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[data(default)]
struct Item {
    count: u8,
    owner: Option<Entity>,
}

fn item(count: u8) -> Item {
    Item { count, owner: None }
}

#[derive(Serialize, Deserialize, Clone)]
#[serde(tag = "type")]
enum Tagged {
    Circle {
        size: u8,
    },
    Square {
        #[serde(alias = "side")]
        size: u8,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        marks: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize, Clone)]
#[serde(untagged)]
enum Untagged {
    Point { x: u8 },
    Span { from: u8 },
}

#[derive(Serialize, Deserialize, Clone)]
struct Label {
    text: String,
}

#[derive(Serialize, Deserialize, Clone)]
struct Flat {
    #[serde(flatten)]
    label: Label,
    size: u8,
}

#[derive(Component, Clone, Default)]
struct BagComponent {
    list: Vec<Item>,
    hashed: HashSet<Item>,
    sorted: BTreeSet<Item>,
    #[component(alias = "shapes")]
    tagged: Vec<Tagged>,
    shape: Option<Tagged>,
    untagged: Option<Untagged>,
    flat: Option<Flat>,
}

/// A field as it is saved after `change`, and again after a restore.
fn after(field: &str, given: Value, change: impl FnOnce(&mut BagComponent)) -> Value {
    let (mut world, _) = load(&level(&format!(
        r#""entities": {{ "E": {{ "components": {{ "Bag": {{ "{field}": {given} }} }} }} }}"#
    )));
    change(world.get_mut::<BagComponent>(id(&world, "E")).unwrap());
    assert_eq!(
        restored(&world).to_json().unwrap(),
        world.to_json().unwrap()
    );
    saved(&world)["entities"]["E"]["components"]["Bag"][field.replace("shapes", "tagged")].take()
}

/// Each item as its count and its unknown field.
fn marks(items: Value) -> String {
    let all = items
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{}{}", it["count"], it["x"].as_str().unwrap_or("")));
    Vec::from_iter(all).join(" ")
}

#[test]
fn the_items_of_a_list_keep_their_unknown_fields_wherever_they_move() {
    let list = |change: fn(&mut Vec<Item>)| {
        let given = json!([{ "count": 1, "x": "a" }, { "count": 1, "x": "b" }, { "count": 2 }, { "count": 3, "x": "c" }]);
        marks(after("list", given, |bag| change(&mut bag.list)))
    };
    assert_eq!(list(|it| it[0].count = 9), "9 1b 2 3c");
    assert_eq!(list(|it| it.insert(0, item(7))), "7 1a 1b 2 3c");
    assert_eq!(list(|it| it.rotate_left(2)), "2 3c 1a 1b");
    assert_eq!(list(|it| it.swap(0, 3)), "3c 1b 2 1a");
    assert_eq!(list(|it| it[3] = item(8)), "1a 1b 2 8");
    assert_eq!(list(|it| _ = it.remove(2)), "1a 1b 3c");
}

#[test]
fn the_items_of_a_set_keep_their_unknown_fields() {
    let given = json!([{ "count": 3, "x": "a" }, { "count": 2, "x": "gone" }, { "Count": 3.0, "owner": "E", "x": "b" }, { "x": "c" }]);
    let hashed = after("hashed", given.clone(), |bag| {
        bag.hashed.remove(&item(2));
        bag.hashed.insert(item(1));
    });
    assert_eq!(marks(hashed), "0c 1 3b 3a");
    assert_eq!(
        marks(after("sorted", given, |bag| _ = bag.sorted.remove(&item(2)))),
        "0c 3b 3a"
    );
}

#[test]
fn a_value_that_serde_buffers_keeps_its_unknown_fields_while_its_variant_is_the_same() {
    let shape = |new| {
        after(
            "shape",
            json!({ "type": "Square", "side": 1, "marks": [], "x": [1] }),
            |bag| bag.shape = Some(new),
        )
    };
    assert_eq!(
        shape(Tagged::Square {
            size: 2,
            marks: vec![4]
        }),
        json!({ "type": "Square", "size": 2, "marks": [4], "x": [1] })
    );
    assert_eq!(
        shape(Tagged::Circle { size: 1 }),
        json!({ "type": "Circle", "size": 1 })
    );

    let untagged = |new| {
        after("untagged", json!({ "x": 1, "z": 2 }), |bag| {
            bag.untagged = Some(new)
        })
    };
    assert_eq!(
        untagged(Untagged::Point { x: 5 }),
        json!({ "x": 5, "z": 2 })
    );
    assert_eq!(untagged(Untagged::Span { from: 5 }), json!({ "from": 5 }));

    let flat = after(
        "flat",
        json!({ "text": "a", "size": 1, "x": null }),
        |bag| bag.flat.as_mut().unwrap().label.text.push('b'),
    );
    assert_eq!(flat, json!({ "text": "ab", "size": 1, "x": null }));

    let circle = |x| json!({ "type": "Circle", "size": x, "x": x });
    assert_eq!(
        after("shapes", json!([circle(1), circle(2)]), |bag| bag
            .tagged
            .reverse()),
        json!([circle(2), circle(1)])
    );
}

#[test]
fn an_unknown_field_that_serde_hides_earns_its_warning() {
    let (_, instance) = load(&level(
        r#""entities": { "E": { "components": { "Bag": { "untagged": { "x": 1, "z": 2 } } } } }"#,
    ));
    assert_says(
        instance.warnings(),
        "1:91: warning: E.Bag.untagged.z: unknown field `z`",
    );
}

#[derive(Component, Clone)]
#[component(version = 2, migrate = to_metres)]
struct ReachComponent {
    metres: u32,
}

fn to_metres(_: u32, value: &mut Value) -> Result<(), String> {
    value["metres"] = (value["metres"].as_u64().ok_or("no number")? / 100).into();
    Ok(())
}

/// Opens a save as a program would that knows each `Later..` type, and each field `later..`.
fn in_full_program(world: &World) -> (World, SceneInstance) {
    let (mut full, json) = (World::new(), restored(world).to_json().unwrap());
    assert_eq!(json, world.to_json().unwrap());
    let instance = full
        .restore_scene(&parse(
            &json
                .replace("Later", "")
                .replace(r#""at": null,"#, "")
                .replace("\"later", "\""),
        ))
        .unwrap();
    (full, instance)
}

#[test]
fn a_hand_written_value_is_still_taken_as_current_after_a_save_that_lacked_its_type() {
    let (world, _) = load(&level(
        r#""entities": { "E": { "components": { "LaterReach": { "metres": 300 } } } }"#,
    ));
    let (full, instance) = in_full_program(&world);
    assert_eq!(
        full.get::<ReachComponent>(id(&full, "E")).unwrap().metres,
        300
    );
    assert_says(
        instance.warnings(),
        "taken as version 2 of Reach, with no migration",
    );
}

#[test]
fn a_reference_in_unknown_data_keeps_its_entity() {
    for value in [
        r#""LaterAim": { "at": "Sword" }"#,
        r#""Aim": { "laterat": "Orc/Sword" }"#,
    ] {
        let (mut world, _) = load(&level(&format!(
            r#""prefabs": {{ "Orc": {{ "components": {{ {value} }}, "children": {{ "Sword": {{}} }} }} }},
            "entities": {{ "Grok": {{ "prefab": "Orc" }}, "Mug": {{ "prefab": "Orc" }} }}"#
        )));
        let spawned = world.spawn_prefab("Orc").unwrap();
        world.duplicate(spawned).unwrap();
        world.remove_entity(id(&world, "Mug/Sword"));
        let (full, _) = in_full_program(&world);
        let owners = full.query::<(Entity, &AimComponent)>();
        assert_eq!(
            owners
                .map(|(owner, aim)| assert_eq!(aim.at, full.children(owner).next()))
                .count(),
            4
        );
    }
}

#[test]
fn a_reference_in_unknown_data_follows_a_prefix() {
    let mut world = World::new();
    let scene = level(
        r#""entities": { "Orc": {}, "Camera": { "components": { "LaterAim": { "at": "Orc" } } } }"#,
    );
    SceneLoader::new()
        .prefix("a/")
        .instantiate(&scene, &mut world)
        .unwrap();
    let (full, _) = in_full_program(&world);
    assert_eq!(
        full.get::<AimComponent>(id(&full, "a/Camera")).unwrap().at,
        full.find("a/Orc")
    );
}

#[test]
fn a_level_that_calls_itself_a_save_is_told_what_to_write() {
    let warnings = |top: &str, tags: &str| {
        let text = format!(
            r#"{{ "formatVersion": 1, {top} "entities": {{ "E": {{ {tags} "components": {{ "Reach": {{ "metres": 300 }} }} }} }} }}"#
        );
        load(&parse(&text)).1.warnings().to_vec()
    };
    assert_says(warnings("", "")[0].help(), "in a level, remove");
    assert!(warnings("", r#""tags": [],"#).is_empty());
    assert!(warnings(r#""componentVersions": { "Reach": 1 },"#, "").is_empty());
}
