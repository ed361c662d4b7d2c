//! The same game with no browser: `web TICKS [PLOT...]` builds on the plots, plays, and prints the
//! checksum.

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
    println!("{}", app.fingerprint()?);
    Ok(())
}
