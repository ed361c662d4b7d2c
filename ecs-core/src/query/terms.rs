use std::iter::Copied;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice::Iter;

use super::sealed::Sealed;
use super::{Access, Accesses, FilterTerm, Lender, Or, Query, ReadOnlyQuery, Values};
use crate::entity::Entity;
use crate::storage::{
    AnyComponent, Columns, ComponentType, Mut, Ref, RowSet, STORED, Tables, VecColumns, index_of,
};

impl Sealed for Entity {}

impl Query for Entity {
    type Item<'w> = Entity;
    type Chunk<'w> = &'w [Entity];
    type Cursor<'w> = ();
    type Rows<'w> = Copied<Iter<'w, Entity>>;

    fn accesses(_: &mut Accesses) {}

    #[inline]
    fn tables(_: &Tables, _: usize) -> u64 {
        u64::MAX
    }

    #[inline]
    fn cursor<'w>(_: &mut impl Lender<'w>) -> Self::Cursor<'w> {}

    #[inline]
    fn chunk<'w>(
        _: &mut Self::Cursor<'w>,
        _: usize,
        _: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        entities
    }

    #[inline]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
        VecColumns::split_off(chunk, len)
    }

    #[inline]
    fn rows<'w>(chunk: Self::Chunk<'w>, _: usize) -> Self::Rows<'w> {
        chunk.iter().copied()
    }

    #[inline]
    fn item<'w>(row: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w> {
        row
    }
}

impl ReadOnlyQuery for Entity {
    fn read<'w>(_: &'w impl Values, entity: Entity) -> Option<Self::Item<'w>> {
        Some(entity)
    }
}

impl<T: AnyComponent> Sealed for &'static T {}

impl<T: AnyComponent> Query for &'static T {
    type Item<'w> = Ref<'w, T>;
    type Chunk<'w> = <T::Columns as Columns<T>>::Slice<'w>;
    type Cursor<'w> = Option<&'w T::Columns>;
    type Rows<'w> = <T::Columns as Columns<T>>::Rows<'w>;

    fn accesses(list: &mut Accesses) {
        list.push(Access {
            component: ComponentType::of::<T>(),
            writes: false,
        });
    }

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        tables.with_type(index_of::<T>(), block)
    }

    #[inline]
    fn cursor<'w>(lender: &mut impl Lender<'w>) -> Self::Cursor<'w> {
        Some(lender.shared(index_of::<T>())?.typed::<T>()?.columns())
    }

    #[inline]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        _: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        cursor.expect(STORED).slice(id, entities.len())
    }

    #[inline]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
        T::Columns::split_off(chunk, len)
    }

    #[inline]
    fn rows<'w>(chunk: Self::Chunk<'w>, _: usize) -> Self::Rows<'w> {
        T::Columns::rows(chunk)
    }

    #[inline]
    fn item<'w>(row: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w> {
        row
    }
}

impl<T: AnyComponent> ReadOnlyQuery for &'static T {
    fn read<'w>(values: &'w impl Values, entity: Entity) -> Option<Self::Item<'w>> {
        values.value::<T>(entity)
    }
}

impl<T: AnyComponent> Sealed for &'static mut T {}

impl<T: AnyComponent> Query for &'static mut T {
    type Item<'w> = Mut<'w, T>;
    type Chunk<'w> = <T::Columns as Columns<T>>::SliceMut<'w>;
    type Cursor<'w> = Option<(
        <T::Columns as Columns<T>>::Cursor<'w>,
        Option<&'w mut RowSet>,
    )>;
    type Rows<'w> = <T::Columns as Columns<T>>::RowsMut<'w>;

    fn accesses(list: &mut Accesses) {
        list.push(Access {
            component: ComponentType::of::<T>(),
            writes: true,
        });
    }

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        tables.with_type(index_of::<T>(), block)
    }

    #[inline]
    fn cursor<'w>(lender: &mut impl Lender<'w>) -> Self::Cursor<'w> {
        let store = lender.unique(index_of::<T>())?.typed_mut::<T>()?;
        let (columns, marks) = store.columns_and_marks();
        Some((columns.cursor(), marks.filter(|_| lender.marks_tables())))
    }

    #[inline]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        _: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        let (cursor, marks) = cursor.as_mut().expect(STORED);
        if let Some(marks) = marks {
            marks.mark_table(id);
        }
        T::Columns::slice_mut(cursor, id, entities.len())
    }

    #[inline]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
        T::Columns::split_off_mut(chunk, len)
    }

    #[inline]
    fn rows<'w>(chunk: Self::Chunk<'w>, _: usize) -> Self::Rows<'w> {
        T::Columns::rows_mut(chunk)
    }

    #[inline]
    fn item<'w>(row: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w> {
        row
    }
}

/// The rows of an optional term: those of the term, or as many `None`s as the table is long.
pub struct OptionalRows<R> {
    present: Option<R>,
    rows: Range<usize>,
}

impl<R: Iterator> Iterator for OptionalRows<R> {
    type Item = Option<R::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()?;
        Some(self.present.as_mut().and_then(R::next))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl<Q: Query> Sealed for Option<Q> {}

impl<Q: Query> Query for Option<Q> {
    type Item<'w> = Option<Q::Item<'w>>;
    type Chunk<'w> = Option<Q::Chunk<'w>>;
    type Cursor<'w> = Q::Cursor<'w>;
    type Rows<'w> = OptionalRows<Q::Rows<'w>>;

    fn accesses(list: &mut Accesses) {
        Q::accesses(list);
    }

    #[inline]
    fn tables(_: &Tables, _: usize) -> u64 {
        u64::MAX
    }

    #[inline]
    fn cursor<'w>(lender: &mut impl Lender<'w>) -> Self::Cursor<'w> {
        Q::cursor(lender)
    }

    #[inline]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        tables: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        Q::matches(tables, id).then(|| Q::chunk(cursor, id, tables, entities))
    }

    #[inline]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
        chunk.as_mut().map(|chunk| Q::split_off(chunk, len))
    }

    #[inline]
    fn rows<'w>(chunk: Self::Chunk<'w>, len: usize) -> Self::Rows<'w> {
        OptionalRows {
            present: chunk.map(|chunk| Q::rows(chunk, len)),
            rows: 0..len,
        }
    }

    #[inline]
    fn item<'w>(row: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w> {
        row.map(Q::item)
    }
}

impl<Q: ReadOnlyQuery> ReadOnlyQuery for Option<Q> {
    fn read<'w>(values: &'w impl Values, entity: Entity) -> Option<Self::Item<'w>> {
        let matches = values.matches::<Q>(entity);
        Some(matches.then(|| Q::read(values, entity)).flatten())
    }
}

/// A query term that keeps the entities that have `T`, without borrowing it. Its item is `()`.
pub struct With<T>(pub(super) PhantomData<fn() -> T>);

/// A query term that keeps the entities that lack `T`. Its item is `()`.
pub struct Without<T>(pub(super) PhantomData<fn() -> T>);

macro_rules! valueless_term {
    ([$($params:tt)*] $term:ty, $tables:pat, $block:pat => $matches:expr) => {
        impl<$($params)*> Sealed for $term {}

        impl<$($params)*> Query for $term {
            type Item<'w> = ();
            type Chunk<'w> = ();
            type Cursor<'w> = ();
            type Rows<'w> = Range<usize>;

            fn accesses(_: &mut Accesses) {}

            #[inline]
            fn tables($tables: &Tables, $block: usize) -> u64 {
                $matches
            }

            #[inline]
            fn cursor<'w>(_: &mut impl Lender<'w>) -> Self::Cursor<'w> {}

            #[inline]
            fn chunk<'w>(_: &mut Self::Cursor<'w>, _: usize, _: &Tables, _: &'w [Entity]) -> Self::Chunk<'w> {}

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
            fn read<'w>(_: &'w impl Values, _: Entity) -> Option<Self::Item<'w>> {
                Some(())
            }
        }
    };
}

valueless_term!([T: AnyComponent] With<T>, tables, block => tables.with_type(index_of::<T>(), block));
valueless_term!([T: AnyComponent] Without<T>, tables, block => !tables.with_type(index_of::<T>(), block));
valueless_term!([T: FilterTerm] Or<T>, tables, block => T::any_tables(tables, block));
valueless_term!([] (), _, _ => u64::MAX);
