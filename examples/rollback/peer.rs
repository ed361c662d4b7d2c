//! One player's copy of the game. It never waits: it guesses that the other player did nothing,
//! and when that proves wrong, it rolls back and plays those ticks again.

use std::collections::VecDeque;

use ecs_scene::prelude::*;

use crate::game;

/// What a player does in one tick: perhaps name a plot, and a tower for it. Names, unlike handles,
/// mean the same in both worlds.
pub type Input = Option<(&'static str, &'static str)>;

/// The world after a tick.
pub struct State {
    pub tick: usize,
    pub snapshot: Snapshot,
    pub checksum: u64,
}

pub struct Peer {
    pub world: World,
    /// Runs at the end of each tick.
    pub bug: Option<fn(&mut World, usize)>,
    pub rollbacks: usize,
    pub replayed: usize,
    /// For each tick, each player's input, if it has arrived.
    inputs: Vec<[Option<Input>; 2]>,
    /// Those that have not been compared yet, oldest first.
    states: VecDeque<State>,
    /// The world before the first of `states`.
    base: Snapshot,
    next_tick: usize,
    /// The earliest tick that was played on a wrong guess.
    mistake: Option<usize>,
}

impl Peer {
    pub fn new() -> Result<Self, WorldError> {
        let mut world = game::new_world();
        Ok(Self {
            base: world.snapshot()?,
            world,
            bug: None,
            rollbacks: 0,
            replayed: 0,
            inputs: Vec::new(),
            states: VecDeque::new(),
            next_tick: 0,
            mistake: None,
        })
    }

    pub fn learn(&mut self, tick: usize, player: usize, input: Input) {
        if self.inputs.len() <= tick {
            self.inputs.resize(tick + 1, [None; 2]);
        }
        self.inputs[tick][player] = Some(input);
        if input.is_some() && tick < self.next_tick {
            self.mistake = Some(self.mistake.map_or(tick, |other| other.min(tick)));
        }
    }

    pub fn play_until(&mut self, end: usize) -> Result<(), WorldError> {
        if let Some(tick) = self.mistake.take() {
            self.states.retain(|state| state.tick < tick);
            let before = self.states.back().map(|state| &state.snapshot);
            self.world.rollback(before.unwrap_or(&self.base))?;
            self.rollbacks += 1;
            self.replayed += self.next_tick - tick;
            self.next_tick = tick;
        }
        for tick in self.next_tick..end {
            for (plot, tower) in self.inputs[tick].into_iter().flatten().flatten() {
                // A purchase that is refused is refused in both worlds.
                let _ = game::towers::build(&mut self.world, plot, tower);
            }
            self.world.update(game::STEP);
            if let Some(bug) = self.bug {
                bug(&mut self.world, tick);
            }
            self.states.push_back(State {
                tick,
                snapshot: self.world.snapshot()?,
                checksum: self.world.checksum()?,
            });
            self.next_tick = tick + 1;
        }
        Ok(())
    }

    /// Whether the oldest state was played with both players' real inputs.
    pub fn has_settled_state(&self) -> bool {
        let is_known = |state: &State| self.inputs[state.tick].iter().all(Option::is_some);
        self.states.front().is_some_and(is_known)
    }

    pub fn take_oldest_state(&mut self) -> State {
        let state = self.states.pop_front().expect("a state is settled");
        self.base = state.snapshot.clone();
        state
    }
}
