//! The loaded scenes are state of the world, so a rollback puts them back.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Clone, Default)]
struct TideComponent;

#[derive(Default)]
struct TideSystem;

#[system]
impl System for TideSystem {
    fn on_update(&mut self, _: &mut World, _: f32) {}
}

fn with_health(fields: &str) -> Scene {
    parse(&player(&format!(r#""Health": {{ {fields} }}"#)))
}

fn with_prefab(max: i32) -> Scene {
    let prefabs =
        format!(r#"{{ "Wave": {{ "components": {{ "Health": {{ "max": {max} }} }} }} }}"#);
    parse(&format!(
        r#"{{ "formatVersion": 2, "prefabs": {prefabs} }}"#
    ))
}

#[test]
fn a_reload_that_was_rolled_back_can_be_made_again() {
    let mut world = World::new();
    let mut level = world.instantiate(&with_health(r#""max": 1"#)).unwrap();
    let (before, edited) = (world.snapshot().unwrap(), with_health(r#""max": 2"#));
    for _ in 0..2 {
        world.reload(&mut level, &edited).unwrap();
        assert_eq!(get::<HealthComponent>(&world, "Player").max, 2);
        world.rollback(&before).unwrap();
        assert_eq!(get::<HealthComponent>(&world, "Player").max, 1);
    }
}

#[test]
fn an_unload_takes_the_entities_that_the_rollback_gave_back() {
    let (mut world, mut level) = load(&entities(r#""Old": {}"#));
    let before = world.snapshot().unwrap();
    world
        .reload(&mut level, &parse(&entities(r#""New": {}"#)))
        .unwrap();
    world.rollback(&before).unwrap();
    let bystander = world.create_entity("New").unwrap().id();
    world.unload(&level);
    assert_eq!(world.entities(), [bystander]);
}

#[test]
fn an_instance_whose_load_was_undone_owns_nothing_until_it_is_redone() {
    let mut world = World::new();
    let (before, scene) = (world.snapshot().unwrap(), with_health(""));
    let mut level = world.instantiate(&scene).unwrap();
    let after = world.snapshot().unwrap();
    world.rollback(&before).unwrap();

    let namesake = world.create_entity("Player").unwrap().id();
    assert_says(
        &world.reload(&mut level, &scene).unwrap_err(),
        "a rollback has undone",
    );
    world.unload(&level);
    assert_eq!(world.entities(), [namesake]);

    world.rollback(&after).unwrap();
    world.unload(&level);
    assert_eq!(world.entities(), []);
}

#[test]
fn prefabs_are_rolled_back() {
    let mut world = World::new();
    let empty = world.snapshot().unwrap();
    let mut level = world.instantiate(&with_prefab(1)).unwrap();
    let first = world.snapshot().unwrap();
    world.reload(&mut level, &with_prefab(2)).unwrap();

    world.rollback(&empty).unwrap();
    assert!(world.spawn_prefab("Wave").is_err());
    world.rollback(&first).unwrap();
    let wave = world.spawn_prefab("Wave").unwrap();
    assert_eq!(world.get::<HealthComponent>(wave).unwrap().max, 1);
}

#[test]
fn a_system_is_rolled_back_if_a_scene_started_it_and_the_program_did_not() {
    let mut world = World::new();
    let before = world.snapshot().unwrap();
    world.instantiate(&parse(&player(r#""Tide": {}"#))).unwrap();
    let after = world.snapshot().unwrap();

    world.rollback(&before).unwrap();
    assert!(!world.has_system::<TideSystem>());
    world.rollback(&after).unwrap();
    assert!(world.has_system::<TideSystem>());

    world.add_system(TideSystem);
    world.rollback(&before).unwrap();
    assert!(world.has_system::<TideSystem>());
}
