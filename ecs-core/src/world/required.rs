//! Removals of components that others require.

use foldhash::HashMap;

use super::{World, WorldError};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::storage::ComponentType;

/// What becomes of a removal whose component is still required when the queue ends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfRequired {
    /// Code has asked for it.
    Panic,
    /// Data has, so the component goes back to its `Default`.
    Reset,
}

/// The removals that wait for those of their requirers.
pub(super) type WaitingRemovals = HashMap<Entity, Vec<(ComponentType, IfRequired)>>;

#[cold]
#[track_caller]
pub(super) fn refuse_removal(entity: Entity, component: ComponentType, by: ComponentType) -> ! {
    panic!(
        "{}",
        WorldError::Required {
            entity,
            component,
            by
        }
    )
}

impl World {
    /// Fails if the entity has a component that requires this one.
    #[inline]
    pub(crate) fn check_removal(
        &self,
        entity: Entity,
        component: ComponentType,
    ) -> Result<(), WorldError> {
        match self.storage.requirer(entity, component) {
            Some((by, _)) => Err(WorldError::Required {
                entity,
                component,
                by,
            }),
            None => Ok(()),
        }
    }

    /// Calls `remove`, unless the component is required. Then its removal waits for the rest of the queue.
    #[inline]
    pub(crate) fn remove_when_free(
        &mut self,
        entity: Entity,
        component: ComponentType,
        then: IfRequired,
        remove: impl FnOnce(&mut Self) -> bool,
    ) {
        if self.storage.requirer(entity, component).is_some() {
            self.waiting_removals
                .entry(entity)
                .or_default()
                .push((component, then));
        } else if remove(self) && !self.waiting_removals.is_empty() {
            for (component, then) in self.waiting_removals.remove(&entity).unwrap_or_default() {
                self.remove_type_when_free(entity, component, then);
            }
        }
    }

    pub(crate) fn remove_type_when_free(
        &mut self,
        entity: Entity,
        component: ComponentType,
        then: IfRequired,
    ) {
        self.remove_when_free(entity, component, then, |world| {
            world.remove_type_now(entity, component)
        });
    }

    /// For a component that gets a new value, which is what a removal and then an addition come to.
    pub(super) fn cancel_removal(&mut self, entity: Entity, component: ComponentType) {
        if !self.waiting_removals.is_empty()
            && let Some(waiting) = self.waiting_removals.get_mut(&entity)
        {
            waiting.retain(|it| it.0 != component);
        }
    }

    /// Deals with the removals that are still waiting. Returns whether there were any.
    pub(super) fn judge_removals(&mut self) -> bool {
        if self.waiting_removals.is_empty() {
            return false;
        }
        let mut all = Vec::from_iter(self.waiting_removals.drain());
        all.retain(|it| self.is_alive(it.0));
        all.sort_unstable_by_key(|it| self.storage.slots.order(it.0));
        for (entity, waiting) in all {
            for (component, then) in waiting {
                match self.storage.requirer(entity, component) {
                    Some((_, default)) if then == IfRequired::Reset => {
                        self.add_types(
                            entity,
                            &[component],
                            true,
                            Cause::Added,
                            &mut |storage, table| storage.push_default(default, table),
                        );
                    }
                    Some((by, _)) => self.catching(|_| refuse_removal(entity, component, by)),
                    None => {}
                }
            }
        }
        true
    }
}
