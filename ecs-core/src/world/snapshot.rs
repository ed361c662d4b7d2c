//! A copy of the world's own state, and putting it back with no callback.

use std::sync::Arc;

use super::World;
use crate::dispatch::ListenerCopy;
use crate::entity::{Hierarchy, Names, SparseMap, Tags};
use crate::storage::{ComponentType, Rollback, Storage, StorageCopy};

/// What a snapshot holds of this layer and those below.
pub(crate) struct WorldCopy {
    pub(crate) world: u64,
    pub(crate) storage: StorageCopy,
    names: Arc<Names>,
    pub(crate) tags: Arc<Tags>,
    pub(crate) hierarchy: Arc<Hierarchy>,
    pub(crate) disabled: Arc<SparseMap<Vec<ComponentType>>>,
    pub(crate) listeners: Arc<ListenerCopy>,
    fixed_remainder: f64,
}

impl World {
    /// Every component must be one that can be cloned.
    pub(crate) fn copy_state(&mut self) -> WorldCopy {
        self.drop_tombstones();
        self.flush();
        WorldCopy {
            world: self.id(),
            storage: self.storage.copy(),
            names: self.names.share(),
            tags: self.tags.share(),
            hierarchy: self.hierarchy.share(),
            disabled: self.disabled.share(),
            listeners: self.bus.copy(),
            fixed_remainder: self.clock.fixed.remainder(),
        }
    }

    /// Puts back all but the listeners.
    pub(crate) fn apply_copy(&mut self, copy: &WorldCopy, values: Rollback) {
        self.storage.apply_rollback(values, &mut self.panic);
        self.names.restore(&copy.names);
        self.tags.restore(&copy.tags);
        self.hierarchy.restore(&copy.hierarchy);
        self.disabled.restore(&copy.disabled);
        self.clock.fixed.set_remainder(copy.fixed_remainder);
    }
}

impl WorldCopy {
    /// Lends a world with this state, in which no hook ever runs.
    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&mut World) -> T) -> T {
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
