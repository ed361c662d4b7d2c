//! Format 1 beside format 2.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn the_words_of_format_2_are_data_in_format_1_and_come_back_through_a_format_2_save() {
    let (mut world, instance) = load(
        r#"{ "prefabs": { "X": 1 }, "include": ["gone.json"], "save": "yes", "_save": 1, "resources": [2], "entities": {
            "A": { "parent": "B", "children": [1], "__parent": 3, "prefab": "X", "omit": 4, "siblingIndex": "x" }, "B": {} } }"#,
    );
    assert_eq!(world.parent(id(&world, "A")), None);
    assert_eq!(instance.scene().metadata("save"), Some(json!("yes")));
    assert_says(&instance.warnings()[0], r#""formatVersion": 2"#);
    let first = world.to_json().unwrap();
    assert_eq!(saved(&world)["formatVersion"], 1);

    world.set_parent(id(&world, "B"), id(&world, "A")).unwrap();
    let second = parse(&world.to_json().unwrap());
    assert_eq!(
        (second.metadata("save"), second.metadata("_save")),
        (Some(json!("yes")), Some(json!(1)))
    );
    let mut world = restored(&world);
    assert_eq!(
        (children(&world, "A"), children(&world, "B")),
        (vec!["B"], vec![])
    );
    world.remove_parent(id(&world, "B"));
    assert_eq!(world.to_json().unwrap(), first);
}

#[test]
fn a_world_needs_format_3_only_while_it_has_an_instance() {
    let mut world = clean(
        r#""Coin": { "components": { "Gold": 1 } }"#,
        r#""A": { "prefab": "Coin" }"#,
    );
    let coin = json!({ "instanceOf": "Coin", "tags": [], "components": { "Gold": 1 } });
    assert_eq!(
        saved(&world),
        json!({ "formatVersion": 3, "save": true, "entities": { "A": coin } })
    );
    world.remove_entity(id(&world, "A"));
    assert_eq!(saved(&world), json!({ "formatVersion": 1, "entities": {} }));
}

#[test]
fn the_version_may_come_last() {
    let deep = r#"{ "children": { "a": "#.repeat(80) + "{}" + &"} }".repeat(80);
    for (entity, count) in [(r#"{ "prefab": "Orc" }"#, 2), (&deep, 81)] {
        let (world, instance) = load(&format!(
            r#"{{ "entities": {{ "A": {entity} }}, "prefabs": {{ {ORCS} }}, "formatVersion": 2 }}"#
        ));
        assert_eq!((world.len(), instance.warnings().len()), (count, 0));
    }
}

#[test]
fn format_2_needs_no_entities_and_warns_of_a_misspelt_key() {
    let (_, instance) = load(
        r#"{ "formatVersion": 2, "entites": { "A": {} }, "prefabsBy": "me", "saveCount": 1 }"#,
    );
    assert_eq!(only(instance.warnings()).suggestion(), Some("entities"));
    assert_says(
        &Scene::parse(r#"{ "prefabs": {} }"#).unwrap_err(),
        r#""formatVersion": 2"#,
    );
}
