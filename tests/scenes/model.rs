//! Loads, saves, restores, adoptions, reloads and unloads in any order, against a naive model.
//!
//! Two instances of a level come and go under two prefixes. A third scene has unknown data that
//! refers to an unnamed entity.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::*;

const PREFIXES: [&str; 2] = ["a/", "b/"];

/// The key of an entity that each level has, and that the game never destroys.
const ANCHOR: u8 = 9;

const HOLDER: &str = r##"{ "entities": { "Holder": { "components": { "Odd": "#0" } },
    "#0": { "unnamed": true, "components": { "Note": {} } } } }"##;

type Metadata = [(String, Value); 2];

#[derive(Clone, Debug)]
struct Level {
    revision: u8,
    /// Each entity's `max`, and the value of its unknown component.
    entities: BTreeMap<u8, (u8, Option<u8>)>,
}

impl Level {
    fn metadata(&self, side: usize) -> Metadata {
        let revision = (format!("revision{side}"), json!(self.revision));
        [("name".to_owned(), json!(PREFIXES[side])), revision]
    }

    fn scene(&self, side: usize) -> Scene {
        let mut scene = Value::from_iter(self.metadata(side));
        for (key, &(max, odd)) in &self.entities {
            scene["entities"][key.to_string()]["components"] = components(100, max, odd);
        }
        parse(&scene.to_string())
    }
}

fn components(current: u8, max: u8, odd: Option<u8>) -> Value {
    let health = ("Health", json!({ "current": current, "max": max }));
    Value::from_iter(
        [health]
            .into_iter()
            .chain(odd.map(|odd| ("Odd", json!(odd)))),
    )
}

fn name(side: usize, key: u8) -> String {
    format!("{}{key}", PREFIXES[side])
}

#[derive(Clone, Debug)]
enum Step {
    Load(usize, Level),
    Reload(usize, Level),
    Adopt(usize),
    Unload(usize),
    Hurt(usize, u8),
    /// Destroys an entity, and perhaps makes a namesake.
    Kill(usize, u8, bool),
    SpawnUnnamed,
    KillUnnamed,
    Save,
    /// Which save, counted from the latest, and whether into a new world.
    Restore(usize, bool),
}

fn step() -> impl Strategy<Value = Step> {
    let level = || {
        let entities = btree_map(0..3_u8, (0..3_u8, proptest::option::of(0..2_u8)), 0..4);
        (0..2_u8, entities).prop_map(|(revision, mut entities)| {
            // Versions of one level share most of their entities.
            entities.extend((ANCHOR - 3..=ANCHOR).map(|key| (key, (0, None))));
            Level { revision, entities }
        })
    };
    let side = || 0..2_usize;
    prop_oneof![
        3 => (side(), level()).prop_map(|(side, level)| Step::Load(side, level)),
        3 => (side(), level()).prop_map(|(side, level)| Step::Reload(side, level)),
        2 => side().prop_map(Step::Adopt),
        2 => side().prop_map(Step::Unload),
        1 => (side(), 0..3_u8).prop_map(|(side, key)| Step::Hurt(side, key)),
        2 => (side(), 0..3_u8, any::<bool>()).prop_map(|(side, key, again)| Step::Kill(side, key, again)),
        1 => prop_oneof![Just(Step::SpawnUnnamed), Just(Step::KillUnnamed)],
        3 => Just(Step::Save),
        3 => (prop_oneof![Just(0), 0..4_usize], prop::bool::weighted(0.2))
            .prop_map(|(nth, is_new)| Step::Restore(nth, is_new)),
    ]
}

/// What a save holds.
#[derive(Clone, Default)]
struct State {
    /// The components of each named entity, and whether an instance may take it for its own.
    entities: BTreeMap<String, (Value, bool)>,
    has_target: bool,
    /// The sides that are loaded, earliest first, with their metadata. `None` once the world cannot
    /// know whose a key is: a save does not say.
    metadata: Option<Vec<(usize, Metadata)>>,
}

struct Instance {
    real: SceneInstance,
    level: Level,
    is_usable: bool,
}

struct Model {
    world: World,
    state: State,
    instances: [Option<Instance>; 2],
    /// Each with the number of changes to the list of scenes before it.
    saves: Vec<(String, State, usize)>,
    changes: usize,
}

impl Model {
    fn new() -> Self {
        let mut world = World::new();
        world.spawn(());
        world.instantiate(&parse(HOLDER)).unwrap();
        let state = State {
            has_target: true,
            metadata: Some(Vec::new()),
            ..State::default()
        };
        Self {
            world,
            state,
            instances: [None, None],
            saves: Vec::new(),
            changes: 0,
        }
    }

    fn load(&mut self, side: usize, level: Level) {
        let loader = SceneLoader::new().prefix(PREFIXES[side]);
        let loaded = loader.instantiate(&level.scene(side), &mut self.world);
        let entities = &mut self.state.entities;
        let clashes = level
            .entities
            .keys()
            .any(|&key| entities.contains_key(&name(side, key)));
        assert_eq!(loaded.is_err(), clashes);
        let Ok(real) = loaded else { return };
        for (&key, &(max, odd)) in &level.entities {
            entities.insert(name(side, key), (components(100, max, odd), true));
        }
        (self.state.metadata.iter_mut()).for_each(|all| all.push((side, level.metadata(side))));
        self.instances[side] = Some(Instance {
            real,
            level,
            is_usable: true,
        });
        self.changes += 1;
    }

    fn reload(&mut self, side: usize, level: Level) {
        let Some(instance) = &mut self.instances[side] else {
            return;
        };
        let reloaded = self.world.reload(&mut instance.real, &level.scene(side));
        let (old, entities) = (&instance.level, &mut self.state.entities);
        let mut added = level
            .entities
            .keys()
            .filter(|key| !old.entities.contains_key(key));
        let clashes = added.any(|&key| entities.contains_key(&name(side, key)));
        assert_eq!(reloaded.is_ok(), instance.is_usable && !clashes);
        if reloaded.is_err() {
            return;
        }
        let mut lost = Vec::new();
        for key in 0..=ANCHOR {
            let own = entities.get_mut(&name(side, key)).filter(|entity| entity.1);
            match (old.entities.get(&key), level.entities.get(&key), own) {
                (None, Some(&(max, odd)), _) => {
                    entities.insert(name(side, key), (components(100, max, odd), true));
                }
                (Some(_), None, Some(_)) => _ = entities.remove(&name(side, key)),
                (Some(before), Some(after), None) if before != after => lost.push(key.to_string()),
                (Some(before), Some(after), Some((live, _))) => {
                    if before.0 != after.0 {
                        live["Health"]["max"] = json!(after.0);
                    }
                    match after.1 {
                        odd if odd == before.1 => {}
                        Some(odd) => live["Odd"] = json!(odd),
                        None => _ = live.as_object_mut().unwrap().remove("Odd"),
                    }
                }
                _ => {}
            }
        }
        let warnings = instance.real.warnings().iter();
        let warnings = warnings.filter(|warning| warning.message().contains("cannot be found"));
        assert_eq!(Vec::from_iter(warnings.map(Diagnostic::path)), lost);
        if !entities.contains_key(&name(side, ANCHOR)) {
            self.state.metadata = None;
        }
        let own = self
            .state
            .metadata
            .iter_mut()
            .flatten()
            .filter(|own| own.0 == side);
        own.for_each(|own| own.1 = level.metadata(side));
        self.changes +=
            usize::from(old.revision != level.revision || self.state.metadata.is_none());
        instance.level = level;
    }

    fn adopt(&mut self, side: usize) {
        let Some(instance) = &mut self.instances[side] else {
            return;
        };
        let loader = SceneLoader::new().prefix(PREFIXES[side]);
        instance.real = loader
            .adopt(&instance.level.scene(side), &self.world)
            .unwrap();
        if !instance.is_usable || !self.state.entities.contains_key(&name(side, ANCHOR)) {
            self.state.metadata = None;
            self.changes += 1;
        }
        instance.is_usable = true;
        for &key in instance.level.entities.keys() {
            self.state
                .entities
                .entry(name(side, key))
                .and_modify(|entity| entity.1 = true);
        }
    }

    fn unload(&mut self, side: usize) {
        let Some(instance) = &mut self.instances[side] else {
            return;
        };
        self.world.unload(&instance.real);
        if std::mem::take(&mut instance.is_usable) {
            let own = Vec::from_iter(instance.level.entities.keys().map(|&key| name(side, key)));
            self.state
                .entities
                .retain(|name, entity| !(entity.1 && own.contains(name)));
            (self.state.metadata.iter_mut()).for_each(|all| all.retain(|own| own.0 != side));
            self.changes += 1;
        }
    }

    fn restore(&mut self, nth: usize, is_new: bool) {
        let Some((text, state, changes)) = self.saves.iter().rev().nth(nth) else {
            return;
        };
        if is_new {
            self.world = World::new();
            (self.instances.iter_mut().flatten()).for_each(|instance| instance.is_usable = false);
            self.changes += 1;
        }
        self.world.restore_scene(&parse(text)).unwrap();
        assert_eq!(&self.world.to_json().unwrap(), text);
        self.state = state.clone();
        self.state
            .entities
            .values_mut()
            .for_each(|entity| entity.1 = true);
        self.state.metadata.take_if(|_| *changes != self.changes);
    }

    fn take(&mut self, step: Step) {
        let Self { world, state, .. } = self;
        match step {
            Step::Load(side, level) => self.load(side, level),
            Step::Reload(side, level) => self.reload(side, level),
            Step::Adopt(side) => self.adopt(side),
            Step::Unload(side) => self.unload(side),
            Step::Restore(nth, is_new) => self.restore(nth, is_new),
            Step::Save => self
                .saves
                .push((world.to_json().unwrap(), state.clone(), self.changes)),
            Step::Hurt(side, key) => {
                if let Some((live, _)) = state.entities.get_mut(&name(side, key)) {
                    live["Health"]["current"] = json!(7);
                    let entity = world.find(&name(side, key)).unwrap();
                    world.get_mut::<HealthComponent>(entity).unwrap().current = 7;
                }
            }
            Step::Kill(side, key, again) => {
                let name = name(side, key);
                if state.entities.remove(&name).is_some() {
                    world.remove_entity(world.find(&name).unwrap());
                }
                if again {
                    world
                        .create_entity(&name)
                        .unwrap()
                        .add(HealthComponent::default());
                    state
                        .entities
                        .insert(name, (components(100, 100, None), false));
                }
            }
            Step::SpawnUnnamed => _ = world.spawn(()),
            Step::KillUnnamed => {
                let mut unnamed = world
                    .entities()
                    .into_iter()
                    .filter(|&it| world.name(it).is_none());
                if let Some(entity) = unnamed.next_back() {
                    state.has_target &= !world.has::<NoteComponent>(entity);
                    world.remove_entity(entity);
                }
            }
        }
    }

    fn check(&self) {
        let mut save = saved(&self.world);
        let top = save.as_object_mut().unwrap();
        let entities = top.remove("entities").unwrap();
        let named = entities
            .as_object()
            .unwrap()
            .iter()
            .filter(|(name, _)| name.contains('/'));
        let real = BTreeMap::from_iter(named.map(|(name, entity)| (name, &entity["components"])));
        let naive = self
            .state
            .entities
            .iter()
            .map(|(name, entity)| (name, &entity.0));
        assert_eq!(real, BTreeMap::from_iter(naive));

        let target = entities.get("#0").map(|target| &target["components"]);
        let note = json!({ "Note": { "text": "" } });
        assert_eq!(target, self.state.has_target.then_some(&note));

        if let Some(metadata) = &self.state.metadata {
            for key in ["formatVersion", "save", "componentVersions", "saveState"] {
                top.remove(key);
            }
            let latest_first = metadata.iter().rev().flat_map(|own| own.1.clone());
            assert_eq!(save, Value::from_iter(latest_first));
        }
    }
}

fn config() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    // `PROPTEST_RNG_SEED` and `PROPTEST_CASES` still widen the search.
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1618);
    }
    config.failure_persistence = None;
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn instances_agree_with_a_naive_model(steps in vec(step(), 1..40)) {
        let mut model = Model::new();
        for step in steps {
            model.take(step);
            model.check();
        }
    }
}
