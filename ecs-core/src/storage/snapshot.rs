//! Copies of the storage, which share all that was not written between them.
//!
//! A copy of a column is [`Patched`]. The write log says which rows have been written since the last.

use std::sync::{Arc, Weak};

use super::{
    AnyStore, BoxedValue, CloneableStore, ColumnCopy, ComponentType, ReaderId, STORED, SetRows,
    Storage, Table, Tables,
};
use crate::entity::{Entity, EntityMapper, Location, SlotsCopy};
use crate::panic::PendingPanic;
use crate::shareable::{Patched, Shared};

/// For one type, the copy that each column equals, but for the rows that are marked.
pub(super) struct LatestCopies {
    reader: ReaderId,
    by_table: Vec<Weak<ColumnCopy>>,
}

pub(crate) struct TableCopy {
    pub(crate) is_active: bool,
    pub(crate) types: Arc<[ComponentType]>,
    entities: Shared<Vec<Entity>>,
    /// Present for a sparse set.
    set_rows: Option<Shared<Vec<u32>>>,
    /// One for each type, unless there is no entity.
    columns: Vec<Arc<ColumnCopy>>,
}

impl TableCopy {
    fn is_like(&self, table: &Table) -> bool {
        self.is_active == table.is_active()
            && self.types == table.types
            && self.set_rows.is_some() == table.is_set()
    }
}

/// Every slot, table and value.
pub(crate) struct StorageCopy {
    pub(crate) slots: SlotsCopy,
    pub(crate) tables: Vec<TableCopy>,
    /// Which of the tables are sparse sets.
    sets: Vec<u32>,
}

impl StorageCopy {
    /// The sparse types of an entity that it has.
    pub(crate) fn sparse_types(&self, entity: Entity) -> impl Iterator<Item = ComponentType> {
        self.sets.iter().filter_map(move |&id| {
            let set = &self.tables[id as usize];
            let row = set.set_rows.as_ref()?.get(entity.index())?;
            (row != SetRows::ABSENT).then_some(set.types[0])
        })
    }
}

/// The clones that make one column equal to a copy.
struct ColumnEdit {
    component: ComponentType,
    table: usize,
    copy: Arc<ColumnCopy>,
    /// `None` for all.
    rows: Option<Vec<u32>>,
    values: BoxedValue,
}

/// All the clones that a rollback needs, so that applying it cannot fail.
pub(crate) struct Rollback<'a> {
    copy: &'a StorageCopy,
    edits: Vec<ColumnEdit>,
}

impl Rollback<'_> {
    /// The edit that overwrites a stored value, and the place of the new value in it.
    fn find(&self, component: ComponentType, location: Location) -> Option<(usize, usize)> {
        let first = self
            .edits
            .partition_point(|edit| edit.table < location.table());
        let mut edits = (first..)
            .zip(&self.edits[first..])
            .take_while(|(_, edit)| edit.table == location.table());
        let (nth, edit) = edits.find(|(_, edit)| edit.component == component)?;
        let place = (edit.rows.as_ref())
            .map_or(Ok(location.row()), |rows| rows.binary_search(&location.row));
        Some((nth, place.ok()?))
    }

    /// Whether an entity's stored value stays as it is, and where it is.
    pub(crate) fn leaves(
        &self,
        entity: Entity,
        component: ComponentType,
        location: Location,
    ) -> bool {
        let table = self
            .copy
            .tables
            .get(location.table())
            .filter(|it| it.types.contains(&component));
        table.is_some_and(|it| it.entities.get(location.row()) == Some(entity))
            && self.find(component, location).is_none()
    }
}

fn cloneable(store: &mut dyn AnyStore) -> &mut dyn CloneableStore {
    store
        .as_cloneable()
        .expect("a copy has only types that can be cloned")
}

impl Storage {
    /// The types that some entity has and that cannot be cloned, each once, in name order.
    pub(crate) fn uncloneable_types(&self) -> Vec<ComponentType> {
        let tables = self
            .tables
            .all()
            .iter()
            .filter(|table| !table.entities.is_empty());
        let types = tables.flat_map(Table::types).copied();
        let mut types: Vec<_> = types
            .filter(|component| !component.info().can_clone)
            .collect();
        types.sort_unstable_by(|a, b| a.cmp_by_name(*b));
        types.dedup();
        types
    }

    fn latest(
        &mut self,
        component: ComponentType,
        table: usize,
    ) -> (&mut dyn AnyStore, &mut LatestCopies) {
        self.ensure_store(component).grow(table + 1);
        let store = self.stores[component.index()].as_deref_mut().expect(STORED);
        if component.index() >= self.copies.len() {
            self.copies.resize_with(component.index() + 1, || None);
        }
        let latest = self.copies[component.index()].get_or_insert_with(|| LatestCopies {
            reader: store.log().open(),
            by_table: Vec::new(),
        });
        if table >= latest.by_table.len() {
            latest.by_table.resize(table + 1, Weak::new());
        }
        (store, latest)
    }

    /// The latest copy of a column and the rows written since, unless all may have been.
    fn changes(
        &mut self,
        component: ComponentType,
        table: usize,
    ) -> Option<(Arc<ColumnCopy>, Vec<u32>)> {
        let (store, latest) = self.latest(component, table);
        let marks = store.log().read(latest.reader).table(table);
        let rows = marks.map_or(Some(&[][..]), |marks| marks.some())?;
        Some((latest.by_table[table].upgrade()?, rows.to_vec()))
    }

    fn clear_marks(&mut self) {
        for (store, latest) in self.stores.iter_mut().zip(&self.copies) {
            if let (Some(store), Some(latest)) = (store, latest) {
                store.log().clear(latest.reader);
            }
        }
    }

    /// There must be no [`uncloneable_types`](Self::uncloneable_types).
    pub(crate) fn copy(&mut self) -> StorageCopy {
        let mut tables = Vec::with_capacity(self.tables.all().len());
        for id in 0..self.tables.all().len() {
            let table = &mut self.tables[id];
            let (is_active, types, entities) = (
                table.is_active(),
                table.types.clone(),
                table.entities.share(),
            );
            let set_rows = table.is_set().then(|| table.set_rows.0.share());
            let columns = types.iter().filter(|_| entities.len() > 0);
            let columns = columns
                .map(|&one| self.copy_column(one, id, entities.len()))
                .collect();
            tables.push(TableCopy {
                is_active,
                types,
                entities,
                set_rows,
                columns,
            });
        }
        self.clear_marks();
        StorageCopy {
            slots: self.slots.share(),
            sets: self.tables.sets().to_vec(),
            tables,
        }
    }

    /// The slots whose entity, types or activity may not be the copy's. Some come twice.
    pub(crate) fn differences(&self, copy: &StorageCopy) -> Vec<usize> {
        let mut slots = self.slots.differences(&copy.slots);
        for id in 0..self.tables.all().len().max(copy.tables.len()) {
            match (self.tables.all().get(id), copy.tables.get(id)) {
                (Some(now), Some(then)) if then.is_like(now) => {
                    slots.extend(
                        then.set_rows
                            .iter()
                            .flat_map(|it| now.set_rows.0.differences(it)),
                    );
                }
                // The same location then means other types.
                (now, then) => {
                    let then = then
                        .into_iter()
                        .flat_map(|it| it.entities.rows(0..it.entities.len() as u32));
                    let now = now.into_iter().flat_map(Table::entities).copied();
                    slots.extend(now.chain(then.map(|it| it.1)).map(Entity::index));
                }
            }
        }
        slots
    }

    fn copy_column(
        &mut self,
        component: ComponentType,
        table: usize,
        len: usize,
    ) -> Arc<ColumnCopy> {
        let changes = self.changes(component, table);
        let (store, latest) = self.latest(component, table);
        let store = cloneable(store);
        let next = changes.and_then(|(last, written)| {
            last.next(len, written, |rows| store.clone_rows(table, Some(rows)))
        });
        let copy = next.unwrap_or_else(|| Patched::new(len, store.clone_rows(table, None)));
        latest.by_table[table] = Arc::downgrade(&copy);
        copy
    }

    /// Clones what differs from a copy. If a `Clone` panics, nothing has changed; if none does, the
    /// rollback must be applied. Values that are written between the two stay as they are then.
    pub(crate) fn prepare_rollback<'a>(&mut self, copy: &'a StorageCopy) -> Rollback<'a> {
        let mut edits = Vec::new();
        for (table, target) in copy.tables.iter().enumerate() {
            for (&component, column) in target.types.iter().zip(&target.columns) {
                edits.extend(self.prepare_column(component, table, column));
            }
        }
        self.clear_marks();
        Rollback { copy, edits }
    }

    fn prepare_column(
        &mut self,
        component: ComponentType,
        table: usize,
        copy: &Arc<ColumnCopy>,
    ) -> Option<ColumnEdit> {
        let changes = self.changes(component, table);
        let (store, _) = self.latest(component, table);
        let len = store.rows_in(table);
        let rows = match changes {
            Some((last, written))
                if Arc::ptr_eq(&last, copy) && written.is_empty() && len == copy.len() =>
            {
                return None;
            }
            Some((last, written)) => last.rows_to(copy, len, written),
            None => None,
        };
        Some(ColumnEdit {
            component,
            table,
            values: cloneable(store).clone_copied(copy, rows.as_deref()),
            copy: Arc::clone(copy),
            rows,
        })
    }

    /// Lets stored values keep their skipped fields through a rollback that does not move them. That does not
    /// count as a write.
    pub(crate) fn keep_skipped(
        &mut self,
        rollback: &mut Rollback,
        values: &[(Entity, ComponentType)],
        mapper: &mut EntityMapper,
    ) {
        for &(entity, component) in values {
            let location = self.location(entity, component);
            if let Some((edit, nth)) = rollback.find(component, location) {
                let values = &mut rollback.edits[edit].values;
                cloneable(self.ensure_store(component)).swap_skipped(location, values, nth, mapper);
            }
        }
        self.clear_marks();
    }

    pub(crate) fn apply_rollback(
        &mut self,
        Rollback { copy, edits }: Rollback,
        panic: &mut PendingPanic,
    ) {
        self.truncate_columns(copy, panic);
        for edit in edits {
            let (store, latest) = self.latest(edit.component, edit.table);
            cloneable(store).write_rows(edit.table, edit.rows.as_deref(), edit.values, panic);
            latest.by_table[edit.table] = Arc::downgrade(&edit.copy);
            for marks in store.log().others(latest.reader) {
                let table = edit.table as u32;
                match &edit.rows {
                    Some(rows) => rows
                        .iter()
                        .for_each(|&row| marks.mark(Location { table, row })),
                    None => marks.mark_table(edit.table),
                }
            }
        }
        // The age of a table is its place in every query, so those made since must go.
        let mut known = self.tables.all().iter().enumerate();
        if !known.all(|(id, table)| copy.tables.get(id).is_some_and(|it| it.is_like(table))) {
            self.tables = Tables::default();
        }
        for (id, target) in copy.tables.iter().enumerate() {
            if id == self.tables.all().len() {
                match target.set_rows {
                    Some(_) => self.set_for(target.types[0]),
                    None => self.table_for(target.is_active, &target.types),
                };
            }
            if let Some(rows) = &target.set_rows {
                self.tables[id].set_rows.0.restore(rows);
            }
            self.tables[id].entities.restore(&target.entities);
            self.tables.update_occupied(id);
        }
        self.slots.restore(&copy.slots);
    }

    /// Drops the values that are past the end of the copy's columns.
    fn truncate_columns(&mut self, copy: &StorageCopy, panic: &mut PendingPanic) {
        for (id, table) in self.tables.all().iter().enumerate() {
            for component in table.types() {
                let target = copy
                    .tables
                    .get(id)
                    .filter(|it| it.types.contains(component));
                let len = target.map_or(0, |target| target.entities.len());
                let store = self.stores[component.index()].as_deref_mut().expect(STORED);
                for row in (len as u32..store.rows_in(id) as u32).rev() {
                    store.drop_row(
                        Location {
                            table: id as u32,
                            row,
                        },
                        panic,
                    );
                }
            }
        }
    }
}
