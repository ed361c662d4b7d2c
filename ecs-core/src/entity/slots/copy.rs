//! The slots in a snapshot.

use super::{Location, Slot, Slots};
use crate::entity::Entity;
use crate::shareable::Shared;

/// [`Slots`] at one moment.
pub(crate) struct SlotsCopy {
    slots: Shared<Vec<Slot>>,
    orders: Shared<Vec<u32>>,
    free: Shared<Vec<u32>>,
    next_order: u32,
    alive: usize,
}

impl SlotsCopy {
    /// The live entity in a slot, with its location.
    pub(crate) fn occupant(&self, index: usize) -> Option<(Entity, Location)> {
        let slot = self.slots.get(index)?;
        Some((slot.occupant(index)?, slot.location))
    }

    pub(crate) fn order(&self, entity: Entity) -> u32 {
        self.orders.get(entity.index()).unwrap_or(entity.index)
    }

    #[cfg(feature = "net")]
    pub(crate) fn generations(&self) -> impl Iterator<Item = u32> {
        let slots = self.slots.rows(0..self.slots.len() as u32);
        slots.map(|(_, slot)| slot.generation)
    }
}

impl Slots {
    pub(crate) fn share(&mut self) -> SlotsCopy {
        SlotsCopy {
            slots: self.slots.share(),
            orders: self.orders.share(),
            free: self.free.share(),
            next_order: self.next_order,
            alive: self.alive,
        }
    }

    pub(crate) fn restore(&mut self, copy: &SlotsCopy) {
        self.slots.restore(&copy.slots);
        self.orders.restore(&copy.orders);
        self.free.restore(&copy.free);
        (self.next_order, self.alive) = (copy.next_order, copy.alive);
    }

    /// The slots whose entity or location is not the copy's.
    pub(crate) fn differences(&self, copy: &SlotsCopy) -> Vec<usize> {
        self.slots.differences(&copy.slots)
    }

    /// The slots from `first` on, and before those all that may have changed since the last copy, each with its generation.
    #[cfg(feature = "net")]
    pub(crate) fn written(&self, first: usize) -> impl Iterator<Item = (u32, u32)> {
        let known = self
            .slots
            .written()
            .into_iter()
            .filter(move |&it| (it as usize) < first);
        let all = known.chain(first as u32..self.count() as u32);
        all.filter_map(|index| Some((index, self.slots.get(index as usize)?.generation)))
    }

    #[cfg(feature = "net")]
    pub(crate) fn has_changed_for(&mut self, observer: u32) -> bool {
        self.slots.has_changed_for(observer)
    }
}
