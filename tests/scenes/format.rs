//! The rules of the scene file, but for references and versions.

use std::fs;

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn a_save_has_this_layout() {
    let (mut world, _) = load(
        r#"{ "name": "Level", "fog": { "z": 1, "a": [1, 2] }, "entities": {
            "B": { "tags": ["t"], "components": { "Position": { "y": 0.1 }, "Health": {} } } } }"#,
    );
    world.spawn(NoteComponent::default());
    insta::assert_snapshot!(world.to_json().unwrap());
}

#[test]
fn file_order_is_creation_order() {
    let (world, instance) = load(&entities(r#""Z": {}, "10": {}, "A": {}, "2": {}"#));
    assert_eq!(world.entities(), instance.entities());
    let copy = copy_of(&world);
    let names: Vec<_> = copy
        .entities()
        .into_iter()
        .filter_map(|it| copy.name(it))
        .collect();
    assert_eq!(names, ["Z", "10", "A", "2"]);
}

#[test]
fn only_a_hand_written_file_is_named_by_its_stem() {
    let name = |text: &str| {
        let scene = Scene::from_bytes("levels/cave.json", text).unwrap();
        let mut world = World::new();
        world.instantiate(&scene).unwrap();
        assert_eq!(saved(&world)["name"], json!(scene.name()));
        scene.name().map(str::to_owned)
    };
    assert_eq!(name(r#"{ "entities": {} }"#).unwrap(), "cave");
    assert_eq!(name(r#"{ "name": "Own", "entities": {} }"#).unwrap(), "Own");
    assert_eq!(name(r#"{ "formatVersion": 1, "entities": {} }"#), None);
}

#[test]
fn missing_fields_take_their_defaults() {
    let (world, instance) = load(&player(r#""Health": { "current": 3 }"#));
    let health = get::<HealthComponent>(&world, "Player");
    assert_eq!((health.current, health.max), (3, 100));
    assert!(instance.warnings().is_empty());
}

#[test]
fn null_means_the_default_with_a_warning() {
    let (world, instance) = load(&entities(
        r#""A": { "tags": null, "active": null, "components": { "Health": { "max": null } } }"#,
    ));
    assert_eq!(get::<HealthComponent>(&world, "A").max, 100);
    assert!(world.is_active(instance.entities()[0]));
    let paths: Vec<_> = instance.warnings().iter().map(Diagnostic::path).collect();
    assert_eq!(paths, ["A.tags", "A.active", "A.Health.max"]);
}

#[test]
fn unknown_data_earns_a_warning_and_is_saved_again() {
    let (world, instance) = load(&entities(
        r#""A": { "layer": [2], "components": { "Odd": { "b": 1 }, "Health": { "mana": 3 } } }"#,
    ));
    let paths: Vec<_> = instance.warnings().iter().map(Diagnostic::path).collect();
    assert_eq!(paths, ["A.layer", "A.Odd", "A.Health.mana"]);
    let entity = &saved(&copy_of(&world))["entities"]["A"];
    assert_eq!(entity["layer"], json!([2]));
    assert_eq!(entity["components"]["Odd"], json!({ "b": 1 }));
    assert_eq!(entity["components"]["Health"]["mana"], 3);
}

#[test]
fn unknown_top_level_keys_are_metadata_and_need_no_warning() {
    let (world, instance) = load(r#"{ "$schema": "s.json", "entities": {}, "fog": [1] }"#);
    assert!(instance.warnings().is_empty());
    assert_eq!(instance.scene().metadata("fog"), Some(json!([1])));
    assert_eq!(instance.scene().metadata("rain"), None);
    let save = json!({ "formatVersion": 1, "$schema": "s.json", "fog": [1], "entities": {} });
    assert_eq!(saved(&copy_of(&world)), save);
}

#[test]
fn disabled_components_and_inactive_entities_survive_a_save() {
    let (world, instance) = load(&entities(
        r#""A": { "active": false, "components": {
            "Health": { "_enabled": false }, "Position": { "_enabled": true } } }"#,
    ));
    assert!(instance.warnings().is_empty());
    for world in [&copy_of(&world), &world] {
        let entity = world.find("A").unwrap();
        assert!(!world.is_active(entity));
        assert!(!world.is_enabled::<HealthComponent>(entity));
        assert!(world.is_enabled::<PositionComponent>(entity));
    }
}

#[test]
fn non_finite_floats_are_strings_and_a_number_too_large_is_an_error() {
    let (world, _) = load(&player(r#""Position": { "x": "-Infinity", "y": "NaN" }"#));
    let position = get::<PositionComponent>(&world, "Player");
    assert!(position.x == f32::NEG_INFINITY && position.y.is_nan());
    let components = &saved(&world)["entities"]["Player"]["components"];
    assert_eq!(
        components["Position"],
        json!({ "x": "-Infinity", "y": "NaN" })
    );
    let error = refusal(&player(r#""Position": { "x": 1e39 }"#));
    assert_eq!(only(&error).path(), "Player.Position.x");
}

#[test]
fn a_duplicate_key_is_an_error_with_both_positions() {
    // Each `^` starts a new line, so the first key is at 2:1 and the second at 3:1.
    for text in [
        r#"{ ^"entities": {}, ^"entities": {} }"#.to_owned(),
        r#"{ "entities": {}, ^"fog": 1, ^"fog": 1 }"#.to_owned(),
        r#"{ "entities": {}, "fog": { ^"a": 1, ^"a": 1 } }"#.to_owned(),
        r#"{ ^"name": "a", ^"name": "a", "sceneData": { "entities": {} } }"#.to_owned(),
        r#"{ "entities": {}, "componentVersions": { ^"Health": 1, ^"health": 1 } }"#.to_owned(),
        entities(r#"^"A": {}, ^"\u0041": {}"#),
        entities(r#"^"A": { "unnamed": true }, ^"A": {}"#),
        entities(r#"^"A": {}, ^"A": { "unnamed": true }"#),
        entities(r#""A": { ^"tags": [], ^"tags": [] }"#),
        entities(r#""A": { ^"layer": 1, ^"layer": 1 }"#),
        player(r#"^"Health": {}, ^"Health": {}"#),
        player(r#"^"Health": {}, ^"healthComponent": {}"#),
        player(r#"^"Odd": {}, ^"Odd": {}"#),
        player(r#""Odd": { ^"a": 1, ^"a": 1 }"#),
        player(r#""Health": { ^"max": 1, ^"max": 1 }"#),
        player(r#""MeshPrimitive": { ^"castShadow": true, ^"cast_shadow": true }"#),
    ] {
        let error = refusal(&text.replace('^', "\n"));
        let errors: Vec<_> = error
            .diagnostics()
            .iter()
            .filter(|it| it.is_error())
            .collect();
        assert_eq!(errors.len(), 1, "{error}");
        assert_eq!(place(errors[0]), (3, 1), "{error}");
        assert_eq!(errors[0].related().unwrap().to_string(), "2:1", "{error}");
        assert_says(&error, "<text>:2:1");
    }
}

#[test]
fn a_slot_file_is_accepted_wherever_a_scene_is() {
    let scene = player(r#""Health": { "max": 5 }"#);
    let slot = format!(r#"{{ "name": "s", "timestamp": 1, "sceneData": {scene}, "metadata": 1 }}"#);
    assert_eq!(saved(&load(&slot).0), saved(&load(&scene).0));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.json");
    fs::write(&path, slot).unwrap();
    let mut world = World::new();
    world.load_scene(&path).unwrap();
    world.restore(&path).unwrap();
    assert_eq!(get::<HealthComponent>(&world, "Player").max, 5);
}

#[test]
fn scene_data_beside_entities_is_only_metadata() {
    let inner = entities(r#""Inner": {}"#);
    let (world, _) = load(&format!(
        r#"{{ "sceneData": {inner}, "entities": {{ "Own": {{}} }} }}"#
    ));
    let save = saved(&copy_of(&world));
    assert_eq!(save["sceneData"], json!({ "entities": { "Inner": {} } }));
    assert!(world.find("Own").is_some() && world.len() == 1);
}
