//! The JSON Schema, judged by an independent validator.

use std::collections::BTreeMap;
use std::fs;

use ecs_scene::SceneSchema;
use ecs_scene::prelude::*;
use jsonschema::Validator;
use serde_json::Value;

use crate::support::{Folder, LEVEL, arcade, json, player, real_scenes, resave};

fn validator(schema: &str) -> Validator {
    let schema = json(schema);
    jsonschema::meta::validate(&schema).unwrap();
    jsonschema::validator_for(&schema).unwrap()
}

#[track_caller]
fn assert_valid(validator: &Validator, scene: &str) {
    if let Err(error) = validator.validate(&json(scene)) {
        panic!("{error} at {} in:\n{scene}", error.instance_path());
    }
}

fn component<'a>(schema: &'a Value, name: &str) -> &'a Value {
    let entity = &schema["properties"]["entities"]["additionalProperties"];
    &entity["properties"]["components"]["properties"][name]
}

#[test]
fn arcades_strict_schema_accepts_our_level_and_its_saves() {
    let validator = validator(&arcade(&["schema", "--strict"]).ok());
    assert_valid(&validator, &fs::read_to_string(LEVEL).unwrap());
    assert_valid(&validator, &resave(LEVEL));
    assert_valid(
        &validator,
        &arcade(&["run", LEVEL, "--ticks", "180", "--save", "-"]).ok(),
    );
}

#[test]
fn arcades_schema_accepts_the_real_scenes_and_their_saves() {
    let validator = validator(&arcade(&["schema"]).ok());
    for file in real_scenes() {
        let text = fs::read_to_string(&file).unwrap();
        if json(&text).get("entities").is_some() {
            assert_valid(&validator, &text);
        }
        assert_valid(&validator, &resave(&file));
    }
}

#[test]
fn arcades_schema_rejects_a_value_of_the_wrong_type() {
    let validator = validator(&arcade(&["schema"]).ok());
    for components in [
        r#""Health": {"hp": "10"}"#,
        r#""Health": {"_enabled": 1}"#,
        r#""Health": []"#,
        r#""ArcCamera": {"target": 3}"#,
        r#""DirectionalLight": {"shadowMapSize": -1}"#,
        r#""DirectionalLight": {"shadowMapSize": 1.5}"#,
        r#""MeshPrimitive": {"primitive": "teapot"}"#,
        r#""MeshPrimitive": {"rotation": [1, 2]}"#,
        r#""MeshPrimitive": {"material": {"alpha": true}}"#,
    ] {
        assert!(
            !validator.is_valid(&json(&player(components))),
            "{components}"
        );
    }
    assert!(!validator.is_valid(&json("{}")));
}

#[test]
fn only_the_strict_schema_rejects_what_is_unknown() {
    let lax = validator(&arcade(&["schema"]).ok());
    let strict = validator(&arcade(&["schema", "--strict"]).ok());
    for scene in [
        player(r#""Mana": {}"#),
        player(r#""Health": {"mana": 1}"#),
        player(r#""MeshPrimitive": {"material": {"gloss": 1}}"#),
        r#"{"entities": {"Player": {"note": 1}}}"#.to_owned(),
    ] {
        assert_valid(&lax, &scene);
        assert!(!strict.is_valid(&json(&scene)), "{scene}");
    }
    assert_valid(&strict, r#"{"gameTitle": "Mine", "entities": {}}"#);
}

#[test]
fn the_schema_carries_defaults_ranges_and_doc_comments() {
    let schema = json(&arcade(&["schema"]).ok());
    let light = component(&schema, "DirectionalLight");
    assert_eq!(light["description"], "Parallel rays, as from the sun.");
    let size = &light["properties"]["shadowMapSize"];
    assert_eq!(
        size["description"],
        "The side of its shadow map, in pixels."
    );
    assert_eq!(
        [&size["default"], &size["minimum"], &size["maximum"]],
        [1024, 0, u32::MAX].map(Value::from).each_ref()
    );
}

#[test]
fn a_schema_key_is_kept_with_no_warning() {
    let folder = Folder::new();
    let file = folder.write(
        "level.json",
        r#"{"$schema": "./scene.schema.json", "entities": {}}"#,
    );
    arcade(&["check", "--strict", &file]).ok();
    assert_eq!(json(&resave(&file))["$schema"], "./scene.schema.json");
}

#[derive(Component)]
struct MarkerComponent;

#[derive(Component, Default)]
struct LevelComponent(u8);

#[derive(Component)]
struct PairComponent(i8, String);

#[derive(Component)]
struct OrderComponent(Order);

#[derive(Data)]
enum Order {
    #[component(alias = "idle")]
    Wait,
    Chase(Entity),
    Repeat {
        times: u8,
        order: Box<Order>,
    },
}

#[derive(Component)]
struct StockComponent(BTreeMap<u8, f64>);

#[derive(Component)]
#[component(alias = "Bush")]
struct TreeComponent {
    #[component(alias = "trunk")]
    root: Branch,
}

#[derive(Data, Default)]
struct Branch {
    length: u64,
    twigs: Vec<Branch>,
}

#[derive(Component)]
#[component(transient)]
struct CacheComponent;

#[test]
fn the_schema_and_the_loader_agree_on_every_kind_of_component() {
    let validator = validator(&SceneSchema::new().strict(true).to_json());
    for (components, good) in [
        (r#""Marker": {}"#, true),
        (r#""MarkerComponent": {"_enabled": false}"#, true),
        (r#""Marker": {"x": 1}"#, false),
        (r#""Level": 255"#, true),
        (r#""Level": {}"#, true),
        (r#""Level": {"_enabled": false, "_value": 3}"#, true),
        (r#""Level": {"_value": "3"}"#, false),
        (r#""Level": 256"#, false),
        (r#""Pair": [-128, "a"]"#, true),
        (r#""Pair": ["a", 1]"#, false),
        (r#""Pair": [1]"#, false),
        (r#""Pair": {}"#, false),
        (r#""Order": "idle""#, true),
        (r#""Order": {"_enabled": false, "_value": "wait"}"#, true),
        (r#""Order": {"_enabled": false, "chase": "Player"}"#, true),
        (
            r#""Order": {"repeat": {"times": 2, "order": {"chase": null}}}"#,
            true,
        ),
        (
            r#""Order": {"repeat": {"times": 2, "order": "dance"}}"#,
            false,
        ),
        (r#""Order": {"repeat": {"times": 2}}"#, false),
        (r#""Order": "chase""#, false),
        (r#""Stock": {"_enabled": false, "7": "-Infinity"}"#, true),
        (r#""Stock": {"seven": 1}"#, false),
        (
            r#""Bush": {"trunk": {"twigs": [{"twigs": [{"length": 18446744073709551615}]}]}}"#,
            true,
        ),
        (
            r#""Tree": {"root": {"twigs": [{"twigs": [{"length": -1}]}]}}"#,
            false,
        ),
        (r#""Tree": {}"#, false),
        (r#""Cache": {}"#, false),
    ] {
        let scene = player(components);
        let mut world = World::new();
        let loaded = SceneLoader::new()
            .strict(true)
            .instantiate(&Scene::parse(&scene).unwrap(), &mut world);
        assert_eq!(
            loaded.is_ok(),
            good,
            "the loader, on {components}: {loaded:?}"
        );
        assert_eq!(
            validator.is_valid(&json(&scene)),
            good,
            "the schema, on {components}"
        );
        assert_valid(&validator, &world.to_json().unwrap());
    }
}

#[test]
fn the_schema_and_the_loader_agree_on_the_keys_of_format_2() {
    let validator = validator(&SceneSchema::new().strict(true).to_json());
    let tree =
        r#""P": {"components": {"Tree": {"root": {}}, "Pair": [1, "a"]}, "children": {"Kid": {}}}"#;
    let file = |entity: &str| {
        format!(
            r#"{{"formatVersion": 2, "prefabs": {{{tree}}}, "entities": {{"B": {{}}, "A": {entity}}}}}"#
        )
    };
    for (scene, good) in [
        (
            file(r#"{"prefab": "P", "omit": ["Pair"], "parent": "B", "siblingIndex": 0}"#),
            true,
        ),
        (
            file(r#"{"prefab": "P", "components": {"Tree": {}, "Pair": {"_enabled": false}}}"#),
            true,
        ),
        (
            file(r#"{"prefab": "P", "children": {"Kid": {"children": {"X": {"prefab": "P"}}}}}"#),
            true,
        ),
        (file(r#"{"components": {"Tree": {}}}"#), false),
        (
            file(r#"{"prefab": "P", "components": {"Pair": [1]}}"#),
            false,
        ),
        (
            file(r#"{"prefab": "P", "children": {"Kid": {"components": {"Level": 256}}}}"#),
            false,
        ),
        (
            file(r#"{"prefab": "P", "children": {"Kid": {"parent": "B"}}}"#),
            false,
        ),
        (file(r#"{"prefab": 1}"#), false),
        (file(r#"{"prefabs": "P"}"#), false),
        (r#"{"formatVersion": 2, "save": true}"#.into(), true),
        (r#"{"formatVersion": 2, "include": "a.json"}"#.into(), false),
        (r#"{"include": 1, "entities": {}}"#.into(), true),
        (r#"{"entities": {"A": {"children": {}}}}"#.into(), false),
        (r#"{"prefabs": {}}"#.into(), false),
    ] {
        let loaded = Scene::parse(&scene).and_then(|it| {
            SceneLoader::new()
                .strict(true)
                .instantiate(&it, &mut World::new())
        });
        assert_eq!(
            (validator.is_valid(&json(&scene)), loaded.is_ok()),
            (good, good),
            "{scene}"
        );
    }
}

#[test]
fn the_schema_tells_editors_that_comments_and_trailing_commas_are_allowed() {
    let schema = json(&arcade(&["schema"]).ok());
    assert_eq!(
        [&schema["allowComments"], &schema["allowTrailingCommas"]],
        [true, true]
    );
}

#[test]
fn the_keys_of_format_3_are_known_there_alone() {
    let validator = validator(&arcade(&["schema", "--strict"]).ok());
    let is_valid = |format, keys| {
        validator.is_valid(&json(&format!(
            r#"{{ "formatVersion": {format}, {keys} }}"#
        )))
    };
    for keys in [
        r#""prefabs": { "A": { "abstract": true } }"#,
        r#""prefabs": { "A": { "alias": ["B"], "children": { "C": { "alias": ["D"], "children": { "E": null } } } } }"#,
        r#""entities": { "A": { "prefab": "A", "children": { "C": null } } }"#,
        r#""entities": { "A": { "instanceOf": "A" } }"#,
    ] {
        assert!(is_valid(3, keys) && !is_valid(2, keys), "{keys}");
    }
    assert!(is_valid(
        3,
        r#""patches": { "A": { "omit": [], "components": { "Health": { "hp": 1 } } } }"#
    ));
    for keys in [
        r#""patches": { "A": { "components": { "Health": { "hp": "1" } } } }"#,
        r#""patches": { "A": { "prefab": "B" } }"#,
        r#""entities": { "A": { "alias": ["B"] } }"#,
    ] {
        assert!(!is_valid(3, keys), "{keys}");
    }
}
