//! Names of events, and who hears them in which order.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Event)]
struct GoalScored {
    points: u32,
}

#[derive(Event)]
enum MeshPrimitiveInputEvents {
    ColorSet,
}

#[test]
fn events_are_named_after_their_types() {
    assert_eq!(HealthEvents::DIED, "health.died");
    assert_eq!(
        MeshPrimitiveInputEvents::ColorSet.name(),
        "meshprimitive.color.set"
    );
    assert_eq!(GoalScored { points: 1 }.name(), "goal.scored");
}

#[test]
fn listeners_of_every_kind_run_in_the_order_of_subscription() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(());
    let first = world.on(|_: &HealthEvents, ctx| note(ctx, "ended"));
    world.on_named("health.*", |_, ctx| note(ctx, "pattern"));
    world.on_entity(entity, |_: &HealthEvents, ctx| note(ctx, "entity"));
    world.off(first);
    world.on(|_: &HealthEvents, ctx| note(ctx, "typed"));
    world.spawn(on_attach(|ctx| {
        _ = ctx.listen(|_, _: &HealthEvents, ctx| note(ctx, "hook"))
    }));
    world.on_named("health.died", |_, ctx| note(ctx, "name"));
    world.once(|_: &HealthEvents, ctx| note(ctx, "once"));
    world.emit(HealthEvents::Died { entity });
    assert_eq!(
        log.take(),
        ["pattern", "entity", "typed", "hook", "name", "once"]
    );
}

#[test]
fn on_entity_hears_only_the_events_about_its_entity() {
    let (mut world, log) = logged_world();
    let [mine, other] = [(); 2].map(|()| world.spawn(()));
    world.on_entity(mine, |event: &HealthEvents, ctx| note(ctx, event.name()));
    world.emit(HealthEvents::Died { entity: other });
    world.emit(HealthEvents::Damaged {
        entity: mine,
        amount: 1,
    });
    world.remove_entity(mine);
    let successor = world.spawn(());
    world.emit(HealthEvents::Died { entity: successor });
    assert_eq!(log.take(), ["health.damaged"]);
}

#[test]
fn a_star_stands_for_any_run_of_characters_and_nothing_else_is_special() {
    let hears = |pattern| {
        let (mut world, log) = logged_world();
        trace(&mut world, pattern);
        world.emit(MeshPrimitiveInputEvents::ColorSet);
        !log.take().is_empty()
    };
    for pattern in [
        "*",
        "meshprimitive.color.set",
        "meshprimitive.*",
        "*.set",
        "m*.c*t",
        "*meshprimitive.color.set*",
    ] {
        assert!(hears(pattern), "{pattern}");
    }
    for pattern in [
        "",
        "meshprimitive",
        "meshprimitive.color",
        "*.color",
        "meshprimitive.color.se?",
        "meshprimitive?color.*",
    ] {
        assert!(!hears(pattern), "{pattern}");
    }
}

#[test]
fn a_pattern_tells_the_variants_of_one_type_apart() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(());
    world.emit(HealthEvents::Died { entity });
    trace(&mut world, "*.died");
    for _ in 0..2 {
        world.emit(HealthEvents::Damaged { entity, amount: 1 });
        world.emit(HealthEvents::Died { entity });
    }
    assert_eq!(log.take(), ["health.died"; 2]);
}

#[test]
fn a_later_listener_still_reads_the_subject_that_an_earlier_one_destroyed() {
    let (mut world, log) = logged_world();
    world.on(|event: &HealthEvents, ctx| ctx.remove_entity(event.entity().unwrap()));
    world.on(|event: &HealthEvents, ctx| {
        let health = ctx.get::<HealthComponent>(event.entity().unwrap()).unwrap();
        note(ctx, health.current.to_string());
    });
    let entity = world.spawn(health(7));
    world.emit(HealthEvents::Died { entity });
    assert_eq!(log.take(), ["7"]);
    assert!(!world.is_alive(entity));
}

#[test]
fn a_listener_may_unsubscribe_itself() {
    let (mut world, log) = logged_world();
    let own = world.on(|_: &Ping, ctx| {
        note(ctx, "leaving");
        let own = *ctx.resource::<Subscription>().unwrap();
        assert!(ctx.off(own));
    });
    world.insert_resource(own);
    world.on(|_: &Ping, ctx| note(ctx, "staying"));
    world.emit(Ping(0));
    world.emit(Ping(1));
    assert_eq!(log.take(), ["leaving", "staying", "staying"]);
}

#[test]
fn a_listener_that_is_unsubscribed_during_an_event_does_not_hear_it() {
    let (mut world, log) = logged_world();
    world.on(|_: &Ping, ctx| {
        let later = *ctx.resource::<Subscription>().unwrap();
        ctx.off(later);
        ctx.on(|_: &Ping, ctx| note(ctx, "newcomer"));
    });
    let later = world.on(|_: &Ping, ctx| note(ctx, "later"));
    world.insert_resource(later);
    world.on(|_: &Ping, ctx| note(ctx, "last"));
    world.emit(Ping(0));
    assert_eq!(log.take(), ["last"]);
}

#[test]
fn a_listener_made_during_an_event_starts_with_the_next() {
    let (mut world, log) = logged_world();
    world.once(|_: &Ping, ctx| {
        ctx.on(|ping: &Ping, ctx| note(ctx, format!("typed {}", ping.0)));
        ctx.on_named("ping", |_, ctx| note(ctx, "named"));
        ctx.emit(Ping(1));
    });
    world.emit(Ping(0));
    assert_eq!(log.take(), ["typed 1", "named"]);
}

#[test]
fn unsubscribing_twice_harms_no_newer_listener() {
    let (mut world, log) = logged_world();
    let old = world.on(|_: &Ping, ctx| note(ctx, "old"));
    assert!(world.off(old));
    world.on(|_: &Ping, ctx| note(ctx, "new"));
    assert!(!world.off(old));
    world.emit(Ping(0));
    assert_eq!(log.take(), ["new"]);
}

#[test]
fn a_once_listener_that_subscribes_itself_again_runs_once_for_each_event() {
    fn again(ping: &Ping, ctx: &mut WorldContext) {
        note(ctx, ping.0.to_string());
        ctx.once(again);
    }

    let (mut world, log) = logged_world();
    let first = world.once(again);
    (0..3).for_each(|nth| world.emit(Ping(nth)));
    assert_eq!(log.take(), ["0", "1", "2"]);
    assert!(!world.off(first));
}

#[test]
fn a_listener_by_name_can_have_the_event_as_its_type() {
    let (mut world, log) = logged_world();
    world.on_named("*", |event, ctx| {
        note(
            ctx,
            format!(
                "{:?}",
                event.downcast_ref::<GoalScored>().map(|goal| goal.points)
            ),
        )
    });
    world.emit(GoalScored { points: 3 });
    world.emit(Ping(0));
    assert_eq!(log.take(), ["Some(3)", "None"]);
}
