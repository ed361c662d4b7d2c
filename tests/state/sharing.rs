//! Snapshots of a world so large that they share most of it. The models of small worlds copy theirs whole.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;
use std::sync::Mutex;

use allocation_counter::measure;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

#[derive(Component, Clone, Default)]
#[component(sparse)]
struct SoakedComponent(u32);

#[derive(Component, Clone, Default)]
struct LanternComponent;

/// The entities whose lantern is attached, and those that listeners have heard of.
#[derive(Default)]
struct Heard {
    lanterns: BTreeSet<Entity>,
    entities: BTreeSet<Entity>,
}

impl Lifecycle for LanternComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let entity = ctx.owner();
        assert!(ctx.resource_mut::<Heard>().unwrap().lanterns.insert(entity));
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        let entity = ctx.owner();
        assert!(
            ctx.resource_mut::<Heard>()
                .unwrap()
                .lanterns
                .remove(&entity)
        );
    }
}

const TAGS: [&str; 3] = ["red", "green", "blue"];

fn crowd(count: usize, is_observed: bool) -> World {
    let mut world = World::new();
    world.insert_resource(Heard::default());
    if is_observed {
        world.on(|event: &EntityCreated, ctx| {
            assert!(
                ctx.resource_mut::<Heard>()
                    .unwrap()
                    .entities
                    .insert(event.entity)
            );
        });
        world.on(|event: &EntityDestroyed, ctx| {
            assert!(
                ctx.resource_mut::<Heard>()
                    .unwrap()
                    .entities
                    .remove(&event.entity)
            );
        });
    }
    let text = r#"{ "formatVersion": 2, "entities": {}, "prefabs": {
        "Orc": { "tags": ["red"], "components": { "Health": { "max": 9 }, "Lantern": {}, "Soaked": 1 }, "children": { "Axe": {} } }
    } }"#;
    world.instantiate(&Scene::parse(text).unwrap()).unwrap();
    (0..count / 2).for_each(|nth| _ = spawn_orc(&mut world, nth));
    world
}

fn spawn_orc(world: &mut World, nth: usize) -> Entity {
    let orc = world.spawn_prefab("Orc").unwrap();
    _ = world.set_name(orc, format!("Orc {nth}"));
    orc
}

fn describe(world: &World) -> String {
    let mut text = world.to_json().unwrap();
    for entity in world.entities() {
        let found = world.name(entity).map(|name| world.find(name));
        let children = Vec::from_iter(world.children(entity));
        writeln!(
            text,
            "{entity} {found:?} {:?} {children:?}",
            world.prefab_of(entity)
        )
        .unwrap();
    }
    for tag in TAGS {
        writeln!(text, "{:?}", world.matching(&Filter::new().tagged(tag))).unwrap();
    }
    let names = (0..500).map(|nth| world.find(&format!("Orc {nth}")));
    let soaked = world
        .query::<(Entity, &SoakedComponent)>()
        .map(|it| (it.0, it.1.0));
    let all = Vec::from_iter(world.query::<Entity>());
    writeln!(
        text,
        "{:?} {:?} {all:?}",
        Vec::from_iter(names),
        Vec::from_iter(soaked)
    )
    .unwrap();
    text
}

fn change(world: &mut World, (action, a, b): (u8, usize, usize)) {
    let all = world.entities();
    // Half of the changes go to the newest, so that they meet each other.
    let pick = |nth: usize| all[all.len() - 1 - nth / 2 % [6, all.len()][nth % 2]];
    let (entity, other) = (pick(a), pick(b));
    match action {
        0 | 1 => _ = world.remove_entity(entity),
        2 => _ = spawn_orc(world, b % 500),
        3 => _ = world.spawn_batch((0..b % 70).map(|_| HealthComponent::default())),
        4 => _ = world.set_name(entity, format!("Orc {}", b % 500)),
        5 => _ = world.remove_name(entity),
        6 => _ = world.tag(entity, TAGS[b % 3]),
        7 => _ = world.untag(entity, TAGS[b % 3]),
        8 => _ = world.set_parent(entity, other),
        9 => _ = world.set_active(entity, b % 2 == 0),
        10 => _ = world.set_enabled::<HealthComponent>(entity, b % 2 == 0),
        11 => _ = world.add(entity, SoakedComponent(b as u32)),
        12 => _ = world.remove::<SoakedComponent>(entity),
        13 => _ = world.add(entity, LanternComponent),
        14 => _ = world.remove::<LanternComponent>(entity),
        15 => _ = world.add(entity, AimComponent::default()),
        16 => {
            _ = world
                .get_mut::<HealthComponent>(entity)
                .map(|it| it.current += 1)
        }
        17 => _ = world.resource_mut::<PurseResource>().map(|it| it.gold += 1),
        18 => _ = world.insert_resource(PurseResource::default()),
        _ => _ = world.remove_resource::<PurseResource>(),
    }
}

fn config() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    // `PROPTEST_RNG_SEED` still widens the search.
    if config.rng_seed == RngSeed::Random {
        (config.rng_seed, config.cases) = (RngSeed::Fixed(1618), 16);
    }
    config.failure_persistence = None;
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_rollback_to_any_snapshot_gives_the_world_that_it_saw(
        is_observed: bool,
        ticks in vec((vec((0..20_u8, 0..2000_usize, 0..2000_usize), 0..8), 0..60_usize), 60),
    ) {
        let mut world = crowd(600, is_observed);
        let mut history: Vec<(Snapshot, String)> = Vec::new();
        for (changes, choice) in ticks {
            changes.into_iter().for_each(|it| change(&mut world, it));
            if choice % 3 != 0 || history.is_empty() {
                history.push((world.snapshot().unwrap(), describe(&world)));
                continue;
            }
            let nth = history.len() - 1 - choice / 3 % history.len();
            world.rollback(&history[nth].0).unwrap();
            prop_assert!(describe(&world) == history[nth].1);
            let heard = world.resource::<Heard>().unwrap();
            let all = BTreeSet::from_iter(world.entities());
            prop_assert!(heard.lanterns.iter().eq(all.iter().filter(|&&it| world.has::<LanternComponent>(it))));
            prop_assert!(!is_observed || heard.entities == all);
            if choice % 4 == 0 {
                history.remove(nth);
            }
        }
    }
}

/// The bytes that the snapshots and the rollbacks of some ticks allocate.
fn bytes_of_ticks(entities: usize) -> u64 {
    let mut world = crowd(entities, true);
    let mut orcs = world.matching(&Filter::new().tagged("red"));
    let (mut history, mut bytes) = (VecDeque::from([world.snapshot().unwrap()]), 0);
    for tick in 0..8 {
        for nth in (0..5).map(|nth| (tick * 5 + nth) * 13) {
            world.remove_entity(orcs[nth]);
            orcs[nth] = spawn_orc(&mut world, entities + nth);
        }
        let counted = measure(|| {
            history.push_front(world.snapshot().unwrap());
            world.rollback(&history[1]).unwrap();
            world.rollback(&history[0]).unwrap();
        });
        bytes += counted.bytes_total;
    }
    bytes
}

#[test]
fn births_and_deaths_cost_as_much_in_a_world_of_ten_times_the_size() {
    let [small, large] = [2_000, 20_000].map(bytes_of_ticks);
    assert!(large < small * 11 / 10, "{small} and {large} bytes");
}

#[derive(Resource, Clone, Default)]
struct TilesResource(Vec<u8>);

#[test]
fn a_resource_is_copied_only_after_it_was_borrowed_mutably() {
    const TILES: usize = 1 << 20;
    let mut world = World::new();
    world.insert_resource(TilesResource(vec![0; TILES]));
    let dig = SystemFn::new(|mut tiles: ResMut<TilesResource>| tiles.0[0] = 2);
    world.add_system(dig.run_if(|tiles: Res<TilesResource>| tiles.0[0] == 1));
    let mut history = vec![world.snapshot().unwrap()];
    let mut copies = |world: &mut World, back_to: usize| {
        let counted = measure(|| {
            world.update(0.1);
            history.push(world.snapshot().unwrap());
            world.rollback(&history[back_to]).unwrap();
        });
        (
            counted.bytes_total as usize / TILES,
            world.resource::<TilesResource>().unwrap().0[0],
        )
    };
    assert_eq!(copies(&mut world, 0), (0, 0));
    world.resource_mut::<TilesResource>().unwrap().0[0] = 1;
    let written = world.snapshot().unwrap();
    assert_eq!(copies(&mut world, 2), (1, 2));
    assert_eq!(copies(&mut world, 2), (0, 2));
    assert_eq!(copies(&mut world, 1), (1, 0));
    world.rollback(&written).unwrap();
    assert_eq!(world.resource::<TilesResource>().unwrap().0[0], 1);
}

#[derive(Resource, Default)]
struct DiceResource {
    #[resource(skip)]
    roll: Mutex<u32>,
}

impl Clone for DiceResource {
    fn clone(&self) -> Self {
        let roll = Mutex::new(*self.roll.lock().unwrap());
        Self { roll }
    }
}

#[test]
fn a_write_to_a_mutex_through_res_mut_is_rolled_back() {
    let mut world = World::new();
    world.insert_resource(DiceResource::default());
    let before = world.snapshot().unwrap();
    world
        .run(|dice: ResMut<DiceResource>| *dice.roll.lock().unwrap() = 5)
        .unwrap();
    world.rollback(&before).unwrap();
    assert_eq!(
        *world
            .resource::<DiceResource>()
            .unwrap()
            .roll
            .lock()
            .unwrap(),
        0
    );
}

#[test]
fn a_query_through_a_small_set_writes_only_its_rows_and_allocates_nothing() {
    let mut world = World::new();
    let all = world.spawn_batch((0..100_000).map(|_| HealthComponent::default()));
    for &entity in all.iter().rev().step_by(2_000) {
        world.add(entity, SoakedComponent(3)).unwrap();
    }
    let chill = |world: &mut World| {
        let soaked = world.query_mut::<(&mut HealthComponent, &SoakedComponent)>();
        soaked.for_each(|(health, soaked)| health.current -= soaked.0 as i32);
        world.each::<(&mut HealthComponent, With<SoakedComponent>)>(|(health, ()), _| {
            health.current -= 1
        });
    };
    let before = world.snapshot().unwrap();
    chill(&mut world);
    assert_eq!(measure(|| chill(&mut world)).count_total, 0);
    assert!(measure(|| drop(world.snapshot())).bytes_total < 50_000);

    let total = |world: &World| {
        world
            .query::<&HealthComponent>()
            .map(|it| it.current)
            .sum::<i32>()
    };
    assert_eq!(total(&world), -400);
    world.rollback(&before).unwrap();
    assert_eq!(total(&world), 0);
}
