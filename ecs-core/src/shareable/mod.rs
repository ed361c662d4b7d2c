//! State of which snapshots copy only the rows that have changed, and share the rest.

mod index_set;
mod patched;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

pub(crate) use index_set::IndexSet;
pub(crate) use patched::Patched;

/// What can be copied and put back one row at a time. A row is mostly an entity's slot.
pub trait Rows: Clone {
    /// It means the same to every value of the type.
    type Row: Clone;

    fn row_count(&self) -> usize;

    fn row(&self, index: usize) -> Self::Row;

    /// Rows past the end come in rising order.
    fn set_row(&mut self, index: usize, row: Self::Row);

    /// Drops the rows from `len` on.
    fn truncate(&mut self, len: usize);
}

/// A copy of a [`Shareable`].
pub(crate) type Shared<T> = Arc<RowsCopy<T>>;

type RowsCopy<T> = Patched<T, Vec<<T as Rows>::Row>>;

impl<T: Rows> RowsCopy<T> {
    /// These rows, which must rise and exist.
    pub(crate) fn rows(
        &self,
        indices: impl IntoIterator<Item = u32>,
    ) -> impl Iterator<Item = (usize, T::Row)> {
        let mut reader = self.reader();
        indices
            .into_iter()
            .map(move |index| match reader.find(index) {
                Some((values, nth)) => (index as usize, values[nth].clone()),
                None => (index as usize, self.base().row(index as usize)),
            })
    }

    pub(crate) fn get(&self, index: usize) -> Option<T::Row> {
        let index = (index < self.len()).then_some(index as u32);
        Some(self.rows(index).next()?.1)
    }
}

/// A value that knows which of its rows have changed since its last copy. `DerefMut` counts as a
/// change of all.
#[derive(Default)]
pub(crate) struct Shareable<T: Rows> {
    value: T,
    /// Writes to the rows below this are marked. The others all count as written, so until the first
    /// copy nothing is recorded.
    tracked: usize,
    written: Option<Box<IndexSet>>,
    copy: Weak<RowsCopy<T>>,
    /// The number of the one observer who has seen it as it is.
    #[cfg(feature = "net")]
    observer: u32,
}

impl<T: Rows> Shareable<T> {
    /// The value, to change nothing but this row.
    #[inline(always)]
    pub(crate) fn for_row(&mut self, index: usize) -> &mut T {
        if index < self.tracked {
            self.mark(index);
        }
        self.for_new_rows()
    }

    /// The value, to add rows, or to change what no copy needs.
    #[inline(always)]
    pub(crate) fn for_new_rows(&mut self) -> &mut T {
        #[cfg(feature = "net")]
        (self.observer = 0);
        &mut self.value
    }

    /// Cold, so that a world with no snapshots keeps its registers.
    #[cold]
    #[inline(never)]
    fn mark(&mut self, index: usize) {
        self.written.get_or_insert_default().insert(index);
    }

    /// The rows that may have changed since the last copy, in no order. Some may be past the end.
    pub(crate) fn written(&self) -> Vec<u32> {
        let marked = self.written.iter().flat_map(|it| &it.list).copied();
        let new = self.tracked as u32..self.value.row_count() as u32;
        marked.chain(new).collect()
    }

    pub(crate) fn share(&mut self) -> Shared<T> {
        let len = self.value.row_count();
        let clone = |rows: &[u32]| rows.iter().map(|&it| self.value.row(it as usize)).collect();
        let next = (self.copy.upgrade()).and_then(|last| last.next(len, self.written(), clone));
        let copy = next.unwrap_or_else(|| Patched::new(len, self.value.clone()));
        self.settle(&copy);
        copy
    }

    fn settle(&mut self, copy: &Shared<T>) {
        (self.copy, self.tracked) = (Arc::downgrade(copy), copy.len());
        self.written.iter_mut().for_each(|it| it.clear());
    }

    /// The rows of `copy` that may differ, unless all may.
    fn rows_to(&self, copy: &Shared<T>) -> Option<Vec<u32>> {
        let last = self.copy.upgrade()?;
        last.rows_to(copy, self.value.row_count(), self.written())
    }

    /// The rows that differ from those of `copy`, or that only one of the two has.
    pub(crate) fn differences(&self, copy: &Shared<T>) -> Vec<usize>
    where
        T::Row: PartialEq,
    {
        let (len, rows) = (self.value.row_count(), self.rows_to(copy));
        let rows = copy.rows(rows.unwrap_or_else(|| (0..copy.len() as u32).collect()));
        let differing = rows.filter(|(index, row)| *index >= len || self.value.row(*index) != *row);
        differing.map(|it| it.0).chain(copy.len()..len).collect()
    }

    pub(crate) fn restore(&mut self, copy: &Shared<T>) {
        let rows = self.rows_to(copy).unwrap_or_else(|| {
            self.for_new_rows().clone_from(copy.base());
            copy.patched_rows()
        });
        if self.value.row_count() > copy.len() {
            self.for_new_rows().truncate(copy.len());
        }
        for (index, row) in copy.rows(rows) {
            self.for_new_rows().set_row(index, row);
        }
        self.settle(copy);
    }

    /// Whether it may have changed since this observer last asked. Their numbers start at 1.
    #[cfg(feature = "net")]
    pub(crate) fn has_changed_for(&mut self, observer: u32) -> bool {
        std::mem::replace(&mut self.observer, observer) != observer
    }
}

impl<T: Rows> Deref for Shareable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Rows> DerefMut for Shareable<T> {
    fn deref_mut(&mut self) -> &mut T {
        (self.copy, self.tracked) = (Weak::new(), 0);
        self.for_new_rows()
    }
}

impl<T: Clone> Rows for Vec<T> {
    type Row = T;

    fn row_count(&self) -> usize {
        self.len()
    }

    fn row(&self, index: usize) -> T {
        self[index].clone()
    }

    fn set_row(&mut self, index: usize, row: T) {
        match self.get_mut(index) {
            Some(old) => *old = row,
            None => self.push(row),
        }
    }

    fn truncate(&mut self, len: usize) {
        Vec::truncate(self, len);
    }
}

/// These hide the `Vec`'s own, which would count as a change of all.
impl<T: Clone> Shareable<Vec<T>> {
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.for_row(index).get_mut(index)
    }

    #[inline(always)]
    pub(crate) fn at(&mut self, index: usize) -> &mut T {
        &mut self.for_row(index)[index]
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, row: T) {
        self.for_new_rows().push(row);
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, rows: impl IntoIterator<Item = T>) {
        self.for_new_rows().extend(rows);
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<T> {
        let last = self.value.pop()?;
        self.tracked = self.tracked.min(self.for_new_rows().len());
        Some(last)
    }
}
