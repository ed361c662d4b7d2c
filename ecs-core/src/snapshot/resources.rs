//! Copies of the saved resources, which share those that were not borrowed mutably between them.

use std::sync::Arc;

use crate::dispatch::Author;
use crate::reflect::ValueType;
use crate::world::{BoxedResource, World};

/// Each saved resource that a world has, or that its program has inserted, with who did.
pub(super) struct ResourcesCopy(Vec<(ValueType, Option<Arc<BoxedResource>>, Option<Author>)>);

/// By place in a copy: a clone that is ready for the world.
type Clones = Vec<Option<BoxedResource>>;

fn cloned(of: ValueType, value: &BoxedResource) -> Option<BoxedResource> {
    of.0.clone?(&**value)
}

fn has_copy(world: &World, of: ValueType, copy: &Arc<BoxedResource>) -> bool {
    (world.resources.copy(&of.0.id)).is_some_and(|it| Arc::ptr_eq(&it, copy))
}

impl ResourcesCopy {
    pub(super) fn of(world: &mut World, types: Vec<ValueType>) -> Self {
        let all = types.into_iter().filter_map(|it| {
            let (id, resources) = (it.0.id, &mut world.resources);
            let copy =
                (resources.copy(&id)).or_else(|| cloned(it, resources.get(&id)?).map(Arc::new));
            copy.iter().for_each(|copy| resources.set_copy(id, copy));
            let author = resources.author(&id);
            (copy.is_some() || author.is_some()).then_some((it, copy, author))
        });
        Self(all.collect())
    }

    /// Clones those that may differ in the world.
    pub(super) fn clones_for(&self, world: &World) -> Clones {
        let mut clones = Clones::new();
        self.complete(world, &mut clones);
        clones
    }

    fn complete(&self, world: &World, clones: &mut Clones) {
        clones.resize_with(self.0.len(), || None);
        for ((of, copy, _), clone) in self.0.iter().zip(clones) {
            if let Some(copy) = copy
                && clone.is_none()
                && !has_copy(world, *of, copy)
            {
                *clone = cloned(*of, copy);
            }
        }
    }

    /// Makes these the world's saved resources. It takes what it can from `clones`.
    pub(super) fn put(&self, world: &mut World, clones: &mut Clones) {
        self.complete(world, clones);
        let mut old = Vec::new();
        for of in ValueType::resources() {
            if !self.0.iter().any(|it| it.0 == of && it.1.is_some()) {
                old.push(world.resources.remove_by(&of.0.id, Author::Program));
            }
        }
        for ((of, copy, author), clone) in self.0.iter().zip(clones) {
            if let Some((copy, clone)) = copy.as_ref().zip(clone.take()) {
                old.push(world.resources.insert(of.0.id, clone));
                world.resources.set_copy(of.0.id, copy);
            }
            world.resources.set_author(&of.0.id, *author);
        }
        for value in old {
            world.catching(|_| drop(value));
        }
    }
}
