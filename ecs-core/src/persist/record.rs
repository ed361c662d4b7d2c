//! What ties an instance of a scene to its world.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::format::unload;
use super::metadata::Metadata;
use super::unknown::FileData;
use crate::entity::Entity;
use crate::world::World;

/// How many of its entities' names a scene is recognised by.
const NAMES: usize = 32;

/// Starts the one name of a scene that has no named entity.
pub(super) const NAMELESS: char = '\0';

/// A number above all earlier ones. It orders loads, and is never written.
pub(super) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// What an instance and its world share.
pub(super) struct Identity {
    world: u64,
    /// Its key among the world's scenes.
    pub(super) serial: AtomicU64,
}

/// One instance of a scene, as its world knows it.
#[derive(Clone)]
pub struct SceneRecord {
    pub(super) identity: Arc<Identity>,
    pub(super) metadata: Metadata,
    pub(super) names: Arc<[Box<str>]>,
}

impl SceneRecord {
    /// For a new instance whose named entities have these names.
    pub fn new(world: &World, metadata: Metadata, names: impl Iterator<Item = String>) -> Self {
        let identity = Identity {
            world: world.id(),
            serial: next_serial().into(),
        };
        Self::of(Arc::new(identity), metadata, names)
    }

    /// For the same instance after an edit.
    #[must_use]
    pub fn edited(&self, metadata: Metadata, names: impl Iterator<Item = String>) -> Self {
        Self::of(self.identity.clone(), metadata, names)
    }

    /// Whether it was made for this world.
    pub fn belongs_to(&self, world: &World) -> bool {
        self.identity.world == world.id()
    }

    /// Whether [`unload`](Self::unload) has been called on its world.
    pub fn is_unloaded(&self, world: &World) -> bool {
        let data = world.side_data::<FileData>();
        data.is_some_and(|data| {
            data.scenes
                .unloaded
                .by_address
                .contains_key(&self.address())
        })
    }

    /// Tells the world that it holds this scene already.
    pub fn adopt(&self, world: &World) {
        if let Some(data) = world.side_data::<FileData>() {
            data.scenes.adopt(self);
        }
    }

    /// Withdraws the metadata, and destroys those of the entities that are alive.
    pub fn unload(&self, world: &mut World, entities: &[Entity]) {
        world.side_data_mut::<FileData>().scenes.unloaded.add(self);
        let is_found = entities.iter().any(|&entity| world.is_alive(entity));
        (world.side_data_mut::<FileData>().scenes).unload(self, is_found);
        unload(world, entities, &Metadata::default());
    }

    fn of(
        identity: Arc<Identity>,
        metadata: Metadata,
        names: impl Iterator<Item = String>,
    ) -> Self {
        let mut names: Vec<Box<str>> = names.take(NAMES).map(Box::from).collect();
        if names.is_empty() {
            // It has only its metadata to be known by.
            names.push(format!("{NAMELESS}{metadata:?}").into());
        }
        Self {
            identity,
            metadata,
            names: names.into(),
        }
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.identity).addr()
    }

    pub(super) fn serial(&self) -> u64 {
        self.identity.serial.load(Relaxed)
    }
}

/// The instances that have been unloaded. The world keeps this, so that a rollback undoes it.
#[derive(Clone, Default)]
pub(super) struct Unloaded {
    /// The `Weak` keeps the address from being used again.
    by_address: HashMap<usize, Weak<Identity>>,
    count_after_pruning: usize,
}

impl Unloaded {
    fn add(&mut self, record: &SceneRecord) {
        if self.by_address.len() > 2 * self.count_after_pruning + 16 {
            self.by_address
                .retain(|_, identity| identity.strong_count() > 0);
            self.by_address.shrink_to_fit();
            self.count_after_pruning = self.by_address.len();
        }
        (self.by_address).insert(record.address(), Arc::downgrade(&record.identity));
    }
}
