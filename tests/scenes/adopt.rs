//! Binding a level to a restored game.

use ecs_scene::prelude::*;

use crate::support::*;

const OLD: &str = r#"{ "name": "Keep", "revision": 1, "entities": {
    "Player": { "components": { "Health": { "max": 50 } } },
    "Orc": { "components": { "Health": {} } },
    "Crate": {},
    "Camera": { "components": { "Follow": { "target": "Orc" }, "Squad": { "ranks": { "Orc": 1 } } } }
} }"#;

fn played(prefix: &str) -> World {
    let mut world = World::new();
    let loader = SceneLoader::new().prefix(prefix);
    let level = loader.instantiate(&parse(OLD), &mut world).unwrap();
    world
        .get_mut::<HealthComponent>(level.entities()[0])
        .unwrap()
        .current = 13;
    world.remove_entity(level.entities()[1]);
    world
}

#[test]
fn a_restored_game_takes_a_newer_level_and_keeps_its_progress() {
    let new = OLD.replace("50", "80").replace("Crate", "Barrel");
    let new = new.replace(r#""target": "Orc""#, r#""target": "Player""#);
    let new = parse(&new.replace(r#""revision": 1"#, r#""revision": 2"#));
    for prefix in ["", "a/"] {
        let mut used = played(prefix);
        used.restore_scene(&parse(&used.to_json().unwrap()))
            .unwrap();
        for mut world in [copy_of(&used), used, played(prefix)] {
            let before = world.to_json().unwrap();
            let loader = SceneLoader::new().strict(true).prefix(prefix);
            let mut level = loader.adopt(&parse(OLD), &world).unwrap();
            assert_eq!(world.to_json().unwrap(), before);
            world.reload(&mut level, &new).unwrap();
            assert!(level.warnings().is_empty());

            let name = |key: &str| format!("{prefix}{key}");
            let health = get::<HealthComponent>(&world, &name("Player"));
            assert_eq!((health.current, health.max), (13, 80));
            let target = get::<FollowComponent>(&world, &name("Camera")).target;
            assert_eq!(target, world.find(&name("Player")));
            let found = ["Orc", "Crate", "Barrel"].map(|key| world.find(&name(key)).is_some());
            assert_eq!(found, [false, false, true]);
            assert_eq!(saved(&world)["revision"], 2);
            world.unload(&level);
            assert_eq!(saved(&world), saved(&World::new()));
        }
    }
}

#[test]
fn unloading_an_adopted_scene_leaves_the_other_scenes_metadata() {
    let hud = r#"{ "name": "Hud", "scale": 2, "entities": { "Bar": {} } }"#;
    let mut both = played("");
    both.instantiate(&parse(hud)).unwrap();
    let adopt = |text, world: &World| SceneLoader::new().adopt(&parse(text), world).unwrap();

    let mut world = copy_of(&both);
    let (_, level) = (adopt(hud, &world), adopt(OLD, &world));
    world.unload(&level);
    assert_eq!(saved(&world), saved(&load(hud).0));

    let mut world = copy_of(&both);
    world.unload(&adopt(hud, &world));
    assert_eq!(saved(&world), saved(&played("")));
}

#[test]
fn a_scene_with_mistakes_is_not_adopted() {
    let broken = parse(&OLD.replace("50", "true").replace("Crate", "Orc"));
    let error = SceneLoader::new().adopt(&broken, &played("")).unwrap_err();
    let paths = Vec::from_iter(error.diagnostics().iter().map(Diagnostic::path));
    assert_eq!(paths, ["Player.Health.max", "Orc"]);
}

#[test]
fn adopting_a_scene_that_is_not_there_earns_a_warning() {
    let world = played("a/");
    let level = SceneLoader::new().adopt(&parse(OLD), &world).unwrap();
    assert_says(&level.warnings()[0], "none of this scene's entities");
    assert!(
        level
            .entities()
            .iter()
            .all(|&entity| !world.is_alive(entity))
    );
}
