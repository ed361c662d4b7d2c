//! The values that a world has one of.

use std::any::{Any, TypeId, type_name};

use foldhash::HashMap;

use super::World;
use crate::dispatch::Author;

pub(crate) type BoxedResource = Box<dyn Any + Send + Sync>;

/// A type keeps its slot for good, so that a system looks it up only once.
#[derive(Default)]
pub(crate) struct Resources {
    pub(crate) slots: Vec<Option<BoxedResource>>,
    /// By slot: who inserted it. The program stays the author until it removes the resource itself.
    authors: Vec<Option<Author>>,
    /// By slot: the type's full name, once it has been inserted.
    paths: Vec<&'static str>,
    slot_of: HashMap<TypeId, usize>,
    /// While this stays the same, a system that had its resources still has them.
    pub(crate) removals: u64,
}

impl Resources {
    pub(crate) fn slot(&mut self, id: TypeId) -> usize {
        *self.slot_of.entry(id).or_insert_with(|| {
            self.slots.push(None);
            self.authors.push(None);
            self.paths.push("");
            self.slots.len() - 1
        })
    }

    pub(crate) fn author(&self, id: &TypeId) -> Option<Author> {
        self.authors[*self.slot_of.get(id)?]
    }

    pub(crate) fn set_author(&mut self, id: &TypeId, author: Option<Author>) {
        if let Some(&slot) = self.slot_of.get(id) {
            self.authors[slot] = author;
        }
    }

    /// The type and the full name of each resource that is there.
    pub(crate) fn types(&self) -> impl Iterator<Item = (TypeId, &'static str)> {
        let present = self
            .slot_of
            .iter()
            .filter(|(_, slot)| self.slots[**slot].is_some());
        present.map(|(&id, &slot)| (id, self.paths[slot]))
    }

    pub(crate) fn put<T: Send + Sync + 'static>(
        &mut self,
        resource: T,
        author: Author,
    ) -> Option<T> {
        let slot = self.slot(TypeId::of::<T>());
        self.paths[slot] = type_name::<T>();
        if author == Author::Program || self.authors[slot].is_none() {
            self.authors[slot] = Some(author);
        }
        let old = self.slots[slot].replace(Box::new(resource))?;
        old.downcast().ok().map(|old| *old)
    }

    pub(crate) fn take<T: 'static>(&mut self, author: Author) -> Option<T> {
        let old = self.remove_by(&TypeId::of::<T>(), author)?;
        old.downcast().ok().map(|old| *old)
    }

    pub(crate) fn remove_by(&mut self, id: &TypeId, author: Author) -> Option<BoxedResource> {
        if author == Author::Program || self.author(id) != Some(Author::Program) {
            self.set_author(id, None);
        }
        self.remove(id)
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
        self.resources.put(resource, self.author)
    }

    /// Takes the resource of type `T` out of the world.
    pub fn remove_resource<T: 'static>(&mut self) -> Option<T> {
        self.resources.take(self.author)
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
