//! The terms that borrow no value.

use std::marker::PhantomData;
use std::ops::Range;

use super::sealed::Sealed;
use super::sparse::{is_in_set, set_of, tables_with};
use super::{Accesses, FilterTerm, Or, Query, ReadOnlyQuery, Sets, StoreSource, ValueLookup};
use crate::entity::{Entity, Location};
use crate::storage::{AnyComponent, Tables};

/// A query term that keeps the entities that have `T`, without borrowing it. Its item is `()`.
pub struct With<T>(pub(super) PhantomData<fn() -> T>);

/// A query term that keeps the entities that lack `T`. Its item is `()`.
pub struct Without<T>(pub(super) PhantomData<fn() -> T>);

macro_rules! valueless_term {
    ([$($params:tt)*] $term:ty { $($matching:tt)* }) => {
        impl<$($params)*> Sealed for $term {}

        impl<$($params)*> Query for $term {
            type Item<'w> = ();
            type Chunk<'w> = ();
            type Cursor<'w> = ();
            type Rows<'w> = Range<usize>;

            fn accesses(_: &mut Accesses) {}

            $($matching)*

            #[inline]
            fn cursor<'w>(_: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {}

            #[inline]
            fn chunk<'w>(_: &mut Self::Cursor<'w>, _: usize, _: &Tables, _: &'w [Entity]) -> Self::Chunk<'w> {}

            #[inline]
            fn one<'w>(_: &mut Self::Cursor<'w>, _: &Tables, _: &'w Entity, _: Location) -> Self::Chunk<'w> {}

            #[inline]
            fn split_off<'w>(_: &mut Self::Chunk<'w>, _: usize) -> Self::Chunk<'w> {}

            #[inline]
            fn rows<'w>(_: Self::Chunk<'w>, len: usize) -> Self::Rows<'w> {
                0..len
            }

            #[inline]
            fn item<'w>(_: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w> {}
        }

        impl<$($params)*> ReadOnlyQuery for $term {
            fn read<'w>(_: &'w impl ValueLookup, _: Entity) -> Option<Self::Item<'w>> {
                Some(())
            }
        }
    };
}

valueless_term!([T: AnyComponent] With<T> {
    const SPARSE: bool = T::SPARSE;

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        tables_with::<T>(tables, block)
    }

    #[inline]
    fn keeps(tables: &Tables, _: usize, entity: Entity) -> bool {
        !T::SPARSE || is_in_set::<T>(tables, entity)
    }

    #[inline]
    fn sets(tables: &Tables, _: usize) -> Option<Sets> {
        set_of::<T>(tables)
    }
});

valueless_term!([T: AnyComponent] Without<T> {
    const SPARSE: bool = T::SPARSE;

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        if T::SPARSE { u64::MAX } else { !tables_with::<T>(tables, block) }
    }

    #[inline]
    fn keeps(tables: &Tables, _: usize, entity: Entity) -> bool {
        !T::SPARSE || !is_in_set::<T>(tables, entity)
    }
});

valueless_term!([T: FilterTerm] Or<T> {
    const SPARSE: bool = T::SPARSE;

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        T::any_tables(tables, block)
    }

    #[inline]
    fn keeps(tables: &Tables, id: usize, entity: Entity) -> bool {
        !T::SPARSE || T::any_matches(tables, id, entity)
    }

    fn sets(tables: &Tables, id: usize) -> Option<Sets> {
        T::any_sets(tables, id)
    }
});

valueless_term!([] () {
    #[inline]
    fn tables(_: &Tables, _: usize) -> u64 {
        u64::MAX
    }
});
