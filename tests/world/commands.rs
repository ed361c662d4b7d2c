//! `Commands` does what a callback's context does.

use ecs_scene::prelude::*;

use crate::support::*;

/// A world with free slots, and a named entity.
fn used_world() -> (World, Log) {
    let (mut world, log) = logged_world();
    world.create_entity("Boss").unwrap().add(axe(0));
    for entity in world.spawn_batch([(), ()]) {
        world.remove_entity(entity);
    }
    trace(&mut world, "*");
    log.take();
    (world, log)
}

macro_rules! every_verb {
    ($verbs:expr, $boss:expr) => {{
        let named = || EntityBuilder::named("Boss").add(bow(9));
        let mut handles: Vec<_> = (1..5).map(|id| $verbs.spawn(axe(id))).collect();
        $verbs.remove_entity($boss);
        let heir = $verbs.add_entity(named()).unwrap();
        $verbs.remove_entity(heir);
        handles.extend([heir, $verbs.add_entity(named()).unwrap()]);
        $verbs.add(handles[0], bow(1));
        $verbs.remove::<AxeComponent>(handles[0]);
        $verbs.tag(handles[1], "red");
        $verbs.set_parent(handles[1], handles[0]);
        $verbs.set_active(handles[2], false);
        $verbs.set_enabled::<AxeComponent>(handles[3], false);
        $verbs.add($boss, DeadTag);
        $verbs.emit(Ping(1));
        $verbs.pause();
        assert!($verbs.add_entity(named()).is_err());
        handles
    }};
}

#[test]
fn commands_give_the_handles_events_and_world_that_a_context_gives() {
    let (mut by_context, expected) = used_world();
    let boss = by_context.find("Boss").unwrap();
    let mut handles = Vec::new();
    by_context.each::<Entity>(|_, ctx| handles = every_verb!(ctx, boss));

    let (mut world, log) = used_world();
    let given = world.run(|mut commands: Commands| every_verb!(commands, boss));
    assert_eq!(given.unwrap(), handles);
    assert_eq!(log.take(), expected.take());
    assert_eq!(world.entities(), by_context.entities());
    assert_eq!(world.find("Boss"), Some(handles[5]));
    assert_eq!(world.to_json().unwrap(), by_context.to_json().unwrap());
    assert!(world.is_paused());
}

#[test]
fn a_panic_drops_the_commands_and_frees_their_handles_and_names() {
    let (mut world, log) = used_world();
    let boss = world.find("Boss").unwrap();
    let mut promised = Entity::NONE;
    let fail = |mut commands: Commands| {
        assert!(commands.add_entity(EntityBuilder::named("Boss")).is_err());
        promised = commands.add_entity(EntityBuilder::named("Heir")).unwrap();
        commands.remove_entity(boss);
        panic!("midway");
    };
    assert_eq!(panic_message(|| world.run(fail)), "midway");
    assert_eq!(log.take(), NOTHING);
    assert!(world.create_entity("Boss").is_err());
    assert_ne!(world.create_entity("Heir").unwrap().id(), promised);
    assert!(world.is_alive(boss) && !world.is_alive(promised));
}

#[test]
fn two_commands_clash() {
    let message = panic_message(|| World::new().run(|_: Commands, _: Commands| {}));
    assert_mentions(message, &["parameter 1", "parameter 2", "take one"]);
}
