//! The tower defence in co-op, over renet. The server plays the game, and its clients send orders.
//!
//! ```text
//! cargo run --bin coop -- server --bind 127.0.0.1:5000 --crowd 100000
//! cargo run --bin coop -- client 127.0.0.1:5000 Ford:Archer
//! cargo run --bin coop -- client 127.0.0.1:5000 Mill:Twins
//! ```
//!
//! The game starts with one player, and stops in mid-wave until a second has joined. `--crowd` adds
//! that many spectators just before. At the end, every process prints the same digest.
//!
//! There is no log-in, and anyone can read the packets. A real game hands out netcode's connect tokens.

mod client;
#[path = "../../../../towers/game/mod.rs"]
mod game;
mod protocol;
mod server;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: coop server [--bind ADDRESS] [--crowd COUNT]
       coop client ADDRESS [PLOT:TOWER]...";

fn main() -> ExitCode {
    let args = Vec::from_iter(std::env::args().skip(1));
    match run(&Vec::from_iter(args.iter().map(String::as_str))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str]) -> Result {
    match args {
        ["server", options @ ..] => {
            let (mut address, mut crowd) = ("127.0.0.1:0", 0);
            for option in options.chunks(2) {
                match option {
                    ["--bind", value] => address = value,
                    ["--crowd", value] => crowd = value.parse()?,
                    _ => return Err(USAGE.into()),
                }
            }
            server::run(address.parse()?, crowd)
        }
        ["client", address, orders @ ..] => {
            let orders: Option<Vec<_>> = orders.iter().map(|it| it.split_once(':')).collect();
            client::run(address.parse()?, &orders.ok_or(USAGE)?)
        }
        _ => Err(USAGE.into()),
    }
}
