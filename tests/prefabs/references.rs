//! Names inside a prefab.

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

const KNIGHT: &str = r#"
    "Man": {
      "components": { "Follow": { "target": "Horse" }, "Weapon": { "owner": "Man", "label": "Man", "target": "Horse/Saddle" } },
      "children": { "Horse": {
        "components": { "Squad": { "leash": { "holder": "Man" }, "ranks": { "Man/Horse": 1 } } },
        "children": { "Saddle": {} } } }
    },
    "Knight": { "prefab": "Man" }"#;

#[track_caller]
fn assert_self_contained(world: &World, root: Entity) {
    let [horse, saddle] = world.descendants(root).collect::<Vec<_>>()[..] else {
        panic!("a knight has two descendants");
    };
    let weapon = world.get::<WeaponComponent>(root).unwrap();
    assert_eq!(
        (weapon.owner, weapon.target, &*weapon.label),
        (root, Some(saddle), "Man")
    );
    assert_eq!(
        world.get::<FollowComponent>(root).unwrap().target,
        Some(horse)
    );
    let squad = world.get::<SquadComponent>(horse).unwrap();
    assert_eq!(
        (squad.leash.holder, &squad.ranks),
        (root, &[(horse, 1)].into())
    );
}

#[test]
fn instances_spawns_and_duplicates_each_reach_their_own_parts_also_after_a_save() {
    let mut world = clean(
        KNIGHT,
        r#""A": { "prefab": "Knight" }, "B": { "prefab": "Knight", "components": { "Weapon": { "damage": 1 } } },
           "C": { "prefab": "Knight", "unnamed": true }, "Horse": {}, "Man": {}"#,
    );
    assert_eq!(world.find("C/Horse"), None);
    world.spawn_prefab("Knight").unwrap();
    let spawned = world.spawn_prefab("Knight").unwrap();
    world.duplicate(spawned).unwrap();
    world.duplicate(id(&world, "A")).unwrap();
    for world in [&world, &restored(&world)] {
        let roots: Vec<Entity> = world
            .query::<(Entity, &WeaponComponent)>()
            .map(|it| it.0)
            .collect();
        assert_eq!(roots.len(), 7);
        roots
            .into_iter()
            .for_each(|root| assert_self_contained(world, root));
    }
}

#[test]
fn a_name_in_an_override_is_the_scenes_though_the_prefab_uses_it_too() {
    let world = clean(
        ORCS,
        r#""Orc": {}, "Grok": { "prefab": "Orc", "children": { "Sword": { "components": { "Weapon": { "target": "Orc" } } } } }"#,
    );
    let weapon = get::<WeaponComponent>(&world, "Grok/Sword");
    assert_eq!(
        (weapon.owner, weapon.target),
        (id(&world, "Grok"), Some(id(&world, "Orc")))
    );
}

#[test]
fn in_a_nested_prefab_each_name_means_the_root_of_the_prefab_that_wrote_it() {
    let mut world = clean(
        r#""Blade": { "components": { "Weapon": { "target": "Blade" } } },
           "Orc": { "children": { "Sword": { "prefab": "Blade", "components": { "Weapon": { "owner": "Orc" } } } } }"#,
        r#""A": { "prefab": "Orc" }"#,
    );
    for root in [id(&world, "A"), world.spawn_prefab("Orc").unwrap()] {
        let sword = world.children(root).next().unwrap();
        let weapon = world.get::<WeaponComponent>(sword).unwrap();
        assert_eq!((weapon.owner, weapon.target), (root, Some(sword)));
    }
}

#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[component(serde)]
#[serde(tag = "kind")]
enum OrderComponent {
    Guard { whom: Entity },
}

#[test]
fn a_reference_is_told_from_a_variant_of_the_same_name() {
    let guard = r#""Guard": { "components": { "Order": { "kind": "Guard", "whom": "Guard" } } }"#;
    let mut world = clean(guard, r#""A": { "prefab": "Guard" }"#);
    for whom in [id(&world, "A"), world.spawn_prefab("Guard").unwrap()] {
        assert_eq!(
            world.get::<OrderComponent>(whom),
            Some(&OrderComponent::Guard { whom })
        );
    }
}

#[test]
fn any_other_name_is_looked_up_in_the_scene_and_then_in_the_world() {
    let scene = parse(&level(
        r#""Wolf": { "components": { "Weapon": { "owner": "Den", "target": "Player" } }, "children": { "Tail": {} } }"#,
        r#""W": { "prefab": "Wolf" }, "Den": {}"#,
    ));
    let mut world = World::new();
    let player = world.create_entity("Player").unwrap().id();
    world.create_entity("Den").unwrap();
    SceneLoader::new()
        .prefix("a/")
        .instantiate(&scene, &mut world)
        .unwrap();
    assert_eq!(children(&world, "a/W"), ["a/W/Tail"]);
    for wolf in [id(&world, "a/W"), world.spawn_prefab("Wolf").unwrap()] {
        let weapon = world.get::<WeaponComponent>(wolf).unwrap();
        assert_eq!(
            (weapon.owner, weapon.target),
            (id(&world, "a/Den"), Some(player))
        );
    }

    world.remove_entity(player);
    let before = world.len();
    assert_says(
        &world.spawn_prefab("Wolf").unwrap_err(),
        "no entity is named `Player`",
    );
    assert_eq!(world.len(), before);
    world
        .spawn_prefab_with("Wolf", WeaponComponent::default())
        .unwrap();
}

#[test]
fn a_reference_in_an_untagged_enum_follows_its_instance_unless_overridden() {
    #[derive(serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)]
    #[serde(untagged)]
    enum Goal {
        Guard { whom: Entity },
    }

    #[derive(Component, Clone, Debug, PartialEq)]
    struct DutyComponent {
        goal: Goal,
        shift: u8,
    }

    let mut world = clean(
        r#""Dog": { "components": { "Duty": { "goal": { "whom": "Dog" }, "shift": 1 } } }"#,
        r#""Rex": { "prefab": "Dog", "components": { "Duty": { "shift": 2 } } },
           "Fido": { "prefab": "Dog", "components": { "Duty": { "goal": { "whom": "Rex" } } } }"#,
    );
    let (rex, stray) = (id(&world, "Rex"), world.spawn_prefab("Dog").unwrap());
    for (dog, whom) in [(rex, rex), (id(&world, "Fido"), rex), (stray, stray)] {
        let duty = world.get::<DutyComponent>(dog).unwrap();
        assert_eq!(duty.goal, Goal::Guard { whom });
    }
}
