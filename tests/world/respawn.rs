//! The name of an entity that is on its way out passes to the next.

use ecs_scene::prelude::*;

use crate::support::*;

fn respawn(ctx: &mut WorldContext, x: f32) -> Result<Entity, WorldError> {
    ctx.add_entity(EntityBuilder::named("Hero").add(at(x)))
}

fn hero_x(world: &World) -> f32 {
    let hero = world.find("Hero").unwrap();
    assert_eq!((world.name(hero), world.len()), (Some("Hero"), 1));
    world.get::<PositionComponent>(hero).unwrap().x
}

#[test]
fn on_detach_adds_an_entity_under_its_owner_s_name() {
    let mut world = World::new();
    let script = on_detach(|ctx| {
        respawn(ctx, 1.0).unwrap();
        assert_eq!(ctx.find("Hero"), Some(ctx.owner()));
        assert!(matches!(
            respawn(ctx, 2.0),
            Err(WorldError::NameTaken { .. })
        ));
    });
    let hero = world.create_entity("Hero").unwrap().add(script).id();
    world.remove_entity(hero);
    assert_eq!(hero_x(&world), 1.0);
}

#[test]
fn a_listener_respawns_the_entity_that_it_hears_die() {
    let mut world = World::new();
    let hero = world.create_entity("Hero").unwrap().id();
    world.once(|_: &EntityDestroyed, ctx| _ = respawn(ctx, 1.0).unwrap());
    world.remove_entity(hero);
    assert_eq!(hero_x(&world), 1.0);
}

#[test]
fn a_name_is_free_once_the_removal_of_its_owner_is_queued() {
    let mut world = World::new();
    let hero = world.create_entity("Hero").unwrap().id();
    world.on(move |_: &Ping, ctx| {
        assert!(respawn(ctx, 0.0).is_err());
        ctx.remove_entity(hero);
        let second = respawn(ctx, 1.0).unwrap();
        ctx.remove_entity(second);
        respawn(ctx, 2.0).unwrap();
    });
    world.emit(Ping(0));
    assert_eq!(hero_x(&world), 2.0);
}

#[test]
fn the_owner_keeps_its_name_if_a_panic_drops_its_removal() {
    let mut world = World::new();
    let hero = world.create_entity("Hero").unwrap().add(at(7.0)).id();
    world.once(move |_: &Ping, ctx| {
        ctx.remove_entity(hero);
        respawn(ctx, 1.0).unwrap();
        panic!("boom");
    });
    panic_message(|| world.emit(Ping(0)));
    assert_eq!(hero_x(&world), 7.0);
    assert!(world.create_entity("Hero").is_err());
    world.remove_entity(hero);
    assert!(world.create_entity("Hero").is_ok());
}

#[test]
fn a_respawn_during_a_clear_is_dropped_and_frees_the_name() {
    let mut world = World::new();
    let script = on_detach(|ctx| _ = respawn(ctx, 1.0).unwrap());
    world.create_entity("Hero").unwrap().add(script);
    world.clear();
    assert!(world.is_empty() && world.create_entity("Hero").is_ok());
}
