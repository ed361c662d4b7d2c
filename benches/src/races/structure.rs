//! Spawning, reaching, reshaping and destroying entities.

use std::hint::black_box;

use super::{ENTITIES, Lap, Race, timed};
use crate::contenders::{Bevy, Contender, Hecs, Ours, Plain, Restructure, Shipyard, Sky};

const PASSES: usize = 5;

fn populated<C: Contender>() -> (C, Vec<C::Id>) {
    let mut world = C::default();
    let ids = (0..ENTITIES).map(|nth| world.spawn(nth)).collect();
    (world, ids)
}

fn shuffled<C: Contender>() -> (C, Vec<C::Id>) {
    let (world, mut ids) = populated();
    fastrand::Rng::with_seed(7).shuffle(&mut ids);
    (world, ids)
}

fn spawn<C: Contender>() -> Lap {
    let mut world = C::default();
    let (time, ()) = timed(|| {
        for nth in 0..ENTITIES {
            world.spawn(nth);
        }
    });
    Lap {
        time,
        units: ENTITIES,
        check: world.digest(),
    }
}

fn spawn_batch<C: Contender>() -> Lap {
    let mut world = C::default();
    let (time, ()) = timed(|| world.spawn_batch(ENTITIES));
    Lap {
        time,
        units: ENTITIES,
        check: world.digest(),
    }
}

pub(super) fn get<C: Contender>(get_each: fn(&mut C, &[C::Id]) -> u64) -> impl Fn() -> Lap {
    move || {
        let (mut world, ids) = shuffled::<C>();
        let (time, check) = timed(|| {
            (0..PASSES)
                .map(|_| black_box(get_each)(&mut world, &ids))
                .sum()
        });
        Lap {
            time,
            units: ENTITIES * PASSES,
            check,
        }
    }
}

fn add_and_remove<C: Restructure>() -> Lap {
    let (mut world, ids) = populated::<C>();
    let mut pass = || {
        world.add_shields(&ids);
        world.remove_shields(&ids)
    };
    // The first pass grows the second table, which the spawning rows already measure.
    pass();
    let (time, removed) = timed(pass);
    Lap {
        time,
        units: ENTITIES,
        check: removed as u64 + world.digest(),
    }
}

fn destroy<C: Restructure>() -> Lap {
    let (mut world, ids) = shuffled::<C>();
    // One entity outlives the others, so that the digest shows that the right one did.
    let doomed = &ids[1..];
    let (time, destroyed) = timed(|| doomed.iter().filter(|&&id| world.destroy(id)).count());
    Lap {
        time,
        units: doomed.len(),
        check: destroyed as u64 + world.digest(),
    }
}

pub(super) fn races() -> [Race; 6] {
    [
        Race::new("spawn one by one", 0.9, spawn::<Ours>)
            .against("sky_ecs", spawn::<Sky>)
            .against("hecs", spawn::<Hecs>)
            .against("bevy_ecs", spawn::<Bevy>)
            .beside("shipyard", spawn::<Shipyard>)
            .beside("Vec", spawn::<Plain>),
        Race::new("spawn in a batch", 0.3, spawn_batch::<Ours>)
            .against("hecs", spawn_batch::<Hecs>)
            .beside("sky_ecs", spawn_batch::<Sky>)
            .beside("bevy_ecs", spawn_batch::<Bevy>)
            .beside("shipyard", spawn_batch::<Shipyard>)
            .beside("Vec", spawn_batch::<Plain>),
        Race::new("get in random order", 0.5, get(Ours::get_each))
            .against("hecs", get(Hecs::get_each))
            .beside("hecs, query_one_mut", get(Hecs::query_each))
            .beside("sky_ecs", get(Sky::get_each))
            .beside("bevy_ecs", get(Bevy::get_each))
            .beside("shipyard", get(Shipyard::get_each))
            .beside("Vec", get(Plain::get_each)),
        Race::new("get through a view", 0.7, get(Ours::get_each_through_view))
            .against("hecs", get(Hecs::get_each_through_view))
            .beside("sky_ecs", get(Sky::get_each_through_view))
            .beside("bevy_ecs", get(Bevy::get_each))
            .beside("shipyard", get(Shipyard::get_each)),
        Race::new("add and remove a component", 0.9, add_and_remove::<Ours>)
            .against("sky_ecs", add_and_remove::<Sky>)
            .against("hecs", add_and_remove::<Hecs>)
            .against("bevy_ecs", add_and_remove::<Bevy>)
            .beside("shipyard", add_and_remove::<Shipyard>),
        Race::new("destroy in random order", 0.9, destroy::<Ours>)
            .against("hecs", destroy::<Hecs>)
            .beside("sky_ecs", destroy::<Sky>)
            .beside("bevy_ecs", destroy::<Bevy>)
            .beside("shipyard", destroy::<Shipyard>),
    ]
}
