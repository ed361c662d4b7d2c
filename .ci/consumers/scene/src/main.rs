//! A program whose only dependency is `ecs-scene`. It uses all four macros.

#![deny(warnings)]
#![forbid(unsafe_code)]

#[cfg(target_family = "wasm")]
mod wasm;

use ecs_scene::prelude::*;

// Included as text, so that it sees this prelude and imports nothing of its own.
include!("../../game.rs");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let scene = r#"{"entities": {"Player": {"components": {
        "Health": {"hp": 30, "weakness": {"fire": {"heat": 3}}},
        "Particle": {}
    }}}}"#;
    world.instantiate(&Scene::parse(scene)?)?;
    let player = world.find("Player").ok_or("no player")?;
    play(&mut world, player)?;
    assert!(world.to_json()?.contains(r#""current": 25"#));
    #[cfg(target_family = "wasm")]
    wasm::check(&mut world)?;
    println!("ecs-scene works as an only dependency");
    Ok(())
}
