//! Opening and polling watches.

use crate::dispatch::{Changes, Watch};
use crate::entity::Entity;
use crate::query::Filter;
use crate::storage::{AnyComponent, Columns, Ref};
use crate::world::World;

impl Watch {
    /// The net changes since the last poll. The first poll reports every match as added.
    ///
    /// # Panics
    ///
    /// If another world made the watch.
    #[track_caller]
    pub fn poll(&mut self, world: &mut World) -> Changes {
        let changes = world
            .watches
            .poll(self, &mut world.storage, &mut world.panic);
        let changes =
            changes.expect("this watch belongs to another world; poll the world that made it");
        world.drop_tombstones();
        world.flush();
        changes
    }
}

impl World {
    /// Starts to follow the entities that match a filter. See [`Watch`].
    pub fn watch(&mut self, filter: Filter) -> Watch {
        let matches = self.matching(&filter);
        self.watches.open(filter, matches, &mut self.storage)
    }

    /// Like [`get`](Self::get), but also gives the final value of a destroyed entity that a
    /// [`Watch`] still holds, even if a rollback has given its handle to another.
    pub fn last<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        self.tombstone::<C>(entity)
            .or_else(|| self.get::<C>(entity))
    }

    pub(crate) fn tombstone<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let (last, serial) = self.watches.last(entity)?;
        (!self.is_alive(entity) || self.serials.of_entity(entity) != serial)
            .then(|| C::Columns::borrow(last))
    }

    /// Drops what only watches and snapshots that are gone have needed.
    pub(crate) fn drop_tombstones(&mut self) {
        self.watches.sweep(&mut self.storage, &mut self.panic);
        self.bus.sweep(&mut self.panic);
    }
}
