//! Prefabs from other files.

use std::fs;

use ecs_scene::prelude::*;

use crate::support::*;

fn file(includes: &str, prefabs: &str, entities: &str) -> String {
    level(prefabs, entities).replacen('{', &format!(r#"{{ "include": [{includes}],"#), 1)
}

fn main_file(includes: &str, entities: &str) -> Scene {
    Scene::from_bytes("levels/one.json", file(includes, "", entities)).unwrap()
}

#[test]
fn an_include_is_relative_to_its_file_and_two_may_share_a_third() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    };
    write(
        "base/orcs.json",
        format!(
            "\u{feff}// Typed by hand.\n{}",
            level(ORCS, r#""Unused": { "odd": 1 }"#)
        ),
    );
    write(
        "base/left.json",
        file(r#""./orcs.json""#, r#""Left": { "prefab": "Orc" }"#, ""),
    );
    write(
        "right.json",
        file(
            r#""base/../base/orcs.json""#,
            r#""Right": { "prefab": "Chief" }"#,
            "",
        ),
    );
    let entities = r#""L": { "prefab": "Left" }, "R": { "prefab": "Right" }"#;
    let path = write(
        "levels/one.json",
        file(r#""../base/left.json", "../right.json""#, "", entities),
    );

    let mut world = World::new();
    SceneLoader::new()
        .strict(true)
        .load(&path, &mut world)
        .unwrap();
    assert_eq!(
        (health(&world, "L"), health(&world, "R"), world.len()),
        ((30, 30), (30, 90), 4)
    );

    // A scene that has been read holds its includes, which a function then replaces.
    let scene = Scene::read(&path).unwrap();
    fs::remove_dir_all(folder.path().join("base")).unwrap();
    World::new().instantiate(&scene).unwrap();
    assert_says(
        &with_files(&[])
            .instantiate(&scene, &mut World::new())
            .unwrap_err(),
        "cannot include",
    );
}

#[test]
fn a_misspelt_field_with_a_thousand_instances_is_one_warning_in_the_included_file() {
    let orcs = level(&ORCS.replace("maxHp\": 30", "maxHq\": 30"), "");
    let entities = members(1000, |nth| match nth % 2 {
        0 => format!(r#""E{nth}": {{ "prefab": "Chief" }}"#),
        _ => format!(
            r#""E{nth}": {{ "prefab": "Orc", "components": {{ "Health": {{ "hp": 1 }} }} }}"#
        ),
    });
    let (loader, mut world) = (with_files(&[("prefabs/orcs.json", &orcs)]), World::new());
    let scene = main_file(r#""../prefabs/orcs.json""#, &entities);
    let instance = loader.instantiate(&scene, &mut world).unwrap();
    let warning = only(instance.warnings());
    assert_eq!(
        (warning.file(), warning.suggestion()),
        ("prefabs/orcs.json", Some("maxHp"))
    );
    assert_at(warning, &orcs, r#""maxHq""#);
    assert_eq!(
        saved(&world)["entities"]["E998"]["components"]["Health"]["maxHq"],
        30
    );
    assert!(
        only(
            loader
                .strict(true)
                .instantiate(&scene, &mut World::new())
                .unwrap_err()
                .diagnostics()
        )
        .is_error()
    );
}

#[test]
fn each_include_that_fails_is_reported_and_its_prefabs_are_not_missed() {
    let loader = with_files(&[
        ("levels/broken.json", "{\n  oops"),
        ("levels/old.json", r#"{ "entities": {} }"#),
    ]);
    let scene = main_file(
        r#""gone.json", "broken.json", "old.json""#,
        r#""A": { "prefab": "Orc", "components": { "Gold": -1 } }"#,
    );
    let error = loader.instantiate(&scene, &mut World::new()).unwrap_err();
    let found: Vec<_> = error
        .diagnostics()
        .iter()
        .map(|it| (it.file(), it.position().unwrap().line, it.path()))
        .collect();
    let own = "levels/one.json";
    assert_eq!(
        found,
        [
            (own, 1, "include[0]"),
            (own, 1, "include[2]"),
            (own, 2, "A.Gold"),
            ("levels/broken.json", 2, "")
        ]
    );
    assert_says(&error, "levels/gone.json");
}

#[test]
fn a_cycle_of_includes_is_refused_with_its_chain() {
    let (a, b) = (
        file(r#""b.json""#, "", ""),
        file(r#""../levels/one.json""#, "", ""),
    );
    let loader = with_files(&[("levels/a.json", &a), ("levels/b.json", &b)]);
    let error = loader
        .instantiate(&main_file(r#""a.json""#, ""), &mut World::new())
        .unwrap_err();
    assert_eq!(only(error.diagnostics()).file(), "levels/b.json");
    assert_says(&error, "one.json -> a.json -> b.json -> one.json");
}

#[test]
fn includes_without_end_and_folders_are_refused() {
    let endless = SceneLoader::new().includes(|_| Ok(file(r#""deeper/x.json""#, "", "")));
    let error = endless
        .instantiate(&main_file(r#""x.json""#, ""), &mut World::new())
        .unwrap_err();
    assert_says(only(error.diagnostics()), "the limits are");

    let folder = tempfile::tempdir().unwrap();
    let scene = Scene::from_bytes(folder.path().join("a.json"), file(r#"".""#, "", "")).unwrap();
    assert_says(
        &World::new().instantiate(&scene).unwrap_err(),
        "not a regular file",
    );
}

#[test]
fn a_files_own_prefab_replaces_an_included_one() {
    let loader = with_files(&[("orcs.json", &level(ORCS, ""))]);
    let text = file(
        r#""orcs.json""#,
        r#""Orc": { "components": { "Health": { "hp": 1 } } }"#,
        r#""A": { "prefab": "Chief" }"#,
    );
    let mut world = World::new();
    loader.instantiate(&parse(&text), &mut world).unwrap();
    assert_eq!(health(&world, "A"), (1, 90));
}

#[test]
fn a_save_or_a_slot_opens_no_other_file() {
    let loader = SceneLoader::new().includes(|path| panic!("{path} was asked for"));
    let save = r#"{ "formatVersion": 2, "include": ["a.json"], "save": true }"#;
    let slot = r#"{ "sceneData": { "formatVersion": 2, "include": ["a.json"] } }"#;
    for text in [save, slot] {
        assert_says(
            &loader
                .restore_scene(&parse(text), &mut World::new())
                .unwrap_err(),
            "a save cannot include",
        );
    }
}

#[test]
fn a_reload_reads_an_edited_include() {
    let folder = tempfile::tempdir().unwrap();
    let (orcs, path) = (
        folder.path().join("orcs.json"),
        folder.path().join("level.json"),
    );
    fs::write(&orcs, level(ORCS, "")).unwrap();
    fs::write(
        &path,
        file(r#""orcs.json""#, "", r#""A": { "prefab": "Chief" }"#),
    )
    .unwrap();
    let mut world = World::new();
    let mut instance = world.load_scene(&path).unwrap();
    fs::write(&orcs, level(&ORCS.replace(r#""hp": 30"#, r#""hp": 7"#), "")).unwrap();
    world
        .reload(&mut instance, &Scene::read(&path).unwrap())
        .unwrap();
    assert_eq!(health(&world, "A"), (7, 90));
}
