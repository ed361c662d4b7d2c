//! The values that a world has one of.

use std::any::{Any, TypeId, type_name};
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::{World, WorldError};
use crate::dispatch::Author;
use crate::json::short_name;

pub(crate) type BoxedResource = Box<dyn Any + Send + Sync>;

/// A saved resource that says `#[resource(state)]`. Only [`World::set_state`] changes it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state",
    note = "add `#[derive(Resource, Clone, PartialEq)]` and `#[resource(state)]` to `{Self}`"
)]
pub trait State: Clone + PartialEq + Send + Sync + 'static {}

/// A [`State`] with the type erased. The derive submits one.
#[derive(Clone, Copy)]
pub struct StateInfo {
    pub(super) id: TypeId,
    pub(super) path: fn() -> &'static str,
    pub(super) equal: fn(&dyn Any, &dyn Any) -> bool,
    pub(crate) clone: fn(&dyn Any) -> Option<BoxedResource>,
}

inventory::collect!(StateInfo);

impl StateInfo {
    /// Describes `S`.
    pub const fn of<S: State>() -> Self {
        Self {
            id: TypeId::of::<S>(),
            path: type_name::<S>,
            equal: |a, b| a.downcast_ref::<S>() == b.downcast_ref(),
            clone: |state| Some(Box::new(state.downcast_ref::<S>()?.clone())),
        }
    }

    pub(crate) fn submitted(id: TypeId) -> Option<Self> {
        inventory::iter::<Self>
            .into_iter()
            .find(|it| it.id == id)
            .copied()
    }

    /// The error for any other way to change it.
    pub(crate) fn refusal(self) -> WorldError {
        WorldError::StateWritten {
            state: short_name((self.path)()),
        }
    }
}

/// The place of one resource.
#[derive(Default)]
pub(crate) struct ResourceSlot {
    pub(crate) value: Option<BoxedResource>,
    /// Whether it has not been replaced or borrowed mutably since its latest copy.
    is_copied: bool,
}

impl ResourceSlot {
    #[inline]
    pub(crate) fn write(&mut self) -> &mut Option<BoxedResource> {
        self.is_copied = false;
        &mut self.value
    }
}

/// A type keeps its slot for good, so that a system looks it up only once.
#[derive(Default)]
pub(crate) struct Resources {
    pub(crate) slots: Vec<ResourceSlot>,
    /// By slot: the latest copy that a snapshot holds.
    copies: Vec<Weak<BoxedResource>>,
    /// By slot: who inserted it. The program stays the author until it removes the resource itself.
    authors: Vec<Option<Author>>,
    /// By slot: the type's full name, once it has been inserted.
    paths: Vec<&'static str>,
    /// By slot.
    pub(crate) states: Vec<Option<StateInfo>>,
    slot_of: HashMap<TypeId, usize>,
    /// While this stays the same, a system that had its resources still has them.
    pub(crate) removals: u64,
}

impl Resources {
    pub(crate) fn slot(&mut self, id: TypeId) -> usize {
        *self.slot_of.entry(id).or_insert_with(|| {
            self.slots.push(ResourceSlot::default());
            self.copies.push(Weak::new());
            self.authors.push(None);
            self.paths.push("");
            self.states.push(StateInfo::submitted(id));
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
            .filter(|(_, slot)| self.slots[**slot].value.is_some());
        present.map(|(&id, &slot)| (id, self.paths[slot]))
    }

    /// What is known of the type, if it is a state.
    pub(crate) fn state(&mut self, id: TypeId) -> Option<StateInfo> {
        let slot = self.slot(id);
        self.states[slot]
    }

    /// The slot of a type that code asks to change.
    #[inline]
    #[track_caller]
    fn writable(&self, slot: usize) -> usize {
        #[cold]
        #[track_caller]
        fn refuse(state: StateInfo) -> ! {
            panic!("{}", state.refusal())
        }
        match self.states[slot] {
            Some(state) => refuse(state),
            None => slot,
        }
    }

    fn fill(
        &mut self,
        slot: usize,
        path: &'static str,
        value: BoxedResource,
        author: Author,
    ) -> Option<BoxedResource> {
        self.paths[slot] = path;
        if author == Author::Program || self.authors[slot].is_none() {
            self.authors[slot] = Some(author);
        }
        self.slots[slot].write().replace(value)
    }

    #[track_caller]
    pub(crate) fn put<T: Send + Sync + 'static>(
        &mut self,
        resource: T,
        author: Author,
    ) -> Option<T> {
        let slot = self.slot(TypeId::of::<T>());
        let old = self.fill(
            self.writable(slot),
            type_name::<T>(),
            Box::new(resource),
            author,
        )?;
        old.downcast().ok().map(|old| *old)
    }

    /// Runs no system.
    pub(crate) fn put_state(
        &mut self,
        info: StateInfo,
        state: BoxedResource,
        author: Author,
    ) -> Option<BoxedResource> {
        let slot = self.slot(info.id);
        self.states[slot] = Some(info);
        self.fill(slot, (info.path)(), state, author)
    }

    #[track_caller]
    pub(crate) fn take<T: 'static>(&mut self, author: Author) -> Option<T> {
        self.writable(*self.slot_of.get(&TypeId::of::<T>())?);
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
        self.slots[slot].write().replace(value)
    }

    pub(crate) fn remove(&mut self, id: &TypeId) -> Option<BoxedResource> {
        self.removals += 1;
        self.slots[*self.slot_of.get(id)?].write().take()
    }

    #[inline]
    pub(crate) fn get(&self, id: &TypeId) -> Option<&BoxedResource> {
        self.slots[*self.slot_of.get(id)?].value.as_ref()
    }

    #[inline]
    #[track_caller]
    fn get_mut(&mut self, id: &TypeId) -> Option<&mut BoxedResource> {
        let slot = self.writable(*self.slot_of.get(id)?);
        self.slots[slot].write().as_mut()
    }

    /// The copy that a resource is known to equal.
    pub(crate) fn copy(&self, id: &TypeId) -> Option<Arc<BoxedResource>> {
        let slot = *self.slot_of.get(id)?;
        self.copies[slot]
            .upgrade()
            .filter(|_| self.slots[slot].is_copied)
    }

    pub(crate) fn set_copy(&mut self, id: TypeId, copy: &Arc<BoxedResource>) {
        let slot = self.slot(id);
        (self.copies[slot], self.slots[slot].is_copied) = (Arc::downgrade(copy), true);
    }
}

impl World {
    /// Stores the world's one value of type `T`, and returns the one that it replaces. Only a
    /// type with `#[derive(Resource)]` is saved.
    ///
    /// # Panics
    ///
    /// If `T` is a [`State`].
    #[track_caller]
    pub fn insert_resource<T: Send + Sync + 'static>(&mut self, resource: T) -> Option<T> {
        self.resources.put(resource, self.author)
    }

    /// Takes the resource of type `T` out of the world.
    ///
    /// # Panics
    ///
    /// If `T` is a [`State`].
    #[track_caller]
    pub fn remove_resource<T: 'static>(&mut self) -> Option<T> {
        self.resources.take(self.author)
    }

    /// The resource of type `T`.
    pub fn resource<T: 'static>(&self) -> Option<&T> {
        self.resources.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The resource of type `T`, to change.
    ///
    /// # Panics
    ///
    /// If `T` is a [`State`].
    #[track_caller]
    pub fn resource_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.resources.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }
}
