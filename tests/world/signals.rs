//! Callbacks on entering and leaving a filter.

use ecs_scene::prelude::*;

use crate::support::*;

const ARRIVED: [&str; 2] = ["enter", "entity added"];
const DIED: [&str; 2] = ["exit", "entity removed"];
const GAINED: [&str; 2] = ["enter", "component added"];
const LOST: [&str; 2] = ["exit", "component removed"];

fn physics() -> Filter {
    Filter::named(["position", "velocity"]).unwrap()
}

/// A world with all six signals on a filter. Each checks that it can read both components.
fn signalled(filter: Filter) -> (World, Log) {
    let (mut world, log) = logged_world();
    let noting = |label| {
        move |entity, ctx: &mut WorldContext| {
            assert!(
                ctx.get::<PositionComponent>(entity).is_some()
                    && ctx.get::<VelocityComponent>(entity).is_some()
            );
            note(ctx, label);
        }
    };
    world.on_enter(filter.clone(), noting("enter"));
    world.on_exit(filter.clone(), noting("exit"));
    world.on_entity_added(filter.clone(), noting("entity added"));
    world.on_entity_removed(filter.clone(), noting("entity removed"));
    world.on_component_added(filter.clone(), noting("component added"));
    world.on_component_removed(filter, noting("component removed"));
    (world, log)
}

#[test]
fn entity_added_fires_for_an_arrival_with_the_whole_set_only() {
    let (mut world, log) = signalled(physics());
    world.spawn(at(0.0));
    world.spawn((moving(0.0), health(1)));
    assert_eq!(log.take(), NOTHING);
    world.spawn((at(0.0), moving(0.0), health(1)));
    assert_eq!(log.take(), ARRIVED);
    world
        .add_entity(EntityBuilder::new().add(at(0.0)).add(moving(0.0)))
        .unwrap();
    assert_eq!(log.take(), ARRIVED);
    world.spawn_batch([(at(0.0), moving(0.0)); 2]);
    assert_eq!(log.take(), [ARRIVED; 2].concat());
}

#[test]
fn an_entity_of_a_scene_arrives_whole_and_an_unload_removes_it() {
    let (mut world, log) = signalled(physics().tagged("ball"));
    let text = r#"{"entities": {
        "Ball": {"tags": ["ball"], "components": {"Position": {}, "Velocity": {}}},
        "Spare": {"tags": ["ball"], "active": false, "components": {"Position": {}, "Velocity": {}}}
    }}"#;
    let instance = world.instantiate(&Scene::parse(text).unwrap()).unwrap();
    assert_eq!(log.take(), ARRIVED);
    world.unload(&instance);
    assert_eq!(log.take(), DIED);
}

#[test]
fn entity_removed_fires_for_a_match_that_is_destroyed_or_cleared() {
    let (mut world, log) = signalled(physics());
    let [first, _] = [(); 2].map(|()| world.spawn((at(0.0), moving(0.0))));
    let partial = world.spawn(at(0.0));
    log.take();
    world.remove_entity(partial);
    world.remove_entity(first);
    assert_eq!(log.take(), DIED);
    world.clear();
    assert_eq!(log.take(), DIED);
}

#[test]
fn component_signals_fire_once_for_completing_and_for_breaking_the_set() {
    let (mut world, log) = signalled(physics());
    let entity = world.spawn(at(0.0));
    world.add(entity, moving(0.0)).unwrap();
    assert_eq!(log.take(), GAINED);
    world.add(entity, health(1)).unwrap();
    world.remove::<HealthComponent>(entity);
    assert_eq!(log.take(), NOTHING);
    world.remove::<VelocityComponent>(entity);
    world.add(entity, moving(0.0)).unwrap();
    world.remove::<PositionComponent>(entity);
    world.remove::<VelocityComponent>(entity);
    assert_eq!(log.take(), [LOST, GAINED, LOST].concat());
}

#[test]
fn losing_an_excluded_component_counts_as_entering() {
    let (mut world, log) = signalled(physics().without::<DeadTag>());
    let entity = world.spawn((at(0.0), moving(0.0), DeadTag));
    assert_eq!(log.take(), NOTHING);
    world.remove::<DeadTag>(entity);
    assert_eq!(log.take(), GAINED);
    world.add(entity, DeadTag).unwrap();
    assert_eq!(log.take(), LOST);
    world.add(entity, DeadTag).unwrap();
    world.remove_entity(entity);
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn replacing_or_disabling_a_component_is_neither_leaving_nor_entering() {
    let (mut world, log) = signalled(physics());
    let entity = world.spawn((at(0.0), moving(0.0)));
    log.take();
    world.add(entity, at(1.0)).unwrap();
    world.set_enabled::<PositionComponent>(entity, false);
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn tags_and_activity_move_an_entity_in_and_out() {
    let (mut world, log) = signalled(physics().tagged("ball"));
    let entity = world.spawn((at(0.0), moving(0.0)));
    world.tag(entity, "ball");
    world.set_active(entity, false);
    world.set_active(entity, true);
    world.untag(entity, "ball");
    assert_eq!(log.take(), [GAINED, LOST, GAINED, LOST].concat());
    world.set_active(entity, false);
    world.tag(entity, "ball");
    world.remove_entity(entity);
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn a_signal_queues_work_and_ends_with_off() {
    let mut world = World::new();
    let signal = world.on_enter(Filter::new().with::<DeadTag>(), |entity, ctx| {
        ctx.remove_entity(entity)
    });
    world.spawn(DeadTag);
    assert!(world.is_empty());
    assert!(world.off(signal));
    world.spawn(DeadTag);
    assert_eq!(world.len(), 1);
}
