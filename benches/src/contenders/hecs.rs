use hecs::{Entity, PreparedQuery, World};

use super::{Contender, Restructure};
use crate::components::*;

#[derive(Default)]
pub struct Hecs {
    world: World,
    prepared: PreparedQuery<(&'static mut Position, &'static Velocity)>,
}

impl Hecs {
    pub fn advance_prepared(&mut self) {
        for (position, velocity) in self.prepared.query_mut(&mut self.world) {
            advance(position, velocity);
        }
    }

    /// `query_one_mut` skips the run-time borrow check that `get` pays for.
    pub fn query_each(&mut self, ids: &[Entity]) -> u64 {
        ids.iter()
            .map(|&id| self.world.query_one_mut::<&Health>(id).unwrap().current as u64)
            .sum()
    }

    /// A view finds each table's column once for the whole loop, and holds the world meanwhile.
    pub fn get_each_through_view(&mut self, ids: &[Entity]) -> u64 {
        let view = self.world.view_mut::<&Health>();
        ids.iter()
            .map(|&id| view.get(id).unwrap().current as u64)
            .sum()
    }
}

impl Contender for Hecs {
    type Id = Entity;

    #[inline]
    fn spawn(&mut self, nth: usize) -> Entity {
        self.world.spawn(body(nth))
    }

    fn spawn_batch(&mut self, count: usize) {
        self.world.spawn_batch((0..count).map(body));
    }

    fn mark(&mut self, id: Entity, bits: usize) {
        for_each_mark!(bits, mark => self.world.insert_one(id, mark).unwrap());
    }

    fn advance_with_for(&mut self) {
        for (position, velocity) in self.world.query_mut::<(&mut Position, &Velocity)>() {
            advance(position, velocity);
        }
    }

    fn advance_with_for_each(&mut self) {
        let query = self.world.query_mut::<(&mut Position, &Velocity)>();
        query
            .into_iter()
            .for_each(|(position, velocity)| advance(position, velocity));
    }

    fn get_each(&mut self, ids: &[Entity]) -> u64 {
        ids.iter()
            .map(|&id| self.world.get::<&Health>(id).unwrap().current as u64)
            .sum()
    }

    fn digest(&mut self) -> u64 {
        self.world
            .query_mut::<(&Position, &Velocity, &Health)>()
            .into_iter()
            .map(digest)
            .sum()
    }
}

impl Restructure for Hecs {
    fn add_shields(&mut self, ids: &[Entity]) {
        for (&id, strength) in ids.iter().zip(0..) {
            self.world.insert_one(id, Shield { strength }).unwrap();
        }
    }

    fn remove_shields(&mut self, ids: &[Entity]) -> usize {
        ids.iter()
            .filter(|&&id| self.world.remove_one::<Shield>(id).is_ok())
            .count()
    }

    #[inline]
    fn destroy(&mut self, id: Entity) -> bool {
        self.world.despawn(id).is_ok()
    }
}
