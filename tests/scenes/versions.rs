//! Old saves open, and newer ones are refused.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

/// Version 1 called `current` `hp`.
#[derive(Component, Debug, Default, PartialEq)]
#[component(version = 2, migrate = rename_hp, alias = "Armour")]
struct ShieldComponent {
    current: i32,
    serial: u128,
    owner: Option<Entity>,
}

fn rename_hp(from: u32, value: &mut Value) -> Result<(), String> {
    assert_eq!(from, 1);
    let fields = value.as_object_mut().ok_or("not an object")?;
    assert!(!fields.contains_key("_enabled"));
    let hp = fields.remove("hp").ok_or("no hp")?;
    fields.insert("current".into(), hp);
    Ok(())
}

/// Records the versions that its migration is called with.
#[derive(Component, Debug, PartialEq)]
#[component(version = 4, migrate = note_version)]
struct HistoryComponent(Vec<u32>);

fn note_version(from: u32, value: &mut Value) -> Result<(), &'static str> {
    value
        .as_array_mut()
        .ok_or("not an array")?
        .push(from.into());
    Ok(())
}

fn save_of(versions: &str, components: &str) -> String {
    let header = format!(r#"{{ "formatVersion": 1, "componentVersions": {{ {versions} }},"#);
    saved_player(components).replacen('{', &header, 1)
}

#[test]
fn version_one_is_migrated_and_saved_as_version_two() {
    let (world, instance) = load(&save_of("", r#""Shield": { "hp": 7, "owner": "Player" }"#));
    assert!(instance.warnings().is_empty());
    assert_eq!(saved(&world)["componentVersions"], json!({ "Shield": 2 }));
    for world in [&copy_of(&world), &world] {
        let shield = get::<ShieldComponent>(world, "Player");
        assert_eq!((shield.current, shield.owner), (7, world.find("Player")));
    }
}

#[test]
fn a_hand_written_file_is_taken_as_current_unless_it_says_otherwise() {
    let text = player(r#""History": []"#);
    assert_eq!(get::<HistoryComponent>(&load(&text).0, "Player").0, [0; 0]);
    let text = text.replacen('{', r#"{ "componentVersions": { "History": 3 },"#, 1);
    assert_eq!(get::<HistoryComponent>(&load(&text).0, "Player").0, [3]);
}

#[test]
fn migrate_is_called_once_with_the_version_of_the_file() {
    let (world, _) = load(&save_of(r#""History": 2"#, r#""History": []"#));
    assert_eq!(get::<HistoryComponent>(&world, "Player").0, [2]);
}

#[test]
fn a_version_is_found_under_a_former_name() {
    let (world, _) = load(&save_of(r#""Armour": 2"#, r#""Shield": { "current": 3 }"#));
    assert_eq!(get::<ShieldComponent>(&world, "Player").current, 3);
}

#[test]
fn a_disabled_component_is_migrated_and_stays_disabled() {
    let (world, instance) = load(&save_of(
        "",
        r#""Shield": { "_enabled": false, "hp": 1 }, "History": { "_enabled": false, "_value": [] }"#,
    ));
    assert!(instance.warnings().is_empty());
    assert_eq!(get::<ShieldComponent>(&world, "Player").current, 1);
    assert_eq!(get::<HistoryComponent>(&world, "Player").0, [1]);
    assert!(!world.is_enabled::<ShieldComponent>(instance.entities()[0]));
    assert!(!world.is_enabled::<HistoryComponent>(instance.entities()[0]));
}

#[test]
fn big_integers_and_the_order_of_unknown_keys_survive_a_migration() {
    let max = u128::MAX;
    let odd = format!(
        r#""z":{{"y":[{max},-{},{}],"b":-0.0}},"a":1e300"#,
        max - 1,
        u64::MAX
    );
    let shield = format!(r#""Shield": {{ "hp": 1, "serial": {}, {odd} }}"#, max - 2);
    let (world, _) = load(&save_of("", &shield));
    assert_eq!(get::<ShieldComponent>(&world, "Player").serial, max - 2);
    assert_says(&world.to_json().unwrap().replace([' ', '\n'], ""), &odd);
}

#[test]
fn a_newer_component_is_refused_with_both_versions_and_nothing_changes() {
    let (mut world, _) = load(&entities(r#""Old": {}"#));
    let scene = parse(&save_of(r#""Shield": 3"#, r#""Shield": { "current": [] }"#));
    let error = world.restore_scene(&scene).unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::Newer);
    assert_says(
        only(&error),
        "version 3 of Shield, but this program reads only up to version 2",
    );
    assert!(world.find("Old").is_some() && world.len() == 1);
}

#[test]
fn a_newer_format_is_refused_with_both_versions() {
    let newer = r#"{ "formatVersion": 4, "entities": {} }"#;
    for text in [newer.to_owned(), format!(r#"{{ "sceneData": {newer} }}"#)] {
        let error = Scene::parse(text).unwrap_err();
        assert_eq!(error.kind(), SceneErrorKind::Newer);
        assert_says(
            &error,
            "format version 4, but this program reads only up to version 3",
        );
    }
}

#[test]
fn a_version_is_a_whole_number_from_one() {
    for bad in ["0", "-1", "1.5", r#""1""#, "null"] {
        let error = refusal(&format!(
            r#"{{ "formatVersion": {bad}, "entities": {{}} }}"#
        ));
        assert_eq!(only(&error).path(), "formatVersion");
    }
    for bad in ["0", "4294967296"] {
        let error = refusal(&save_of(&format!(r#""Odd": {bad}"#), ""));
        assert_eq!(only(&error).path(), "componentVersions.Odd");
    }
}

#[test]
fn a_failed_migration_is_reported_at_its_component_and_changes_nothing() {
    let (mut world, _) = load(&entities(r#""Old": { "components": { "Probe": {} } }"#));
    let (before, log) = (world.to_json().unwrap(), Log::of(&mut world, "*"));
    for (shield, path, cause) in [
        ("{}", "Player.Shield", "from version 1 to 2 failed: no hp"),
        (
            r#"{ "hp": true }"#,
            "Player.Shield.current",
            "after the migration",
        ),
    ] {
        let scene = parse(&save_of("", &format!("\n\"Shield\": {shield}")));
        let error = world.restore_scene(&scene).unwrap_err();
        assert_eq!((only(&error).path(), place(only(&error))), (path, (2, 1)));
        assert_says(&error, cause);
        assert_eq!(log.take(), ["sceneloader.error"]);
    }
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn a_duplicate_key_is_not_hidden_by_a_migration() {
    assert_says(
        &refusal(&save_of("", r#""Shield": { "hp": 1, "hp": 2 }"#)),
        "duplicate",
    );
}

#[test]
fn the_version_of_an_unknown_component_is_kept_with_its_data() {
    let mut world = World::new();
    for (prefix, versions) in [("a/", r#""Odd": 5"#), ("b/", r#""Odd": 3"#), ("c/", "")] {
        let scene = parse(&save_of(versions, r#""Odd": {}"#));
        SceneLoader::new()
            .prefix(prefix)
            .instantiate(&scene, &mut world)
            .unwrap();
    }
    let save = saved(&copy_of(&world));
    assert_eq!(save["componentVersions"], json!({ "Odd": 5 }));
    assert_eq!(
        save["entities"]["b/Player"]["componentVersions"],
        json!({ "Odd": 3 })
    );
    assert_eq!(
        save["entities"]["c/Player"]["componentVersions"],
        json!({ "Odd": 1 })
    );
}

#[test]
fn an_entitys_own_version_holds_for_it_alone() {
    let (world, _) = load(&entities(
        r#""A": { "components": { "History": [] }, "componentVersions": { "History": 3 } },
           "B": { "components": { "History": [] } }"#,
    ));
    assert_eq!(get::<HistoryComponent>(&world, "A").0, [3]);
    assert_eq!(get::<HistoryComponent>(&world, "B").0, [0; 0]);
}

/// That file stands for the saves that players have. If this test fails, mend the reader.
#[test]
fn the_format_one_save_still_opens() {
    let mut world = World::new();
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/scenes/data/format-1.json"
    );
    let instance = world.restore(path).unwrap();
    let &[hero, pet, quoted] = instance.entities() else {
        panic!("three entities");
    };
    let names = [hero, pet, quoted].map(|entity| world.name(entity));
    assert_eq!(names, [Some("Hero"), None, Some("\"é\"\n")]);
    assert_eq!(world.tags(hero).collect::<Vec<_>>(), ["player", "🎮"]);
    assert!(world.is_active(hero) && !world.is_active(pet));

    let shield = ShieldComponent {
        current: -7,
        serial: u128::MAX,
        owner: Some(pet),
    };
    assert_eq!(world.get::<ShieldComponent>(hero), Some(&shield));
    let squad = SquadComponent {
        members: vec![pet, Entity::NONE],
        leash: Leash { holder: hero },
        ranks: [(quoted, 2)].into(),
    };
    assert_eq!(world.get::<SquadComponent>(hero), Some(&squad));
    assert_eq!(
        get::<MeshPrimitiveComponent>(&world, "Hero").primitive,
        Primitive::RoundedCone
    );
    assert!(!world.is_enabled::<MeshPrimitiveComponent>(hero));
    assert_eq!(
        world.get::<HistoryComponent>(pet),
        Some(&HistoryComponent(vec![9, 3]))
    );
    assert!(!world.is_enabled::<HistoryComponent>(pet));
    let bits = |entity| {
        world
            .get::<PositionComponent>(entity)
            .map(|it| [it.x, it.y].map(f32::to_bits))
    };
    assert_eq!(bits(hero), Some([0.1, -0.0].map(f32::to_bits)));
    assert_eq!(
        bits(pet),
        Some([f32::INFINITY, f32::NEG_INFINITY].map(f32::to_bits))
    );
    assert!(world.get::<PositionComponent>(quoted).unwrap().x.is_nan());

    let kept: Vec<_> = instance.warnings().iter().map(Diagnostic::path).collect();
    assert_eq!(
        kept,
        [
            "Hero.Squad.leash.length",
            "Hero.Aura",
            "Hero.layer",
            "#0.Aura"
        ]
    );
    let save = saved(&world);
    assert_eq!(
        (&save["name"], &save["clearColor"]),
        (&json!("Keep"), &json!([0, 0.5, 1]))
    );
    assert_eq!(save["componentVersions"]["Aura"], 6);
    assert_eq!(save["entities"]["#0"]["componentVersions"]["Aura"], 2);
    assert_eq!(
        save["entities"]["Hero"]["components"]["Aura"]["seed"],
        u64::MAX
    );
}
