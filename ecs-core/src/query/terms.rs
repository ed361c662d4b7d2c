use std::iter::Copied;
use std::ops::Range;
use std::slice::Iter;

use super::sealed::Sealed;
use super::sparse::{is_in_set, tables_with};
use super::{Access, Accesses, Query, ReadOnlyQuery, StoreSource, ValueLookup};
use crate::entity::Entity;
use crate::storage::{
    AnyComponent, Columns, ComponentType, Mut, Ref, RowSet, STORED, Store, Tables, VecColumns,
    index_of,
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
    fn cursor<'w>(_: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {}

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
    fn read<'w>(_: &'w impl ValueLookup, entity: Entity) -> Option<Self::Item<'w>> {
        Some(entity)
    }
}

impl<T: AnyComponent> Sealed for &'static T {}

impl<T: AnyComponent> Query for &'static T {
    type Item<'w> = Ref<'w, T>;
    type Chunk<'w> = <T::Columns as Columns<T>>::Slice<'w>;
    type Cursor<'w> = Option<&'w T::Columns>;
    type Rows<'w> = <T::Columns as Columns<T>>::Rows<'w>;

    const SPARSE: bool = T::SPARSE;

    fn accesses(list: &mut Accesses) {
        list.push(Access {
            component: ComponentType::of::<T>(),
            writes: false,
        });
    }

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        tables_with::<T>(tables, block)
    }

    #[inline]
    fn keeps(tables: &Tables, _: usize, entity: Entity) -> bool {
        !T::SPARSE || is_in_set::<T>(tables, entity)
    }

    #[inline]
    fn fill<'w>(
        chunk: &mut Self::Chunk<'w>,
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        _: usize,
        entity: Entity,
    ) {
        if T::SPARSE
            && let Some(at) = tables.locate_sparse(entity, index_of::<T>())
        {
            *chunk = cursor.expect(STORED).slice(at.table(), at.row() + 1);
            T::Columns::split_off(chunk, at.row());
        }
    }

    #[inline]
    fn cursor<'w>(source: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {
        Some(source.shared(index_of::<T>())?.typed::<T>()?.columns())
    }

    #[inline]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        _: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        let (id, len) = if T::SPARSE {
            (0, 0)
        } else {
            (id, entities.len())
        };
        cursor.expect(STORED).slice(id, len)
    }

    #[inline]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
        T::Columns::split_off(chunk, if T::SPARSE { 0 } else { len })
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
    fn read<'w>(values: &'w impl ValueLookup, entity: Entity) -> Option<Self::Item<'w>> {
        values.value::<T>(entity)
    }
}

type SliceMut<'w, T> = <<T as AnyComponent>::Columns as Columns<T>>::SliceMut<'w>;

/// What `&mut T` has not borrowed yet.
pub struct WriteCursor<'w, T: AnyComponent> {
    columns: <T::Columns as Columns<T>>::Cursor<'w>,
    marks: Option<&'w mut RowSet>,
    /// For a sparse type: the first row that is left of its set, and the values from there on.
    set: Option<(usize, SliceMut<'w, T>)>,
}

impl<'w, T: AnyComponent> WriteCursor<'w, T> {
    #[inline]
    pub(super) fn new(store: &'w mut Store<T>, wants_marks: bool) -> Self {
        let (columns, marks) = store.columns_and_marks();
        Self {
            columns: columns.cursor(),
            marks: marks.filter(|_| wants_marks),
            set: None,
        }
    }

    #[inline]
    fn rest_of_set(&mut self, tables: &Tables) -> &mut (usize, SliceMut<'w, T>) {
        self.set.get_or_insert_with(|| {
            let id = tables.set_of(index_of::<T>()).expect(STORED) as usize;
            (
                0,
                T::Columns::slice_mut(&mut self.columns, id, tables[id].entities().len()),
            )
        })
    }
}

impl<T: AnyComponent> Sealed for &'static mut T {}

impl<T: AnyComponent> Query for &'static mut T {
    type Item<'w> = Mut<'w, T>;
    type Chunk<'w> = <T::Columns as Columns<T>>::SliceMut<'w>;
    type Cursor<'w> = Option<WriteCursor<'w, T>>;
    type Rows<'w> = <T::Columns as Columns<T>>::RowsMut<'w>;

    const SPARSE: bool = T::SPARSE;

    fn accesses(list: &mut Accesses) {
        list.push(Access {
            component: ComponentType::of::<T>(),
            writes: true,
        });
    }

    #[inline]
    fn tables(tables: &Tables, block: usize) -> u64 {
        tables_with::<T>(tables, block)
    }

    #[inline]
    fn keeps(tables: &Tables, _: usize, entity: Entity) -> bool {
        !T::SPARSE || is_in_set::<T>(tables, entity)
    }

    #[inline]
    fn fill<'w>(
        chunk: &mut Self::Chunk<'w>,
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        _: usize,
        entity: Entity,
    ) {
        if T::SPARSE
            && let Some(at) = tables.locate_sparse(entity, index_of::<T>())
        {
            let cursor = cursor.as_mut().expect(STORED);
            if let Some(marks) = &mut cursor.marks {
                marks.mark(at);
            }
            let (first, rest) = cursor.rest_of_set(tables);
            T::Columns::split_off_mut(rest, at.row() - *first);
            (*first, *chunk) = (at.row() + 1, T::Columns::split_off_mut(rest, 1));
        }
    }

    #[inline]
    fn cursor<'w>(source: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {
        let store = source.unique(index_of::<T>())?.typed_mut::<T>()?;
        Some(WriteCursor::new(store, T::SPARSE || source.marks_tables()))
    }

    #[inline]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        tables: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        let cursor = cursor.as_mut().expect(STORED);
        if T::SPARSE {
            return T::Columns::split_off_mut(&mut cursor.rest_of_set(tables).1, 0);
        }
        if let Some(marks) = &mut cursor.marks {
            marks.mark_table(id);
        }
        T::Columns::slice_mut(&mut cursor.columns, id, entities.len())
    }

    #[inline]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w> {
        T::Columns::split_off_mut(chunk, if T::SPARSE { 0 } else { len })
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

    const SPARSE: bool = Q::SPARSE;

    fn accesses(list: &mut Accesses) {
        Q::accesses(list);
    }

    #[inline]
    fn tables(_: &Tables, _: usize) -> u64 {
        u64::MAX
    }

    #[inline]
    fn fill<'w>(
        chunk: &mut Self::Chunk<'w>,
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        id: usize,
        entity: Entity,
    ) {
        match chunk {
            Some(chunk) if Q::keeps(tables, id, entity) => {
                Q::fill(chunk, cursor, tables, id, entity)
            }
            _ => *chunk = None,
        }
    }

    #[inline]
    fn cursor<'w>(source: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {
        Q::cursor(source)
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
    fn read<'w>(values: &'w impl ValueLookup, entity: Entity) -> Option<Self::Item<'w>> {
        let matches = values.matches::<Q>(entity);
        Some(matches.then(|| Q::read(values, entity)).flatten())
    }
}
