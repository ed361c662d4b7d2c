//! Random worlds and randomly damaged files, from a fixed seed.

use ecs_scene::prelude::*;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;

#[derive(Debug, Clone)]
struct Plan {
    name: Option<String>,
    tags: Vec<String>,
    position: Option<[u32; 2]>,
    note: Option<(String, bool)>,
    target: Option<Index>,
    active: bool,
    dies: bool,
}

fn text() -> impl Strategy<Value = String> {
    let any_text = vec(any::<char>(), 0..6).prop_map(String::from_iter);
    prop_oneof![any_text, "#?[0-3]?"]
}

prop_compose! {
    fn plan()(
        name in option::of(text()),
        tags in vec(text(), 0..3),
        position in any::<Option<[u32; 2]>>(),
        note in option::of((text(), any::<bool>())),
        target in any::<Option<Index>>(),
        active in any::<bool>(),
        dies in prop::bool::weighted(0.2),
    ) -> Plan {
        Plan { name, tags, position, note, target, active, dies }
    }
}

fn build(plans: &[Plan]) -> World {
    let mut world = World::new();
    let mut create = |plan: &Plan| {
        let name = plan.name.as_ref().filter(|name| world.find(name).is_none());
        let builder = name.map_or_else(EntityBuilder::new, EntityBuilder::named);
        world.add_entity(builder).unwrap()
    };
    let all: Vec<_> = plans.iter().map(&mut create).collect();
    for (plan, &entity) in plans.iter().zip(&all) {
        for tag in &plan.tags {
            world.tag(entity, tag);
        }
        if let Some([x, y]) = plan.position.map(|bits| bits.map(f32::from_bits)) {
            world.add(entity, PositionComponent { x, y }).unwrap();
        }
        if let Some((text, enabled)) = plan.note.clone() {
            world.add(entity, NoteComponent { text }).unwrap();
            world.set_enabled::<NoteComponent>(entity, enabled);
        }
        if let Some(index) = plan.target {
            let target = Some(*index.get(&all));
            world.add(entity, FollowComponent { target }).unwrap();
        }
        world.set_active(entity, plan.active);
        if plan.dies {
            world.remove_entity(entity);
        }
    }
    world
}

/// All that a save should keep, read through the world's own API and not through a save.
fn describe(world: &World) -> Vec<String> {
    let all = world.entities();
    let bits = |float: f32| (!float.is_nan()).then(|| float.to_bits());
    let place = |target| all.iter().position(|&entity| Some(entity) == target);
    let line = |&entity: &Entity| {
        let parts = (
            (world.name(entity), world.is_active(entity)),
            world.tags(entity).collect::<Vec<_>>(),
            world
                .get::<PositionComponent>(entity)
                .map(|it| [it.x, it.y].map(bits)),
            (
                world.get::<NoteComponent>(entity),
                world.is_enabled::<NoteComponent>(entity),
            ),
            world
                .get::<FollowComponent>(entity)
                .map(|it| place(it.target)),
        );
        format!("{parts:?}")
    };
    all.iter().map(line).collect()
}

const SCRAPS: &[&[u8]] = &[
    b"",
    b"",
    b"\"",
    b",",
    b"{",
    b"}",
    b"[",
    b"null",
    b"/*",
    b"//",
    b"\\",
    b"0",
    b"e9",
    b"x",
    b" ",
    b"\xFF",
    b"\0",
    b"\"tags\":[],",
    b"\"Probe\":{},",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_random_world_survives_save_and_restore(plans in vec(plan(), 0..12)) {
        let world = build(&plans);
        let copy = copy_of(&world);
        prop_assert_eq!(describe(&copy), describe(&world));
        prop_assert_eq!(copy.to_json().unwrap(), world.to_json().unwrap());
    }

    #[test]
    fn a_damaged_scene_loads_or_leaves_the_world_untouched(
        damage in vec((any::<Index>(), 0..4_usize, select(SCRAPS)), 1..3),
        restores in any::<bool>(),
    ) {
        let mut bytes = include_bytes!("data/format-1.json").to_vec();
        for (at, length, scrap) in damage {
            let at = at.index(bytes.len() - length);
            bytes.splice(at..at + length, scrap.iter().copied());
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("damaged.json");
        std::fs::write(&path, &bytes).unwrap();
        let (mut world, old) = load(&player(r#""Probe": {}"#));
        let (before, log) = (world.to_json().unwrap(), Log::of(&mut world, "*entity*"));
        let result = if restores { world.restore(&path) } else { world.load_scene(&path) };
        let in_two_steps = Scene::read(&path).and_then(|scene| World::new().instantiate(&scene));
        let report = |result: &Result<SceneInstance, SceneError>| match result {
            Ok(instance) => format!("{:?}", instance.warnings()),
            Err(error) => error.to_string(),
        };
        prop_assert_eq!(report(&result), report(&in_two_steps));
        match result {
            Ok(_) => prop_assert_eq!(copy_of(&world).to_json().unwrap(), world.to_json().unwrap()),
            Err(error) => {
                prop_assert!(error.to_string().contains("damaged.json:"));
                prop_assert_eq!(world.to_json().unwrap(), before);
                prop_assert_eq!(world.entities(), old.entities());
                prop_assert!(log.take().is_empty());
            }
        }
    }
}
