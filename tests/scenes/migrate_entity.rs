//! `migrate_entity`: migrations that split and merge components.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

/// Version 1 held the `Wallet` too, and had a `Cloak` beside it.
#[derive(Component, Debug, Default, PartialEq)]
#[component(version = 2, migrate_entity = split_and_merge, alias = "Figure")]
struct AvatarComponent {
    id: u128,
    cloak: Option<String>,
}

#[derive(Component, Debug, Default, PartialEq)]
#[component(version = 3, migrate = to_coins)]
struct WalletComponent {
    coins: u128,
}

fn to_coins(_: u32, value: &mut Value) -> Result<(), &'static str> {
    *value = json!({ "coins": value.get("gold").ok_or("no gold")? });
    Ok(())
}

fn split_and_merge(from: u32, components: &mut Value) -> Result<(), &'static str> {
    assert_eq!(from, 1);
    assert!(!components.to_string().contains("_enabled"));
    let all = components.as_object_mut().unwrap();
    if let Some(cloak) = all.remove("Cloak") {
        all["Avatar"]["cloak"] = cloak;
    }
    let avatar = all["Avatar"].as_object_mut().ok_or("not an object")?;
    let (coins, extras) = (avatar.remove("coins"), avatar.remove("extras"));
    if let Some(coins) = coins {
        all.entry("Wallet").or_insert(json!({ "coins": coins }));
    }
    all.extend(
        extras
            .iter()
            .flat_map(Value::as_object)
            .flat_map(Clone::clone),
    );
    Ok(())
}

/// It replaces itself, and cannot fail.
#[derive(Component)]
#[component(version = 2, migrate_entity = to_note)]
struct SignComponent(String);

fn to_note(_: u32, components: &mut Value) {
    let text = components.as_object_mut().unwrap().remove("Sign");
    components["Note"] = json!({ "text": text });
}

fn old(components: &str) -> String {
    saved_player(components).replacen('{', r#"{ "formatVersion": 1,"#, 1)
}

#[test]
fn components_are_split_and_merged_and_what_is_added_is_current() {
    let (id, coins) = (u128::MAX, u128::MAX - 1);
    let text = old(&format!(
        r#""Cloak": "red", "Figure": {{ "id": {id}, "coins": {coins} }}, "Sign": "hi""#
    ));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.json");
    std::fs::write(&path, text).unwrap();
    let mut world = World::new();
    let save = SceneLoader::new()
        .strict(true)
        .restore(path, &mut world)
        .unwrap();
    assert!(!world.has::<SignComponent>(save.entities()[0]));
    for world in [&copy_of(&world), &world] {
        let cloak = Some("red".to_owned());
        assert_eq!(
            get::<AvatarComponent>(world, "Player"),
            &AvatarComponent { id, cloak }
        );
        assert_eq!(get::<WalletComponent>(world, "Player").coins, coins);
        assert_eq!(get::<NoteComponent>(world, "Player").text, "hi");
        assert!(!world.to_json().unwrap().contains("Cloak"));
    }
}

#[test]
fn the_other_components_are_migrated_once_and_keep_their_text_and_flags() {
    let (world, save) = load(&old(
        r#""Avatar": { "z": 1, "a": 2, "coins": 1, "_enabled": false }, "Odd": { "y": 0.10, "b": 1e2 },
           "Wallet": { "gold": 7, "_enabled": false }"#,
    ));
    let player = save.entities()[0];
    assert_eq!(get::<WalletComponent>(&world, "Player").coins, 7);
    assert!(
        !world.is_enabled::<AvatarComponent>(player)
            && !world.is_enabled::<WalletComponent>(player)
    );
    let paths = Vec::from_iter(save.warnings().iter().map(Diagnostic::path));
    assert_eq!(paths, ["Player.Avatar.z", "Player.Avatar.a", "Player.Odd"]);
    let text: String = world.to_json().unwrap().split_whitespace().collect();
    assert_says(&text, r#""z":1,"a":2"#);
    assert_says(&text, r#""Odd":{"y":0.10,"b":1e2}"#);
}

#[test]
fn a_current_or_hand_written_component_is_not_migrated() {
    let (world, _) = load(&player(r#""Sign": "hi""#));
    assert_eq!(get::<SignComponent>(&copy_of(&world), "Player").0, "hi");
}

#[test]
fn an_unknown_component_that_is_added_is_kept_with_a_warning() {
    let (world, save) = load(&old(r#""Avatar": { "extras": { "Walet": 1 } }"#));
    let warning = &save.warnings()[0];
    assert_eq!(
        (warning.path(), warning.suggestion()),
        ("Player.Walet", Some("Wallet"))
    );
    assert_eq!(
        saved(&world)["entities"]["Player"]["components"]["Walet"],
        1
    );
}

#[test]
fn a_mistake_is_placed_at_the_component_that_migrates() {
    for (components, path, words) in [
        (
            r#""Avatar": 1"#,
            "Player.Avatar",
            "from version 1 to 2 failed: not an object",
        ),
        (
            r#""Avatar": { "coins": -1 }"#,
            "Player.Wallet.coins",
            "after the migration",
        ),
        (
            r#""Avatar": { "coins": 1, "extras": { "wallet": {} } }"#,
            "Player.Avatar",
            "a second time",
        ),
    ] {
        let text = old(components);
        let error = refusal(&text);
        assert_eq!(only(&error).path(), path);
        assert_eq!(
            place(only(&error)),
            (1, text.find(r#""Avatar""#).unwrap() + 1)
        );
        assert_says(&error, words);
    }
}

#[test]
fn a_prefab_is_not_an_entity_to_migrate() {
    let text = r#"{ "formatVersion": 2, "componentVersions": { "Sign": 1 },
        "prefabs": { "Post": { "components": { "Sign": "hi" } } } }"#;
    assert_says(&refusal(text), "needs a migration of the whole entity");
}

#[test]
fn a_reload_compares_the_migrated_components() {
    let (mut world, mut save) = load(&old(r#""Avatar": { "id": 1, "coins": 1 }"#));
    world
        .get_mut::<AvatarComponent>(save.entities()[0])
        .unwrap()
        .id = 9;
    let edited = parse(&old(r#""Avatar": { "id": 1, "coins": 2 }"#));
    world.reload(&mut save, &edited).unwrap();
    assert_eq!(get::<AvatarComponent>(&world, "Player").id, 9);
    assert_eq!(get::<WalletComponent>(&world, "Player").coins, 2);
}
