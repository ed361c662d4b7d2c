//! `#[system]`.

use ecs_scene::prelude::*;

use crate::world_with;

#[derive(Component)]
struct SpinComponent;

#[derive(Component)]
struct WobbleComponent;

#[derive(Default)]
struct SpinSystem;

#[system]
impl System for SpinSystem {}

#[derive(Default)]
struct Animator<const SPEED: u8>;

#[system(name = "Wobble")]
impl ecs_scene::System for self::Animator<2> {}

#[test]
fn a_scene_starts_the_system_that_is_named_after_its_component() {
    let (world, _) = world_with(r#""Spin": {}"#);
    assert!(world.has_system::<SpinSystem>());
    assert!(!world.has_system::<Animator<2>>());
}

#[test]
fn name_chooses_the_component_that_starts_a_system() {
    let (world, _) = world_with(r#""Wobble": {}"#);
    assert!(world.has_system::<Animator<2>>());
    assert!(!world.has_system::<SpinSystem>());
}

#[test]
fn start_systems_adds_the_missing_ones_in_name_order() {
    let started = |mut world: World| {
        world.insert_resource(Vec::<&str>::new());
        world.on(|event: &SystemAdded, ctx| {
            let ours = ["SpinSystem", "Animator"].contains(&event.system);
            let started = ctx.resource_mut::<Vec<&str>>().unwrap();
            started.extend(ours.then_some(event.system));
        });
        world.start_systems();
        world.remove_resource::<Vec<&str>>().unwrap()
    };
    assert_eq!(started(World::new()), ["SpinSystem", "Animator"]);
    assert_eq!(started(world_with(r#""Spin": {}"#).0), ["Animator"]);
}

type Whole<'w> = &'w mut World;
type Spinning<'w, 'a> = ecs_scene::View<'w, &'a SpinComponent>;

struct CountSystem<T>(T, usize);

#[system]
impl<T: Send + 'static> System for CountSystem<T> {
    fn on_fixed_update(&mut self, world: Whole<'_>, _dt: f32) {
        world.spawn(SpinComponent);
    }

    #[cfg(not(test))]
    fn on_update(&mut self, _: Absent) {}

    #[cfg(test)]
    fn on_update(&mut self, spinning: Spinning, #[cfg(not(test))] _: Absent) {
        self.1 = spinning.iter().len();
    }
}

#[test]
fn methods_may_use_aliases_and_cfg_in_a_generic_system() {
    let mut world = World::new();
    world.add_system(CountSystem((), 0));
    world.update(2.0 / 60.0);
    assert_eq!(world.system_mut::<CountSystem<()>>().unwrap().1, 2);
}

#[test]
fn a_scene_starts_a_system_with_parameters_only_if_it_has_a_default() {
    #[derive(Component)]
    struct OrbitComponent;

    #[derive(Default)]
    struct OrbitSystem;

    #[system]
    impl System for OrbitSystem {
        fn on_update(&mut self, _dt: f32) {}
    }

    #[derive(Component)]
    struct TideComponent;

    struct TideSystem;

    #[system(after = OrbitSystem)]
    impl System for TideSystem {}

    let (mut world, _) = world_with(r#""Orbit": {}, "Tide": {}"#);
    assert!(world.has_system::<OrbitSystem>());
    world.start_systems();
    assert!(!world.has_system::<TideSystem>());
}
