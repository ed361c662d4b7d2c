//! Entities, prefabs, components and names.

use ecs_scene::Owner;
use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::{LEVEL, PREFABS, project};

#[test]
fn a_rename_follows_references_and_leaves_equal_text() {
    let mut it = project(LEVEL);
    it.editor.rename("Bastion", "Keep").unwrap();
    assert_eq!(
        it.saved("level.json"),
        LEVEL
            .replace("Bastion", "Keep")
            .replace(r#""label": "Keep""#, r#""label": "Bastion""#)
    );
    it.editor.rename("Road", "Lane").unwrap();
    assert_eq!(
        it.saved("prefabs.json"),
        PREFABS.replace(r#""Road""#, r#""Lane""#)
    );
    for (old, new, cause) in [
        ("Lane", "Gun", "a part of the prefab"),
        ("Lane", "Keep", "already exists"),
        ("Keep/Gun", "Bow", "only be renamed there"),
    ] {
        assert!(
            it.refusal(|it| it.rename(old, new)).contains(cause),
            "{new}"
        );
    }
}

#[test]
fn a_rename_reaches_into_a_type_that_hides_its_shape() {
    let level = r#"{ "entities": { "A": { "components": { "Order": { "order": { "kind": "Follow", "whom": "A", "note": "x" } } } } } }"#;
    let mut it = project(level);
    it.editor.rename("A", "B").unwrap();
    assert_eq!(it.saved("level.json"), level.replace(r#""A""#, r#""B""#));
}

#[test]
fn a_renamed_prefab_or_child_keeps_its_old_name_as_an_alias() {
    let mut it = project(LEVEL);
    it.editor
        .rename(Owner::Prefab("Archer/Gun"), "Bow")
        .unwrap();
    it.editor.rename(Owner::Prefab("Cannon"), "Mortar").unwrap();
    it.editor
        .set("Bastion/Bow", "Gun.shot.damage", "31")
        .unwrap();
    assert_eq!(it.saved("level.json"), LEVEL.replace("30", "31"));
    let entities = &it.loaded()["entities"];
    assert_eq!(entities["Bastion"]["instanceOf"], "Mortar");
    assert_eq!(
        entities["Flag"]["components"]["Gun"]["target"],
        "Bastion/Bow"
    );
}

#[test]
fn what_is_referred_to_or_required_is_not_removed() {
    let mut it = project(LEVEL);
    assert!(
        it.refusal(|it| it.remove_entity("Road"))
            .contains("no entity is named")
    );
    assert!(
        it.refusal(|it| it.remove_entity(Owner::Prefab("Bow")))
            .contains("Bow")
    );
    assert!(
        it.refusal(|it| it.untag("Watch", "tower"))
            .contains("Archer")
    );
    it.editor.add_component("Road", "Plot", "{}").unwrap();
    assert!(
        it.refusal(|it| it.remove_component("Road", "Spot"))
            .contains("requires it")
    );
    assert!(
        it.refusal(|it| it.set_parent("Bastion", Some("Flag")))
            .contains("cycle")
    );

    it.editor
        .batch(|it| {
            it.remove_entity("Bastion")
                .and_then(|()| it.remove_component(Owner::Resources, "Score"))
        })
        .unwrap();
    assert_eq!(
        Vec::from_iter(it.loaded()["entities"].as_object().unwrap().keys().cloned()),
        ["Road", "Watch", "Watch/Gun"]
    );
}

#[test]
fn a_higher_format_keeps_what_its_new_words_meant() {
    let level = r#"{ "prefabs": 1, "_save": 2, "patches": 3, "entities": { "A": { "parent": 4, "alias": 5, "_omit": 6 }, "B": {} } }"#;
    let mut it = project(level);
    let meaning = |editor: &SceneEditor| {
        let mut world = World::new();
        let a = world.instantiate(editor.scene()).unwrap().entities()[0];
        let keys = Vec::from_iter(
            world
                .unknown_data(Some(a))
                .unwrap()
                .keys
                .iter()
                .map(|(key, value)| format!("{key}={}", value.as_str())),
        );
        (
            keys,
            ["prefabs", "_save", "patches"].map(|it| editor.scene().metadata(it)),
        )
    };
    let before = meaning(&it.editor);
    it.editor.set_parent("B", Some("A")).unwrap();
    assert!(
        it.saved("level.json")
            .starts_with(r#"{ "formatVersion": 2, "_prefabs": 1, "__save": 2, "patches": 3"#)
    );
    assert_eq!(meaning(&it.editor), before);

    it.editor.add_entity(Owner::Prefab("P")).unwrap();
    it.editor.add_entity(Owner::Prefab("P/Part")).unwrap();
    it.editor.add_instance("C", "P").unwrap();
    it.editor.remove_entity("C/Part").unwrap();
    assert!(
        it.saved("level.json")
            .contains(r#""C": { "prefab": "P", "children": { "Part": null } }"#)
    );
    assert_eq!(meaning(&it.editor), before);
    assert_eq!(before.1, [1, 2, 3].map(|it| Some(json!(it))));
}

#[test]
fn a_prefab_made_of_an_entity_has_its_descendants_and_its_references() {
    let mut it = project(LEVEL);
    it.editor.set("Bastion", "Spot.x", "3").unwrap();
    let before = it.loaded();
    it.editor.make_prefab("Bastion", "Fort").unwrap();
    it.editor.add_instance("Second", "Fort").unwrap();
    assert!(it.saved("level.json").contains(
        r#""Bastion": { "prefab": "Fort", "components": { "Spot": { "x": 3, "y": 0 } } },"#
    ));
    let after = it.loaded();
    for (old, new) in [
        ("Bastion", "Bastion"),
        ("Bastion/Gun", "Bastion/Gun"),
        ("Flag", "Bastion/Flag"),
    ] {
        assert_eq!(
            before["entities"][old]["components"],
            after["entities"][new]["components"]
        );
    }
    assert_eq!(
        after["entities"]["Second/Flag"]["components"]["Gun"]["target"],
        "Second/Gun"
    );
}

#[test]
fn a_duplicate_refers_to_its_own_parts() {
    let mut it = project(LEVEL);
    it.editor
        .duplicate("Bastion", &it.editor.free_name("Bastion"))
        .unwrap();
    let flag = &it.loaded()["entities"]["Bastion 2/Flag"];
    assert_eq!(
        [&flag["parent"], &flag["components"]["Gun"]["target"]],
        ["Bastion 2", "Bastion 2/Gun"]
    );
}

#[test]
fn what_is_new_follows_the_layout_around_it() {
    for (before, after) in [
        (
            r#"{"entities":{"A":{}}}"#,
            r#"{"entities":{"A":{},"B":{"tags":["t"]}}}"#,
        ),
        (
            "{\r\n\t\"entities\": {}\r\n}",
            "{\r\n\t\"entities\": {\r\n\t\t\"B\": { \"tags\": [\"t\"] }\r\n\t}\r\n}",
        ),
        (
            "{\n \"entities\": {\n  \"A\": {\n   \"active\": true,\n  }, // a\n },\n}",
            "{\n \"entities\": {\n  \"A\": {\n   \"active\": true,\n  }, // a\n  \"B\": {\n   \"tags\": [\n    \"t\"\n   ]\n  },\n },\n}",
        ),
    ] {
        let mut it = project(before);
        it.editor.add_entity("B").unwrap();
        it.editor.tag("B", "t").unwrap();
        assert_eq!(it.saved("level.json"), after);
    }
}

#[test]
fn a_prefabs_new_or_lost_name_takes_no_reference_from_another_entity() {
    let mut it = project(LEVEL);
    it.editor.add_entity("Gun").unwrap();
    for message in [
        it.refusal(|it| it.rename(Owner::Prefab("Archer"), "Road")),
        it.refusal(|it| it.rename(Owner::Prefab("Archer/Gun"), "Road")),
        it.refusal(|it| it.add_entity(Owner::Prefab("Cannon/Road"))),
        it.refusal(|it| it.remove_entity(Owner::Prefab("Archer/Gun"))),
    ] {
        assert!(message.contains("would come to mean"), "{message}");
    }
}

#[test]
fn a_moved_entity_keeps_the_comments_after_its_key() {
    let mut it = project(
        "{ \"entities\": { \"Hill\": {}, \"Flag\" /* red */ : // tall\n { \"parent\": \"Hill\" } } }",
    );
    it.editor.make_prefab("Hill", "Mound").unwrap();
    assert!(
        it.saved("level.json")
            .contains("\"Flag\" /* red */ : // tall\n")
    );

    let mut it = project(
        r#"{ "formatVersion": 2, "entities": { "Hill": { "children": { "Flag": /* red */ {} } } } }"#,
    );
    it.editor.set_parent("Hill/Flag", None).unwrap();
    assert!(
        it.saved("level.json")
            .contains(r#""Hill/Flag": /* red */ {"#)
    );
}
