//! Names and includes reach only what was meant.

use crate::support::*;

fn mill(target: &str, children: &str, entities: &str) -> Scene {
    level(&format!(
        r#""prefabs": {{ "Mill": {{ "components": {{ "Aim": {{ "at": "{target}" }} }}, "children": {{ {children} }} }} }},
        "entities": {{ "Mill": {{ "children": {{ "Wheel": {{}} }} }} {entities} }}"#
    ))
}

#[test]
fn a_path_from_the_prefabs_own_name_never_reaches_a_stranger() {
    for instance in ["", r#", "Old": { "prefab": "Mill" }"#] {
        assert_says(
            World::new()
                .instantiate(&mill("Mill/Wheel", "", instance))
                .unwrap_err()
                .diagnostics(),
            "Mill/Wheel",
        );
    }
    let (mut world, _) = load(&mill(
        "Mill/Wheel",
        "",
        r#", "Old": { "prefab": "Mill", "children": { "Wheel": {} } }"#,
    ));
    assert_eq!(
        world.get::<AimComponent>(id(&world, "Old")).unwrap().at,
        world.find("Old/Wheel")
    );
    assert_says(world.spawn_prefab("Mill").unwrap_err(), "it has no child");
}

#[test]
fn a_name_that_fits_the_root_and_a_child_earns_a_warning() {
    assert_says(
        load(&mill("Mill", r#""Mill": {}"#, "")).1.warnings(),
        "is also the path of a child",
    );
    assert!(
        load(&mill("Mill/Mill", r#""Mill": {}"#, ""))
            .1
            .warnings()
            .is_empty()
    );
}

#[test]
fn an_include_of_what_is_no_scene_shows_none_of_its_text() {
    for text in [
        "secret=1",
        r#"{ "secret": 1 }"#,
        r#"["secret"]"#,
        r#"{ "secret": { "entities": {} } }"#,
        r#"{ "formatVersion": 1, "secret" }"#,
    ] {
        let loader = SceneLoader::new().includes(move |_| Ok(text.to_owned()));
        let error = loader
            .instantiate(&level(r#""include": ["keys"]"#), &mut World::new())
            .unwrap_err();
        assert!(!format!("{error}{error:#}").contains("secret"), "{error}");
        assert_says(error, "it is not a scene");
    }
    let loader = SceneLoader::new().includes(|_| Ok(r#"{ "formatVersion": 2, typo }"#.to_owned()));
    assert_says(
        loader
            .instantiate(&level(r#""include": ["orcs"]"#), &mut World::new())
            .unwrap_err(),
        "2, typo",
    );
}

#[test]
fn a_backslash_in_an_include_is_a_separator() {
    let loader = SceneLoader::new().includes(|path| {
        assert_eq!(path, "b/c.json");
        Ok(r#"{ "formatVersion": 2 }"#.to_owned())
    });
    loader
        .instantiate(
            &level(r#""include": ["a\\..\\b\\c.json"]"#),
            &mut World::new(),
        )
        .unwrap();
}

#[test]
fn an_error_of_encoding_points_at_the_bad_bytes() {
    let start = "\u{feff}{ \"a\": \"\u{fffd}\",\n  \"";
    let utf_16 = start
        .encode_utf16()
        .chain([0xD800, 0x22])
        .flat_map(u16::to_le_bytes);
    for bytes in [[start.as_bytes(), b"\xE9\""].concat(), utf_16.collect()] {
        let error = Scene::from_bytes("a.json", bytes).unwrap_err();
        assert_eq!(
            error.diagnostics()[0].position().unwrap().to_string(),
            "2:4"
        );
    }
}
