//! The import of a binary save.
//!
//! Each entity gets the slot that it had, which another may have until the world is cleared. So the import reserves and
//! names them in a world of its own, whose slots and names the real one takes over when it is empty.

use std::sync::Arc;

use super::columns::{ColumnPlan, ExactRestore, SavedColumns};
use super::import::Import;
use super::keys::Resolver;
use crate::codec::binary::{ByteReader, Damaged};
use crate::entity::Entity;
use crate::json::{Reader, clip};
use crate::reflect::{DynamicValue, ValueType};
use crate::storage::AnyBuffer;
use crate::world::{Annotations, World};

impl Import<'_> {
    /// Makes a restore an exact one, and returns all its entities in creation order. Those in the save's JSON, which have
    /// these `slots`, are returned apart, to be begun without being declared.
    ///
    /// # Errors
    ///
    /// If two entities have one name.
    pub fn restore_exactly(
        &mut self,
        saved: &Arc<SavedColumns>,
        slots: &[u32],
    ) -> Result<(Arc<[Entity]>, Vec<Entity>), String> {
        let old = &self.world.storage.slots;
        let exact = Arc::new(ExactRestore::new(saved.clone(), old));
        let mut staging = Box::new(World::new());
        staging.storage.slots = exact.slots(old);
        staging.prefabs.clone_from(&self.world.prefabs);
        self.keys.named.reserve(saved.name_count());
        for (slot, name) in &saved.directory.names {
            let claimed = staging
                .names
                .claim_in(&mut self.keys.named, exact.handle(*slot), name);
            claimed.map_err(|_| format!("two entities are named \"{}\"", clip(name)))?;
        }
        saved
            .directory
            .dead
            .iter()
            .for_each(|(entity, key)| self.keys.bind(key, exact.map(*entity)));
        (self.systems.idle, self.systems.closures) = (
            saved.directory.idle.clone(),
            saved.directory.closures.clone(),
        );
        let handles = |slots: &[u32]| -> Vec<Entity> {
            slots.iter().map(|&slot| exact.handle(slot)).collect()
        };
        let entities = (
            saved
                .by_age()
                .iter()
                .map(|&slot| exact.handle(slot))
                .collect(),
            handles(slots),
        );
        let finder = exact.clone();
        self.keys.find_exact = Some(Box::new(move |key| finder.find(key)));
        (self.exact, self.staging) = (Some(exact), Some(staging));
        Ok(entities)
    }

    /// Adds what the plan reads straight, after the entities of the JSON. Returns `false` if it has had to change the plan
    /// instead: the import must then start again.
    pub fn read_columns(&mut self, plan: &mut ColumnPlan) -> bool {
        let Some(exact) = self.exact.clone() else {
            return true;
        };
        let (saved, directory) = (&*exact.saved, &exact.saved.directory);
        self.finish_row();
        self.has_requirements = false;
        let mut first_rows = vec![None; directory.groups.len()];
        for (nth, group) in directory
            .groups
            .iter()
            .enumerate()
            .filter(|it| it.1.rows > 0 && plan.reads(saved, it.0))
            .collect::<Vec<_>>()
        {
            let (first, spans) = &saved.places[nth];
            first_rows[nth] = Some(self.batch.ids.len());
            self.batch.push_run(
                saved.slots[*first..][..group.rows as usize]
                    .iter()
                    .map(|&it| exact.handle(it)),
                group.is_active,
            );
            for (&(number, _), span) in group.columns.iter().zip(spans) {
                let number = number as usize;
                if plan.types[number].is_none_or(|of| {
                    !self.read_column(&exact, of, number, span.clone(), group.rows)
                }) {
                    plan.types[number] = None;
                    return false;
                }
            }
        }
        for number in (0..plan.types.len()).filter(|&it| directory.types[it].is_resource) {
            if plan.types[number].is_some_and(|of| self.read_resource(&exact, of, number).is_err())
            {
                plan.types[number] = None;
                return false;
            }
        }
        // Unknown data would carry such a handle into later saves.
        if plan.keeps_handles && self.keys.has_mentioned_handle.get() {
            plan.keeps_handles = false;
            return false;
        }

        let row_of = |slot| {
            let row = saved.row(slot)?;
            Some(first_rows[saved.group_of(row)]? + row - saved.places[saved.group_of(row)].0)
        };
        let (batch, words) = (
            &mut self.batch,
            Vec::from_iter(directory.words.iter().map(|it| Arc::<str>::from(&**it))),
        );
        let rows = |list: &'_ [(u32, u32)]| {
            Vec::from_iter(
                list.iter()
                    .filter_map(|&(slot, it)| Some((row_of(slot)?, it as usize))),
            )
        };
        rows(&directory.tags)
            .into_iter()
            .for_each(|(row, word)| batch.add_tag_to(row, &words[word]));
        batch.origins.extend(
            rows(&directory.prefabs)
                .into_iter()
                .map(|(row, word)| (row, words[word].clone())),
        );
        for (row, number) in rows(&directory.disabled) {
            let component = plan.types[number]
                .and_then(ValueType::component)
                .filter(|it| batch.types(row).contains(it));
            batch.disabled.extend(component.map(|it| (row, it)));
        }
        directory
            .links
            .iter()
            .for_each(|&(child, parent)| batch.add_link(exact.handle(child), exact.handle(parent)));
        true
    }

    fn read_column(
        &mut self,
        exact: &ExactRestore,
        of: ValueType,
        number: usize,
        span: std::ops::Range<usize>,
        rows: u32,
    ) -> bool {
        let (component, world) = (
            self.use_column(of),
            self.staging.as_deref().unwrap_or(self.world),
        );
        self.has_requirements = false;
        let (resolver, bytes) = (
            Resolver::new(&self.keys, world),
            &exact.saved.column(number)[span],
        );
        let read = |column: &mut dyn AnyBuffer| {
            if exact.saved.encodings[number].is_some() {
                return read_rows(exact, world, of, (column, rows as usize), bytes).ok();
            }
            let (mut reader, mut problems) = (ByteReader::new(bytes), Vec::new());
            (0..rows).try_for_each(|_| {
                let read = (of.0.decode)(
                    column,
                    &mut Reader::new(reader.text().ok()?),
                    &resolver,
                    &mut problems,
                )?;
                (problems.is_empty() && read.unknown.is_none()).then_some(())
            })
        };
        self.batch
            .add_value(component, |column| read(column).map(|()| Annotations::NONE))
    }

    fn read_resource(
        &mut self,
        exact: &ExactRestore,
        of: ValueType,
        number: usize,
    ) -> Result<(), Damaged> {
        let mut buffer = (of.0.new_buffer)();
        read_rows(
            exact,
            self.world,
            of,
            (&mut *buffer, 1),
            exact.saved.column(number),
        )?;
        self.set_resource(
            DynamicValue {
                value_type: of,
                buffer,
                annotations: Annotations::NONE,
            },
            false,
        );
        Ok(())
    }
}

fn read_rows(
    exact: &ExactRestore,
    world: &World,
    of: ValueType,
    (buffer, rows): (&mut dyn std::any::Any, usize),
    bytes: &[u8],
) -> Result<(), Damaged> {
    let is_former = |name: &str| {
        world
            .prefabs
            .as_ref()
            .is_some_and(|it| it.renamed(name).is_some())
    };
    let mut reader = ByteReader {
        bytes,
        map: &|entity| exact.map(entity),
        is_former: &is_former,
    };
    (of.0.read_rows)(buffer, &mut reader, rows)?;
    reader.bytes.is_empty().then_some(()).ok_or(Damaged)
}
