//! Random loads, reloads, adoptions, unloads, restores, rollbacks and duplicates, between the game's own
//! changes. After each, the world must be as a naive model says: nothing else has died or changed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ecs_scene::Snapshot;
use proptest::prelude::*;

use crate::support::*;

/// Its hook takes a handle, and makes a transient child.
#[derive(Component, Clone, Default)]
struct ThingComponent {
    /// The test gives each entity its own.
    serial: u32,
    /// Only files set these two.
    key: usize,
    level: u8,
    #[component(skip)]
    handle: u32,
    #[component(skip)]
    badge: Option<Entity>,
}

impl Lifecycle for ThingComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.handle = ctx.resource_mut::<Device>().unwrap().open();
        if self.badge.is_none() {
            let badge = ctx.spawn(Transient);
            ctx.set_parent(badge, ctx.owner());
            self.badge = Some(badge);
        }
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.resource_mut::<Device>().unwrap().close(self.handle);
    }
}

/// A scene has some of these keys: the first three are names, which all scenes and the game compete for.
const KEYS: [&str; 5] = ["Door", "Orc", "Cart", "rock", "tree"];
const NAMES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Version {
    keys: u8,
    level: u8,
}

impl Version {
    fn keys(self) -> impl Iterator<Item = usize> {
        (0..KEYS.len()).filter(move |key| self.keys >> key & 1 == 1)
    }

    fn scene(self, nth: usize) -> Scene {
        let entities = self.keys().map(|key| {
            (KEYS[key], json!({ "unnamed": key >= NAMES, "components": { "Thing": { "key": key, "level": self.level } } }))
        });
        parse(
            &json!({ "name": format!("scene{nth}"), "entities": Value::from_iter(entities) })
                .to_string(),
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Thing {
    name: Option<&'static str>,
    level: u8,
    parent: Option<u32>,
}

#[derive(Clone)]
struct Loaded {
    version: Version,
    instance: Rc<RefCell<SceneInstance>>,
    members: BTreeMap<usize, u32>,
}

#[derive(Clone, Default)]
struct Model {
    things: BTreeMap<u32, Thing>,
    scenes: [Option<Loaded>; 3],
}

impl Model {
    fn family(&self, root: u32) -> Vec<u32> {
        let children = self.things.iter().filter(|it| it.1.parent == Some(root));
        [root]
            .into_iter()
            .chain(children.flat_map(|it| self.family(*it.0)))
            .collect()
    }

    fn destroy(&mut self, root: u32) {
        self.family(root)
            .iter()
            .for_each(|it| _ = self.things.remove(it));
    }

    fn has_given_a_name_away(&self, nth: usize) -> bool {
        let is_loaded = |serial| {
            self.scenes
                .iter()
                .flatten()
                .any(|it| it.members.values().any(|it| it == serial))
        };
        let mut keys = self.scenes[nth].iter().flat_map(|it| it.members.keys());
        keys.any(|&key| {
            self.things
                .iter()
                .any(|it| it.1.name == Some(KEYS[key]) && !is_loaded(it.0))
        })
    }

    fn is_taken(&self, key: usize) -> bool {
        self.things.values().any(|it| it.name == Some(KEYS[key]))
    }
}

#[derive(Clone, Debug)]
enum Step {
    Load(usize, Version),
    Reload(usize, Version),
    Adopt(usize),
    Unload(usize),
    Save(bool),
    Restore(usize, bool),
    Snapshot,
    Rollback(usize),
    Spawn(usize),
    Duplicate(usize),
    Reparent(usize, usize),
    Destroy(usize),
    Poll,
}

fn step() -> impl Strategy<Value = Step> {
    let version = || (0..32_u8, 0..3_u8).prop_map(|(keys, level)| Version { keys, level });
    let (scene, any) = (|| 0..3_usize, || 0..99_usize);
    prop_oneof![
        3 => (scene(), version()).prop_map(|(nth, it)| Step::Load(nth, it)),
        3 => (scene(), version()).prop_map(|(nth, it)| Step::Reload(nth, it)),
        1 => scene().prop_map(Step::Adopt),
        2 => scene().prop_map(Step::Unload),
        2 => proptest::bool::ANY.prop_map(Step::Save),
        2 => (any(), proptest::bool::ANY).prop_map(|(nth, adopts)| Step::Restore(nth, adopts)),
        2 => Just(Step::Snapshot),
        2 => any().prop_map(Step::Rollback),
        2 => (0..KEYS.len()).prop_map(Step::Spawn),
        1 => any().prop_map(Step::Duplicate),
        3 => (any(), any()).prop_map(|(child, parent)| Step::Reparent(child, parent)),
        1 => any().prop_map(Step::Destroy),
        2 => Just(Step::Poll),
    ]
}

struct Run {
    world: World,
    model: Model,
    serials: u32,
    saves: Vec<(Scene, Model)>,
    snapshots: Vec<(Snapshot, Model)>,
    watch: Watch,
    /// What the watch has reported: the serial of each entity.
    seen: BTreeMap<Entity, u32>,
}

impl Run {
    fn thing(&self, entity: Entity) -> &ThingComponent {
        self.world.get::<ThingComponent>(entity).unwrap()
    }

    fn things(&self) -> Vec<Entity> {
        self.world.matching(&Filter::new().with::<ThingComponent>())
    }

    fn pick(&self, nth: usize) -> Option<(Entity, u32)> {
        let all = self.things();
        all.get(nth % all.len().max(1))
            .map(|&it| (it, self.thing(it).serial))
    }

    fn register(&mut self, entity: Entity, thing: Thing) -> u32 {
        self.serials += 1;
        self.world.get_mut::<ThingComponent>(entity).unwrap().serial = self.serials;
        self.model.things.insert(self.serials, thing);
        self.serials
    }

    /// Gives the model the entities that a scene has just made, which must be those with these keys.
    fn register_loaded(&mut self, nth: usize, keys: Vec<usize>, level: u8) {
        let new = Vec::from_iter(
            self.things()
                .into_iter()
                .filter(|&it| self.thing(it).serial == 0),
        );
        assert_eq!(new.len(), keys.len());
        for key in keys {
            let entity = *new.iter().find(|&&it| self.thing(it).key == key).unwrap();
            let serial = self.register(
                entity,
                Thing {
                    name: (key < NAMES).then_some(KEYS[key]),
                    level,
                    parent: None,
                },
            );
            self.model.scenes[nth]
                .as_mut()
                .unwrap()
                .members
                .insert(key, serial);
        }
    }

    fn adopt(&mut self, nth: usize) {
        if let Some(loaded) = &mut self.model.scenes[nth] {
            let before = self.world.checksum().unwrap();
            loaded.instance = Rc::new(
                SceneLoader::new()
                    .adopt(&loaded.version.scene(nth), &self.world)
                    .unwrap()
                    .into(),
            );
            assert_eq!(self.world.checksum().unwrap(), before);
        }
    }

    fn reload(&mut self, nth: usize, version: Version) {
        let Some(old) = self.model.scenes[nth].clone() else {
            return;
        };
        let added = Vec::from_iter(version.keys().filter(|key| !old.members.contains_key(key)));
        let result = self
            .world
            .reload(&mut old.instance.borrow_mut(), &version.scene(nth));
        assert_eq!(
            result.is_err(),
            added.iter().any(|&key| self.model.is_taken(key)),
            "{result:?}"
        );
        if result.is_err() {
            return;
        }
        let Model { things, scenes } = &mut self.model;
        let loaded = scenes[nth].as_mut().unwrap();
        for (key, serial) in old.members {
            if version.keys().all(|it| it != key) {
                loaded.members.remove(&key);
                let parent = things.remove(&serial).and_then(|it| it.parent);
                things
                    .values_mut()
                    .filter(|it| it.parent == Some(serial))
                    .for_each(|it| it.parent = parent);
            } else if let Some(thing) = things.get_mut(&serial) {
                thing.level = version.level;
            }
        }
        loaded.version = version;
        self.register_loaded(nth, added, version.level);
    }

    fn restore(&mut self, nth: usize, adopts: bool) {
        let (save, saved) = self.saves[nth % self.saves.len()].clone();
        self.world.restore_scene(&save).unwrap();
        assert_eq!(self.world.to_json().unwrap(), save.to_json().unwrap());
        let before = std::mem::replace(&mut self.model, saved);
        for (nth, old) in before.scenes.into_iter().enumerate() {
            match (&mut self.model.scenes[nth], old) {
                (Some(loaded), Some(old)) if loaded.version == old.version && !adopts => {
                    loaded.instance = old.instance
                }
                (None, Some(old)) => self.world.unload(&old.instance.borrow()),
                _ => self.adopt(nth),
            }
        }
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Load(nth, version) if self.model.scenes[nth].is_none() => {
                let result = self.world.instantiate(&version.scene(nth));
                assert_eq!(
                    result.is_err(),
                    version.keys().any(|key| self.model.is_taken(key))
                );
                if let Ok(instance) = result {
                    self.model.scenes[nth] = Some(Loaded {
                        version,
                        instance: Rc::new(instance.into()),
                        members: BTreeMap::new(),
                    });
                    self.register_loaded(nth, version.keys().collect(), version.level);
                }
            }
            Step::Load(nth, version) | Step::Reload(nth, version) => self.reload(nth, version),
            // It would bind what the game has given the name of a dead entity.
            Step::Adopt(nth) if self.model.has_given_a_name_away(nth) => {}
            Step::Adopt(nth) => self.adopt(nth),
            Step::Unload(nth) => {
                if let Some(loaded) = self.model.scenes[nth].take() {
                    self.world.unload(&loaded.instance.borrow());
                    loaded
                        .members
                        .values()
                        .for_each(|&it| self.model.destroy(it));
                }
            }
            Step::Save(is_binary) => {
                let bytes = if is_binary {
                    self.world.to_bytes()
                } else {
                    self.world.to_json().map(String::into_bytes)
                };
                self.saves.push((
                    Scene::from_bytes("save", bytes.unwrap()).unwrap(),
                    self.model.clone(),
                ));
            }
            Step::Restore(nth, adopts) if !self.saves.is_empty() => self.restore(nth, adopts),
            Step::Snapshot => self
                .snapshots
                .push((self.world.snapshot().unwrap(), self.model.clone())),
            Step::Rollback(nth) if !self.snapshots.is_empty() => {
                let (snapshot, model) = &self.snapshots[nth % self.snapshots.len()];
                self.world.rollback(snapshot).unwrap();
                self.model = model.clone();
            }
            Step::Restore(..) | Step::Rollback(_) => {}
            Step::Spawn(key) => {
                let name = (key < NAMES && !self.model.is_taken(key)).then_some(KEYS[key]);
                let builder = name.map_or_else(EntityBuilder::new, EntityBuilder::named);
                let entity = self
                    .world
                    .add_entity(builder.add(ThingComponent::default()))
                    .unwrap();
                self.register(
                    entity,
                    Thing {
                        name,
                        level: 0,
                        parent: None,
                    },
                );
            }
            Step::Duplicate(nth) => {
                if let Some((entity, _)) = self.pick(nth) {
                    let (twin, mut copies) =
                        (self.world.duplicate(entity).unwrap(), BTreeMap::new());
                    for copy in
                        Vec::from_iter([twin].into_iter().chain(self.world.descendants(twin)))
                    {
                        if let Some(serial) =
                            self.world.get::<ThingComponent>(copy).map(|it| it.serial)
                        {
                            let Thing { level, parent, .. } = self.model.things[&serial];
                            let parent = parent.map(|it| *copies.get(&it).unwrap_or(&it));
                            copies.insert(
                                serial,
                                self.register(
                                    copy,
                                    Thing {
                                        name: None,
                                        level,
                                        parent,
                                    },
                                ),
                            );
                        }
                    }
                }
            }
            Step::Reparent(child, parent) => {
                if let Some((child, parent)) = self.pick(child).zip(self.pick(parent))
                    && self.world.set_parent(child.0, parent.0).is_ok()
                {
                    self.model.things.get_mut(&child.1).unwrap().parent = Some(parent.1);
                }
            }
            Step::Destroy(nth) => {
                if let Some((entity, serial)) = self.pick(nth) {
                    self.world.remove_entity(entity);
                    self.model.destroy(serial);
                }
            }
            Step::Poll => {
                let changes = self.watch.poll(&mut self.world);
                changes
                    .removed()
                    .iter()
                    .for_each(|it| assert!(self.seen.remove(it).is_some()));
                for &entity in changes.added() {
                    assert!(
                        self.seen
                            .insert(entity, self.thing(entity).serial)
                            .is_none()
                    );
                }
                assert_eq!(
                    self.seen,
                    BTreeMap::from_iter(
                        self.things()
                            .into_iter()
                            .map(|it| (it, self.thing(it).serial))
                    )
                );
            }
        }
    }

    fn check(&self) {
        let (world, things) = (&self.world, self.things());
        let real = things.iter().map(|&it| {
            let name = world
                .name(it)
                .and_then(|name| KEYS.into_iter().find(|key| *key == name));
            (
                self.thing(it).serial,
                Thing {
                    name,
                    level: self.thing(it).level,
                    parent: world.parent(it).map(|it| self.thing(it).serial),
                },
            )
        });
        assert_eq!(BTreeMap::from_iter(real), self.model.things);
        assert_eq!(world.len(), 2 * self.model.things.len());
        assert!(
            things
                .iter()
                .all(|&it| world.parent(self.thing(it).badge.unwrap()) == Some(it))
        );
        let open = &world.resource::<Device>().unwrap().open;
        assert_eq!(open.len(), things.len());
        assert_eq!(
            BTreeSet::from_iter(things.iter().map(|&it| self.thing(it).handle)),
            BTreeSet::from_iter(open.iter().copied())
        );
    }
}

fn play(steps: Vec<Step>) {
    let mut world = World::new();
    world.insert_resource(Device::default());
    let watch = world.watch(Filter::new().with::<ThingComponent>());
    let (model, saves, snapshots, seen) = Default::default();
    let mut run = Run {
        world,
        model,
        serials: 0,
        saves,
        snapshots,
        watch,
        seen,
    };
    for step in steps {
        run.step(step);
        run.check();
    }
}

fn load(nth: usize, keys: u8) -> Step {
    Step::Load(nth, Version { keys, level: 0 })
}

fn save() -> Step {
    Step::Save(false)
}

fn restore(nth: usize) -> Step {
    Step::Restore(nth, false)
}

#[test]
fn a_restore_under_a_later_version_remembers_that_the_game_took_a_name() {
    let [with_door, with_orc] = [1, 2].map(|keys| Version { keys, level: 0 });
    play(vec![
        Step::Load(0, with_door),
        Step::Destroy(0),
        Step::Spawn(0),
        Step::Save(false),
        Step::Reload(0, with_orc),
        Step::Restore(0, false),
    ]);
}

#[test]
fn a_restored_record_without_an_id_gets_none_from_an_instance() {
    let [empty, with_door] = [0, 1].map(|keys| Version { keys, level: 0 });
    play(vec![
        Step::Spawn(1),
        Step::Load(0, with_door),
        Step::Destroy(1),
        Step::Save(false),
        Step::Restore(0, false),
        Step::Load(1, empty),
        Step::Save(false),
        Step::Restore(1, false),
    ]);
}

#[test]
fn a_name_that_the_game_takes_after_a_restore_is_not_the_scenes() {
    play(vec![
        load(0, 4),
        Step::Spawn(0),
        Step::Destroy(0),
        save(),
        restore(0),
        Step::Spawn(2),
        save(),
        restore(1),
        load(0, 0),
    ]);
}

#[test]
fn a_scene_with_no_entity_left_adopts_none_of_another_scene() {
    play(vec![
        load(0, 2),
        save(),
        load(0, 3),
        restore(0),
        Step::Destroy(0),
        load(1, 22),
        save(),
        load(0, 8),
        restore(1),
        Step::Unload(0),
    ]);
}

#[test]
fn an_empty_scene_that_is_adopted_takes_the_place_of_its_later_version() {
    play(vec![
        load(0, 0),
        save(),
        load(0, 9),
        restore(0),
        load(0, 9),
        save(),
        restore(1),
        Step::Unload(0),
    ]);
}

#[test]
fn an_unload_frees_the_copy_numbers_of_earlier_versions() {
    play(vec![
        load(0, 13),
        Step::Save(false),
        load(0, 0),
        Step::Unload(0),
        load(0, 13),
        Step::Restore(0, false),
        load(0, 0),
    ]);
}

#[test]
fn saves_name_the_adopted_version_and_not_the_one_that_a_restore_guessed() {
    play(vec![
        load(0, 1),
        save(),
        load(0, 8),
        Step::Snapshot,
        restore(0),
        Step::Destroy(0),
        Step::Spawn(0),
        save(),
        restore(1),
    ]);
}

#[test]
fn a_save_goes_to_an_adopted_instance_before_the_one_that_it_replaced() {
    play(vec![
        load(0, 2),
        save(),
        load(0, 7),
        Step::Snapshot,
        restore(0),
        Step::Spawn(2),
        Step::Spawn(0),
        save(),
        restore(1),
        Step::Unload(0),
    ]);
}

#[test]
fn an_instance_forgets_the_list_of_an_earlier_restore() {
    play(vec![
        load(0, 0),
        load(0, 7),
        save(),
        load(0, 12),
        save(),
        load(0, 27),
        restore(1),
        save(),
        restore(0),
        load(0, 27),
        restore(0),
    ]);
}

#[test]
fn a_reload_gives_a_restored_record_the_id_of_the_new_version() {
    let [old, new] = [8, 24].map(|keys| Version { keys, level: 0 }.scene(0));
    let save_after_reload = |restores: bool| {
        let mut world = World::new();
        world.insert_resource(Device::default());
        let mut level = world.instantiate(&old).unwrap();
        if restores {
            world
                .restore_scene(&parse(&world.to_json().unwrap()))
                .unwrap();
        }
        world.reload(&mut level, &new).unwrap();
        world.to_json().unwrap()
    };
    assert_eq!(save_after_reload(true), save_after_reload(false));
}

// `PROPTEST_RNG_SEED` and `PROPTEST_CASES` widen the search.
proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2718),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_dies_or_changes_that_an_operation_did_not_name(steps in prop::collection::vec(step(), 0..60)) {
        play(steps);
    }
}
