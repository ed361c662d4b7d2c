//! Setting, reverting and applying fields, and where they come from.

use ecs_scene::prelude::*;
use ecs_scene::reflect::Operation;
use ecs_scene::{Origin, Owner};
use serde_json::json;

use crate::support::{LEVEL, PREFABS, Project, project};

#[test]
fn a_written_field_changes_in_its_place_under_any_spelling() {
    let mut it = project(LEVEL);
    it.editor
        .set("Bastion/Gun", "Gun.shot.damage", "35")
        .unwrap();
    it.editor.set("Road", "route.points[1].x", "9.5").unwrap();
    it.editor
        .set("Flag", "GunComponent.LABEL", r#""é""#)
        .unwrap();
    it.editor
        .set(Owner::Prefab("Cannon/Gun"), "Gun.range", "6")
        .unwrap();
    let level = LEVEL
        .replace("30", "35")
        .replace(r#""x": 8"#, r#""x": 9.5"#)
        .replace(r#""label": "Bastion""#, r#""label": "é""#);
    assert_eq!(it.saved("level.json"), level);
    assert_eq!(
        it.saved("prefabs.json"),
        PREFABS.replace(r#""reach": 5"#, r#""reach": 6"#)
    );
}

#[test]
fn a_new_override_takes_one_line_and_its_revert_none() {
    let mut it = project(LEVEL);
    it.editor.set("Watch/Gun", "Gun.range", "7").unwrap();
    let line = r#""Watch": { "prefab": "Archer", "children": { "Gun": { "components": { "Gun": { "range": 7 } } } } }, // on the hill"#;
    assert_eq!(it.new_lines(), [line]);
    it.editor = SceneEditor::open(it.path("level.json")).unwrap();
    it.editor.revert("Watch/Gun", "Gun.range").unwrap();
    assert_eq!(it.saved("level.json"), LEVEL);
}

#[test]
fn a_nested_field_keeps_the_defaults_of_its_neighbours() {
    let mut it = project(LEVEL);
    it.editor.set("Flag", "Gun.shot.damage", "0").unwrap();
    assert_eq!(
        it.loaded()["entities"]["Flag"]["components"]["Gun"]["shot"],
        json!({ "damage": 0, "speed": 9 })
    );
    it.editor.revert("Flag", "Gun.shot.damage").unwrap();
    assert_eq!(it.saved("level.json"), LEVEL);
}

#[test]
fn an_inherited_map_is_copied_with_the_names_of_the_instance() {
    let mut it = project(LEVEL);
    it.editor.set("Watch", "Route.grudges.Flag", "3").unwrap();
    it.editor
        .set("Watch", r#"Route.costs["a.b"]"#, "1")
        .unwrap();
    let route = &it.loaded()["entities"]["Watch"]["components"]["Route"];
    assert_eq!(
        route["grudges"],
        json!({ "Watch/Gun": 1, "Road": 2, "Flag": 3 })
    );
    assert_eq!(route["costs"], json!({ "a.b": 1 }));

    it.editor
        .apply_to_prefab("Watch", "Route.grudges.Flag")
        .unwrap();
    assert_eq!(
        it.loaded()["entities"]["Bastion"]["components"]["Route"]["grudges"],
        json!({ "Bastion/Gun": 1, "Road": 2, "Flag": 3 })
    );
}

#[test]
fn a_whole_list_changes_only_where_it_differs() {
    let mut it = project(LEVEL);
    it.editor
        .set(
            "Road",
            "Route.points",
            r#"[{"x":0.0,"y":3.0},{"x":4,"y":4},{"x":8.0,"y":3.0}]"#,
        )
        .unwrap();
    assert_eq!(it.new_lines(), [r#"{ "x": 4, "y": 4 },"#]);
    it.editor
        .change("Road", "Route.points.1", Operation::Remove)
        .unwrap();
    assert_eq!(it.saved("level.json"), LEVEL);
}

#[test]
fn an_override_moves_to_the_prefab_of_the_instance() {
    let mut it = project(LEVEL);
    it.editor
        .apply_to_prefab("Bastion/Gun", "Gun.shot.damage")
        .unwrap();
    assert_eq!(
        it.saved("prefabs.json"),
        PREFABS.replace(r#""reach": 5"#, r#""reach": 5, "shot": { "damage": 30 }"#)
    );
    assert_eq!(it.new_lines(), [r#""prefab": "Cannon""#]);
    assert_eq!(it.editor.get("Watch/Gun", "Gun.shot.damage").unwrap(), "8");
    assert!(
        it.refusal(|it| it.apply_to_prefab("Bastion/Gun", "Gun.range"))
            .contains("does not override")
    );
    assert!(
        it.refusal(|it| it.apply_to_prefab("Flag", "Gun.label"))
            .contains("no instance")
    );
}

#[test]
fn an_override_that_a_patch_would_undo_is_not_applied() {
    let level = LEVEL.replace(r#""formatVersion": 2,"#, r#""formatVersion": 3, "patches": { "Archer": { "components": { "Price": { "gold": 1 } } } },"#);
    let mut it = project(&level);
    it.editor.set("Watch", "Price.gold", "2").unwrap();
    assert!(
        it.refusal(|it| it.apply_to_prefab("Watch", "Price.gold"))
            .contains("level.json:2")
    );
}

#[test]
fn an_origin_has_its_file_and_line() {
    let it = project(LEVEL);
    let file = |name| it.path(name).to_string_lossy().into_owned();
    let prefab = |name: &str, line| {
        Some(Origin::Prefab {
            name: name.into(),
            file: file("prefabs.json"),
            line,
        })
    };
    let origin = |path| it.editor.origin("Bastion/Gun", path);
    assert_eq!(
        origin("Gun.shot.damage"),
        Some(Origin::Entity {
            file: file("level.json"),
            line: 20
        })
    );
    assert_eq!(
        [
            origin("Gun.shot.speed"),
            origin("Gun.target"),
            origin("Gun.range")
        ],
        [prefab("Bow", 4), prefab("Archer", 9), prefab("Cannon", 11)]
    );
    assert_eq!(
        [origin("Gun.aim"), origin("Gun.nothing"), origin("Price")],
        [Some(Origin::Default), None, None]
    );
    assert_eq!(
        it.editor.origin(Owner::Prefab("Cannon"), "Price.gold"),
        prefab("Archer", 8)
    );
}

#[test]
fn an_edit_that_would_not_load_is_refused_with_its_cause() {
    let mut it = project(LEVEL);
    for (owner, path, json, cause) in [
        (
            "Watch/Gun",
            "Gun.shot.damage",
            "-1",
            "Watch/Gun.Gun.shot.damage",
        ),
        (
            "Watch/Gun",
            "Gun.target",
            r#""Nobody""#,
            "no entity is named",
        ),
        ("Watch/Gun", "Gun.range", "1, \"aim\": 2", "Gun.range"),
        ("Watch/Gun", "Gun.rang", "1", r#""range""#),
        ("Watch/Gun", "Gnu.range", "1", r#""Gun""#),
        ("Wacth", "Gun.range", "1", r#""Watch""#),
        (
            "Road",
            "Route.points.7.x",
            "1",
            r#"the length of "Route.points" is 2"#,
        ),
        (
            "Flag",
            "Gun.aim.near.within",
            "1",
            r#""gun.aim" is "first""#,
        ),
        ("Road", "Route..x", "1", "is no path"),
        ("Road", "Route.costs", &"[".repeat(99_999), "nest"),
    ] {
        let message = it.refusal(|it| it.set(owner, path, json));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_disabled_enum_keeps_its_flag() {
    let mut it = project(r#"{ "entities": { "A": { "components": { "Aim": "first" } } } }"#);
    for enabled in [false, true] {
        it.editor.set_enabled("A", "Aim", enabled).unwrap();
        assert_eq!(it.editor.unsaved().is_empty(), enabled);
    }
    it.editor.set_enabled("A", "Aim", false).unwrap();
    it.editor
        .set("A", "Aim", r#"{ "near": { "within": 1, "of": "A" } }"#)
        .unwrap();
    it.editor.set("A", "Aim.near.within", "2").unwrap();
    it.editor.rename("A", "B").unwrap();
    let mut world = World::new();
    let entity = world.instantiate(it.editor.scene()).unwrap().entities()[0];
    assert!(
        matches!(world.get::<crate::support::Aim>(entity), Some(&crate::support::Aim::Near { within: 2, of }) if of == entity)
    );
    assert!(!world.is_enabled::<crate::support::Aim>(entity));
}

#[test]
fn unknown_data_is_edited_by_its_exact_keys_and_no_hook_runs() {
    let level = r#"{ "entities": { "A": { "components": { "Bomb": {}, "Mesh": { "id": 12345678901234567890123, "at": [1, 2] } } } } }"#;
    let mut it = project(level);
    it.editor.set("A", "Mesh.at.1", "3").unwrap();
    assert_eq!(it.saved("level.json"), level.replace("2]", "3]"));
}

#[test]
fn a_value_in_an_older_version_is_not_edited() {
    let mut it = project(
        r#"{ "componentVersions": { "Aged": 1 }, "entities": { "A": { "components": { "Aged": { "size": 2 } } } } }"#,
    );
    assert!(
        it.refusal(|it| it.set("A", "Aged.size", "5"))
            .contains("version 1")
    );
}

#[test]
fn an_override_takes_its_comments_to_the_prefab() {
    let points = r#"[{ "x": 1 } /* first */]"#;
    let mut it = project(&LEVEL.replace(
        r#""Archer" }"#,
        &format!(r#""Archer", "components": {{ "Route": {{ "points": {points} }} }} }}"#),
    ));
    it.editor.apply_to_prefab("Watch", "Route").unwrap();
    assert_eq!(it.saved("level.json"), LEVEL);
    assert!(it.saved("prefabs.json").contains(points));
}

const WITH_UNKNOWN: &str = r#"{ "formatVersion": 2, "include": ["prefabs.json"], "entities": {
  "Post": { "prefab": "Bow", "components": { "Gun": { "glow": [1], "shot": { "damage": 1, "trail": "red" } } } } } }"#;

#[test]
fn a_whole_value_keeps_the_fields_that_this_program_lacks() {
    let mut it = project(WITH_UNKNOWN);
    it.editor
        .set("Post", "Gun", r#"{ "shot": { "damage": 2 } }"#)
        .unwrap();
    it.editor
        .set("Post", "Gun.shot", r#"{ "damage": 3 }"#)
        .unwrap();
    assert_eq!(
        it.saved("level.json"),
        WITH_UNKNOWN.replace(r#""damage": 1"#, r#""damage": 3"#)
    );
    it.editor.revert("Post", "Gun.glow").unwrap();
    assert!(!it.saved("level.json").contains("glow"));
}

#[test]
fn an_override_takes_its_unknown_fields_to_the_prefab() {
    let mut it = project(WITH_UNKNOWN);
    let before = it.loaded();
    it.editor.apply_to_prefab("Post", "Gun").unwrap();
    assert_eq!(it.loaded()["entities"], before["entities"]);
    assert!(!it.saved("level.json").contains("Gun"));
    assert_eq!(
        it.editor
            .get(Owner::Prefab("Bow"), "Gun.shot.trail")
            .unwrap(),
        r#""red""#
    );
}

fn with_override(name: &str, prefab: &str, own: &str) -> Project {
    project(&format!(
        r#"{{ "formatVersion": 2, "prefabs": {{ "P": {{ "components": {{ {prefab} }} }} }},
  "entities": {{ "A": {{ "prefab": "P", "components": {{ "{name}": {own} }} }} }} }}"#
    ))
}

#[test]
fn an_override_takes_its_flag_to_the_prefab_whatever_the_type() {
    let forms = [
        ("Coins", "3", r#""_value": 3"#, r#""_value": 8"#),
        (
            "Aim",
            r#""first""#,
            r#""_value": "first""#,
            r#""near": { "within": 2, "of": "" }"#,
        ),
        ("Stock", r#"{ "oak": 3 }"#, r#""oak": 3"#, r#""_value": {}"#),
        ("Price", r#"{ "gold": 3 }"#, r#""gold": 3"#, r#""gold": 8"#),
    ];
    for (name, plain, old, new) in forms {
        let disabled = format!(r#"{{ "_enabled": false, {old} }}"#);
        for (prefab, flag) in [
            (plain, false),
            (&disabled, true),
            (&disabled, false),
            (plain, true),
        ] {
            for own in [
                format!(r#"{{ "_enabled": {flag} }}"#),
                format!(r#"{{ "_enabled": {flag}, {new} }}"#),
            ] {
                let mut it = with_override(name, &format!(r#""{name}": {prefab}"#), &own);
                let before = it.loaded();
                let result = it.editor.apply_to_prefab("A", name);
                assert!(result.is_ok(), "{own} over {prefab}: {result:?}");
                assert_eq!(
                    it.loaded()["entities"],
                    before["entities"],
                    "{own} over {prefab}"
                );
                assert!(it.saved("level.json").contains(r#""A": { "prefab": "P" }"#));
            }
        }
    }
}

#[test]
fn the_comments_between_fields_outlive_their_move_to_the_prefab() {
    let own = r#"{ "_enabled": false, "range": 9 /* tuned */, "label": "a\/b", "shot": { /* too */ "damage": 2 }, "spare": {} }"#;
    for prefab in [
        r#""Gun": {}"#,
        r#""Gun": { "shot": { "speed": 3 }, "spare": null }"#,
        "",
    ] {
        let mut it = with_override("Gun", prefab, own);
        let before = it.loaded();
        it.editor.apply_to_prefab("A", "Gun").expect(prefab);
        assert_eq!(it.loaded()["entities"], before["entities"]);
        let text = it.saved("level.json");
        for part in ["/* tuned */", "/* too */", "range", "damage", "_enabled"] {
            assert_eq!(text.matches(part).count(), 1, "{part} in {text}");
        }
    }
}

#[test]
fn the_unchanged_items_of_a_whole_list_keep_their_unknown_fields() {
    let own = r#"{ "points": [{ "x": 1, "hue": "red" }, { "x": 2, "hue": "blue" }, { "x": 3, "hue": "grey" }] }"#;
    let mut it = with_override("Route", "", own);
    let new = r#"[{ "x": 2, "y": 7 }, { "x": 2 }, { "x": 1.0, "y": 0 }, { "x": 4 }]"#;
    it.editor.set("A", "Route.points", new).unwrap();
    let hues = [0, 1, 2, 3].map(|nth| it.editor.get("A", &format!("Route.points[{nth}].hue")));
    assert_eq!(
        hues.each_ref().map(Option::as_deref),
        [None, Some(r#""blue""#), Some(r#""red""#), None]
    );
}

#[test]
fn a_whole_enum_keeps_its_unknown_fields_while_its_variant_is_the_same() {
    let mut it = with_override(
        "Aim",
        "",
        r#"{ "near": { "within": 2, "of": "", "lead": 1 } }"#,
    );
    it.editor
        .set("A", "Aim", r#"{ "near": { "within": 3, "of": "" } }"#)
        .unwrap();
    assert_eq!(it.editor.get("A", "Aim.near.lead").unwrap(), "1");
    it.editor.set("A", "Aim", r#""first""#).unwrap();
    assert!(!it.saved("level.json").contains("lead"));
}

#[test]
fn a_disabled_map_that_is_empty_is_not_the_inherited_one() {
    type Edit = fn(&mut SceneEditor) -> Result<(), SceneError>;
    let (flag, full) = (
        r#"{ "_enabled": false }"#,
        r#"{ "_enabled": false, "elm": 1 }"#,
    );
    let edits: [(&str, Edit); 4] = [
        (flag, |it| it.set("A", "Stock", "{}")),
        (full, |it| it.set("A", "Stock", "{}")),
        (full, |it| it.change("A", "Stock.elm", Operation::Remove)),
        ("{}", |it| it.set_enabled("A", "Stock", false)),
    ];
    for (own, edit) in edits {
        let mut it = with_override("Stock", r#""Stock": { "oak": 3 }"#, own);
        edit(&mut it.editor).unwrap();
        assert_eq!(
            it.loaded()["entities"]["A"]["components"]["Stock"].to_string(),
            r#"{"_enabled":false}"#
        );
        it.editor.set_enabled("A", "Stock", true).unwrap();
        assert_eq!(it.editor.get("A", "Stock").unwrap(), "{}");
    }
    let mut it = with_override(
        "Stock",
        r#""Stock": { "oak": 3 }"#,
        r#"{ "_enabled": false /* for now */ }"#,
    );
    it.editor.set_enabled("A", "Stock", true).unwrap();
    assert_eq!(it.editor.get("A", "Stock.oak").unwrap(), "3");
}

#[test]
fn a_new_override_keeps_the_unknown_fields_that_it_hides() {
    let prefab = r#""Gun": { "glow": 1, "aim": { "near": { "within": 2, "of": "", "lead": 1 } } }"#;
    let aim = r#"{ "near": { "within": 3, "of": "" } }"#;
    for (path, json) in [("Gun.aim", aim), ("Gun", &format!(r#"{{ "aim": {aim} }}"#))] {
        let mut it = with_override("Gun", prefab, "{}");
        it.editor.set("A", path, json).unwrap();
        assert_eq!(it.editor.get("A", "Gun.aim.near.lead").unwrap(), "1");
        assert_eq!(it.saved("level.json").matches("glow").count(), 1);
    }
}

#[test]
fn an_enum_goes_to_a_disabled_prefab_as_it_is_written() {
    let prefab = r#""Aim": { "_enabled": false, "near": { "within": 2, "of": "", "lead": 1 } }"#;
    let own = r#"{ "near": { "within": 5 /* tuned */, "of": "" } }"#;
    let mut it = with_override("Aim", prefab, own);
    let before = it.loaded();
    it.editor.apply_to_prefab("A", "Aim").unwrap();
    assert_eq!(it.loaded()["entities"], before["entities"]);
    assert!(it.saved("level.json").contains(own));
}
