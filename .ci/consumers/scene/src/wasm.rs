//! `wasm32-unknown-unknown` has no clock, thread or file system, and nothing may panic for that.

use std::io::ErrorKind;
use std::time::Duration;

use ecs_scene::prelude::*;
use ecs_scene::{AutosaveSystem, SceneSchema};

pub fn check(world: &mut World) -> Result<(), SceneError> {
    let empty = Scene::parse(r#"{"entities": {}}"#)?;
    let mut level = world.instantiate(&empty)?;
    world.reload(&mut level, &empty)?;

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
        slots.save(world, "One").err(),
        slots.load(world, "One").err(),
        slots.delete(world, "One").err(),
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
