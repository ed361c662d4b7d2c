//! What `persist` may use besides the `_now` methods: a place for its own data, a look at the
//! storage, and the steps by which entities are prepared before they join the world.

use std::any::Any;

use super::World;
use crate::entity::{Entity, FreeList, Names};
use crate::storage::{AnyComponent, Bundle, ComponentType, Storage};

/// Data that a later layer keeps about entities. The world only says when some is out of date.
pub(crate) trait SideData: Any + Send + Sync {
    fn forget_component(&mut self, entity: Entity, component: ComponentType);
    fn forget_entity(&mut self, entity: Entity);
    /// Follows the `forget_entity` of every entity, when the world is cleared.
    fn clear(&mut self);
}

impl World {
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    pub(crate) fn side_data<T: SideData>(&self) -> Option<&T> {
        (self.side_data.as_deref()? as &dyn Any).downcast_ref()
    }

    pub(crate) fn side_data_mut<T: SideData + Default>(&mut self) -> &mut T {
        let data = self.side_data.get_or_insert_with(|| Box::new(T::default()));
        let data = (&mut **data as &mut dyn Any).downcast_mut();
        data.expect("there is one type of side data")
    }

    #[inline]
    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    /// The names, those of reserved entities too.
    #[inline]
    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    /// For naming reserved entities, and for publishing those names.
    pub(crate) fn names_mut(&mut self) -> &mut Names {
        &mut self.names
    }

    #[inline]
    pub(crate) fn reserve_unnamed(&mut self) -> Entity {
        self.storage.slots.reserve()
    }

    /// Comes before a restore reserves its entities, so that their handles sort in that order.
    pub(crate) fn begin_restore(&mut self) -> FreeList {
        self.storage.slots.restart()
    }

    /// Comes after a restore that has failed has cancelled its reservations.
    pub(crate) fn cancel_restore(&mut self, before: FreeList) {
        self.storage.slots.undo_restart(before);
    }

    /// Clears the world, and forgets all of its past that could show in an order: which tables it
    /// made, and which slots it freed.
    pub(crate) fn clear_for_restore(&mut self) {
        self.clear_now();
        self.storage.drop_tables();
        self.storage.slots.finish_restart();
    }

    /// Makes `child`, which has no parent, the last child of `parent`, with no event. Either may be
    /// reserved, and the caller has ruled out a cycle.
    pub(crate) fn link_reserved(&mut self, child: Entity, parent: Entity) {
        self.hierarchy.link(child, parent);
    }

    pub(crate) fn tag_reserved(&mut self, entity: Entity, tag: &str) {
        self.tags.add(entity, tag);
    }

    pub(crate) fn table_for(&mut self, is_active: bool, types: &[ComponentType]) -> u32 {
        self.storage.table_for(is_active, types)
    }

    /// Lets `push` add values to the ends of columns, for entities that are about to be placed.
    #[inline]
    pub(crate) fn push_unplaced(&mut self, push: impl FnOnce(&mut Storage)) {
        push(&mut self.storage);
    }

    /// Completes the values of a table's next row.
    #[inline]
    pub(crate) fn push_bundle<B: Bundle>(&mut self, table: u32, bundle: B) {
        bundle.store(&mut self.storage, table as usize);
        if B::LEN > 1 {
            self.storage.drop_unplaced(table, 1, &mut self.panic);
        }
    }

    /// Undoes every push to a table whose entity has not been placed.
    pub(crate) fn drop_unplaced(&mut self, table: u32) {
        self.storage.drop_unplaced(table, 0, &mut self.panic);
    }

    /// Places a reserved entity whose values have been pushed. Returns whether to `notify_spawn`.
    #[inline]
    pub(crate) fn place_pushed(&mut self, table: u32, entity: Entity) -> bool {
        self.place(table, &[entity])
    }

    /// Looks at the whole value of a component that a live entity has.
    pub(crate) fn with_stored<C: AnyComponent, R>(
        &mut self,
        entity: Entity,
        read: fn(&C) -> R,
    ) -> R {
        let location = self.storage.location(entity, ComponentType::of::<C>());
        self.storage.stored::<C>().with_value(location, read)
    }

    pub(crate) fn has_listener_named(&self, name: &str) -> bool {
        self.bus.has_listener_named(name)
    }
}
