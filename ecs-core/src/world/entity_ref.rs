use std::borrow::Cow;
use std::fmt;

use super::{World, WorldError};
use crate::entity::Entity;
use crate::storage::{AnyComponent, Bundle, ComponentType, Mut, Ref};

/// A live entity, as a map from types to components. Made by [`World::entity`].
#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    world: &'w World,
    entity: Entity,
}

impl<'w> EntityRef<'w> {
    pub(crate) fn new(world: &'w World, entity: Entity) -> Self {
        Self { world, entity }
    }

    pub(crate) fn world(&self) -> &'w World {
        self.world
    }

    /// The entity's handle.
    pub fn id(&self) -> Entity {
        self.entity
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&'w str> {
        self.world.name(self.entity)
    }

    /// One of its components.
    pub fn get<C: AnyComponent>(&self) -> Option<Ref<'w, C>> {
        self.world.get::<C>(self.entity)
    }

    /// Whether it has the component.
    pub fn has<C: AnyComponent>(&self) -> bool {
        self.world.has::<C>(self.entity)
    }

    /// The types of its components, in name order.
    pub fn components(&self) -> Cow<'w, [ComponentType]> {
        self.world.storage.types_of(self.entity)
    }

    /// Its tags, in the order in which it got them.
    pub fn tags(&self) -> impl Iterator<Item = &'w str> + use<'w> {
        self.world.tags(self.entity)
    }
}

impl fmt::Debug for EntityRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EntityRef")
            .field("id", &self.entity)
            .field("name", &self.name())
            .field("components", &self.components())
            .finish()
    }
}

/// An entity and its world, for several changes in a row. Made by [`World::create_entity`] and
/// [`World::entity_mut`].
///
/// Each change takes effect at once. If a hook destroys the entity, later calls do nothing.
#[derive(Debug)]
pub struct EntityMut<'w> {
    world: &'w mut World,
    entity: Entity,
}

impl<'w> EntityMut<'w> {
    pub(crate) fn new(world: &'w mut World, entity: Entity) -> Self {
        Self { world, entity }
    }

    /// The entity's handle.
    pub fn id(&self) -> Entity {
        self.entity
    }

    /// Adds a component. A second one of a type replaces the first.
    #[doc(alias = "insert")]
    pub fn add<C: AnyComponent>(&mut self, component: C) -> &mut Self {
        _ = self.world.add(self.entity, component);
        self
    }

    /// Adds several components in one move.
    pub fn add_bundle(&mut self, components: impl Bundle) -> &mut Self {
        _ = self.world.add_bundle(self.entity, components);
        self
    }

    /// Takes a component off.
    ///
    /// # Panics
    ///
    /// If another of its components requires that one.
    #[track_caller]
    pub fn remove<C: AnyComponent>(&mut self) -> Option<C> {
        self.world.remove(self.entity)
    }

    /// Adds a tag.
    pub fn tag(&mut self, tag: impl AsRef<str>) -> &mut Self {
        self.world.tag(self.entity, tag);
        self
    }

    /// Removes a tag.
    pub fn untag(&mut self, tag: impl AsRef<str>) -> &mut Self {
        self.world.untag(self.entity, tag);
        self
    }

    /// Makes it the last child of `parent`.
    ///
    /// # Errors
    ///
    /// As for [`World::set_parent`].
    pub fn set_parent(&mut self, parent: Entity) -> Result<&mut Self, WorldError> {
        self.world.set_parent(self.entity, parent).map(|()| self)
    }

    /// Takes it from its parent.
    pub fn remove_parent(&mut self) -> &mut Self {
        self.world.remove_parent(self.entity);
        self
    }

    /// One of its components.
    pub fn get<C: AnyComponent>(&self) -> Option<Ref<'_, C>> {
        self.world.get::<C>(self.entity)
    }

    /// One of its components, to change.
    pub fn get_mut<C: AnyComponent>(&mut self) -> Option<Mut<'_, C>> {
        self.world.get_mut::<C>(self.entity)
    }

    /// Whether it has the component.
    pub fn has<C: AnyComponent>(&self) -> bool {
        self.world.has::<C>(self.entity)
    }
}
