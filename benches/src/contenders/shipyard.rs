//! Loops borrow their views once, as a shipyard system does.

use shipyard::{AddComponent, EntityId, Get, IntoIter, Remove, View, ViewMut, World};

use super::{Contender, Restructure};
use crate::components::*;

#[derive(Default)]
pub struct Shipyard(pub World);

impl Contender for Shipyard {
    type Id = EntityId;

    #[inline]
    fn spawn(&mut self, nth: usize) -> EntityId {
        self.0.add_entity(body(nth))
    }

    fn spawn_batch(&mut self, count: usize) {
        self.0.bulk_add_entity((0..count).map(body));
    }

    fn mark(&mut self, id: EntityId, bits: usize) {
        for_each_mark!(bits, mark => self.0.add_component(id, mark));
    }

    fn advance_with_for(&mut self) {
        self.0.run(
            |mut positions: ViewMut<Position>, velocities: View<Velocity>| {
                for (position, velocity) in (&mut positions, &velocities).iter() {
                    advance(position, velocity);
                }
            },
        );
    }

    fn advance_with_for_each(&mut self) {
        self.0.run(
            |mut positions: ViewMut<Position>, velocities: View<Velocity>| {
                (&mut positions, &velocities)
                    .iter()
                    .for_each(|(position, velocity)| advance(position, velocity));
            },
        );
    }

    fn get_each(&mut self, ids: &[EntityId]) -> u64 {
        let healths = self.0.borrow::<View<Health>>().unwrap();
        ids.iter()
            .map(|&id| healths.get(id).unwrap().current as u64)
            .sum()
    }

    fn digest(&mut self) -> u64 {
        self.0.run(
            |positions: View<Position>, velocities: View<Velocity>, healths: View<Health>| {
                (&positions, &velocities, &healths).iter().map(digest).sum()
            },
        )
    }
}

impl Restructure for Shipyard {
    fn add_shields(&mut self, ids: &[EntityId]) {
        let mut shields = self.0.borrow::<ViewMut<Shield>>().unwrap();
        for (&id, strength) in ids.iter().zip(0..) {
            shields.add_component_unchecked(id, Shield { strength });
        }
    }

    fn remove_shields(&mut self, ids: &[EntityId]) -> usize {
        let mut shields = self.0.borrow::<ViewMut<Shield>>().unwrap();
        ids.iter()
            .filter(|&&id| shields.remove(id).is_some())
            .count()
    }

    #[inline]
    fn destroy(&mut self, id: EntityId) -> bool {
        self.0.delete_entity(id)
    }
}
