//! Changing one field of eight, where an array for each field spares reading the other seven.

use ecs_scene::prelude::{Component, World};

use super::{Lap, Race, passes_over};

const PARTICLES: usize = 1_000_000;
const PASSES: usize = 10;

/// The peers store it whole.
#[derive(Default, Component)]
#[component(columns)]
struct Particle {
    x: f32,
    y: f32,
    z: f32,
    red: f32,
    green: f32,
    blue: f32,
    size: f32,
    age: f32,
}

/// A wrapper, since both derives would read the one `#[component]` attribute.
#[derive(bevy_ecs::prelude::Component, shipyard::Component)]
struct Whole(Particle);

fn particles() -> impl ExactSizeIterator<Item = Particle> {
    (0..PARTICLES).map(|nth| Particle {
        age: nth as f32,
        ..Particle::default()
    })
}

fn lap<W>(mut world: W, walk: fn(&mut W), total_age: fn(&mut W) -> u64) -> Lap {
    let time = passes_over(&mut world, PASSES, walk);
    Lap {
        time,
        units: PARTICLES * PASSES,
        check: total_age(&mut world),
    }
}

fn ours() -> Lap {
    let mut world = World::new();
    world.spawn_batch(particles());
    lap(
        world,
        |world| {
            for chunk in world.query_mut::<&mut Particle>().chunks() {
                chunk.age.iter_mut().for_each(|age| *age += 1.0);
            }
        },
        |world| {
            world
                .query::<&Particle>()
                .map(|particle| *particle.age as u64)
                .sum()
        },
    )
}

fn in_hecs() -> Lap {
    let mut world = hecs::World::new();
    world.spawn_batch(particles().map(|particle| (particle,)));
    lap(
        world,
        |world| {
            world
                .query_mut::<&mut Particle>()
                .into_iter()
                .for_each(|particle| particle.age += 1.0)
        },
        |world| {
            world
                .query_mut::<&Particle>()
                .into_iter()
                .map(|particle| particle.age as u64)
                .sum()
        },
    )
}

fn in_bevy() -> Lap {
    use bevy_ecs::change_detection::DetectChangesMut;
    let mut world = bevy_ecs::world::World::new();
    world.spawn_batch(particles().map(Whole));
    let query = world.query::<&mut Whole>();
    lap(
        (world, query),
        |(world, query)| {
            query
                .iter_mut(world)
                .for_each(|mut whole| whole.bypass_change_detection().0.age += 1.0)
        },
        |(world, query)| query.iter(world).map(|whole| whole.0.age as u64).sum(),
    )
}

fn in_shipyard() -> Lap {
    use shipyard::{IntoIter, View, ViewMut};
    let mut world = shipyard::World::new();
    world.bulk_add_entity(particles().map(Whole));
    lap(
        world,
        |world| {
            world.run(|mut all: ViewMut<Whole>| {
                (&mut all).iter().for_each(|whole| whole.0.age += 1.0)
            })
        },
        |world| world.run(|all: View<Whole>| all.iter().map(|whole| whole.0.age as u64).sum()),
    )
}

fn in_vec() -> Lap {
    lap(
        particles().map(|particle| particle.age).collect::<Vec<_>>(),
        |ages| ages.iter_mut().for_each(|age| *age += 1.0),
        |ages| ages.iter().map(|&age| age as u64).sum(),
    )
}

pub(super) fn race() -> Race {
    Race::new("one field of eight, columns", 0.25, ours)
        .against("hecs", in_hecs)
        .beside("bevy_ecs", in_bevy)
        .beside("shipyard", in_shipyard)
        .beside("Vec", in_vec)
}
