//! The values that a world has one of.

use std::any::{Any, TypeId};

use foldhash::HashMap;

use super::World;

pub(crate) type BoxedResource = Box<dyn Any + Send + Sync>;

/// A type keeps its slot for good, so that a system looks it up only once.
#[derive(Default)]
pub(crate) struct Resources {
    pub(crate) slots: Vec<Option<BoxedResource>>,
    slot_of: HashMap<TypeId, usize>,
    /// While this stays the same, a system that had its resources still has them.
    pub(crate) removals: u64,
}

impl Resources {
    pub(crate) fn slot(&mut self, id: TypeId) -> usize {
        *self.slot_of.entry(id).or_insert_with(|| {
            self.slots.push(None);
            self.slots.len() - 1
        })
    }

    pub(crate) fn insert(&mut self, id: TypeId, value: BoxedResource) -> Option<BoxedResource> {
        let slot = self.slot(id);
        self.slots[slot].replace(value)
    }

    pub(crate) fn remove(&mut self, id: &TypeId) -> Option<BoxedResource> {
        self.removals += 1;
        self.slots[*self.slot_of.get(id)?].take()
    }

    #[inline]
    pub(crate) fn get(&self, id: &TypeId) -> Option<&BoxedResource> {
        self.slots[*self.slot_of.get(id)?].as_ref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: &TypeId) -> Option<&mut BoxedResource> {
        self.slots[*self.slot_of.get(id)?].as_mut()
    }
}

impl World {
    /// Stores the world's one value of type `T`, and returns the one that it replaces. Only a
    /// type with `#[derive(Resource)]` is saved.
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, resource: T) -> Option<T> {
        let old = self
            .resources
            .insert(TypeId::of::<T>(), Box::new(resource))?;
        old.downcast().ok().map(|old| *old)
    }

    /// Takes the resource of type `T` out of the world.
    pub fn remove_resource<T: 'static>(&mut self) -> Option<T> {
        let old = self.resources.remove(&TypeId::of::<T>())?;
        old.downcast().ok().map(|old| *old)
    }

    /// The resource of type `T`.
    pub fn resource<T: 'static>(&self) -> Option<&T> {
        self.resources.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The resource of type `T`, to change.
    pub fn resource_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.resources.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }
}
