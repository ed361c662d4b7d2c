//! Edits to prefabs and to the hierarchy, in a running world.

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn an_edited_value_reaches_the_instances_that_do_not_override_it_and_later_spawns() {
    let entities = r#""A": { "prefab": "Orc" }, "B": { "prefab": "Orc", "components": { "Health": { "maxHp": 30 } } },
                      "C": { "prefab": "Chief" }"#;
    let (mut world, mut instance) = load(&level(ORCS, entities));
    let (a, earlier) = (id(&world, "A"), world.spawn_prefab("Orc").unwrap());
    world.get_mut::<HealthComponent>(a).unwrap().current = 4;

    let edited = ORCS
        .replace(r#""maxHp": 30"#, r#""maxHp": 50"#)
        .replace(r#""damage": 5"#, r#""damage": 6"#);
    world
        .reload(
            &mut instance,
            &parse(&level(&edited.replace("enemy", "friend"), entities)),
        )
        .unwrap();
    assert_eq!(
        ["A", "B", "C"].map(|name| health(&world, name)),
        [(4, 50), (30, 30), (30, 90)]
    );
    let weapon = get::<WeaponComponent>(&world, "A/Sword");
    assert_eq!((weapon.damage, weapon.owner), (6, a));
    assert!(world.tags(a).eq(["friend"]));
    let later = world.spawn_prefab("Orc").unwrap();
    assert_eq!(
        [earlier, later].map(|orc| world.get::<HealthComponent>(orc).unwrap().max_hp),
        [30, 50]
    );
}

#[test]
fn an_override_of_a_child_that_the_prefab_has_lost_is_kept_with_a_warning() {
    let entities = r#""A": { "prefab": "Orc" },
        "B": { "prefab": "Orc", "children": { "Sword": { "components": { "Weapon": { "damage": 9 } } } } }"#;
    let (mut world, mut instance) = load(&level(ORCS, entities));
    let sword = id(&world, "B/Sword");
    world
        .reload(
            &mut instance,
            &parse(&level(&ORCS.replace("Sword", "Axe"), entities)),
        )
        .unwrap();
    assert_eq!(children(&world, "A"), ["A/Axe"]);
    assert_eq!(
        (world.parent(sword), world.children(id(&world, "B")).count()),
        (world.find("B"), 2)
    );
    assert_eq!(
        world.get::<WeaponComponent>(sword),
        Some(&WeaponComponent {
            damage: 9,
            ..Default::default()
        })
    );
    assert_says(
        only(instance.warnings()),
        r#"B/Sword: the prefab has no child "Sword""#,
    );
}

#[test]
fn an_instance_that_the_game_destroyed_gains_no_new_child() {
    let entities = r#""A": { "prefab": "P" }, "B": { "prefab": "P" }"#;
    let (mut world, mut instance) = load(&level(r#""P": {}"#, entities));
    world.remove_entity(id(&world, "A"));
    let grown = level(
        r#""P": { "children": { "Arm": { "children": { "Hand": {} } } } }"#,
        entities,
    );
    for _ in 0..2 {
        world.reload(&mut instance, &parse(&grown)).unwrap();
        assert_eq!(
            (world.len(), children(&world, "B/Arm")),
            (3, vec!["B/Arm/Hand"])
        );
    }
}

#[test]
fn deleting_a_prefab_that_is_in_use_is_refused_though_the_world_still_has_it() {
    let entities = r#""A": { "prefab": "Orc" }"#;
    let (mut world, mut instance) = load(&level(ORCS, entities));
    let before = world.to_json().unwrap();
    let error = world
        .reload(&mut instance, &parse(&level("", entities)))
        .unwrap_err();
    assert_says(only(error.diagnostics()), r#"unknown prefab "Orc""#);
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn an_edit_moves_only_the_entities_whose_parent_it_changes() {
    let (mut world, mut instance) = load(&level(
        "",
        r#""A": {}, "B": { "parent": "A" }, "C": { "parent": "A" }, "D": { "parent": "Gone" }, "Gone": {}"#,
    ));
    world.remove_parent(id(&world, "C"));
    let edited = r#""A": { "parent": "New" }, "B": {}, "C": { "parent": "A" }, "D": {}, "New": { "parent": "B" }"#;
    world
        .reload(&mut instance, &parse(&level("", edited)))
        .unwrap();
    let parents = ["A", "B", "C", "D", "New"]
        .map(|name| world.parent(id(&world, name)).and_then(|it| world.name(it)));
    assert_eq!(parents, [Some("New"), None, None, None, Some("B")]);
}

#[test]
fn an_edit_that_closes_a_cycle_with_the_games_own_links_is_refused() {
    let (mut world, mut instance) = load(&level("", r#""A": {}, "B": {}"#));
    world.set_parent(id(&world, "B"), id(&world, "A")).unwrap();
    let edited = parse(&level("", r#""A": { "parent": "B" }, "B": {}"#));
    assert_says(
        &world.reload(&mut instance, &edited).unwrap_err(),
        "A -> B -> A",
    );
    assert_eq!(world.parent(id(&world, "A")), None);
}

#[test]
fn a_restored_game_adopts_its_level_and_takes_an_edited_prefab() {
    let entities = r#""A": { "prefab": "Orc" }"#;
    let mut world = restored(&clean(ORCS, entities));
    let mut instance = SceneLoader::new()
        .adopt(&parse(&level(ORCS, entities)), &world)
        .unwrap();
    let edited = ORCS.replace(r#""damage": 5"#, r#""damage": 6"#);
    world
        .reload(&mut instance, &parse(&level(&edited, entities)))
        .unwrap();
    assert_eq!(get::<WeaponComponent>(&world, "A/Sword").damage, 6);
    assert_eq!(children(&world, "A"), ["A/Sword"]);
    world.unload(&instance);
    assert!(world.is_empty() && world.spawn_prefab("Chief").is_ok());
}
