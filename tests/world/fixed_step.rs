//! `on_fixed_update` and its clock.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Default)]
struct SpringSystem {
    history: Vec<f32>,
}

#[system]
impl System for SpringSystem {
    fn on_fixed_update(
        &mut self,
        mut bodies: View<(&mut PositionComponent, &mut VelocityComponent)>,
        dt: f32,
    ) {
        for (position, velocity) in &mut bodies {
            velocity.x -= position.x * dt;
            position.x += velocity.x * dt;
            self.history.push(position.x);
        }
    }
}

fn history(updates: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut world = World::new();
    world.spawn((at(1.0), moving(0.0)));
    world.add_system(SpringSystem::default());
    updates.into_iter().for_each(|dt| world.update(dt));
    world.system_mut::<SpringSystem>().unwrap().history.clone()
}

#[test]
fn any_frame_rate_gives_the_same_states() {
    let expected = history([1.0 / 30.0; 60]);
    assert_eq!(expected.len(), 120);
    assert_eq!(history([1.0 / 144.0; 288]), expected);
    assert_eq!(history([0.003, 0.25, 0.0, 0.047, 0.7, 1.0]), expected);
}

/// A world with steps of a quarter of a second, and a system that notes the `dt` of each.
fn stepping_world() -> (World, Log) {
    let (mut world, log) = logged_world();
    world.set_fixed_step(0.25);
    world.add_system(SystemFn::new(|log: ResMut<Log>, dt: f32| log.push(dt.to_string())).fixed());
    (world, log)
}

#[test]
fn all_fixed_steps_come_before_any_on_update() {
    struct BothSystem;

    impl System for BothSystem {
        fn on_update(&mut self, world: &mut World, dt: f32) {
            let alpha = world.fixed_alpha();
            world
                .resource::<Log>()
                .unwrap()
                .push(format!("update {dt} {alpha}"));
        }

        fn on_fixed_update(&mut self, world: &mut World, _: f32) {
            world.resource::<Log>().unwrap().push("fixed");
        }

        fn priority(&self) -> i32 {
            1
        }
    }

    let (mut world, log) = stepping_world();
    world.add_system(BothSystem);
    world.update(0.625);
    assert_eq!(
        log.take(),
        ["fixed", "0.25", "fixed", "0.25", "update 0.625 0.5"]
    );
}

#[test]
fn the_time_scale_changes_the_number_of_steps_and_not_their_length() {
    let (mut world, log) = stepping_world();
    world.set_time_scale(3.0);
    world.update(0.25);
    assert_eq!(log.take(), ["0.25"; 3]);
    world.set_time_scale(0.5);
    (0..4).for_each(|_| world.update(0.25));
    assert_eq!(log.take(), ["0.25"; 2]);
}

#[test]
fn steps_beyond_the_catch_up_limit_are_dropped() {
    let (mut world, log) = stepping_world();
    world.update(1000.125);
    assert_eq!((log.take().len(), world.fixed_alpha()), (64, 0.5));
    world.set_catch_up_limit(3);
    world.update(10.0);
    world.update(0.0);
    assert_eq!(log.take().len(), 3);
}

#[test]
fn a_time_that_is_no_duration_does_not_spoil_the_clock() {
    let (mut world, log) = stepping_world();
    world.update(0.125);
    for dt in [f32::NAN, -5.0, f32::NEG_INFINITY] {
        world.update(dt);
    }
    assert_eq!((log.take().len(), world.fixed_alpha()), (0, 0.5));
    world.update(f32::INFINITY);
    world.update(0.25);
    assert_eq!((log.take().len(), world.fixed_alpha()), (65, 0.0));
    for step in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_mentions(
            panic_message(|| world.set_fixed_step(step)),
            &["above zero"],
        );
    }
    assert_eq!(world.fixed_step(), 0.25);
}

#[test]
fn a_pause_holds_the_clock_but_not_the_systems_that_ignore_it() {
    let (mut world, log) = stepping_world();
    world.update(0.125);
    world.add_system(
        SystemFn::new(|log: ResMut<Log>| log.push("menu"))
            .fixed()
            .unpauseable(),
    );
    world.pause();
    (0..3).for_each(|_| world.update(0.1));
    assert_eq!(
        (log.take(), world.fixed_alpha()),
        (vec!["menu".into()], 0.5)
    );
    world.resume();
    world.update(0.125);
    assert_eq!(log.take(), ["0.25", "menu"]);
}

#[test]
fn clearing_the_world_empties_the_clock() {
    let (mut world, _) = stepping_world();
    world.update(0.125);
    world.clear();
    assert_eq!(world.fixed_alpha(), 0.0);
}
