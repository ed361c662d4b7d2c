//! Values of one component type that are on their way into a world, oldest first.

use std::any::Any;

use super::{AnyComponent, ComponentType, Storage};
use crate::entity::{EntityMapper, Location};

/// Where a clone goes.
pub(crate) enum Destination<'a> {
    /// A buffer of the same type.
    Buffer(&'a mut dyn AnyBuffer),
    /// The end of a table's column.
    Table(&'a mut Storage, u32),
}

/// A [`Buffer`] of any component type. The two methods that clone do nothing unless the type can be.
pub(crate) trait AnyBuffer: Any + Send + Sync {
    fn component(&self) -> ComponentType;

    /// Moves the next `count` to the end of a table's column.
    fn store_next(&mut self, storage: &mut Storage, table: usize, count: usize);

    fn clone_to(&self, nth: usize, destination: Destination, mapper: Option<&mut EntityMapper>);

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
        store.reserve(table, count);
        for _ in 0..count {
            store.push(table, self.take());
        }
    }

    // Only a constant condition keeps the compiler from building what a type does not need.

    fn clone_to(&self, nth: usize, destination: Destination, mapper: Option<&mut EntityMapper>) {
        if const { C::CLONE.is_some() }
            && let Some(clone) = const { C::CLONE }
        {
            let mut value = clone(self.get(nth));
            if let Some((map, mapper)) = const { C::MAP_ENTITIES }.zip(mapper) {
                map(&mut value, mapper);
            }
            match destination {
                Destination::Table(storage, table) => {
                    storage.stored::<C>().push(table as usize, value)
                }
                Destination::Buffer(other) => {
                    let other = (other as &mut dyn Any).downcast_mut::<Self>();
                    other.expect("both buffers are of one type").push(value);
                }
            }
        }
    }

    fn push_clone(&mut self, storage: &mut Storage, location: Location) {
        if const { C::CLONE.is_some() }
            && let Some(clone) = const { C::CLONE }
        {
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
