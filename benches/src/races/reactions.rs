//! Conditions, systems for events, and indexes.

use bevy_ecs::prelude as bevy;
use bevy_ecs::schedule::{IntoScheduleConfigs, SingleThreadedExecutor};
use ecs_scene::prelude::*;

use super::{ENTITIES, Lap, Race, passes_over, timed};
use crate::components::{Health, body};

const SYSTEMS: usize = 100;
const UPDATES: usize = 2000;
const VALUES: u32 = 1_000_000;
const WRITTEN: usize = 100;
const LOOKUPS: u32 = 20;

#[derive(bevy::Resource)]
struct Settings {
    is_on: bool,
    runs: u64,
}

const OFF: Settings = Settings {
    is_on: false,
    runs: 0,
};

fn our_conditions() -> Lap {
    let mut world = World::new();
    world.insert_resource(OFF);
    for _ in 0..SYSTEMS {
        let system = SystemFn::new(|mut settings: ResMut<Settings>| settings.runs += 1);
        world.add_system(system.run_if(|settings: Res<Settings>| settings.is_on));
    }
    let time = passes_over(&mut world, UPDATES, |world| world.update(1.0 / 60.0));
    world.resource_mut::<Settings>().unwrap().is_on = true;
    world.update(0.0);
    Lap {
        time,
        units: SYSTEMS * UPDATES,
        check: world.resource::<Settings>().unwrap().runs,
    }
}

fn bevy_conditions() -> Lap {
    let (mut world, mut schedule) = (bevy::World::new(), bevy::Schedule::default());
    world.insert_resource(OFF);
    schedule.set_executor(SingleThreadedExecutor::new());
    for _ in 0..SYSTEMS {
        let system = |mut settings: bevy::ResMut<Settings>| settings.runs += 1;
        schedule.add_systems(system.run_if(|settings: bevy::Res<Settings>| settings.is_on));
    }
    let mut both = (world, schedule);
    let time = passes_over(&mut both, UPDATES, |(world, schedule)| schedule.run(world));
    let (mut world, mut schedule) = both;
    world.resource_mut::<Settings>().is_on = true;
    schedule.run(&mut world);
    Lap {
        time,
        units: SYSTEMS * UPDATES,
        check: world.resource::<Settings>().runs,
    }
}

#[derive(Event)]
struct Healed {
    entity: Entity,
}

#[derive(bevy::Event)]
struct BevyHealed {
    entity: bevy::Entity,
}

fn our_events() -> Lap {
    let mut world = World::new();
    let entities = world.spawn_batch((0..ENTITIES).map(body));
    world.add_system(|event: On<Healed>, mut all: View<&mut Health>| {
        all.get_mut(event.entity).unwrap().current += 1;
    });
    let (time, ()) = timed(|| {
        entities
            .iter()
            .for_each(|&entity| world.emit(Healed { entity }))
    });
    Lap {
        time,
        units: ENTITIES,
        check: world.query::<&Health>().map(|it| it.current as u64).sum(),
    }
}

fn bevy_events() -> Lap {
    let mut world = bevy::World::new();
    let entities = Vec::from_iter(world.spawn_batch((0..ENTITIES).map(body)));
    world.add_observer(
        |event: bevy::On<BevyHealed>, mut all: bevy::Query<&mut Health>| {
            all.get_mut(event.entity).unwrap().current += 1;
        },
    );
    let (time, ()) = timed(|| {
        entities
            .iter()
            .for_each(|&entity| world.trigger(BevyHealed { entity }))
    });
    Lap {
        time,
        units: ENTITIES,
        check: world
            .query::<&Health>()
            .iter(&world)
            .map(|it| it.current as u64)
            .sum(),
    }
}

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(index)]
struct CellComponent {
    x: u32,
    y: u32,
}

/// Only the look-ups are timed, each after its own writes.
fn lookups(find: fn(&mut World, &CellComponent) -> usize) -> impl Fn() -> Lap {
    move || {
        let mut world = World::new();
        let entities = world.spawn_batch((0..VALUES).map(|nth| CellComponent {
            x: nth % 1000,
            y: nth / 1000,
        }));
        find(&mut world, &CellComponent { x: 0, y: 0 });
        let mut lap = Lap {
            time: Default::default(),
            units: LOOKUPS as usize,
            check: 0,
        };
        for round in 0..LOOKUPS {
            let goal = CellComponent { x: round, y: 7 };
            for nth in 0..WRITTEN {
                let entity = entities[(nth * 9973 + round as usize * 31) % entities.len()];
                *world.get_mut::<CellComponent>(entity).unwrap() = CellComponent {
                    x: round + nth as u32 % 10,
                    y: 7,
                };
            }
            let (time, found) = timed(|| find(&mut world, &goal));
            (lap.time, lap.check) = (lap.time + time, lap.check + found as u64);
        }
        lap
    }
}

pub(super) fn races() -> [Race; 3] {
    let by_index = lookups(|world, cell| {
        world
            .run(|cells: Index<CellComponent>| cells.get(cell).count())
            .unwrap()
    });
    let by_scan = lookups(|world, cell| {
        world
            .query::<&CellComponent>()
            .filter(|it| *it == cell)
            .count()
    });
    [
        Race::new("100 systems whose condition is false", 0.5, our_conditions)
            .against("bevy_ecs", bevy_conditions),
        Race::new("an event to a system with a view", 0.7, our_events)
            .against("bevy_ecs", bevy_events),
        Race::new("a look-up by value after 100 writes", 0.25, by_index)
            .against("ours, a scan", by_scan),
    ]
}
