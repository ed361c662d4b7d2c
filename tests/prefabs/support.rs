//! The components and helpers that the topics share.

use std::collections::BTreeMap;
use std::io;

use ecs_scene::prelude::*;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct HealthComponent {
    #[component(alias = "hp")]
    pub current: i32,
    pub max_hp: i32,
    #[component(skip)]
    pub flash: u8,
}

#[derive(Component, Clone, Default)]
pub struct WalkComponent;

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct WeaponComponent {
    pub damage: u32,
    pub label: String,
    pub owner: Entity,
    pub target: Option<Entity>,
}

#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct Leash {
    pub holder: Entity,
    pub length: u8,
}

/// Its references are inside other types.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct SquadComponent {
    pub leash: Leash,
    pub ranks: BTreeMap<Entity, u8>,
    #[component(skip)]
    pub orders: u8,
}

/// It is not `Clone`.
#[derive(Component, Debug, Default, PartialEq)]
pub struct FollowComponent {
    pub target: Option<Entity>,
}

/// It has no default, so both fields are required.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct DoorComponent {
    pub key: String,
    pub width: u8,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct GoldComponent(pub u32);

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct RecipeComponent {
    pub makes: PrefabRef,
    pub needs: Vec<PrefabRef>,
    pub amounts: BTreeMap<PrefabRef, u8>,
    #[component(skip)]
    pub progress: u8,
}

pub const ORCS: &str = r#"
    "Orc": {
      "tags": ["enemy"],
      "components": { "Health": { "hp": 30, "maxHp": 30 }, "Walk": {} },
      "children": { "Sword": { "components": { "Weapon": { "damage": 5, "owner": "Orc" } } } }
    },
    "Chief": { "prefab": "Orc", "components": { "Health": { "maxHp": 90 } } }"#;

/// The text of a scene with these members in its `prefabs` and its `entities`.
pub fn level(prefabs: &str, entities: &str) -> String {
    format!("{{ \"formatVersion\": 2, \"prefabs\": {{{prefabs}}},\n\"entities\": {{{entities}}} }}")
}

/// The text of a scene in format 3 with these top-level keys.
pub fn content(keys: &str) -> String {
    format!("{{ \"formatVersion\": 3,\n{keys} }}")
}

/// Loads such a scene, which must earn no warning.
#[track_caller]
pub fn add(world: &mut World, keys: &str) -> SceneInstance {
    let instance = world.instantiate(&parse(&content(keys))).unwrap();
    assert!(instance.warnings().is_empty(), "{:?}", instance.warnings());
    instance
}

#[track_caller]
pub fn edit(world: &mut World, instance: &mut SceneInstance, keys: &str) {
    world.reload(instance, &parse(&content(keys))).unwrap();
    assert!(instance.warnings().is_empty(), "{:?}", instance.warnings());
}

#[track_caller]
pub fn parse(text: &str) -> Scene {
    Scene::parse(text).unwrap()
}

#[track_caller]
pub fn load(text: &str) -> (World, SceneInstance) {
    let mut world = World::new();
    let instance = world.instantiate(&parse(text)).unwrap();
    (world, instance)
}

/// The world of a scene that earns no warning.
#[track_caller]
pub fn clean(prefabs: &str, entities: &str) -> World {
    let (world, instance) = load(&level(prefabs, entities));
    assert!(instance.warnings().is_empty(), "{:?}", instance.warnings());
    world
}

/// Checks, too, that the world gains neither an entity nor a prefab.
#[track_caller]
pub fn refusal(text: &str) -> SceneError {
    let mut world = World::new();
    let error = world.instantiate(&parse(text)).unwrap_err();
    assert!(world.is_empty() && world.prefab_names().is_empty());
    error
}

/// A loader whose only files are these.
pub fn with_files(files: &[(&str, &str)]) -> SceneLoader {
    let files: BTreeMap<String, String> = files
        .iter()
        .map(|&(path, text)| (path.into(), text.into()))
        .collect();
    SceneLoader::new().includes(move |path| {
        files
            .get(path)
            .cloned()
            .ok_or(io::ErrorKind::NotFound.into())
    })
}

#[track_caller]
pub fn restored(world: &World) -> World {
    let mut copy = World::new();
    copy.restore_scene(&parse(&world.to_json().unwrap()))
        .unwrap();
    copy
}

#[track_caller]
pub fn id(world: &World, name: &str) -> Entity {
    world.find(name).unwrap_or_else(|| panic!("no {name}"))
}

#[track_caller]
pub fn get<'w, C: Component>(world: &'w World, name: &str) -> &'w C {
    world.get::<C>(id(world, name)).unwrap()
}

#[track_caller]
pub fn health(world: &World, name: &str) -> (i32, i32) {
    let health = get::<HealthComponent>(world, name);
    (health.current, health.max_hp)
}

#[track_caller]
pub fn children<'w>(world: &'w World, name: &str) -> Vec<&'w str> {
    world
        .children(id(world, name))
        .map(|child| world.name(child).unwrap())
        .collect()
}

pub fn saved(world: &World) -> Value {
    serde_json::from_str(&world.to_json().unwrap()).unwrap()
}

#[track_caller]
pub fn only(diagnostics: &[Diagnostic]) -> &Diagnostic {
    assert_eq!(diagnostics.len(), 1, "{diagnostics:#?}");
    &diagnostics[0]
}

/// Checks that a diagnostic points at the first `marked` in `text`.
#[track_caller]
pub fn assert_at(diagnostic: &Diagnostic, text: &str, marked: &str) {
    let before = &text[..text.find(marked).unwrap()];
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    let at = diagnostic.position().unwrap();
    assert_eq!(
        (at.line, at.column),
        (before.matches('\n').count() + 1, column),
        "{diagnostic}"
    );
}

#[track_caller]
pub fn assert_says(error: &impl ToString, words: &str) {
    let text = error.to_string();
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

/// `count` members, with commas between them.
pub fn members(count: usize, member: impl Fn(usize) -> String) -> String {
    (0..count).map(member).collect::<Vec<_>>().join(",")
}
