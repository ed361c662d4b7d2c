//! The order of systems, their listeners, pausing and the time scale.

use ecs_scene::prelude::*;

use crate::support::*;

fn log_of(world: &World) -> &Log {
    world.resource().unwrap()
}

/// Notes `ID` on each update, and then does its deed.
struct Numbered<const ID: u8> {
    priority: i32,
    deed: fn(&mut World),
}

impl<const ID: u8> Numbered<ID> {
    const IDLE: Self = Self {
        priority: 0,
        deed: |_| {},
    };
}

impl<const ID: u8> System for Numbered<ID> {
    fn on_update(&mut self, world: &mut World, _: f32) {
        log_of(world).push(ID.to_string());
        (self.deed)(world);
    }

    fn on_shutdown(&mut self, world: &mut World) {
        log_of(world).push(format!("shutdown {ID}"));
    }

    fn priority(&self) -> i32 {
        self.priority
    }
}

#[test]
fn ten_updates_at_velocity_one_move_from_zero_to_ten() {
    let mut world = World::new();
    let entity = world.spawn((at(0.0), moving(1.0)));
    world.add_system_fn(|world, dt| {
        for (position, velocity) in
            world.query_mut::<(&mut PositionComponent, &VelocityComponent)>()
        {
            position.x += velocity.x * dt;
        }
    });
    (0..10).for_each(|_| world.update(1.0));
    assert_eq!(world.get::<PositionComponent>(entity), Some(&at(10.0)));
}

#[test]
fn higher_priority_runs_first_and_equals_in_the_order_added() {
    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1> {
        priority: -1,
        ..Numbered::IDLE
    });
    world.add_system(Numbered::<3>::IDLE);
    world.add_system_fn(|world, _| log_of(world).push("closure"));
    world.add_system(Numbered::<2>::IDLE);
    world.add_system(Numbered::<4> {
        priority: 5,
        ..Numbered::IDLE
    });
    world.update(1.0);
    assert_eq!(log.take(), ["4", "3", "closure", "2", "1"]);
}

#[test]
fn one_closure_added_twice_runs_twice() {
    let (mut world, log) = logged_world();
    for label in ["a", "b"] {
        world.add_system_fn(move |world, _| log_of(world).push(label));
    }
    world.update(1.0);
    assert_eq!(log.take(), ["a", "b"]);
}

#[test]
fn a_system_that_removes_itself_does_not_make_the_next_one_skip() {
    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1> {
        priority: 0,
        deed: |world| assert!(world.remove_system::<Numbered<1>>()),
    });
    world.add_system(Numbered::<2>::IDLE);
    world.update(1.0);
    world.update(1.0);
    assert_eq!(log.take(), ["1", "shutdown 1", "2", "2"]);
}

#[test]
fn removing_other_systems_in_an_update_skips_only_those() {
    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1>::IDLE);
    let deed = |world: &mut World| {
        assert!(world.remove_system::<Numbered<1>>() && world.remove_system::<Numbered<4>>())
    };
    world.add_system(Numbered::<2> { priority: 0, deed });
    world.add_system(Numbered::<3>::IDLE);
    world.add_system(Numbered::<4>::IDLE);
    world.update(1.0);
    assert_eq!(log.take(), ["1", "2", "shutdown 1", "shutdown 4", "3"]);
}

#[test]
fn a_system_added_in_an_update_first_runs_in_the_next() {
    let (mut world, log) = logged_world();
    let deed = |world: &mut World| {
        if !world.has_system::<Numbered<2>>() {
            world.add_system(Numbered::<2> {
                priority: 9,
                ..Numbered::IDLE
            });
            world.add_system(Numbered::<3>::IDLE);
        }
    };
    world.add_system(Numbered::<1> { priority: 0, deed });
    world.update(1.0);
    world.update(1.0);
    assert_eq!(log.take(), ["1", "2", "1", "3"]);
}

#[test]
fn a_system_is_shut_down_when_it_is_replaced_and_when_the_world_is_dropped() {
    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1>::IDLE);
    world.add_system(Numbered::<1>::IDLE);
    world.update(1.0);
    drop(world);
    assert_eq!(log.take(), ["shutdown 1", "1", "shutdown 1"]);
}

#[test]
fn a_nested_update_panics_and_leaves_the_world_able_to_update() {
    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1> {
        priority: 0,
        deed: |world| world.update(1.0),
    });
    assert_mentions(panic_message(|| world.update(1.0)), &["during an update"]);
    world.remove_system::<Numbered<1>>();
    world.add_system(Numbered::<2>::IDLE);
    world.update(1.0);
    assert_eq!(log.take(), ["1", "shutdown 1", "2"]);
}

/// Kills what has health, and counts the deaths that it hears of.
#[derive(Default)]
struct ReaperSystem {
    deaths: u32,
}

impl System for ReaperSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(|this: &mut Self, event: &HealthEvents, ctx| {
            this.deaths += 1;
            note(
                ctx,
                format!("heard, alive: {}", ctx.is_alive(event.entity().unwrap())),
            );
        });
    }

    fn on_update(&mut self, world: &mut World, _: f32) {
        for entity in world.matching(&Filter::new().with::<HealthComponent>()) {
            world.emit(HealthEvents::Died { entity });
            world.remove_entity(entity);
        }
        log_of(world).push("reaped");
    }
}

#[test]
fn a_system_listens_as_itself_until_it_is_removed() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(());
    world.add_system(ReaperSystem::default());
    world.emit(HealthEvents::Died { entity });
    assert_eq!(world.system_mut::<ReaperSystem>().unwrap().deaths, 1);
    world.remove_system::<ReaperSystem>();
    world.emit(HealthEvents::Died { entity });
    assert_eq!(log.take(), ["heard, alive: true"]);
}

#[test]
fn a_system_hears_its_own_events_right_after_its_update() {
    let (mut world, log) = logged_world();
    world.spawn(health(0));
    world.add_system(ReaperSystem::default());
    world.add_system(Numbered::<2>::IDLE);
    trace(&mut world, "health.died");
    world.update(1.0);
    assert_eq!(
        log.take(),
        ["health.died", "reaped", "heard, alive: false", "2"]
    );
}

#[test]
fn a_system_hears_the_built_in_events_of_its_own_initialize_and_update() {
    struct BreederSystem;

    impl System for BreederSystem {
        fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
            ctx.listen(|_: &mut Self, event: &EntityCreated, ctx| ctx.add(event.entity, DeadTag));
            ctx.spawn(health(1));
        }

        fn on_update(&mut self, world: &mut World, _: f32) {
            world.spawn(health(2));
        }
    }

    let mut world = World::new();
    world.add_system(BreederSystem);
    assert_eq!(world.query::<&DeadTag>().count(), 1);
    world.update(1.0);
    assert_eq!(world.query::<&DeadTag>().count(), 2);
}

#[test]
fn a_disabled_system_rests_until_it_is_enabled() {
    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1>::IDLE);
    world.add_system(Numbered::<2>::IDLE);
    assert!(
        world.set_system_enabled::<Numbered<1>>(false) && !world.is_system_enabled::<Numbered<1>>()
    );
    assert!(!world.set_system_enabled::<Numbered<3>>(false));
    world.update(1.0);
    world.set_system_enabled::<Numbered<1>>(true);
    world.update(1.0);
    assert_eq!(log.take(), ["2", "1", "2"]);
}

#[test]
fn a_pause_rests_only_the_pauseable_systems() {
    struct MenuSystem;

    impl System for MenuSystem {
        fn on_update(&mut self, world: &mut World, _: f32) {
            log_of(world).push("menu");
        }

        fn pauseable(&self) -> bool {
            false
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Numbered::<1>::IDLE);
    world.add_system(MenuSystem);
    world.pause();
    assert!(world.is_paused());
    world.update(1.0);
    world.resume();
    world.update(1.0);
    assert_eq!(log.take(), ["menu", "1", "menu"]);
}

#[test]
fn the_time_scale_multiplies_dt() {
    let (mut world, log) = logged_world();
    world.add_system_fn(|world, dt| log_of(world).push(dt.to_string()));
    world.update(2.0);
    world.set_time_scale(0.25);
    world.update(2.0);
    assert_eq!(log.take(), ["2", "0.5"]);
    assert_eq!(world.time_scale(), 0.25);
}
