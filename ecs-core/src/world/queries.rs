//! Running queries and filters.

use smallvec::SmallVec;

use super::World;
use crate::query::{Access, Borrows, Lender};
use crate::storage::Store;
use crate::{Entity, Filter, Query, QueryIter, ReadOnlyQuery, WorldContext};

impl World {
    /// Walks the active entities that match `Q`, to read them.
    #[inline]
    pub fn query<Q: ReadOnlyQuery>(&self) -> QueryIter<'_, Q> {
        let storage = &self.storage;
        let plan = storage.plans.of::<Q>(&storage.tables);
        QueryIter::new(plan, &storage.tables, Q::cursor(&mut &storage.stores[..]))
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
        let storage = &mut self.storage;
        let plan = storage.plans.of::<Q>(&storage.tables);
        let cursor = Q::cursor(&mut Borrows::of(&mut storage.stores, &plan.accesses));
        QueryIter::new(plan, &storage.tables, cursor)
    }

    /// Borrows several components of one entity. Like `get`, it reaches an inactive entity too.
    ///
    /// # Panics
    ///
    /// If `Q` has `&mut T` and another reference to `T`.
    pub fn query_one_mut<Q: Query>(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let storage = &mut self.storage;
        let plan = storage.plans.of::<Q>(&storage.tables);
        let location = storage.slots.locate(entity)?;
        let table = Some(&storage.tables[location.table()]).filter(|table| Q::matches(table))?;
        let mut cursor = Q::cursor(&mut Borrows::of(&mut storage.stores, &plan.accesses));
        let mut chunk = Q::chunk(&mut cursor, location.table(), table, &table.entities);
        Q::split_off(&mut chunk, location.row());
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
        let storage = &mut self.storage;
        let mut taken = SmallVec::<[(Access, Box<dyn Store>); 8]>::new();
        for &access in &storage.plans.of::<Q>(&storage.tables).accesses {
            let store = storage.stores.get_mut(access.component.index());
            taken.extend(store.and_then(Option::take).map(|store| (access, store)));
        }
        self.guarded(|world| {
            let mut borrows = Borrows::default();
            for (access, store) in &mut taken {
                borrows.push(*access, &mut **store);
            }
            world.walk::<Q>(&mut borrows, &mut callback);
        });
        for (access, store) in taken {
            self.storage.stores[access.component.index()] = Some(store);
        }
        self.settle();
    }

    fn walk<Q: Query>(
        &mut self,
        borrows: &mut Borrows,
        callback: &mut impl FnMut(Q::Item<'_>, &mut WorldContext),
    ) {
        let accesses = &self.storage.plans.of::<Q>(&self.storage.tables).accesses;
        let held: SmallVec<[_; 8]> = (accesses.iter())
            .map(|access| (*access, borrows.shared(access.component.index())))
            .collect();
        // The context needs the whole world, so the entities of the matching tables are copied.
        let mut entities = std::mem::take(&mut self.walked);
        let mut cursor = Q::cursor(&mut borrows.reborrow());
        let plan = self.storage.plans.of::<Q>(&self.storage.tables);
        let tables = plan.tables.len();
        for &id in &plan.tables {
            entities.extend_from_slice(&self.storage.tables[id as usize].entities);
        }
        let mut rest = &entities[..];
        for nth in 0..tables {
            let id = self.storage.plans.of::<Q>(&self.storage.tables).tables[nth] as usize;
            let table = &self.storage.tables[id];
            let rows;
            (rows, rest) = rest.split_at(table.entities.len());
            let chunk = Q::chunk(&mut cursor, id, table, rows);
            let mut ctx = WorldContext::holding(self, &held);
            Q::rows(chunk, rows.len()).for_each(|row| callback(Q::item(row), &mut ctx));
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
