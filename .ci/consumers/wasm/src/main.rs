//! A program for `wasm32-unknown-unknown`, which has no clock, thread or file system.

#![deny(warnings)]
#![forbid(unsafe_code)]

use std::io::ErrorKind;
use std::time::Duration;

use ecs_scene::prelude::*;
use ecs_scene::{AutosaveSystem, SceneSchema};

include!("../../game.rs");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let scene = r#"{"entities": {"Player": {"components": {
        "Health": {"hp": 30, "weakness": {"fire": {"heat": 3}}},
        "Particle": {}
    }}}}"#;
    let mut level = SceneLoader::new()
        .strict(true)
        .instantiate(&Scene::parse(scene)?, &mut world)?;
    let player = world.find("Player").ok_or("no player")?;
    play(&mut world, player)?;
    world.reload(&mut level, &Scene::parse(scene)?)?;

    let save = world.to_json()?;
    assert!(save.contains(r#""current": 25"#));
    world.restore_scene(&Scene::parse(&save)?)?;
    assert_eq!(world.to_json()?, save);
    assert!(SceneSchema::new().to_json().contains("Health"));
    assert!(
        Scene::parse("{")
            .unwrap_err()
            .to_string()
            .contains("<text>:1:")
    );

    let slots = SaveSlots::new("saves");
    for error in [
        world.save("save.json").err(),
        world.load_scene("level.json").err(),
        slots.save(&mut world, "One").err(),
        slots.load(&mut world, "One").err(),
        slots.delete(&mut world, "One").err(),
        slots.list().err(),
    ] {
        assert_eq!(
            error.map(|it| it.kind()),
            Some(SceneErrorKind::Io(ErrorKind::Unsupported))
        );
    }
    world.add_system(AutosaveSystem::new(slots, Duration::ZERO));
    world.update(1.0);
    Ok(())
}
