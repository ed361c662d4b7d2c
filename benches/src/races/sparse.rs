//! Adding, removing and querying a component that each library keeps in a sparse set.

use std::hint::black_box;

use bevy_ecs::entity::Entity;
use shipyard::{Remove, ViewMut};

use super::{ENTITIES, Lap, Race, timed};
use crate::components::{Health, body};

#[derive(ecs_scene::prelude::Component)]
#[component(sparse)]
struct Shield(u32);

#[derive(bevy_ecs::prelude::Component)]
#[component(storage = "SparseSet")]
struct BevyShield(u32);

#[derive(shipyard::Component)]
struct ShipyardShield(u32);

/// The first pass grows the set, which the spawning rows already measure.
fn second_pass(mut pass: impl FnMut() -> u64) -> Lap {
    pass();
    let (time, check) = timed(pass);
    let units = ENTITIES;
    Lap { time, units, check }
}

fn ours() -> Lap {
    let mut world = ecs_scene::World::new();
    let ids = world.spawn_batch((0..ENTITIES).map(body));
    second_pass(|| {
        for (&id, strength) in ids.iter().zip(0..) {
            world.add(id, Shield(strength)).unwrap();
        }
        let removed = ids.iter().map(|&id| world.remove::<Shield>(id).unwrap());
        removed.map(|shield| u64::from(shield.0)).sum()
    })
}

fn bevy() -> Lap {
    let mut world = bevy_ecs::world::World::new();
    let ids: Vec<_> = world.spawn_batch((0..ENTITIES).map(body)).collect();
    second_pass(|| {
        for (&id, strength) in ids.iter().zip(0..) {
            world.entity_mut(id).insert(BevyShield(strength));
        }
        let take = |&id: &Entity| world.entity_mut(id).take::<BevyShield>().unwrap();
        ids.iter().map(take).map(|shield| u64::from(shield.0)).sum()
    })
}

/// Shipyard's fastest way: one borrow for all, and no test that an entity is alive.
fn shipyard() -> Lap {
    let mut world = shipyard::World::new();
    let ids: Vec<_> = (0..ENTITIES)
        .map(|nth| world.add_entity(body(nth)))
        .collect();
    second_pass(|| {
        let mut shields = world.borrow::<ViewMut<ShipyardShield>>().unwrap();
        for (&id, strength) in ids.iter().zip(0..) {
            shipyard::AddComponent::add_component_unchecked(
                &mut shields,
                id,
                ShipyardShield(strength),
            );
        }
        let removed = ids.iter().map(|&id| shields.remove(id).unwrap());
        removed.map(|shield| u64::from(shield.0)).sum()
    })
}

/// Like our `add` and `remove`, these find the set and test the entity on every call.
fn shipyard_by_world() -> Lap {
    let mut world = shipyard::World::new();
    let ids: Vec<_> = (0..ENTITIES)
        .map(|nth| world.add_entity(body(nth)))
        .collect();
    second_pass(|| {
        for (&id, strength) in ids.iter().zip(0..) {
            world.add_component(id, ShipyardShield(strength));
        }
        let removed = ids
            .iter()
            .map(|&id| world.remove::<ShipyardShield>(id).unwrap());
        removed.map(|shield| u64::from(shield.0)).sum()
    })
}

/// Walks the 100 entities that have a shield, which they got in no order.
fn query_among(entities: usize) -> Lap {
    const SHIELDS: usize = 100;
    const PASSES: usize = 2_000;

    let mut world = ecs_scene::World::new();
    let mut ids = world.spawn_batch((0..entities).map(body));
    fastrand::Rng::with_seed(7).shuffle(&mut ids);
    for (&id, strength) in ids[..SHIELDS].iter().zip(0..) {
        world.add(id, Shield(strength)).unwrap();
    }
    let (time, ()) = timed(|| {
        for _ in 0..PASSES {
            for (health, shield) in black_box(&mut world).query_mut::<(&mut Health, &Shield)>() {
                health.max += shield.0 as i32;
            }
        }
    });
    let gains = world.query::<&Health>().map(|it| it.max - body(0).2.max);
    Lap {
        time,
        units: PASSES * SHIELDS,
        check: gains.sum::<i32>() as u64,
    }
}

pub(super) fn races() -> [Race; 3] {
    [
        Race::new("query sparse, 100 among 1,000,000", 2.0, || {
            query_among(1_000_000)
        })
        .against("ours, among 10,000", || query_among(10_000)),
        Race::new("add and remove sparse, against bevy_ecs", 0.5, ours).against("bevy_ecs", bevy),
        Race::new("add and remove sparse, against shipyard", 1.2, ours)
            .against("shipyard", shipyard)
            .beside("shipyard, through its world", shipyard_by_world),
    ]
}
