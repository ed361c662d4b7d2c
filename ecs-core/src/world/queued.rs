//! The verbs that wait their turn, which [`WorldContext`] and [`Commands`] share.

use super::{Commands, EntityBuilder, World, WorldContext, WorldError};
use crate::dispatch::{Cause, Event};
use crate::entity::Entity;
use crate::storage::{AnyComponent, Bundle, ComponentType};

/// What the verbs are made of. `Commands` has the same four.
impl WorldContext<'_> {
    #[inline]
    pub(crate) fn queue(&mut self, job: impl FnOnce(&mut World) + Send + 'static) {
        self.world.queue.push(job);
    }

    #[inline]
    pub(crate) fn reserve(&mut self) -> Entity {
        let entity = self.world.storage.slots.reserve();
        self.world.reserved.push(entity);
        entity
    }

    fn reserve_named(&mut self, name: &str) -> Result<Entity, WorldError> {
        let entity = self.world.reserve(Some(name))?;
        self.world.reserved.push(entity);
        Ok(entity)
    }

    #[inline]
    fn release_name(&mut self, entity: Entity) {
        if self.world.storage.slots.locate_loosely(entity).is_some() {
            self.world.release_name(entity);
        }
    }
}

/// Writes the same methods for both types. A trait would have to be imported.
macro_rules! for_both {
    ($($verbs:tt)*) => {
        impl WorldContext<'_> { $($verbs)* }
        impl Commands<'_> { $($verbs)* }
    };
}
pub(crate) use for_both;

for_both! {
    /// Queues an unnamed entity, and returns its handle at once.
    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        let entity = self.reserve();
        self.queue(move |world| world.spawn_now(entity, components));
        entity
    }

    /// Queues an entity that was built detached, and returns its handle at once.
    ///
    /// # Errors
    ///
    /// If its name is taken just now. The name of an entity that is being destroyed, or whose
    /// removal has been queued, is free.
    pub fn add_entity(&mut self, builder: EntityBuilder) -> Result<Entity, WorldError> {
        let entity = match builder.name() {
            Some(name) => self.reserve_named(name)?,
            None => self.reserve(),
        };
        self.queue(move |world| builder.build(world, entity));
        Ok(entity)
    }

    /// Queues [`World::remove_entity`].
    #[doc(alias = "despawn", alias = "destroy")]
    pub fn remove_entity(&mut self, entity: Entity) {
        self.release_name(entity);
        self.queue(move |world| _ = world.destroy_now(entity, Cause::Destroyed));
    }

    /// Queues [`World::add`].
    #[doc(alias = "insert")]
    pub fn add<C: AnyComponent>(&mut self, entity: Entity, component: C) {
        self.queue(move |world| _ = world.add_now(entity, component, true, Cause::Added));
    }

    /// Queues [`World::remove`].
    pub fn remove<C: AnyComponent>(&mut self, entity: Entity) {
        self.queue(move |world| _ = world.remove_now::<C>(entity));
    }

    /// Queues [`World::tag`].
    pub fn tag(&mut self, entity: Entity, tag: impl AsRef<str>) {
        self.set_tag(entity, tag.as_ref().into(), true);
    }

    /// Queues [`World::untag`].
    pub fn untag(&mut self, entity: Entity, tag: impl AsRef<str>) {
        self.set_tag(entity, tag.as_ref().into(), false);
    }

    fn set_tag(&mut self, entity: Entity, tag: Box<str>, present: bool) {
        self.queue(move |world| _ = world.set_tag_now(entity, &tag, present));
    }

    /// Queues [`World::set_parent`]. If that would make a cycle, it is dropped with a warning in
    /// the log.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.queue(move |world| {
            if let Err(error @ WorldError::ParentCycle { .. }) = world.set_parent_now(child, parent)
            {
                log::warn!("{error}");
            }
        });
    }

    /// Queues [`World::remove_parent`].
    pub fn remove_parent(&mut self, child: Entity) {
        self.queue(move |world| _ = world.remove_parent_now(child));
    }

    /// Queues [`World::set_active`].
    pub fn set_active(&mut self, entity: Entity, active: bool) {
        self.queue(move |world| _ = world.set_active_now(entity, active));
    }

    /// Queues [`World::set_enabled`].
    pub fn set_enabled<C: AnyComponent>(&mut self, entity: Entity, enabled: bool) {
        self.queue(move |world| {
            _ = world.set_enabled_now(entity, ComponentType::of::<C>(), enabled)
        });
    }

    /// Queues [`World::pause`].
    pub fn pause(&mut self) {
        self.queue(|world| world.set_paused_now(true));
    }

    /// Queues [`World::resume`].
    pub fn resume(&mut self) {
        self.queue(|world| world.set_paused_now(false));
    }

    /// Queues an event.
    #[inline]
    pub fn emit<E: Event>(&mut self, event: E) {
        self.queue(move |world| world.deliver(event));
    }
}
