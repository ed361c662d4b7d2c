use std::iter::Copied;
use std::ops::Range;
use std::slice::Iter;

use super::sealed::Sealed;
use super::sparse::{is_in_set, set_of, tables_with};
use super::{Access, Accesses, Query, ReadOnlyQuery, Sets, StoreSource, ValueLookup};
use crate::entity::{Entity, Location};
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
    fn one<'w>(
        _: &mut Self::Cursor<'w>,
        _: &Tables,
        entity: &'w Entity,
        _: Location,
    ) -> Self::Chunk<'w> {
        std::slice::from_ref(entity)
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
    fn sets(tables: &Tables, _: usize) -> Option<Sets> {
        set_of::<T>(tables)
    }

    #[inline]
    fn one<'w>(
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        entity: &'w Entity,
        location: Location,
    ) -> Self::Chunk<'w> {
        let at = tables.locate::<T>(*entity, location).expect(STORED);
        let mut chunk = cursor.expect(STORED).slice(at.table(), at.row() + 1);
        T::Columns::split_off(&mut chunk, at.row());
        chunk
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
    fn read<'w>(values: &'w impl ValueLookup, entity: Entity) -> Option<Self::Item<'w>> {
        values.value::<T>(entity)
    }
}

type SliceMut<'w, T> = <<T as AnyComponent>::Columns as Columns<T>>::SliceMut<'w>;

/// What `&mut T` has not borrowed yet.
pub struct WriteCursor<'w, T: AnyComponent> {
    columns: <T::Columns as Columns<T>>::Cursor<'w>,
    marks: Option<&'w mut RowSet>,
    /// For a walk by rows: the first that is left of the present column, and the values from there on.
    rest: Option<(Location, SliceMut<'w, T>)>,
}

impl<'w, T: AnyComponent> WriteCursor<'w, T> {
    #[inline]
    pub(super) fn new(store: &'w mut Store<T>) -> Self {
        let (columns, marks) = store.columns_and_marks();
        Self {
            columns: columns.cursor(),
            marks,
            rest: None,
        }
    }

    /// Borrows one value, and gives up all before it.
    #[inline]
    fn row(&mut self, tables: &Tables, at: Location) -> SliceMut<'w, T> {
        if let Some(marks) = &mut self.marks {
            marks.mark(at);
        }
        let (first, rest) = match &mut self.rest {
            Some(rest) if rest.0.table == at.table => rest,
            rest => {
                let len = tables[at.table()].entities().len();
                let column = T::Columns::slice_mut(&mut self.columns, at.table(), len);
                rest.insert((Location { row: 0, ..at }, column))
            }
        };
        T::Columns::split_off_mut(rest, at.row() - first.row());
        first.row = at.row + 1;
        T::Columns::split_off_mut(rest, 1)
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
    fn sets(tables: &Tables, _: usize) -> Option<Sets> {
        set_of::<T>(tables)
    }

    #[inline]
    fn one<'w>(
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        entity: &'w Entity,
        location: Location,
    ) -> Self::Chunk<'w> {
        let at = tables.locate::<T>(*entity, location).expect(STORED);
        cursor.as_mut().expect(STORED).row(tables, at)
    }

    #[inline]
    fn cursor<'w>(source: &mut impl StoreSource<'w>) -> Self::Cursor<'w> {
        let store = source.unique(index_of::<T>())?.typed_mut::<T>()?;
        Some(WriteCursor::new(store))
    }

    #[inline]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        _: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w> {
        let cursor = cursor.as_mut().expect(STORED);
        if let Some(marks) = &mut cursor.marks {
            marks.mark_table(id);
        }
        T::Columns::slice_mut(&mut cursor.columns, id, entities.len())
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

    const SPARSE: bool = Q::SPARSE;

    fn accesses(list: &mut Accesses) {
        Q::accesses(list);
    }

    #[inline]
    fn tables(_: &Tables, _: usize) -> u64 {
        u64::MAX
    }

    #[inline]
    fn one<'w>(
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        entity: &'w Entity,
        location: Location,
    ) -> Self::Chunk<'w> {
        Q::matches_entity(tables, location.table(), *entity)
            .then(|| Q::one(cursor, tables, entity, location))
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
