//! Creating, finding and destroying entities.

use super::{EntityBuilder, EntityMut, EntityRef, World, WorldError};
use crate::entity::Entity;
use crate::panic::PendingPanic;
use crate::storage::{Bundle, BundleTable};

impl World {
    /// Creates an entity with a unique name, and returns it for adding components and tags.
    ///
    /// # Errors
    ///
    /// If the name is taken.
    pub fn create_entity(&mut self, name: impl AsRef<str>) -> Result<EntityMut<'_>, WorldError> {
        let entity = self.reserve(Some(name.as_ref()))?;
        self.spawn_now(entity, ());
        self.flush();
        Ok(EntityMut::new(self, entity))
    }

    /// Creates an unnamed entity with one component, or a tuple of them.
    #[inline]
    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        let entity = self.spawn_new(components);
        self.flush();
        entity
    }

    /// Creates an unnamed entity for each item. All are in place before the first hook runs.
    pub fn spawn_batch<B: Bundle>(&mut self, batch: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let BundleTable {
            id: table, given, ..
        } = self.storage.table_for_bundle::<B>();
        let (entities, is_observed);
        if table == given && self.storage.tables[table as usize].types().len() == B::LEN {
            let count = self.push_batch(table as usize, batch.into_iter());
            entities = self.storage.slots.reserve_many(count);
            is_observed = self.place(table, &entities);
        } else {
            // A type is required or comes twice, so the stores cannot be taken for all places at once.
            let batch: Vec<B> = batch.into_iter().collect();
            entities = self.storage.slots.reserve_many(batch.len());
            let bundles = entities.iter().zip(batch);
            is_observed = bundles.fold(false, |any, (&id, bundle)| {
                any | self.place_bundle(id, bundle)
            });
        }
        if is_observed {
            self.notify_bundles(&entities, B::list);
        }
        self.flush();
        entities
    }

    /// Returns how many there were.
    #[inline]
    fn push_batch<B: Bundle>(&mut self, table: usize, batch: impl Iterator<Item = B>) -> usize {
        let mut stores = B::take_stores(&mut self.storage, table, batch.size_hint().0);
        let mut count = 0;
        // The iterator is user code: if it panics, the values so far still get their entities.
        self.panic = PendingPanic::catch(|| {
            batch.for_each(|bundle| {
                bundle.push(&mut stores, table);
                count += 1;
            });
        });
        B::return_stores(stores, &mut self.storage);
        count
    }

    /// Brings an entity that was built detached into the world, and runs its hooks.
    ///
    /// # Errors
    ///
    /// If its name is taken.
    pub fn add_entity(&mut self, builder: EntityBuilder) -> Result<Entity, WorldError> {
        let entity = self.reserve(builder.name())?;
        builder.build(self, entity);
        self.flush();
        Ok(entity)
    }

    /// A handle and a name for an entity that has yet to be placed.
    pub(crate) fn reserve(&mut self, name: Option<&str>) -> Result<Entity, WorldError> {
        let entity = self.storage.slots.reserve();
        if let Some(name) = name
            && self.names.claim(entity, name).is_err()
        {
            self.storage.slots.release(entity);
            return Err(WorldError::NameTaken {
                name: name.to_owned(),
            });
        }
        Ok(entity)
    }

    /// Destroys every entity, and forgets the metadata of loaded scenes. Systems, listeners and
    /// resources stay.
    ///
    /// What hooks and listeners queue meanwhile is dropped, so the world ends empty.
    pub fn clear(&mut self) {
        self.clear_now();
        self.flush();
    }

    /// Whether the entity is in the world, active or not.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.storage.slots.locate(entity).is_some()
    }

    /// Whether the entity is alive, or reserved for queued work or a load.
    #[inline]
    pub(crate) fn exists(&self, entity: Entity) -> bool {
        self.storage.slots.locate_loosely(entity).is_some()
    }

    /// Side maps ignore generations, so a stale handle must not reach them.
    #[inline]
    pub(crate) fn member_or_none(&self, entity: Entity) -> Entity {
        if self.is_member(entity) {
            entity
        } else {
            Entity::NONE
        }
    }

    /// The number of entities, active or not.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.slots.len()
    }

    /// Whether there is no entity.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every entity, inactive ones too, in creation order.
    pub fn entities(&self) -> Vec<Entity> {
        self.storage.living()
    }

    /// The entity with this name, which is alive or [absent](Self::is_absent).
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.names
            .find(name)
            .filter(|&entity| self.is_member(entity))
    }

    /// The name of a live or absent entity that has one.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.is_member(entity).then(|| self.names.get(entity))?
    }

    /// A live entity, as a map from types to components.
    pub fn entity(&self, entity: Entity) -> Option<EntityRef<'_>> {
        self.is_alive(entity).then(|| EntityRef::new(self, entity))
    }

    /// A live entity, for several changes in a row.
    pub fn entity_mut(&mut self, entity: Entity) -> Option<EntityMut<'_>> {
        self.is_alive(entity).then(|| EntityMut::new(self, entity))
    }
}
