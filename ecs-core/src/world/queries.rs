//! Running queries and filters.

use smallvec::SmallVec;

use super::{World, WorldContext};
use crate::entity::Entity;
use crate::query::{
    Access, Borrows, Filter, Query, QueryIter, ReadOnlyQuery, StoreSource, accesses_of,
};
use crate::storage::AnyStore;

impl World {
    /// Walks the active entities that match `Q`, to read them.
    #[inline]
    pub fn query<Q: ReadOnlyQuery>(&self) -> QueryIter<'_, Q> {
        let storage = &self.storage;
        QueryIter::new(
            &storage.tables,
            &storage.slots,
            Q::cursor(&mut &storage.stores[..]),
        )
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
        QueryIter::new(&storage.tables, &storage.slots, cursor)
    }

    /// The entities that match `Q`, with no value borrowed.
    #[inline]
    pub(crate) fn entities_of<Q: Query>(&self) -> QueryIter<'_, Entity, Q> {
        QueryIter::new(&self.storage.tables, &self.storage.slots, ())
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
        let mut borrows = Borrows::of(&mut storage.stores, &accesses_of::<Q>());
        let (at, tables) = (storage.slots.locate(entity)?, &storage.tables);
        if !Q::matches_entity(tables, at.table(), entity) {
            return None;
        }
        let entity = &tables[at.table()].entities()[at.row()];
        let chunk = Q::one(&mut Q::cursor(&mut borrows), tables, entity, at);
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
        // The context needs the whole world, so the matching entities are copied.
        let mut entities = std::mem::take(&mut self.walked);
        let mut cursor = Q::cursor(&mut borrows.reborrow());
        self.entities_of::<Q>().for_each(|it| entities.push(it));
        let mut rest = &entities[..];
        while let Some(first) = rest.first() {
            let (at, tables) = (self.storage.slots.location(*first), &self.storage.tables);
            let (chunk, len) = if const { Q::SPARSE } {
                (Q::one(&mut cursor, tables, first, at), 1)
            } else {
                let len = tables[at.table()].entities().len();
                (Q::chunk(&mut cursor, at.table(), tables, &rest[..len]), len)
            };
            rest = &rest[len..];
            let mut ctx = WorldContext::holding(self, &held);
            Q::rows(chunk, len).for_each(|row| callback(Q::item(row), &mut ctx));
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
