use ecs_scene::prelude::*;

use super::{Contender, Restructure};
use crate::components::*;

#[derive(Default)]
pub struct Ours(pub World);

impl Ours {
    pub fn get_each_through_view(&mut self, ids: &[Entity]) -> u64 {
        let health = self.0.fields::<Health>();
        ids.iter().map(|&id| health[id].current as u64).sum()
    }

    pub fn advance_by_slices(&mut self) {
        for (positions, velocities) in self.0.query_mut::<(&mut Position, &Velocity)>().chunks() {
            for (position, velocity) in positions.iter_mut().zip(velocities) {
                advance(position, velocity);
            }
        }
    }
}

impl Contender for Ours {
    type Id = Entity;

    #[inline]
    fn spawn(&mut self, nth: usize) -> Entity {
        self.0.spawn(body(nth))
    }

    fn spawn_batch(&mut self, count: usize) {
        self.0.spawn_batch((0..count).map(body));
    }

    fn mark(&mut self, id: Entity, bits: usize) {
        for_each_mark!(bits, mark => self.0.add(id, mark).unwrap());
    }

    fn advance_with_for(&mut self) {
        for (position, velocity) in self.0.query_mut::<(&mut Position, &Velocity)>() {
            advance(position, velocity);
        }
    }

    fn advance_with_for_each(&mut self) {
        let query = self.0.query_mut::<(&mut Position, &Velocity)>();
        query.for_each(|(position, velocity)| advance(position, velocity));
    }

    fn get_each(&mut self, ids: &[Entity]) -> u64 {
        ids.iter()
            .map(|&id| self.0.get::<Health>(id).unwrap().current as u64)
            .sum()
    }

    fn digest(&mut self) -> u64 {
        self.0
            .query::<(&Position, &Velocity, &Health)>()
            .map(digest)
            .sum()
    }
}

impl Restructure for Ours {
    fn add_shields(&mut self, ids: &[Entity]) {
        for (&id, strength) in ids.iter().zip(0..) {
            self.0.add(id, Shield { strength }).unwrap();
        }
    }

    fn remove_shields(&mut self, ids: &[Entity]) -> usize {
        ids.iter()
            .filter(|&&id| self.0.remove::<Shield>(id).is_some())
            .count()
    }

    #[inline]
    fn destroy(&mut self, id: Entity) -> bool {
        self.0.remove_entity(id)
    }
}
