//! Whether an entity is active, and how that passes down the hierarchy.
//!
//! An entity's table says whether queries see it. One that is active itself and sits in an inactive
//! table, because of an ancestor, is marked as hidden in the hierarchy.

use super::World;
use crate::dispatch::{EntityActivated, EntityDeactivated};
use crate::entity::Entity;
use crate::query::Facet;

impl World {
    /// Whether the entity is alive and its own flag is set, whatever its ancestors' are.
    pub fn is_active(&self, entity: Entity) -> bool {
        self.is_active_in_hierarchy(entity) || self.hierarchy.is_hidden(self.member_or_none(entity))
    }

    /// Whether the entity is alive, and it and all its ancestors are active. Only then do queries see it.
    #[inline]
    pub fn is_active_in_hierarchy(&self, entity: Entity) -> bool {
        let location = self.storage.slots.locate(entity);
        location.is_some_and(|at| self.storage.tables[at.table()].is_active())
    }

    /// That of a live entity, or the one that an absent entity left with.
    pub(crate) fn own_flag(&self, entity: Entity) -> bool {
        self.is_active(entity) || self.absent.entities.get(&entity) == Some(&true)
    }

    /// Whether queries see the active children of a live or absent entity.
    #[inline]
    pub(super) fn passes_activity(&self, entity: Entity) -> bool {
        let mut upwards = std::iter::successors(Some(entity), |&it| self.hierarchy.parent(it));
        let decider = upwards.find(|&it| !self.is_absent(it) || !self.own_flag(it));
        decider.is_none_or(|it| self.is_active_in_hierarchy(it))
    }

    pub(crate) fn set_active_now(&mut self, entity: Entity, active: bool) -> bool {
        if !self.is_alive(entity) || self.is_active(entity) == active {
            return false;
        }
        let announce = |world: &mut Self| match active {
            true => world.deliver(EntityActivated { entity }),
            false => world.deliver(EntityDeactivated { entity }),
        };
        self.change_activity(entity, active, self.parent(entity), |_| {}, announce);
        true
    }

    /// Makes a `change` after which a live or absent entity has this flag and this parent. Signals hear of what leaves
    /// the queries before anything has changed, and of what enters them after `announce`.
    pub(super) fn change_activity(
        &mut self,
        entity: Entity,
        is_active: bool,
        parent: Option<Entity>,
        change: impl FnOnce(&mut Self),
        announce: impl FnOnce(&mut Self),
    ) {
        let is_seen = is_active && parent.is_none_or(|it| self.passes_activity(it));
        let mut moving = std::mem::take(&mut self.walked);
        if is_seen != self.passes_activity(entity) {
            moving.extend(self.is_alive(entity).then_some(entity));
            moving.extend(self.active_descendants(entity));
        }
        if !is_seen {
            self.signal_activity(&moving, Self::before_loss);
        }
        change(self);
        for &one in &moving {
            self.storage.toggle_active(one);
            self.set_hidden(one, !is_seen && (one != entity || is_active));
        }
        self.set_hidden(entity, is_active && !is_seen && self.is_alive(entity));
        announce(self);
        if is_seen {
            self.signal_activity(&moving, Self::after_gain);
        }
        moving.clear();
        self.walked = moving;
    }

    /// Takes an entity that has just been placed out of the queries, if its parent is out of them.
    pub(crate) fn inherit_inactivity(&mut self, child: Entity) {
        if self
            .parent(child)
            .is_some_and(|it| !self.passes_activity(it))
            && self.is_active_in_hierarchy(child)
        {
            let seen = self
                .active_descendants(child)
                .filter(|&it| self.is_active_in_hierarchy(it));
            for one in Vec::from_iter([child].into_iter().chain(seen)) {
                self.storage.toggle_active(one);
                self.set_hidden(one, true);
            }
        }
    }

    /// Those that are active, as are all between them and the root.
    fn active_descendants(&self, root: Entity) -> impl Iterator<Item = Entity> {
        let all = self
            .hierarchy
            .descendants_through(root, |it| self.own_flag(it));
        all.filter(|&it| self.is_active(it))
    }

    pub(super) fn set_hidden(&mut self, entity: Entity, is_hidden: bool) {
        // Snapshots share what has not been touched.
        if self.hierarchy.is_hidden(entity) != is_hidden {
            self.hierarchy.set_hidden(entity, is_hidden);
        }
    }

    fn signal_activity(&mut self, entities: &[Entity], signal: fn(&mut Self, Entity, Facet)) {
        for &entity in entities {
            if self
                .first_unannounced
                .is_none_or(|first| self.storage.slots.order(entity) < first)
            {
                signal(self, entity, Facet::Activity);
            }
        }
    }
}
