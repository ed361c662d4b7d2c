//! The typed half of snapshots: moving clones out of a store and into it.

use std::any::Any;

use super::columns::Columns as _;
use super::component::{clone, clone_all};
use super::{AnyComponent, BoxedValue, Store};
use crate::entity::EntityMapper;
use crate::entity::Location;
use crate::panic::PendingPanic;
use crate::shareable::Patched;

/// The values of one type in one table, at one moment.
pub type ColumnCopy = Patched<BoxedValue, BoxedValue>;

/// A store whose type can be cloned. Values travel as a boxed `Vec<C>`. Where `rows` is absent, it
/// means all of them; else it is sorted. The caller marks the log.
pub trait CloneableStore {
    /// Clones one value, and boxes it alone.
    fn clone_value(&mut self, location: Location) -> BoxedValue;

    /// Clones rows of a table's column.
    fn clone_rows(&mut self, table: usize, rows: Option<&[u32]>) -> BoxedValue;

    /// Clones rows of a copy.
    fn clone_copied(&self, copy: &ColumnCopy, rows: Option<&[u32]>) -> BoxedValue;

    /// Overwrites rows of a column, or adds them at its end.
    fn write_rows(
        &mut self,
        table: usize,
        rows: Option<&[u32]>,
        values: BoxedValue,
        panic: &mut PendingPanic,
    );

    /// Exchanges the skipped fields of a stored value and of the nth of `values`.
    fn swap_skipped(
        &mut self,
        location: Location,
        values: &mut BoxedValue,
        nth: usize,
        mapper: &mut EntityMapper,
    );
}

const OWN_TYPE: &str = "a store is given values of its own type";

fn typed<C: 'static>(values: &(dyn Any + Send + Sync)) -> &[C] {
    values.downcast_ref::<Vec<C>>().expect(OWN_TYPE)
}

impl<C: AnyComponent> CloneableStore for Store<C> {
    fn clone_value(&mut self, location: Location) -> BoxedValue {
        Box::new(self.with_value(location, clone))
    }

    fn clone_rows(&mut self, table: usize, rows: Option<&[u32]>) -> BoxedValue {
        let Some(rows) = rows else {
            return Box::new(self.columns.clone_column(table, clone, clone_all));
        };
        let mut values = Vec::with_capacity(rows.len());
        for &row in rows {
            values.push(self.columns.with_value(table, row as usize, clone));
        }
        Box::new(values)
    }

    fn clone_copied(&self, copy: &ColumnCopy, rows: Option<&[u32]>) -> BoxedValue {
        let base = typed::<C>(&**copy.base());
        if rows.is_none() && !copy.is_patched() {
            return Box::new(clone_all(&base[..copy.len()]));
        }
        let len = rows.map_or(copy.len(), <[u32]>::len);
        let (mut values, mut reader) = (Vec::with_capacity(len), copy.reader());
        for nth in 0..len {
            let row = rows.map_or(nth as u32, |rows| rows[nth]);
            values.push(clone(match reader.find(row) {
                Some((patch, nth)) => &typed::<C>(&**patch)[nth],
                None => &base[row as usize],
            }));
        }
        Box::new(values)
    }

    fn write_rows(
        &mut self,
        table: usize,
        rows: Option<&[u32]>,
        values: BoxedValue,
        panic: &mut PendingPanic,
    ) {
        let values = *values.downcast::<Vec<C>>().expect(OWN_TYPE);
        let Some(rows) = rows else {
            let mut old = self.columns.replace_column(table, values);
            while std::mem::needs_drop::<C>()
                && let Some(value) = old.pop()
            {
                panic.dispose(value);
            }
            return;
        };
        for (&row, value) in rows.iter().zip(values) {
            if (row as usize) < self.columns.rows_in(table) {
                panic.dispose(self.columns.swap_remove(table, row as usize));
            }
            self.columns.push(table, value);
            self.columns.swap_with_last(table, row as usize);
        }
    }

    fn swap_skipped(
        &mut self,
        location: Location,
        values: &mut BoxedValue,
        nth: usize,
        mapper: &mut EntityMapper,
    ) {
        if const { C::SWAP_SKIPPED.is_some() }
            && let Some(swap) = C::SWAP_SKIPPED
        {
            let values = values.downcast_mut::<Vec<C>>().expect(OWN_TYPE);
            let mut stored = self.swap_remove(location);
            swap(&mut stored, &mut values[nth]);
            self.put_back(location, stored);
            if let Some(map) = const { C::MAP_ENTITIES }.filter(|_| !mapper.is_identity) {
                map(&mut values[nth], mapper);
            }
        }
    }
}
