//! Feeds any bytes to the reader and the loader. See `fuzz/README.md`.

#![no_main]

use std::collections::{BTreeMap, HashMap};

use ecs_scene::prelude::*;

#[derive(Data, Clone, Default)]
enum Shape {
    #[default]
    Point,
    Ball(f32),
    Line(i8, u64),
    Group {
        parts: Vec<Shape>,
        owner: Option<Entity>,
    },
}

#[derive(Component, Clone, Default)]
struct BodyComponent {
    #[component(alias = "at")]
    position: [f32; 3],
    mass: f64,
    is_solid: bool,
    shape: Shape,
    counts: HashMap<String, i128>,
    ranks: BTreeMap<Entity, char>,
    extra: Value,
    drops: BTreeMap<PrefabRef, Option<PrefabRef>>,
}

#[derive(Component, Clone)]
struct FollowComponent {
    target: Entity,
}

impl Lifecycle for FollowComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        assert!(self.target == Entity::NONE || ctx.is_alive(self.target));
    }
}

#[derive(Component, Default)]
#[component(columns)]
struct SparkComponent {
    x: f32,
    life: u8,
}

#[derive(Component)]
struct LabelComponent(Option<String>);

#[derive(Component, Default)]
#[component(version = 2, migrate = rename_hp)]
struct HealthComponent {
    current: u128,
}

fn rename_hp(_from: u32, value: &mut Value) -> Result<(), &'static str> {
    let fields = value.as_object_mut().ok_or("not an object")?;
    if let Some(hp) = fields.remove("hp") {
        fields.insert("current".into(), hp);
    }
    Ok(())
}

const LEVEL: &str = r#"{ "formatVersion": 3, "prefabs": { "Base": { "children": { "Eye": {} } } },
    "entities": { "Old": { "tags": ["a"], "prefab": "Base", "components": {
    "Body": { "mass": 2, "odd": 1, "drops": { "Base": null } }, "Spark": {}, "Label": "old", "Odd": [] } } } }"#;

/// Another scene builds on the level's prefab.
const MOD: &str = r#"{ "formatVersion": 3, "patches": { "Base": { "tags": ["b"] } }, "prefabs": { "Owl": { "prefab": "Base",
    "components": { "Body": { "drops": { "Owl": "Base" } } }, "children": { "Eye": { "active": false } } } } }"#;

/// Its includes never reach the file system.
fn loader() -> SceneLoader {
    SceneLoader::new().includes(|path| match path.rsplit('/').next() {
        Some("a.json") => Ok(r#"{ "formatVersion": 2, "include": ["b.json"] }"#.to_owned()),
        Some("b.json") => Ok(r#"{ "formatVersion": 2, "prefabs": { "Lib": {
            "components": { "Spark": { "life": 1 }, "Health": { "odd": 1 } } } } }"#
            .to_owned()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    })
}

/// Spawns and duplicates each prefab. One that is refused leaves nothing behind.
fn spawn_prefabs(world: &mut World) {
    let names = world.prefab_names().into_iter();
    for name in names.map(str::to_owned).collect::<Vec<_>>() {
        _ = world.prefab(&name).map(|it| it.get::<BodyComponent>());
        let before = world.len();
        match world.spawn_prefab(&name) {
            Ok(root) => _ = world.duplicate(root).unwrap(),
            Err(_) => assert_eq!(world.len(), before),
        }
    }
}

fn assert_printable(text: String) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
}

/// A failure changes nothing, and a success gives a world whose save restores to the same save.
fn check(apply: impl FnOnce(&mut World, &mut SceneInstance) -> Result<(), SceneError>) {
    let mut world = World::new();
    let mut level = loader()
        .instantiate(&Scene::parse(LEVEL).unwrap(), &mut world)
        .unwrap();
    world.instantiate(&Scene::parse(MOD).unwrap()).unwrap();
    let (before, prefabs) = (world.to_json().unwrap(), world.prefab_names().join("\n"));
    let result = apply(&mut world, &mut level);
    let after = world.to_json().unwrap();
    match result {
        Ok(()) => {
            world.restore_scene(&Scene::parse(&after).unwrap()).unwrap();
            assert_eq!(world.to_json().unwrap(), after);
        }
        Err(_) => assert_eq!((after, world.prefab_names().join("\n")), (before, prefabs)),
    }
}

/// `load_scene` takes a short cut through the text, which must never show.
fn check_short_cut(bytes: &[u8]) {
    let path = std::env::temp_dir().join(format!("ecs-fuzz-{}.json", std::process::id()));
    std::fs::write(&path, bytes).unwrap();
    let (mut direct, mut in_two_steps) = (World::new(), World::new());
    let results = [
        loader().load(&path, &mut direct),
        (loader().read(&path)).and_then(|scene| loader().instantiate(&scene, &mut in_two_steps)),
    ];
    std::fs::remove_file(&path).unwrap();
    let [first, second] = results.map(|result| match result {
        Ok(instance) => format!("{:?}", instance.warnings()),
        Err(error) => format!("{error:#}"),
    });
    assert_eq!(first, second);
    assert_eq!(direct.to_json().unwrap(), in_two_steps.to_json().unwrap());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check_short_cut(bytes);
    let scene = match Scene::from_bytes("fuzz.json", bytes) {
        Ok(scene) => scene,
        Err(error) => return assert_printable(error.to_string()),
    };
    check(|world, _| {
        let loaded = loader().instantiate(&scene, world);
        let loaded = loaded.inspect_err(|error| assert_printable(error.to_string()))?;
        for warning in loaded.warnings() {
            assert_printable(warning.to_string());
        }
        spawn_prefabs(world);
        world.unload(&loaded);
        spawn_prefabs(world);
        Ok(())
    });
    check(|world, _| loader().instantiate(&scene, world).map(drop));
    check(|world, _| loader().restore_scene(&scene, world).map(drop));
    check(|world, level| world.reload(level, &scene).map(|()| spawn_prefabs(world)));
});
