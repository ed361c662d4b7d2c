//! Opening and saving, and files that change meanwhile.

use std::fs;

use ecs_scene::Owner;
use ecs_scene::prelude::*;

use crate::support::{LEVEL, PREFABS, project};

#[test]
fn nothing_is_written_if_one_file_has_changed_and_the_edits_go_on_its_new_text() {
    let mut it = project(LEVEL);
    it.editor
        .set(Owner::Prefab("Bow"), "Gun.range", "9")
        .unwrap();
    it.editor.set("Road", "Route.points.0.x", "1").unwrap();
    it.editor
        .set("Bastion/Gun", "Gun.shot.damage", "31")
        .unwrap();
    it.editor.rename("Watch", "Lookout").unwrap();
    let theirs = LEVEL
        .replace("30", "32")
        .replace(r#""x": 8"#, r#""x": 7"#)
        .replace(r#""Archer" }"#, r#""Archer", /* new */ "active": false }"#);
    fs::write(it.path("level.json"), &theirs).unwrap();

    assert_eq!(
        it.editor.save().unwrap_err().kind(),
        SceneErrorKind::Changed
    );
    assert_eq!(
        ["level.json", "prefabs.json"].map(|name| fs::read_to_string(it.path(name)).unwrap()),
        [&*theirs, PREFABS]
    );

    let conflicts = it.editor.reapply().unwrap();
    assert!(
        matches!(&conflicts[..], [only] if only.ends_with("entities.Bastion.children.Gun.components.Gun.shot.damage")),
        "{conflicts:?}"
    );
    assert_eq!(
        it.saved("level.json"),
        theirs
            .replace("32", "31")
            .replace(r#""x": 0"#, r#""x": 1"#)
            .replace("Watch", "Lookout")
    );
    assert!(it.saved("prefabs.json").contains(r#""range": 9"#));
}

#[test]
fn edits_that_do_not_fit_the_new_text_stay_as_they_are() {
    let mut it = project(LEVEL);
    it.editor.set("Flag", "Gun.target", r#""Watch""#).unwrap();
    fs::write(it.path("level.json"), LEVEL.replace("Watch", "Other")).unwrap();
    assert!(
        it.refusal(|it| it.reapply().map(drop))
            .contains("no entity is named")
    );
    assert_eq!(
        it.editor.save().unwrap_err().kind(),
        SceneErrorKind::Changed
    );
}

#[test]
fn a_clone_undoes_an_edit_that_has_been_saved() {
    let mut it = project(LEVEL);
    let before = it.editor.clone();
    it.editor.tag("Road", "long").unwrap();
    assert_ne!(it.saved("level.json"), LEVEL);
    it.editor = before;
    assert_eq!(it.saved("level.json"), LEVEL);
}

#[test]
fn a_save_is_not_opened() {
    let (it, mut world) = (project(LEVEL), World::new());
    world.load_scene(it.path("level.json")).unwrap();
    world.save(it.path("a.json")).unwrap();
    world.save_binary(it.path("a.sav")).unwrap();
    for name in ["a.json", "a.sav"] {
        assert!(
            SceneEditor::open(it.path(name))
                .unwrap_err()
                .to_string()
                .contains("only a level")
        );
    }
}

#[test]
fn a_running_world_follows_by_a_reload() {
    let (mut it, mut world) = (project(LEVEL), World::new());
    let mut level = world.load_scene(it.path("level.json")).unwrap();
    it.editor = SceneEditor::open_in(it.path("level.json"), &world).unwrap();
    it.editor
        .set(Owner::Prefab("Bow"), "Gun.shot.speed", "1")
        .unwrap();
    world.reload(&mut level, it.editor.scene()).unwrap();
    assert_eq!(
        world
            .get::<crate::support::GunComponent>(world.find("Watch/Gun").unwrap())
            .unwrap()
            .shot
            .speed,
        1
    );
}

#[test]
fn a_mod_is_edited_with_what_the_world_has() {
    let (it, mut world) = (project(LEVEL), World::new());
    world.load_scene(it.path("level.json")).unwrap();
    fs::write(
        it.path("mod.json"),
        r#"{ "formatVersion": 2, "entities": { "Extra": { "prefab": "Archer" } } }"#,
    )
    .unwrap();
    assert!(SceneEditor::open(it.path("mod.json")).is_err());
    let mut editor = SceneEditor::open_in(it.path("mod.json"), &world).unwrap();
    editor.set("Extra/Gun", "Gun.target", r#""Flag""#).unwrap();
    assert!(
        editor
            .apply_to_prefab("Extra/Gun", "Gun.target")
            .unwrap_err()
            .to_string()
            .contains("have no prefab")
    );
    editor.save().unwrap();
    world.load_scene(it.path("mod.json")).unwrap();
}

#[test]
fn edits_meet_other_spellings_new_references_and_a_deleted_file() {
    let mut it = project(LEVEL);
    it.editor.set("Watch/Gun", "Gun.range", "1").unwrap();
    it.editor.rename("Flag", "Banner").unwrap();
    let theirs = r#""Archer", "children": { "Gun": { "components": { "gun": { "reach": 2, "target": "Flag" } } } } }"#;
    fs::write(
        it.path("level.json"),
        LEVEL.replace(r#""Archer" }"#, theirs),
    )
    .unwrap();
    assert_eq!(it.editor.reapply().unwrap().len(), 1);
    let expected = LEVEL
        .replace(r#""Archer" }"#, &theirs.replace('2', "1"))
        .replace("Flag", "Banner");

    fs::remove_file(it.path("level.json")).unwrap();
    assert_eq!(
        it.editor.save().unwrap_err().kind(),
        SceneErrorKind::Changed
    );
    it.editor.reapply().unwrap();
    assert_eq!(it.saved("level.json"), expected);
}
