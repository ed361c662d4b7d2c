//! The one rule for callbacks: values change at once, and structure and events are queued.

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn values_change_at_once_and_structure_after_the_callback() {
    let (mut world, log) = logged_world();
    let entity = world.create_entity("Player").unwrap().add(health(1)).id();
    world.on(|_: &Ping, ctx| {
        let player = ctx.find("Player").unwrap();
        ctx.get_mut::<HealthComponent>(player).unwrap().current = 2;
        ctx.add(player, DeadTag);
        ctx.tag(player, "late");
    });
    world.on(move |_: &Ping, ctx| {
        let current = ctx.get::<HealthComponent>(entity).unwrap().current;
        note(
            ctx,
            format!(
                "{current} {} {}",
                ctx.has::<DeadTag>(entity),
                ctx.has_tag(entity, "late")
            ),
        );
    });
    world.emit(Ping(0));
    assert_eq!(log.take(), ["2 false false"]);
    assert!(world.has::<DeadTag>(entity) && world.has_tag(entity, "late"));
}

#[test]
fn events_from_callbacks_wait_their_turn_and_never_nest() {
    let (mut world, log) = logged_world();
    world.on(|&Ping(nth): &Ping, ctx| {
        if nth < 3 {
            ctx.emit(Ping(nth * 2));
            ctx.emit(Ping(nth * 2 + 1));
        }
    });
    world.on(|ping: &Ping, ctx| note(ctx, ping.0.to_string()));
    world.emit(Ping(1));
    assert_eq!(log.take(), ["1", "2", "3", "4", "5"]);
}

#[test]
fn queued_work_of_every_kind_runs_in_one_order() {
    let (mut world, log) = logged_world();
    trace(&mut world, "ping");
    world.spawn(on_attach(|ctx| {
        let owner = ctx.owner();
        ctx.add(owner, axe(1));
        ctx.emit(Ping(0));
        ctx.spawn(bow(2));
        ctx.remove::<AxeComponent>(owner);
        ctx.add(owner, axe(3));
        ctx.remove_entity(owner);
    }));
    let expected = [
        "attach axe1 Added",
        "ping",
        "attach bow2 Added",
        "detach axe1 Removed",
        "attach axe3 Added",
        "detach axe3 Destroyed",
    ];
    assert_eq!(log.take(), expected);
}

#[test]
fn a_queued_spawn_gives_its_handle_at_once() {
    let mut world = World::new();
    world.spawn(on_attach(|ctx| {
        let children = [ctx.spawn(health(1)), ctx.spawn(health(2))];
        ctx.add(children[1], DeadTag);
        ctx.insert_resource(children);
    }));
    let children = *world.resource::<[Entity; 2]>().unwrap();
    assert_eq!(
        children.map(|child| world.get::<HealthComponent>(child).unwrap().current),
        [1, 2]
    );
    assert_eq!(
        children.map(|child| world.has::<DeadTag>(child)),
        [false, true]
    );
}

#[test]
fn queued_changes_to_an_entity_that_has_died_are_dropped() {
    let (mut world, log) = logged_world();
    world.spawn(on_attach(|ctx| {
        let owner = ctx.owner();
        ctx.remove_entity(owner);
        ctx.spawn(health(1));
        ctx.add(owner, axe(1));
        ctx.remove::<HealthComponent>(owner);
        ctx.tag(owner, "late");
        ctx.set_active(owner, false);
        ctx.remove_entity(owner);
    }));
    assert_eq!(log.take(), NOTHING);
    assert_eq!(
        world
            .matching(&Filter::new().with::<HealthComponent>().not_tagged("late"))
            .len(),
        1
    );
}

#[test]
fn queued_work_is_done_when_a_call_inside_a_system_returns() {
    let (mut world, log) = logged_world();
    let seen = log.clone();
    world.add_system_fn(move |world, _| {
        let entity = world.spawn(on_attach(|ctx| ctx.add(ctx.owner(), DeadTag)));
        seen.push(world.has::<DeadTag>(entity).to_string());
    });
    world.update(1.0);
    assert_eq!(log.take(), ["true"]);
}

#[test]
fn work_queued_while_the_world_is_cleared_or_dropped_never_runs() {
    let (mut world, log) = logged_world();
    trace(&mut world, "ping");
    let busy = || {
        on_detach(|ctx| {
            note(ctx, "detached");
            ctx.spawn(axe(1));
            ctx.emit(Ping(0));
        })
    };
    world.spawn(busy());
    world.clear();
    assert!(world.is_empty());
    world.spawn(busy());
    drop(world);
    assert_eq!(log.take(), ["detached"; 2]);
}

#[derive(Component)]
struct DominoComponent {
    next: Option<Entity>,
}

impl Lifecycle for DominoComponent {
    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        if let Some(next) = self.next {
            ctx.emit(HealthEvents::Died { entity: next });
            ctx.remove_entity(next);
        }
    }
}

#[test]
fn a_chain_of_a_million_destroys_finishes_on_a_small_stack() {
    let topple = || {
        let mut world = World::new();
        world.insert_resource(0_usize);
        world.on(|_: &EntityDestroyed, ctx| *ctx.resource_mut::<usize>().unwrap() += 1);
        world.on(|_: &HealthEvents, ctx| *ctx.resource_mut::<usize>().unwrap() += 1);
        let first =
            (0..1_000_000).fold(None, |next, _| Some(world.spawn(DominoComponent { next })));
        world.remove_entity(first.unwrap());
        (world.len(), world.remove_resource::<usize>())
    };
    let thread = std::thread::Builder::new()
        .stack_size(256 * 1024)
        .spawn(topple)
        .unwrap();
    assert_eq!(thread.join().unwrap(), (0, Some(1_999_999)));
}

#[test]
fn a_cascade_past_the_limit_panics_and_names_the_event_that_loops() {
    let (mut world, log) = logged_world();
    world.set_cascade_limit(100);
    let echo = world.on(|event: &HealthEvents, ctx| ctx.emit(event.clone()));
    let message = panic_message(|| {
        world.emit(HealthEvents::Died {
            entity: Entity::NONE,
        })
    });
    assert_mentions(message, &["health.died", "100", "set_cascade_limit"]);

    world.off(echo);
    trace(&mut world, "*");
    world.emit(Ping(0));
    assert_eq!(log.take(), ["ping"]);
}

#[test]
fn a_loop_through_a_built_in_event_or_a_hook_is_named_too() {
    #[derive(Component)]
    struct RabbitComponent;

    impl Lifecycle for RabbitComponent {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            ctx.spawn(RabbitComponent);
        }
    }

    let mut world = World::new();
    world.set_cascade_limit(100);
    assert_mentions(panic_message(|| world.spawn(RabbitComponent)), &["Rabbit"]);
    world.on(|_: &EntityCreated, ctx| _ = ctx.spawn(()));
    assert_mentions(panic_message(|| world.spawn(())), &["world.entity.created"]);
}

#[test]
fn the_limit_is_for_each_call_and_not_for_the_breadth_of_a_walk() {
    let mut world = World::new();
    world.set_cascade_limit(100);
    world.insert_resource(0_u32);
    world.on(|&Ping(left): &Ping, ctx| {
        *ctx.resource_mut::<u32>().unwrap() += 1;
        if left > 1 {
            ctx.emit(Ping(left - 1));
        }
    });
    (0..5).for_each(|_| world.emit(Ping(90)));
    assert_eq!(world.resource::<u32>(), Some(&450));

    world.spawn_batch((0..1000).map(health));
    world.each::<Entity>(|entity, ctx| ctx.remove_entity(entity));
    assert!(world.is_empty());
}
