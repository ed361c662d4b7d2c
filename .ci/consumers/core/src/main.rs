//! A program whose only dependency is `ecs-core`. It uses all four macros.

#![deny(warnings)]
#![forbid(unsafe_code)]

use ecs_core::prelude::*;

// Included as text, so that it sees this prelude and imports nothing of its own.
include!("../../game.rs");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.add_system(ParticleSystem);
    let player = world
        .create_entity("Player")?
        .add(ParticleComponent::default())
        .id();
    world.add_named(
        player,
        "Health",
        r#"{"hp": 30, "weakness": {"fire": {"heat": 3}}}"#,
    )?;
    play(&mut world, player)?;
    println!("ecs-core works as an only dependency");
    Ok(())
}
