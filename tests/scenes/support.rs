//! The components and helpers that the topics share.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use ecs_scene::prelude::*;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct PositionComponent {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Debug, PartialEq)]
pub struct HealthComponent {
    #[component(default = 100)]
    pub current: i32,
    #[component(default = 100)]
    pub max: i32,
    #[component(skip)]
    pub flash: f32,
}

#[derive(Data, Clone, Debug, Default, PartialEq)]
pub enum Primitive {
    #[default]
    Box,
    RoundedCone,
}

#[derive(Component, Debug, Default, PartialEq)]
pub struct MeshPrimitiveComponent {
    pub primitive: Primitive,
    pub cast_shadow: bool,
}

#[derive(Component, Debug, Default, PartialEq)]
pub struct FollowComponent {
    pub target: Option<Entity>,
}

#[derive(Data, Debug, Default, PartialEq)]
pub struct Leash {
    pub holder: Entity,
}

#[derive(Component, Debug, Default, PartialEq)]
pub struct SquadComponent {
    pub members: Vec<Entity>,
    pub leash: Leash,
    pub ranks: BTreeMap<Entity, u8>,
}

/// It has no default, so its field is required.
#[derive(Component, Debug, PartialEq)]
pub struct DoorComponent {
    pub key: String,
}

#[derive(Component, Debug, Default, PartialEq)]
pub struct NoteComponent {
    pub text: String,
}

/// Writes its hooks into the world's [`Log`], if there is one.
#[derive(Component, Default)]
pub struct ProbeComponent {
    pub level: u8,
}

impl Lifecycle for ProbeComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        log_hook("attach", ctx);
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        log_hook("detach", ctx);
    }
}

fn log_hook(hook: &str, ctx: &HookContext<ProbeComponent>) {
    if let Some(log) = ctx.resource::<Log>() {
        let name = ctx.name(ctx.owner()).unwrap_or("?");
        log.push(format!("{hook} {name} {:?}", ctx.cause()));
    }
}

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    /// Records the hooks of probes, and the names of the events that match `pattern`.
    pub fn of(world: &mut World, pattern: &str) -> Self {
        let log = Self::default();
        world.insert_resource(log.clone());
        let heard = log.clone();
        world.on_named(pattern, move |event: &dyn AnyEvent, _| {
            heard.push(event.name().to_owned());
        });
        log
    }

    pub fn push(&self, line: String) {
        self.0.lock().unwrap().push(line);
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// The text of a scene with these members in its `entities`.
pub fn entities(members: &str) -> String {
    format!(r#"{{ "entities": {{ {members} }} }}"#)
}

/// The text of a scene whose one entity, `Player`, has these components.
pub fn player(components: &str) -> String {
    entities(&format!(
        r#""Player": {{ "components": {{ {components} }} }}"#
    ))
}

#[track_caller]
/// With the keys that a save always has.
pub fn saved_player(components: &str) -> String {
    entities(&format!(
        r#""Player": {{ "components": {{ {components} }}, "tags": [] }}"#
    ))
}

pub fn parse(text: &str) -> Scene {
    Scene::parse(text).unwrap()
}

#[track_caller]
pub fn load(text: &str) -> (World, SceneInstance) {
    let mut world = World::new();
    let instance = world.instantiate(&parse(text)).unwrap();
    (world, instance)
}

#[track_caller]
pub fn refusal(text: &str) -> SceneError {
    let loaded = Scene::parse(text).and_then(|scene| World::new().instantiate(&scene));
    loaded.unwrap_err()
}

/// A new world restored from a save of `world`.
#[track_caller]
pub fn copy_of(world: &World) -> World {
    let mut copy = World::new();
    copy.restore_scene(&parse(&world.to_json().unwrap()))
        .unwrap();
    copy
}

#[track_caller]
pub fn get<'w, C: Component>(world: &'w World, name: &str) -> &'w C {
    world.get::<C>(world.find(name).unwrap()).unwrap()
}

pub fn saved(world: &World) -> Value {
    serde_json::from_str(&world.to_json().unwrap()).unwrap()
}

#[track_caller]
pub fn only(error: &SceneError) -> &Diagnostic {
    assert_eq!(error.diagnostics().len(), 1, "{error}");
    &error.diagnostics()[0]
}

#[track_caller]
pub fn place(diagnostic: &Diagnostic) -> (usize, usize) {
    let position = diagnostic.position().unwrap();
    (position.line, position.column)
}

#[track_caller]
pub fn assert_says(error: &impl ToString, words: &str) {
    let text = error.to_string();
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

pub fn files_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}
