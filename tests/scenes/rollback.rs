//! The loaded scenes are state of the world, so a rollback puts them back.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Clone, Default)]
struct TideComponent;

#[derive(Default)]
struct TideSystem;

#[derive(Resource, Clone, Default)]
struct GaugeResource(u32);

#[derive(Event)]
struct WaveBroke;

fn record(gauge: Option<&mut GaugeResource>, digit: u32) {
    let gauge = gauge.unwrap();
    gauge.0 = gauge.0 * 10 + digit;
}

#[system]
impl System for TideSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        assert!(ctx.resource::<GaugeResource>().is_some());
        ctx.create_entity("Moon").unwrap();
        ctx.listen(|_, _: &WaveBroke, ctx| record(ctx.resource_mut(), 1));
        ctx.on(|_: &WaveBroke, ctx| record(ctx.resource_mut(), 2));
    }

    fn on_update(&mut self, world: &mut World, _: f32) {
        record(world.resource_mut(), 4);
    }
}

fn shore() -> Scene {
    let entities = r#"{ "Sea": { "components": { "Tide": {} } } }"#;
    parse(&format!(
        r#"{{ "formatVersion": 2, "resources": {{ "Gauge": 0 }}, "entities": {entities} }}"#
    ))
}

/// The digits of the listeners and systems, in the order in which they run.
fn digits(world: &mut World) -> u32 {
    world.insert_resource(GaugeResource(0));
    world.emit(WaveBroke);
    world.update(0.0);
    world.resource::<GaugeResource>().unwrap().0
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
fn a_system_that_a_scene_started_goes_and_returns_to_its_place_with_its_listeners() {
    let mut world = World::new();
    let before = world.snapshot().unwrap();
    world.instantiate(&shore()).unwrap();
    world.on(|_: &WaveBroke, ctx| record(ctx.resource_mut(), 3));
    world.add_system_fn(|world, _| record(world.resource_mut(), 5));
    let (after, checksum) = (world.snapshot().unwrap(), world.checksum().unwrap());
    for _ in 0..2 {
        assert_eq!(digits(&mut world), 12345);
        world.rollback(&before).unwrap();
        assert_eq!(digits(&mut world), 35);
        world.rollback(&after).unwrap();
        assert_eq!(world.checksum().unwrap(), checksum);
    }
}

#[test]
fn a_system_can_undo_and_redo_a_load_in_the_middle_of_an_update() {
    let mut world = World::new();
    let before = world.snapshot().unwrap();
    world.instantiate(&shore()).unwrap();
    let mut snapshots = vec![before, world.snapshot().unwrap()];
    world.add_system_fn(move |world, _| {
        snapshots
            .drain(..)
            .for_each(|it| world.rollback(&it).unwrap())
    });
    world.update(0.0);
    assert_eq!(digits(&mut world), 124);
    assert_eq!(ecs_scene::reflect::systems(&mut world).len(), 2);
}

#[test]
fn a_system_that_the_program_has_taken_over_is_not_rolled_back() {
    let mut world = World::new();
    let before = world.snapshot().unwrap();
    world.instantiate(&shore()).unwrap();
    world.start_systems();
    world.rollback(&before).unwrap();
    assert!(world.has_system::<TideSystem>());
    assert_eq!(digits(&mut world), 124);
}
