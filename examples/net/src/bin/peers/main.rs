//! Rollback netcode on ggrs: two peers each run the tower defence, and exchange only their inputs.
//!
//! ```text
//! cargo run --bin peers -- host --bind 127.0.0.1:5000
//! cargo run --bin peers -- join 127.0.0.1:5000
//! ```
//!
//! Both end on one checksum. Give one of them `--desync` to plant a bug in it: both then name the
//! tick and the field in which they differ, and exit with 1.

#[path = "../../../../towers/game/mod.rs"]
mod game;
mod link;
mod simulation;

use std::net::{TcpListener, TcpStream};
use std::process::ExitCode;
use std::time::Duration;

use ecs_scene::prelude::*;
use ggrs::{DesyncDetection, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState};

use link::Link;
use simulation::{Config, Simulation};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: peers host [--bind ADDRESS] [--desync]
       peers join ADDRESS [--desync]";

/// Fifty seconds of play, which is long enough for the game to end.
const TICKS: usize = 3000;

fn main() -> ExitCode {
    let args = Vec::from_iter(std::env::args().skip(1));
    run(&Vec::from_iter(args.iter().map(String::as_str))).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run(args: &[&str]) -> Result<ExitCode> {
    let without_flag = args.strip_suffix(&["--desync"]);
    let (player, stream) = match *without_flag.unwrap_or(args) {
        ["host"] => (0, accept("127.0.0.1:0")?),
        ["host", "--bind", address] => (0, accept(address)?),
        ["join", address] => (1, TcpStream::connect(address)?),
        _ => return Err(USAGE.into()),
    };
    let (mut link, socket) = Link::open(stream)?;
    let mut session = SessionBuilder::<Config>::new()
        .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
        .with_disconnect_timeout(link::TIMEOUT)
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote(socket.peer), 1 - player)?
        .start_p2p_session(socket)?;
    let mut simulation = Simulation::new(without_flag.is_some());

    let theirs = play(&mut session, &mut simulation, &mut link, player)?;
    println!("Rolled back {} times", simulation.rollbacks);
    // The reports of ggrs may be lost, so the first that it names need not be the first desync.
    let desync = simulation
        .checksums()
        .zip(&theirs)
        .position(|(ours, theirs)| ours != *theirs);
    if let Some(tick) = desync {
        explain(&mut simulation, &mut link, player, tick)?;
        return Ok(ExitCode::FAILURE);
    }
    if theirs.len() <= TICKS {
        return Err("the other peer stopped early".into());
    }
    let world = simulation.world_after(TICKS)?;
    let (state, checksum) = (game::describe(world), world.checksum()?);
    let label = if game::is_over(world) {
        "The end"
    } else {
        "Time is up"
    };
    println!("{label}: {state}; checksum {checksum:016x}");
    Ok(ExitCode::SUCCESS)
}

fn accept(address: &str) -> Result<TcpStream> {
    let listener = TcpListener::bind(address)?;
    println!("Listening on {}", listener.local_addr()?);
    Ok(listener.accept()?.0)
}

/// Plays to the end or to a desync. Then swaps the checksums of the states that no late input can
/// change, and returns the other peer's.
fn play(
    session: &mut P2PSession<Config>,
    simulation: &mut Simulation,
    link: &mut Link,
    player: usize,
) -> Result<Vec<u64>> {
    // Both count states, of which the first is that before any tick.
    let (mut settled, mut goal) = (0, TICKS + 1);
    let (mut theirs, mut has_sent) = (None, false);
    loop {
        // Even when we have finished, the other peer may need our last inputs again.
        session.poll_remote_clients();
        for event in session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, .. } => {
                    goal = goal.min(usize::try_from(frame)? + 1);
                }
                GgrsEvent::Disconnected { .. } => return Err("the other peer has gone".into()),
                _ => {}
            }
        }
        if theirs.is_none()
            && let Some(bytes) = link.try_receive()?
        {
            let checksums = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
            goal = goal.min(checksums.len());
            theirs = Some(Vec::from_iter(checksums));
        }

        let tick = session.current_frame();
        if settled < goal && session.current_state() == SessionState::Running {
            session.add_local_input(player, simulation::input(player, tick))?;
            for request in session.advance_frame()? {
                simulation.handle(request)?;
            }
            settled = usize::try_from(session.confirmed_frame().min(tick) + 1)?;
        }
        if settled >= goal && !has_sent {
            let checksums = simulation.checksums().take(goal);
            link.send(&Vec::from_iter(checksums.flat_map(u64::to_le_bytes)))?;
            has_sent = true;
        }
        if has_sent && let Some(mut theirs) = theirs {
            theirs.truncate(goal);
            return Ok(theirs);
        }
        // With nothing to watch, a peer waits only when it is too far ahead.
        if session.current_frame() == tick {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Swaps the saves of a tick, and prints how they differ.
fn explain(simulation: &mut Simulation, link: &mut Link, player: usize, tick: usize) -> Result {
    let ours = simulation.world_after(tick)?.to_json()?;
    link.send(ours.as_bytes())?;
    let theirs = String::from_utf8(link.receive()?)?;
    let mut snapshots = [restore(&ours)?, restore(&theirs)?];
    snapshots.rotate_left(player);

    println!("Desync at tick {tick}, host -> guest:");
    for difference in snapshots[0].diff(&snapshots[1]) {
        let text = difference.to_string();
        println!("  {}", text.replace(char::is_control, " "));
    }
    Ok(())
}

fn restore(save: &str) -> Result<Snapshot> {
    let mut world = game::new_world();
    world.restore_scene(&Scene::parse(save)?)?;
    Ok(world.snapshot()?)
}
