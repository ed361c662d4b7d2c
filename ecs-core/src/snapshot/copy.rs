//! A copy of the world's own state, and putting it back with no callback.

use std::sync::Arc;

use crate::dispatch::{Clock, ListenerCopy};
use crate::entity::{HierarchyCopy, Names, Origins, SparseMap, Tags};
use crate::shareable::Shared;
use crate::storage::{ComponentType, Rollback, Storage, StorageCopy};
use crate::world::{Absent, AnyPrefabs, SceneState, SerialNumbers, Unknown, World};

/// What a snapshot holds but for resources and systems.
pub(super) struct WorldCopy {
    pub(super) world: u64,
    pub(super) storage: StorageCopy,
    names: Shared<Names>,
    pub(super) tags: Shared<Tags>,
    pub(super) hierarchy: HierarchyCopy,
    pub(super) disabled: Shared<SparseMap<Vec<ComponentType>>>,
    pub(super) listeners: Arc<ListenerCopy>,
    unknown: Shared<Unknown>,
    absent: Shared<Absent>,
    origins: Shared<Origins>,
    prefabs: Option<Arc<dyn AnyPrefabs>>,
    scenes: Option<Arc<dyn SceneState>>,
    pub(super) serials: Shared<SerialNumbers>,
    pub(super) clock: Clock,
    #[cfg(feature = "net")]
    pub(super) moment: crate::world::timeline::Moment,
}

impl World {
    /// Every component must be one that can be cloned.
    pub(super) fn copy_state(&mut self) -> WorldCopy {
        self.drop_tombstones();
        self.flush();
        self.serials.start();
        for (entity, component) in std::mem::take(&mut self.serials.revived) {
            if let Some(location) = self.storage.find(entity, component) {
                self.storage.ensure_store(component).log().mark(location);
            }
        }
        let scenes = self.scene_state().clone();
        WorldCopy {
            world: self.id,
            // Before the storage, whose copy forgets which slots have changed.
            #[cfg(feature = "net")]
            moment: self.timeline.add_snapshot(&self.storage.slots),
            storage: self.storage.copy(),
            names: self.names.share(),
            tags: self.tags.share(),
            hierarchy: self.hierarchy.share(),
            disabled: self.disabled.share(),
            listeners: self.bus.copy(),
            unknown: self.unknown.share(),
            absent: self.absent.share(),
            origins: self.origins.share(),
            prefabs: self.prefabs.clone(),
            scenes,
            serials: self.serials.numbers.share(),
            clock: self.clock.clone(),
        }
    }

    /// Puts back all but the listeners, the pause and the time scale.
    pub(super) fn apply_copy(&mut self, copy: &WorldCopy, values: Rollback) {
        self.storage.apply_rollback(values, &mut self.panic);
        self.names.cancel_leaving();
        self.names.restore(&copy.names);
        self.tags.restore(&copy.tags);
        self.hierarchy.restore(&copy.hierarchy);
        self.disabled.restore(&copy.disabled);
        self.unknown.restore(&copy.unknown);
        self.absent.restore(&copy.absent);
        self.origins.restore(&copy.origins);
        self.prefabs.clone_from(&copy.prefabs);
        self.scene_state().clone_from(&copy.scenes);
        self.serials.numbers.restore(&copy.serials);
        self.clock.fixed.remainders = copy.clock.fixed.remainders;
    }
}

impl WorldCopy {
    /// Shows `look` a world with this state, in which no hook ever runs.
    pub(super) fn inspect<T>(&self, look: impl FnOnce(&mut World) -> T) -> T {
        struct Unattached(World);

        impl Drop for Unattached {
            fn drop(&mut self) {
                self.0.storage = Storage::default();
            }
        }

        let mut scratch = Unattached(World::new());
        let values = scratch.0.storage.prepare_rollback(&self.storage);
        scratch.0.apply_copy(self, values);
        look(&mut scratch.0)
    }
}
