//! The scenes that a world has loaded: which entities and which metadata each one owns.
//!
//! This is state of the world, so a rollback puts it back, and a [`SceneInstance`] only names its
//! entry. The world keeps the scenes' prefabs and the systems that they started in the same way.
//!
//! [`SceneInstance`]: super::SceneInstance

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use ecs_core::reflect::Raw;
use ecs_core::scene_support::SceneState;
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

use crate::prefab::Expanded;

/// Top-level keys and their values, in the order of a file.
type Metadata = Arc<[(String, Raw)]>;

/// One instance of a scene.
#[derive(Clone)]
pub(crate) struct LoadedScene {
    /// No other has it in the whole process, and a later one's is higher.
    pub id: u64,
    /// The latest version. The instance owns it, so that dropping the instance frees the text.
    pub scene: Weak<Expanded>,
    prefix: Arc<str>,
    /// One for each entity of `scene`. Some may be dead.
    pub entities: Arc<[Entity]>,
    has_named_entities: bool,
    /// Whether it holds a game and not a level.
    pub is_restored_save: bool,
    /// What `scene` says, and what earlier versions said instead, which an older save may hold.
    metadata: Metadata,
    former_metadata: Metadata,
    /// The part of `metadata` that a save gets.
    saved: Metadata,
    /// Of two scenes with one key, a save has the value of the lower rank.
    rank: u64,
    /// The id of the load or the restore that brought its entities.
    load: u64,
}

impl LoadedScene {
    pub fn new(scene: &Arc<Expanded>, prefix: &str, entities: Arc<[Entity]>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let metadata: Metadata = scene.index().metadata[..].into();
        Self {
            id,
            scene: Arc::downgrade(scene),
            prefix: prefix.into(),
            entities,
            has_named_entities: scene.index().entities.iter().any(|node| node.named),
            is_restored_save: false,
            saved: metadata.clone(),
            metadata,
            former_metadata: Metadata::default(),
            rank: id,
            load: id,
        }
    }

    /// Whether its instance has been dropped, so that only its metadata still matters.
    fn is_dropped(&self) -> bool {
        self.scene.strong_count() == 0
    }

    /// Gives each named entity that is not alive the one that `find` has under its name.
    pub fn find_again(
        &mut self,
        is_alive: impl Fn(Entity) -> bool,
        find: impl Fn(&str) -> Option<Entity>,
    ) {
        let Some(scene) = self.scene.upgrade() else {
            return;
        };
        for (nth, entity) in Arc::make_mut(&mut self.entities).iter_mut().enumerate() {
            if scene.index().entities[nth].named && !is_alive(*entity) {
                *entity = find(&[&self.prefix, scene.key(nth)].concat()).unwrap_or(*entity);
            }
        }
    }

    /// Each key and value that any of its versions has had.
    fn all_metadata(&self) -> HashSet<(&str, &str)> {
        let entries = self.metadata.iter().chain(&*self.former_metadata);
        entries
            .map(|(key, value)| (&**key, value.as_str()))
            .collect()
    }

    fn set_metadata(&mut self, metadata: Metadata) {
        let mut seen: HashSet<_> = metadata.iter().map(|it| (&it.0, it.1.as_str())).collect();
        let former = self.metadata.iter().chain(&*self.former_metadata);
        self.former_metadata = former
            .filter(|it| seen.insert((&it.0, it.1.as_str())))
            .cloned()
            .collect();
        self.metadata = metadata;
    }

    /// Makes it a part of a restored file. Its own values show once the file's have been withdrawn.
    fn join(&mut self, file: &Self, keys: &HashMap<&str, &Raw>) {
        let kept = self
            .metadata
            .iter()
            .filter(|(key, _)| keys.contains_key(&**key));
        (self.saved, self.load) = (kept.cloned().collect(), file.load);
    }
}

fn by_key(metadata: &Metadata) -> HashMap<&str, &Raw> {
    metadata
        .iter()
        .map(|(key, value)| (&**key, value))
        .collect()
}

#[derive(Clone, Default)]
pub(crate) struct LoadedScenes {
    by_id: BTreeMap<u64, LoadedScene>,
    /// The id of the file that was restored last. Its metadata comes before all other.
    restored: Option<u64>,
    count_after_pruning: usize,
}

impl LoadedScenes {
    pub fn get(&self, id: u64) -> Option<&LoadedScene> {
        self.by_id.get(&id)
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut LoadedScene> {
        self.by_id.get_mut(&id)
    }

    fn is_restored(&self, scene: &LoadedScene) -> bool {
        self.restored == Some(scene.id)
    }

    fn by_rank(&self) -> Vec<&LoadedScene> {
        let mut scenes = Vec::from_iter(self.by_id.values());
        scenes.sort_by_key(|scene| (!self.is_restored(scene), scene.rank));
        scenes
    }

    pub fn add(&mut self, scene: LoadedScene) {
        self.by_id.insert(scene.id, scene);
        if self.by_id.len() > 2 * self.count_after_pruning + 16 {
            self.prune();
        }
    }

    /// Forgets the dropped scenes whose metadata can never show: a game may load a scene for each
    /// bullet.
    fn prune(&mut self) {
        let (mut permanent, mut hidden) = (HashSet::default(), Vec::new());
        for scene in self
            .by_rank()
            .into_iter()
            .filter(|it| it.is_dropped() && !self.is_restored(it))
        {
            let known = permanent.len();
            permanent.extend(scene.saved.iter().map(|(key, _)| key));
            hidden.extend((permanent.len() == known).then_some(scene.id));
        }
        for id in hidden {
            self.by_id.remove(&id);
        }
        self.count_after_pruning = self.by_id.len();
    }

    /// The scenes once `file` has replaced all that `world` has. `find` gives the file's entities.
    ///
    /// A JSON save does not list its scenes. It holds a scene if it has an entity of that scene's name
    /// or a metadata value that only that scene explains, or for a scene without named entities, all
    /// its metadata keys.
    pub fn restored(
        &self,
        file: LoadedScene,
        world: &World,
        find: impl Fn(&str) -> Option<Entity>,
    ) -> Self {
        let (mut after, keys) = (Self::default(), by_key(&file.metadata));
        let (mut claimed_entities, mut claimed_keys) = (HashSet::default(), HashSet::default());
        let mut scenes = self.by_rank();
        // An instance that was cleared away yields to one that has been loaded since.
        scenes.sort_by_key(|scene| scene.saved.is_empty());
        for old in scenes {
            let mut scene = old.clone();
            if !scene.is_dropped() {
                scene.find_again(|_| false, &find);
            } else if !old.is_restored_save && !old.saved.is_empty() {
                scene.entities = old
                    .entities
                    .iter()
                    .filter_map(|&it| find(world.name(it)?))
                    .collect();
            } else {
                continue;
            }
            let found = scene.entities.iter().enumerate().filter(|&(nth, entity)| {
                (scene.is_dropped() || old.entities[nth] != *entity)
                    && claimed_entities.insert(*entity)
            });
            let is_in_file = !old.is_restored_save
                && !old.metadata.is_empty()
                && (found.count() > 0
                    || !old.has_named_entities
                        && old.metadata.iter().all(|it| keys.contains_key(&*it.0))
                    || old.all_metadata().iter().any(|&(key, value)| {
                        keys.get(key).is_some_and(|it| it.as_str() == value)
                            && !claimed_keys.contains(key)
                    }));
            scene.saved = Metadata::default();
            if is_in_file {
                scene.join(&file, &keys);
                claimed_keys.extend(old.metadata.iter().map(|(key, _)| &**key));
            }
            after.by_id.insert(scene.id, scene);
        }
        after.restored = Some(file.id);
        after.by_id.insert(file.id, file.clone());
        after.prune();
        after
    }

    /// Adds a scene whose entities are there already. It takes the metadata over from the instance that
    /// had them, or else counts as a part of the restored file.
    pub fn adopt(&mut self, mut scene: LoadedScene) {
        let entities: HashSet<Entity> = scene.entities.iter().copied().collect();
        let earlier = self.by_id.values_mut().find(|other| {
            (Some(other.id) != self.restored
                && !other.saved.is_empty()
                && other.prefix == scene.prefix)
                && match scene.has_named_entities {
                    true => other
                        .entities
                        .iter()
                        .any(|entity| entities.contains(entity)),
                    false => other.metadata == scene.metadata,
                }
        });
        scene.saved = Metadata::default();
        if let Some(earlier) = earlier {
            (scene.rank, scene.load) = (earlier.rank, earlier.load);
            scene.saved = std::mem::take(&mut earlier.saved);
            let own = std::mem::replace(&mut scene.metadata, earlier.metadata.clone());
            scene.former_metadata = earlier.former_metadata.clone();
            scene.set_metadata(own);
        } else if let Some(file) = self.restored.and_then(|id| self.get(id)) {
            scene.join(file, &by_key(&file.metadata));
        }
        self.add(scene);
    }

    /// Gives a scene the version and the entities of `edited`. Only the metadata that the edit has
    /// changed changes in saves.
    pub fn reload(&mut self, id: u64, edited: LoadedScene) {
        let Some(mut scene) = self.by_id.remove(&id) else {
            return;
        };
        let (before, after) = (by_key(&scene.metadata), by_key(&edited.metadata));
        self.change_file(&scene, |key, value| match after.get(key) {
            new if new == before.get(key) => Some(value.clone()),
            new => new.copied().cloned(),
        });
        let saved = by_key(&scene.saved);
        let entries = edited.metadata.iter().filter_map(|(key, value)| {
            let is_edited = before.get(&**key) != Some(&value);
            Some((
                key.clone(),
                if is_edited { value } else { saved.get(&**key)? }.clone(),
            ))
        });
        scene.saved = entries.collect();
        scene.set_metadata(edited.metadata.clone());
        (scene.scene, scene.entities) = (edited.scene, edited.entities);
        scene.has_named_entities = edited.has_named_entities;
        scene.is_restored_save &= edited.is_restored_save;
        self.by_id.insert(id, scene);
    }

    /// Forgets a scene and its metadata, and returns its entities.
    pub fn unload(&mut self, id: u64) -> Option<Arc<[Entity]>> {
        let scene = self.by_id.remove(&id)?;
        if self.change_file(&scene, |_, _| None) {
            self.hand_out_file(scene.load);
        }
        if self.is_restored(&scene) {
            let parts = self.by_id.values_mut().filter(|part| part.load == id);
            parts.for_each(|part| part.saved = Metadata::default());
        }
        Some(scene.entities)
    }

    /// Changes or withdraws the restored file's values that are those of one of its parts.
    /// Returns whether the file has lost any.
    fn change_file(
        &mut self,
        part: &LoadedScene,
        change: impl Fn(&str, &Raw) -> Option<Raw>,
    ) -> bool {
        let file = self.by_id.get_mut(&part.load);
        let Some(file) = file.filter(|file| self.restored == Some(file.id)) else {
            return false;
        };
        let (own, before) = (part.all_metadata(), file.saved.len());
        let entries = file.saved.iter().filter_map(|(key, value)| {
            let is_own = own.contains(&(&**key, value.as_str()));
            Some((
                key.clone(),
                if is_own {
                    change(key, value)?
                } else {
                    value.clone()
                },
            ))
        });
        file.saved = entries.collect();
        file.saved.len() < before
    }

    /// Takes from the restored file what its parts give too, so that keys come in the parts' order.
    fn hand_out_file(&mut self, file: u64) {
        let mut given = HashMap::default();
        for part in self.by_rank().into_iter().filter(|it| it.id != file).rev() {
            given.extend(
                part.saved
                    .iter()
                    .map(|(key, value)| (key, (part.load, value))),
            );
        }
        let saved = self.by_id[&file].saved.iter();
        let rest = saved
            .filter(|(key, value)| given.get(key) != Some(&(file, value)))
            .cloned()
            .collect();
        self.by_id.entry(file).and_modify(|file| file.saved = rest);
    }
}

impl SceneState for LoadedScenes {
    fn metadata(&self) -> Vec<(u64, &str, &Raw)> {
        let scenes = self.by_rank().into_iter();
        let entries =
            scenes.flat_map(|it| it.saved.iter().map(|(key, value)| (it.load, &**key, value)));
        entries.collect()
    }

    /// The instances stay, since a restore may bring their entities back.
    fn cleared(&self) -> Arc<dyn SceneState> {
        let mut cleared = Self {
            restored: None,
            ..self.clone()
        };
        cleared.by_id.retain(|_, scene| {
            scene.saved = Metadata::default();
            !scene.is_dropped()
        });
        Arc::new(cleared)
    }

    fn renewed(&self, renew: &dyn Fn(Entity) -> Option<Entity>) -> Arc<dyn SceneState> {
        let mut renewed = self.clone();
        for scene in renewed.by_id.values_mut() {
            if scene.entities.iter().any(|&entity| renew(entity).is_some()) {
                scene.entities = scene
                    .entities
                    .iter()
                    .map(|&it| renew(it).unwrap_or(it))
                    .collect();
            }
        }
        Arc::new(renewed)
    }
}
