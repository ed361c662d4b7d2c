//! Values of one component type that are on their way into a world, oldest first.

use std::any::Any;

use super::component::clone;
use super::{AnyComponent, Columns, ComponentType, Storage};
use crate::entity::{EntityMapper, Location};

/// A [`Buffer`] of any component type. The methods that clone do nothing unless the type can be.
pub(crate) trait AnyBuffer: Any + Send + Sync {
    fn component(&self) -> ComponentType;

    /// Moves the next `count` to the end of a table's column.
    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize);

    /// Pushes mapped clones of `count` values, from the `first` on, to a table's column.
    fn clone_to_table(
        &self,
        first: usize,
        count: usize,
        to: (&mut Storage, u32),
        mapper: &mut EntityMapper,
    );

    /// Adds a mapped clone of its first value to another buffer of its type.
    fn clone_to_buffer(&self, other: &mut dyn AnyBuffer, mapper: &mut EntityMapper);

    /// Adds a clone of a stored value.
    fn push_clone(&mut self, storage: &mut Storage, location: Location);

    fn map_entities(&mut self, mapper: &mut EntityMapper);
}

/// Not a `VecDeque`: the columns need `Vec`'s code for `C` anyway, and a second collection would
/// add a tenth to what each component costs to compile.
pub(crate) struct Buffer<C> {
    values: Vec<C>,
    /// Values are added oldest first, and turned round once to be taken from the end.
    is_reversed: bool,
}

impl<C> Buffer<C> {
    pub(crate) fn new() -> Self {
        Self {
            values: Vec::new(),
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

    pub(crate) fn reserve(&mut self, more: usize) {
        self.values.reserve(more);
    }

    /// The nth oldest value, of a buffer from which none has been taken.
    #[inline]
    pub(crate) fn get(&self, nth: usize) -> &C {
        &self.values[nth]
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
    fn component(&self) -> ComponentType {
        ComponentType::of::<C>()
    }

    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize) {
        let store = storage.stored::<C>();
        // A few values are better pushed, so that the column keeps its memory.
        if count >= 1024
            && count == self.values.len()
            && !self.is_reversed
            && store.columns().rows_in(table) == 0
        {
            return store.fill(table, std::mem::take(&mut self.values));
        }
        store.reserve(table, count);
        for _ in 0..count {
            store.push(table, self.take());
        }
    }

    // Only a constant condition keeps the compiler from building what a type does not need.

    fn clone_to_table(
        &self,
        first: usize,
        count: usize,
        (storage, table): (&mut Storage, u32),
        mapper: &mut EntityMapper,
    ) {
        if const { C::CLONE.is_some() } {
            let store = storage.stored::<C>();
            for value in &self.values[first..first + count] {
                store.push(table as usize, mapped_clone(value, mapper));
            }
        }
    }

    fn clone_to_buffer(&self, other: &mut dyn AnyBuffer, mapper: &mut EntityMapper) {
        if const { C::CLONE.is_some() } {
            let other = (other as &mut dyn Any).downcast_mut::<Self>();
            other
                .expect("both buffers are of one type")
                .push(mapped_clone(self.get(0), mapper));
        }
    }

    fn push_clone(&mut self, storage: &mut Storage, location: Location) {
        if const { C::CLONE.is_some() } {
            self.push(storage.stored::<C>().with_value(location, clone));
        }
    }

    fn map_entities(&mut self, mapper: &mut EntityMapper) {
        if const { C::MAP_ENTITIES.is_some() }
            && let Some(map) = const { C::MAP_ENTITIES }
        {
            self.values.iter_mut().for_each(|value| map(value, mapper));
        }
    }
}

#[inline]
fn mapped_clone<C: AnyComponent>(value: &C, mapper: &mut EntityMapper) -> C {
    let mut value = clone(value);
    if let Some(map) = const { C::MAP_ENTITIES }.filter(|_| !mapper.is_identity) {
        map(&mut value, mapper);
    }
    value
}
