use super::Query;
use crate::entity::{Entity, Location};
use crate::storage::{AnyComponent, Tables};

/// A live entity, and where its values are.
#[derive(Clone, Copy)]
pub struct Row {
    pub(super) entity: Entity,
    pub(super) location: Location,
}

impl Row {
    #[inline]
    pub(super) fn matches<Q: Query>(self, tables: &Tables) -> bool {
        Q::matches_entity(tables, self.location.table(), self.entity)
    }

    #[inline]
    pub(super) fn locate<T: AnyComponent>(self, tables: &Tables) -> Option<Location> {
        tables.locate::<T>(self.entity, self.location)
    }
}
