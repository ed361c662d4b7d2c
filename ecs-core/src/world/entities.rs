//! Creating, finding and destroying entities.

use std::any::TypeId;

use super::{EntityBuilder, EntityMut, EntityRef, World};
use crate::caught::Caught;
use crate::query::{Access, Borrows};
use crate::{Bundle, Cause, Entity, WorldError};

impl World {
    /// Creates an entity with a unique name, and returns it for adding components and tags.
    ///
    /// # Errors
    ///
    /// If the name is taken.
    pub fn create_entity(&mut self, name: impl AsRef<str>) -> Result<EntityMut<'_>, WorldError> {
        let entity = self.reserve(Some(name.as_ref()))?;
        self.spawn_now(entity, ());
        self.settle();
        Ok(EntityMut::new(self, entity))
    }

    /// Creates an unnamed entity with one component, or a tuple of them.
    #[inline]
    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        let entity = self.storage.slots.reserve();
        self.spawn_now(entity, components);
        self.settle();
        entity
    }

    /// Creates an unnamed entity for each item. All are in place before the first hook runs.
    pub fn spawn_batch<B: Bundle>(&mut self, batch: impl IntoIterator<Item = B>) -> Vec<Entity> {
        let id = self.storage.table_for_bundle(TypeId::of::<B>(), B::list);
        let entities = if self.storage.tables[id as usize].types().len() == B::LEN {
            self.place_batch(id, batch)
        } else {
            // A type comes twice, so its column cannot be borrowed for each place at once.
            let batch: Vec<B> = batch.into_iter().collect();
            let place = |bundle| {
                let entity = self.storage.slots.reserve();
                self.place_bundle(entity, bundle);
                entity
            };
            batch.into_iter().map(place).collect()
        };
        if self.storage.tables[id as usize].has_hooks || self.is_observed() {
            self.announce_bundles(&entities, B::list);
        }
        self.settle();
        entities
    }

    #[inline]
    fn place_batch<B: Bundle>(
        &mut self,
        id: u32,
        batch: impl IntoIterator<Item = B>,
    ) -> Vec<Entity> {
        let table = &self.storage.tables[id as usize];
        let writes = |&component| Access {
            component,
            writes: true,
        };
        let mut accesses: Vec<Access> = table.types().iter().map(writes).collect();
        accesses.sort_unstable_by_key(|access| access.component.index());

        let batch = batch.into_iter();
        let mut count = 0;
        let mut lender = Borrows::of(&mut self.storage.stores, &accesses);
        // The iterator is user code: if it panics, the values so far still get their entities.
        self.panic = Caught::of(|| {
            let mut columns = B::columns(&mut lender, id as usize, batch.size_hint().0);
            batch.for_each(|bundle| {
                bundle.push(&mut columns, id as usize);
                count += 1;
            });
        });
        drop(lender);

        let table = &mut self.storage.tables[id as usize];
        let first_row = table.entities.len();
        self.storage
            .slots
            .place_many(count, id, &mut table.entities);
        table.entities[first_row..].to_vec()
    }

    /// Brings an entity that was built detached into the world, and runs its hooks.
    ///
    /// # Errors
    ///
    /// If its name is taken.
    pub fn add_entity(&mut self, builder: EntityBuilder) -> Result<Entity, WorldError> {
        let entity = self.reserve(builder.name())?;
        builder.build(self, entity);
        self.settle();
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

    /// Destroys an entity. Returns whether it was alive.
    #[inline]
    #[doc(alias = "despawn", alias = "destroy")]
    pub fn remove_entity(&mut self, entity: Entity) -> bool {
        let was_alive = self.destroy_now(entity, Cause::Destroyed);
        self.settle();
        was_alive
    }

    /// Destroys every entity, and forgets the metadata of loaded scenes. Systems, listeners and
    /// resources stay.
    ///
    /// What hooks and listeners queue meanwhile is dropped, so the world ends empty.
    pub fn clear(&mut self) {
        self.clear_now();
        self.settle();
    }

    /// Whether the entity is in the world, active or not.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.storage.slots.locate(entity).is_some()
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

    /// The entity with this name.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.names
            .find(name)
            .filter(|&entity| self.is_alive(entity))
    }

    /// The name of a live entity that has one.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.is_alive(entity).then(|| self.names.get(entity))?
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
