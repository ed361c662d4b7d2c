//! Parents and children in scenes and saves.

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn children_and_parent_keys_make_one_hierarchy_that_is_saved_flat() {
    let world = clean(
        ORCS,
        r#""Hat": { "parent": "Grok/Sword" }, "Grok": { "prefab": "Orc" }, "Cart": { "children": { "Wheel": {} } }"#,
    );
    let save = saved(&world);
    assert_eq!(
        (&save["formatVersion"], &save["save"]),
        (&3.into(), &true.into())
    );
    let entities = save["entities"].as_object().unwrap();
    assert!(entities.len() == 5 && entities.values().all(|it| it["components"].is_object()));
    assert_eq!(entities["Hat"]["parent"], "Grok/Sword");
    assert!(!world.to_json().unwrap().contains("siblingIndex"));
    let copy = restored(&world);
    assert_eq!(
        (children(&copy, "Grok/Sword"), children(&copy, "Cart")),
        (vec!["Hat"], vec!["Cart/Wheel"])
    );
}

#[test]
fn a_save_keeps_an_order_of_children_that_is_not_their_order_of_creation() {
    let mut world = World::new();
    let all: Vec<Entity> = (0..5).map(|nth| world.spawn(GoldComponent(nth))).collect();
    for nth in [4, 0, 3, 1] {
        world.set_parent(all[nth], all[2]).unwrap();
    }
    let copy = restored(&world);
    let gold = |entity| copy.get::<GoldComponent>(entity).unwrap().0;
    assert!(copy.entities().into_iter().map(gold).eq(0..5));
    assert!(copy.children(copy.entities()[2]).map(gold).eq([4, 0, 3, 1]));
    assert_eq!(copy.to_json().unwrap(), world.to_json().unwrap());
}

#[test]
fn a_parent_may_be_in_the_world_except_in_a_restore() {
    let mut world = clean("", r#""Camp": { "children": { "Fire": {} } }"#);
    let tent = parse(&level("", r#""Tent": { "parent": "Camp" }"#));
    let instance = SceneLoader::new()
        .prefix("a/")
        .instantiate(&tent, &mut world)
        .unwrap();
    assert_eq!(children(&world, "Camp"), ["Camp/Fire", "a/Tent"]);
    assert_says(
        &world.restore_scene(&tent).unwrap_err(),
        r#"no entity is named "Camp""#,
    );
    world.unload(&instance);
    assert_eq!(children(&world, "Camp"), ["Camp/Fire"]);
}

#[test]
fn a_refused_scene_attaches_nothing_to_the_worlds_entities() {
    let mut world = clean("", r#""Camp": {}"#);
    let tent = level(
        "",
        r#""Tent": { "parent": "Camp", "components": { "Gold": "x" } }"#,
    );
    world.instantiate(&parse(&tent)).unwrap_err();
    assert!(children(&world, "Camp").is_empty());
}

#[test]
fn a_slot_keeps_the_hierarchy() {
    let folder = tempfile::tempdir().unwrap();
    let (slots, mut world) = (
        SaveSlots::new(folder.path()),
        clean(ORCS, r#""A": { "prefab": "Orc" }"#),
    );
    let before = world.to_json().unwrap();
    slots.save(&mut world, "one").unwrap();
    let mut other = World::new();
    slots.load(&mut other, "one").unwrap();
    assert_eq!(other.to_json().unwrap(), before);
}
