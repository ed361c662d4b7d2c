//! Which scenes a world holds, and so which metadata it saves.
//!
//! A save merges the metadata of all scenes, and does not say whose each key was. So the world
//! remembers its scenes through a restore, and sees by their entities' names which of them the file
//! holds. That changes no save until one of them is unloaded or reloaded.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::{HashMap, HashSet};

use super::metadata::{Metadata, Restored};
use super::record::{Identity, NAMELESS, SceneRecord, Unloaded, next_serial};
use crate::json::Raw;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// All its metadata is saved.
    Loaded,
    /// It is in the restored file, and only keys that this file has are saved.
    Restored,
    /// It is in the restored file, and its metadata has been edited since.
    Edited,
    /// It has been cleared away, and a restore may bring it back.
    Absent,
}

#[derive(Clone)]
struct Scene {
    /// `None` if it came through [`Import::set_metadata`](super::import::Import::set_metadata).
    owner: Option<Weak<Identity>>,
    state: State,
    metadata: Metadata,
    /// Its earlier versions, which an older save may hold.
    former: Vec<Metadata>,
    names: Arc<[Box<str>]>,
}

impl Scene {
    fn is_owned_by(&self, record: &SceneRecord) -> bool {
        (self.owner.as_ref()).is_some_and(|owner| owner.as_ptr() == Arc::as_ptr(&record.identity))
    }

    fn is_orphan(&self) -> bool {
        (self.owner.as_ref()).is_some_and(|owner| owner.strong_count() == 0)
    }

    fn all_versions(&self) -> impl Iterator<Item = (&str, &Raw)> {
        (self.former.iter().chain([&self.metadata])).flat_map(Metadata::iter)
    }
}

#[derive(Default)]
pub(super) struct Scenes {
    /// Those that have metadata, oldest first.
    by_serial: BTreeMap<u64, Scene>,
    /// The latest scene to have each name.
    by_name: HashMap<Box<str>, u64>,
    restored: Option<Restored>,
    pub(super) unloaded: Unloaded,
    /// Adopting has only `&World`, so these wait for the next change.
    adopted: Mutex<Vec<SceneRecord>>,
    count_after_pruning: usize,
}

impl Clone for Scenes {
    fn clone(&self) -> Self {
        let adopted = self.adopted.lock().unwrap_or_else(PoisonError::into_inner);
        Self {
            by_serial: self.by_serial.clone(),
            by_name: self.by_name.clone(),
            restored: self.restored.clone(),
            unloaded: self.unloaded.clone(),
            adopted: Mutex::new(adopted.clone()),
            count_after_pruning: self.count_after_pruning,
        }
    }
}

impl Scenes {
    /// All the metadata in order of precedence, each with the serial of its load. Keys may repeat.
    pub(super) fn entries(&self) -> impl Iterator<Item = (u64, &str, &Raw)> {
        let restored = self.restored.as_ref();
        let of_file = move |is_intact: bool| {
            let file = restored.filter(|file| file.is_intact == is_intact);
            file.into_iter().flat_map(|file| {
                let keys = file.metadata.iter();
                keys.filter_map(|(key, _)| Some((file.serial, key, file.value(key)?)))
            })
        };
        let of_scenes = self.by_serial.iter().flat_map(move |(&serial, scene)| {
            scene.metadata.iter().filter_map(move |(key, own)| {
                let held = restored.and_then(|file| file.values.get(key));
                match (scene.state, held) {
                    (State::Absent, _) | (State::Restored, None) => None,
                    (_, Some(Some(value))) => Some((restored?.serial, key, value)),
                    (State::Restored | State::Edited, _) => {
                        Some((restored.map_or(serial, |file| file.serial), key, own))
                    }
                    (State::Loaded, _) => Some((serial, key, own)),
                }
            })
        });
        of_file(true).chain(of_scenes).chain(of_file(false))
    }

    pub(super) fn load(&mut self, record: &SceneRecord) {
        self.enrol_adopted();
        for name in record.names.iter() {
            let earlier = self.by_name.get(name).copied();
            if let Some(serial) = earlier.filter(|it| self.by_serial[it].state == State::Absent) {
                self.remove(serial);
            }
        }
        self.insert(record, State::Loaded, Vec::new());
        if self.by_serial.len() > 2 * self.count_after_pruning + 16 {
            self.prune();
        }
    }

    /// For a world that has just been cleared. `has_name` tells of the file's entities.
    pub(super) fn restore(
        &mut self,
        serial: u64,
        saved: Metadata,
        has_name: impl Fn(&str) -> bool,
    ) {
        let file = Restored::new(serial, saved);
        let mut claimed = HashSet::default();
        for scene in self.by_serial.values_mut() {
            let is_found = match &*scene.names {
                [only] if only.starts_with(NAMELESS) => {
                    (scene.metadata.iter()).all(|(key, _)| file.values.contains_key(key))
                }
                names => names.iter().any(|name| has_name(name)),
            };
            let gave_a_value = (scene.all_versions())
                .any(|(key, value)| file.value(key) == Some(value) && !claimed.contains(key));
            if is_found || gave_a_value {
                scene.state = State::Restored;
                claimed.extend(scene.metadata.iter().map(|(key, _)| key.to_owned()));
            }
        }
        self.restored = Some(file);
        self.prune();
    }

    pub(super) fn adopt(&self, record: &SceneRecord) {
        let mut adopted = self.adopted.lock().unwrap_or_else(PoisonError::into_inner);
        adopted.push(record.clone());
    }

    /// `is_found` says whether any of the instance's entities is alive.
    pub(super) fn reload(&mut self, old: &SceneRecord, new: &SceneRecord, is_found: bool) {
        let is_edited = old.metadata != new.metadata;
        if let Some(file) = self
            .restored
            .as_mut()
            .filter(|it| it.serial == old.serial())
        {
            if is_edited {
                *file = Restored::new(file.serial, new.metadata.clone());
            }
            return;
        }
        let Some(mut scene) = self.take(old, is_found) else {
            return self.insert(new, State::Loaded, Vec::new());
        };
        if is_edited {
            if let Some(file) = self
                .restored
                .as_mut()
                .filter(|_| scene.state != State::Loaded)
            {
                let before: HashMap<_, _> = old.metadata.iter().collect();
                let after: HashMap<_, _> = new.metadata.iter().collect();
                let edited = scene.all_versions();
                file.withdraw(edited.filter(|(key, _)| before.get(key) != after.get(key)));
            }
            if scene.state == State::Restored {
                scene.state = State::Edited;
            }
            scene.former.push(scene.metadata);
        }
        self.insert(new, scene.state, scene.former);
    }

    pub(super) fn unload(&mut self, record: &SceneRecord, is_found: bool) {
        if self
            .restored
            .as_ref()
            .is_some_and(|it| it.serial == record.serial())
        {
            self.forget_restored();
        } else if let Some(scene) = self.take(record, is_found)
            && let Some(file) = self
                .restored
                .as_mut()
                .filter(|_| scene.state != State::Loaded)
        {
            file.withdraw(scene.all_versions());
        }
    }

    pub(super) fn clear(&mut self) {
        self.forget_restored();
        self.by_serial.retain(|_, scene| {
            scene.state = State::Absent;
            scene.owner.is_some()
        });
    }

    /// Adds metadata that has no record, in the place of `old` or else last.
    pub(super) fn add_bare(&mut self, metadata: Metadata, old: Option<&Metadata>) {
        let serial = old.and_then(|old| self.remove_bare(old));
        let scene = Scene {
            owner: None,
            state: State::Loaded,
            metadata,
            former: Vec::new(),
            names: Arc::default(),
        };
        if !scene.metadata.is_empty() {
            self.by_serial
                .insert(serial.unwrap_or_else(next_serial), scene);
        }
    }

    /// Returns the serial that it had.
    pub(super) fn remove_bare(&mut self, metadata: &Metadata) -> Option<u64> {
        let mut scenes = self.by_serial.iter();
        let (&serial, _) =
            scenes.rfind(|(_, scene)| scene.owner.is_none() && scene.metadata == *metadata)?;
        self.remove(serial).map(|_| serial)
    }

    fn forget_restored(&mut self) {
        self.enrol_adopted();
        self.restored = None;
        for scene in self.by_serial.values_mut() {
            if scene.state != State::Loaded {
                scene.state = State::Absent;
            }
        }
    }

    /// Removes the record's scene, and returns it if it is in the world.
    fn take(&mut self, record: &SceneRecord, is_found: bool) -> Option<Scene> {
        self.enrol_adopted();
        if is_found {
            self.enrol(record);
        }
        let serial = record.serial();
        self.by_serial
            .get(&serial)
            .filter(|scene| scene.is_owned_by(record))?;
        self.remove(serial)
            .filter(|scene| scene.state != State::Absent)
    }

    fn enrol_adopted(&mut self) {
        let adopted = self
            .adopted
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        for record in std::mem::take(adopted) {
            self.enrol(&record);
        }
    }

    /// Makes sure of a scene for a record whose entities are there. One with the same entities is
    /// that scene, under an earlier instance.
    fn enrol(&mut self, record: &SceneRecord) {
        let own = Some(record.serial());
        let own = own.filter(|it| {
            self.by_serial
                .get(it)
                .is_some_and(|it| it.is_owned_by(record))
        });
        let same = || {
            record
                .names
                .iter()
                .find_map(|name| self.by_name.get(name).copied())
        };
        let serial = own.or_else(same);
        let Some((serial, mut scene)) = serial.and_then(|it| Some((it, self.remove(it)?))) else {
            return self.insert(record, State::Restored, Vec::new());
        };
        record.identity.serial.store(serial, Relaxed);
        scene.owner = Some(Arc::downgrade(&record.identity));
        scene.names = record.names.clone();
        if scene.state == State::Absent {
            scene.state = State::Restored;
        }
        if scene.state == State::Restored && scene.metadata != record.metadata {
            (scene.former).push(std::mem::replace(
                &mut scene.metadata,
                record.metadata.clone(),
            ));
        }
        self.put(serial, scene);
    }

    fn insert(&mut self, record: &SceneRecord, state: State, former: Vec<Metadata>) {
        if record.metadata.is_empty() && former.is_empty() {
            return;
        }
        // An instance that adopted this one's scene has its serial too.
        if self.by_serial.contains_key(&record.serial()) {
            record.identity.serial.store(next_serial(), Relaxed);
        }
        let scene = Scene {
            owner: Some(Arc::downgrade(&record.identity)),
            state,
            metadata: record.metadata.clone(),
            former,
            names: record.names.clone(),
        };
        self.put(record.serial(), scene);
    }

    fn put(&mut self, serial: u64, scene: Scene) {
        (self.by_name).extend(scene.names.iter().map(|name| (name.clone(), serial)));
        self.by_serial.insert(serial, scene);
    }

    fn remove(&mut self, serial: u64) -> Option<Scene> {
        let scene = self.by_serial.remove(&serial)?;
        for name in scene.names.iter() {
            if self.by_name.get(name) == Some(&serial) {
                self.by_name.remove(name);
            }
        }
        Some(scene)
    }

    /// Forgets the scenes whose instances have been dropped, and whose metadata can never show: a
    /// game may load a scene for each bullet.
    fn prune(&mut self) {
        let (mut permanent, mut hidden) = (HashSet::default(), Vec::new());
        for (&serial, scene) in self.by_serial.iter().filter(|(_, scene)| scene.is_orphan()) {
            let known = permanent.len();
            if scene.state != State::Absent {
                permanent.extend(scene.metadata.iter().map(|(key, _)| key));
            }
            // One that is in the restored file may yet be adopted.
            if permanent.len() == known && matches!(scene.state, State::Loaded | State::Absent) {
                hidden.push(serial);
            }
        }
        for serial in hidden {
            self.remove(serial);
        }
        self.count_after_pruning = self.by_serial.len();
    }
}
