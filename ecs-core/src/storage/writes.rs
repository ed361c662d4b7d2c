//! Which rows of one type may have changed since somebody last looked.
//!
//! Tracking watches, self-clearing references and snapshots each read this log at their own pace.
//! It marks places, not entities: a row is marked when it is borrowed mutably, and when a value moves
//! into it. With no reader it records nothing.

use super::Tables;
use crate::entity::{Entity, Location};
use crate::shareable::IndexSet;

/// The marked rows of one table.
#[derive(Default)]
pub(crate) struct TableRows {
    is_whole: bool,
    rows: IndexSet,
}

impl TableRows {
    /// The marked rows, in no order, unless all are. Some may be past the table's end.
    #[inline]
    pub(crate) fn some(&self) -> Option<&[u32]> {
        (!self.is_whole).then_some(&self.rows.list)
    }

    /// The marked rows among the first `len`.
    #[inline]
    pub(crate) fn below(&self, len: usize) -> impl Iterator<Item = usize> {
        let all = 0..if self.is_whole { len } else { 0 };
        let some = self.some().unwrap_or_default().iter();
        all.chain(some.map(|&row| row as usize).filter(move |&row| row < len))
    }

    fn add(&mut self, other: &Self) {
        self.is_whole |= other.is_whole;
        if !self.is_whole {
            (other.rows.list.iter()).for_each(|&row| self.rows.insert(row as usize));
        }
    }

    fn clear(&mut self) {
        self.is_whole = false;
        self.rows.clear();
    }
}

/// Marked rows, by table.
#[derive(Default)]
pub struct RowSet {
    marked: IndexSet,
    tables: Vec<TableRows>,
}

impl RowSet {
    #[inline]
    fn table_mut(&mut self, table: usize) -> &mut TableRows {
        if table >= self.tables.len() {
            self.tables.resize_with(table + 1, TableRows::default);
        }
        self.marked.insert(table);
        &mut self.tables[table]
    }

    /// Not inlined, so that it takes no room in the paths of types that nobody follows.
    #[inline(never)]
    pub(crate) fn mark(&mut self, location: Location) {
        self.table_mut(location.table()).rows.insert(location.row());
    }

    #[inline(never)]
    pub(crate) fn mark_table(&mut self, table: usize) {
        self.table_mut(table).is_whole = true;
    }

    /// The marks of a table that has some.
    pub(crate) fn table(&self, table: usize) -> Option<&TableRows> {
        self.marked.contains(table).then(|| &self.tables[table])
    }

    /// The marked tables that have the type with this index, with their entities and marks.
    #[inline]
    pub(crate) fn tables<'a>(
        &'a self,
        tables: &'a Tables,
        index: usize,
    ) -> impl Iterator<Item = (usize, &'a [Entity], &'a TableRows)> {
        let ids = self.marked.list.iter().map(|&id| id as usize);
        ids.filter(move |&id| tables.has(id, index))
            .map(|id| (id, tables[id].entities(), &self.tables[id]))
    }

    pub(crate) fn clear(&mut self) {
        for &table in &self.marked.list {
            self.tables[table as usize].clear();
        }
        self.marked.clear();
    }
}

/// One reader of a [`WriteLog`].
#[derive(Clone, Copy)]
pub(crate) struct ReaderId(usize);

/// The marks of one component type.
#[derive(Default)]
pub struct WriteLog {
    is_on: bool,
    /// What no reader has been told of yet. Writers touch only this, however many readers there are.
    recent: RowSet,
    readers: Vec<Option<RowSet>>,
}

impl WriteLog {
    /// Where a writer puts its marks, if anybody reads them.
    #[inline]
    pub(crate) fn marks(&mut self) -> Option<&mut RowSet> {
        self.is_on.then_some(&mut self.recent)
    }

    #[inline]
    pub(crate) fn mark(&mut self, location: Location) {
        if let Some(marks) = self.marks() {
            marks.mark(location);
        }
    }

    /// The marks of every reader but one, for changes that this one makes itself.
    pub(super) fn others(&mut self, writer: ReaderId) -> impl Iterator<Item = &mut RowSet> {
        let readers = self.readers.iter_mut().enumerate();
        readers.filter_map(move |(nth, reader)| reader.as_mut().filter(|_| nth != writer.0))
    }

    /// Adds a reader, for which no row is marked yet.
    pub(crate) fn open(&mut self) -> ReaderId {
        self.distribute();
        self.is_on = true;
        let free = self.readers.iter().position(Option::is_none);
        let nth = free.unwrap_or(self.readers.len());
        self.readers
            .resize_with(self.readers.len().max(nth + 1), || None);
        self.readers[nth] = Some(RowSet::default());
        ReaderId(nth)
    }

    pub(crate) fn close(&mut self, reader: ReaderId) {
        self.readers[reader.0] = None;
        while self.readers.pop_if(|last| last.is_none()).is_some() {}
        self.is_on = !self.readers.is_empty();
    }

    /// What has been marked since the reader last cleared its marks.
    pub(crate) fn read(&mut self, reader: ReaderId) -> &mut RowSet {
        self.distribute();
        self.readers[reader.0].as_mut().expect("the reader is open")
    }

    pub(crate) fn clear(&mut self, reader: ReaderId) {
        self.read(reader).clear();
    }

    fn distribute(&mut self) {
        for &table in &self.recent.marked.list {
            for reader in self.readers.iter_mut().flatten() {
                (reader.table_mut(table as usize)).add(&self.recent.tables[table as usize]);
            }
        }
        self.recent.clear();
    }

    /// For a column that is moved to a second store, or comes back from it: that store records marks
    /// if this one does, and hands them over.
    pub(super) fn adopt_marks(&mut self, other: &mut Self, table: usize) {
        if !self.readers.is_empty() {
            other.is_on = true;
            if other.recent.marked.contains(table) {
                self.recent
                    .table_mut(table)
                    .add(&other.recent.tables[table]);
                other.recent.tables[table].clear();
            }
        }
    }
}
