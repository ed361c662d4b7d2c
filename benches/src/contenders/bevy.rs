//! Writes bypass change detection, which no other contender pays for.

use bevy_ecs::prelude::*;

use super::{Contender, Restructure};
use crate::components::*;

pub struct Bevy {
    world: World,
    moving: QueryState<(&'static mut Position, &'static Velocity)>,
}

impl Default for Bevy {
    fn default() -> Self {
        let mut world = World::new();
        let moving = world.query();
        Self { world, moving }
    }
}

impl Bevy {
    pub fn advance_by_slices(&mut self) {
        for (mut positions, velocities) in self.moving.contiguous_iter_mut(&mut self.world).unwrap()
        {
            for (position, velocity) in positions
                .bypass_change_detection()
                .iter_mut()
                .zip(velocities)
            {
                advance(position, velocity);
            }
        }
    }
}

impl Contender for Bevy {
    type Id = Entity;

    #[inline]
    fn spawn(&mut self, nth: usize) -> Entity {
        self.world.spawn(body(nth)).id()
    }

    fn spawn_batch(&mut self, count: usize) {
        self.world.spawn_batch((0..count).map(body));
    }

    fn mark(&mut self, id: Entity, bits: usize) {
        for_each_mark!(bits, mark => self.world.entity_mut(id).insert(mark));
    }

    fn advance_with_for(&mut self) {
        for (mut position, velocity) in self.moving.iter_mut(&mut self.world) {
            advance(position.bypass_change_detection(), velocity);
        }
    }

    fn advance_with_for_each(&mut self) {
        let query = self.moving.iter_mut(&mut self.world);
        query.for_each(|(mut position, velocity)| {
            advance(position.bypass_change_detection(), velocity)
        });
    }

    fn get_each(&mut self, ids: &[Entity]) -> u64 {
        let mut state = self.world.query::<&Health>();
        let query = state.query(&self.world);
        ids.iter()
            .map(|&id| query.get(id).unwrap().current as u64)
            .sum()
    }

    fn digest(&mut self) -> u64 {
        self.world
            .query::<(&Position, &Velocity, &Health)>()
            .iter(&self.world)
            .map(digest)
            .sum()
    }
}

impl Restructure for Bevy {
    fn add_shields(&mut self, ids: &[Entity]) {
        for (&id, strength) in ids.iter().zip(0..) {
            self.world.entity_mut(id).insert(Shield { strength });
        }
    }

    fn remove_shields(&mut self, ids: &[Entity]) -> usize {
        ids.iter()
            .filter(|&&id| self.world.entity_mut(id).take::<Shield>().is_some())
            .count()
    }

    #[inline]
    fn destroy(&mut self, id: Entity) -> bool {
        self.world.despawn(id)
    }
}
