//! Binary saves against hecs's columns and against our JSON, and streaming in a large world against a small one.

mod hecs_columns;

use std::fs;

use ecs_scene::prelude::*;

use super::scenes::{NESTED_ENTITIES, nested_world};
use super::{ENTITIES, Lap, Race, input, timed};
use crate::components::{Body, Health, Position, Velocity, digest};

const STREAMED: usize = 1_000;
const TRIPS: usize = 10;

/// No two floats are alike, so only their exponents compress.
fn bodies(count: usize) -> impl Iterator<Item = Body> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| {
        let [x, y, z] = [(); 3].map(|()| random.f32() * 2000.0 - 1000.0);
        let position = Position { x, y, z };
        let [x, y, z] = [(); 3].map(|()| random.f32() * 20.0 - 10.0);
        let max = [50, 100, 250, 1000][random.usize(..4)];
        (
            position,
            Velocity { x, y, z },
            Health {
                current: random.i32(1..=max),
                max,
            },
        )
    })
}

/// A world that can be saved.
trait Saved: Sized {
    fn new() -> Self;
    fn compressed(&self) -> Vec<u8>;
    fn restored(bytes: Vec<u8>) -> Self;
    fn digest(&mut self) -> u64;
}

impl Saved for World {
    fn new() -> Self {
        let mut world = Self::default();
        world.spawn_batch(bodies(ENTITIES));
        world
    }

    fn compressed(&self) -> Vec<u8> {
        self.to_bytes().unwrap()
    }

    fn restored(bytes: Vec<u8>) -> Self {
        let mut world = Self::default();
        world
            .restore_scene(&Scene::from_bytes("save", bytes).unwrap())
            .unwrap();
        world
    }

    fn digest(&mut self) -> u64 {
        self.query_mut::<(&Position, &Velocity, &Health)>()
            .map(digest)
            .sum()
    }
}

impl Saved for hecs::World {
    fn new() -> Self {
        let mut world = Self::default();
        world.spawn_batch(bodies(ENTITIES)).for_each(drop);
        world
    }

    fn compressed(&self) -> Vec<u8> {
        lz4_flex::block::compress_prepend_size(&hecs_columns::to_bytes(self))
    }

    fn restored(bytes: Vec<u8>) -> Self {
        hecs_columns::from_bytes(&lz4_flex::block::decompress_size_prepended(&bytes).unwrap())
    }

    fn digest(&mut self) -> u64 {
        self.query_mut::<(&Position, &Velocity, &Health)>()
            .into_iter()
            .map(digest)
            .sum()
    }
}

/// Times `work`, whose result has to give the world back.
fn saving<W: Saved, T>(work: impl Fn(&W) -> T, back: impl Fn(T) -> W) -> impl Fn() -> Lap {
    move || {
        let world = W::new();
        let (time, saved) = timed(|| work(&world));
        Lap {
            time,
            units: ENTITIES,
            check: back(saved).digest(),
        }
    }
}

fn restoring<W: Saved>(file: &'static str) -> impl Fn() -> Lap {
    move || {
        let bytes = fs::read(input(file, || <W as Saved>::new().compressed())).unwrap();
        let (time, mut world) = timed(|| W::restored(bytes));
        Lap {
            time,
            units: ENTITIES,
            check: world.digest(),
        }
    }
}

fn in_background() -> Lap {
    let (world, path) = (<World as Saved>::new(), input("background.sav", Vec::new));
    let (time, pending) = timed(|| world.save_in_background(&path).unwrap());
    pending.wait().unwrap();
    Lap {
        time,
        units: ENTITIES,
        check: World::restored(fs::read(path).unwrap()).digest(),
    }
}

fn checksum() -> Lap {
    let mut world = <World as Saved>::new();
    let (time, checksum) = timed(|| world.checksum().unwrap());
    assert_eq!(
        World::restored(world.compressed()).checksum().unwrap(),
        checksum
    );
    Lap {
        time,
        units: ENTITIES,
        check: world.digest(),
    }
}

fn json(world: &World) -> Vec<u8> {
    world.to_json().unwrap().into_bytes()
}

fn nested_saving(save: fn(&World) -> Vec<u8>) -> impl Fn() -> Lap {
    move || {
        // Read from a binary save, so that no lane finds the memory of a JSON text at hand.
        let world =
            World::restored(fs::read(input("nested.sav", || nested_world().compressed())).unwrap());
        let (time, bytes) = timed(|| save(&world));
        Lap {
            time,
            units: NESTED_ENTITIES,
            check: World::restored(bytes).checksum().unwrap(),
        }
    }
}

fn nested_restoring(file: &'static str, save: fn(&World) -> Vec<u8>) -> impl Fn() -> Lap {
    move || {
        let (path, mut world) = (input(file, || save(&nested_world())), World::default());
        let (time, _) = timed(|| drop(world.restore(path).unwrap()));
        Lap {
            time,
            units: NESTED_ENTITIES,
            check: world.checksum().unwrap(),
        }
    }
}

/// A region was made at one time, so its entities lie together.
fn streaming(entities: usize) -> impl Fn() -> Lap {
    move || {
        let mut world = World::default();
        let region = world.spawn_batch(bodies(entities))[..STREAMED].to_vec();
        let mut trip = || {
            let part = world.stream_out(region.iter().copied()).unwrap();
            world.instantiate(&part).unwrap();
        };
        trip();
        let (time, ()) = timed(|| (0..TRIPS).for_each(|_| trip()));
        let body = |&it: &Entity| {
            digest((
                world.get::<Position>(it).unwrap(),
                world.get::<Velocity>(it).unwrap(),
                world.get::<Health>(it).unwrap(),
            ))
        };
        Lap {
            time,
            units: TRIPS * STREAMED,
            check: region.iter().map(body).sum(),
        }
    }
}

/// The bytes of our binary save over those of hecs's with `lz4_flex`.
pub fn save_size_ratio() -> f64 {
    <World as Saved>::new().compressed().len() as f64
        / <hecs::World as Saved>::new().compressed().len() as f64
}

pub(super) fn races() -> [Race; 7] {
    let uncompressed = || {
        saving(hecs_columns::to_bytes, |bytes| {
            hecs_columns::from_bytes(&bytes)
        })
    };
    [
        Race::new(
            "binary save",
            0.85,
            saving(World::compressed, World::restored),
        )
        .against(
            "hecs",
            saving(hecs::World::compressed, hecs::World::restored),
        ),
        Race::new("binary restore", 1.0, restoring::<World>("ours.sav"))
            .against("hecs", restoring::<hecs::World>("hecs.sav")),
        Race::new(
            "binary save in the background, the game's thread",
            1.0,
            in_background,
        )
        .against("hecs, uncompressed", uncompressed()),
        Race::new("checksum, beside a binary save", 1.0, checksum)
            .against("hecs, uncompressed", uncompressed()),
        Race::new(
            "binary save, nested components",
            0.25,
            nested_saving(World::compressed),
        )
        .against("ours, JSON", nested_saving(json)),
        Race::new(
            "binary restore, nested components",
            0.25,
            nested_restoring("nested.sav", World::compressed),
        )
        .against("ours, JSON", nested_restoring("nested-save.json", json)),
        Race::new(
            "stream 1,000 out and in, among 1,000,000",
            1.5,
            streaming(1_000_000),
        )
        .against("ours, among 10,000", streaming(10_000)),
    ]
}
