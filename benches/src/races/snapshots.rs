//! Snapshots and rollbacks, against cloning the values and against a save.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Duration;

use ecs_scene::prelude::*;
use shipyard::sparse_set::SparseSet;

use super::{ENTITIES, Lap, Race, timed};
use crate::components::{Health, Position, Velocity, body};
use crate::contenders::{Contender, Ours, Plain, Shipyard};

/// Enough for snapshots of a few writes to pay their share of the next full copy.
const FRAMES: usize = 120;
/// How many snapshots are kept, as rollback netcode would.
const KEPT: usize = 8;
const WRITTEN: usize = 100;

/// A contender that can undo the moves of its bodies.
trait Rewind: Contender {
    type Saved;

    fn save(&mut self) -> Self::Saved;
    fn restore(&mut self, saved: &Self::Saved);
}

impl Rewind for Ours {
    type Saved = Snapshot;

    fn save(&mut self) -> Snapshot {
        self.0.snapshot().unwrap()
    }

    fn restore(&mut self, saved: &Snapshot) {
        self.0.rollback(saved).unwrap();
    }
}

impl Rewind for Plain {
    type Saved = Vec<Position>;

    fn save(&mut self) -> Vec<Position> {
        self.positions.clone()
    }

    fn restore(&mut self, saved: &Vec<Position>) {
        self.positions = saved.clone();
    }
}

/// Fresh memory costs more than the copy, and would hide it. Once glibc has seen so large a block
/// freed, it keeps the pages of the second.
fn warm_memory() {
    for megabytes in [30, 28] {
        black_box(vec![1_u8; megabytes << 20]);
    }
}

fn populated<C: Contender>() -> C {
    let mut world = C::default();
    world.spawn_batch(ENTITIES);
    warm_memory();
    world
}

/// Times a first copy, and checks that a later write has not reached it.
fn first<C: Contender, T>(mut world: C, copy: fn(&mut C) -> T, restore: fn(&mut C, T)) -> Lap {
    let (time, saved) = timed(|| copy(&mut world));
    world.advance_with_for();
    restore(&mut world, saved);
    Lap {
        time,
        units: ENTITIES,
        check: world.digest(),
    }
}

fn our_first() -> Lap {
    // The registry is built, and the code paged in, once in a process.
    let mut small = Ours::default();
    small.spawn(0);
    small.save();
    first(populated(), Ours::save, |ours, saved| ours.restore(&saved))
}

fn plain_first() -> Lap {
    let replace = |plain: &mut Plain, copy| *plain = copy;
    first(populated(), |plain| plain.clone(), replace)
}

fn shipyard_first() -> Lap {
    let mut world: Shipyard = populated();
    (world.0).register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Health>)>();
    first(world, |it| it.0.clone(), |it, copy| it.0 = copy)
}

fn snapshot_moved<C: Rewind>() -> Lap {
    let mut world: C = populated();
    let mut history = VecDeque::from([world.save()]);
    let mut time = Duration::ZERO;
    for _ in 0..FRAMES {
        world.advance_with_for();
        time += timed(|| remember(&mut history, world.save())).0;
    }
    world.restore(&history[KEPT - 1]);
    Lap {
        time,
        units: FRAMES * ENTITIES,
        check: world.digest(),
    }
}

fn remember<T>(history: &mut VecDeque<T>, newest: T) {
    history.push_front(newest);
    history.truncate(KEPT);
}

fn roll_back_moved<C: Rewind>() -> Lap {
    let mut world: C = populated();
    let saved = world.save();
    let mut time = Duration::ZERO;
    for _ in 0..FRAMES {
        world.advance_with_for();
        time += timed(|| world.restore(&saved)).0;
    }
    Lap {
        time,
        units: FRAMES * ENTITIES,
        check: world.digest(),
    }
}

/// A world, and a way to write to a few of its bodies at random.
fn healable() -> (Ours, impl Fn(&mut Ours, usize)) {
    let mut ours = Ours::default();
    let ids = ours.0.spawn_batch((0..ENTITIES).map(body));
    let heal = move |ours: &mut Ours, seed| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        for _ in 0..WRITTEN {
            let id = ids[random.usize(..ENTITIES)];
            ours.0.get_mut::<Health>(id).unwrap().current += 1;
        }
    };
    (ours, heal)
}

/// In each frame, a snapshot keeps some writes and a rollback undoes as many.
fn rewind_few() -> Lap {
    let (mut ours, heal) = healable();
    let mut history = VecDeque::from([ours.save()]);
    let mut time = Duration::ZERO;
    for frame in 0..FRAMES {
        heal(&mut ours, frame);
        time += timed(|| remember(&mut history, ours.save())).0;
        heal(&mut ours, FRAMES + frame);
        time += timed(|| ours.restore(&history[0])).0;
    }
    Lap {
        time,
        units: FRAMES,
        check: ours.digest(),
    }
}

/// One save of the world that `rewind_few` ends with.
fn save_few() -> Lap {
    let (mut ours, heal) = healable();
    (0..FRAMES).for_each(|frame| heal(&mut ours, frame));
    let (time, json) = timed(|| ours.0.to_json().unwrap());
    let mut loaded = Ours::default();
    loaded.0.instantiate(&Scene::parse(json).unwrap()).unwrap();
    Lap {
        time,
        units: 1,
        check: loaded.digest(),
    }
}

#[derive(Resource, Clone, Default)]
struct TileMap(Vec<u16>);

/// A small world with a large resource that is only read, beside cloning that twice.
fn rewind_tiles(is_cloned: bool) -> Lap {
    let mut world = World::new();
    world.spawn_batch((0..WRITTEN).map(body));
    world.insert_resource(TileMap(vec![1; 1 << 20]));
    warm_memory();
    let mut saved = world.snapshot().unwrap();
    let (time, ()) = timed(|| {
        for _ in 0..FRAMES {
            if is_cloned {
                let copy = world.resource::<TileMap>().unwrap().clone();
                world.insert_resource(black_box(&copy).clone());
            } else {
                saved = world.snapshot().unwrap();
                world.rollback(&saved).unwrap();
            }
        }
    });
    Lap {
        time,
        units: FRAMES,
        check: world.resource::<TileMap>().unwrap().0.len() as u64,
    }
}

/// In each tick, 100 named and tagged entities die at random and as many are born. Only the snapshots are timed.
fn snapshot_births(entities: usize) -> Lap {
    /// Enough for the larger world to pay for a second full copy.
    const TICKS: usize = 6_000;

    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(7));
    let mut numbers = 0..;
    let mut spawn = |world: &mut World| {
        let nth = numbers.next().unwrap();
        let builder = EntityBuilder::named(format!("Orc {nth}")).tag("enemy");
        let (position, velocity, health) = body(nth);
        let builder = builder.add(position).add(velocity).add(health);
        world.add_entity(builder).unwrap()
    };
    let mut ids = Vec::from_iter((0..entities).map(|_| spawn(&mut world)));
    let mut history = VecDeque::from([world.snapshot().unwrap()]);
    let mut time = Duration::ZERO;
    for _ in 0..TICKS {
        for _ in 0..WRITTEN {
            world.remove_entity(ids.swap_remove(random.usize(..ids.len())));
        }
        ids.extend((0..WRITTEN).map(|_| spawn(&mut world)));
        time += timed(|| remember(&mut history, world.snapshot().unwrap())).0;
    }
    world.rollback(&history[1]).unwrap();
    let undone = ids[entities - WRITTEN..]
        .iter()
        .filter(|&&id| !world.is_alive(id));
    Lap {
        time,
        units: TICKS,
        check: undone.count() as u64,
    }
}

pub(super) fn races() -> [Race; 7] {
    [
        Race::new("snapshot, the first", 2.5, our_first).against("three Vecs", plain_first),
        Race::new("snapshot, against a world's clone", 1.0, our_first)
            .against("shipyard", shipyard_first),
        Race::new("snapshot, one type written", 1.3, snapshot_moved::<Ours>)
            .against("one Vec", snapshot_moved::<Plain>),
        Race::new("rollback, one type written", 1.5, roll_back_moved::<Ours>)
            .against("one Vec", roll_back_moved::<Plain>),
        Race::new("snapshot and rollback, 100 written", 0.01, rewind_few)
            .against("ours, to_json", save_few),
        Race::new("snapshot and rollback, a tile map", 0.1, || {
            rewind_tiles(false)
        })
        .against("two clones", || rewind_tiles(true)),
        Race::new("snapshot, 100 born among 1,000,000", 2.0, || {
            snapshot_births(1_000_000)
        })
        .against("ours, among 100,000", || snapshot_births(100_000)),
    ]
}
