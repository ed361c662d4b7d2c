//! Walking a query that has a sparse term, one entity at a time.

use std::panic::{RefUnwindSafe, UnwindSafe};

use sync_wrapper::SyncWrapper;

use super::Query;
use crate::entity::Entity;
use crate::storage::{AnyComponent, Tables, index_of};

/// Which of the 64 tables from `64 * block` on may have an entity with `T`.
#[inline]
pub(super) fn tables_with<T: AnyComponent>(tables: &Tables, block: usize) -> u64 {
    if !T::SPARSE {
        tables.with_type(index_of::<T>(), block)
    } else if tables.set_of(index_of::<T>()).is_some() {
        u64::MAX
    } else {
        0
    }
}

#[inline]
pub(super) fn is_in_set<T: AnyComponent>(tables: &Tables, entity: Entity) -> bool {
    tables.locate_sparse(entity, index_of::<T>()).is_some()
}

/// The rows of one matching table that have not been looked at yet.
pub(crate) struct RowWalk<'w, Q: Query> {
    pub(crate) id: usize,
    pub(crate) entities: &'w [Entity],
    chunk: SyncWrapper<Q::Chunk<'w>>,
}

// A chunk borrows only what its cursor does, so it adds no condition to an iterator's auto traits.
impl<Q: Query> Unpin for RowWalk<'_, Q> {}
impl<Q: Query> UnwindSafe for RowWalk<'_, Q> {}
impl<Q: Query> RefUnwindSafe for RowWalk<'_, Q> {}

impl<'w, Q: Query> RowWalk<'w, Q> {
    #[inline]
    pub(crate) fn new(id: usize, entities: &'w [Entity], chunk: Q::Chunk<'w>) -> Self {
        let chunk = SyncWrapper::new(chunk);
        Self {
            id,
            entities,
            chunk,
        }
    }

    /// The chunk of the next entity that `Q` and the filter `F` keep.
    #[inline]
    pub(crate) fn next<F: Query>(
        &mut self,
        cursor: &mut Q::Cursor<'w>,
        tables: &Tables,
    ) -> Option<Q::Chunk<'w>> {
        let is_kept = |&entity: &Entity| <(Q, F)>::keeps(tables, self.id, entity);
        let skipped = self.entities.iter().position(is_kept);
        let Some(skipped) = skipped else {
            self.entities = &[];
            return None;
        };
        Q::split_off(self.chunk.get_mut(), skipped);
        let mut one = Q::split_off(self.chunk.get_mut(), 1);
        Q::fill(&mut one, cursor, tables, self.id, self.entities[skipped]);
        self.entities = &self.entities[skipped + 1..];
        Some(one)
    }
}
