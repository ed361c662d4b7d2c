//! When user code panics, the operation completes, queued work is dropped, and the panic goes on.

use ecs_scene::prelude::*;

use crate::support::*;

fn explode(ctx: &mut WorldContext) {
    ctx.spawn(bow(99));
    panic!("boom");
}

/// Nothing that was queued before the panic is left over, and new work is queued and run.
#[track_caller]
fn assert_usable(world: &mut World, log: &Log) {
    assert_eq!(log.take(), NOTHING);
    let before = world.len();
    let entity = world.spawn(on_attach(|ctx| ctx.add(ctx.owner(), axe(7))));
    assert_eq!(world.len(), before + 1);
    world.remove_entity(entity);
    assert_eq!(log.take(), ["attach axe7 Added", "detach axe7 Destroyed"]);
    assert_eq!(world.query::<Entity>().count(), before);
}

#[test]
fn a_panic_in_on_attach_leaves_the_entity_whole() {
    let (mut world, log) = logged_world();
    assert_eq!(
        panic_message(|| world.spawn((on_attach(|ctx| explode(ctx)), axe(1)))),
        "boom"
    );
    assert_eq!(log.take(), ["attach axe1 Added"]);
    assert_eq!(
        world.query::<(&ScriptComponent, &AxeComponent)>().count(),
        1
    );
    assert_usable(&mut world, &log);
}

#[test]
fn a_panic_in_on_detach_still_removes_replaces_or_destroys() {
    let (mut world, log) = logged_world();
    let [removed, replaced, destroyed] =
        [1, 2, 3].map(|nth| world.spawn((on_detach(|ctx| explode(ctx)), health(nth))));
    assert_eq!(
        panic_message(|| world.remove::<ScriptComponent>(removed)),
        "boom"
    );
    assert!(!world.has::<ScriptComponent>(removed));
    assert_eq!(
        panic_message(|| world.add(replaced, on_attach(|ctx| note(ctx, "successor")))),
        "boom"
    );
    assert_eq!(log.take(), ["successor"]);
    assert_eq!(panic_message(|| world.remove_entity(destroyed)), "boom");
    assert!(!world.is_alive(destroyed));
    assert_eq!(
        [removed, replaced].map(|entity| world.get::<HealthComponent>(entity).unwrap().current),
        [1, 2]
    );
    assert_usable(&mut world, &log);
}

#[test]
fn panics_in_a_clear_or_a_drop_stop_no_other_hook() {
    let endings: [fn(&mut World); 2] = [World::clear, |world| drop(std::mem::take(world))];
    for end in endings {
        let (mut world, log) = logged_world();
        world.spawn_batch([1, 2].map(|id| (on_detach(|ctx| explode(ctx)), axe(id))));
        log.take();
        assert_eq!(panic_message(|| end(&mut world)), "boom");
        assert_eq!(log.take(), ["detach axe1 Cleared", "detach axe2 Cleared"]);
        assert!(world.is_empty());
    }
}

#[test]
fn a_world_dropped_during_a_panic_survives_a_second_one_in_a_hook() {
    let (mut world, log) = logged_world();
    world.spawn(on_detach(|ctx| explode(ctx)));
    world.spawn(axe(1));
    let message = panic_message(move || {
        let _dropped_by_unwinding = world;
        panic!("first");
    });
    assert_eq!(message, "first");
    assert_eq!(log.take(), ["attach axe1 Added", "detach axe1 Cleared"]);
}

#[test]
fn a_panic_in_a_listener_keeps_the_event_from_no_other() {
    let (mut world, log) = logged_world();
    world.on(|ping: &Ping, ctx| match ping.0 {
        0 => explode(ctx),
        _ => note(ctx, "first"),
    });
    world.on(|_: &Ping, ctx| note(ctx, "second"));
    assert_eq!(panic_message(|| world.emit(Ping(0))), "boom");
    assert_eq!(log.take(), ["second"]);
    world.emit(Ping(1));
    assert_eq!(log.take(), ["first", "second"]);
    assert_usable(&mut world, &log);
}

#[test]
fn a_panic_in_a_hook_s_listener_puts_the_component_back() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(on_attach(|ctx| {
        _ = ctx.listen(|_, _: &Ping, ctx| explode(ctx))
    }));
    let neighbour = world.spawn(on_detach(|ctx| note(ctx, "neighbour")));
    assert_eq!(panic_message(|| world.emit(Ping(0))), "boom");
    assert!(world.get::<ScriptComponent>(entity).is_some());
    world.remove_entity(neighbour);
    assert_eq!(log.take(), ["neighbour"]);
    assert_usable(&mut world, &log);
}

#[test]
fn a_panic_in_queued_work_drops_what_was_queued_behind_it() {
    let (mut world, log) = logged_world();
    world.on(|_: &Ping, ctx| {
        ctx.spawn(axe(1));
        ctx.spawn(on_attach(|ctx| explode(ctx)));
        let never = ctx.spawn(axe(2));
        ctx.insert_resource(never);
    });
    assert_eq!(panic_message(|| world.emit(Ping(0))), "boom");
    assert_eq!(log.take(), ["attach axe1 Added"]);
    assert_usable(&mut world, &log);
    world.spawn_batch((0..8).map(health));
    assert!(!world.is_alive(*world.resource::<Entity>().unwrap()));
}

#[test]
fn a_panic_in_a_signal_completes_the_change() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(health(1));
    world.on_exit(Filter::new().with::<HealthComponent>(), |_, ctx| {
        explode(ctx)
    });
    assert_eq!(
        panic_message(|| world.remove::<HealthComponent>(entity)),
        "boom"
    );
    assert!(!world.has::<HealthComponent>(entity));
    assert_usable(&mut world, &log);
}

#[test]
fn a_panic_in_each_gives_the_components_back() {
    let (mut world, log) = logged_world();
    let entity = world.spawn((health(1), at(2.0)));
    let message = panic_message(|| {
        world.each::<(&mut HealthComponent, &PositionComponent)>(|(health, _), ctx| {
            health.current = 5;
            explode(ctx);
        });
    });
    assert_eq!(message, "boom");
    assert_eq!(world.get::<HealthComponent>(entity), Some(&health(5)));
    assert_eq!(
        world.get_mut::<PositionComponent>(entity),
        Some(&mut at(2.0))
    );
    assert_usable(&mut world, &log);
}

#[test]
fn a_panic_in_a_batch_s_iterator_leaves_only_whole_entities() {
    let (mut world, log) = logged_world();
    let item = |nth| {
        assert!(nth < 3, "boom");
        (axe(nth), health(nth as i32))
    };
    assert_eq!(
        panic_message(|| world.spawn_batch((0..5).map(item))),
        "boom"
    );
    assert_eq!(
        log.take().len(),
        world.len(),
        "each entity that exists was attached"
    );
    world.spawn(item(2));
    let whole = world
        .query::<(&AxeComponent, &HealthComponent)>()
        .filter(|(axe, health)| axe.id as i32 == health.current);
    assert_eq!(whole.count(), world.len());
    log.take();
    assert_usable(&mut world, &log);
}

#[test]
fn a_panic_in_a_component_s_drop_leaves_its_neighbours_their_values() {
    #[derive(Component)]
    struct GrenadeComponent {
        live: bool,
    }

    impl Drop for GrenadeComponent {
        fn drop(&mut self) {
            assert!(!self.live, "boom");
        }
    }

    let (mut world, log) = logged_world();
    let entities = world.spawn_batch((0..3).map(|nth| {
        (
            at(nth as f32),
            GrenadeComponent { live: nth < 2 },
            health(nth),
        )
    }));
    assert_eq!(panic_message(|| world.remove_entity(entities[0])), "boom");
    assert_eq!(
        panic_message(|| world.add(entities[1], GrenadeComponent { live: false })),
        "boom"
    );
    assert!(!world.is_alive(entities[0]));
    for nth in [1, 2] {
        let found = world.query_one_mut::<(&PositionComponent, &HealthComponent)>(entities[nth]);
        assert_eq!(found, Some((&at(nth as f32), &health(nth as i32))));
    }
    assert_usable(&mut world, &log);
}

#[test]
fn a_system_that_panics_stays_and_runs_in_the_next_update() {
    let (mut world, log) = logged_world();
    let seen = log.clone();
    world.add_system_fn(move |_, dt| {
        assert!(dt > 0.0, "boom");
        seen.push("ran");
    });
    assert_eq!(panic_message(|| world.update(0.0)), "boom");
    world.update(1.0);
    assert_eq!(log.take(), ["ran"]);
    assert_usable(&mut world, &log);
}
