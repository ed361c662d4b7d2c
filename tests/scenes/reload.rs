//! Applying an edited scene to its running instance.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

const LEVEL: &str = r#"{ "fog": 1, "entities": {
    "Player": { "tags": ["a", "b"], "layer": 1, "components": {
        "Health": { "max": 50 }, "Position": { "x": 1 }, "Probe": {}, "Odd": 1 } },
    "Camera": { "components": { "Follow": { "target": "Player" } } },
    "Crate": { "components": { "Probe": { "level": 2 } } }
} }"#;

#[track_caller]
fn edited(changes: &[(&str, &str)]) -> Scene {
    parse(&changes.iter().fold(LEVEL.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no {old}");
        text.replace(old, new)
    }))
}

#[test]
fn only_what_the_edit_changed_changes() {
    let (mut world, mut level) = load(LEVEL);
    let (player, camera) = (level.entities()[0], level.entities()[1]);
    let health = world.get_mut::<HealthComponent>(player).unwrap();
    (health.current, health.flash) = (13, 0.5);
    world.add(player, NoteComponent::default()).unwrap();
    world.tag(player, "earned");
    let bullet = world.spawn(PositionComponent::default());
    let log = Log::of(&mut world, "entity.component.*");

    let scene = edited(&[
        ("50", "80"),
        (r#""Position": { "x": 1 },"#, ""),
        ("Crate", "Barrel"),
    ]);
    world.reload(&mut level, &scene).unwrap();

    let health = HealthComponent {
        current: 13,
        max: 80,
        flash: 0.5,
    };
    assert_eq!(world.get::<HealthComponent>(player), Some(&health));
    assert!(!world.has::<PositionComponent>(player));
    assert!(world.has::<NoteComponent>(player) && world.has_tag(player, "earned"));
    assert_eq!(
        get::<FollowComponent>(&world, "Camera").target,
        Some(player)
    );
    assert_eq!(
        level.entities(),
        [player, camera, world.find("Barrel").unwrap()]
    );
    assert!(world.is_alive(bullet) && world.find("Crate").is_none());
    let mut hooks = log.take();
    hooks.retain(|line| !line.starts_with("entity."));
    assert_eq!(hooks, ["detach Crate Unloaded", "attach Barrel Loaded"]);
}

#[test]
fn an_edited_component_has_its_hooks_run_again() {
    let (mut world, mut level) = load(LEVEL);
    let log = Log::of(&mut world, "none");
    world
        .reload(&mut level, &edited(&[(r#""level": 2"#, r#""level": 3"#)]))
        .unwrap();
    assert_eq!(get::<ProbeComponent>(&world, "Crate").level, 3);
    assert_eq!(log.take(), ["detach Crate Replaced", "attach Crate Loaded"]);
}

#[test]
fn another_spelling_of_the_same_scene_changes_nothing() {
    let (mut world, mut level) = load(LEVEL);
    world
        .get_mut::<HealthComponent>(level.entities()[0])
        .unwrap()
        .max = 1;
    let (before, log) = (world.to_json().unwrap(), Log::of(&mut world, "*"));
    let health = r#""healthComponent": { "current": 100, /* full */ "MAX": 5e1 }"#;
    let scene = edited(&[(r#""Health": { "max": 50 }"#, health)]);
    world.reload(&mut level, &scene).unwrap();
    assert_eq!(world.to_json().unwrap(), before);
    assert_eq!(log.take(), ["sceneloader.loaded"]);
}

#[test]
fn in_an_untouched_world_a_reload_equals_a_fresh_load() {
    let (mut world, mut level) = load(LEVEL);
    for scene in [
        edited(&[
            (r#""b"]"#, r#""c"], "active": false"#),
            (r#""fog": 1"#, r#""rain": 2"#),
        ]),
        edited(&[
            (r#""layer": 1"#, r#""layer": 2"#),
            (r#""Odd": 1"#, r#""Odd": [2]"#),
        ]),
        edited(&[
            (r#""layer": 1,"#, ""),
            (r#""Odd": 1"#, r#""Note": { "text": "new" }"#),
        ]),
        edited(&[(r#""max": 50"#, r#""_enabled": false, "mana": 3"#)]),
        edited(&[
            ("Crate", "Box"),
            (r#""target": "Player""#, r#""target": "Box""#),
        ]),
        parse(LEVEL),
    ] {
        world.reload(&mut level, &scene).unwrap();
        let mut fresh = World::new();
        let warnings = fresh.instantiate(&scene).unwrap().warnings().len();
        assert_eq!(saved(&world), saved(&fresh));
        assert_eq!(level.warnings().len(), warnings);
    }
}

#[test]
fn a_broken_edit_changes_nothing_and_the_next_one_works() {
    let (mut world, mut level) = load(LEVEL);
    let (before, log) = (world.to_json().unwrap(), Log::of(&mut world, "*"));
    for broken in [
        edited(&[("50", "80"), (r#""level": 2"#, r#""level": 256"#)]),
        edited(&[("Crate", "Camera")]),
        edited(&[("Crate", "New"), (r#""x": 1"#, r#""x": []"#)]),
    ] {
        assert!(world.reload(&mut level, &broken).is_err());
        assert_eq!(log.take(), ["sceneloader.error"]);
        assert_eq!(world.to_json().unwrap(), before);
    }
    world.reload(&mut level, &edited(&[("50", "80")])).unwrap();
    assert_eq!(get::<HealthComponent>(&world, "Player").max, 80);
}

#[test]
fn deleting_an_entity_that_is_still_referred_to_is_a_broken_edit() {
    for prefix in ["", "a/"] {
        let mut world = World::new();
        let loader = SceneLoader::new().prefix(prefix);
        let mut level = loader.instantiate(&parse(LEVEL), &mut world).unwrap();
        let error = world.reload(&mut level, &edited(&[(r#""Player":"#, r#""Hero":"#)]));
        let error = error.unwrap_err();
        let errors = error.diagnostics().iter().filter(|it| it.is_error());
        assert_eq!(
            errors.map(Diagnostic::path).collect::<Vec<_>>(),
            ["Camera.Follow.target"]
        );
        assert!(world.is_alive(level.entities()[0]));
    }
}

#[test]
fn an_entity_that_the_game_destroyed_stays_dead_and_its_namesake_is_left_alone() {
    let (mut world, mut level) = load(LEVEL);
    world.remove_entity(level.entities()[0]);
    let namesake = world.create_entity("Player").unwrap().id();
    world.reload(&mut level, &edited(&[("50", "80")])).unwrap();
    assert!(!world.has::<HealthComponent>(namesake));
    assert_eq!(world.len(), 3);
}

#[test]
fn the_prefix_and_strictness_of_the_first_load_still_hold() {
    let mut world = World::new();
    let loader = SceneLoader::new().strict(true).prefix("a/");
    let mut level = loader.instantiate(&parse(&player("")), &mut world).unwrap();
    assert!(
        world
            .reload(&mut level, &parse(&player(r#""Odd": 1"#)))
            .is_err()
    );
    let scene =
        entities(r#""Player": {}, "B": { "components": { "Follow": { "target": "Player" } } }"#);
    world.reload(&mut level, &parse(&scene)).unwrap();
    assert_eq!(
        saved(&world)["entities"]["a/B"]["components"]["Follow"],
        json!({ "target": "a/Player" })
    );
    world.unload(&level);
    assert!(world.is_empty());
}

#[test]
fn a_rebound_instance_reloads_into_a_restored_game() {
    let (mut world, mut level) = load(LEVEL);
    world
        .get_mut::<HealthComponent>(level.entities()[0])
        .unwrap()
        .current = 13;
    world
        .restore_scene(&parse(&world.to_json().unwrap()))
        .unwrap();
    level.rebind(&world);
    world.reload(&mut level, &edited(&[("50", "80")])).unwrap();
    let health = get::<HealthComponent>(&world, "Player");
    assert_eq!((health.current, health.max), (13, 80));
}

#[test]
fn an_edit_inside_a_variant_that_the_game_has_left_is_dropped() {
    #[derive(Component, Debug, PartialEq)]
    enum ErrandComponent {
        Fetch { trips: u8 },
        Rest { hours: u8 },
    }

    let fetching = |trips: u8| {
        player(&format!(
            r#""Errand": {{ "fetch": {{ "trips": {trips} }} }}"#
        ))
    };
    let (mut world, mut level) = load(&fetching(1));
    let (entity, resting) = (level.entities()[0], || ErrandComponent::Rest { hours: 8 });
    world.add(entity, resting()).unwrap();
    world.reload(&mut level, &parse(&fetching(2))).unwrap();
    assert_eq!(get::<ErrandComponent>(&world, "Player"), &resting());
}
