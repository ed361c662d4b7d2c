//! Parents and children.

use super::{World, WorldError};
use crate::dispatch::ParentChanged;
use crate::entity::Entity;

impl World {
    /// The parent of a live entity that has one.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.hierarchy.parent(self.member_or_none(entity))
    }

    /// An entity's children, in the order in which they were attached. Some may be [absent](Self::is_absent).
    #[inline]
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        self.hierarchy.children(self.member_or_none(entity))
    }

    /// All the entities below one, depth first: each comes before its children.
    #[inline]
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<'_> {
        self.hierarchy.descendants(self.member_or_none(entity))
    }

    /// Without an `index`, a child that has the parent already stays where it is.
    #[inline]
    pub(crate) fn set_parent_now(
        &mut self,
        child: Entity,
        parent: Entity,
        index: Option<usize>,
    ) -> Result<(), WorldError> {
        if let Some(entity) = [child, parent]
            .into_iter()
            .find(|&one| !self.is_member(one))
        {
            return Err(WorldError::DeadEntity { entity });
        }
        if self.hierarchy.parent(child) != Some(parent) {
            if self.hierarchy.is_within(parent, child) {
                return Err(WorldError::ParentCycle { child, parent });
            }
        } else if index.is_none() {
            return Ok(());
        }
        let next =
            index.and_then(|index| self.children(parent).filter(|&it| it != child).nth(index));
        self.relink(child, Some(parent), next);
        Ok(())
    }

    /// Gives a live entity a parent or none, and puts it in front of the sibling `next`, or else last.
    #[inline]
    pub(crate) fn relink(&mut self, child: Entity, parent: Option<Entity>, next: Option<Entity>) {
        let previous = self.hierarchy.parent(child);
        let change = |world: &mut Self| {
            world.hierarchy.unlink(child);
            if let Some(parent) = parent {
                world.hierarchy.link(child, parent);
            }
            if let Some(next) = next {
                world.hierarchy.move_before(child, next);
            }
        };
        let announce = |world: &mut Self| world.notify_parent(child, previous);
        if [previous, parent]
            .into_iter()
            .flatten()
            .all(|it| self.passes_activity(it))
        {
            change(self);
            announce(self);
        } else {
            self.change_activity(child, self.own_flag(child), parent, change, announce);
        }
    }

    pub(crate) fn remove_parent_now(&mut self, child: Entity) -> bool {
        let has_parent = self.parent(child).is_some();
        if has_parent {
            self.relink(child, None, None);
        }
        has_parent
    }

    /// The next child of a live entity's parent.
    pub fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        self.hierarchy.next_sibling(self.member_or_none(entity))
    }

    /// Puts an entity in front of another, if the two have one parent. No event tells of that.
    pub fn move_before(&mut self, entity: Entity, sibling: Entity) {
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
    pub(crate) fn notify_parent(&mut self, entity: Entity, previous: Option<Entity>) {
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
