//! Random changes, updates, saves and rollbacks. After each, states, timers, required components and
//! indexes must be as a naive model says.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::required::{ColonistComponent, NeedsComponent, PlaceComponent};
use crate::support::*;

#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[component(index)]
struct CellComponent(u8);

#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[component(index, sparse)]
struct TeamComponent(u8);

#[derive(Component, Clone)]
struct BossComponent(#[component(on_dead = remove)] Entity);

#[derive(Resource, Clone, Default, PartialEq, Debug)]
struct CountsResource {
    harvests: u32,
    starts: u32,
}

#[derive(Clone, Default, PartialEq, Debug)]
struct Thing {
    /// How many it has of `Place`, `Needs` and `Colonist`, each of which requires the one before.
    depth: usize,
    cell: u8,
    team: Option<u8>,
    boss: Option<u32>,
}

#[derive(Clone, Default)]
struct Model {
    /// Each is named by its key, and a later one's is higher.
    things: BTreeMap<u32, Thing>,
    is_playing: bool,
    elapsed: u32,
    counts: CountsResource,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Spawn(u8),
    Destroy(usize),
    Add(usize, usize),
    Remove(usize, usize),
    Move(usize, u8),
    Join(usize, Option<u8>),
    Follow(usize, usize),
    Play(bool),
    Update,
    Keep,
    Restore(usize),
    Rollback(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let any = || 0..99_usize;
    prop_oneof![
        3 => (0..3_u8).prop_map(Step::Spawn),
        1 => any().prop_map(Step::Destroy),
        2 => (any(), 1..4_usize).prop_map(|(nth, depth)| Step::Add(nth, depth)),
        2 => (any(), 1..4_usize).prop_map(|(nth, depth)| Step::Remove(nth, depth)),
        2 => (any(), 0..3_u8).prop_map(|(nth, cell)| Step::Move(nth, cell)),
        2 => (any(), proptest::option::of(0..3_u8)).prop_map(|(nth, team)| Step::Join(nth, team)),
        2 => (any(), any()).prop_map(|(nth, boss)| Step::Follow(nth, boss)),
        2 => proptest::bool::ANY.prop_map(Step::Play),
        4 => Just(Step::Update),
        2 => Just(Step::Keep),
        1 => any().prop_map(Step::Restore),
        1 => any().prop_map(Step::Rollback),
    ]
}

fn harvest(
    mut counts: ResMut<CountsResource>,
    mut all: View<(&mut CellComponent, &mut TeamComponent)>,
) {
    counts.harvests += 1;
    all.iter_mut()
        .for_each(|(cell, team)| std::mem::swap(&mut cell.0, &mut team.0));
}

struct Run {
    world: World,
    model: Model,
    spawned: u32,
    kept: Vec<(Scene, Snapshot, Model)>,
}

impl Run {
    fn pick(&self, nth: usize) -> Option<(u32, Entity)> {
        let key = *self
            .model
            .things
            .keys()
            .nth(nth % self.model.things.len().max(1))?;
        Some((key, self.world.find(&key.to_string()).unwrap()))
    }

    fn step(&mut self, step: Step) -> Option<()> {
        match step {
            Step::Spawn(cell) => {
                self.spawned += 1;
                self.world
                    .add_entity(
                        EntityBuilder::named(self.spawned.to_string()).add(CellComponent(cell)),
                    )
                    .unwrap();
                self.model.things.insert(
                    self.spawned,
                    Thing {
                        cell,
                        ..Thing::default()
                    },
                );
            }
            Step::Destroy(nth) => {
                let (key, entity) = self.pick(nth)?;
                self.world.remove_entity(entity);
                self.model.things.remove(&key);
                self.model
                    .things
                    .values_mut()
                    .for_each(|it| _ = it.boss.take_if(|boss| *boss == key));
            }
            Step::Add(nth, depth) => {
                let (key, entity) = self.pick(nth)?;
                let thing = self.model.things.get_mut(&key)?;
                thing.depth = thing.depth.max(depth);
                match depth {
                    1 => self.world.add(entity, PlaceComponent::default()),
                    2 => self
                        .world
                        .add_bundle(entity, (NeedsComponent(0), CellComponent(thing.cell))),
                    _ => self.world.add(entity, ColonistComponent),
                }
                .unwrap();
            }
            Step::Remove(nth, depth) => {
                let (key, entity) = self.pick(nth)?;
                let thing = self.model.things.get_mut(&key)?;
                let removed = self
                    .world
                    .remove_named(entity, ["Place", "Needs", "Colonist"][depth - 1]);
                assert_eq!(
                    removed.ok(),
                    (depth >= thing.depth).then_some(depth == thing.depth)
                );
                thing.depth -= usize::from(depth == thing.depth);
            }
            Step::Move(nth, cell) => {
                let (key, entity) = self.pick(nth)?;
                self.world.get_mut::<CellComponent>(entity).unwrap().0 = cell;
                self.model.things.get_mut(&key)?.cell = cell;
            }
            Step::Join(nth, team) => {
                let (key, entity) = self.pick(nth)?;
                match team {
                    Some(team) => self.world.add(entity, TeamComponent(team)).unwrap(),
                    None => _ = self.world.remove::<TeamComponent>(entity),
                }
                self.model.things.get_mut(&key)?.team = team;
            }
            Step::Follow(nth, boss) => {
                let ((key, entity), boss) = self.pick(nth).zip(self.pick(boss))?;
                self.world.add(entity, BossComponent(boss.1)).unwrap();
                self.model.things.get_mut(&key)?.boss = Some(boss.0);
            }
            Step::Play(is_playing) => {
                self.world.set_state(if is_playing {
                    Phase::Playing
                } else {
                    Phase::Menu
                });
                self.model.counts.starts += u32::from(is_playing && !self.model.is_playing);
                self.model.is_playing = is_playing;
            }
            Step::Update => {
                self.world.update(1.0);
                self.model.elapsed += u32::from(self.model.is_playing);
                if self.model.elapsed == 3 {
                    (self.model.elapsed, self.model.counts.harvests) =
                        (0, self.model.counts.harvests + 1);
                    for Thing { cell, team, .. } in self.model.things.values_mut() {
                        team.iter_mut().for_each(|team| std::mem::swap(team, cell));
                    }
                }
            }
            Step::Keep => self.kept.push((
                save(&self.world),
                self.world.snapshot().unwrap(),
                self.model.clone(),
            )),
            Step::Restore(nth) | Step::Rollback(nth) => {
                let (file, snapshot, model) = self.kept.get(nth % self.kept.len().max(1))?;
                match step {
                    Step::Restore(_) => _ = self.world.restore_scene(file).unwrap(),
                    _ => self.world.rollback(snapshot).unwrap(),
                }
                self.model = model.clone();
            }
        }
        Some(())
    }

    fn check(&mut self) {
        let Self { world, model, .. } = self;
        assert_eq!(world.resource(), Some(&model.counts));
        assert_eq!(world.resource() == Some(&Phase::Playing), model.is_playing);
        let entities = BTreeMap::from_iter(
            model
                .things
                .keys()
                .map(|&key| (key, world.find(&key.to_string()).unwrap())),
        );
        let those = |test: &dyn Fn(&Thing) -> bool| {
            Vec::from_iter(
                model
                    .things
                    .iter()
                    .filter(|it| test(it.1))
                    .map(|it| entities[it.0]),
            )
        };
        let filters = [
            Filter::new().with::<PlaceComponent>(),
            Filter::new().with::<NeedsComponent>(),
            Filter::new().with::<ColonistComponent>(),
        ];
        for (nth, filter) in (0..).zip(filters) {
            assert_eq!(
                world.matching(&filter),
                those(&|it| it.depth > nth as usize)
            );
            assert_eq!(
                world.indexed(&CellComponent(nth)),
                those(&|it| it.cell == nth)
            );
            assert_eq!(
                world.indexed(&TeamComponent(nth)),
                those(&|it| it.team == Some(nth))
            );
        }
        for (&key, &entity) in &entities {
            let found =
                world.run(|bosses: Referrers<BossComponent>| Vec::from_iter(bosses.get(entity)));
            assert_eq!(found.unwrap(), those(&|it| it.boss == Some(key)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn states_timers_requirements_and_indexes_agree_with_a_naive_model(
        steps in prop::collection::vec((step(), proptest::bool::weighted(0.3)), 0..80)
    ) {
        let mut world = empty();
        world.insert_resource(CountsResource::default());
        world.add_system(SystemFn::new(harvest).when(Phase::Playing).every(3.0));
        world.add_system(SystemFn::new(|mut counts: ResMut<CountsResource>| counts.starts += 1).on_enter(Phase::Playing));
        let mut run = Run { world, model: Model::default(), spawned: 0, kept: Vec::new() };
        // An index must be right however long it has not been asked.
        for (step, is_checked) in steps {
            run.step(step);
            if is_checked {
                run.check();
            }
        }
        run.check();
    }
}
