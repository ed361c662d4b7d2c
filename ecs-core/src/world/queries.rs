//! Running queries and filters.

use smallvec::SmallVec;

use super::{World, WorldContext};
use crate::entity::Entity;
use crate::query::{
    Access, Borrows, Filter, MatchedTables, OneRow, Query, QueryIter, ReadOnlyQuery, RowWalk,
    StoreSource, accesses_of,
};
use crate::storage::AnyStore;

impl World {
    /// Walks the active entities that match `Q`, to read them.
    #[inline]
    pub fn query<Q: ReadOnlyQuery>(&self) -> QueryIter<'_, Q> {
        let storage = &self.storage;
        QueryIter::new(&storage.tables, Q::cursor(&mut &storage.stores[..]))
    }

    /// Walks the active entities that match `Q`, to read and write them.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// struct PositionComponent(f32);
    /// #[derive(Component)]
    /// struct VelocityComponent(f32);
    ///
    /// let mut world = World::new();
    /// let ball = world.spawn((PositionComponent(0.0), VelocityComponent(2.0)));
    /// for (position, velocity) in world.query_mut::<(&mut PositionComponent, &VelocityComponent)>() {
    ///     position.0 += velocity.0;
    /// }
    /// assert_eq!(world.get::<PositionComponent>(ball).unwrap().0, 2.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If `Q` has `&mut T` and another reference to `T`.
    #[inline]
    pub fn query_mut<Q: Query>(&mut self) -> QueryIter<'_, Q> {
        self.sort_sets::<Q>();
        let storage = &mut self.storage;
        let cursor = Q::cursor(&mut Borrows::of(&mut storage.stores, &accesses_of::<Q>()));
        QueryIter::new(&storage.tables, cursor)
    }

    #[inline]
    fn sort_sets<Q: Query>(&mut self) {
        if const { Q::SPARSE } {
            for access in accesses_of::<Q>().iter().filter(|access| access.writes) {
                self.storage.sort_set(access.component);
            }
        }
    }

    /// Borrows several components of one entity. Like `get`, it reaches an inactive entity too.
    ///
    /// # Panics
    ///
    /// If `Q` has `&mut T` and another reference to `T`.
    pub fn query_one_mut<Q: Query>(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let storage = &mut self.storage;
        let borrows = Borrows::of(&mut storage.stores, &accesses_of::<Q>());
        let (location, tables) = (storage.slots.locate(entity)?, &storage.tables);
        let id = Some(location.table()).filter(|&id| Q::matches_entity(tables, id, entity))?;
        let mut cursor = Q::cursor(&mut OneRow(borrows, location));
        let mut chunk = Q::chunk(&mut cursor, id, tables, tables[id].entities());
        Q::split_off(&mut chunk, location.row());
        Q::fill(&mut chunk, &mut cursor, tables, id, entity);
        Q::rows(chunk, 1).next().map(Q::item)
    }

    /// Walks a query with a [`WorldContext`], so that the callback can change structure and emit.
    /// That work runs after the last entity, so each one is visited once.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// struct FuseComponent(u32);
    ///
    /// let mut world = World::new();
    /// world.spawn(FuseComponent(1));
    /// world.each::<(Entity, &mut FuseComponent)>(|(bomb, fuse), ctx| {
    ///     fuse.0 -= 1;
    ///     if fuse.0 == 0 {
    ///         ctx.remove_entity(bomb);
    ///     }
    /// });
    /// assert!(world.is_empty());
    /// ```
    ///
    /// # Panics
    ///
    /// If the callback reaches through the context for a type that the query holds mutably, or
    /// mutably for one that it holds at all. Walk [`matching`](Self::matching) for that.
    pub fn each<Q: Query>(&mut self, mut callback: impl FnMut(Q::Item<'_>, &mut WorldContext)) {
        self.sort_sets::<Q>();
        let storage = &mut self.storage;
        let mut taken = SmallVec::<[(Access, Box<dyn AnyStore>); 8]>::new();
        let accesses = accesses_of::<Q>();
        for &access in &accesses {
            let store = storage.stores.get_mut(access.component.index());
            taken.extend(store.and_then(Option::take).map(|store| (access, store)));
        }
        self.catching(|world| {
            let mut borrows = Borrows::default();
            for (access, store) in &mut taken {
                borrows.push(*access, &mut **store);
            }
            world.walk::<Q>(&accesses, &mut borrows, &mut callback);
        });
        for (access, store) in taken {
            self.storage.stores[access.component.index()] = Some(store);
        }
        self.flush();
    }

    fn walk<Q: Query>(
        &mut self,
        accesses: &[Access],
        borrows: &mut Borrows,
        callback: &mut impl FnMut(Q::Item<'_>, &mut WorldContext),
    ) {
        let held: SmallVec<[_; 8]> = (accesses.iter())
            .map(|access| (*access, borrows.shared(access.component.index())))
            .collect();
        // The context needs the whole world, so the entities of the matching tables are copied.
        let mut entities = std::mem::take(&mut self.walked);
        let mut cursor = Q::cursor(&mut borrows.reborrow());
        for table in MatchedTables::default().iter::<Q>(&self.storage.tables) {
            entities.extend_from_slice(table.entities());
        }
        let (mut matched, mut rest) = (MatchedTables::default(), &entities[..]);
        while let Some(id) = matched.next::<Q>(&self.storage.tables) {
            let rows;
            (rows, rest) = rest.split_at(self.storage.tables[id].entities().len());
            let chunk = Q::chunk(&mut cursor, id, &self.storage.tables, rows);
            let mut ctx = WorldContext::holding(self, &held);
            if const { Q::SPARSE } {
                let mut walk = RowWalk::<Q>::new(id, rows, chunk);
                while let Some(one) = walk.next::<()>(&mut cursor, &ctx.world.storage.tables) {
                    Q::rows(one, 1).for_each(|row| callback(Q::item(row), &mut ctx));
                }
            } else {
                Q::rows(chunk, rows.len()).for_each(|row| callback(Q::item(row), &mut ctx));
            }
        }
        drop(cursor);
        entities.clear();
        self.walked = entities;
    }

    /// The entities that match a filter, in creation order. Nothing stays borrowed, so the loop
    /// over them may do anything with the world.
    pub fn matching(&self, filter: &Filter) -> Vec<Entity> {
        filter.select(&self.storage, &self.tags)
    }
}
