//! Parents and children.

use super::{World, WorldError};
use crate::dispatch::ParentChanged;
use crate::entity::Entity;

impl World {
    /// Makes `child` the last child of `parent`, unless it is a child of that one already.
    /// Destroying an entity destroys its descendants.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// let mut world = World::new();
    /// let (orc, sword) = (world.spawn(()), world.spawn(()));
    /// world.set_parent(sword, orc)?;
    /// assert!(world.children(orc).eq([sword]));
    /// world.remove_entity(orc);
    /// assert!(!world.is_alive(sword));
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If one of the two is dead, or `parent` is `child` or one of its descendants.
    #[inline]
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), WorldError> {
        self.set_parent_now(child, parent)?;
        self.flush();
        Ok(())
    }

    /// Takes an entity from its parent. Returns whether it had one.
    pub fn remove_parent(&mut self, child: Entity) -> bool {
        let had = self.remove_parent_now(child);
        self.flush();
        had
    }

    /// The parent of a live entity that has one.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.hierarchy.parent(self.alive_or_none(entity))
    }

    /// An entity's children, in the order in which they were attached.
    #[inline]
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        self.hierarchy.children(self.alive_or_none(entity))
    }

    /// All the entities below one, depth first: each comes before its children.
    #[inline]
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        self.hierarchy.descendants(self.alive_or_none(entity))
    }

    #[inline]
    pub(crate) fn set_parent_now(
        &mut self,
        child: Entity,
        parent: Entity,
    ) -> Result<(), WorldError> {
        if let Some(entity) = [child, parent].into_iter().find(|&one| !self.is_alive(one)) {
            return Err(WorldError::DeadEntity { entity });
        }
        if self.hierarchy.parent(child) == Some(parent) {
            return Ok(());
        }
        if self.hierarchy.is_within(parent, child) {
            return Err(WorldError::ParentCycle { child, parent });
        }
        let previous = self.hierarchy.unlink(child);
        self.hierarchy.link(child, parent);
        self.notify_parent(child, previous);
        Ok(())
    }

    pub(crate) fn remove_parent_now(&mut self, child: Entity) -> bool {
        let previous = self
            .parent(child)
            .and_then(|_| self.hierarchy.unlink(child));
        self.notify_parent(child, previous);
        previous.is_some()
    }

    pub(crate) fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        self.hierarchy.next_sibling(self.alive_or_none(entity))
    }

    /// Puts an entity in front of another, if the two have one parent.
    pub(crate) fn move_before(&mut self, entity: Entity, sibling: Entity) {
        if entity != sibling
            && self
                .parent(entity)
                .is_some_and(|it| self.parent(sibling) == Some(it))
        {
            self.hierarchy.move_before(entity, sibling);
        }
    }

    /// Tells listeners if the entity's parent is not `previous`.
    #[inline]
    pub(super) fn notify_parent(&mut self, entity: Entity, previous: Option<Entity>) {
        if self.has_listeners::<ParentChanged>() && self.parent(entity) != previous {
            let parent = self.parent(entity);
            self.deliver(ParentChanged {
                entity,
                parent,
                previous,
            });
        }
    }
}
