use std::any::{Any, TypeId};

use super::{
    AnyBuffer, AnyComponent, Buffer, CloneableStore, Columns, FieldVisitor, Mut, Opaque, ReaderId,
    Ref, ReferenceIndex, RowSet, STORED, Tables, TypeInfo, WriteLog, index_of,
};
use crate::entity::{Entity, Location, Slots};
use crate::panic::PendingPanic;

/// A component's value, of a type that is known only at run time.
pub(crate) type BoxedValue = Box<dyn Any + Send + Sync>;

/// What can be done to a component's columns without knowing its type.
pub trait AnyStore: Any + Send + Sync {
    /// Makes sure that there is a column for each of the first `tables` tables.
    fn grow(&mut self, tables: usize);

    /// The rows that may have changed.
    fn log(&mut self) -> &mut WriteLog;

    /// Shows the `on_dead` fields of a value, if there is one, to the visitor.
    fn visit_references(&self, location: Location, visitor: &mut FieldVisitor);

    /// Shows the marked values to the index.
    fn index_references(
        &self,
        index: &mut ReferenceIndex,
        marked: &RowSet,
        tables: &Tables,
        slots: &Slots,
    );

    /// Lets go of `dead` in the fields that say `clear`. The caller marks the row.
    fn clear_references(&mut self, location: Location, dead: &[Entity]);

    /// Exchanges one table's column with a second store of the type that has no readers, and later
    /// back again. What is marked there meanwhile reaches this store's log.
    fn swap_table(&mut self, other: &mut dyn AnyStore, table: usize);

    /// What snapshots need, if the type can be cloned.
    fn as_cloneable(&mut self) -> Option<&mut dyn CloneableStore>;

    /// Frees every column. They must be empty.
    fn drop_columns(&mut self);

    /// The length of a table's column.
    fn rows_in(&self, table: usize) -> usize;

    /// Moves a value to the end of another table's column.
    fn move_row(&mut self, from: Location, to: usize);

    /// Moves a value out of its column.
    fn take_row(&mut self, location: Location) -> BoxedValue;

    /// Drops a value. If its destructor panics, and `panic` is empty, the panic goes there.
    fn drop_row(&mut self, location: Location, panic: &mut PendingPanic);
}

/// Makes the empty containers of one component type.
struct Containers {
    store: fn() -> Box<dyn AnyStore>,
    buffer: fn() -> Box<dyn AnyBuffer>,
}

impl TypeInfo {
    /// Describes `C`, which is `name` in a scene and `type_name` in Rust.
    pub const fn of<C: AnyComponent>(
        name: &'static str,
        type_name: &'static str,
        hooks: Option<Opaque>,
        codec: Opaque,
    ) -> Self {
        _ = C::REMOVE_ONE_REQUIRES_IF_THEY_FORM_A_CYCLE;
        Self {
            name,
            requires: C::REQUIRES,
            type_name,
            path: std::any::type_name::<C>,
            id: TypeId::of::<C>(),
            can_clone: C::CLONE.is_some(),
            is_sparse: C::SPARSE,
            has_references: C::REFERENCES.is_some(),
            may_have_skipped: C::SWAP_SKIPPED.is_some(),
            store: const {
                &Containers {
                    store: Store::<C>::boxed,
                    buffer: || Box::new(Buffer::<C>::new()),
                }
            },
            hooks,
            codec,
        }
    }

    fn containers(&self) -> &Containers {
        let containers = (self.store as &dyn Any).downcast_ref();
        containers.expect("`of` links a type to its containers")
    }

    pub(crate) fn new_store(&self) -> Box<dyn AnyStore> {
        (self.containers().store)()
    }

    pub(crate) fn new_buffer(&self) -> Box<dyn AnyBuffer> {
        (self.containers().buffer)()
    }
}

/// The values of one component type. Every way to change them marks the log.
pub struct Store<C: AnyComponent> {
    pub(super) columns: C::Columns,
    log: WriteLog,
}

impl<C: AnyComponent> Store<C> {
    fn boxed() -> Box<dyn AnyStore> {
        Box::new(Self {
            columns: C::Columns::new(),
            log: WriteLog::default(),
        })
    }

    #[inline]
    pub(crate) fn columns(&self) -> &C::Columns {
        &self.columns
    }

    #[inline]
    pub(crate) fn get(&self, location: Location) -> Option<Ref<'_, C>> {
        self.columns.get(location.table(), location.row())
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, location: Location) -> Option<Mut<'_, C>> {
        let value = self.columns.get_mut(location.table(), location.row())?;
        self.log.mark(location);
        Some(value)
    }

    /// The value at each location that is given. They must exist, and differ.
    pub(crate) fn get_disjoint_mut<const N: usize>(
        &mut self,
        locations: [Option<Location>; N],
    ) -> [Option<Mut<'_, C>>; N] {
        let mut order: [usize; N] = std::array::from_fn(|nth| nth);
        order.sort_unstable_by_key(|&nth| locations[nth].map(|at| (at.table, at.row)));
        let lengths = locations.map(|at| at.map_or(0, |at| self.columns.rows_in(at.table())));
        let mut values = std::array::from_fn(|_| None);
        // What is left of the present table's column, and where that starts.
        let (mut cursor, mut left) = (self.columns.cursor(), None::<(Location, _)>);
        for (nth, at) in order
            .into_iter()
            .filter_map(|nth| Some((nth, locations[nth]?)))
        {
            let (skipped, mut rest) = match left {
                Some((start, rest)) if start.table == at.table => (at.row() - start.row(), rest),
                _ => (
                    at.row(),
                    C::Columns::slice_mut(&mut cursor, at.table(), lengths[nth]),
                ),
            };
            C::Columns::split_off_mut(&mut rest, skipped);
            values[nth] = C::Columns::rows_mut(C::Columns::split_off_mut(&mut rest, 1)).next();
            left = Some((
                Location {
                    row: at.row + 1,
                    ..at
                },
                rest,
            ));
            self.log.mark(at);
        }
        values
    }

    /// The caller marks what it changes or borrows mutably, if there is a set to mark it in.
    #[inline]
    pub(crate) fn columns_and_marks(&mut self) -> (&mut C::Columns, Option<&mut RowSet>) {
        (&mut self.columns, self.log.marks())
    }

    /// Looks at a whole value, which a `columns` component must put together for that.
    #[inline]
    pub(crate) fn with_value<R>(&mut self, location: Location, read: impl FnOnce(&C) -> R) -> R {
        self.columns
            .with_value(location.table(), location.row(), read)
    }

    /// Shows each value whose row is marked for a reader.
    pub(crate) fn for_each_written(
        &mut self,
        reader: ReaderId,
        tables: &Tables,
        mut visit: impl FnMut(Entity, &C),
    ) {
        for (table, entities, rows) in self.log.read(reader).tables(tables, index_of::<C>()) {
            for row in rows.below(entities.len()) {
                (self.columns).with_value(table, row, |value| visit(entities[row], value));
            }
        }
    }

    /// Makes the values the column of a table that has none.
    pub(crate) fn fill(&mut self, table: usize, values: Vec<C>) {
        if let Some(marks) = self.log.marks() {
            marks.mark_table(table);
        }
        self.columns.replace_column(table, values);
    }

    pub(crate) fn reserve(&mut self, table: usize, more: usize) {
        self.columns.reserve(table, more);
    }

    #[inline]
    pub(crate) fn push(&mut self, table: usize, value: C) {
        if let Some(marks) = self.log.marks() {
            marks.mark(Location::new(table, self.columns.rows_in(table)));
        }
        self.columns.push(table, value);
    }

    #[inline]
    pub(crate) fn swap_remove(&mut self, location: Location) -> C {
        let value = self.columns.swap_remove(location.table(), location.row());
        self.log.mark(location);
        value
    }

    /// Apart, so that the usual move makes no call and saves no registers.
    #[inline(never)]
    fn move_row_slowly(&mut self, from: Location, to: usize) {
        let value = self.swap_remove(from);
        self.push(to, value);
    }

    /// Undoes `swap_remove`.
    #[inline]
    pub(crate) fn put_back(&mut self, location: Location, value: C) {
        self.push(location.table(), value);
        (self.columns).swap_with_last(location.table(), location.row());
    }
}

impl dyn AnyStore {
    #[inline]
    pub(crate) fn typed<C: AnyComponent>(&self) -> Option<&Store<C>> {
        (self as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn typed_mut<C: AnyComponent>(&mut self) -> Option<&mut Store<C>> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl<C: AnyComponent> AnyStore for Store<C> {
    fn grow(&mut self, tables: usize) {
        self.columns.grow(tables);
    }

    fn log(&mut self) -> &mut WriteLog {
        &mut self.log
    }

    fn visit_references(&self, location: Location, visitor: &mut FieldVisitor) {
        if const { C::REFERENCES.is_some() }
            && let (Some(references), Some(value)) = (C::REFERENCES, self.get(location))
        {
            (references.visit)(value, visitor);
        }
    }

    fn index_references(
        &self,
        index: &mut ReferenceIndex,
        marked: &RowSet,
        tables: &Tables,
        slots: &Slots,
    ) {
        if const { C::REFERENCES.is_some() } {
            index.read::<C>(&self.columns, marked, tables, slots);
        }
    }

    fn clear_references(&mut self, location: Location, dead: &[Entity]) {
        if const { C::REFERENCES.is_some() }
            && let Some(references) = C::REFERENCES
            && let Some(value) = self.columns.get_mut(location.table(), location.row())
        {
            (references.clear)(value, dead);
        }
    }

    fn swap_table(&mut self, other: &mut dyn AnyStore, table: usize) {
        let other = other.typed_mut::<C>().expect(STORED);
        other.columns.grow(table + 1);
        self.columns.swap_column(&mut other.columns, table);
        self.log.adopt_marks(&mut other.log, table);
    }

    fn as_cloneable(&mut self) -> Option<&mut dyn CloneableStore> {
        // A constant condition, so that none of that code is compiled for other types.
        if const { C::CLONE.is_some() } {
            Some(self)
        } else {
            None
        }
    }

    fn drop_columns(&mut self) {
        self.columns = C::Columns::new();
    }

    fn rows_in(&self, table: usize) -> usize {
        self.columns.rows_in(table)
    }

    fn move_row(&mut self, from: Location, to: usize) {
        if self.log.marks().is_some() || !self.columns.try_move(from.table(), from.row(), to) {
            self.move_row_slowly(from, to);
        }
    }

    fn take_row(&mut self, location: Location) -> BoxedValue {
        Box::new(self.swap_remove(location))
    }

    fn drop_row(&mut self, location: Location, panic: &mut PendingPanic) {
        panic.dispose(self.swap_remove(location));
    }
}
