//! Views, and what an update costs beyond the work of its systems.
//!
//! To see what the `rayon` feature costs small systems, run the rows of tiny systems again with
//! `--no-default-features`, and compare the ratios.

use bevy_ecs::prelude as bevy;
use bevy_ecs::schedule::SingleThreadedExecutor;
use ecs_scene::{Entity, ResMut, SystemFn, View, World};

use super::iterate::Population;
use super::structure::get;
use super::{ENTITIES, Lap, Race, passes_over};
use crate::components::{Health, Position, Velocity, advance, body};
use crate::contenders::{Contender, Hecs, Ours};

const SYSTEMS: usize = 100;
const UPDATES: usize = 2000;

#[derive(bevy::Resource)]
struct Count(u64);

fn walk_view(ours: &mut Ours) {
    let walk = |mut bodies: View<(&mut Position, &Velocity)>| {
        for (position, velocity) in &mut bodies {
            advance(position, velocity);
        }
    };
    ours.0.run(walk).unwrap();
}

fn get_from_view(ours: &mut Ours, ids: &[Entity]) -> u64 {
    let sum = |view: View<&Health>| {
        let current = |&id| view.get(id).unwrap().current as u64;
        ids.iter().map(current).sum()
    };
    ours.0.run(sum).unwrap()
}

fn tiny_lap(time: std::time::Duration, count: u64, position: &Position) -> Lap {
    Lap {
        time,
        units: SYSTEMS * UPDATES,
        check: count + u64::from(position.x.to_bits()),
    }
}

fn our_tiny(system: fn() -> SystemFn) -> impl Fn() -> Lap {
    move || {
        let mut world = World::new();
        let entity = world.spawn(body(0));
        world.insert_resource(Count(0));
        (0..SYSTEMS).for_each(|_| _ = world.add_system(system()));
        let time = passes_over(&mut world, UPDATES, |world| world.update(1.0 / 60.0));
        let count = world.resource::<Count>().unwrap().0;
        tiny_lap(time, count, world.get::<Position>(entity).unwrap())
    }
}

fn bevy_tiny(add: fn(&mut bevy::Schedule)) -> impl Fn() -> Lap {
    move || {
        let (mut world, mut schedule) = (bevy::World::new(), bevy::Schedule::default());
        let entity = world.spawn(body(0)).id();
        world.insert_resource(Count(0));
        schedule.set_executor(SingleThreadedExecutor::new());
        (0..SYSTEMS).for_each(|_| add(&mut schedule));
        let mut both = (world, schedule);
        let time = passes_over(&mut both, UPDATES, |(world, schedule)| schedule.run(world));
        let count = both.0.resource::<Count>().0;
        tiny_lap(time, count, both.0.get::<Position>(entity).unwrap())
    }
}

fn tiny_races() -> [Race; 2] {
    let our_counter = || SystemFn::new(|mut count: ResMut<Count>| count.0 += 1);
    let bevy_counter = bevy_tiny(|schedule| {
        schedule.add_systems(|mut count: bevy::ResMut<Count>| count.0 += 1);
    });
    let our_mover = || {
        SystemFn::new(|mut bodies: View<(&mut Position, &Velocity)>| {
            for (position, velocity) in &mut bodies {
                advance(position, velocity);
            }
        })
    };
    let bevy_mover = bevy_tiny(|schedule| {
        schedule.add_systems(|mut bodies: bevy::Query<(&mut Position, &Velocity)>| {
            for (mut position, velocity) in &mut bodies {
                advance(&mut position, velocity);
            }
        });
    });
    [
        Race::new("100 tiny systems, a resource", 0.5, our_tiny(our_counter))
            .against("bevy_ecs", bevy_counter),
        Race::new("100 tiny systems, a view", 0.5, our_tiny(our_mover))
            .against("bevy_ecs", bevy_mover),
    ]
}

#[cfg(feature = "rayon")]
fn two_heavy(threads: usize) -> impl Fn() -> Lap {
    let swirl = |x: &mut f32| (0..16).for_each(|_| *x = (*x + 1.0).sin());
    move || {
        let mut ours = Ours::default();
        ours.spawn_batch(ENTITIES);
        ours.0
            .add_system(SystemFn::new(move |mut all: View<&mut Position>| {
                all.iter_mut().for_each(|position| swirl(&mut position.x));
            }));
        ours.0
            .add_system(SystemFn::new(move |mut all: View<&mut Velocity>| {
                all.iter_mut().for_each(|velocity| swirl(&mut velocity.x));
            }));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let updates = || passes_over(&mut ours, 2, |ours| ours.0.update(0.0));
        Lap {
            time: pool.build().unwrap().install(updates),
            units: 2 * ENTITIES,
            check: ours.digest(),
        }
    }
}

pub(super) fn races() -> Vec<Race> {
    let walk = |name, tables| {
        let entities = ENTITIES;
        let population = Population { entities, tables };
        let race = Race::new(name, 1.0, population.lap(walk_view)).within_noise();
        race.against("ours, query_mut", population.lap(Ours::advance_with_for))
    };
    let mut races = vec![
        walk("View, iterate 100,000", 1),
        walk("View, iterate 1,000 tables", 1000),
        Race::new("View, get in random order", 1.1, get(get_from_view))
            .against("hecs", get(Hecs::get_each_through_view)),
    ];
    races.extend(tiny_races());
    #[cfg(feature = "rayon")]
    races.push(
        Race::new("two heavy systems, two threads", 0.6, two_heavy(2))
            .against("ours, one thread", two_heavy(1)),
    );
    races
}
