//! A small game with no window, whose level is a JSON scene.
//!
//! ```text
//! cargo run --example arcade                       play level.json, save, restore and compare
//! cargo run --example arcade -- run FILE --trace   play any scene and list its events
//! cargo run --example arcade -- --help             the other commands
//! ```
//!
//! Each module holds a few components and the system that a scene starts by using them. Nothing
//! registers them: the derives are enough for `"Health"` in a file to build a `HealthComponent`.

mod camera;
mod health;
mod movement;
mod report;
mod scenery;

use std::error::Error;
use std::process::ExitCode;

use ecs_scene::Cli;
use ecs_scene::prelude::*;

use movement::Keys;

const TICKS_PER_SECOND: u32 = 60;

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 {
        return Cli::new().report(report::describe).run();
    }
    match demo() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn demo() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    let level = world.instantiate(&Scene::parse(include_str!("level.json"))?)?;
    println!("Loaded {} entities.", level.entities().len());
    print!("{}", report::describe(&world));

    println!("\nThe player holds the right arrow for three seconds.");
    let narration = report::narrate(&mut world);
    world.insert_resource(Keys { x: 1.0, z: 0.0 });
    play(&mut world, 3);
    world.insert_resource(Keys::default());
    world.off(narration);
    print!("\n{}", report::describe(&world));

    let save = std::env::temp_dir().join(format!("arcade-{}.json", std::process::id()));
    world.save(&save)?;
    let mut restored = World::new();
    let outcome = restored.restore(&save);
    std::fs::remove_file(&save)?;
    outcome?;
    println!(
        "\nSaved {} entities and restored them into a new world.",
        restored.len()
    );

    agree(&world, &restored)?;
    play(&mut world, 1);
    play(&mut restored, 1);
    agree(&world, &restored)?;
    println!("The two worlds agree byte for byte, and still do a second later.");
    Ok(())
}

fn play(world: &mut World, seconds: u32) {
    for _ in 0..seconds * TICKS_PER_SECOND {
        world.update(1.0 / TICKS_PER_SECOND as f32);
    }
}

fn agree(original: &World, restored: &World) -> Result<(), Box<dyn Error>> {
    if original.to_json()? != restored.to_json()? {
        return Err("the restored world differs from the original".into());
    }
    Ok(())
}
