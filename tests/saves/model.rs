//! Two games take the same random steps. One plays on, and the other goes through binary saves. Nothing that a
//! game can see may tell them apart.

use std::collections::{BTreeMap, BTreeSet};

use ecs_scene::AnyComponent;
use proptest::prelude::*;

use crate::support::*;

#[derive(Component, Clone, Default)]
struct CellComponent {
    serial: u32,
    value: u64,
    known: BTreeSet<Entity>,
}

#[derive(Component, Clone, Default)]
struct EarComponent {
    heard: u64,
}

#[derive(Component, Clone, Default)]
#[component(sparse)]
struct SparkComponent(u64);

#[derive(Component, Clone, Default)]
#[component(columns, requires(HealthComponent))]
struct WideComponent {
    a: u8,
    b: f32,
}

#[derive(serde::Serialize, serde::Deserialize, Clone)]
#[serde(tag = "kind")]
enum Errand {
    Visit { whom: Option<Entity> },
}

#[derive(Component, Clone)]
struct ErrandComponent {
    errand: Errand,
}

#[derive(Resource, Clone, Default)]
struct MixResource {
    mix: u64,
    serials: u32,
    last: Option<Entity>,
}

impl MixResource {
    fn add(&mut self, value: u64) -> u64 {
        self.mix = (self.mix ^ value)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(23)
            ^ 1;
        self.mix
    }
}

#[derive(Event)]
struct Shout;

impl Lifecycle for EarComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.listen(|this, _: &Shout, ctx| {
            this.heard = ctx.resource_mut::<MixResource>().unwrap().add(this.heard)
        });
    }
}

fn stir(
    mut cells: View<(&mut CellComponent, Option<&mut SparkComponent>)>,
    mut mix: ResMut<MixResource>,
) {
    for (cell, spark) in &mut cells {
        cell.value = mix.add(cell.value ^ u64::from(cell.serial));
        spark.into_iter().for_each(|it| it.0 = mix.add(it.0));
    }
}

fn crackle(mut sparks: View<&mut SparkComponent>, mut mix: ResMut<MixResource>) {
    for spark in &mut sparks {
        spark.0 = mix.add(spark.0);
    }
}

fn breed(world: &mut World) {
    let mix = world.resource::<MixResource>().unwrap().mix;
    match world
        .query::<(Entity, &CellComponent)>()
        .next()
        .map(|it| it.0)
    {
        Some(first) if mix.is_multiple_of(3) => _ = world.remove_entity(first),
        _ => _ = spawn(world, None),
    }
    world.emit(Shout);
}

fn spawn(world: &mut World, name: Option<String>) -> Entity {
    let mix = world.resource_mut::<MixResource>().unwrap();
    mix.serials += 1;
    let cell = CellComponent {
        serial: mix.serials,
        ..CellComponent::default()
    };
    let builder = name
        .filter(|it| world.find(it).is_none())
        .map_or_else(EntityBuilder::new, EntityBuilder::named);
    let entity = world.add_entity(builder.add(cell)).unwrap();
    world.resource_mut::<MixResource>().unwrap().last = Some(entity);
    entity
}

fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(MixResource::default());
    world.add_system(SystemFn::new(stir).fixed());
    world.add_system(crackle);
    world.add_system(SystemFn::new(breed).every(0.05));
    world
}

#[derive(Clone, Debug)]
enum Step {
    Spawn(Option<u8>),
    /// The kind of change, and two entities.
    Change(u8, usize, usize),
    Update(f32),
    StreamOut(usize, usize),
    Return(usize),
    /// Only the second game takes this one: into a new world, or into its own.
    SaveAndRestore(bool),
    Keep(bool),
    GoBack(usize),
    Snapshot,
    Rollback(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let any = || 0..99_usize;
    prop_oneof![
        5 => proptest::option::of(0..6_u8).prop_map(Step::Spawn),
        16 => (0..16_u8, any(), any()).prop_map(|(kind, a, b)| Step::Change(kind, a, b)),
        4 => (0.0..0.04_f32).prop_map(Step::Update),
        3 => (any(), any()).prop_map(|(a, b)| Step::StreamOut(a, b)),
        3 => any().prop_map(Step::Return),
        4 => prop::bool::weighted(0.7).prop_map(Step::SaveAndRestore),
        1 => proptest::bool::ANY.prop_map(Step::Keep),
        1 => any().prop_map(Step::GoBack),
        1 => Just(Step::Snapshot),
        1 => any().prop_map(Step::Rollback),
    ]
}

/// For the serial of each entity of a part, its value and its friend's serial when it left.
type Left = BTreeMap<u32, (u64, Option<u32>)>;

struct Game {
    world: World,
    parts: BTreeMap<String, (Vec<u8>, Left)>,
    saves: Vec<Scene>,
    snapshots: Vec<Snapshot>,
}

fn toggle<C: AnyComponent>(world: &mut World, entity: Entity, component: C) {
    if world.has::<C>(entity) {
        world.remove::<C>(entity);
    } else {
        world.add(entity, component).unwrap();
    }
}

impl Game {
    fn new() -> Self {
        Self {
            world: new_world(),
            parts: BTreeMap::new(),
            saves: Vec::new(),
            snapshots: Vec::new(),
        }
    }

    fn pick(&self, nth: usize) -> Option<Entity> {
        let all = self.world.entities();
        all.get(nth % all.len().max(1)).copied()
    }

    fn serial(&self, entity: Entity) -> Option<u32> {
        Some(self.world.get::<CellComponent>(entity)?.serial)
    }

    fn friend(&self, entity: Entity) -> Option<Entity> {
        self.world.get::<FriendComponent>(entity)?.of
    }

    fn change(&mut self, kind: u8, a: Entity, b: Entity) {
        let (friend, world) = (self.friend(a), &mut self.world);
        match kind {
            0 => _ = world.remove_entity(a),
            // It may be absent.
            1 => _ = friend.map(|it| world.remove_entity(it)),
            2 | 3 => toggle(world, a, EarComponent::default()),
            4 => toggle(world, a, SparkComponent(1)),
            5 => toggle(world, a, WideComponent { a: 1, b: 0.5 }),
            6 => toggle(
                world,
                a,
                ErrandComponent {
                    errand: Errand::Visit { whom: Some(b) },
                },
            ),
            7 => _ = world.add(a, FriendComponent { of: Some(b) }),
            8 => _ = world.add(a, AimComponent { at: Some(b) }),
            9 | 10 => _ = world.insert_child(b, 0, a),
            11 => _ = world.set_active(a, !world.is_active(a)),
            12 => _ = world.set_enabled::<EarComponent>(a, !world.is_enabled::<EarComponent>(a)),
            13 => _ = world.tag(a, ["red", "blue"][usize::from(a < b)]),
            14 => _ = world.get_mut::<CellComponent>(a).unwrap().known.insert(b),
            _ => world.emit(Shout),
        }
    }

    fn stream_out(&mut self, roots: [Entity; 2]) {
        let members = roots
            .into_iter()
            .flat_map(|it| [it].into_iter().chain(self.world.descendants(it)));
        let left = Left::from_iter(members.filter_map(|it| {
            let cell = self.world.get::<CellComponent>(it)?;
            Some((
                cell.serial,
                (cell.value, self.friend(it).and_then(|it| self.serial(it))),
            ))
        }));
        let count = self.world.len();
        let part = self.world.stream_out(roots).unwrap();
        assert_eq!(self.world.len(), count - left.len());
        self.parts.insert(
            part.name().unwrap().to_owned(),
            (part.to_bytes().unwrap(), left),
        );
    }

    fn bring_back(&mut self, name: &str) {
        let (bytes, left) = &self.parts[name];
        let part = Scene::from_bytes("part.sav", &**bytes).unwrap();
        let instance = self.world.instantiate(&part).unwrap();
        assert!(instance.warnings().is_empty() && self.world.instantiate(&part).is_err());
        let by_serial = BTreeMap::from_iter(
            self.world
                .entities()
                .into_iter()
                .map(|it| (self.serial(it).unwrap(), it)),
        );
        assert_eq!(by_serial.len(), self.world.len());
        assert!(left.keys().any(|it| by_serial.contains_key(it)));
        for (&entity, (value, friend)) in left
            .iter()
            .filter_map(|(serial, it)| Some((by_serial.get(serial)?, it)))
        {
            assert_eq!(
                self.world.get::<CellComponent>(entity).unwrap().value,
                *value
            );
            if let Some(&friend) = friend.and_then(|it| by_serial.get(&it)) {
                assert_eq!(self.friend(entity), Some(friend));
            }
            let aim = self.world.get::<AimComponent>(entity).and_then(|it| it.at);
            assert!(aim.is_none_or(|it| self.world.is_alive(it) || self.world.is_absent(it)));
        }
    }

    /// Those that are awaited, in an order that does not depend on their names.
    fn awaited(&self) -> Vec<String> {
        let mut names = self.world.awaited_parts();
        names.sort_by_key(|it| self.parts[it].1.keys().next());
        names
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Spawn(name) => _ = spawn(&mut self.world, name.map(|it| format!("#{it}"))),
            Step::Change(kind, a, b) => self
                .pick(a)
                .zip(self.pick(b))
                .into_iter()
                .for_each(|(a, b)| self.change(kind, a, b)),
            Step::Update(dt) => self.world.update(dt),
            Step::StreamOut(a, b) => self
                .pick(a)
                .zip(self.pick(b))
                .into_iter()
                .for_each(|it| self.stream_out(it.into())),
            Step::Return(nth) => {
                let names = self.awaited();
                names
                    .get(nth % names.len().max(1))
                    .into_iter()
                    .for_each(|it| self.bring_back(it));
            }
            Step::Keep(true) => self.saves.push(binary(&self.world)),
            Step::Keep(false) => self.saves.push(parse(&self.world.to_json().unwrap())),
            Step::GoBack(nth) if !self.saves.is_empty() => {
                _ = self
                    .world
                    .restore_scene(&self.saves[nth % self.saves.len()])
                    .unwrap()
            }
            Step::Snapshot => self.snapshots.push(self.world.snapshot().unwrap()),
            Step::Rollback(nth) if !self.snapshots.is_empty() => self
                .world
                .rollback(&self.snapshots[nth % self.snapshots.len()])
                .unwrap(),
            Step::SaveAndRestore(_) | Step::GoBack(_) | Step::Rollback(_) => {}
        }
    }

    fn observe(&self) -> impl PartialEq + std::fmt::Debug {
        let (world, mut by_handle) = (&self.world, self.world.entities());
        by_handle.sort();
        let serials = |all: Vec<Entity>| Vec::from_iter(all.into_iter().map(|it| self.serial(it)));
        let cells = world
            .query::<(Entity, &CellComponent)>()
            .map(|it| it.0)
            .collect();
        let sparks = world
            .query::<(Entity, &SparkComponent)>()
            .map(|it| it.0)
            .collect();
        let orders = [cells, sparks, by_handle, world.entities()].map(serials);
        (
            orders,
            world.to_json().unwrap(),
            world.checksum().unwrap(),
            world.fixed_alpha(),
            world.awaited_parts(),
        )
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_game_that_goes_on_from_binary_saves_is_the_one_that_played_on(steps in prop::collection::vec(step(), 0..90)) {
        let (mut played, mut saved, mut has_same_handles) = (Game::new(), Game::new(), true);
        for step in &steps {
            if let Step::SaveAndRestore(is_new) = *step {
                let (save, old) = (binary(&saved.world), saved.world.entities());
                prop_assert_eq!(save.to_json().unwrap(), saved.world.to_json().unwrap());
                if is_new {
                    saved.world = new_world();
                    saved.snapshots.clear();
                    played.snapshots.clear();
                }
                saved.world.restore_scene(&save).unwrap();
                prop_assert!(old.iter().all(|&it| saved.world.is_alive(it) == is_new));
                has_same_handles &= is_new;
            }
            played.step(step);
            saved.step(step);
            prop_assert_eq!(saved.observe(), played.observe());
            if has_same_handles {
                prop_assert_eq!(saved.world.entities(), played.world.entities());
            }
        }
    }
}
