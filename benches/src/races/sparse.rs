//! Adding and removing a component that each library keeps in a sparse set.

use bevy_ecs::entity::Entity;
use shipyard::{Remove, ViewMut};

use super::{ENTITIES, Lap, Race, timed};
use crate::components::body;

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

pub(super) fn races() -> [Race; 2] {
    [
        Race::new("add and remove sparse, against bevy_ecs", 0.5, ours).against("bevy_ecs", bevy),
        Race::new("add and remove sparse, against shipyard", 1.2, ours)
            .against("shipyard", shipyard)
            .beside("shipyard, through its world", shipyard_by_world),
    ]
}
