//! The order of hooks and events in a load, a restore and an unload.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Default)]
struct SpinComponent;

#[derive(Default)]
pub struct SpinSystem;

#[system]
impl System for SpinSystem {}

#[test]
fn a_load_announces_the_scene_then_its_systems_then_each_entity() {
    let mut world = World::new();
    let log = Log::of(&mut world, "*");
    let scene = entities(
        r#""B": { "tags": ["t"], "components": { "Spin": {}, "Probe": {} } },
           "A": { "components": { "Probe": {} } }"#,
    );
    world.instantiate(&parse(&scene)).unwrap();
    assert_eq!(
        log.take(),
        [
            "sceneloader.loaded",
            "world.system.added",
            "sceneloader.system.created",
            "world.entity.created",
            "entity.tag.added",
            "entity.component.added",
            "sceneloader.component.loaded",
            "attach B Loaded",
            "entity.component.added",
            "sceneloader.component.loaded",
            "sceneloader.entity.created",
            "world.entity.created",
            "attach A Loaded",
            "entity.component.added",
            "sceneloader.component.loaded",
            "sceneloader.entity.created",
        ]
    );
}

#[test]
fn a_scene_starts_a_system_once() {
    let mut world = World::new();
    let log = Log::of(&mut world, "sceneloader.system.*");
    let scene = parse(&player(r#""spin": {}"#));
    for prefix in ["a/", "b/"] {
        let loader = SceneLoader::new().prefix(prefix);
        loader.instantiate(&scene, &mut world).unwrap();
    }
    assert!(world.has_system::<SpinSystem>());
    assert_eq!(log.take(), ["sceneloader.system.created"]);
}

#[test]
fn hooks_can_tell_a_load_a_restore_and_an_unload_apart() {
    let mut world = World::new();
    let log = Log::of(&mut world, "none");
    let scene = parse(&player(r#""Probe": {}"#));
    world.instantiate(&scene).unwrap();
    let restored = world.restore_scene(&scene).unwrap();
    world.unload(&restored);
    assert_eq!(
        log.take(),
        [
            "attach Player Loaded",
            "detach Player Cleared",
            "attach Player Restored",
            "detach Player Unloaded",
        ]
    );
}

#[test]
fn the_error_event_carries_the_message() {
    let (mut world, log) = (World::new(), Log::default());
    let heard = log.clone();
    world.on(move |event: &SceneLoaderEvents, _| {
        if let SceneLoaderEvents::Error { message, .. } = event {
            heard.push(message.clone());
        }
    });
    let error = world
        .instantiate(&parse(&player(r#""Door": {}"#)))
        .unwrap_err();
    assert_eq!(log.take(), [format!("{error:#}")]);
}

#[derive(Component, Default)]
struct SpawnerComponent;

impl Lifecycle for SpawnerComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if ctx.cause() != Cause::Restored {
            ctx.spawn(ProbeComponent::default());
        }
    }
}

#[test]
fn work_that_hooks_queue_runs_after_the_last_hook_of_the_scene() {
    let mut world = World::new();
    let log = Log::of(&mut world, "none");
    let scene = entities(
        r#""A": { "components": { "Spawner": {} } }, "B": { "components": { "Probe": {} } }"#,
    );
    world.instantiate(&parse(&scene)).unwrap();
    assert_eq!(log.take(), ["attach B Loaded", "attach ? Added"]);
    assert_eq!(copy_of(&world).len(), 3);
}
