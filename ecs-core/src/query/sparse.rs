//! Walking a query that has a sparse term, one entity at a time.

use std::cell::RefCell;
use std::ops::Range;

use smallvec::SmallVec;

use super::Query;
use super::matched::MatchedTables;
use crate::entity::{Entity, Location, Slots};
use crate::storage::{AnyComponent, Tables, index_of};

/// Some sparse sets, each by the id of its table.
pub type Sets = SmallVec<[u32; 4]>;

/// Finding and sorting a member of a set costs as much as testing about this many rows.
const ROWS_PER_MEMBER: usize = 16;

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

#[inline]
pub(super) fn set_of<T: AnyComponent>(tables: &Tables) -> Option<Sets> {
    T::SPARSE.then(|| tables.set_of(index_of::<T>()).into_iter().collect())
}

pub(super) fn member_count(tables: &Tables, sets: &Sets) -> usize {
    sets.iter()
        .map(|&id| tables[id as usize].entities().len())
        .sum()
}

#[derive(Default)]
struct Position {
    matched: MatchedTables,
    table: usize,
    /// What is left to test in that table: places in `members` if `is_listed`, and else rows.
    left: Range<usize>,
    is_listed: bool,
    /// The sorted locations of the entities in `sets`.
    members: Vec<Location>,
    sets: Sets,
    /// In all matching tables, once they have been counted.
    rows: Option<usize>,
}

impl Position {
    #[inline]
    fn next<Q: Query>(&mut self, tables: &Tables, slots: &Slots) -> Option<Location> {
        loop {
            if !self.left.is_empty() {
                let (table, entities) = (self.table, tables[self.table].entities());
                let is_kept = |&row: &usize| Q::keeps(tables, table, entities[row]);
                let mut left = self.left.clone();
                let found = match self.is_listed {
                    true => left
                        .by_ref()
                        .map(|nth| self.members[nth].row())
                        .find(is_kept),
                    false => left.find(is_kept),
                };
                self.left = left;
                if let Some(row) = found {
                    return Some(Location::new(table, row));
                }
            }
            self.table = self.matched.next::<Q>(tables)?;
            self.enter_table::<Q>(tables, slots);
        }
    }

    fn enter_table<Q: Query>(&mut self, tables: &Tables, slots: &Slots) {
        let count = || MatchedTables::default().rows::<Q>(tables);
        let sets = Q::sets(tables, self.table).filter(|sets| {
            member_count(tables, sets) * ROWS_PER_MEMBER < *self.rows.get_or_insert_with(count)
        });
        self.is_listed = sets.is_some();
        self.left = match sets {
            Some(sets) => self.list(sets, tables, slots),
            None => 0..tables[self.table].entities().len(),
        };
    }

    /// The places in `members` of those in the present table.
    fn list(&mut self, sets: Sets, tables: &Tables, slots: &Slots) -> Range<usize> {
        if self.sets != sets {
            let entities = sets.iter().flat_map(|&id| tables[id as usize].entities());
            self.members.clear();
            self.members
                .extend(entities.map(|&entity| slots.location(entity)));
            self.members
                .sort_unstable_by_key(|at| u64::from(at.table) << 32 | u64::from(at.row));
            self.members.dedup();
            self.sets = sets;
        }
        let start = self.members.partition_point(|at| at.table() < self.table);
        start..self.members.partition_point(|at| at.table() <= self.table)
    }
}

thread_local! {
    /// Those of finished walks, so that a steady game does not allocate.
    #[expect(clippy::vec_box, reason = "the boxes are what is used again")]
    static SPARE: RefCell<Vec<Box<Position>>> = const { RefCell::new(Vec::new()) };
}

/// Finds the rows that match, in the order of the tables and of their rows. Where only the members of
/// small sets can match, it tests just those. It is a null pointer until its first step.
#[derive(Default)]
pub(super) struct RowWalk(Option<Box<Position>>);

impl RowWalk {
    #[inline]
    pub(super) fn next<Q: Query>(&mut self, tables: &Tables, slots: &Slots) -> Option<Location> {
        self.0.get_or_insert_with(start).next::<Q>(tables, slots)
    }

    pub(super) fn rows_left<Q: Query>(&self, tables: &Tables, slots: &Slots) -> usize {
        let mut rest = Self::default();
        if let Some(from) = &self.0 {
            let to = rest.0.insert(start());
            (to.matched, to.left) = (from.matched.clone(), from.left.clone());
            (to.table, to.is_listed, to.rows) = (from.table, from.is_listed, from.rows);
            to.members.extend_from_slice(&from.members);
            to.sets.extend_from_slice(&from.sets);
        }
        std::iter::from_fn(|| rest.next::<Q>(tables, slots)).count()
    }
}

fn start() -> Box<Position> {
    let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
    spare.ok().flatten().unwrap_or_default()
}

fn recycle(mut position: Box<Position>) {
    position.members.clear();
    *position = Position {
        members: std::mem::take(&mut position.members),
        ..Position::default()
    };
    _ = SPARE.try_with(|spare| spare.borrow_mut().push(position));
}

impl Drop for RowWalk {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(position) = self.0.take() {
            recycle(position);
        }
    }
}
