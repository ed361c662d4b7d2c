//! Where values live. Storage knows nothing of queries, events, hooks or JSON.
//!
//! Entities with the same component types share a [`Table`], which lists those types and the
//! entities, row by row. The values are not in the table: each type has one [`Store`], which holds a
//! column for every table. A query so needs one downcast for each type, however many tables it
//! walks.

mod buffer;
mod bundle;
mod cloning;
mod columns;
mod component;
mod fields;
mod per_field;
mod reference_fields;
mod references;
mod required;
mod row_index;
mod set_rows;
mod snapshot;
mod sparse;
mod store;
mod table;
mod type_info;
mod value_index;
mod writes;

use std::any::{Any, TypeId};

pub(crate) use buffer::{AnyBuffer, Buffer};
pub use bundle::{Bundle, BundleStruct, Sealed};
pub use cloning::{CloneableStore, ColumnCopy};
pub use columns::{CloneAll, ColumnCursor, Columns, VecColumns};
pub(crate) use component::index_of;
pub use component::{AnyComponent, CloneProbe, Component, Fields, FieldsMut, Mut, NoClone, Ref};
pub use fields::{Field, FieldMut, RowLookup};
pub use reference_fields::{
    FieldVisitor, MapValues, NoTargets, OnDead, References, TargetProbe, clear_field,
};
pub use references::ReferenceIndex;
pub use required::Required;
pub(crate) use required::Types;
pub(crate) use row_index::{Gap, Owners};
pub(crate) use set_rows::SetRows;
pub(crate) use snapshot::{Rollback, StorageCopy};
pub(crate) use sparse::{insert_by_name, with_sparse_types};
pub(crate) use store::BoxedValue;
pub use store::{AnyStore, Store};
pub(crate) use table::BundleTable;
use table::Role;
pub use table::{Table, Tables};
pub(crate) use type_info::with_required;
pub use type_info::{ComponentType, Opaque, Requirement, TypeInfo};
pub use value_index::Indexed;
pub(crate) use writes::ReaderId;
pub use writes::{RowSet, WriteLog};

use crate::entity::{Entity, Location, Slots};
use crate::panic::PendingPanic;

/// The message of a failure that no program can cause.
pub(crate) const STORED: &str = "a table's types have stores";

/// Every entity's row and every component's value.
#[derive(Default)]
pub struct Storage {
    pub(crate) slots: Slots,
    pub(crate) tables: Tables,
    /// By type index. `None` for a type that is in no table, or that is borrowed just now.
    pub(crate) stores: Vec<Option<Box<dyn AnyStore>>>,
    /// One for each stored type that has `on_dead` fields.
    pub(crate) references: Vec<ReferenceIndex>,
    /// By type index, for the `Indexed` types that have been looked up.
    indexes: Vec<Option<Box<dyn Any + Send + Sync>>>,
    /// The stored types that require others, in name order.
    requirers: Vec<ComponentType>,
    /// By type index, for the types that a snapshot has met.
    copies: Vec<Option<snapshot::LatestCopies>>,
}

impl Storage {
    #[inline]
    pub(crate) fn store<C: AnyComponent>(&self) -> Option<&Store<C>> {
        self.stores.get(index_of::<C>())?.as_deref()?.typed()
    }

    #[inline]
    pub(crate) fn store_mut<C: AnyComponent>(&mut self) -> Option<&mut Store<C>> {
        let store = self.stores.get_mut(index_of::<C>())?;
        store.as_deref_mut()?.typed_mut()
    }

    /// The store of a type that some table is known to have.
    #[inline]
    pub(crate) fn stored<C: AnyComponent>(&mut self) -> &mut Store<C> {
        self.store_mut().expect(STORED)
    }

    pub(crate) fn ensure_store(&mut self, component: ComponentType) -> &mut dyn AnyStore {
        if component.index() >= self.stores.len() {
            self.stores.resize_with(component.index() + 1, || None);
        }
        &mut **self.stores[component.index()].get_or_insert_with(|| {
            if component.info().has_references {
                self.references.push(ReferenceIndex::new(component));
            }
            if !component.info().requires.is_empty() {
                insert_by_name(&mut self.requirers, component);
            }
            component.info().new_store()
        })
    }

    /// The table of these types, which may come in any order and more than once. If some are
    /// sparse, it is a staging table.
    #[inline]
    pub(crate) fn table_for(&mut self, is_active: bool, types: &[ComponentType]) -> u32 {
        if !self.tables.is_of(self.tables.last_found, is_active, types) {
            let found = self.tables.of_types(is_active, types);
            self.tables.last_found = found.unwrap_or_else(|| self.make_table(is_active, types));
        }
        self.tables.last_found
    }

    #[cold]
    fn make_table(&mut self, is_active: bool, types: &[ComponentType]) -> u32 {
        let mut sorted = types.to_vec();
        sorted.sort_unstable_by(|a, b| a.cmp_by_name(*b));
        sorted.dedup();
        let mut role = Role::Entities;
        if types.iter().any(|one| one.is_sparse()) {
            let rest: Vec<_> = types
                .iter()
                .copied()
                .filter(|one| !one.is_sparse())
                .collect();
            let target = self.table_for(is_active, &rest);
            role = Role::Staging { target, taken: 0 };
        }
        let id = self.tables.get_or_insert(is_active, sorted.into(), role);
        for &component in types {
            self.ensure_store(component).grow(id as usize + 1);
        }
        id
    }

    #[inline]
    pub(crate) fn table_for_bundle<B: Bundle>(&mut self) -> BundleTable {
        match self.tables.last_bundle {
            Some((last, table)) if last == TypeId::of::<B>() => table,
            _ => self.look_up_bundle(TypeId::of::<B>(), B::list),
        }
    }

    fn look_up_bundle(&mut self, id: TypeId, list: fn(&mut Vec<ComponentType>)) -> BundleTable {
        let table = self.tables.by_bundle.get(&id).copied().unwrap_or_else(|| {
            let mut types = Vec::new();
            list(&mut types);
            let given = self.table_for(true, &types);
            let table = self.complete_table(given) as usize;
            let is_plain = table == given as usize
                && self.tables.holds_entities(table)
                && !self.tables[table].has_hooks
                && self.tables[table].types().len() == types.len();
            let table = BundleTable {
                id: table as u32,
                given,
                is_plain,
            };
            self.tables.by_bundle.insert(id, table);
            table
        });
        self.tables.last_bundle = Some((id, table));
        table
    }

    /// Gives the entity whose row is `from` a type, unless it has it. The caller pushes the value, to
    /// the place that is returned.
    #[inline(always)]
    pub(crate) fn add_type(
        &mut self,
        entity: Entity,
        from: Location,
        component: ComponentType,
    ) -> Option<Location> {
        if component.is_sparse() {
            self.add_to_set(entity, component)
        } else {
            let is_new = !self.tables.has(from.table(), component.index());
            is_new.then(|| self.toggle_type(entity, from, component))
        }
    }

    /// Takes a type from an entity. The caller has taken the value, from `from`.
    #[inline]
    pub(crate) fn remove_type(&mut self, entity: Entity, from: Location, component: ComponentType) {
        if component.is_sparse() {
            self.remove_from_set(entity, from);
        } else {
            self.toggle_type(entity, from, component);
        }
    }

    /// Moves an entity to the table that differs from its own in one type.
    #[inline]
    fn toggle_type(
        &mut self,
        entity: Entity,
        from: Location,
        component: ComponentType,
    ) -> Location {
        let edge = self.tables[from.table()].edge(component.index());
        let to = edge.unwrap_or_else(|| self.add_edge(from.table(), component));
        self.move_row(entity, from, to, component.index())
    }

    #[cold]
    fn add_edge(&mut self, from: usize, component: ComponentType) -> u32 {
        let mut types = self.tables[from].types().to_vec();
        if self.tables.has(from, component.index()) {
            types.retain(|&other| other != component);
        } else {
            types.push(component);
        }
        let to = self.table_for(self.tables[from].is_active(), &types);
        self.tables[from].set_edge(component.index(), to);
        to
    }

    /// Moves an entity to the table with the same types and the other activity.
    pub(crate) fn toggle_active(&mut self, entity: Entity) {
        let from = self.slots.location(entity);
        let to = self.tables[from.table()].twin.unwrap_or_else(|| {
            let table = &self.tables[from.table()];
            let types = table.types().to_vec();
            self.table_for(!table.is_active(), &types)
        });
        self.tables[from.table()].twin = Some(to);
        self.move_row(entity, from, to, usize::MAX);
    }

    /// Gives reserved entities the next rows of a table, whose values have been pushed.
    #[inline(always)]
    pub(crate) fn place(&mut self, mut table: u32, entities: &[Entity]) {
        if !self.tables.holds_entities(table as usize) {
            table = self.unstage(table, entities);
        }
        let first = self.tables.push(table, entities);
        self.slots.place(entities, first);
    }

    /// The same for a new entity, in a table that is no staging table.
    #[inline]
    pub(crate) fn place_new(&mut self, table: u32) -> Entity {
        let row = self.tables[table as usize].entities.len() as u32;
        let entity = self.slots.spawn(Location { table, row });
        self.tables.push(table, &[entity]);
        entity
    }

    /// Drops all but the last `keep` of each type's values that have been pushed for rows which a
    /// table does not have yet.
    #[cold]
    pub(crate) fn drop_unplaced(&mut self, table: u32, keep: u32, panic: &mut PendingPanic) {
        let next = self.tables[table as usize].entities.len() as u32;
        for component in self.tables[table as usize].types() {
            let store = self.stores[component.index()].as_mut().expect(STORED);
            for row in (next..store.rows_in(table as usize) as u32 - keep).rev() {
                store.drop_row(Location { table, row }, panic);
            }
        }
    }

    /// Moves a row with all its values, but for the type with the index `except`.
    fn move_row(&mut self, entity: Entity, from: Location, to: u32, except: usize) -> Location {
        self.for_each_store(from.table(), |component, store| {
            if component.index() != except {
                store.move_row(from, to as usize);
            }
        });
        self.remove_row(from);
        let location = self.tables.push(to, &[entity]);
        self.slots.relocate(entity, location);
        location
    }

    /// Frees a live entity's row and slot. `take` must remove its value from each store.
    #[inline]
    pub(crate) fn despawn(
        &mut self,
        entity: Entity,
        mut take: impl FnMut(&mut dyn AnyStore, Location),
    ) {
        if !self.tables.sets().is_empty() {
            self.remove_from_sets(entity, &mut take);
        }
        self.despawn_from_table(entity, take);
    }

    /// The same for an entity that has no sparse component.
    /// It is out of line because in the caller, its loop runs out of registers.
    #[inline(never)]
    pub(crate) fn despawn_from_table(
        &mut self,
        entity: Entity,
        mut take: impl FnMut(&mut dyn AnyStore, Location),
    ) {
        let location = self.slots.remove(entity);
        self.remove_row(location);
        self.for_each_store(location.table(), |_, store| take(store, location));
    }

    /// Like [`despawn`](Self::despawn), but the entity keeps its slot.
    pub(crate) fn evict(
        &mut self,
        entity: Entity,
        mut take: impl FnMut(&mut dyn AnyStore, Location),
    ) {
        self.remove_from_sets(entity, &mut take);
        let location = self.slots.vacate(entity);
        self.remove_row(location);
        self.for_each_store(location.table(), |_, store| take(store, location));
    }

    #[inline]
    fn for_each_store(
        &mut self,
        table: usize,
        mut visit: impl FnMut(ComponentType, &mut dyn AnyStore),
    ) {
        for &component in self.tables[table].types() {
            if let Some(store) = &mut self.stores[component.index()] {
                visit(component, &mut **store);
            }
        }
    }

    #[inline]
    fn remove_row(&mut self, location: Location) {
        if let Some(moved) = self.tables.swap_remove(location) {
            self.slots.relocate(moved, location);
        }
    }

    /// Forgets every table. They must be empty.
    pub(crate) fn drop_tables(&mut self) {
        self.tables = Tables::default();
        for store in self.stores.iter_mut().flatten() {
            store.drop_columns();
        }
    }

    /// Sorts the rows of every table by a key of their entities.
    pub(crate) fn sort_rows(&mut self, key: impl Fn(&Entity) -> u32) {
        for id in 0..self.tables.all().len() {
            let table = &self.tables[id];
            if table.is_set() || table.entities.is_sorted_by_key(&key) {
                continue;
            }
            let mut sorted = table.entities.to_vec();
            sorted.sort_by_key(&key);
            let last = sorted.len() - 1;
            // A move within a table swaps a row with the last.
            for (row, &entity) in sorted[..last].iter().enumerate() {
                let occupant = self.tables[id].entities[row];
                for one in [entity, occupant]
                    .into_iter()
                    .filter(|_| entity != occupant)
                {
                    self.move_row(one, self.slots.location(one), id as u32, usize::MAX);
                }
            }
        }
    }

    /// Active and inactive entities, in creation order.
    pub(crate) fn living(&self) -> Vec<Entity> {
        let mut entities = Vec::with_capacity(self.slots.len());
        for table in self.tables.all().iter().filter(|table| !table.is_set()) {
            entities.extend_from_slice(&table.entities);
        }
        self.slots.sort(&mut entities);
        entities
    }
}
