//! What an instance inherits, and how an override merges into it.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::*;

#[derive(Data, Clone, Debug, Default, PartialEq)]
enum Shape {
    #[default]
    Point,
    Box {
        width: u8,
        height: u8,
    },
}

#[derive(Data, Clone, Debug, Default, PartialEq)]
struct Limb {
    reach: u8,
    girth: u8,
    next: Option<Box<Limb>>,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
struct Paint {
    #[serde(alias = "color")]
    colour: u8,
    gloss: u8,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct BodyComponent {
    arm: Limb,
    paint: Paint,
    shape: Option<Shape>,
    scars: Vec<u8>,
    pockets: BTreeMap<String, u8>,
}

/// The saved components of an instance.
fn merged(base: &str, over: &str) -> Value {
    let prefab = format!(r#""P": {{ "components": {{ {base} }} }}"#);
    let (world, _) = load(&level(
        &prefab,
        &format!(r#""E": {{ "prefab": "P", "components": {{ {over} }} }}"#),
    ));
    // A derived prefab merges as an instance does.
    let derived = format!(r#"{prefab}, "Q": {{ "prefab": "P", "components": {{ {over} }} }}"#);
    let (mut other, _) = load(&level(&derived, r#""E": { "prefab": "Q" }"#));
    other.spawn_prefab("Q").unwrap();
    let components = saved(&world)["entities"]["E"]["components"].clone();
    for key in ["E", "#0"] {
        assert_eq!(saved(&other)["entities"][key]["components"], components);
    }
    components
}

#[test]
fn one_field_of_a_grandchild_is_overridden_and_all_else_is_inherited() {
    let world = clean(
        r#""Gem": { "tags": ["shiny"], "components": { "Health": { "hp": 1, "maxHp": 2 }, "Gold": 7 } },
           "Blade": { "components": { "Weapon": { "damage": 5 } }, "children": { "Pommel": { "prefab": "Gem" } } },
           "Orc": { "components": { "Health": { "hp": 30 } }, "children": { "Sword": { "prefab": "Blade" } } },
           "Chief": { "prefab": "Orc", "components": { "Health": { "max_hp": 90 } } }"#,
        r#""Grok": { "prefab": "Chief", "children": { "Sword": { "children": {
               "Pommel": { "components": { "health": { "current": 9 } } } } } } },
           "Thud": { "prefab": "Chief" }"#,
    );
    assert_eq!(health(&world, "Grok/Sword/Pommel"), (9, 2));
    assert_eq!(health(&world, "Thud/Sword/Pommel"), (1, 2));
    assert_eq!(health(&world, "Grok"), (30, 90));
    assert_eq!(get::<GoldComponent>(&world, "Grok/Sword/Pommel").0, 7);
    assert_eq!(get::<WeaponComponent>(&world, "Grok/Sword").damage, 5);
    assert!(world.has_tag(id(&world, "Grok/Sword/Pommel"), "shiny"));
    assert_eq!(children(&world, "Grok/Sword"), ["Grok/Sword/Pommel"]);
    assert_eq!(world.len(), 6);
}

#[test]
fn structs_merge_at_any_depth_under_any_spelling() {
    let body = &merged(
        r#""Body": { "arm": { "reach": 1, "girth": 2, "next": { "reach": 3, "girth": 4 } }, "paint": { "color": 5, "gloss": 6 } }"#,
        r#""BodyComponent": { "ARM": { "next": { "Girth": 9, /* } */ }, }, "paint": { "colour": 8 } }"#,
    )["Body"];
    assert_eq!(
        body["arm"],
        json!({ "reach": 1, "girth": 2, "next": { "reach": 3, "girth": 9, "next": null } })
    );
    assert_eq!(body["paint"], json!({ "colour": 8, "gloss": 6 }));
}

#[test]
fn text_that_looks_like_a_key_overrides_nothing() {
    let base = r#""Weapon": { "damage": 1, "label": "old" }"#;
    for (over, label) in [
        (r#"{ "label": "damage" }"#, "damage"),
        (r#"{ "label" : "\"damage\": 2", }"#, r#""damage": 2"#),
        (r#"{ /* "damage": 2 */ "LABEL": ":" }"#, ":"),
        ("{ }", "old"),
    ] {
        let weapon = &merged(base, &format!(r#""Weapon": {over}"#))["Weapon"];
        assert_eq!(
            (&weapon["damage"], &weapon["label"]),
            (&json!(1), &json!(label))
        );
    }
}

#[test]
fn lists_maps_and_enums_are_replaced_whole() {
    let body = &merged(
        r#""Body": { "shape": { "box": { "width": 1, "height": 2 } }, "scars": [1, 2], "pockets": { "a": 1 }, "arm": { "next": {} } }"#,
        r#""Body": { "shape": { "box": { "width": 3, "height": 4 } }, "scars": [3], "pockets": { "b": 2 }, "arm": { "next": null } }"#,
    )["Body"];
    assert_eq!(body["shape"], json!({ "box": { "width": 3, "height": 4 } }));
    assert_eq!(
        (&body["scars"], &body["pockets"]),
        (&json!([3]), &json!({ "b": 2 }))
    );
    assert_eq!(body["arm"]["next"], Value::Null);
}

#[test]
fn being_disabled_is_inherited_and_overridden_apart_from_the_value() {
    let off = |value| json!({ "_enabled": false, "_value": value });
    let wrapped = r#""Gold": { "_enabled": false, "_value": 1 }"#;
    assert_eq!(merged(wrapped, r#""Gold": 2"#)["Gold"], off(2));
    assert_eq!(
        merged(wrapped, r#""Gold": { "_enabled": true }"#)["Gold"],
        1
    );
    assert_eq!(
        merged(wrapped, r#""Gold": { "_value": 3 }"#)["Gold"],
        off(3)
    );
    assert_eq!(
        merged(r#""Gold": 1"#, r#""Gold": { "_enabled": false, }"#)["Gold"],
        off(1)
    );
    assert_eq!(
        merged(
            r#""Health": { "hp": 1, "_enabled": false }"#,
            r#""Health": { "maxHp": 2 }"#
        )["Health"],
        json!({ "current": 1, "maxHp": 2, "_enabled": false })
    );
}

#[test]
fn unknown_components_and_fields_merge_and_are_saved() {
    let components = merged(
        r#""Glow": { "tint": { "r": 1, "g": 2 }, "steps": [1] }, "Health": { "odd": { "a": 1 } }"#,
        r#""Glow": { "tint": { "g": 3 }, "steps": [2] }, "Health": { "odd": { "b": 2 } }"#,
    );
    assert_eq!(
        components["Glow"],
        json!({ "tint": { "r": 1, "g": 3 }, "steps": [2] })
    );
    assert_eq!(components["Health"]["odd"], json!({ "a": 1, "b": 2 }));
}

#[test]
fn tags_add_up_and_flags_and_unknown_keys_are_inherited() {
    let (world, _) = load(&level(
        r#""A": { "tags": ["a"], "active": false, "layer": 1, "note": "x" }, "B": { "prefab": "A", "tags": ["b", "a"] }"#,
        r#""E": { "prefab": "B", "tags": ["e"], "layer": 2 }, "F": { "prefab": "B", "active": true }"#,
    ));
    let entities = &saved(&world)["entities"];
    assert_eq!(
        entities["E"],
        json!({ "instanceOf": "B", "active": false, "tags": ["a", "b", "e"], "components": {}, "note": "x", "layer": 2 })
    );
    assert_eq!(
        entities["F"],
        json!({ "instanceOf": "B", "tags": ["a", "b"], "components": {}, "note": "x", "layer": 1 })
    );
}

#[test]
fn an_omitted_component_is_not_inherited_and_may_be_given_afresh() {
    let world = clean(
        &format!(r#"{ORCS}, "Statue": {{ "prefab": "Orc", "omit": ["walk"] }}"#),
        r#""A": { "prefab": "Statue", "children": { "Sword": { "omit": ["WeaponComponent"] } } },
           "B": { "prefab": "Orc", "omit": ["Health"], "components": { "Health": { "hp": 1 } } }"#,
    );
    assert!(
        !world.has::<WalkComponent>(id(&world, "A")) && world.has::<WalkComponent>(id(&world, "B"))
    );
    assert!(!world.has::<WeaponComponent>(id(&world, "A/Sword")));
    assert_eq!(
        (health(&world, "A"), health(&world, "B")),
        ((30, 30), (1, 0))
    );
}

#[test]
fn a_child_with_a_prefab_of_its_own_replaces_the_inherited_one() {
    let world = clean(
        &format!(r#"{ORCS}, "Coin": {{ "components": {{ "Gold": 1 }} }}"#),
        r#""A": { "prefab": "Orc", "children": { "Purse": { "prefab": "Coin" }, "Sword": { "prefab": "Coin" } } }"#,
    );
    assert_eq!(children(&world, "A"), ["A/Sword", "A/Purse"]);
    assert!(!world.has::<WeaponComponent>(id(&world, "A/Sword")));
}

#[test]
fn a_prefab_may_leave_a_required_field_to_its_instances() {
    let gate = r#""Gate": { "components": { "Door": { "width": 2 } } }"#;
    let mut world = clean(
        gate,
        r#""A": { "prefab": "Gate", "components": { "Door": { "key": "red" } } }"#,
    );
    assert_eq!(get::<DoorComponent>(&world, "A").width, 2);
    assert_says(
        &world.spawn_prefab("Gate").unwrap_err(),
        "Door.key: missing field",
    );
    let door = DoorComponent {
        key: "blue".into(),
        width: 1,
    };
    world.spawn_prefab_with("Gate", door).unwrap();

    let error = refusal(&level(
        gate,
        r#""A": { "prefab": "Gate" }, "B": { "prefab": "Gate" }"#,
    ));
    assert_eq!(only(error.diagnostics()).path(), "Gate.Door.key");
}

#[test]
fn a_later_scene_uses_the_prefabs_that_the_world_has() {
    let mut world = clean(ORCS, "");
    let later = level(
        r#""King": { "prefab": "Chief", "components": { "Health": { "hp": 1 } } }"#,
        r#""K": { "prefab": "King" }"#,
    );
    world.instantiate(&parse(&later)).unwrap();
    assert_eq!(health(&world, "K"), (1, 90));
    assert_eq!(
        get::<WeaponComponent>(&world, "K/Sword").owner,
        id(&world, "K")
    );
}

#[derive(Component, Clone, Default)]
#[component(version = 2, migrate = double)]
struct SpeedComponent(u64);

fn double(_: u32, value: &mut Value) -> Result<(), &'static str> {
    *value = (value.as_u64().ok_or("no number")? * 2).into();
    Ok(())
}

#[test]
fn a_prefabs_old_value_is_migrated_and_an_old_override_is_refused() {
    let old = r#""Cart": { "componentVersions": { "Speed": 1 }, "components": { "Speed": 4 } }"#;
    assert_eq!(
        get::<SpeedComponent>(&clean(old, r#""A": { "prefab": "Cart" }"#), "A").0,
        8
    );
    let over = r#""A": { "prefab": "Cart", "componentVersions": { "Speed": 1 }, "components": { "Speed": 1 } }"#;
    assert_says(
        only(refusal(&level(old, over)).diagnostics()),
        "an override cannot be migrated",
    );
}

#[derive(Component, Default)]
#[component(version = 2, migrate_entity = keep_all)]
struct CrestComponent;

fn keep_all(_: u32, _: &mut Value) {}

#[test]
fn a_value_that_needs_a_migration_of_the_whole_entity_is_refused_in_a_prefab_and_an_instance() {
    let old = r#""componentVersions": { "Crest": 1 }, "components": { "Crest": {} }"#;
    let error = refusal(&level(
        &format!(r#""P": {{ {old} }}"#),
        &format!(r#""A": {{ "prefab": "P", {old} }}"#),
    ));
    assert!(
        error
            .diagnostics()
            .iter()
            .map(Diagnostic::path)
            .eq(["P.Crest", "A.Crest"]),
        "{error}"
    );
}
