//! Systems that take parameters, and their order.

use ecs_scene::prelude::*;
use ecs_scene::reflect::{set_system_enabled, step, systems, time_systems};

use crate::support::*;

struct Wind(f32);

/// It has no `Default`.
struct DriftSystem {
    factor: f32,
}

#[system]
impl System for DriftSystem {
    fn on_update(&mut self, mut bodies: View<&mut PositionComponent>, wind: Res<Wind>, dt: f32) {
        for position in &mut bodies {
            position.x += wind.0 * self.factor * dt;
        }
    }
}

fn windy_world() -> (World, Entity) {
    let mut world = World::new();
    world.insert_resource(Wind(2.0));
    let leaf = world.spawn(at(0.0));
    (world, leaf)
}

#[test]
fn a_method_gets_its_parameters_and_the_scaled_time() {
    let (mut world, leaf) = windy_world();
    world.add_system(DriftSystem { factor: 3.0 });
    world.set_time_scale(0.5);
    world.update(1.0);
    assert_eq!(world.get::<PositionComponent>(leaf), Some(&at(3.0)));
}

#[test]
fn a_system_with_parameters_can_be_called_by_one_that_wraps_it() {
    struct TwiceSystem<S>(S);

    impl<S: System> System for TwiceSystem<S> {
        fn on_update(&mut self, world: &mut World, dt: f32) {
            self.0.on_update(world, dt);
            self.0.on_update(world, dt);
        }
    }

    let (mut world, leaf) = windy_world();
    world.add_system(TwiceSystem(DriftSystem { factor: 1.0 }));
    world.add_system(|mut wind: ResMut<Wind>| wind.0 += 2.0);
    (0..2).for_each(|_| world.update(1.0));
    assert_eq!(world.get::<PositionComponent>(leaf), Some(&at(12.0)));
}

#[test]
fn a_missing_resource_names_the_system_and_the_parameter_and_the_others_still_run() {
    let (mut world, log) = logged_world();
    world.add_system(DriftSystem { factor: 1.0 });
    world.add_system(noting("later"));
    assert_eq!(
        panic_message(|| world.update(1.0)),
        "in DriftSystem, `wind`: the world has no resource Wind; insert one first, or wrap the \
         parameter in `Option`"
    );
    world.insert_resource(Wind(0.0));
    world.update(1.0);
    assert_eq!(log.take(), ["later", "later"]);
    world.remove_resource::<Wind>();
    assert_mentions(panic_message(|| world.update(1.0)), &["`wind`"]);
}

#[test]
fn a_clash_names_the_system_both_parameters_and_the_filter() {
    struct AimSystem;

    #[system]
    impl System for AimSystem {
        fn on_update(
            &mut self,
            _corpses: View<(&mut PositionComponent, With<DeadTag>)>,
            _living: View<(&PositionComponent, &HealthComponent)>,
        ) {
        }
    }

    let mut world = World::new();
    world.add_system(AimSystem);
    assert_mentions(
        panic_message(|| world.update(1.0)),
        &[
            "in AimSystem, `_corpses` and `_living`",
            "add `Without<DeadTag>` to `_living`",
        ],
    );
    let mut world = World::new();
    world.add_system(SystemFn::new(|_: &mut World, _: Commands| {}));
    assert_mentions(panic_message(|| world.update(1.0)), &["take that alone"]);
    let mut world = World::new();
    world.add_system(SystemFn::new(|_: Res<Wind>| {}));
    let place = format!("the closure at {}:{}", file!(), line!() - 1);
    assert_mentions(panic_message(|| world.update(1.0)), &[&place, "Res<Wind>"]);
}

#[test]
fn commands_run_when_their_system_ends_and_it_hears_them() {
    #[derive(Default)]
    struct BreederSystem {
        births: usize,
    }

    #[system]
    impl System for BreederSystem {
        fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
            ctx.listen(|this: &mut Self, _: &EntityCreated, _| this.births += 1);
        }

        fn on_update(&mut self, all: View<Entity>, mut commands: Commands) {
            commands.spawn(());
            assert_eq!(all.iter().len(), self.births);
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(BreederSystem::default());
    let count = |all: View<Entity>, log: Res<Log>| log.push(all.iter().len().to_string());
    world.add_system(SystemFn::new(count));
    (0..2).for_each(|_| world.update(1.0));
    assert_eq!(log.take(), ["1", "2"]);
}

fn noting(label: &'static str) -> SystemFn {
    SystemFn::new(move |log: ResMut<Log>| log.push(label))
}

macro_rules! noting_systems {
    ($($name:ident $priority:literal ($($rules:tt)*),)*) => {$(
        #[derive(Default)]
        struct $name;

        #[system($($rules)*)]
        impl System for $name {
            fn on_update(&mut self, world: &mut World, _: f32) {
                world.resource::<Log>().unwrap().push(stringify!($name));
            }

            fn priority(&self) -> i32 {
                $priority
            }
        }
    )*};
}

noting_systems! {
    High 9 (),
    Middle 5 (),
    Low 0 (),
    Eager -5 (before = High),
    Patient 20 (after = [Middle, Eager]),
    Rock 0 (before = Scissors),
    Scissors 0 (before = Paper),
    Paper 0 (before = Rock, before = Low),
}

#[test]
fn a_rule_moves_the_system_that_states_it_whatever_the_order_added() {
    let mut adders: [fn(&mut World); 5] = [
        |world| _ = world.add_system(High),
        |world| _ = world.add_system(Middle),
        |world| _ = world.add_system(Low),
        |world| _ = world.add_system(Eager),
        |world| _ = world.add_system(Patient),
    ];
    for _ in 0..adders.len() {
        adders.rotate_left(1);
        let (mut world, log) = logged_world();
        adders.iter().for_each(|add| add(&mut world));
        world.update(1.0);
        assert_eq!(log.take(), ["Eager", "High", "Middle", "Patient", "Low"]);
        world.remove_system::<Middle>();
        world.remove_system::<Eager>();
        world.update(1.0);
        assert_eq!(log.take(), ["Patient", "High", "Low"]);
    }
}

#[test]
fn closures_have_an_order_too_and_never_replace_each_other() {
    let (mut world, log) = logged_world();
    world.add_system(noting("after").with_priority(50).after::<Low>());
    world.add_system(noting("first").with_priority(50));
    world.add_system(Low);
    let whole = SystemFn::new(|world: &mut World| world.resource::<Log>().unwrap().push("before"));
    world.add_system(whole.before::<Low>().unpauseable());
    world.update(1.0);
    world.pause();
    world.update(1.0);
    assert_eq!(log.take(), ["first", "before", "Low", "after", "before"]);
}

#[test]
fn a_cycle_panics_with_just_its_systems_until_one_is_removed() {
    let (mut world, log) = logged_world();
    world.add_system(Low);
    world.add_system(Rock);
    world.add_system(Paper);
    world.add_system(Scissors);
    for _ in 0..2 {
        assert_eq!(
            panic_message(|| world.update(1.0)),
            "`before` and `after` form a cycle: Rock before Scissors before Paper before Rock; \
             remove one of those rules"
        );
    }
    world.remove_system::<Scissors>();
    world.update(1.0);
    assert_eq!(log.take(), ["Paper", "Low", "Rock"]);
}

#[test]
fn a_tool_lists_switches_times_and_steps_the_systems() {
    let (mut world, log) = logged_world();
    world.add_system(Low);
    world.add_system(High);
    let listed = systems(&mut world);
    assert_eq!([&listed[0].name, &listed[1].name], ["High", "Low"]);
    assert!(listed[0].time.is_none());
    assert!(set_system_enabled(&mut world, listed[0].id, false));
    assert!(!set_system_enabled(&mut world, 99, false));

    let _timing = time_systems(&mut world);
    world.pause();
    step(&mut world, 1.0);
    let listed = systems(&mut world);
    assert!(!listed[0].enabled && listed[0].time.unwrap().is_zero());
    assert!(!listed[1].time.unwrap().is_zero());
    world.update(1.0);
    assert_eq!(log.take(), ["Low"]);
    assert!(world.is_paused());
}
