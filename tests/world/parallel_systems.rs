//! Systems that run at once give the result of running in order.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use ecs_scene::prelude::*;
use proptest::prelude::*;

use crate::support::*;

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

/// Makes a system long enough to be worth a thread.
fn toil() {
    thread::sleep(Duration::from_micros(60));
}

/// A number, which is both a component and a resource.
trait Cell: Component + DerefMut<Target = u32> {
    fn new(value: u32) -> Self;
}

macro_rules! cells {
    ($($name:ident)*) => {$(
        #[derive(Component)]
        struct $name(u32);

        impl Cell for $name {
            fn new(value: u32) -> Self {
                Self(value)
            }
        }

        impl Deref for $name {
            type Target = u32;

            fn deref(&self) -> &u32 {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut u32 {
                &mut self.0
            }
        }
    )*};
}

cells!(Gold Iron Salt);

/// The order of two calls shows in the result.
fn mix(value: &mut u32, other: u32) {
    *value = value.wrapping_mul(31).wrapping_add(other);
}

fn system_of<A: Cell, B: Cell>(kind: u8, salt: u32) -> SystemFn {
    match kind {
        0 => SystemFn::new(move |mut cells: View<(&mut A, Option<&B>)>| {
            toil();
            for (a, b) in &mut cells {
                mix(a, b.map_or(salt, |b| **b));
            }
        }),
        1 => SystemFn::new(move |mut cells: View<(&mut A, With<B>)>| {
            toil();
            cells.par_iter().for_each(|(a, ())| mix(a, salt));
        }),
        2 => SystemFn::new(|mut cells: View<(&mut A, Without<B>)>, total: Res<B>| {
            toil();
            cells.iter_mut().for_each(|(a, ())| mix(a, **total));
        }),
        3 => SystemFn::new(|cells: View<&A>, mut total: ResMut<B>| {
            cells.iter().for_each(|a| mix(&mut total, **a));
        }),
        4 => SystemFn::new(move |cells: View<(Entity, &A)>, mut commands: Commands| {
            toil();
            let born = commands.spawn((A::new(salt), B::new(1)));
            commands.emit(Ping(born.to_bits() as u32));
            for (entity, a) in &cells {
                match **a % 7 {
                    0 => commands.remove_entity(entity),
                    1 => commands.add(entity, B::new(**a)),
                    2 => commands.remove::<B>(entity),
                    _ => {}
                }
            }
            assert!(!salt.is_multiple_of(5), "commands {salt}");
        }),
        5 => SystemFn::new(move |mut total: ResMut<A>| {
            toil();
            mix(&mut total, salt);
            assert!(!total.is_multiple_of(4), "total {salt}");
        }),
        _ => SystemFn::new(move |world: &mut World| _ = world.spawn(A::new(salt))),
    }
}

/// A system's kind, its pair of types, a number of its own, and whether it is on the fixed step.
type Recipe = (u8, usize, u32, bool);

/// All that can be seen of a few updates.
fn outcome(recipes: &[Recipe]) -> Vec<String> {
    let (mut world, log) = logged_world();
    world.insert_resource(Gold(1));
    world.insert_resource(Iron(2));
    world.insert_resource(Salt(3));
    for nth in 0..6 {
        world.spawn((Gold(nth), Iron(nth)));
        world.spawn((Iron(nth), Salt(nth)));
        world.spawn(Gold(nth));
    }
    world.on(|ping: &Ping, ctx| mix(&mut ctx.resource_mut::<Gold>().unwrap().0, ping.0));
    world.on_named("*", |event, ctx| {
        note(ctx, format!("{} {:?}", event.name(), event.entity()))
    });
    let pairs = [
        system_of::<Gold, Iron>,
        system_of::<Iron, Salt>,
        system_of::<Salt, Gold>,
        system_of::<Iron, Gold>,
    ];
    for &(kind, pair, salt, is_fixed) in recipes {
        let system = pairs[pair](kind, salt);
        world.add_system(if is_fixed { system.fixed() } else { system });
    }
    for _ in 0..4 {
        let update = std::panic::AssertUnwindSafe(|| world.update(1.0 / 40.0));
        if let Err(panic) = std::panic::catch_unwind(update) {
            log.push(panic.downcast_ref::<String>().unwrap());
        }
    }
    let totals = |a: Res<Gold>, b: Res<Iron>, c: Res<Salt>| [a.0, b.0, c.0];
    log.push(format!(
        "{:?} {:?}",
        world.run(totals).unwrap(),
        world.entities()
    ));
    log.push(world.to_json().unwrap());
    log.take()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..Default::default() })]

    #[test]
    fn random_systems_give_the_same_save_events_and_panics_on_one_thread_and_on_many(
        recipes in prop::collection::vec((0..7_u8, 0..4_usize, 0..99_u32, prop::bool::weighted(0.2)), 2..14)
    ) {
        prop_assert_eq!(on_threads(4, || outcome(&recipes)), on_threads(1, || outcome(&recipes)));
    }
}

#[test]
fn heavy_systems_that_filters_part_run_at_the_same_time() {
    // After the first update, which measures them, neither can finish until the other has begun.
    let begun = Arc::new(AtomicUsize::new(0));
    let meet = move || {
        toil();
        let (nth, start) = (begun.fetch_add(1, SeqCst), Instant::now());
        while nth >= 2 && begun.load(SeqCst) < 4 {
            assert!(start.elapsed().as_secs() < 60, "the other never began");
            thread::yield_now();
        }
    };
    let (first, second) = (meet.clone(), meet);
    let mut world = World::new();
    world.add_system(SystemFn::new(move |_: View<(&mut Gold, With<DeadTag>)>| {
        first()
    }));
    world.add_system(SystemFn::new(|_: View<&Iron>| {}));
    let last = move |_: View<(&mut Gold, Without<DeadTag>)>, _: Commands| second();
    world.add_system(SystemFn::new(last));
    on_threads(2, || (0..2).for_each(|_| world.update(0.0)));
}

#[test]
fn a_heavy_system_with_nobody_to_run_beside_stays_on_the_callers_thread() {
    let (mut world, threads) = (World::new(), Log::<ThreadId>::new());
    world.insert_resource(threads.clone());
    let work = |threads: &Log<ThreadId>| {
        toil();
        threads.push(thread::current().id());
    };
    world.add_system(SystemFn::new(
        move |log: Res<Log<ThreadId>>, _: Commands| work(&log),
    ));
    world.add_system(SystemFn::new(move |log: Res<Log<ThreadId>>| work(&log)));
    world.add_system(SystemFn::new(move |log: ResMut<Log<ThreadId>>| work(&log)));
    (0..2).for_each(|_| world.update(0.0));
    assert_eq!(threads.take(), [thread::current().id(); 6]);
}
