//! Finding the few values that changed among many.

use std::time::Duration;

use bevy_ecs::prelude as bevy;
use ecs_scene::{Filter, World};

use super::{Lap, Race, timed};
use crate::components::{Health, body};

const TRACKED: usize = 1_000_000;
const WRITTEN: usize = 100;
const POLLS: usize = 50;

/// `poll` sums the health that has changed since its last call. The writes are not timed.
fn polls<W, Id: Copy>(
    mut world: W,
    ids: &[Id],
    heal: fn(&mut W, Id),
    mut poll: impl FnMut(&mut W) -> u64,
) -> Lap {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut time, mut check) = (Duration::ZERO, 0);
    // The first poll finds everything new.
    poll(&mut world);
    for _ in 0..POLLS {
        (0..WRITTEN).for_each(|_| heal(&mut world, ids[random.usize(..TRACKED)]));
        let (polling, changed) = timed(|| poll(&mut world));
        time += polling;
        check += changed;
    }
    Lap {
        time,
        units: POLLS,
        check,
    }
}

fn ours() -> Lap {
    let mut world = World::new();
    let ids = world.spawn_batch((0..TRACKED).map(body));
    let mut watch = world.watch(Filter::new().tracking::<Health>());
    let heal = |world: &mut World, id| world.get_mut::<Health>(id).unwrap().current += 1;
    polls(world, &ids, heal, move |world| {
        let changes = watch.poll(world);
        let current = |&id| world.get::<Health>(id).unwrap().current as u64;
        changes.changed().iter().map(current).sum()
    })
}

fn changed_query() -> Lap {
    let mut world = bevy::World::new();
    let ids: Vec<_> = world.spawn_batch((0..TRACKED).map(body)).collect();
    let mut changed = world.query_filtered::<&Health, bevy::Changed<Health>>();
    let heal = |world: &mut bevy::World, id| world.get_mut::<Health>(id).unwrap().current += 1;
    polls(world, &ids, heal, |world| {
        let sum = changed.iter(world).map(|it| it.current as u64).sum();
        world.clear_trackers();
        sum
    })
}

pub(super) fn race() -> Race {
    Race::new("poll 100 changes in 1,000,000", 0.1, ours).against("bevy_ecs", changed_query)
}
