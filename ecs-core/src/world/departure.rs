//! The one path by which entities and components go.

use super::{Phase, World};
use crate::component::index_of;
use crate::event::{ComponentRemoved, ComponentRemoving, EntityDestroyed, EntityRemoved, Owner};
use crate::query::Facet;
use crate::storage::{Columns, Presence};
use crate::{AnyComponent, Cause, ComponentType, Entity};

impl World {
    #[inline]
    pub(crate) fn remove_now<C: AnyComponent>(&mut self, entity: Entity) -> Option<C> {
        let from = self.storage.slots.locate(entity)?;
        if !self.storage.tables[from.table()].has(index_of::<C>()) {
            return None;
        }
        if self.is_observed() {
            self.before_removal(entity, ComponentType::of::<C>());
        }
        let mut value = self
            .storage
            .stored::<C>()
            .swap_remove(from.table(), from.row());
        if const { C::DEFINITION.hooks.is_some() } {
            self.run_hook_on(&mut value, entity, from, Phase::Detach, Cause::Removed);
            self.bus
                .unsubscribe_owner(Owner::Component(entity, index_of::<C>()));
        }
        if !self.extras.is_unused() {
            self.take_note(entity, ComponentType::of::<C>());
        }
        let to = self.storage.table_toggling::<C>(from.table);
        self.storage.move_row(entity, from, to, index_of::<C>());
        if self.is_observed() {
            self.after_removal(entity, ComponentType::of::<C>());
        }
        Some(value)
    }

    fn before_removal(&mut self, entity: Entity, component: ComponentType) {
        self.before_loss(entity, Facet::Component(component));
        self.deliver(ComponentRemoving { entity, component });
    }

    fn after_removal(&mut self, entity: Entity, component: ComponentType) {
        self.deliver(ComponentRemoved { entity, component });
        self.after_loss(entity, Facet::Component(component));
    }

    /// The same steps for a value that stays in its column.
    #[inline]
    pub(super) fn detach(&mut self, entity: Entity, component: ComponentType, cause: Cause) {
        self.deliver(ComponentRemoving { entity, component });
        if component.has_hooks() {
            component.run_hook(self, entity, Phase::Detach, cause);
            self.bus
                .unsubscribe_owner(Owner::Component(entity, component.index()));
        }
    }

    /// Returns whether the entity was alive.
    #[inline]
    pub(crate) fn destroy_now(&mut self, entity: Entity, cause: Cause) -> bool {
        let Some(table) = self.storage.table_of(entity) else {
            return false;
        };
        if table.has_hooks || self.is_observed() {
            self.detach_all(entity, cause);
            self.announce_death(entity);
        } else {
            self.bury(entity);
        }
        true
    }

    /// Values stay in place, so every hook can read every sibling.
    fn detach_all(&mut self, entity: Entity, cause: Cause) {
        self.before_loss(entity, Facet::Existence);
        let table = self.storage.slots.location(entity).table();
        for position in 0..self.storage.tables[table].types().len() {
            let component = self.storage.tables[table].types()[position];
            self.detach(entity, component, cause);
            self.deliver(ComponentRemoved { entity, component });
        }
    }

    fn announce_death(&mut self, entity: Entity) {
        self.deliver(EntityDestroyed { entity });
        self.bury(entity);
        self.deliver(EntityRemoved { entity });
    }

    #[inline]
    fn bury(&mut self, entity: Entity) {
        self.forget(entity);
        self.storage.slots.kill(entity);
        if self.watches.keep(entity) {
            self.storage.set_presence(entity, Presence::Dead);
        } else {
            self.storage.discard(entity, &mut self.panic);
        }
    }

    /// Gives back an entity that was reserved and never placed.
    pub(crate) fn withdraw(&mut self, entity: Entity) {
        self.forget(entity);
        self.storage.slots.release(entity);
    }

    #[inline]
    fn forget(&mut self, entity: Entity) {
        self.names.forget(entity);
        self.tags.forget(entity);
        self.extras.take(entity);
        if self.bus.follows_entities() {
            self.departed.push(entity);
        }
    }

    /// Detaches everything before anything is destroyed: components that listen for deaths would
    /// otherwise each hear every one.
    pub(crate) fn clear_now(&mut self) {
        let entities = self.storage.living();
        for &entity in &entities {
            self.detach_all(entity, Cause::Cleared);
        }
        for &entity in &entities {
            self.announce_death(entity);
        }
        self.metadata.clear();
        self.drop_queue();
    }
}
