//! Net changes between polls, and values that outlive their entity.

use ecs_scene::prelude::*;

use crate::support::*;

fn watch_health(world: &mut World) -> Watch {
    world.watch(Filter::new().with::<HealthComponent>())
}

/// The added and the removed.
fn poll(watch: &mut Watch, world: &mut World) -> (Vec<Entity>, Vec<Entity>) {
    let changes = watch.poll(world);
    (changes.added().to_vec(), changes.removed().to_vec())
}

const NO_CHANGE: (Vec<Entity>, Vec<Entity>) = (Vec::new(), Vec::new());

fn last_health(world: &World, entity: Entity) -> Option<i32> {
    world
        .last::<HealthComponent>(entity)
        .map(|health| health.current)
}

/// A world with one entity, which its watch has reported.
fn watched() -> (World, Watch, Entity) {
    let mut world = World::new();
    let entity = world.spawn(health(1));
    let mut watch = watch_health(&mut world);
    watch.poll(&mut world);
    (world, watch, entity)
}

#[test]
fn the_first_poll_reports_every_match_and_the_second_none() {
    let mut world = World::new();
    let [early, gone] = [1, 2].map(|nth| world.spawn(health(nth)));
    let mut watch = watch_health(&mut world);
    let late = world.spawn((health(3), DeadTag));
    world.spawn(at(0.0));
    world.remove_entity(gone);
    assert_eq!(poll(&mut watch, &mut world), (vec![early, late], vec![]));
    assert_eq!(poll(&mut watch, &mut world), NO_CHANGE);
}

#[test]
fn changes_that_cancel_out_between_polls_are_not_reported() {
    let (mut world, mut watch, regained) = watched();
    let brief = world.spawn(health(2));
    world.remove_entity(brief);
    let lost = world.spawn(at(0.0));
    world.add(lost, health(3)).unwrap();
    world.remove::<HealthComponent>(lost);
    world.remove::<HealthComponent>(regained);
    world.add(regained, health(4)).unwrap();
    world.add(regained, health(5)).unwrap();
    assert_eq!(poll(&mut watch, &mut world), NO_CHANGE);
    assert_eq!(last_health(&world, brief), None);
}

#[test]
fn a_destroyed_entity_is_reported_with_the_value_last_written() {
    let (mut world, mut watch, entity) = watched();
    world.add(entity, at(4.0)).unwrap();
    world.get_mut::<HealthComponent>(entity).unwrap().current = -9;
    world.remove_entity(entity);
    world.spawn((at(8.0), DeadTag));
    assert_eq!(poll(&mut watch, &mut world), (vec![], vec![entity]));
    assert_eq!(last_health(&world, entity), Some(-9));
    assert_eq!(world.last::<PositionComponent>(entity), Some(&at(4.0)));
    assert_eq!(world.last::<DeadTag>(entity), None);
}

#[test]
fn a_kept_entity_is_dead_to_everything_but_last() {
    let (mut world, log) = logged_world();
    let orc = world
        .create_entity("Orc")
        .unwrap()
        .add(health(1))
        .add(axe(1))
        .tag("enemy")
        .id();
    let mut watch = watch_health(&mut world);
    watch.poll(&mut world);
    world.remove_entity(orc);
    assert_eq!(last_health(&world, orc), Some(1));

    assert!(!world.is_alive(orc) && world.is_empty() && !world.has::<HealthComponent>(orc));
    assert_eq!(
        (world.get::<HealthComponent>(orc), world.find("Orc")),
        (None, None)
    );
    assert_eq!(
        world.query::<Entity>().count() + world.query::<&HealthComponent>().chunks().count(),
        0
    );
    assert_eq!(world.matching(&Filter::new().tagged("enemy")), []);
    assert!(world.add(orc, DeadTag).is_err() && !world.remove_entity(orc));
    assert_eq!(world.to_json().unwrap(), World::new().to_json().unwrap());
    drop(world);
    assert_eq!(log.take(), ["attach axe1 Added", "detach axe1 Destroyed"]);
}

#[test]
fn values_last_until_the_poll_after_the_one_that_reports_the_removal() {
    let (mut world, mut watch, entity) = watched();
    world.remove_entity(entity);
    world.update(1.0);
    watch.poll(&mut world);
    world.update(1.0);
    assert_eq!(last_health(&world, entity), Some(1));
    assert_eq!(poll(&mut watch, &mut world), NO_CHANGE);
    assert_eq!(last_health(&world, entity), None);
}

#[test]
fn a_watch_polled_every_fifth_update_reports_each_removal_once() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..20).map(health));
    let mut watch = watch_health(&mut world);
    watch.poll(&mut world);
    let mut doomed = entities.into_iter();
    world.add_system_fn(move |world, _| {
        world.remove_entity(doomed.next().unwrap());
        world.spawn(at(0.0));
    });
    let mut reported = Vec::new();
    for _ in 0..4 {
        (0..5).for_each(|_| world.update(1.0));
        let changes = watch.poll(&mut world);
        reported.extend(
            changes
                .removed()
                .iter()
                .map(|&entity| last_health(&world, entity).unwrap()),
        );
    }
    assert_eq!(reported, Vec::from_iter(0..20));
}

#[test]
fn two_watches_at_different_paces_both_read_the_final_values() {
    let (mut world, mut quick, entity) = watched();
    let mut slow = watch_health(&mut world);
    slow.poll(&mut world);
    world.remove_entity(entity);
    assert_eq!(quick.poll(&mut world).removed(), [entity]);
    assert_eq!(last_health(&world, entity), Some(1));
    for _ in 0..3 {
        quick.poll(&mut world);
    }
    assert_eq!(slow.poll(&mut world).removed(), [entity]);
    assert_eq!(last_health(&world, entity), Some(1));
    slow.poll(&mut world);
    assert_eq!(last_health(&world, entity), None);
}

#[test]
fn a_dropped_watch_lets_go_at_the_next_update_or_poll() {
    let next_steps: [fn(&mut World); 2] = [
        |world| world.update(1.0),
        |world| _ = watch_health(world).poll(world),
    ];
    for next_step in next_steps {
        let (mut world, watch, entity) = watched();
        world.remove_entity(entity);
        drop(watch);
        next_step(&mut world);
        assert_eq!(last_health(&world, entity), None);
    }
}

#[test]
fn with_no_watch_that_reported_it_an_entity_is_freed_at_once() {
    let mut world = World::new();
    let entity = world.spawn(health(1));
    let _never_polled = watch_health(&mut world);
    assert_eq!(last_health(&world, entity), Some(1));
    world.remove_entity(entity);
    assert_eq!(last_health(&world, entity), None);
}

#[test]
fn for_a_live_entity_that_left_last_is_get() {
    let (mut world, mut watch, entity) = watched();
    world.remove::<HealthComponent>(entity);
    assert_eq!(poll(&mut watch, &mut world), (vec![], vec![entity]));
    assert_eq!(last_health(&world, entity), None);
}

#[test]
fn a_restore_is_reported_as_removals_and_additions() {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("save.json");
    let (mut world, mut watch, old) = watched();
    world.save(&save).unwrap();
    world.get_mut::<HealthComponent>(old).unwrap().current = 2;
    world.restore(&save).unwrap();
    let (added, removed) = poll(&mut watch, &mut world);
    assert_eq!((added.len(), removed), (1, vec![old]));
    assert_eq!(
        [old, added[0]].map(|entity| last_health(&world, entity)),
        [Some(2), Some(1)]
    );
}

#[test]
fn polling_another_world_panics() {
    let ((_first, mut watch, _), (mut second, _other, _)) = (watched(), watched());
    assert_mentions(
        panic_message(|| watch.poll(&mut second)),
        &["another world"],
    );
}
