use std::iter::{Zip, zip};

use super::sealed::Sealed;
use super::sparse::member_count;
use super::{Accesses, Query, ReadOnlyQuery, Sets, StoreSource, ValueLookup};
use crate::entity::{Entity, Location};
use crate::storage::Tables;

/// Nests a list to the right: `a, b, c` becomes `(a, (b, c))`, as a type, a value or a pattern.
macro_rules! nested {
    ($form:ident: $last:tt) => { nested!(@$form $last) };
    (rows: $first:tt $($rest:tt)+) => { Zip<nested!(@rows $first), nested!(rows: $($rest)+)> };
    (zipped: $first:tt $($rest:tt)+) => { zip($first, nested!(zipped: $($rest)+)) };
    (pattern: $first:tt $($rest:tt)+) => { ($first, nested!(pattern: $($rest)+)) };
    (@rows [$only:ty]) => { $only };
    (@$form:ident $only:tt) => { $only };
}

/// Calls a macro for tuples of one to twelve, with a type's name and a value's for each place.
macro_rules! for_tuples {
    ($apply:ident) => { for_tuples!($apply: A a B b C c D d E e F f G g H h I i J j K k L l); };
    ($apply:ident:) => {};
    ($apply:ident: $first:ident $value:ident $($rest:ident)*) => {
        $apply!($first $value $($rest)*);
        for_tuples!($apply: $($rest)*);
    };
}

pub(crate) use for_tuples;

macro_rules! tuple_query {
    ($($term:ident $value:ident)+) => {
        impl<$($term: Query),+> Sealed for ($($term,)+) {}

        impl<$($term: Query),+> Query for ($($term,)+) {
            type Item<'w> = ($($term::Item<'w>,)+);
            type Chunk<'w> = ($($term::Chunk<'w>,)+);
            type Cursor<'w> = ($($term::Cursor<'w>,)+);
            type Rows<'w> = nested!(rows: $([$term::Rows<'w>])+);

            const SPARSE: bool = $($term::SPARSE)||+;

            fn accesses(list: &mut Accesses) {
                $($term::accesses(list);)+
            }

            #[inline]
            fn tables(tables: &Tables, block: usize) -> u64 {
                $($term::tables(tables, block))&+
            }

            #[inline]
            fn keeps(tables: &Tables, id: usize, entity: Entity) -> bool {
                $($term::keeps(tables, id, entity))&&+
            }

            fn sets(tables: &Tables, id: usize) -> Option<Sets> {
                let choices = [$($term::sets(tables, id)),+].into_iter().flatten();
                choices.min_by_key(|sets| member_count(tables, sets))
            }

            #[inline]
            fn one<'w>(
                ($($value,)+): &mut Self::Cursor<'w>,
                tables: &Tables,
                entity: &'w Entity,
                location: Location,
            ) -> Self::Chunk<'w> {
                ($($term::one($value, tables, entity, location),)+)
            }

            #[inline]
            fn cursor<'w>(source: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {
                ($($term::cursor(source),)+)
            }

            #[inline(always)]
            fn chunk<'w>(
                ($($value,)+): &mut Self::Cursor<'w>,
                id: usize,
                tables: &Tables,
                entities: &'w [Entity],
            ) -> Self::Chunk<'w> {
                ($($term::chunk($value, id, tables, entities),)+)
            }

            #[inline]
            fn split_off<'w>(($($value,)+): &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
                ($($term::split_off($value, len),)+)
            }

            #[inline(always)]
            fn rows<'w>(($($value,)+): Self::Chunk<'w>, len: usize) -> Self::Rows<'w> {
                $(let $value = $term::rows($value, len);)+
                nested!(zipped: $($value)+)
            }

            #[inline(always)]
            fn item<'w>(row: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w> {
                let nested!(pattern: $($value)+) = row;
                ($($term::item($value),)+)
            }
        }

        impl<$($term: ReadOnlyQuery),+> ReadOnlyQuery for ($($term,)+) {
            fn read<'w>(values: &'w impl ValueLookup, entity: Entity) -> Option<Self::Item<'w>> {
                Some(($($term::read(values, entity)?,)+))
            }
        }
    };
}

for_tuples!(tuple_query);
