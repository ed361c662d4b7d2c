use ecs_scene::prelude::*;

use super::{print_cost, print_header};
use crate::components::{Body, Health, Position, Velocity, advance, body};
use crate::contenders::{Contender, Ours};
use crate::heap::Meter;

#[derive(Event)]
struct Healed {
    entity: Entity,
}

pub fn memory() {
    print_header();
    print_cost(
        "Bytes of an unnamed entity beyond its components",
        overhead(),
        24.0,
    );
    print_cost(
        "Allocations in 100 steady updates",
        steady_allocations() as f64,
        0.0,
    );
    print_cost(
        "Bytes of 60 snapshots with one type written, over 60 Vecs of it",
        snapshot_share(),
        1.1,
    );
    print_cost(
        "Bytes of a binary save, over hecs with lz4_flex",
        crate::races::save_size_ratio(),
        0.85,
    );
}

/// Arrays double, so at a power of two they have no spare capacity. The difference between two
/// such sizes leaves out the fixed cost of a world as well.
fn overhead() -> f64 {
    const HALF: usize = 1 << 17;
    let meter = Meter::start();
    let mut world = Ours::default();
    let [half, whole] = [0..HALF, HALF..2 * HALF].map(|range| {
        for nth in range {
            world.spawn(nth);
        }
        meter.held()
    });
    (whole - half) as f64 / HALF as f64 - size_of::<Body>() as f64
}

/// It counts the first snapshot's copy of all that the sixty share.
fn snapshot_share() -> f64 {
    const BODIES: usize = 100_000;
    const FRAMES: usize = 60;
    let mut ours = Ours::default();
    ours.spawn_batch(BODIES);
    let meter = Meter::start();
    let history = [(); FRAMES].map(|()| {
        ours.advance_with_for();
        (ours.0.snapshot().unwrap(), ours.digest())
    });
    let held = meter.held();
    for (snapshot, digest) in &history {
        ours.0.rollback(snapshot).unwrap();
        assert_eq!(ours.digest(), *digest, "each snapshot holds its own frame");
    }
    held as f64 / (FRAMES * BODIES * size_of::<Position>()) as f64
}

fn steady_allocations() -> usize {
    let mut world = World::new();
    let first = world.spawn(body(0));
    world.spawn_batch((1..1000).map(body));
    world.on(|event: &Healed, ctx| ctx.get_mut::<Health>(event.entity).unwrap().current += 1);
    world.add_system_fn(|world, _| {
        for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
            advance(position, velocity);
        }
        world.each::<(Entity, &Health)>(|(entity, _), ctx| ctx.emit(Healed { entity }));
    });
    (0..3).for_each(|_| world.update(0.1));
    let meter = Meter::start();
    (0..100).for_each(|_| world.update(0.1));
    assert_eq!(
        world.get::<Health>(first).unwrap().current,
        103,
        "every event was heard"
    );
    meter.allocations()
}
