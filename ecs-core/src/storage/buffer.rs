//! Values of one component type that are on their way into a world, oldest first.

use std::any::Any;

use super::{AnyComponent, Storage};

/// A [`Buffer`] of any type.
pub(crate) trait AnyBuffer: Any + Send + Sync {
    /// Moves the next `count` to the end of a table's column.
    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize);
}

/// Not a `VecDeque`: the columns need `Vec`'s code for `C` anyway, and a second collection would
/// add a tenth to what each component costs to compile.
pub(crate) struct Buffer<C> {
    values: Vec<C>,
    /// Values are added oldest first, and turned round once to be taken from the end.
    is_reversed: bool,
}

impl<C> Buffer<C> {
    pub(crate) fn new(values: Vec<C>) -> Self {
        Self {
            values,
            is_reversed: false,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, value: C) {
        if self.is_reversed {
            self.reverse();
        }
        self.values.push(value);
    }

    /// The oldest value.
    pub(crate) fn peek(&self) -> &C {
        &self.values[self.oldest()]
    }

    pub(crate) fn peek_mut(&mut self) -> &mut C {
        let oldest = self.oldest();
        &mut self.values[oldest]
    }

    fn oldest(&self) -> usize {
        usize::from(self.is_reversed) * (self.values.len() - 1)
    }

    #[inline]
    pub(crate) fn take(&mut self) -> C {
        if !self.is_reversed {
            self.reverse();
        }
        self.values.swap_remove(self.values.len() - 1)
    }

    #[cold]
    fn reverse(&mut self) {
        let len = self.values.len();
        for nth in 0..len / 2 {
            self.values.swap(nth, len - 1 - nth);
        }
        self.is_reversed = !self.is_reversed;
    }
}

impl<C: AnyComponent> AnyBuffer for Buffer<C> {
    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize) {
        let store = storage.stored::<C>();
        store.reserve(table, count);
        for _ in 0..count {
            store.push(table, self.take());
        }
    }
}
