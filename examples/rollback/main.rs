//! Rollback netcode: two players build towers in one game, over a slow network.
//!
//! ```text
//! cargo run --example rollback                 both peers end on one checksum
//! cargo run --example rollback -- --desync     one peer has a bug; find its tick and its field
//! ```

#[path = "../towers/game/mod.rs"]
mod game;
mod network;
mod peer;

use std::process::ExitCode;

use ecs_scene::prelude::*;

use network::Network;
use peer::{Input, Peer};

const NAMES: [&str; 2] = ["Red", "Blue"];

/// What the players do, and on which tick. At first both want one plot, and until Red's input
/// arrives, Blue believes that it has it.
const CLICKS: [&[(usize, Input)]; 2] = [
    &[
        (60, Some(("Ford", "Archer"))),
        (1100, Some(("Mill", "Twins"))),
    ],
    &[
        (61, Some(("Ford", "Twins"))),
        (400, Some(("Hill", "Archer"))),
        (1500, Some(("Gate", "Cannon"))),
    ],
];

/// Fifty seconds, which is long enough for the game to end.
const TICKS: usize = 3000;

fn main() -> Result<ExitCode, WorldError> {
    let desync = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => false,
        [flag] if flag == "--desync" => true,
        _ => {
            eprintln!("usage: rollback [--desync]");
            return Ok(ExitCode::from(2));
        }
    };
    let mut peers = [Peer::new()?, Peer::new()?];
    if desync {
        peers[1].bug = Some(misjudge_the_range);
    }

    let mut network = Network::default();
    let mut now = 0;
    while now < TICKS || !network.is_empty() {
        for (player, peer) in peers.iter_mut().enumerate() {
            for (tick, input) in network.receive(player, now) {
                peer.learn(tick, 1 - player, input);
            }
            if now < TICKS {
                let click = CLICKS[player].iter().find(|(tick, _)| *tick == now);
                let input = click.and_then(|&(_, input)| input);
                peer.learn(now, player, input);
                network.send(1 - player, now, input);
            }
            peer.play_until(TICKS.min(now + 1))?;
        }
        if !agree(&mut peers) {
            return Ok(ExitCode::FAILURE);
        }
        now += 1;
    }

    let outcome = if game::is_over(&peers[0].world) {
        "is over"
    } else {
        "goes on"
    };
    println!("After {TICKS} ticks the game {outcome}.");
    println!("{} inputs came out of order.", network.reordered);
    for (name, peer) in NAMES.iter().zip(&peers) {
        println!(
            "{name} rolled back {} times and replayed {} ticks: {}; checksum {:016x}",
            peer.rollbacks,
            peer.replayed,
            game::describe(&peer.world),
            peer.world.checksum()?,
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// Compares the states that no late input can change any more. Over a real network the peers
/// would exchange checksums, and a save only when those differ.
fn agree([red, blue]: &mut [Peer; 2]) -> bool {
    while red.has_settled_state() && blue.has_settled_state() {
        let (red, blue) = (red.take_oldest_state(), blue.take_oldest_state());
        if red.checksum != blue.checksum {
            println!("Desync at tick {}, Red -> Blue:", red.tick);
            for difference in red.snapshot.diff(&blue.snapshot) {
                println!("  {difference}");
            }
            return false;
        }
    }
    true
}

fn misjudge_the_range(world: &mut World, tick: usize) {
    if tick == 700
        && let Some(gun) = world.find("Watchtower/Gun")
        && let Some(gun) = world.get_mut::<game::towers::GunComponent>(gun)
    {
        gun.range += 0.001;
    }
}
