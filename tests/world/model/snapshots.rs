//! Two worlds take the same random steps. One also strays from them, and jumps back and forward
//! between snapshots. Whatever can be observed must be as in the straight run.

use std::collections::{BTreeMap, BTreeSet};

use ecs_scene::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;

use super::compare::record;
use super::kinds::{KINDS, Sample, with_type};
use super::real::{Poked, Real, called, filter};
use super::steps::{self, Call, RULES, Step};

#[derive(Component, Clone, PartialEq, Debug)]
struct TetherComponent {
    #[component(on_dead = clear)]
    target: Option<Entity>,
    #[component(on_dead = destroy)]
    anchor: Entity,
    pokes: u32,
}

impl Lifecycle for TetherComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.pokes += 100;
        ctx.listen(|this: &mut Self, _: &Poked, ctx| {
            this.pokes += 1;
            called(Call::Event("tether"), Some(ctx.owner()), ctx);
        });
        ctx.listen_to(self.target.unwrap_or_default(), |_, _: &Poked, ctx| {
            called(Call::Event("tether's target"), Some(ctx.owner()), ctx);
        });
    }
}

/// A step, and something that the naive model does not know of, on two of the latest handles.
type Turn = (Step, u8, [usize; 2]);

fn turn() -> impl Strategy<Value = Turn> {
    (steps::step(), 0..10_u8, [0..6_usize, 0..6])
}

fn take(real: &mut Real, (step, extra, picks): &Turn) {
    real.step(step);
    let recent = |back| {
        real.handles()
            .iter()
            .rev()
            .nth(back)
            .copied()
            .unwrap_or_default()
    };
    let [a, b] = picks.map(recent);
    let tether = |target, anchor| TetherComponent {
        target,
        anchor,
        pokes: 0,
    };
    let world = &mut real.world;
    match extra {
        0 | 1 => _ = world.set_parent(a, b),
        2 => _ = world.add(a, tether(Some(b), Entity::NONE)),
        3 => _ = world.add(a, tether(None, b)),
        4 => {
            _ = world.on_entity(a, move |_: &Poked, ctx| {
                called(Call::Event("about"), Some(a), ctx)
            })
        }
        5 | 6 => world.emit(Poked { entity: a }),
        _ => {}
    }
}

/// The state in every order in which it can be read.
fn observe(real: &Real) -> String {
    let world = &real.world;
    let entities = real.handles().iter().map(|&entity| {
        let family = (world.parent(entity), Vec::from_iter(world.children(entity)));
        let tags = Vec::from_iter(world.tags(entity));
        (
            entity,
            world.is_alive(entity),
            record(world, entity),
            tags,
            family,
            world.get::<TetherComponent>(entity),
        )
    });
    let queries = KINDS.map(|kind| with_type!(kind, T => Vec::from_iter(world.query::<(Entity, &T)>().map(|(entity, value)| (entity, T::read(value))))));
    let orders = (world.entities(), Vec::from_iter(world.query::<Entity>()));
    format!(
        "{:#?}",
        (
            Vec::from_iter(entities),
            queries,
            orders,
            world.checksum().unwrap()
        )
    )
}

/// Keeps its own picture of the world from what a watch reports.
struct Mirror {
    watch: Watch,
    filter: Filter,
    tethers: BTreeMap<Entity, Option<TetherComponent>>,
}

impl Mirror {
    fn assert_agrees(&mut self, world: &mut World, is_tracking: bool) {
        let changes = self.watch.poll(world);
        for entity in changes.removed() {
            assert!(self.tethers.remove(entity).is_some());
        }
        for &entity in changes.changed() {
            assert_eq!(changes.previous(entity), self.tethers[&entity].as_ref());
        }
        let value = |entity| {
            world
                .get::<TetherComponent>(entity)
                .filter(|_| is_tracking)
                .cloned()
        };
        for &entity in changes.added().iter().chain(changes.changed()) {
            assert_ne!(
                self.tethers.insert(entity, value(entity)),
                Some(value(entity))
            );
        }
        let matching = BTreeSet::from_iter(world.matching(&self.filter));
        assert_eq!(
            self.tethers,
            matching
                .into_iter()
                .map(|entity| (entity, value(entity)))
                .collect()
        );
    }
}

fn assert_hooks_are_paired(real: &mut Real) {
    real.take_calls();
    let has = |entity| {
        KINDS
            .into_iter()
            .filter(|kind| kind.has_hooks())
            .filter(|kind| with_type!(kind, T => real.world.has::<T>(entity)))
            .count()
    };
    let present: usize = real.world.entities().into_iter().map(has).sum();
    assert_eq!(real.unpaired_hooks, present as isize);
}

proptest! {
    #![proptest_config(super::config())]

    #[test]
    fn a_world_that_rolls_back_and_forward_agrees_with_a_straight_run(
        observers in steps::observers(),
        has_mirrors in any::<bool>(),
        turns in vec(turn(), 2..25),
        jumps in vec((vec(turn(), 0..4), any::<usize>(), 0..6_usize), 1..12),
    ) {
        let mut straight = Real::new(observers);
        let mut expected = vec![(Vec::new(), observe(&straight))];
        for turn in &turns {
            take(&mut straight, turn);
            expected.push((straight.take_calls(), observe(&straight)));
        }

        let mut real = Real::new(observers);
        let filters = [Filter::new().tracking::<TetherComponent>()].into_iter().chain(RULES.iter().map(filter));
        let mirror = |filter: Filter| Mirror { watch: real.world.watch(filter.clone()), filter, tethers: BTreeMap::new() };
        let mut mirrors: Vec<_> = filters.filter(|_| has_mirrors).map(mirror).collect();
        let mut snapshots: Vec<(usize, Snapshot, Vec<Entity>)> = vec![(0, real.world.snapshot().unwrap(), Vec::new())];
        for (detour, pick, length) in &jumps {
            detour.iter().for_each(|turn| take(&mut real, turn));
            let (start, snapshot, handles) = snapshots[snapshots.len() - 1 - pick % snapshots.len().min(1 + pick % 9)].clone();
            let script = detour.first().map_or(&[][..], |turn| &turn.0.script);
            real.roll_back(&snapshot, &handles, script);
            prop_assert_eq!(&observe(&real), &expected[start].1);
            assert_hooks_are_paired(&mut real);
            for (nth, mirror) in mirrors.iter_mut().enumerate().filter(|_| pick % 3 != 0) {
                mirror.assert_agrees(&mut real.world, nth == 0);
            }
            for nth in (start..turns.len()).take(*length) {
                take(&mut real, &turns[nth]);
                prop_assert_eq!(&(real.take_calls(), observe(&real)), &expected[nth + 1]);
                snapshots.push((nth + 1, real.world.snapshot().unwrap(), real.handles().to_vec()));
            }
        }
        prop_assert_eq!(real.unpaired_hooks_after_drop(), 0);
    }
}
