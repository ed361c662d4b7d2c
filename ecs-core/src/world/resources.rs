//! The values that a world has one of.

use std::any::TypeId;

use super::World;

impl World {
    /// Stores the world's one value of type `T`, and returns the one that it replaces. Resources
    /// are never saved.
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
