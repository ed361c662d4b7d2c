use std::any::Any;

use super::Columns;
use crate::AnyComponent;
use crate::caught::Caught;
use crate::entity::Location;

/// What can be done to a component's columns without knowing its type.
pub trait Store: Any + Send + Sync {
    /// Makes sure that there is a column for each of the first `tables` tables.
    fn grow(&mut self, tables: usize);

    /// Moves a value to the end of another table's column.
    fn move_row(&mut self, from: Location, to: usize);

    /// Drops a value. If its destructor panics, and `panic` is empty, the panic goes there.
    fn drop_row(&mut self, location: Location, panic: &mut Caught);
}

struct Typed<C: AnyComponent>(C::Columns);

pub(crate) fn new_store<C: AnyComponent>() -> Box<dyn Store> {
    Box::new(Typed::<C>(C::Columns::new()))
}

impl dyn Store {
    #[inline]
    pub(crate) fn columns<C: AnyComponent>(&self) -> Option<&C::Columns> {
        Some(&(self as &dyn Any).downcast_ref::<Typed<C>>()?.0)
    }

    #[inline]
    pub(crate) fn columns_mut<C: AnyComponent>(&mut self) -> Option<&mut C::Columns> {
        Some(&mut (self as &mut dyn Any).downcast_mut::<Typed<C>>()?.0)
    }
}

impl<C: AnyComponent> Store for Typed<C> {
    fn grow(&mut self, tables: usize) {
        self.0.grow(tables);
    }

    fn move_row(&mut self, from: Location, to: usize) {
        let value = self.0.swap_remove(from.table(), from.row());
        self.0.push(to, value);
    }

    fn drop_row(&mut self, location: Location, panic: &mut Caught) {
        let value = self.0.swap_remove(location.table(), location.row());
        if const { std::mem::needs_drop::<C>() } {
            panic.keep_first(Caught::of(|| drop(value)));
        }
    }
}
