use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::{MatchedTables, Query, RowWalk, With, Without};
use crate::entity::Slots;
use crate::storage::{AnyComponent, Tables};

/// The storage behind a query, a table at a time. See [`QueryIter::chunks`].
#[must_use = "a query does nothing until it is walked"]
pub struct Chunks<'w, Q: Query, F = ()> {
    matched: MatchedTables,
    tables: &'w Tables,
    cursor: Q::Cursor<'w>,
    /// Only a query with a sparse term uses these two, in place of `matched`.
    walk: RowWalk,
    slots: &'w Slots,
    filter: PhantomData<fn() -> F>,
}

impl<'w, Q: Query, F: Query> Chunks<'w, Q, F> {
    /// Inlined even where it is cold: a call would take the iterator's address, and so keep the
    /// caller's loop counters in memory.
    #[inline(always)]
    pub(super) fn next_with_len(&mut self) -> Option<(Q::Chunk<'w>, usize)> {
        if const { <(Q, F)>::SPARSE } {
            let at = self.walk.next::<(Q, F)>(self.tables, self.slots)?;
            let entity = &self.tables[at.table()].entities()[at.row()];
            return Some((Q::one(&mut self.cursor, self.tables, entity, at), 1));
        }
        let id = self.matched.next::<(Q, F)>(self.tables)?;
        let entities = self.tables[id].entities();
        let chunk = Q::chunk(&mut self.cursor, id, self.tables, entities);
        Some((chunk, entities.len()))
    }

    fn rows_left(&self) -> usize {
        if const { <(Q, F)>::SPARSE } {
            self.walk.rows_left::<(Q, F)>(self.tables, self.slots)
        } else {
            self.matched.clone().rows::<(Q, F)>(self.tables)
        }
    }
}

impl<'w, Q: Query, F: Query> Iterator for Chunks<'w, Q, F> {
    type Item = Q::Chunk<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_with_len()?.0)
    }
}

impl<Q: Query, F: Query> FusedIterator for Chunks<'_, Q, F> {}

/// Walks the entities that match the query `Q`. `F` collects [`with`](Self::with) and
/// [`without`](Self::without).
///
/// The order is the same for the same calls, in every process.
#[must_use = "a query does nothing until it is walked"]
pub struct QueryIter<'w, Q: Query, F = ()> {
    rows: Option<Q::Rows<'w>>,
    chunks: Chunks<'w, Q, F>,
}

impl<'w, Q: Query, F> QueryIter<'w, Q, F> {
    #[inline]
    pub(crate) fn new(tables: &'w Tables, slots: &'w Slots, cursor: Q::Cursor<'w>) -> Self {
        let chunks = Chunks {
            matched: MatchedTables::default(),
            tables,
            cursor,
            walk: RowWalk::default(),
            slots,
            filter: PhantomData,
        };
        Self { rows: None, chunks }
    }
}

impl<'w, Q: Query, F: Query> QueryIter<'w, Q, F> {
    /// Keeps the entities that have `T`.
    ///
    /// # Panics
    ///
    /// If the walk has begun.
    #[inline]
    #[track_caller]
    pub fn with<T: AnyComponent>(self) -> QueryIter<'w, Q, (F, With<T>)> {
        self.filtered()
    }

    /// Keeps the entities that lack `T`.
    ///
    /// # Panics
    ///
    /// If the walk has begun.
    #[inline]
    #[track_caller]
    pub fn without<T: AnyComponent>(self) -> QueryIter<'w, Q, (F, Without<T>)> {
        self.filtered()
    }

    #[inline]
    #[track_caller]
    fn filtered<G>(self) -> QueryIter<'w, Q, G> {
        let chunks = self.unwalked();
        QueryIter::new(chunks.tables, chunks.slots, chunks.cursor)
    }

    /// The storage itself, as slices of one length: a chunk for each table that has entities.
    ///
    /// `&T` gives `&[T]`, `&mut T` gives `&mut [T]` and `Entity` gives `&[Entity]`. A `columns`
    /// component gives a struct with a slice for each field. A query that names a sparse component
    /// has no chunks, and does not build.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// #[component(columns)]
    /// struct ParticleComponent {
    ///     x: f32,
    ///     life: u8,
    /// }
    ///
    /// let mut world = World::new();
    /// let spark = world.spawn(ParticleComponent { x: 1.0, life: 9 });
    /// for (entities, particles) in world.query_mut::<(Entity, &mut ParticleComponent)>().chunks() {
    ///     assert_eq!(entities, [spark]);
    ///     particles.x.fill(0.0);
    /// }
    /// ```
    ///
    /// ```compile_fail,E0080
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// #[component(sparse)]
    /// struct StunnedTag;
    ///
    /// World::new().query::<&StunnedTag>().chunks().count();
    /// ```
    ///
    /// # Panics
    ///
    /// If the walk has begun.
    #[inline]
    #[track_caller]
    pub fn chunks(self) -> Chunks<'w, Q, F> {
        const { Self::refuse_sparse() };
        self.unwalked()
    }

    pub(super) const fn refuse_sparse() {
        assert!(
            !<(Q, F)>::SPARSE,
            "`chunks` borrows whole tables as slices, and a sparse component is in no table; walk the \
             query itself, or remove `sparse`"
        );
    }

    #[inline]
    #[track_caller]
    pub(super) fn unwalked(self) -> Chunks<'w, Q, F> {
        assert!(
            self.rows.is_none(),
            "this query has been partly walked; narrow or split it before the first `next`"
        );
        self.chunks
    }
}

impl<'w, Q: Query, F: Query> Iterator for QueryIter<'w, Q, F> {
    type Item = Q::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(rows) = &mut self.rows
                && let Some(row) = rows.next()
            {
                return Some(Q::item(row));
            }
            let (chunk, len) = self.chunks.next_with_len()?;
            self.rows = Some(Q::rows(chunk, len));
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let current = self.rows.as_ref().map_or(0, |rows| rows.size_hint().0);
        let len = current + self.chunks.rows_left();
        (len, Some(len))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }

    /// `filter` steps with this. Each table gets a loop of its own.
    #[inline]
    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<Self::Item> {
        loop {
            if let Some(rows) = &mut self.rows
                && let Some(found) = rows.map(Q::item).find(|item| predicate(item))
            {
                return Some(found);
            }
            let (chunk, len) = self.chunks.next_with_len()?;
            self.rows = Some(Q::rows(chunk, len));
        }
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut f: G) -> B {
        // One call of `f`, and not through a reference, so that it is inlined whatever its size.
        loop {
            if let Some(rows) = self.rows {
                folded = rows.fold(folded, |folded, row| f(folded, Q::item(row)));
            }
            let Some((chunk, len)) = self.chunks.next_with_len() else {
                return folded;
            };
            self.rows = Some(Q::rows(chunk, len));
        }
    }
}

impl<Q: Query, F: Query> ExactSizeIterator for QueryIter<'_, Q, F> {}

impl<Q: Query, F: Query> FusedIterator for QueryIter<'_, Q, F> {}
