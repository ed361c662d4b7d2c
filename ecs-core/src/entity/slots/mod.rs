mod copy;

pub(crate) use copy::SlotsCopy;

use super::Entity;
use crate::shareable::Shareable;

/// Where an entity's values are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Location {
    pub(crate) table: u32,
    pub(crate) row: u32,
}

impl Location {
    /// Of a free or reserved slot. No column is that long, so look-ups need not test for it.
    const NOWHERE: Self = Self {
        table: u32::MAX,
        row: u32::MAX,
    };

    #[inline]
    pub(crate) fn new(table: usize, row: usize) -> Self {
        let (table, row) = (table as u32, row as u32);
        Self { table, row }
    }

    #[inline]
    pub(crate) fn table(self) -> usize {
        self.table as usize
    }

    #[inline]
    pub(crate) fn row(self) -> usize {
        self.row as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    /// Odd while an entity owns the slot, even otherwise.
    generation: u32,
    location: Location,
}

impl Slot {
    #[inline]
    fn first_use(location: Location) -> Self {
        Self {
            generation: 1,
            location,
        }
    }

    /// Generation 0 is that of a retired slot.
    fn is_free(self) -> bool {
        self.generation.is_multiple_of(2) && self.generation != 0
    }

    #[inline]
    fn occupant(self, index: usize) -> Option<Entity> {
        (self.location != Location::NOWHERE).then(|| Entity::new(index as u32, self.generation))
    }
}

/// The free slots as they were before [`Slots::restart`].
pub(crate) struct FreeList {
    free: Vec<u32>,
    slots: usize,
}

/// Hands out handles and knows where each one's row is.
///
/// A slot goes round three states: free, reserved (a handle exists, but no row), and alive.
#[derive(Default)]
pub struct Slots {
    slots: Shareable<Vec<Slot>>,
    /// For each slot that has been placed, a number that rises with each entity that joins the world. Past the end, it
    /// is the slot's index, so a world that has only grown stores none. It stands apart so that look-ups, which never
    /// read it, fit more slots in the cache.
    orders: Shareable<Vec<u32>>,
    free: Shareable<Vec<u32>>,
    next_order: u32,
    alive: usize,
}

impl Slots {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.alive
    }

    #[inline(always)]
    pub(crate) fn reserve(&mut self) -> Entity {
        self.take_slot(Location::NOWHERE)
    }

    #[inline(always)]
    fn take_slot(&mut self, location: Location) -> Entity {
        if let Some(index) = self.free.pop() {
            let slot = self.slots.at(index as usize);
            (slot.generation, slot.location) = (slot.generation + 1, location);
            return Entity::new(index, slot.generation);
        }
        let index = self.fresh_indices(1).start;
        self.slots.push(Slot::first_use(location));
        Entity::new(index, 1)
    }

    /// What `reserve` would return after `earlier` other calls of it.
    #[inline]
    pub(crate) fn upcoming(&self, earlier: usize) -> Entity {
        match self.free.iter().nth_back(earlier) {
            Some(&index) => Entity::new(index, self.slots[index as usize].generation + 1),
            None => Entity::new(self.fresh_indices(earlier - self.free.len() + 1).end - 1, 1),
        }
    }

    #[inline]
    fn fresh_indices(&self, count: usize) -> std::ops::Range<u32> {
        let end = u32::try_from(self.slots.len() + count);
        self.slots.len() as u32..end.expect("a world holds fewer than 2^32 entities")
    }

    /// Like `reserve`, `count` times, for entities that are placed, in this order, before anything
    /// else is reserved. Slots that are new are then written once only.
    pub(crate) fn reserve_many(&mut self, count: usize) -> Vec<Entity> {
        let mut entities = Vec::with_capacity(count);
        entities.extend((0..count.min(self.free.len())).map(|_| self.reserve()));
        let fresh = self.fresh_indices(count - entities.len());
        entities.extend(fresh.map(|index| Entity::new(index, 1)));
        entities
    }

    /// Like `reserve` and then `place`.
    #[inline(always)]
    pub(crate) fn spawn(&mut self, location: Location) -> Entity {
        let order = self.take_orders(1);
        let entity = self.take_slot(location);
        self.set_order(entity.index(), order);
        self.alive += 1;
        entity
    }

    /// Brings reserved entities to life, in rows that follow one another.
    #[inline(always)]
    pub(crate) fn place(&mut self, entities: &[Entity], first: Location) {
        let order = self.take_orders(entities.len() as u32);
        let location = |nth| Location {
            row: first.row + nth,
            ..first
        };
        self.alive += entities.len();
        for (nth, entity) in (0..).zip(entities) {
            let Some(slot) = self.slots.get_mut(entity.index()) else {
                let fresh = nth..entities.len() as u32;
                if order + nth != entity.index {
                    self.store_orders(entity.index());
                    self.orders.extend(fresh.clone().map(|nth| order + nth));
                }
                return self
                    .slots
                    .extend(fresh.map(|nth| Slot::first_use(location(nth))));
            };
            slot.location = location(nth);
            self.set_order(entity.index(), order + nth);
        }
    }

    #[inline(always)]
    fn set_order(&mut self, index: usize, order: u32) {
        if let Some(stored) = self.orders.get_mut(index) {
            *stored = order;
        } else if order as usize != index {
            self.store_orders(index);
            self.orders.push(order);
        }
    }

    /// Makes `orders` this long.
    fn store_orders(&mut self, len: usize) {
        let missing = self.orders.len() as u32..len as u32;
        self.orders.extend(missing);
    }

    #[inline]
    fn take_orders(&mut self, count: u32) -> u32 {
        if self.next_order > u32::MAX - count {
            self.close_gaps_in_order();
        }
        self.next_order += count;
        self.next_order - count
    }

    #[cold]
    fn close_gaps_in_order(&mut self) {
        self.store_orders(self.slots.len());
        let placed = |&index: &usize| self.slots[index].generation % 2 == 1;
        let mut indices: Vec<usize> = (0..self.orders.len()).filter(placed).collect();
        indices.sort_unstable_by_key(|&index| self.orders[index]);
        self.next_order = indices.len() as u32;
        for (order, index) in (0..).zip(indices) {
            self.orders[index] = order;
        }
    }

    /// Makes later reservations take rising slots, as those of a new world do. Returns what
    /// [`undo_restart`](Self::undo_restart) needs.
    pub(crate) fn restart(&mut self) -> FreeList {
        let rising = self.free_slots_from(0);
        FreeList {
            free: std::mem::replace(&mut *self.free, rising),
            slots: self.slots.len(),
        }
    }

    /// For when all that was reserved since the restart has been released.
    pub(crate) fn undo_restart(&mut self, before: FreeList) {
        *self.free = self.free_slots_from(before.slots);
        let is_usable = |&index: &u32| self.slots[index as usize].is_free();
        self.free.extend(before.free.into_iter().filter(is_usable));
    }

    /// Makes later reservations go on rising from the highest slot in use. The free slots below it
    /// rest until the next restart.
    pub(crate) fn finish_restart(&mut self) {
        let highest = self.slots.iter().rposition(|slot| slot.generation % 2 == 1);
        *self.free = self.free_slots_from(highest.map_or(0, |index| index + 1));
    }

    fn free_slots_from(&self, first: usize) -> Vec<u32> {
        let indices = (first as u32..self.slots.len() as u32).rev();
        (indices.filter(|&index| self.slots[index as usize].is_free())).collect()
    }

    /// Slots with these generations, of which the odd ones are reserved. The last of `free` is taken first.
    pub(crate) fn with_generations(generations: impl Iterator<Item = u32>, free: Vec<u32>) -> Self {
        let slots = Vec::from_iter(generations.map(|generation| Slot {
            generation,
            location: Location::NOWHERE,
        }));
        let mut all = Self::default();
        (*all.slots, *all.free) = (slots, free);
        all
    }

    pub(crate) fn generations(&self) -> impl ExactSizeIterator<Item = u32> {
        self.slots.iter().map(|slot| slot.generation)
    }

    pub(crate) fn free(&self) -> &[u32] {
        &self.free
    }

    /// Gives the entities in these slots other places in the order of creation.
    pub(crate) fn set_orders(&mut self, orders: impl Iterator<Item = (u32, u32)>) {
        for (index, order) in orders {
            self.set_order(index as usize, order);
            self.next_order = self.next_order.max(order.saturating_add(1));
        }
    }

    /// Like `locate`, but a reserved entity is at a location that no column has.
    #[inline]
    pub(crate) fn locate_loosely(&self, entity: Entity) -> Option<Location> {
        let slot = self.slots.get(entity.index())?;
        (slot.generation == entity.generation.get()).then_some(slot.location)
    }

    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Location> {
        self.locate_loosely(entity)
            .filter(|location| location.table != Location::NOWHERE.table)
    }

    /// How many slots there are, free ones too.
    pub(crate) fn count(&self) -> usize {
        self.slots.len()
    }

    /// The live entity in a slot.
    #[inline]
    pub(crate) fn occupant(&self, index: usize) -> Option<Entity> {
        self.slots.get(index)?.occupant(index)
    }

    pub(crate) fn is_reserved(&self, entity: Entity) -> bool {
        self.locate_loosely(entity) == Some(Location::NOWHERE)
    }

    /// The row of an entity that is known to have one.
    #[inline]
    pub(crate) fn location(&self, entity: Entity) -> Location {
        self.slots[entity.index()].location
    }

    #[inline]
    pub(crate) fn relocate(&mut self, entity: Entity, location: Location) {
        self.slots.at(entity.index()).location = location;
    }

    /// Sorts entities that have rows into creation order.
    pub(crate) fn sort(&self, entities: &mut [Entity]) {
        // The stable sort merges runs, and each table is nearly one.
        entities.sort_by_key(|&entity| self.order(entity));
    }

    /// A number that is higher for an entity that joined the world later.
    #[inline]
    pub(crate) fn order(&self, entity: Entity) -> u32 {
        self.orders
            .get(entity.index())
            .copied()
            .unwrap_or(entity.index)
    }

    /// Releases a live entity, and returns where it was.
    #[inline]
    pub(crate) fn remove(&mut self, entity: Entity) -> Location {
        self.alive -= 1;
        self.release(entity)
    }

    /// Makes a live entity a reserved one again, and returns where it was.
    pub(crate) fn vacate(&mut self, entity: Entity) -> Location {
        self.alive -= 1;
        std::mem::replace(
            &mut self.slots.at(entity.index()).location,
            Location::NOWHERE,
        )
    }

    /// Makes the handle of a reserved entity stale, and frees its slot.
    #[inline]
    pub(crate) fn release(&mut self, entity: Entity) -> Location {
        let slot = self.slots.at(entity.index());
        let location = std::mem::replace(&mut slot.location, Location::NOWHERE);
        slot.generation = entity.generation.get().wrapping_add(1);
        // A slot whose generation has wrapped is retired, or old handles would come back to life.
        if slot.generation != 0 {
            self.free.push(entity.index);
        }
        location
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spawn(slots: &mut Slots) -> Entity {
        let entity = slots.reserve();
        slots.place(&[entity], Location { table: 0, row: 0 });
        entity
    }

    #[test]
    fn a_slot_is_retired_when_its_generation_wraps() {
        let mut slots = Slots::default();
        let first = slots.reserve();
        slots.release(first);
        slots.slots[0].generation = u32::MAX - 1;
        let last = spawn(&mut slots);
        assert_eq!(last.index, 0);
        slots.remove(last);
        assert_eq!(spawn(&mut slots).index, 1);
        assert_eq!(slots.locate(first), None);
    }

    #[test]
    fn creation_order_survives_the_counter_running_out() {
        let mut slots = Slots {
            next_order: u32::MAX - 2,
            ..Slots::default()
        };
        let created: Vec<Entity> = (0..5).map(|_| spawn(&mut slots)).collect();
        let mut sorted: Vec<Entity> = created.iter().rev().copied().collect();
        slots.sort(&mut sorted);
        assert_eq!(sorted, created);
    }
}
