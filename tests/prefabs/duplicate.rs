//! Copies of live entities.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_scene::prelude::*;

use crate::spawning::BrittleComponent;
use crate::support::*;

#[test]
fn a_copy_saves_like_its_original_and_has_the_same_parent() {
    let (mut world, _) = load(&level(
        "",
        r#""Camp": {}, "A": { "parent": "Camp", "active": false, "tags": ["x", "y"], "layer": 3, "components": {
            "Health": { "hp": 2, "odd": 1, "_enabled": false }, "Follow": { "target": "Camp" }, "Glow": [1] } }"#,
    ));
    let copy = world.duplicate(id(&world, "A")).unwrap();
    assert_eq!(world.children(id(&world, "Camp")).last(), Some(copy));
    let mut entities = saved(&world)["entities"].take();
    entities["A"]["unnamed"] = true.into();
    assert_eq!(entities["#0"], entities["A"]);
}

#[derive(Component, Clone)]
#[component(transient)]
struct AimComponent(Entity);

#[test]
fn a_clone_keeps_what_is_not_saved_and_its_references_follow() {
    let mut world = World::new();
    let (root, outsider) = (world.spawn(()), world.spawn(()));
    let squad = SquadComponent {
        leash: Leash {
            holder: root,
            length: 2,
        },
        ranks: [(outsider, 1)].into(),
        orders: 7,
    };
    world.add(root, squad.clone()).unwrap();
    world.add(root, AimComponent(root)).unwrap();
    let copy = world.duplicate(root).unwrap();
    assert_eq!(
        world.get::<SquadComponent>(copy),
        Some(&SquadComponent {
            leash: Leash {
                holder: copy,
                length: 2
            },
            ..squad.clone()
        })
    );
    assert_eq!(world.get::<AimComponent>(copy).unwrap().0, copy);
    assert_eq!(world.get::<SquadComponent>(root), Some(&squad));
}

#[derive(Component)]
#[component(transient)]
struct SocketComponent(#[expect(dead_code)] u8);

#[test]
fn what_cannot_be_copied_is_named_and_nothing_is_made() {
    let mut world = World::new();
    let (root, child) = (
        world.spawn(GoldComponent(1)),
        world.spawn(SocketComponent(1)),
    );
    world.set_parent(child, root).unwrap();
    assert_says(&world.duplicate(root).unwrap_err(), "SocketComponent");
    world.remove::<SocketComponent>(child);
    world.add(child, BrittleComponent(0)).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| world.duplicate(root))).is_err());
    assert_eq!(world.len(), 2);
    world.remove_entity(root);
    assert_says(&world.duplicate(root).unwrap_err(), "not alive");
}
