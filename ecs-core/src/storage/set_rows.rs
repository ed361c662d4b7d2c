use crate::entity::Entity;
use crate::shareable::Shareable;

/// For each slot, its entity's row in one set.
#[derive(Default)]
pub(crate) struct SetRows(pub(super) Shareable<Vec<u32>>);

impl SetRows {
    pub(super) const ABSENT: u32 = u32::MAX;

    /// The handle must not be stale.
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<u32> {
        let row = self.0.get(entity.index()).copied();
        row.filter(|&row| row != Self::ABSENT)
    }

    #[inline]
    pub(super) fn set(&mut self, entity: Entity, row: u32) {
        match self.0.get_mut(entity.index()) {
            Some(slot) => *slot = row,
            None => self.extend_to(entity, row),
        }
    }

    #[cold]
    fn extend_to(&mut self, entity: Entity, row: u32) {
        self.0.for_new_rows().resize(entity.index(), Self::ABSENT);
        self.0.push(row);
    }
}
