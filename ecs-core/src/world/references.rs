//! What becomes of `on_dead` fields when their targets die.

use super::World;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::storage::{AnyComponent, ComponentType, OnDead};

impl World {
    /// The entities whose `C` refers to `target` in a field that says `on_dead`, in creation order.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// struct ChaseComponent {
    ///     #[component(on_dead = clear)]
    ///     target: Option<Entity>,
    /// }
    ///
    /// let mut world = World::new();
    /// let hare = world.spawn(());
    /// let hound = world.spawn(ChaseComponent { target: Some(hare) });
    /// assert_eq!(world.referrers::<ChaseComponent>(hare), [hound]);
    /// world.remove_entity(hare);
    /// assert_eq!(world.get::<ChaseComponent>(hound).unwrap().target, None);
    /// ```
    pub fn referrers<C: AnyComponent>(&mut self, target: Entity) -> Vec<Entity> {
        self.storage.referrers(ComponentType::of::<C>(), target)
    }

    /// Deals with the references to the entities that have died since the last call. That may
    /// destroy others, which wait for the next. Returns whether any had died.
    pub(crate) fn apply_on_dead(&mut self) -> bool {
        if self.dead_targets.is_empty() {
            return false;
        }
        let mut found = Vec::new();
        self.storage
            .take_references_to(&self.dead_targets, &mut found);
        self.dead_targets.clear();
        for (owner, component, dead) in found {
            match self.storage.on_dead(owner, component, dead) {
                Some(OnDead::Clear) => {
                    // An entry of a map or a list may have a destructor.
                    self.catching(|world| world.storage.clear_references(owner, component, dead));
                }
                Some(OnDead::Remove) => _ = self.remove_type_now(owner, component),
                Some(OnDead::Destroy) => _ = self.destroy_now(owner, Cause::Destroyed),
                None => {}
            }
        }
        true
    }
}
