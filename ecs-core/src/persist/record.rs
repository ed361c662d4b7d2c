//! What ties an instance of a scene to its world.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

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
    is_unloaded: AtomicBool,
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
            is_unloaded: false.into(),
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

    /// Whether [`unload`](Self::unload) has been called.
    pub fn is_unloaded(&self) -> bool {
        self.identity.is_unloaded.load(Relaxed)
    }

    /// Tells the world that it holds this scene already.
    pub fn adopt(&self, world: &World) {
        if let Some(data) = world.side_data::<FileData>() {
            data.scenes.adopt(self);
        }
    }

    /// Withdraws the metadata, and destroys those of the entities that are alive.
    pub fn unload(&self, world: &mut World, entities: &[Entity]) {
        self.identity.is_unloaded.store(true, Relaxed);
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

    pub(super) fn serial(&self) -> u64 {
        self.identity.serial.load(Relaxed)
    }
}
