//! The timed rows. A race is one piece of work with a lane for each contender, ours first.
//!
//! Each lap builds its world in a new process, so it pays for fresh memory, and a lucky place in
//! memory shows up as spread and not as a lasting bias.

mod callbacks;
mod columns;
mod game;
mod hierarchy;
mod iterate;
#[cfg(feature = "rayon")]
mod parallel;
mod prefabs;
mod reactions;
mod replication;
mod runner;
mod saves;
mod scenes;
mod snapshots;
mod sparse;
mod structure;
mod systems;
mod tracking;

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use replication::traffic;
use runner::input;
pub use runner::{chart, print_lap, run};
pub use saves::save_size_ratio;

const ENTITIES: usize = 100_000;

struct Race {
    name: String,
    /// The most that our time may be, as a share of each rival's.
    target: f64,
    /// Whether the target is a tie, which counts as met if the spread reaches it.
    within_noise: bool,
    lanes: Vec<Lane>,
}

struct Lane {
    name: &'static str,
    /// Whether the target applies to this lane. The others are there for comparison.
    is_rival: bool,
    lap: Box<dyn Fn() -> Lap>,
}

#[derive(Serialize, Deserialize)]
struct Lap {
    time: Duration,
    /// How many entities or events were handled in that time.
    units: usize,
    /// A summary of the result, equal in every lane that did the same work.
    check: u64,
}

impl Race {
    fn new(name: impl Into<String>, target: f64, ours: impl Fn() -> Lap + 'static) -> Self {
        let race = Self {
            name: name.into(),
            target,
            within_noise: false,
            lanes: Vec::new(),
        };
        race.beside("ours", ours)
    }

    fn within_noise(self) -> Self {
        Self {
            within_noise: true,
            ..self
        }
    }

    fn against(mut self, name: &'static str, lap: impl Fn() -> Lap + 'static) -> Self {
        self.lanes.push(Lane {
            name,
            is_rival: true,
            lap: Box::new(lap),
        });
        self
    }

    fn beside(mut self, name: &'static str, lap: impl Fn() -> Lap + 'static) -> Self {
        self.lanes.push(Lane {
            name,
            is_rival: false,
            lap: Box::new(lap),
        });
        self
    }
}

#[inline(never)]
fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = black_box(black_box(work)());
    (start.elapsed(), result)
}

/// Times `passes` walks, after one that warms the caches and the contender's query plan.
fn passes_over<W>(world: &mut W, passes: usize, walk: fn(&mut W)) -> Duration {
    // An opaque call, so that passes cannot be merged and each loop is compiled on its own.
    let walk = black_box(walk);
    walk(world);
    timed(|| (0..passes).for_each(|_| walk(world))).0
}

fn all() -> Vec<Race> {
    let mut races = iterate::races();
    races.push(columns::race());
    races.extend(structure::races());
    races.extend(sparse::races());
    races.extend(callbacks::races());
    races.extend(scenes::races());
    races.extend(saves::races());
    races.extend(prefabs::races());
    races.extend(hierarchy::races());
    races.extend(snapshots::races());
    races.push(tracking::race());
    races.extend(systems::races());
    races.extend(reactions::races());
    races.extend(game::races());
    races.extend(replication::races());
    #[cfg(feature = "rayon")]
    races.push(parallel::race());
    races
}
