//! Finding entities by a value, or by what they refer to.

use super::{World, WorldContext};
use crate::entity::Entity;
use crate::storage::{AnyComponent, ComponentType, Indexed};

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
        WorldContext::new(self).referrers::<C>(target)
    }

    /// The entities that have this value, inactive ones too, in creation order.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component, Clone, PartialEq, Eq, Hash)]
    /// #[component(index)]
    /// struct CellComponent(i32, i32);
    ///
    /// let mut world = World::new();
    /// let mole = world.spawn(CellComponent(0, 0));
    /// world.get_mut::<CellComponent>(mole).unwrap().0 += 1;
    /// assert_eq!(world.indexed(&CellComponent(1, 0)), [mole]);
    /// ```
    pub fn indexed<C: Indexed>(&mut self, value: &C) -> Vec<Entity> {
        WorldContext::new(self).indexed(value)
    }
}

macro_rules! lookups {
    ($($lookups:tt)*) => {
        impl WorldContext<'_> { $($lookups)* }
        // See `queued_verbs` for why it has its own.
        impl<Own> super::HookContext<'_, Own> { $($lookups)* }
    };
}

lookups! {
    /// See [`World::referrers`]. It passes over a hook's own value.
    ///
    /// # Panics
    ///
    /// Inside [`World::each`], if the query holds `C`.
    #[track_caller]
    pub fn referrers<C: AnyComponent>(&mut self, target: Entity) -> Vec<Entity> {
        let (component, gap) = (ComponentType::of::<C>(), self.gap_in::<C>());
        self.world.storage.catch_up_references(component);
        self.world.storage.mark_gap(component, gap);
        self.world.storage.referrers(component, target, gap).into_vec()
    }

    /// See [`World::indexed`]. It passes over a hook's own value.
    ///
    /// # Panics
    ///
    /// Inside [`World::each`], if the query holds `C`.
    #[track_caller]
    pub fn indexed<C: Indexed>(&mut self, value: &C) -> Vec<Entity> {
        let gap = self.gap_in::<C>();
        self.world.storage.catch_up_values::<C>();
        self.world.storage.mark_gap(ComponentType::of::<C>(), gap);
        self.world.storage.indexed(value, gap).into_vec()
    }
}
