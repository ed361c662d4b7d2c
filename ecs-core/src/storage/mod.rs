//! Where values live. Storage knows nothing of events, hooks or JSON.
//!
//! Entities with the same component types share a [`Table`], which lists those types and the
//! entities, row by row. The values are not in the table: each type has one store, which holds a
//! column for every table. A query so needs one downcast for each type, however many tables it
//! walks.

mod columns;
mod fields;
mod per_field;
mod store;
mod table;

use std::any::TypeId;

use foldhash::HashMap;

pub use columns::{Columns, Lane, LaneCursor};
pub use fields::{Field, FieldMut, Owners};
pub use store::Store;
pub(crate) use store::new_store;
pub(crate) use table::Presence;
pub use table::Table;

use crate::caught::Caught;
use crate::component::{AnyComponent, ComponentType, index_of};
use crate::entity::{Entity, Location, Slots};
use crate::query::Plans;

/// Every entity's row and every component's value.
#[derive(Default)]
pub struct Storage {
    pub(crate) slots: Slots,
    pub(crate) tables: Vec<Table>,
    /// By type index. `None` for a type that is in no table, or that `each` has borrowed.
    pub(crate) stores: Vec<Option<Box<dyn Store>>>,
    pub(crate) plans: Plans,
    by_key: HashMap<(Presence, Box<[ComponentType]>), u32>,
    by_bundle: HashMap<TypeId, u32>,
    /// Spawns come in runs of one bundle type, and a comparison is cheaper than a look-up.
    last_bundle: Option<(TypeId, u32)>,
}

impl Storage {
    #[inline]
    pub(crate) fn table_of(&self, entity: Entity) -> Option<&Table> {
        let location = self.slots.locate_loosely(entity)?;
        self.tables.get(location.table())
    }

    #[inline]
    pub(crate) fn columns<C: AnyComponent>(&self) -> Option<&C::Columns> {
        self.stores.get(index_of::<C>())?.as_deref()?.columns::<C>()
    }

    #[inline]
    pub(crate) fn columns_mut<C: AnyComponent>(&mut self) -> Option<&mut C::Columns> {
        let store = self.stores.get_mut(index_of::<C>())?;
        store.as_deref_mut()?.columns_mut::<C>()
    }

    /// The columns of a type that some table is known to have.
    #[inline]
    pub(crate) fn stored<C: AnyComponent>(&mut self) -> &mut C::Columns {
        self.columns_mut::<C>()
            .expect("a table's types have stores")
    }

    pub(crate) fn store(&self, component: ComponentType) -> &dyn Store {
        let store = self.stores[component.index()].as_deref();
        store.expect("a table's types have stores")
    }

    pub(crate) fn ensure_store(&mut self, component: ComponentType) -> &mut dyn Store {
        if component.index() >= self.stores.len() {
            self.stores.resize_with(component.index() + 1, || None);
        }
        &mut **self.stores[component.index()].get_or_insert_with(|| component.new_store())
    }

    /// The table of these types, which may come in any order and more than once.
    pub(crate) fn table_for(&mut self, presence: Presence, types: &[ComponentType]) -> u32 {
        let mut types = types.to_vec();
        types.sort_unstable_by(|a, b| a.cmp_by_name(*b));
        types.dedup();
        let key = (presence, types.into_boxed_slice());
        if let Some(&table) = self.by_key.get(&key) {
            return table;
        }
        let id = self.tables.len() as u32;
        for &component in &key.1 {
            self.ensure_store(component).grow(id as usize + 1);
        }
        let table = Table::new(presence, key.1.clone());
        self.plans.offer(id, &table);
        self.tables.push(table);
        self.by_key.insert(key, id);
        id
    }

    #[inline]
    pub(crate) fn table_for_bundle(
        &mut self,
        id: TypeId,
        list: fn(&mut Vec<ComponentType>),
    ) -> u32 {
        match self.last_bundle {
            Some((last, table)) if last == id => table,
            _ => self.look_up_bundle(id, list),
        }
    }

    fn look_up_bundle(&mut self, id: TypeId, list: fn(&mut Vec<ComponentType>)) -> u32 {
        let table = self.by_bundle.get(&id).copied().unwrap_or_else(|| {
            let mut types = Vec::new();
            list(&mut types);
            let table = self.table_for(Presence::Active, &types);
            self.by_bundle.insert(id, table);
            table
        });
        self.last_bundle = Some((id, table));
        table
    }

    /// The table that differs from `from` in `C` alone.
    #[inline]
    pub(crate) fn table_toggling<C: AnyComponent>(&mut self, from: u32) -> u32 {
        match self.tables[from as usize].edge(index_of::<C>()) {
            Some(to) => to,
            None => self.add_edge(from, ComponentType::of::<C>()),
        }
    }

    #[cold]
    fn add_edge(&mut self, from: u32, component: ComponentType) -> u32 {
        let table = &self.tables[from as usize];
        let mut types = table.types().to_vec();
        if table.has(component.index()) {
            types.retain(|&other| other != component);
        } else {
            types.push(component);
        }
        let to = self.table_for(table.presence, &types);
        self.tables[from as usize].set_edge(component.index(), to);
        to
    }

    /// Moves an entity to the table with the same types and another presence.
    pub(crate) fn set_presence(&mut self, entity: Entity, presence: Presence) {
        let from = self.slots.location(entity);
        let to = self.tables[from.table()].twins[presence as usize].unwrap_or_else(|| {
            let types = self.tables[from.table()].types().to_vec();
            self.table_for(presence, &types)
        });
        self.tables[from.table()].twins[presence as usize] = Some(to);
        self.move_row(entity, from, to, usize::MAX);
    }

    /// Gives a reserved entity the next row of `table`. The caller pushes the values.
    #[inline]
    pub(crate) fn place(&mut self, entity: Entity, table: u32) -> Location {
        let rows = &mut self.tables[table as usize].entities;
        let row = rows.len() as u32;
        rows.push(entity);
        let location = Location { table, row };
        self.slots.place(entity, location);
        location
    }

    /// Moves a row with all its values, but for the type with the index `except`.
    pub(crate) fn move_row(
        &mut self,
        entity: Entity,
        from: Location,
        to: u32,
        except: usize,
    ) -> Location {
        for &index in self.tables[from.table()].indices() {
            if index as usize != except
                && let Some(store) = &mut self.stores[index as usize]
            {
                store.move_row(from, to as usize);
            }
        }
        self.close_row(from);
        let rows = &mut self.tables[to as usize].entities;
        let row = rows.len() as u32;
        rows.push(entity);
        let location = Location { table: to, row };
        self.slots.relocate(entity, location);
        location
    }

    /// Drops a dead entity's values and frees its slot, even if a destructor panics.
    #[inline]
    pub(crate) fn discard(&mut self, entity: Entity, panic: &mut Caught) {
        let location = self.slots.location(entity);
        for &index in self.tables[location.table()].indices() {
            if let Some(store) = &mut self.stores[index as usize] {
                store.drop_row(location, panic);
            }
        }
        self.close_row(location);
        self.slots.release(entity);
    }

    #[inline]
    fn close_row(&mut self, location: Location) {
        let rows = &mut self.tables[location.table()].entities;
        // Not `swap_remove`: reading the moved entity back from the gap would wait for memory.
        if let Some(moved) = rows.pop()
            && let Some(gap) = rows.get_mut(location.row())
        {
            *gap = moved;
            self.slots.relocate(moved, location);
        }
    }

    /// Active and inactive entities, in creation order.
    pub(crate) fn living(&self) -> Vec<Entity> {
        let mut entities = Vec::with_capacity(self.slots.len());
        for table in &self.tables {
            if table.presence != Presence::Dead {
                entities.extend_from_slice(&table.entities);
            }
        }
        self.slots.sort(&mut entities);
        entities
    }
}
