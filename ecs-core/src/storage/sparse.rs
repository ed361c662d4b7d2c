//! Sparse sets, for the types that say `#[component(sparse)]`.
//!
//! A set is a [`Table`] of one type that no query walks, with an index from slots to its rows. Its
//! values are a column like any other, so hooks, the write log and snapshots need no second way.
//!
//! Whoever makes an entity pushes all its values to one table. If some are sparse, that is a
//! staging table, which never has an entity: placing one hands its values on.

use std::borrow::Cow;

use super::table::Role;
use super::{
    AnyComponent, AnyStore, ComponentType, STORED, SetRows, Storage, Table, Tables, index_of,
};
use crate::entity::{Entity, Location};

impl Table {
    #[inline]
    fn push_to_set(&mut self, entity: Entity) -> Option<u32> {
        self.set_rows.get(entity).is_none().then(|| {
            let row = self.entities.len() as u32;
            self.set_rows.set(entity, row);
            self.entities.push(entity);
            row
        })
    }

    #[inline]
    fn remove_from_set(&mut self, entity: Entity, row: u32) {
        if let Some(moved) = self.entities.pop()
            && let Some(gap) = self.entities.get_mut(row as usize)
        {
            *gap = moved;
            self.set_rows.set(moved, row);
        }
        self.set_rows.set(entity, SetRows::ABSENT);
    }
}

impl Tables {
    /// Where an entity's value of a sparse type is. The handle must not be stale.
    #[inline]
    pub(crate) fn locate_sparse(&self, entity: Entity, index: usize) -> Option<Location> {
        let table = self.set_of(index)?;
        let row = self[table as usize].set_rows.get(entity)?;
        Some(Location { table, row })
    }

    /// Where the entity whose row is `location` has its value of a type, if it has one.
    #[inline]
    pub(crate) fn find(
        &self,
        entity: Entity,
        location: Location,
        component: ComponentType,
    ) -> Option<Location> {
        if component.is_sparse() {
            self.locate_sparse(entity, component.index())
        } else {
            self.has(location.table(), component.index())
                .then_some(location)
        }
    }

    /// Where to look for the `C` of the entity whose row is `location`.
    #[inline]
    pub(crate) fn locate<C: AnyComponent>(
        &self,
        entity: Entity,
        location: Location,
    ) -> Option<Location> {
        if C::SPARSE {
            self.locate_sparse(entity, index_of::<C>())
        } else {
            Some(location)
        }
    }
}

/// A table's types with some sparse ones, in name order.
pub(crate) fn with_sparse_types(
    types: &[ComponentType],
    sparse: impl Iterator<Item = ComponentType>,
) -> Cow<'_, [ComponentType]> {
    let mut types = Cow::Borrowed(types);
    for component in sparse {
        insert_by_name(types.to_mut(), component);
    }
    types
}

pub(crate) fn insert_by_name(types: &mut Vec<ComponentType>, component: ComponentType) {
    let position = types.partition_point(|other| other.cmp_by_name(component).is_lt());
    types.insert(position, component);
}

/// Puts a row's value last in its column, and the last value in that row.
fn swap_with_last(store: &mut dyn AnyStore, table: u32, row: usize) {
    let row = row as u32;
    store.move_row(Location { table, row }, table as usize);
}

impl Storage {
    /// Where to look for an entity's `C`. It may have none even so.
    #[inline]
    pub(crate) fn locate<C: AnyComponent>(&self, entity: Entity) -> Option<Location> {
        self.tables
            .locate::<C>(entity, self.slots.locate_loosely(entity)?)
    }

    /// Where an entity's value of a type is, if it has one.
    #[inline]
    pub(crate) fn find(&self, entity: Entity, component: ComponentType) -> Option<Location> {
        self.tables
            .find(entity, self.slots.locate_loosely(entity)?, component)
    }

    /// Where the value is that a live entity is known to have.
    #[inline]
    pub(crate) fn location(&self, entity: Entity, component: ComponentType) -> Location {
        if component.is_sparse() {
            let location = self.tables.locate_sparse(entity, component.index());
            location.expect("the entity has the component")
        } else {
            self.slots.location(entity)
        }
    }

    /// The sparse types of a live entity.
    #[inline]
    pub(crate) fn sparse_types(&self, entity: Entity) -> impl Iterator<Item = ComponentType> {
        let sets = self
            .tables
            .sets()
            .iter()
            .map(|&id| &self.tables[id as usize]);
        sets.filter(move |set| set.set_rows.get(entity).is_some())
            .map(|set| set.types[0])
    }

    /// A live entity's types, in name order.
    #[inline]
    pub(crate) fn types_of(&self, entity: Entity) -> Cow<'_, [ComponentType]> {
        let table = &self.tables[self.slots.location(entity).table()];
        with_sparse_types(table.types(), self.sparse_types(entity))
    }

    /// The set of a sparse type. It is made if there is none.
    #[inline]
    pub(crate) fn set_for(&mut self, component: ComponentType) -> u32 {
        self.tables
            .set_of(component.index())
            .unwrap_or_else(|| self.add_set(component))
    }

    #[cold]
    fn add_set(&mut self, component: ComponentType) -> u32 {
        let id = self.tables.insert_set(component);
        self.ensure_store(component).grow(id as usize + 1);
        id
    }

    /// Gives an entity the next row of a set, unless it has one. The caller pushes the value.
    #[inline]
    pub(super) fn add_to_set(
        &mut self,
        entity: Entity,
        component: ComponentType,
    ) -> Option<Location> {
        let table = self.set_for(component);
        let row = self.tables[table as usize].push_to_set(entity)?;
        Some(Location { table, row })
    }

    /// The caller has taken the value.
    #[inline]
    pub(super) fn remove_from_set(&mut self, entity: Entity, location: Location) {
        self.tables[location.table()].remove_from_set(entity, location.row);
    }

    /// Takes an entity out of every set. `take` must remove its value.
    #[inline(never)]
    pub(super) fn remove_from_sets(
        &mut self,
        entity: Entity,
        mut take: impl FnMut(&mut dyn AnyStore, Location),
    ) {
        for nth in 0..self.tables.sets().len() {
            let table = self.tables.sets()[nth];
            let set = &mut self.tables[table as usize];
            if let Some(row) = set.set_rows.get(entity) {
                let store = self.stores[set.types[0].index()].as_deref_mut();
                take(store.expect(STORED), Location { table, row });
                set.remove_from_set(entity, row);
            }
        }
    }

    /// Hands the oldest values of a staging table on, to the sets and to the next rows of the table
    /// that it returns.
    #[inline(never)]
    pub(super) fn unstage(&mut self, staging: u32, entities: &[Entity]) -> u32 {
        let table = &self.tables[staging as usize];
        let Role::Staging { target, taken } = table.role else {
            return staging;
        };
        let (types, mut left) = (table.types.clone(), 0);
        for &component in &*types {
            let to = if component.is_sparse() {
                self.set_for(component)
            } else {
                target
            };
            let first = self.tables[to as usize].entities.len();
            let store = self.stores[component.index()].as_deref_mut().expect(STORED);
            let staged = taken + store.rows_in(staging as usize);
            for nth in 0..entities.len() {
                // Each removal fills its gap from the end, so the second half lies reversed.
                let row = (taken + nth).min(staged - 1 - taken - nth) as u32;
                store.move_row(
                    Location {
                        table: staging,
                        row,
                    },
                    to as usize,
                );
                // It goes before any values that were pushed there for later entities.
                for row in first + nth..store.rows_in(to as usize) - 1 {
                    swap_with_last(store, to, row);
                }
            }
            left = store.rows_in(staging as usize);
            for &entity in entities.iter().filter(|_| component.is_sparse()) {
                self.add_to_set(entity, component);
            }
        }
        let taken = if left == 0 { 0 } else { taken + entities.len() };
        self.tables[staging as usize].role = Role::Staging { target, taken };
        target
    }

    /// Puts a set in the order in which queries meet its entities. Safe code can then borrow its
    /// values mutably, by splitting them off one after another.
    pub(crate) fn sort_set(&mut self, component: ComponentType) {
        let Some(id) = self.tables.set_of(component.index()) else {
            return;
        };
        let key = |&entity: &Entity| {
            let location = self.slots.location(entity);
            (location.table, location.row)
        };
        let set = &mut self.tables[id as usize];
        if set.entities.is_sorted_by_key(key) {
            return;
        }
        set.entities.sort_unstable_by_key(key);
        let store = self.stores[component.index()].as_deref_mut().expect(STORED);
        // The index still says where each value is. Each cycle of moves is followed to its end.
        for start in 0..set.entities.len() {
            let mut row = start;
            while let Some(from) = set.set_rows.get(set.entities[row]) {
                set.set_rows.set(set.entities[row], row as u32);
                let from = from as usize;
                if from == start {
                    break;
                }
                let is_last = from == set.entities.len() - 1;
                for &row in &[row, from, row][..if is_last { 1 } else { 3 }] {
                    swap_with_last(store, id, row);
                }
                row = from;
            }
        }
    }
}
