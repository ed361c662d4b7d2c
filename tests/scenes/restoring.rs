//! What a restored world does next depends on its file alone.

use ecs_scene::prelude::*;

use crate::support::*;

fn at(x: f32) -> PositionComponent {
    PositionComponent { x, y: 0.0 }
}

/// Four entities of three shapes, of which the first has died.
fn played() -> World {
    let mut world = World::new();
    let first = world.spawn((at(0.0), DoorComponent { key: "a".into() }));
    world.spawn((at(1.0), NoteComponent::default()));
    world.spawn(at(2.0));
    world.spawn((at(3.0), DoorComponent { key: "b".into() }));
    world.remove_entity(first);
    world
}

/// Plays on, and gives the entities in the order of a query and in that of their handles.
fn orders(world: &mut World) -> [Vec<f32>; 2] {
    world.spawn((at(4.0), FollowComponent::default()));
    world.remove_entity(world.entities()[1]);
    world.spawn((at(5.0), HealthComponent::default()));
    world.spawn_batch([at(6.0), at(7.0)]);
    let rows = world.query::<(Entity, &PositionComponent)>();
    let mut rows: Vec<_> = rows.map(|(entity, place)| (entity, place.x)).collect();
    let by_query = rows.iter().map(|row| row.1).collect();
    rows.sort_by_key(|row| row.0);
    [by_query, rows.iter().map(|row| row.1).collect()]
}

#[test]
fn a_new_world_and_a_used_one_go_on_alike_from_one_save() {
    let save = parse(&played().to_json().unwrap());
    let expected = orders(&mut copy_of(&played()));

    let mut other = World::new();
    other.spawn((at(0.0), HealthComponent::default()));
    let crowd = other.spawn_batch((0..20).map(|_| at(0.0)));
    let mut watch = other.watch(Filter::new());
    watch.poll(&mut other);
    for nth in [3, 17, 0, 9] {
        other.remove_entity(crowd[nth]);
    }
    for mut used in [played(), other] {
        for _ in 0..3 {
            let old = used.entities();
            used.restore_scene(&save).unwrap();
            assert_eq!(orders(&mut used), expected);
            assert!(old.iter().all(|&entity| !used.is_alive(entity)));
        }
    }
}

#[test]
fn restoring_again_and_again_takes_no_more_slots() {
    let mut world = played();
    let save = parse(&world.to_json().unwrap());
    for _ in 0..100 {
        world.restore_scene(&save).unwrap();
        orders(&mut world);
    }
    let highest = world.entities().into_iter().max().unwrap();
    assert!((highest.to_bits() as u32) < 20, "{highest}");
}

#[test]
fn a_refused_restore_changes_no_later_order() {
    let churned = || {
        let mut world = played();
        let crowd = world.spawn_batch((0..6).map(|_| at(9.0)));
        for nth in [2, 5, 0] {
            world.remove_entity(crowd[nth]);
        }
        world
    };
    let mut refused = churned();
    let bad = parse(&entities(
        r#""A": {}, "B": { "components": { "Door": {} } }"#,
    ));
    refused.restore_scene(&bad).unwrap_err();
    assert_eq!(orders(&mut refused), orders(&mut churned()));
}

#[test]
fn entity_events_say_why() {
    let (mut world, log) = (World::new(), Log::default());
    let [created, destroyed, removed] = [(); 3].map(|()| log.clone());
    world.on(move |event: &EntityCreated, _| created.push(format!("+{:?}", event.cause)));
    world.on(move |event: &EntityDestroyed, _| destroyed.push(format!("-{:?}", event.cause)));
    world.on(move |event: &EntityRemoved, _| removed.push(format!("{:?}", event.cause)));
    let scene = parse(&entities(r#""Orc": {}"#));

    let orc = world.spawn(());
    world.remove_entity(orc);
    assert_eq!(log.take(), ["+Added", "-Destroyed", "Destroyed"]);
    let instance = world.instantiate(&scene).unwrap();
    world.unload(&instance);
    assert_eq!(log.take(), ["+Loaded", "-Unloaded", "Unloaded"]);
    world.spawn(());
    world.restore_scene(&scene).unwrap();
    assert_eq!(log.take(), ["+Added", "-Cleared", "Cleared", "+Restored"]);

    let payloads = log.clone();
    world.on_named("entity.destroyed", move |event, ctx| {
        payloads.push(event.to_json(ctx).unwrap())
    });
    world.clear();
    let payload = r#"{"entity":"Orc","cause":"cleared"}"#;
    assert_eq!(log.take(), ["-Cleared", payload, "Cleared"]);
}
