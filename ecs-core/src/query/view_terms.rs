//! What each term is to a [`View`](super::View), which keeps its stores between walks.

use std::array::from_fn;

use super::{
    Condition, FilterTerm, Or, Query, ReadOnlyQuery, Row, StoreSource, With, Without, WriteCursor,
    for_tuples,
};
use crate::entity::Entity;
use crate::storage::{AnyComponent, ComponentType, Store, Tables, index_of};

/// Keeps [`ViewQuery`] to this crate and its derive.
pub trait SealedView {}

/// What a [`View`](crate::View) asks for: any [`Query`], with references of any lifetime.
///
/// `Query` itself is `'static`, which a reference in a parameter's type is not.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query",
    note = "write `&T` or `&mut T` for a component `T`, or a tuple of such terms"
)]
#[allow(missing_docs)]
pub trait ViewQuery: SealedView {
    /// The same terms, with `'static` references.
    type Query: Query;

    /// The same terms, with `&T` for each `&mut T`.
    type ReadOnly: ReadOnlyQuery;

    #[doc(hidden)]
    type Stores<'w>;

    #[doc(hidden)]
    fn condition() -> Condition;

    /// Asks for the stores in the order of `Query::accesses`.
    #[doc(hidden)]
    fn stores<'w>(source: &mut impl StoreSource<'w>) -> Self::Stores<'w>;

    #[doc(hidden)]
    fn reading<'a>(stores: &'a Self::Stores<'_>) -> <Self::ReadOnly as Query>::Cursor<'a>;

    #[doc(hidden)]
    fn writing<'a>(stores: &'a mut Self::Stores<'_>) -> <Self::Query as Query>::Cursor<'a>;

    /// `None` if the row does not match.
    #[doc(hidden)]
    fn get<'a>(
        stores: &'a Self::Stores<'_>,
        tables: &Tables,
        row: Row,
    ) -> Option<<Self::ReadOnly as Query>::Item<'a>>;

    #[doc(hidden)]
    fn get_mut<'a>(
        stores: &'a mut Self::Stores<'_>,
        tables: &Tables,
        row: Row,
    ) -> Option<<Self::Query as Query>::Item<'a>>;

    /// An item for each row that is given. Those must match, and differ.
    #[doc(hidden)]
    fn get_disjoint_mut<'a, const N: usize>(
        stores: &'a mut Self::Stores<'_>,
        tables: &Tables,
        rows: [Option<Row>; N],
    ) -> [Option<<Self::Query as Query>::Item<'a>>; N];
}

/// Implements the methods of [`ViewQuery`], given their bodies.
#[doc(hidden)]
#[macro_export]
macro_rules! __view_methods {
    (
        condition => $condition:expr,
        stores($source:pat) => $stores:expr,
        reading($r:pat) => $reading:expr,
        writing($w:pat) => $writing:expr,
        get($g:pat, $g_tables:pat, $g_row:pat) => $get:expr,
        get_mut($m:pat, $m_tables:pat, $m_row:pat) => $get_mut:expr,
        get_disjoint_mut($d:pat, $d_tables:pat, $d_rows:pat) => $get_disjoint_mut:expr,
    ) => {
        fn condition() -> $crate::__private::Condition {
            $condition
        }

        #[inline]
        fn stores<'__w>(
            $source: &mut impl $crate::__private::StoreSource<'__w>,
        ) -> Self::Stores<'__w> {
            $stores
        }

        #[inline]
        fn reading<'__a>(
            $r: &'__a Self::Stores<'_>,
        ) -> <Self::ReadOnly as $crate::Query>::Cursor<'__a> {
            $reading
        }

        #[inline]
        fn writing<'__a>(
            $w: &'__a mut Self::Stores<'_>,
        ) -> <Self::Query as $crate::Query>::Cursor<'__a> {
            $writing
        }

        #[inline]
        fn get<'__a>(
            $g: &'__a Self::Stores<'_>,
            $g_tables: &$crate::__private::Tables,
            $g_row: $crate::__private::Row,
        ) -> ::core::option::Option<<Self::ReadOnly as $crate::Query>::Item<'__a>> {
            $get
        }

        #[inline]
        fn get_mut<'__a>(
            $m: &'__a mut Self::Stores<'_>,
            $m_tables: &$crate::__private::Tables,
            $m_row: $crate::__private::Row,
        ) -> ::core::option::Option<<Self::Query as $crate::Query>::Item<'__a>> {
            $get_mut
        }

        fn get_disjoint_mut<'__a, const __N: usize>(
            $d: &'__a mut Self::Stores<'_>,
            $d_tables: &$crate::__private::Tables,
            $d_rows: [::core::option::Option<$crate::__private::Row>; __N],
        ) -> [::core::option::Option<<Self::Query as $crate::Query>::Item<'__a>>; __N] {
            $get_disjoint_mut
        }
    };
}

impl<T: AnyComponent> SealedView for &T {}

impl<T: AnyComponent> ViewQuery for &T {
    type Query = &'static T;
    type ReadOnly = &'static T;
    type Stores<'w> = Option<&'w Store<T>>;

    __view_methods! {
        condition => With::<T>::condition(),
        stores(source) => source.shared(index_of::<T>())?.typed(),
        reading(store) => store.map(Store::columns),
        writing(store) => store.map(Store::columns),
        get(store, tables, row) => (*store)?.get(row.locate::<T>(tables)?),
        get_mut(store, tables, row) => (*store)?.get(row.locate::<T>(tables)?),
        get_disjoint_mut(store, tables, rows) => rows.map(|row| (*store)?.get(row?.locate::<T>(tables)?)),
    }
}

impl<T: AnyComponent> SealedView for &mut T {}

impl<T: AnyComponent> ViewQuery for &mut T {
    type Query = &'static mut T;
    type ReadOnly = &'static T;
    type Stores<'w> = Option<&'w mut Store<T>>;

    __view_methods! {
        condition => With::<T>::condition(),
        stores(source) => source.unique(index_of::<T>())?.typed_mut(),
        reading(store) => store.as_deref().map(Store::columns),
        writing(store) => Some(WriteCursor::new(store.as_deref_mut()?)),
        get(store, tables, row) => store.as_deref()?.get(row.locate::<T>(tables)?),
        get_mut(store, tables, row) => store.as_deref_mut()?.get_mut(row.locate::<T>(tables)?),
        get_disjoint_mut(store, tables, rows) => match store {
            Some(store) => store.get_disjoint_mut(rows.map(|row| row?.locate::<T>(tables))),
            None => from_fn(|_| None),
        },
    }
}

impl<Q: ViewQuery> SealedView for Option<Q> {}

impl<Q: ViewQuery> ViewQuery for Option<Q> {
    type Query = Option<Q::Query>;
    type ReadOnly = Option<Q::ReadOnly>;
    type Stores<'w> = Q::Stores<'w>;

    __view_methods! {
        condition => Condition::always(),
        stores(source) => Q::stores(source),
        reading(stores) => Q::reading(stores),
        writing(stores) => Q::writing(stores),
        get(stores, tables, row) => Some(Q::get(stores, tables, row)),
        get_mut(stores, tables, row) => Some(Q::get_mut(stores, tables, row)),
        get_disjoint_mut(stores, tables, rows) => {
            let matches = |row: &Row| row.matches::<Q::Query>(tables);
            Q::get_disjoint_mut(stores, tables, rows.map(|row| row.filter(matches))).map(Some)
        },
    }
}

macro_rules! storeless_term {
    ([$($params:tt)*] $term:ty, $condition:expr, |$tables:pat_param, $row:ident| $item:expr) => {
        impl<$($params)*> SealedView for $term {}

        impl<$($params)*> ViewQuery for $term {
            type Query = Self;
            type ReadOnly = Self;
            type Stores<'w> = ();

            __view_methods! {
                condition => $condition,
                stores(_) => {},
                reading(_) => {},
                writing(_) => {},
                get(_, $tables, $row) => $item,
                get_mut(_, $tables, $row) => $item,
                get_disjoint_mut(_, tables, rows) => rows.map(|row| Self::get(&(), tables, row?)),
            }
        }
    };
    ([$($params:tt)*] $filter:ty, $condition:expr) => {
        storeless_term!([$($params)*] $filter, $condition, |tables, row| {
            row.matches::<Self>(tables).then_some(())
        });
    };
}

storeless_term!([] Entity, Condition::always(), |_, row| Some(row.entity));
storeless_term!([](), Condition::always());
storeless_term!([T: AnyComponent] With<T>, Condition::of((ComponentType::of::<T>(), true)));
storeless_term!([T: AnyComponent] Without<T>, Condition::of((ComponentType::of::<T>(), false)));
storeless_term!([T: FilterTerm] Or<T>, T::any_condition());

macro_rules! tuple_view {
    ($($term:ident $value:ident)+) => {
        impl<$($term: ViewQuery),+> SealedView for ($($term,)+) {}

        impl<$($term: ViewQuery),+> ViewQuery for ($($term,)+) {
            type Query = ($($term::Query,)+);
            type ReadOnly = ($($term::ReadOnly,)+);
            type Stores<'w> = ($($term::Stores<'w>,)+);

            __view_methods! {
                condition => Condition::always()$(.and($term::condition()))+,
                stores(source) => ($($term::stores(source),)+),
                reading(($($value,)+)) => ($($term::reading($value),)+),
                writing(($($value,)+)) => ($($term::writing($value),)+),
                get(($($value,)+), tables, row) => Some(($($term::get($value, tables, row)?,)+)),
                get_mut(($($value,)+), tables, row) => {
                    Some(($($term::get_mut($value, tables, row)?,)+))
                },
                get_disjoint_mut(($($value,)+), tables, rows) => {
                    $(let mut $value = $term::get_disjoint_mut($value, tables, rows);)+
                    from_fn(|nth| Some(($($value[nth].take()?,)+)))
                },
            }
        }
    };
}

for_tuples!(tuple_view);
