//! The order of hooks and built-in events in each operation.

use ecs_scene::prelude::*;

use crate::support::*;

const ADDED: &str = "entity.component.added";
const REMOVING: &str = "entity.component.removing";
const REMOVED: &str = "entity.component.removed";

/// A world that traces everything from now on, with one entity.
fn traced(entity: EntityBuilder) -> (World, Log, Entity) {
    let (mut world, log) = logged_world();
    let entity = world.add_entity(entity).unwrap();
    log.take();
    trace(&mut world, "*");
    (world, log, entity)
}

#[test]
fn creation_is_announced_before_tags_and_components() {
    let (mut world, log, _) = traced(EntityBuilder::new());
    let expected = [
        "world.entity.created",
        "entity.tag.added",
        "attach axe1 Added",
        ADDED,
        "attach bow2 Added",
        ADDED,
    ];
    world
        .add_entity(EntityBuilder::new().add(axe(1)).add(bow(2)).tag("armed"))
        .unwrap();
    assert_eq!(log.take(), expected);
    world
        .create_entity("Chained")
        .unwrap()
        .tag("armed")
        .add(axe(1))
        .add(bow(2));
    assert_eq!(log.take(), expected);
}

#[test]
fn each_entity_of_a_batch_gets_the_sequence_of_a_single_spawn() {
    let (mut world, log, _) = traced(EntityBuilder::new());
    world.spawn(axe(1));
    world.spawn(axe(2));
    let single = log.take();
    assert_eq!(
        single[..3],
        ["world.entity.created", "attach axe1 Added", ADDED]
    );
    world.spawn_batch([axe(1), axe(2)]);
    assert_eq!(log.take(), single);
}

#[test]
fn adding_attaches_and_then_announces() {
    let (mut world, log, entity) = traced(EntityBuilder::new());
    world.add(entity, axe(1)).unwrap();
    assert_eq!(log.take(), ["attach axe1 Added", ADDED]);
}

#[test]
fn removing_announces_then_detaches_then_confirms() {
    let (mut world, log, entity) = traced(EntityBuilder::new().add(axe(1)));
    assert_eq!(world.remove::<AxeComponent>(entity), Some(axe(1)));
    assert_eq!(log.take(), [REMOVING, "detach axe1 Removed", REMOVED]);
    world.remove::<AxeComponent>(entity);
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn a_component_is_readable_when_added_and_removing_but_not_when_removed() {
    let (mut world, log) = logged_world();
    world.on_named("entity.component.*", |event, ctx| {
        let health = ctx.get::<HealthComponent>(event.entity().unwrap());
        note(ctx, format!("{:?}", health.map(|health| health.current)));
    });
    let entity = world.spawn(health(1));
    world.remove::<HealthComponent>(entity);
    assert_eq!(log.take(), ["Some(1)", "Some(1)", "None"]);
}

#[test]
fn replacing_a_component_detaches_the_old_one_first() {
    let (mut world, log, entity) = traced(EntityBuilder::new().add(axe(1)));
    world.add(entity, axe(2)).unwrap();
    assert_eq!(
        log.take(),
        [
            REMOVING,
            "detach axe1 Replaced",
            REMOVED,
            "attach axe2 Added",
            ADDED
        ]
    );
}

#[test]
fn replacing_a_component_without_hooks_is_announced_too() {
    let (mut world, log, entity) = traced(EntityBuilder::new().add(health(1)));
    world.add(entity, health(2)).unwrap();
    assert_eq!(log.take(), [REMOVING, REMOVED, ADDED]);
}

#[test]
fn destroying_removes_components_in_name_order_and_then_the_entity() {
    let (mut world, log, entity) =
        traced(EntityBuilder::new().add(bow(2)).add(axe(1)).tag("armed"));
    world.remove_entity(entity);
    let removal = |hook| [REMOVING, hook, REMOVED];
    let expected = [
        &removal("detach axe1 Destroyed")[..],
        &removal("detach bow2 Destroyed"),
        &["entity.destroyed", "world.entity.removed"],
    ];
    assert_eq!(log.take(), expected.concat());
}

#[test]
fn a_destroyed_entity_is_readable_and_a_removed_one_is_gone() {
    let (mut world, log) = logged_world();
    let describe = |entity, ctx: &mut WorldContext| {
        let health = ctx
            .get::<HealthComponent>(entity)
            .map(|health| health.current);
        note(
            ctx,
            format!(
                "{:?} {} {health:?}",
                ctx.name(entity),
                ctx.has_tag(entity, "enemy")
            ),
        );
    };
    world.on(move |event: &EntityDestroyed, ctx| describe(event.entity, ctx));
    world.on(move |event: &EntityRemoved, ctx| describe(event.entity, ctx));
    let orc = world
        .create_entity("Orc")
        .unwrap()
        .tag("enemy")
        .add(health(3))
        .id();
    world.remove_entity(orc);
    assert_eq!(
        log.take(),
        ["Some(\"Orc\") true Some(3)", "None false None"]
    );
}

#[test]
fn clear_detaches_everything_before_any_entity_is_destroyed() {
    let (mut world, log) = logged_world();
    world.spawn_batch([axe(1), axe(2)]);
    trace(&mut world, "entity.destroyed");
    log.take();
    world.clear();
    assert_eq!(
        log.take(),
        [
            "detach axe1 Cleared",
            "detach axe2 Cleared",
            "entity.destroyed",
            "entity.destroyed"
        ]
    );
}

#[test]
fn tags_are_announced_only_on_a_real_change() {
    let (mut world, log, entity) = traced(EntityBuilder::new());
    assert!(!world.untag(entity, "hot"));
    assert!(world.tag(entity, "hot") && !world.tag(entity, "hot"));
    assert!(world.untag(entity, "hot") && !world.untag(entity, "hot"));
    assert_eq!(log.take(), ["entity.tag.added", "entity.tag.removed"]);
}

#[test]
fn enabling_is_announced_under_the_type_name_and_runs_no_hook() {
    let (mut world, log, entity) = traced(EntityBuilder::new().add(axe(1)));
    for enabled in [true, false, false, true] {
        world.set_enabled::<AxeComponent>(entity, enabled);
    }
    assert_eq!(
        log.take(),
        [
            "component.AxeComponent.disabled",
            "component.AxeComponent.enabled"
        ]
    );
}

#[test]
fn activation_is_announced_and_runs_no_hook() {
    let (mut world, log, entity) = traced(EntityBuilder::new().add(axe(1)));
    for active in [true, false, false, true] {
        world.set_active(entity, active);
    }
    assert_eq!(log.take(), ["entity.deactivated", "entity.activated"]);
}

struct TracedSystem(Log);

impl System for TracedSystem {
    fn on_initialize(&mut self, _: &mut SystemContext<Self>) {
        self.0.push("initialize");
    }

    fn on_update(&mut self, _: &mut World, _: f32) {
        self.0.push("update");
    }

    fn on_shutdown(&mut self, _: &mut World) {
        self.0.push("shutdown");
    }
}

#[test]
fn a_system_is_announced_after_its_own_methods() {
    let (mut world, log, _) = traced(EntityBuilder::new());
    world.add_system(TracedSystem(log.clone()));
    assert_eq!(log.take(), ["initialize", "world.system.added"]);
    for enabled in [true, false, false, true] {
        world.set_system_enabled::<TracedSystem>(enabled);
    }
    assert_eq!(
        log.take(),
        [
            "system.TracedSystem.disabled",
            "system.TracedSystem.enabled"
        ]
    );
    assert!(world.remove_system::<TracedSystem>() && !world.remove_system::<TracedSystem>());
    assert_eq!(log.take(), ["shutdown", "world.system.removed"]);
}

#[test]
fn an_update_is_framed_by_its_start_and_end_even_in_a_pause() {
    let (mut world, log, _) = traced(EntityBuilder::new());
    world.add_system(TracedSystem(log.clone()));
    log.take();
    world.update(1.0);
    assert_eq!(
        log.take(),
        ["world.update.start", "update", "world.update.end"]
    );
    world.pause();
    world.pause();
    world.update(1.0);
    world.resume();
    world.resume();
    assert_eq!(
        log.take(),
        [
            "world.paused",
            "world.update.start",
            "world.update.end",
            "world.resumed"
        ]
    );
}

#[test]
fn each_event_about_an_entity_is_a_type_and_carries_that_entity() {
    let (mut world, log) = logged_world();
    let subjects = Log::<Option<Entity>>::new();
    let seen = subjects.clone();
    world.on_named("*", move |event, _| seen.push(event.entity()));
    world.on(|event: &ComponentAdded, ctx| note(ctx, format!("added {}", event.component.name())));
    world.on(|event: &ComponentDisabled, ctx| {
        note(ctx, format!("disabled {}", event.component.name()))
    });
    world.on(|event: &ComponentRemoved, ctx| {
        note(ctx, format!("removed {}", event.component.name()))
    });
    world.on(|event: &TagAdded, ctx| note(ctx, format!("tagged {}", event.tag)));

    let entity = world
        .create_entity("Orc")
        .unwrap()
        .add(health(1))
        .tag("hot")
        .untag("hot")
        .id();
    for state in [false, true] {
        world.set_enabled::<HealthComponent>(entity, state);
        world.set_active(entity, state);
    }
    world.remove_entity(entity);
    assert_eq!(
        log.take(),
        [
            "added Health",
            "tagged hot",
            "disabled Health",
            "removed Health"
        ]
    );
    assert_eq!(subjects.take(), [Some(entity); 12]);
}

#[test]
fn a_listener_that_comes_late_hears_about_entities_that_were_there() {
    let (mut world, log) = logged_world();
    let [first, second] = [1, 2].map(|nth| world.spawn(health(nth)));
    let subscription = world.on(|_: &EntityDestroyed, ctx| note(ctx, "heard"));
    world.remove_entity(first);
    world.off(subscription);
    world.remove_entity(second);
    assert_eq!(log.take(), ["heard"]);
}
