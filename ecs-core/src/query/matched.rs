use super::Query;
use crate::storage::Tables;

/// A place in the list of the occupied tables that match a query, oldest first.
#[derive(Clone, Default)]
pub(super) struct MatchedTables {
    next_block: usize,
    /// The matches that are left in the block before that one.
    bits: u64,
}

impl MatchedTables {
    #[inline(always)]
    pub(super) fn next<Q: Query>(&mut self, tables: &Tables) -> Option<usize> {
        while self.bits == 0 {
            self.bits = *tables.occupied().get(self.next_block)?;
            if self.bits != 0 {
                self.bits &= Q::tables(tables, self.next_block);
            }
            self.next_block += 1;
        }
        let bit = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some((self.next_block - 1) * 64 + bit)
    }

    /// How many entities the tables that are left have.
    pub(super) fn rows<Q: Query>(mut self, tables: &Tables) -> usize {
        std::iter::from_fn(|| Some(tables[self.next::<Q>(tables)?].entities().len())).sum()
    }
}
