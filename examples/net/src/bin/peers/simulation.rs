//! The game as ggrs drives it: save a state, load one, or play a tick.

use std::net::SocketAddr;

use ecs_scene::prelude::*;
use ggrs::{Frame, GgrsRequest, PredictDefault};

use crate::{Result, game};

pub struct Config;

impl ggrs::Config for Config {
    /// An index into [`ORDERS`].
    type Input = u8;
    /// A click is rare, so the best guess is that there was none.
    type InputPredictor = PredictDefault;
    type State = Snapshot;
    type Address = SocketAddr;
}

/// A plot, and a tower for it. Names, unlike handles, mean the same in both worlds.
const ORDERS: [Option<(&str, &str)>; 6] = [
    None,
    Some(("Ford", "Archer")),
    Some(("Ford", "Twins")),
    Some(("Hill", "Archer")),
    Some(("Mill", "Twins")),
    Some(("Gate", "Cannon")),
];

/// What each player wants, and from which tick. At first both want one plot, and until the host's
/// input arrives, the guest believes that it has it.
const WISHES: [&[(Frame, u8)]; 2] = [&[(60, 1), (1100, 4)], &[(60, 2), (400, 3), (1500, 5)]];

/// A player clicks three times a second, and the other peer never predicts it.
pub fn input(player: usize, tick: Frame) -> u8 {
    let wish = WISHES[player].iter().rfind(|(from, _)| *from <= tick);
    wish.filter(|_| tick % 20 == 0).map_or(0, |wish| wish.1)
}

pub struct Simulation {
    pub rollbacks: usize,
    world: World,
    /// How many ticks the world has played.
    tick: usize,
    /// The state and checksum after each number of ticks. A desync is reported later than ggrs keeps
    /// its states. This game is short; a long one would drop those that both peers agree on.
    history: Vec<(Snapshot, u64)>,
    has_bug: bool,
}

impl Simulation {
    pub fn new(has_bug: bool) -> Self {
        Self {
            rollbacks: 0,
            world: game::new_world(),
            tick: 0,
            history: Vec::new(),
            has_bug,
        }
    }

    pub fn handle(&mut self, request: GgrsRequest<Config>) -> Result {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let (snapshot, checksum) = (self.world.snapshot()?, self.world.checksum()?);
                cell.save(frame, Some(snapshot.clone()), Some(checksum.into()));
                self.history.truncate(self.tick);
                self.history.push((snapshot, checksum));
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                let snapshot = cell.load().ok_or("ggrs asks for a state that it lacks")?;
                self.world.rollback(&snapshot)?;
                self.tick = frame.try_into()?;
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                for (input, _) in inputs {
                    if let Some(Some((plot, tower))) = ORDERS.get(usize::from(input)) {
                        // A purchase that is refused is refused in both worlds.
                        let _ = game::towers::build(&mut self.world, plot, tower);
                    }
                }
                self.world.update(game::STEP);
                self.tick += 1;
                if self.has_bug && self.tick == 700 {
                    misjudge_the_range(&mut self.world);
                }
            }
        }
        Ok(())
    }

    pub fn checksums(&self) -> impl Iterator<Item = u64> {
        self.history.iter().map(|state| state.1)
    }

    /// Rolls the world back for a look, once play has stopped.
    pub fn world_after(&mut self, ticks: usize) -> Result<&World> {
        let (snapshot, _) = self.history.get(ticks).ok_or("that tick was not played")?;
        self.world.rollback(snapshot)?;
        Ok(&self.world)
    }
}

/// The planted bug.
fn misjudge_the_range(world: &mut World) {
    if let Some(gun) = world.find("Watchtower/Gun")
        && let Some(gun) = world.get_mut::<game::towers::GunComponent>(gun)
    {
        gun.range += 0.001;
    }
}
