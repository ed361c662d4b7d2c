use sky_ecs::{EntityId, World};

use super::{Contender, Restructure};
use crate::components::*;

pub struct Sky(World);

impl Default for Sky {
    fn default() -> Self {
        Self(World::new())
    }
}

impl Sky {
    pub fn get_each_through_view(&mut self, ids: &[EntityId]) -> u64 {
        let health = self.0.accessor::<Health>();
        ids.iter()
            .map(|&id| health.get(id).unwrap().current as u64)
            .sum()
    }
}

impl Contender for Sky {
    type Id = EntityId;

    #[inline]
    fn spawn(&mut self, nth: usize) -> EntityId {
        self.0.spawn(body(nth))
    }

    fn spawn_batch(&mut self, count: usize) {
        self.0.spawn_batch((0..count).map(body));
    }

    fn mark(&mut self, id: EntityId, bits: usize) {
        for_each_mark!(bits, mark => self.0.insert(id, mark));
    }

    /// Its queries are not iterators.
    fn advance_with_for(&mut self) {
        self.advance_with_for_each();
    }

    fn advance_with_for_each(&mut self) {
        let mut query = self.0.query_mut::<(&mut Position, &Velocity)>();
        query.for_each(advance);
    }

    fn get_each(&mut self, ids: &[EntityId]) -> u64 {
        ids.iter()
            .map(|&id| self.0.get::<Health>(id).unwrap().current as u64)
            .sum()
    }

    fn digest(&mut self) -> u64 {
        let mut sum = 0;
        let query = self.0.query::<(&Position, &Velocity, &Health)>();
        query.for_each(|position, velocity, health| sum += digest((position, velocity, health)));
        sum
    }
}

impl Restructure for Sky {
    fn add_shields(&mut self, ids: &[EntityId]) {
        for (&id, strength) in ids.iter().zip(0..) {
            assert!(self.0.insert(id, Shield { strength }));
        }
    }

    fn remove_shields(&mut self, ids: &[EntityId]) -> usize {
        ids.iter()
            .filter(|&&id| self.0.remove::<Shield>(id))
            .count()
    }

    #[inline]
    fn destroy(&mut self, id: EntityId) -> bool {
        self.0.despawn(id)
    }
}
