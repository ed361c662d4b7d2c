//! A system that computes much for each entity, on two threads and on one.

use rayon::ThreadPoolBuilder;
use rayon::iter::ParallelIterator;

use super::{ENTITIES, Lap, Race, passes_over};
use crate::components::{Position, Velocity};
use crate::contenders::{Contender, Ours};

fn swirl((position, velocity): (&mut Position, &Velocity)) {
    for _ in 0..16 {
        position.x = (position.y + velocity.x).sin();
        position.y = (position.x + velocity.y).cos();
    }
}

fn lap(system: fn(&mut Ours)) -> Lap {
    let mut world = Ours::default();
    world.spawn_batch(ENTITIES);
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let time = pool.install(|| passes_over(&mut world, 1, system));
    Lap {
        time,
        units: ENTITIES,
        check: world.digest(),
    }
}

pub(super) fn race() -> Race {
    let parallel = || {
        lap(|ours| {
            ours.0
                .query_mut::<(&mut Position, &Velocity)>()
                .par_iter()
                .for_each(swirl)
        })
    };
    let serial = || {
        lap(|ours| {
            ours.0
                .query_mut::<(&mut Position, &Velocity)>()
                .for_each(swirl)
        })
    };
    Race::new("heavy system on two threads", 0.6, parallel).against("ours, one thread", serial)
}
