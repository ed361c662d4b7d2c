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
