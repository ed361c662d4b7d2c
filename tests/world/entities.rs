//! Handles, names, the type-keyed map of an entity, and resources.

use std::cell::Cell;
use std::sync::Arc;

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn destroying_reports_true_once_and_emits_once() {
    let (mut world, log) = logged_world();
    trace(&mut world, "entity.destroyed");
    let entity = world.spawn(at(1.0));
    assert!(world.remove_entity(entity));
    assert!(!world.remove_entity(entity));
    assert_eq!(log.take(), ["entity.destroyed"]);
    assert!(world.is_empty());
}

#[test]
fn a_stale_handle_never_reaches_a_later_owner_of_its_slot() {
    let mut world = World::new();
    let stale = world.spawn(health(1));
    let mut owner = stale;
    for _ in 0..70_000 {
        world.remove_entity(owner);
        owner = world.spawn(health(2));
        assert!(!world.is_alive(stale) && owner != stale);
    }
    world.tag(owner, "new");

    assert_eq!(world.get::<HealthComponent>(stale), None);
    assert_eq!(world.get_mut::<HealthComponent>(stale), None);
    assert_eq!(world.query_one_mut::<&mut HealthComponent>(stale), None);
    assert_eq!(world.remove::<HealthComponent>(stale), None);
    assert_mentions(world.add(stale, DeadTag).unwrap_err(), &["not alive"]);
    assert!(!world.has::<HealthComponent>(stale) && !world.has_tag(stale, "new"));
    assert!(!world.untag(stale, "new") && !world.set_active(stale, false));
    assert!(world.entity(stale).is_none() && !world.remove_entity(stale));

    assert_eq!(world.get::<HealthComponent>(owner), Some(&health(2)));
    assert!(!world.has::<DeadTag>(owner) && world.has_tag(owner, "new") && world.is_active(owner));
}

#[test]
fn a_handle_is_eight_bytes_and_its_default_is_never_alive() {
    assert_eq!(size_of::<Entity>(), 8);
    assert_eq!(Entity::default(), Entity::NONE);
    let mut world = World::new();
    world.spawn(health(1));
    assert!(!world.is_alive(Entity::NONE) && !world.remove_entity(Entity::NONE));
    assert!(world.add(Entity::NONE, DeadTag).is_err());
    assert_eq!(world.get::<HealthComponent>(Entity::NONE), None);
}

#[test]
fn a_detached_entity_runs_nothing_until_it_is_added() {
    let (mut world, log) = logged_world();
    trace(&mut world, "*");
    let hero = EntityBuilder::named("Hero")
        .add(axe(1))
        .add(axe(2))
        .tag("player");
    drop(EntityBuilder::new().add(bow(1)));
    assert_eq!(log.take(), NOTHING);
    assert_eq!(world.find("Hero"), None);

    let hero = world.add_entity(hero).unwrap();
    let expected = [
        "world.entity.created",
        "entity.tag.added",
        "attach axe2 Added",
        "entity.component.added",
    ];
    assert_eq!(log.take(), expected);
    assert_eq!(world.find("Hero"), Some(hero));
}

#[test]
fn a_name_is_unique_until_its_entity_dies() {
    let (mut world, log) = logged_world();
    let first = world.create_entity("Player").unwrap().id();
    assert_mentions(
        world.create_entity("Player").err().unwrap(),
        &["Player", "already"],
    );
    assert!(
        world
            .add_entity(EntityBuilder::named("Player").add(axe(1)))
            .is_err()
    );
    assert_eq!(log.take(), NOTHING);
    assert_eq!((world.len(), world.name(first)), (1, Some("Player")));
    assert_eq!(world.find("player"), None);

    world.remove_entity(first);
    assert_eq!((world.find("Player"), world.name(first)), (None, None));
    let unnamed = world.spawn(());
    assert_eq!(world.name(unnamed), None);
    let second = world.create_entity("Player").unwrap().id();
    assert_eq!(world.find("Player"), Some(second));
}

#[test]
fn adding_and_removing_keeps_the_other_values_of_every_entity() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..5).map(|nth| (at(nth as f32), health(nth))));
    world.add(entities[0], moving(9.0)).unwrap();
    assert_eq!(
        world.remove::<HealthComponent>(entities[2]),
        Some(health(2))
    );
    assert_eq!(world.remove::<HealthComponent>(entities[2]), None);
    world.remove_entity(entities[1]);
    for nth in [0, 2, 3, 4] {
        assert_eq!(
            world.get::<PositionComponent>(entities[nth]),
            Some(&at(nth as f32))
        );
    }
    assert_eq!(world.get::<HealthComponent>(entities[4]), Some(&health(4)));
    assert_eq!(
        world.get::<VelocityComponent>(entities[0]),
        Some(&moving(9.0))
    );
}

#[test]
fn a_second_component_of_a_type_replaces_the_first() {
    let mut world = World::new();
    let chained = world
        .create_entity("A")
        .unwrap()
        .add(health(1))
        .add(health(2))
        .id();
    let bundled = world.spawn((health(3), at(0.0), health(4)));
    let batched = world.spawn_batch([(health(5), health(6)), (health(7), health(8))]);
    let current = |entity| world.get::<HealthComponent>(entity).unwrap().current;
    assert_eq!(
        [chained, bundled, batched[0], batched[1]].map(current),
        [2, 4, 6, 8]
    );
    assert_eq!(world.query::<&HealthComponent>().count(), 4);
}

#[test]
fn a_batch_may_be_empty_or_of_unknown_length() {
    let mut world = World::new();
    assert_eq!(world.spawn_batch((0..0).map(health)), []);
    let odd = world.spawn_batch((0..10).filter(|nth| nth % 2 == 1).map(health));
    let values: Vec<_> = odd
        .iter()
        .map(|&entity| world.get::<HealthComponent>(entity).unwrap().current)
        .collect();
    assert_eq!(values, [1, 3, 5, 7, 9]);
}

#[test]
fn an_entity_is_a_map_from_types_to_components() {
    let mut world = World::new();
    let player = world
        .create_entity("Player")
        .unwrap()
        .add(at(1.5))
        .add(health(7))
        .tag("b")
        .tag("a")
        .id();
    let player = world.entity(player).unwrap();
    assert_eq!(player.get::<HealthComponent>(), Some(&health(7)));
    assert!(player.has::<PositionComponent>() && !player.has::<DeadTag>());
    let names: Vec<_> = player
        .components()
        .iter()
        .map(|component| component.name())
        .collect();
    assert_eq!(names, ["Health", "Position"]);
    assert_eq!(player.tags().collect::<Vec<_>>(), ["b", "a"]);
    let expected = r#"{"tags": ["b", "a"],
        "components": {"Health": {"current": 7, "max": 100}, "Position": {"x": 1.5, "y": 0.0}}}"#;
    assert_eq!(json(&player.to_json().unwrap()), json(expected));
}

#[test]
fn a_chain_of_calls_stops_when_a_hook_destroys_the_entity() {
    let (mut world, log) = logged_world();
    let doom = on_attach(|ctx| {
        ctx.remove_entity(ctx.owner());
        ctx.spawn(health(1));
    });
    let doomed = world
        .create_entity("Doomed")
        .unwrap()
        .add(doom)
        .add(axe(1))
        .tag("late")
        .id();
    assert!(!world.is_alive(doomed));
    assert_eq!(log.take(), NOTHING);
    assert_eq!(world.len(), 1);
    assert_eq!(world.matching(&Filter::new().tagged("late")), []);
}

#[test]
fn clear_removes_entities_and_keeps_listeners_systems_and_resources() {
    let (mut world, log) = logged_world();
    let player = world
        .create_entity("Player")
        .unwrap()
        .add(health(1))
        .tag("hero")
        .id();
    world.on(|_: &Ping, ctx| note(ctx, "heard"));
    world.add_system_fn(|world, _| world.emit(Ping(0)));
    world.clear();
    assert_eq!((world.len(), world.find("Player")), (0, None));

    let later = world.spawn(health(2));
    assert!(!world.is_alive(player) && !world.has_tag(later, "hero"));
    world.update(1.0);
    assert_eq!(log.take(), ["heard"]);
}

#[test]
fn every_value_is_dropped_on_each_way_out() {
    #[derive(Component)]
    #[component(transient)]
    struct ShareComponent {
        _of: Arc<()>,
    }

    let shared = Arc::new(());
    let share = || ShareComponent {
        _of: Arc::clone(&shared),
    };
    let shares = || Arc::strong_count(&shared) - 1;
    let mut world = World::new();
    let entities = world.spawn_batch((0..4).map(|_| share()));
    world.add(entities[0], share()).unwrap();
    assert_eq!(shares(), 4);
    world.remove::<ShareComponent>(entities[1]);
    world.remove_entity(entities[2]);
    world.add(entities[2], share()).unwrap_err();
    world.each::<Entity>(|_, ctx| ctx.add(entities[2], share()));
    assert_eq!(shares(), 2);
    world.clear();
    assert_eq!(shares(), 0);
    world.spawn(share());
    drop(world);
    assert_eq!(shares(), 0);
}

#[test]
fn two_worlds_share_nothing() {
    let ((mut first, log), mut second) = (logged_world(), World::new());
    let a = first
        .create_entity("Player")
        .unwrap()
        .add(at(1.0))
        .add(health(1))
        .id();
    trace(&mut first, "*");
    let b = second
        .create_entity("Player")
        .unwrap()
        .add(health(2))
        .tag("other")
        .id();
    second.emit(Ping(0));
    assert_eq!(second.get::<HealthComponent>(b), Some(&health(2)));
    assert_eq!(second.query::<&PositionComponent>().count(), 0);
    assert!(second.resource::<Log>().is_none());
    drop(second);

    assert_eq!(log.take(), NOTHING);
    assert_eq!(first.get::<HealthComponent>(a), Some(&health(1)));
    assert!(!first.has_tag(a, "other"));
}

#[test]
fn a_world_crosses_threads_though_its_listeners_are_only_send() {
    let (mut world, log) = logged_world();
    let not_sync = Cell::new(0);
    world.on(move |ping: &Ping, ctx| note(ctx, not_sync.replace(ping.0).to_string()));
    world.spawn_batch((1..=3).map(health));
    let total = || {
        world
            .query::<&HealthComponent>()
            .map(|health| health.current)
            .sum::<i32>()
    };
    let totals = std::thread::scope(|scope| {
        [scope.spawn(total), scope.spawn(total)].map(|reader| reader.join().unwrap())
    });
    assert_eq!(totals, [6, 6]);

    world.emit(Ping(5));
    std::thread::spawn(move || world.emit(Ping(6)))
        .join()
        .unwrap();
    assert_eq!(log.take(), ["0", "5"]);
}

#[test]
fn a_world_has_one_resource_of_each_type_and_never_saves_it() {
    #[derive(Debug, PartialEq)]
    struct Score(u32);

    let mut world = World::new();
    let empty = world.to_json().unwrap();
    assert_eq!(world.resource::<Score>(), None);
    assert_eq!(world.insert_resource(Score(1)), None);
    world.resource_mut::<Score>().unwrap().0 += 1;
    assert_eq!(world.insert_resource(Score(7)), Some(Score(2)));
    assert_eq!(world.to_json().unwrap(), empty);
    assert_eq!(world.remove_resource::<Score>(), Some(Score(7)));
    assert_eq!(world.resource_mut::<Score>(), None);
}
