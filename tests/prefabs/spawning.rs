//! `spawn_prefab`, on a world and in callbacks.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_scene::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

use crate::support::*;

#[test]
fn a_spawn_is_unnamed_and_has_all_that_an_instance_has() {
    let mut world = clean(ORCS, "");
    let chief = world.spawn_prefab("Chief").unwrap();
    let sword = world.children(chief).next().unwrap();
    assert_eq!(
        (world.name(chief), world.name(sword), world.len()),
        (None, None, 2)
    );
    assert_eq!(world.get::<HealthComponent>(chief).unwrap().max_hp, 90);
    assert!(world.has_tag(chief, "enemy") && world.has::<WalkComponent>(chief));
}

#[test]
fn an_unknown_prefab_is_refused_with_a_suggestion() {
    assert_says(
        &clean(ORCS, "").spawn_prefab("Cheif").unwrap_err(),
        r#"did you mean "Chief"?"#,
    );
    assert_says(
        &World::new().spawn_prefab("Orc").unwrap_err(),
        "no prefab is named",
    );
}

#[derive(Component, Clone, Default)]
struct WitnessComponent {
    #[component(skip)]
    seen: Option<(Cause, u32, usize)>,
}

impl Lifecycle for WitnessComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let gold = ctx.get::<GoldComponent>(ctx.owner()).unwrap().0;
        self.seen = Some((ctx.cause(), gold, ctx.children(ctx.owner()).count()));
    }
}

#[test]
fn the_bundle_and_the_children_are_in_place_before_any_hook() {
    let chest = r#""Chest": { "components": { "Witness": {}, "Gold": { "_enabled": false, "_value": 1 } }, "children": { "Lid": {} } }"#;
    let mut world = clean(chest, "");
    let bundle = (GoldComponent(2), WalkComponent, GoldComponent(3));
    let (rich, plain) = (
        world.spawn_prefab_with("Chest", bundle).unwrap(),
        world.spawn_prefab("Chest").unwrap(),
    );
    assert_eq!(
        world.get::<WitnessComponent>(rich).unwrap().seen,
        Some((Cause::Added, 3, 1))
    );
    assert_eq!(
        world.get::<WitnessComponent>(plain).unwrap().seen,
        Some((Cause::Added, 1, 1))
    );
    assert!(world.is_enabled::<GoldComponent>(rich) && !world.is_enabled::<GoldComponent>(plain));
    assert!(world.has::<WalkComponent>(rich) && !world.has::<WalkComponent>(plain));
}

#[derive(Component, Clone, Default)]
struct NestComponent;

impl Lifecycle for NestComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let follow = ctx.spawn_prefab_with(
            "Orc",
            FollowComponent {
                target: Some(ctx.owner()),
            },
        );
        ctx.tag(follow.unwrap(), "hatched");
        assert!(ctx.spawn_prefab("Nobody").is_err());
    }
}

#[test]
fn a_hook_of_the_loading_scene_spawns_its_prefabs() {
    let world = clean(ORCS, r#""N": { "components": { "Nest": {} } }"#);
    let (orc, follow) = world.query::<(Entity, &FollowComponent)>().next().unwrap();
    assert_eq!(follow.target, Some(id(&world, "N")));
    assert!(world.has_tag(orc, "hatched") && world.children(orc).count() == 1);
}

#[test]
fn each_spawns_a_prefab_of_the_type_that_it_walks() {
    let mut world = clean(ORCS, r#""A": { "prefab": "Orc" }"#);
    world.each::<&mut HealthComponent>(|_, ctx| _ = ctx.spawn_prefab("Chief").unwrap());
    assert_eq!(world.query::<&HealthComponent>().count(), 2);
}

#[test]
fn commands_spawn_prefabs_under_the_handles_that_they_gave() {
    let mut world = clean(ORCS, "");
    let spawn = |mut commands: Commands| {
        let orc = commands.spawn_prefab("Orc").unwrap();
        [
            orc,
            commands.spawn_prefab_with("Orc", GoldComponent(3)).unwrap(),
        ]
    };
    let orcs = world.run(spawn).unwrap();
    for orc in orcs {
        let sword = world.children(orc).next().unwrap();
        assert_eq!(world.get::<WeaponComponent>(sword).unwrap().owner, orc);
    }
    assert_eq!(
        orcs.map(|orc| world.has::<GoldComponent>(orc)),
        [false, true]
    );
}

#[test]
fn prefabs_outlast_clear_restore_and_unload_and_a_later_one_replaces_the_earlier() {
    let (mut world, instance) = load(&level(ORCS, r#""A": { "prefab": "Orc" }"#));
    world.spawn_prefab("Orc").unwrap();
    let save = world.to_json().unwrap();
    assert!(!save.contains("prefab"));
    world.unload(&instance);
    world.clear();
    world
        .restore_scene(&parse(
            r#"{ "entities": { "X": { "components": { "Gold": 1 } } } }"#,
        ))
        .unwrap();
    let orc = world.spawn_prefab("Orc").unwrap();
    assert_eq!(world.get::<HealthComponent>(orc).unwrap().current, 30);

    world
        .instantiate(&parse(&level(
            r#""Orc": { "components": { "Gold": 2 } }"#,
            "",
        )))
        .unwrap();
    let orc = world.spawn_prefab("Orc").unwrap();
    assert!(world.has::<GoldComponent>(orc) && !world.has::<HealthComponent>(orc));
    assert_eq!(world.prefab_names(), ["Chief", "Orc"]);
}

#[derive(Component, Clone, Default)]
struct RustComponent(u8);

#[derive(Default)]
struct RustSystem;

#[system]
impl System for RustSystem {
    fn on_update(&mut self, world: &mut World, _: f32) {
        world
            .query_mut::<&mut RustComponent>()
            .for_each(|rust| rust.0 += 1);
    }
}

#[test]
fn a_prefabs_components_start_their_systems() {
    let mut world = clean(r#""Nail": { "components": { "Rust": 0 } }"#, "");
    let nail = world.spawn_prefab("Nail").unwrap();
    world.update(1.0);
    assert_eq!(world.get::<RustComponent>(nail).unwrap().0, 1);
}

thread_local!(static READINGS: Cell<usize> = const { Cell::new(0) });

#[derive(Clone, Default, Serialize)]
struct Counted(u8);

impl<'de> Deserialize<'de> for Counted {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        READINGS.set(READINGS.get() + 1);
        u8::deserialize(input).map(Self)
    }
}

#[derive(Component, Clone, Default)]
struct MeterComponent {
    counted: Counted,
    friends: Vec<Entity>,
}

#[test]
fn a_spawn_reads_no_text_for_a_type_that_is_clone_even_with_references() {
    let prefab = r#""M": { "components": { "Meter": { "counted": 1, "friends": ["M", "Kid", "M"] } }, "children": { "Kid": {} } }"#;
    let mut world = clean(prefab, "");
    let before = READINGS.get();
    let root = world.spawn_prefab("M").unwrap();
    assert_eq!(READINGS.get(), before);
    let kid = world.children(root).next().unwrap();
    assert_eq!(
        world.get::<MeterComponent>(root).unwrap().friends,
        [root, kid, root]
    );
}

#[derive(Component, Default)]
pub struct BrittleComponent(pub u8);

impl Clone for BrittleComponent {
    fn clone(&self) -> Self {
        panic!("it broke");
    }
}

#[test]
fn a_clone_that_panics_leaves_no_part_of_the_spawn() {
    let vase = r#""Vase": { "tags": ["t"], "components": { "Gold": 1 }, "children": { "Lid": { "components": { "Gold": 2, "Brittle": 0 } } } }"#;
    let mut world = clean(vase, "");
    assert!(catch_unwind(AssertUnwindSafe(|| world.spawn_prefab("Vase"))).is_err());
    assert!(world.is_empty());
    let (a, b) = (
        world.spawn(GoldComponent(8)),
        world.spawn((GoldComponent(9), BrittleComponent(0))),
    );
    assert_eq!(
        [a, b].map(|it| world.get::<GoldComponent>(it).unwrap().0),
        [8, 9]
    );
    assert!(!world.has_tag(a, "t") && !world.has_tag(b, "t"));
}

#[derive(Component, Clone, Default)]
#[component(columns)]
struct SparkComponent {
    life: u8,
    source: Entity,
}

#[test]
fn a_columns_component_is_inherited_spawned_and_duplicated() {
    let mut world = clean(
        r#""S": { "components": { "Spark": { "life": 3, "source": "S" } } }"#,
        r#""A": { "prefab": "S" }"#,
    );
    let spawned = world.spawn_prefab("S").unwrap();
    for spark in [id(&world, "A"), spawned, world.duplicate(spawned).unwrap()] {
        let value = world.get::<SparkComponent>(spark).unwrap();
        assert_eq!((*value.life, *value.source), (3, spark));
    }
}
