//! References between entities, by name.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

#[derive(Component, Default)]
struct LookAtComponent {
    target: Entity,
    #[component(skip)]
    seen: f32,
}

impl Lifecycle for LookAtComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.seen = ctx.get::<PositionComponent>(self.target).unwrap().x;
    }
}

fn target_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<FollowComponent>(entity).unwrap().target
}

#[test]
fn a_camera_listed_before_its_target_reads_it_when_attached() {
    let (world, _) = load(&entities(
        r#""Camera": { "components": { "LookAt": { "target": "Ball" } } },
           "Ball": { "components": { "Position": { "x": 4 } } }"#,
    ));
    assert_eq!(get::<LookAtComponent>(&world, "Camera").seen, 4.0);
}

#[test]
fn cycles_and_references_at_any_depth_resolve() {
    let (world, _) = load(&entities(
        r#""A": { "components": { "Follow": { "target": "B" }, "Squad": {
               "members": ["B", "A"], "leash": { "holder": "B" }, "ranks": { "A": 1, "B": 2 } } } },
           "B": { "components": { "Follow": { "target": "A" } } }"#,
    ));
    for world in [&copy_of(&world), &world] {
        let (a, b) = (world.find("A").unwrap(), world.find("B").unwrap());
        assert_eq!(
            (target_of(world, a), target_of(world, b)),
            (Some(b), Some(a))
        );
        let squad = SquadComponent {
            members: vec![b, a],
            leash: Leash { holder: b },
            ranks: BTreeMap::from([(a, 1), (b, 2)]),
        };
        assert_eq!(get::<SquadComponent>(world, "A"), &squad);
    }
}

#[test]
fn a_load_sees_the_worlds_names_and_a_restore_does_not() {
    let (mut world, _) = load(&entities(r#""Sun": {}"#));
    let scene = parse(&player(r#""Follow": { "target": "Sun" }"#));
    assert_eq!(
        only(&world.restore_scene(&scene).unwrap_err()).path(),
        "Player.Follow.target"
    );
    let player = world.instantiate(&scene).unwrap().entities()[0];
    assert_eq!(target_of(&world, player), world.find("Sun"));
}

#[test]
fn an_empty_string_and_null_mean_no_entity() {
    for none in [r#""""#, "null"] {
        let (world, instance) = load(&player(&format!(
            r#""Follow": {{ "target": {none} }}, "Squad": {{ "leash": {{ "holder": {none} }} }}"#
        )));
        assert_eq!(get::<FollowComponent>(&world, "Player").target, None);
        assert_eq!(
            get::<SquadComponent>(&world, "Player").leash.holder,
            Entity::NONE
        );
        assert!(instance.warnings().is_empty());
    }
}

#[test]
fn a_dead_target_is_saved_as_null_and_a_dead_key_is_left_out() {
    let (mut world, instance) = load(&entities(
        r#""Dead": {}, "A": { "components": { "Follow": { "target": "Dead" }, "Squad": {
               "members": ["Dead"], "ranks": { "Dead": 1, "A": 2 } } } }"#,
    ));
    world.remove_entity(instance.entities()[0]);
    world.create_entity("Dead").unwrap();
    let components = &saved(&world)["entities"]["A"]["components"];
    assert_eq!(components["Follow"], json!({ "target": null }));
    assert_eq!(components["Squad"]["ranks"], json!({ "A": 2 }));
    let copy = copy_of(&world);
    assert_eq!(get::<FollowComponent>(&copy, "A").target, None);
    assert_eq!(get::<SquadComponent>(&copy, "A").members, [Entity::NONE]);
}

#[test]
fn a_restore_after_fillers_reaches_the_right_entities_and_kills_old_handles() {
    let (mut world, _) = load(&entities(
        r#""A": { "components": { "Follow": { "target": "B" } } }, "B": {}"#,
    ));
    let save = parse(&world.to_json().unwrap());
    world.spawn_batch((0..50).map(|_| PositionComponent::default()));
    let old = world.entities();
    world.restore_scene(&save).unwrap();
    assert_eq!(world.len(), 2);
    let target = get::<FollowComponent>(&world, "A").target.unwrap();
    assert_eq!(world.name(target), Some("B"));
    assert!(old.iter().all(|&entity| !world.is_alive(entity)));
}

#[test]
fn unnamed_entities_keep_their_number_and_references_beside_awkward_names() {
    let names = ["1", "#0", "a.b", "\"", "", "#1", "\0\n"];
    let mut world = World::new();
    let mut target = None;
    for name in names {
        target = Some(world.spawn(FollowComponent { target }));
        target = Some(
            world
                .create_entity(name)
                .unwrap()
                .add(FollowComponent { target })
                .id(),
        );
    }
    for _ in 0..3 {
        world = copy_of(&world);
        let all = world.entities();
        let found: Vec<_> = all.iter().map(|&entity| world.name(entity)).collect();
        assert_eq!(found, names.map(|name| [None, Some(name)]).concat());
        for pair in all.windows(2) {
            assert_eq!(target_of(&world, pair[1]), Some(pair[0]));
        }
    }
}

#[test]
fn a_save_with_unnamed_entities_can_be_instantiated_twice() {
    let mut world = World::new();
    let target = Some(world.spawn(PositionComponent::default()));
    world.spawn(FollowComponent { target });
    let copy = world
        .instantiate(&parse(&world.to_json().unwrap()))
        .unwrap();
    assert_eq!(
        target_of(&world, copy.entities()[1]),
        Some(copy.entities()[0])
    );
}
