//! A tower defence with no window, whose enemies, towers and waves are prefabs.
//!
//! ```text
//! cargo run --example towers        play, save in mid-wave, restore, roll back, and play again with a mod
//! cargo run --example towers --features inspect -- run examples/towers/level.json --inspect
//! cargo run --example towers --features inspect -- edit examples/towers/level.json
//! cargo run --example towers -- --help
//! ```

mod game;
mod health_bars;

use std::error::Error;
use std::process::ExitCode;

use ecs_scene::Cli;
use ecs_scene::prelude::*;

use game::Phase;
use game::towers::build;
use health_bars::HealthBars;

/// Fourteen seconds in, when half of the second wave has set out.
const SAVE_AT: u32 = 14 * 60;

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 {
        let report = |world: &World| game::describe(world) + "\n";
        let skip_menu = |world: &mut World| {
            game::set_up(world);
            world.set_state(Phase::Playing);
        };
        return Cli::new().setup(skip_menu).report(report).run();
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
    let mut world = game::menu();
    build(&mut world, "Ford", "Twins")?;
    (0..SAVE_AT).for_each(|_| world.update(game::STEP));
    println!("In the menu:       {}", game::describe(&world));
    let menu = world.snapshot()?;
    world.set_state(Phase::Playing);
    for _ in 0..SAVE_AT {
        world.update(game::STEP);
    }
    let save = world.to_json()?;
    println!("Saved in mid-wave: {}", game::describe(&world));

    let mut bars = HealthBars::new(&mut world);
    while !game::is_over(&world) {
        world.update(game::STEP);
        bars.redraw(&mut world);
    }
    println!("The game ends:     {}", game::describe(&world));

    let mut restored = game::new_world();
    restored.restore_scene(&Scene::parse(&save)?)?;
    println!("\nRestored:          {}", game::describe(&restored));
    while !game::is_over(&restored) {
        restored.update(game::STEP);
    }
    println!("The game ends:     {}", game::describe(&restored));

    if game::score(&restored) != game::score(&world) {
        return Err("the restored game ends on another score".into());
    }
    println!("\nBoth end on the same score.");

    world.rollback(&menu)?;
    println!(
        "Rolled back to:    {:?}",
        world.resource::<Phase>().ok_or("the game has no phase")?
    );

    world.instantiate(&Scene::parse(include_str!("mods/armoured.json"))?)?;
    world.set_state(Phase::Playing);
    while !game::is_over(&world) {
        world.update(game::STEP);
    }
    println!("With the mod:      {}", game::describe(&world));
    Ok(())
}
