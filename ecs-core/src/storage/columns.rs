use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::slice::{Iter, IterMut};

use super::{Field, FieldMut, RowLookup};

/// Clones a column. For a `Copy` type it is one copy of memory, which a loop over `clone` is not.
pub type CloneAll<T> = fn(&[T]) -> Vec<T>;

/// The values of the component `C`, with a column for each table.
///
/// A table that lacks `C` has an empty column, so `get` needs no other test.
#[allow(missing_docs)]
pub trait Columns<C>: Send + Sync + 'static {
    type Ref<'a>;
    type Mut<'a>;
    type Slice<'a>: Send;
    type SliceMut<'a>: Send;
    type Rows<'a>: Iterator<Item = Self::Ref<'a>>;
    type RowsMut<'a>: Iterator<Item = Self::Mut<'a>>;
    /// Borrows columns mutably, each at most once and in rising order, so that all can be out at once.
    type Cursor<'a>;
    type Fields<'a>;
    type FieldsMut<'a>;

    fn new() -> Self;
    fn grow(&mut self, tables: usize);
    fn reserve(&mut self, table: usize, more: usize);
    fn rows_in(&self, table: usize) -> usize;
    fn push(&mut self, table: usize, value: C);
    fn swap_remove(&mut self, table: usize, row: usize) -> C;
    fn swap_with_last(&mut self, table: usize, row: usize);
    fn swap_column(&mut self, other: &mut Self, table: usize);
    fn borrow(value: &C) -> Self::Ref<'_>;
    fn get(&self, table: usize, row: usize) -> Option<Self::Ref<'_>>;
    fn get_mut(&mut self, table: usize, row: usize) -> Option<Self::Mut<'_>>;
    /// `len` is the table's length. Cutting each slice to it tells the optimiser that all agree.
    fn slice(&self, table: usize, len: usize) -> Self::Slice<'_>;
    fn cursor(&mut self) -> Self::Cursor<'_>;
    fn slice_mut<'a>(cursor: &mut Self::Cursor<'a>, table: usize, len: usize)
    -> Self::SliceMut<'a>;
    fn rows<'a>(slice: Self::Slice<'a>) -> Self::Rows<'a>;
    fn rows_mut<'a>(slice: Self::SliceMut<'a>) -> Self::RowsMut<'a>;
    /// Takes the first `len` rows off the slice.
    fn split_off<'a>(slice: &mut Self::Slice<'a>, len: usize) -> Self::Slice<'a>;
    fn split_off_mut<'a>(slice: &mut Self::SliceMut<'a>, len: usize) -> Self::SliceMut<'a>;
    fn fields<'a>(columns: Option<&'a Self>, lookup: RowLookup<'a>) -> Self::Fields<'a>;
    fn fields_mut<'a>(&'a mut self, lookup: RowLookup<'a>) -> Self::FieldsMut<'a>;

    /// Moves a value to another table if that takes no call, and returns whether it has.
    #[inline]
    fn try_move(&mut self, _from: usize, _row: usize, _to: usize) -> bool {
        false
    }

    /// Looks at a whole value. It is taken out for that, and put back even after a panic.
    fn with_value<R>(&mut self, table: usize, row: usize, read: impl FnOnce(&C) -> R) -> R {
        let value = self.swap_remove(table, row);
        let result = catch_unwind(AssertUnwindSafe(|| read(&value)));
        self.push(table, value);
        self.swap_with_last(table, row);
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Clones a table's values, with whichever of the two functions fits how they are stored.
    fn clone_column(&mut self, table: usize, clone: impl Fn(&C) -> C, _all: CloneAll<C>) -> Vec<C> {
        (0..self.rows_in(table))
            .map(|row| self.with_value(table, row, &clone))
            .collect()
    }

    /// Gives a table other values, and returns its old ones, in no order.
    fn replace_column(&mut self, table: usize, values: Vec<C>) -> Vec<C> {
        let old = (0..self.rows_in(table))
            .rev()
            .map(|row| self.swap_remove(table, row))
            .collect();
        self.reserve(table, values.len());
        values.into_iter().for_each(|value| self.push(table, value));
        old
    }
}

/// The columns of a whole component, or of one field.
pub struct VecColumns<T>(pub(super) Vec<Vec<T>>);

/// The columns of a [`VecColumns`] that have not been borrowed yet.
pub struct ColumnCursor<'a, T> {
    rest: IterMut<'a, Vec<T>>,
    next_table: usize,
}

impl<'a, T> ColumnCursor<'a, T> {
    /// Borrows the column of `table`, and gives up all before it.
    #[inline]
    pub fn advance(&mut self, table: usize, len: usize) -> &'a mut [T] {
        let column = self.rest.nth(table - self.next_table);
        self.next_table = table + 1;
        &mut column.expect("a table's types have columns")[..len]
    }
}

/// Doubles a column, with some bytes to spare once it is large.
///
/// Whole pages would put neighbouring columns at nearly the same offset in a page. A processor then
/// mistakes loads from one for recent stores to the other, which slows a walk by a tenth.
#[cold]
fn grow_staggered<T>(column: &mut Vec<T>) {
    const PAGE: usize = 4096;
    const STAGGER: usize = 640;
    let doubled = (column.len() + 1).next_power_of_two().max(4);
    let is_large = size_of_val(column.as_slice()) >= PAGE / 2;
    let spare = if is_large {
        STAGGER / size_of::<T>()
    } else {
        0
    };
    column.reserve_exact(doubled + spare - column.len());
}

impl<T: Send + Sync + 'static> Columns<T> for VecColumns<T> {
    type Ref<'a> = &'a T;
    type Mut<'a> = &'a mut T;
    type Slice<'a> = &'a [T];
    type SliceMut<'a> = &'a mut [T];
    type Rows<'a> = Iter<'a, T>;
    type RowsMut<'a> = IterMut<'a, T>;
    type Cursor<'a> = ColumnCursor<'a, T>;
    type Fields<'a> = Field<'a, T>;
    type FieldsMut<'a> = FieldMut<'a, T>;

    fn new() -> Self {
        Self(Vec::new())
    }

    fn grow(&mut self, tables: usize) {
        while self.0.len() < tables {
            self.0.push(Vec::new());
        }
    }

    fn reserve(&mut self, table: usize, more: usize) {
        // A size hint may be wrong, and too large a one is no reason to fail.
        _ = self.0[table].try_reserve(more);
    }

    #[inline]
    fn rows_in(&self, table: usize) -> usize {
        self.0[table].len()
    }

    #[inline]
    fn push(&mut self, table: usize, value: T) {
        let column = &mut self.0[table];
        if column.len() == column.capacity() {
            grow_staggered(column);
        }
        column.push(value);
    }

    #[inline]
    fn swap_remove(&mut self, table: usize, row: usize) -> T {
        self.0[table].swap_remove(row)
    }

    #[inline]
    fn try_move(&mut self, from: usize, row: usize, to: usize) -> bool {
        // As two parameters, the columns are known not to overlap, so `push` needs no second test.
        #[inline]
        fn try_move<T>(from: &mut Vec<T>, row: usize, to: &mut Vec<T>) -> bool {
            let is_possible = row < from.len() && to.len() < to.capacity();
            if is_possible {
                to.push(from.swap_remove(row));
            }
            is_possible
        }
        (self.0.get_disjoint_mut([from, to])).is_ok_and(|[from, to]| try_move(from, row, to))
    }

    #[inline]
    fn swap_with_last(&mut self, table: usize, row: usize) {
        let column = &mut self.0[table];
        let last = column.len() - 1;
        if row != last {
            column.swap(row, last);
        }
    }

    #[inline]
    fn swap_column(&mut self, other: &mut Self, table: usize) {
        std::mem::swap(&mut self.0[table], &mut other.0[table]);
    }

    #[inline]
    fn with_value<R>(&mut self, table: usize, row: usize, read: impl FnOnce(&T) -> R) -> R {
        read(&self.0[table][row])
    }

    fn clone_column(&mut self, table: usize, _: impl Fn(&T) -> T, all: CloneAll<T>) -> Vec<T> {
        all(&self.0[table])
    }

    fn replace_column(&mut self, table: usize, values: Vec<T>) -> Vec<T> {
        std::mem::replace(&mut self.0[table], values)
    }

    #[inline]
    fn borrow(value: &T) -> &T {
        value
    }

    #[inline]
    fn get(&self, table: usize, row: usize) -> Option<&T> {
        self.0.get(table)?.get(row)
    }

    #[inline]
    fn get_mut(&mut self, table: usize, row: usize) -> Option<&mut T> {
        self.0.get_mut(table)?.get_mut(row)
    }

    #[inline]
    fn slice(&self, table: usize, len: usize) -> &[T] {
        &self.0[table][..len]
    }

    #[inline]
    fn cursor(&mut self) -> ColumnCursor<'_, T> {
        ColumnCursor {
            rest: self.0.iter_mut(),
            next_table: 0,
        }
    }

    #[inline]
    fn slice_mut<'a>(
        cursor: &mut Self::Cursor<'a>,
        table: usize,
        len: usize,
    ) -> Self::SliceMut<'a> {
        cursor.advance(table, len)
    }

    #[inline]
    fn rows<'a>(slice: Self::Slice<'a>) -> Self::Rows<'a> {
        slice.iter()
    }

    #[inline]
    fn rows_mut<'a>(slice: Self::SliceMut<'a>) -> Self::RowsMut<'a> {
        slice.iter_mut()
    }

    #[inline]
    fn split_off<'a>(slice: &mut Self::Slice<'a>, len: usize) -> Self::Slice<'a> {
        let (head, tail) = slice.split_at(len);
        *slice = tail;
        head
    }

    #[inline]
    fn split_off_mut<'a>(slice: &mut Self::SliceMut<'a>, len: usize) -> Self::SliceMut<'a> {
        let (head, tail) = std::mem::take(slice).split_at_mut(len);
        *slice = tail;
        head
    }

    #[inline]
    fn fields<'a>(columns: Option<&'a Self>, lookup: RowLookup<'a>) -> Self::Fields<'a> {
        lookup.field(columns)
    }

    #[inline]
    fn fields_mut<'a>(&'a mut self, lookup: RowLookup<'a>) -> Self::FieldsMut<'a> {
        lookup.field_mut(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_doubles_and_never_fills_whole_pages() {
        let mut columns = VecColumns::<[f32; 3]>::new();
        columns.grow(1);
        let mut capacities = Vec::new();
        for _ in 0..100_000 {
            columns.push(0, [0.0; 3]);
            capacities.push(columns.0[0].capacity());
        }
        capacities.dedup();
        assert_eq!(capacities.len(), 16);
        assert!(capacities.iter().all(|capacity| capacity * 12 % 4096 != 0));
    }
}
