//! A walk over a world's entities that can be interrupted.

use crate::entity::Entity;
use crate::world::World;

/// Every entity is in a slot below this number, and stays in that slot for as long as it lives.
pub fn slot_count(world: &World) -> usize {
    world.storage.slots.count()
}

/// The live entity in a slot, after a number that sorts it into creation order.
#[inline]
pub fn entity_in_slot(world: &World, slot: usize) -> Option<(u32, Entity)> {
    let slots = &world.storage.slots;
    slots.occupant(slot).map(|it| (slots.order(it), it))
}
