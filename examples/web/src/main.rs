//! The same game with no browser: `web TICKS [PLOT...]` builds on the plots, plays, and prints the
//! checksum. If the variable `SAVE` names a file, the game is saved there, for the page to open.

use std::error::Error;

use towers::{App, game};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let ticks: u32 = arguments
        .next()
        .ok_or("usage: web TICKS [PLOT...]")?
        .parse()?;
    let mut app = App::default();
    for plot in arguments {
        app.build(&plot)?;
    }
    for _ in 0..ticks {
        app.world.update(game::STEP);
    }
    if let Some(path) = std::env::var_os("SAVE") {
        ecs_scene::SceneExt::save_binary(&app.world, path)?;
    }
    println!("{}", app.fingerprint()?);
    Ok(())
}
