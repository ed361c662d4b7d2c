use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::{Query, QueryIter};

/// Enough pieces that a thread with slow entities does not hold the others up.
const PIECES_PER_THREAD: usize = 16;

impl<'w, Q: Query, F: Query> QueryIter<'w, Q, F> {
    /// Walks the query on rayon's threads. Collecting gives the order of the serial walk.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// struct AgeComponent(u32);
    ///
    /// let mut world = World::new();
    /// world.spawn_batch((0..1000).map(AgeComponent));
    /// world.query_mut::<&mut AgeComponent>().par_iter().for_each(|age| age.0 += 1);
    /// ```
    ///
    /// # Panics
    ///
    /// If the walk has begun.
    #[track_caller]
    pub fn par_iter(self) -> impl ParallelIterator<Item = Q::Item<'w>>
    where
        Q::Item<'w>: Send,
    {
        let rows = |(chunk, len)| Q::rows(chunk, len).map(Q::item);
        self.pieces().into_par_iter().flat_map_iter(rows)
    }

    /// [`chunks`](Self::chunks) on rayon's threads, with long tables cut into several pieces.
    ///
    /// # Panics
    ///
    /// If the walk has begun.
    #[track_caller]
    pub fn par_chunks(self) -> impl IndexedParallelIterator<Item = Q::Chunk<'w>> {
        const { Self::refuse_sparse() };
        self.pieces().into_par_iter().map(|(chunk, _)| chunk)
    }

    #[track_caller]
    fn pieces(self) -> Vec<(Q::Chunk<'w>, usize)> {
        let longest = self
            .len()
            .div_ceil(rayon::current_num_threads() * PIECES_PER_THREAD);
        let mut chunks = self.unwalked();
        let mut pieces = Vec::new();
        while let Some((mut chunk, mut len)) = chunks.next_with_len() {
            while len > longest {
                pieces.push((Q::split_off(&mut chunk, longest), longest));
                len -= longest;
            }
            pieces.push((chunk, len));
        }
        pieces
    }
}
