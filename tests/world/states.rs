//! Disabled components and inactive entities.

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn a_disabled_component_still_matches_and_keeps_its_flag_as_the_entity_changes() {
    let mut world = World::new();
    let [entity, other] = [1, 2].map(|nth| world.spawn((health(nth), at(0.0))));
    assert!(world.set_enabled::<HealthComponent>(entity, false));
    world.add(entity, DeadTag).unwrap();
    assert!(!world.is_enabled::<HealthComponent>(entity));
    assert!(
        world.is_enabled::<PositionComponent>(entity) && world.is_enabled::<HealthComponent>(other)
    );
    assert_eq!(world.query::<&HealthComponent>().count(), 2);
    assert_eq!(
        world.matching(&Filter::new().with::<HealthComponent>()),
        [entity, other]
    );
}

#[test]
fn a_new_component_is_enabled_whatever_was_there_before() {
    let mut world = World::new();
    let [replaced, removed, destroyed] = [1, 2, 3].map(|nth| world.spawn(health(nth)));
    for entity in [replaced, removed, destroyed] {
        world.set_enabled::<HealthComponent>(entity, false);
    }
    world.remove::<HealthComponent>(removed);
    assert!(!world.set_enabled::<HealthComponent>(removed, false));
    world.remove_entity(destroyed);
    for entity in [replaced, removed, world.spawn(())] {
        world.add(entity, health(4)).unwrap();
        assert!(world.is_enabled::<HealthComponent>(entity));
    }
}

#[test]
fn an_inactive_entity_matches_nothing_yet_get_and_find_reach_it() {
    let mut world = World::new();
    let orc = world
        .create_entity("Orc")
        .unwrap()
        .add(health(1))
        .tag("enemy")
        .id();
    assert!(world.set_active(orc, false));
    world.add(orc, at(2.0)).unwrap();

    assert_eq!(
        world.query::<Entity>().count() + world.query_mut::<&mut HealthComponent>().count(),
        0
    );
    assert_eq!(world.matching(&Filter::new()), []);
    assert_eq!(world.matching(&Filter::new().tagged("enemy")), []);
    world.each::<Entity>(|entity, _| panic!("{entity} is inactive"));
    assert!(world.is_alive(orc) && !world.is_active(orc));
    assert_eq!((world.find("Orc"), world.len()), (Some(orc), 1));
    assert_eq!(world.get::<HealthComponent>(orc), Some(&health(1)));

    world.set_active(orc, true);
    assert_eq!(
        world
            .query::<(Entity, &PositionComponent)>()
            .collect::<Vec<_>>(),
        [(orc, &at(2.0))]
    );
}

#[test]
fn an_inactive_entity_s_hooks_run_when_the_world_ends() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(axe(1));
    world.set_active(entity, false);
    drop(world);
    assert_eq!(log.take(), ["attach axe1 Added", "detach axe1 Cleared"]);
}

#[test]
fn enabled_and_active_survive_a_save() {
    let mut world = World::new();
    let resting = world.create_entity("Resting").unwrap().add(health(1)).id();
    let numb = world
        .create_entity("Numb")
        .unwrap()
        .add(health(2))
        .add(DeadTag)
        .add(at(0.0))
        .id();
    world.set_active(resting, false);
    world.set_enabled::<HealthComponent>(numb, false);
    world.set_enabled::<DeadTag>(numb, false);

    let mut copy = World::new();
    copy.instantiate(&Scene::parse(world.to_json().unwrap()).unwrap())
        .unwrap();
    let [resting, numb] = ["Resting", "Numb"].map(|name| copy.find(name).unwrap());
    assert!(!copy.is_active(resting) && copy.is_enabled::<HealthComponent>(resting));
    assert!(copy.is_active(numb) && copy.is_enabled::<PositionComponent>(numb));
    assert!(
        copy.has::<DeadTag>(numb)
            && !copy.is_enabled::<DeadTag>(numb)
            && !copy.is_enabled::<HealthComponent>(numb)
    );
}
