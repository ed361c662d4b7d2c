use std::fmt;

use super::{Chunks, Query, QueryIter, Row, StoreSource, ViewQuery};
use crate::entity::Entity;
use crate::storage::Storage;

type Item<'a, Q> = <<Q as ViewQuery>::Query as Query>::Item<'a>;
type ReadItem<'a, Q> = <<Q as ViewQuery>::ReadOnly as Query>::Item<'a>;

/// A parameter that borrows the entities that match a query, to walk or to look up.
///
/// Where one view writes a type that another has too, [`With`](crate::With) and
/// [`Without`](crate::Without) must show that no entity is in both.
///
/// ```
/// # use ecs_core::{View, prelude::*};
/// #[derive(Component)]
/// struct GoldComponent(u32);
///
/// let mut world = World::new();
/// let [thief, victim] = [0, 9].map(|gold| world.spawn(GoldComponent(gold)));
/// world.run(|mut purses: View<&mut GoldComponent>| {
///     if let Some([thief, victim]) = purses.get_disjoint_mut([thief, victim]) {
///         thief.0 += std::mem::take(&mut victim.0);
///     }
///     assert_eq!(purses.iter().map(|gold| gold.0).collect::<Vec<_>>(), [9, 0]);
/// })?;
/// # Ok::<(), WorldError>(())
/// ```
pub struct View<'w, Q: ViewQuery> {
    stores: Q::Stores<'w>,
    /// For its slots and tables. The stores that the view writes are not in it just now.
    storage: &'w Storage,
}

impl<'w, Q: ViewQuery> View<'w, Q> {
    #[inline]
    pub(crate) fn new(storage: &'w Storage, source: &mut impl StoreSource<'w>) -> Self {
        let stores = Q::stores(source);
        Self { storage, stores }
    }

    /// Walks the active entities, to read them: each `&mut T` gives `&T`.
    #[inline]
    pub fn iter(&self) -> QueryIter<'_, Q::ReadOnly> {
        QueryIter::new(
            &self.storage.tables,
            &self.storage.slots,
            Q::reading(&self.stores),
        )
    }

    /// Walks the active entities, to read and write them.
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIter<'_, Q::Query> {
        QueryIter::new(
            &self.storage.tables,
            &self.storage.slots,
            Q::writing(&mut self.stores),
        )
    }

    /// The storage as slices; see [`QueryIter::chunks`]. To only read, call `iter().chunks()`.
    #[inline]
    pub fn chunks(&mut self) -> Chunks<'_, Q::Query> {
        self.iter_mut().chunks()
    }

    /// Walks the entities on rayon's threads. To only read, call `iter().par_iter()`.
    #[cfg(feature = "rayon")]
    pub fn par_iter<'a>(&'a mut self) -> impl rayon::iter::ParallelIterator<Item = Item<'a, Q>>
    where
        Item<'a, Q>: Send,
    {
        self.iter_mut().par_iter()
    }

    /// One entity, to read, if it matches. Like `World::get`, it reaches an inactive entity too.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<ReadItem<'_, Q>> {
        Q::get(&self.stores, &self.storage.tables, self.row(entity)?)
    }

    /// One entity, to read and write, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Item<'_, Q>> {
        let row = self.row(entity)?;
        Q::get_mut(&mut self.stores, &self.storage.tables, row)
    }

    /// Several entities at once. `None` if one of them does not match, or comes twice.
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Option<[Item<'_, Q>; N]> {
        let fits = |nth| self.contains(entities[nth]) && !entities[..nth].contains(&entities[nth]);
        if !(0..N).all(fits) {
            return None;
        }
        let rows = entities.map(|entity| self.row(entity));
        let items = Q::get_disjoint_mut(&mut self.stores, &self.storage.tables, rows);
        Some(items.map(|item| item.expect("each entity matches")))
    }

    /// Whether [`get`](Self::get) would find the entity.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        let matches = |row: Row| row.matches::<Q::Query>(&self.storage.tables);
        self.row(entity).is_some_and(matches)
    }

    #[inline]
    fn row(&self, entity: Entity) -> Option<Row> {
        let location = self.storage.slots.locate(entity)?;
        Some(Row { entity, location })
    }
}

impl<'a, Q: ViewQuery> IntoIterator for &'a View<'_, Q> {
    type Item = ReadItem<'a, Q>;
    type IntoIter = QueryIter<'a, Q::ReadOnly>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, Q: ViewQuery> IntoIterator for &'a mut View<'_, Q> {
    type Item = Item<'a, Q>;
    type IntoIter = QueryIter<'a, Q::Query>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<Q: ViewQuery> fmt::Debug for View<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entities = self.iter().len();
        (f.debug_struct("View").field("entities", &entities)).finish_non_exhaustive()
    }
}
