//! The one path by which entities and components go.

use super::callbacks::Phase;
use super::{Absent, ComponentId, World};
use crate::dispatch::{
    Cause, ComponentRemoved, ComponentRemoving, EntityDestroyed, EntityRemoved, Owner,
};
use crate::entity::{Entity, Location, Origins};
use crate::query::Facet;
use crate::storage::{AnyComponent, ComponentType, insert_by_name};

impl World {
    #[inline]
    pub(crate) fn remove_now<C: AnyComponent>(&mut self, entity: Entity) -> Option<C> {
        self.remove_with(entity, ComponentType::of::<C>(), |world, from| {
            let mut value = world.storage.stored::<C>().swap_remove(from);
            if const { C::INFO.hooks.is_some() } {
                world.run_hook_on(&mut value, entity, from, Phase::Detach, Cause::Removed);
            }
            value
        })
    }

    /// Removes and drops a component. Returns whether the entity had it.
    pub(crate) fn remove_type_now(&mut self, entity: Entity, component: ComponentType) -> bool {
        let value = self.remove_with(entity, component, |world, from| {
            let id = ComponentId { entity, component };
            world.run_hook(id, Phase::Detach, Cause::Removed);
            world.storage.ensure_store(component).take_row(from)
        });
        value.map(|value| self.panic.dispose(value)).is_some()
    }

    /// `take` runs the hook, and takes the value out of its column.
    #[inline]
    fn remove_with<T>(
        &mut self,
        entity: Entity,
        component: ComponentType,
        take: impl FnOnce(&mut Self, Location) -> T,
    ) -> Option<T> {
        let mut from = self.storage.find(entity, component)?;
        if self.is_observed() {
            self.notify_removing(entity, component);
            // A system that has heard of it may have sorted its sparse set.
            from = self.storage.location(entity, component);
        }
        let value = take(self, from);
        self.unsubscribe_component(entity, component);
        self.forget_component(entity, component);
        self.storage.remove_type(entity, from, component);
        if self.is_observed() {
            self.notify_removed(entity, component);
        }
        Some(value)
    }

    fn notify_removing(&mut self, entity: Entity, component: ComponentType) {
        self.before_loss(entity, Facet::Components(&[component]));
        self.deliver(ComponentRemoving { entity, component });
    }

    fn notify_removed(&mut self, entity: Entity, component: ComponentType) {
        self.deliver(ComponentRemoved { entity, component });
        self.after_loss(entity, Facet::Components(&[component]));
    }

    /// The first half of a removal, for a value that stays in its column.
    #[inline]
    pub(crate) fn detach(&mut self, entity: Entity, component: ComponentType, cause: Cause) {
        self.deliver(ComponentRemoving { entity, component });
        self.run_hook(ComponentId { entity, component }, Phase::Detach, cause);
        self.unsubscribe_component(entity, component);
    }

    #[inline]
    fn unsubscribe_component(&mut self, entity: Entity, component: ComponentType) {
        if component.info().hooks.is_some() {
            let owner = Owner::Component(entity, component.index());
            self.bus.unsubscribe_owner(owner, &mut self.panic);
        }
    }

    /// Forgets what is known of a component besides its value.
    #[inline]
    pub(crate) fn forget_component(&mut self, entity: Entity, component: ComponentType) {
        self.set_disabled(entity, component, false);
        self.set_unknown_fields(Some(entity), component.info().id, None);
    }

    /// Returns whether the entity was alive or absent.
    #[inline]
    pub(crate) fn destroy_now(&mut self, entity: Entity, cause: Cause) -> bool {
        let Some(location) = self.storage.slots.locate(entity) else {
            let is_absent = self.is_absent(entity) && !self.is_streaming_out;
            if is_absent {
                self.destroy_family(entity, cause);
            }
            return is_absent;
        };
        let is_plain = self.hierarchy.is_empty()
            && self.storage.tables.sets().is_empty()
            && !self.storage.tables[location.table()].has_hooks
            && !self.is_observed();
        if is_plain {
            self.note_death(entity, cause);
            (self.storage)
                .despawn_from_table(entity, |store, at| store.drop_row(at, &mut self.panic));
        } else {
            self.destroy_family(entity, cause);
        }
        true
    }

    #[inline(never)]
    fn destroy_family(&mut self, entity: Entity, cause: Cause) {
        if let Some(mut tell) = self.before_destroy.take() {
            self.catching(|world| tell(world, entity));
            self.before_destroy = Some(tell);
        }
        if self.hierarchy.is_empty() {
            self.destroy_one(entity, cause);
        } else {
            self.children_first(entity, |world, entity| world.destroy_one(entity, cause));
        }
    }

    /// Calls `destroy` for every descendant of a live entity, children first, and then for it.
    fn children_first(&mut self, root: Entity, mut destroy: impl FnMut(&mut Self, Entity)) {
        let mut next = Some(root);
        while let Some(entity) = next {
            next = self.hierarchy.first_child(entity);
            if next.is_some() {
                self.release_name(entity);
            } else {
                next = self.hierarchy.parent(entity).filter(|_| entity != root);
                destroy(self, entity);
            }
        }
    }

    pub(super) fn destroy_one(&mut self, entity: Entity, cause: Cause) {
        if self.is_absent(entity) {
            return self.destroy_absent(entity, cause);
        }
        let table = self.storage.slots.location(entity).table();
        let has_hooks = self.storage.tables[table].has_hooks
            || (self.storage.sparse_types(entity)).any(|one| one.info().hooks.is_some());
        if has_hooks || self.is_observed() {
            self.detach_all(entity, cause);
            self.despawn_and_notify(entity, cause);
        } else {
            self.note_death(entity, cause);
            self.drop_values(entity);
        }
    }

    /// Its hooks and events ran when it left.
    #[cold]
    fn destroy_absent(&mut self, entity: Entity, cause: Cause) {
        self.absent.entities.remove(&entity);
        self.note_death(entity, cause);
        self.storage.slots.release(entity);
    }

    pub(crate) fn detach_all(&mut self, entity: Entity, cause: Cause) {
        self.release_name(entity);
        self.detach_components(entity, cause);
    }

    /// Values stay in place, so every hook can read every sibling.
    pub(crate) fn detach_components(&mut self, entity: Entity, cause: Cause) {
        if self.is_detached(entity, None) {
            return;
        }
        self.before_loss(entity, Facet::Existence);
        let table = self.storage.slots.location(entity).table();
        let mut types = std::mem::take(&mut self.listed);
        types.extend_from_slice(self.storage.tables[table].types());
        for component in self.storage.sparse_types(entity) {
            insert_by_name(&mut types, component);
        }
        for component in types.drain(..) {
            self.detach(entity, component, cause);
            self.deliver(ComponentRemoved { entity, component });
        }
        self.listed = types;
    }

    #[inline]
    pub(super) fn is_detached(&self, entity: Entity, component: Option<ComponentType>) -> bool {
        cfg!(feature = "net")
            && !self.detached.is_empty()
            && self.detached.contains(&(entity, component))
    }

    fn despawn_and_notify(&mut self, entity: Entity, cause: Cause) {
        self.deliver(EntityDestroyed { entity, cause });
        self.note_death(entity, cause);
        let serial = self.serials.of_entity(entity);
        self.serials.end((entity, None));
        if let Some(values) = self.watches.tombstone_mut(entity, serial) {
            let table = &self.storage.tables[self.storage.slots.location(entity).table()];
            values.reserve_exact(table.types().len() + self.storage.sparse_types(entity).count());
            (self.storage).despawn(entity, |store, at| values.push(store.take_row(at)));
        } else {
            self.drop_values(entity);
        }
        self.deliver(EntityRemoved { entity, cause });
    }

    #[inline(always)]
    fn note_death(&mut self, entity: Entity, cause: Cause) {
        self.forget_entity(entity);
        // Queued work may bring the first component that has such a field.
        if !self.storage.references.is_empty() || self.queue.len() > 0 {
            self.dead_targets.push((entity, cause));
        }
    }

    /// Frees an entity and drops all its values, even if a destructor panics.
    #[inline(always)]
    fn drop_values(&mut self, entity: Entity) {
        (self.storage).despawn(entity, |store, at| store.drop_row(at, &mut self.panic));
    }

    /// Lets queued work claim the name of an entity that is about to be destroyed.
    #[inline]
    pub(crate) fn release_name(&mut self, entity: Entity) {
        if self.names.has(entity) {
            self.names.mark_leaving(entity);
        }
    }

    /// Gives back those of the entities that were reserved and never placed, last first.
    pub(crate) fn cancel_reservations(&mut self, entities: &[Entity]) {
        for &entity in entities.iter().rev() {
            if self.storage.slots.is_reserved(entity) && !self.is_absent(entity) {
                self.forget_entity(entity);
                self.storage.slots.release(entity);
            }
        }
    }

    #[inline]
    fn forget_entity(&mut self, entity: Entity) {
        // Each is asked first, since snapshots share what has not been touched.
        if self.names.has(entity) {
            self.names.forget(entity);
        }
        if self.hierarchy.is_linked(entity) {
            self.hierarchy.forget(entity);
        }
        self.forget_contents(entity);
        if self.bus.has_entity_listeners() {
            self.despawned.push(entity);
        }
    }

    /// Forgets all that an absent entity does not keep.
    #[inline]
    pub(super) fn forget_contents(&mut self, entity: Entity) {
        if self.tags.has_any(entity) {
            self.tags.forget(entity);
        }
        if self
            .disabled
            .get(entity)
            .is_some_and(|types| !types.is_empty())
        {
            self.disabled.entry(entity).clear();
        }
        if self
            .unknown
            .of_entities
            .get(entity)
            .is_some_and(Option::is_some)
        {
            *self.unknown.entry(entity) = None;
        }
    }

    /// Detaches everything before anything is destroyed: components that listen for deaths would
    /// otherwise each hear every one.
    pub(crate) fn clear_now(&mut self) {
        let (entities, cause) = (self.storage.living(), Cause::Cleared);
        for &entity in &entities {
            self.detach_all(entity, cause);
        }
        for &entity in &entities {
            if self.is_alive(entity) {
                self.children_first(entity, |world, entity| match world.is_absent(entity) {
                    true => world.destroy_absent(entity, cause),
                    false => world.despawn_and_notify(entity, cause),
                });
            }
        }
        self.absent_entities()
            .into_iter()
            .for_each(|entity| self.destroy_absent(entity, cause));
        *self.absent = Absent::default();
        self.unknown.pinned.clear();
        *self.origins = Origins::default();
        let scenes = self.scene_state().take();
        *self.scene_state() = scenes.map(|scenes| scenes.cleared());
        self.clock.fixed.remainders = [0.0; 2];
        self.drop_queue();
    }
}
