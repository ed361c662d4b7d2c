//! Placing a batch: all or nothing.
//!
//! Every value is pushed to its column before the first entity is placed. A `Clone` that panics so
//! leaves nothing to undo but the ends of some columns.

use smallvec::SmallVec;

use super::{EntityBatch, Link, Run};
use crate::dispatch::Cause;
use crate::entity::{Entity, EntityMapper};
use crate::storage::{ComponentType, Storage};
use crate::world::{UnknownData, World};

/// A batch, and how its values leave it.
pub(crate) trait BatchSource {
    fn batch(&self) -> &EntityBatch;

    /// Pushes the value in a cell, and the next ones of its column, to a table.
    fn push(
        &mut self,
        cell: usize,
        count: usize,
        to: (&mut Storage, u32),
        mapper: &mut EntityMapper,
    );
}

const FILLED: &str = "a row's types have columns";

/// They are moved out, and refer to the world's entities already.
impl BatchSource for &mut EntityBatch {
    fn batch(&self) -> &EntityBatch {
        self
    }

    fn push(&mut self, cell: usize, count: usize, to: (&mut Storage, u32), _: &mut EntityMapper) {
        let (column, _) = self.columns[self.types[cell].index()]
            .as_mut()
            .expect(FILLED);
        column.store_next(to.0, to.1 as usize, count);
    }
}

/// They are cloned and mapped, so the batch can be placed again.
impl BatchSource for &EntityBatch {
    #[inline]
    fn batch(&self) -> &EntityBatch {
        self
    }

    #[inline]
    fn push(
        &mut self,
        cell: usize,
        count: usize,
        to: (&mut Storage, u32),
        mapper: &mut EntityMapper,
    ) {
        let (column, _) = self.columns[self.types[cell].index()]
            .as_ref()
            .expect(FILLED);
        column.clone_to_table(self.positions[cell] as usize, count, to, mapper);
    }
}

/// Components that the first row gets besides, or in place of its own.
pub(crate) struct Overrides<'a> {
    /// The row's own types, and then the others.
    pub(crate) all: &'a [ComponentType],
    pub(crate) given: &'a [ComponentType],
    /// Pushes the given values to a table's columns.
    pub(crate) push: &'a mut dyn FnMut(&mut World, u32),
}

/// For each run of like rows, its table and where it ends.
type Runs = SmallVec<[(u32, usize); 4]>;

impl World {
    /// Brings the reserved `handles` to life as the rows of a batch. `map` gives the handle of each id.
    ///
    /// Returns whether anybody may want [`notify_placed`](Self::notify_placed), or `None` if user code
    /// has panicked or failed. The handles have then been given back.
    #[inline]
    pub(crate) fn place_batch(
        &mut self,
        mut values: impl BatchSource,
        handles: &[Entity],
        map: &dyn Fn(Entity) -> Entity,
        mut overrides: Option<&mut Overrides>,
    ) -> Option<bool> {
        let (mut runs, mut is_pushed) = (Runs::new(), false);
        self.catching(|world| {
            let mapper = &mut EntityMapper::new(map);
            mapper.is_identity = values.batch().has_no_references;
            world.push_runs(&mut values, mapper, overrides.as_deref_mut(), &mut runs);
            is_pushed = !mapper.has_failed;
        });
        if !is_pushed {
            for &(table, _) in &runs {
                self.storage.drop_unplaced(table, 0, &mut self.panic);
            }
            self.cancel_reservations(handles);
            return None;
        }
        let (mut start, mut is_observed) = (0, false);
        for &(table, end) in &runs {
            is_observed |= match handles[start..end] {
                // The usual instance of a prefab, for which the compiler leaves out the loops.
                [only] => self.place(table, &[only]),
                ref run => self.place(table, run),
            };
            start = end;
        }
        let batch = values.batch();
        for (row, prefab) in &batch.origins {
            self.origins.set(handles[*row], prefab);
        }
        if batch.tags.len() | batch.disabled.len() | batch.unknown.len() | batch.links.len() > 0 {
            self.add_side_data(batch, handles, map);
            for &component in overrides.iter().flat_map(|it| it.given) {
                self.forget_component(handles[0], component);
            }
        }
        Some(is_observed)
    }

    #[inline]
    fn push_runs(
        &mut self,
        values: &mut impl BatchSource,
        mapper: &mut EntityMapper,
        mut overrides: Option<&mut Overrides>,
        runs: &mut Runs,
    ) {
        let mut next = 0;
        while let batch = values.batch()
            && let Some(first) = batch.runs.get(next)
        {
            let (cells, overrides) = (first.cells(), overrides.take());
            let types = &batch.types[cells.clone()];
            let is_alike = |run: &&Run| {
                overrides.is_none()
                    && run.is_active == first.is_active
                    && batch.types[run.cells()] == *types
            };
            next += 1 + batch.runs[next + 1..].iter().take_while(is_alike).count();
            let end = batch.runs[next - 1].rows.end as usize;
            let count = end - first.rows.start as usize;
            let (all, given) = overrides
                .as_ref()
                .map_or((types, &[][..]), |it| (it.all, it.given));
            let own_table = self.storage.table_for(first.is_active, all);
            let table = self.storage.complete_table(own_table);
            runs.push((table, end));
            if table != own_table {
                self.storage.push_missing(own_table, table, count);
            }
            for cell in cells {
                if !given.contains(&values.batch().types[cell]) {
                    values.push(cell, count, (&mut self.storage, table), mapper);
                }
            }
            if let Some(overrides) = overrides {
                (overrides.push)(self, table);
            }
        }
    }

    fn add_side_data(
        &mut self,
        batch: &EntityBatch,
        handles: &[Entity],
        map: &dyn Fn(Entity) -> Entity,
    ) {
        for (row, tag) in &batch.tags {
            self.tags.add(handles[*row], &batch.text[tag.clone()]);
        }
        for &(row, component) in &batch.disabled {
            self.set_disabled(handles[row], component, true);
        }
        for (row, data) in &batch.unknown {
            let data = self
                .unknown
                .of_entities
                .entry(handles[*row])
                .insert(data.clone());
            UnknownData::map_references(data, map);
        }
        for &Link { child, parent, .. } in &batch.links {
            // A parent outside the batch may have died.
            if self.is_member(map(parent)) {
                self.hierarchy.link(map(child), map(parent));
            }
        }
        for link in &batch.links {
            self.inherit_inactivity(map(link.child));
        }
        // Entities that were taken get their places back in the reverse order of their going.
        for link in batch.links.iter().rev() {
            let child = map(link.child);
            match link.before {
                Some(Entity::NONE) => {
                    if let Some(parent) = self.hierarchy.unlink(child) {
                        self.hierarchy.link(child, parent);
                    }
                }
                Some(sibling) => self.move_before(child, map(sibling)),
                None => {}
            }
        }
    }

    /// Runs the hooks and events of the rows of a batch that has been placed, in the order of `rows`.
    pub(crate) fn notify_placed(
        &mut self,
        batch: &EntityBatch,
        handles: &[Entity],
        rows: impl Iterator<Item = usize>,
        cause: Cause,
        is_from_file: bool,
    ) {
        for (row, entity) in rows.map(|row| (row, handles[row])) {
            // A reload's edits come between the placing and this.
            if self.is_alive(entity) {
                self.notify_spawn(entity, batch.types(row), cause, is_from_file);
            }
        }
    }

    /// Places a batch whose values refer to the world's entities, and runs its hooks.
    pub(crate) fn move_in(
        &mut self,
        mut batch: EntityBatch,
        handles: &[Entity],
        map: &dyn Fn(Entity) -> Entity,
        cause: Cause,
    ) {
        if self.place_batch(&mut batch, handles, map, None) == Some(true) {
            self.notify_placed(&batch, handles, 0..handles.len(), cause, false);
        }
    }
}
