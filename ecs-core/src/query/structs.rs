//! What `#[derive(Query)]` expands to: a struct that hands all its work to the tuple of its fields.

use std::marker::PhantomData;

use super::{Or, Query, With, Without};

/// The part of a derived query that depends on its fields.
#[allow(missing_docs)]
pub trait QueryStruct {
    type Terms: Query;
    type Assembled<'w>;

    fn assemble<'w>(item: <Self::Terms as Query>::Item<'w>) -> Self::Assembled<'w>;
}

/// Makes a field from its term's item, which for a filter is `()`.
#[diagnostic::on_unimplemented(
    message = "a query cannot give a field of type `{Self}`",
    note = "for a `columns` component, write `Ref<'a, T>` or `Mut<'a, T>`"
)]
pub trait FromItem<Item> {
    /// The field.
    fn from_item(item: Item) -> Self;
}

impl<T> FromItem<T> for T {
    #[inline]
    fn from_item(item: T) -> T {
        item
    }
}

macro_rules! filter_field {
    ($($filter:ident)+) => {$(
        impl<T> FromItem<()> for $filter<T> {
            #[inline]
            fn from_item((): ()) -> Self {
                Self(PhantomData)
            }
        }
    )+};
}

filter_field!(With Without Or);

/// Implements `Query` for a [`QueryStruct`]. A blanket impl would overlap that of `&T`.
#[doc(hidden)]
#[macro_export]
macro_rules! __query_struct {
    ([$($params:tt)*] $own:ty [$($bounds:tt)*]) => {
        $crate::__query_struct! {
            @with <$own as $crate::__private::QueryStruct>::Terms, [$($params)*] $own [$($bounds)*]
        }
    };
    (@with $terms:ty, [$($params:tt)*] $own:ty [$($bounds:tt)*]) => {
        impl $($params)* $crate::__private::SealedQuery for $own where $($bounds)* {}

        impl $($params)* $crate::Query for $own where $($bounds)* {
            type Item<'__w> = <Self as $crate::__private::QueryStruct>::Assembled<'__w>;
            type Chunk<'__w> = <$terms as $crate::Query>::Chunk<'__w>;
            type Cursor<'__w> = <$terms as $crate::Query>::Cursor<'__w>;
            type Rows<'__w> = <$terms as $crate::Query>::Rows<'__w>;

            const SPARSE: bool = <$terms as $crate::Query>::SPARSE;

            fn accesses(__list: &mut $crate::__private::Accesses) {
                <$terms as $crate::Query>::accesses(__list);
            }

            #[inline]
            fn tables(__tables: &$crate::__private::Tables, __block: usize) -> u64 {
                <$terms as $crate::Query>::tables(__tables, __block)
            }

            #[inline]
            fn keeps(__tables: &$crate::__private::Tables, __id: usize, __entity: $crate::Entity) -> bool {
                <$terms as $crate::Query>::keeps(__tables, __id, __entity)
            }

            fn sets(
                __tables: &$crate::__private::Tables,
                __id: usize,
            ) -> ::core::option::Option<$crate::__private::Sets> {
                <$terms as $crate::Query>::sets(__tables, __id)
            }

            #[inline]
            fn one<'__w>(
                __cursor: &mut Self::Cursor<'__w>,
                __tables: &$crate::__private::Tables,
                __entity: &'__w $crate::Entity,
                __location: $crate::__private::Location,
            ) -> Self::Chunk<'__w> {
                <$terms as $crate::Query>::one(__cursor, __tables, __entity, __location)
            }

            #[inline]
            fn cursor<'__w>(__source: &mut impl $crate::__private::StoreSource<'__w>) -> Self::Cursor<'__w> {
                <$terms as $crate::Query>::cursor(__source)
            }

            #[inline(always)]
            fn chunk<'__w>(
                __cursor: &mut Self::Cursor<'__w>,
                __id: usize,
                __tables: &$crate::__private::Tables,
                __entities: &'__w [$crate::Entity],
            ) -> Self::Chunk<'__w> {
                <$terms as $crate::Query>::chunk(__cursor, __id, __tables, __entities)
            }

            #[inline]
            fn split_off<'__w>(__chunk: &mut Self::Chunk<'__w>, __len: usize) -> Self::Chunk<'__w> {
                <$terms as $crate::Query>::split_off(__chunk, __len)
            }

            #[inline(always)]
            fn rows<'__w>(__chunk: Self::Chunk<'__w>, __len: usize) -> Self::Rows<'__w> {
                <$terms as $crate::Query>::rows(__chunk, __len)
            }

            #[inline(always)]
            fn item<'__w>(
                __row: <Self::Rows<'__w> as ::core::iter::Iterator>::Item,
            ) -> Self::Item<'__w> {
                <Self as $crate::__private::QueryStruct>::assemble(<$terms as $crate::Query>::item(__row))
            }
        }

        // `for` keeps the bound from being checked here, where it may be false.
        impl $($params)* $crate::ReadOnlyQuery for $own
        where $($bounds)* for<'__a> $terms: $crate::ReadOnlyQuery
        {
            fn read<'__w>(
                __values: &'__w impl $crate::__private::ValueLookup,
                __entity: $crate::Entity,
            ) -> ::core::option::Option<Self::Item<'__w>> {
                <$terms as $crate::ReadOnlyQuery>::read(__values, __entity)
                    .map(<Self as $crate::__private::QueryStruct>::assemble)
            }
        }
    };
}

/// Implements `ViewQuery` for a struct, given its terms and its two [`QueryStruct`]s.
#[doc(hidden)]
#[macro_export]
macro_rules! __view_struct {
    ([$($params:tt)*] $own:ty [$($bounds:tt)*] $terms:ty, $query:ty, $read_only:ty) => {
        impl $($params)* $crate::__private::SealedView for $own $($bounds)* {}

        impl $($params)* $crate::ViewQuery for $own $($bounds)* {
            type Query = $query;
            type ReadOnly = $read_only;
            type Stores<'__w> = <$terms as $crate::ViewQuery>::Stores<'__w>;

            $crate::__view_methods! {
                condition => <$terms as $crate::ViewQuery>::condition(),
                stores(__source) => <$terms as $crate::ViewQuery>::stores(__source),
                reading(__stores) => <$terms as $crate::ViewQuery>::reading(__stores),
                writing(__stores) => <$terms as $crate::ViewQuery>::writing(__stores),
                get(__stores, __tables, __row) => {
                    <$terms as $crate::ViewQuery>::get(__stores, __tables, __row)
                        .map(<$read_only as $crate::__private::QueryStruct>::assemble)
                },
                get_mut(__stores, __tables, __row) => {
                    <$terms as $crate::ViewQuery>::get_mut(__stores, __tables, __row)
                        .map(<$query as $crate::__private::QueryStruct>::assemble)
                },
                get_disjoint_mut(__stores, __tables, __rows) => {
                    <$terms as $crate::ViewQuery>::get_disjoint_mut(__stores, __tables, __rows)
                        .map(|__item| __item.map(<$query as $crate::__private::QueryStruct>::assemble))
                },
            }
        }
    };
}
