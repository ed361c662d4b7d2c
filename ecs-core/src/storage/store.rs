use std::any::Any;

use super::{AnyComponent, Columns, Mut, Ref};
use crate::entity::Location;
use crate::panic::PendingPanic;

/// A component's value, of a type that is known only at run time.
pub(crate) type BoxedValue = Box<dyn Any + Send + Sync>;

/// What can be done to a component's columns without knowing its type.
pub trait AnyStore: Any + Send + Sync {
    /// Makes sure that there is a column for each of the first `tables` tables.
    fn grow(&mut self, tables: usize);

    /// Frees every column. They must be empty.
    fn drop_columns(&mut self);

    /// The length of a table's column.
    fn rows_in(&self, table: usize) -> usize;

    /// Moves a value to the end of another table's column.
    fn move_row(&mut self, from: Location, to: usize);

    /// Moves a value out of its column.
    fn take_row(&mut self, location: Location) -> BoxedValue;

    /// Drops a value. If its destructor panics, and `panic` is empty, the panic goes there.
    fn drop_row(&mut self, location: Location, panic: &mut PendingPanic);
}

/// The values of one component type. Every way to change them is a method here.
pub struct Store<C: AnyComponent> {
    columns: C::Columns,
}

impl<C: AnyComponent> Store<C> {
    pub(super) fn boxed() -> Box<dyn AnyStore> {
        let columns = C::Columns::new();
        Box::new(Self { columns })
    }

    #[inline]
    pub(crate) fn columns(&self) -> &C::Columns {
        &self.columns
    }

    #[inline]
    pub(crate) fn get(&self, location: Location) -> Option<Ref<'_, C>> {
        self.columns.get(location.table(), location.row())
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, location: Location) -> Option<Mut<'_, C>> {
        self.columns.get_mut(location.table(), location.row())
    }

    #[inline]
    pub(crate) fn columns_mut(&mut self) -> &mut C::Columns {
        &mut self.columns
    }

    pub(crate) fn reserve(&mut self, table: usize, more: usize) {
        self.columns.reserve(table, more);
    }

    #[inline]
    pub(crate) fn push(&mut self, table: usize, value: C) {
        self.columns.push(table, value);
    }

    #[inline]
    pub(crate) fn swap_remove(&mut self, location: Location) -> C {
        self.columns.swap_remove(location.table(), location.row())
    }

    /// Undoes `swap_remove`.
    #[inline]
    pub(crate) fn put_back(&mut self, location: Location, value: C) {
        self.push(location.table(), value);
        (self.columns).swap_with_last(location.table(), location.row());
    }
}

impl dyn AnyStore {
    #[inline]
    pub(crate) fn typed<C: AnyComponent>(&self) -> Option<&Store<C>> {
        (self as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn typed_mut<C: AnyComponent>(&mut self) -> Option<&mut Store<C>> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl<C: AnyComponent> AnyStore for Store<C> {
    fn grow(&mut self, tables: usize) {
        self.columns.grow(tables);
    }

    fn drop_columns(&mut self) {
        self.columns = C::Columns::new();
    }

    fn rows_in(&self, table: usize) -> usize {
        self.columns.rows_in(table)
    }

    fn move_row(&mut self, from: Location, to: usize) {
        let value = self.swap_remove(from);
        self.push(to, value);
    }

    fn take_row(&mut self, location: Location) -> BoxedValue {
        Box::new(self.swap_remove(location))
    }

    fn drop_row(&mut self, location: Location, panic: &mut PendingPanic) {
        panic.dispose(self.swap_remove(location));
    }
}
