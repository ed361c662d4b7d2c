use std::sync::{Mutex, Once};

pub use ecs_scene::prelude::*;
pub use ecs_scene::{Resource, SystemFn};
pub use serde_json::json;

#[derive(Component, Clone, Default, PartialEq, Debug)]
pub struct HealthComponent {
    pub current: i32,
    pub max: i32,
}

#[derive(Component, Clone, Default)]
pub struct AimComponent {
    pub at: Option<Entity>,
}

#[derive(Resource, Clone, Default, PartialEq, Debug)]
pub struct PurseResource {
    pub gold: u32,
    pub limit: u32,
}

/// What hooks and systems have done.
#[derive(Default)]
pub struct Trace(pub Vec<String>);

/// The handles outside the world that are open.
#[derive(Default)]
pub struct Device {
    pub open: Vec<u32>,
    pub opened: u32,
}

impl Device {
    pub fn open(&mut self) -> u32 {
        self.opened += 1;
        self.open.push(self.opened);
        self.opened
    }

    pub fn close(&mut self, handle: u32) {
        let place = self.open.iter().position(|&it| it == handle);
        self.open
            .remove(place.expect("a handle is closed only once"));
    }
}

pub fn parse(text: &str) -> Scene {
    Scene::parse(text).unwrap()
}

pub fn level(members: &str) -> Scene {
    parse(&format!(r#"{{ "formatVersion": 2, {members} }}"#))
}

pub fn load(scene: &Scene) -> (World, SceneInstance) {
    let mut world = World::new();
    world.insert_resource(Trace::default());
    world.insert_resource(Device::default());
    let instance = world.instantiate(scene).unwrap();
    (world, instance)
}

pub fn empty() -> World {
    load(&parse(r#"{ "entities": {} }"#)).0
}

pub fn id(world: &World, name: &str) -> Entity {
    world.find(name).unwrap_or_else(|| panic!("{name} is gone"))
}

pub fn save(world: &World) -> Scene {
    parse(&world.to_json().unwrap())
}

pub fn saved(world: &World) -> Value {
    serde_json::from_str(&world.to_json().unwrap()).unwrap()
}

pub fn restored(world: &World) -> World {
    let mut copy = empty();
    copy.restore_scene(&save(world)).unwrap();
    copy
}

pub fn names(world: &World, entities: impl IntoIterator<Item = Entity>) -> String {
    Vec::from_iter(entities.into_iter().map(|it| world.name(it).unwrap_or("?"))).join(" ")
}

pub fn children(world: &World, name: &str) -> String {
    names(world, world.children(id(world, name)))
}

pub fn note(world: &mut World, line: &str) {
    world
        .resource_mut::<Trace>()
        .unwrap()
        .0
        .push(line.to_owned());
}

pub fn trace(world: &mut World) -> String {
    std::mem::take(&mut world.resource_mut::<Trace>().unwrap().0).join(" ")
}

#[track_caller]
pub fn assert_says(text: impl std::fmt::Debug, words: &str) {
    let text = format!("{text:?}");
    assert!(text.contains(words), "{words:?} is not in {text}");
}

/// The lines of the log, of all tests so far, that hold `words`.
pub fn logged(words: &str) -> Vec<String> {
    static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    struct Recorder;
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            if record.target().starts_with("ecs_core") {
                LINES.lock().unwrap().push(record.args().to_string());
            }
        }
        fn flush(&self) {}
    }
    static START: Once = Once::new();
    START.call_once(|| {
        log::set_logger(&Recorder).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
    });
    LINES
        .lock()
        .unwrap()
        .iter()
        .filter(|it| it.contains(words))
        .cloned()
        .collect()
}
