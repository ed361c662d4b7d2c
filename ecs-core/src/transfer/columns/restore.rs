//! Restoring a binary save exactly.
//!
//! Each entity gets the slot that it had, which another may have until the world is cleared. So the import reserves and
//! names them in a world of its own, whose slots and names the real one takes over when it is empty.

use std::sync::Arc;

use foldhash::HashMap;

use super::SavedColumns;
use super::directory::JSON;
use super::saved::NONE;
use crate::codec::binary::{ByteReader, Damaged};
use crate::dispatch::Author;
use crate::entity::{Entity, Slots};
use crate::json::{ByHandle, Reader, Resolve, clip};
use crate::reflect::{DynamicValue, Lookup, ValueType};
use crate::storage::{AnyBuffer, ComponentType, with_required};
use crate::transfer::import::Import;
use crate::transfer::keys::Resolver;
use crate::world::{Annotations, World};

/// Which values of a binary save are read straight into their columns. The others go through JSON.
pub struct ColumnPlan {
    /// For each stored type, the program's if the two are the same.
    pub(super) types: Vec<Option<ValueType>>,
    /// Whether the JSON names dead entities by their handles, as it does in the file.
    pub(super) keeps_handles: bool,
}

impl SavedColumns {
    /// The plan that reads each type straight whose name, version and encoding are the program's.
    pub fn plan(&self) -> ColumnPlan {
        let types = (0..self.encodings.len()).map(|number| {
            let (stored, of) = (&self.directory.types[number], self.known(number)?);
            let is_same = || of.encoding().as_deref() == self.encodings[number].as_ref();
            let has_form =
                self.encodings[number].is_some() || stored.encoding == JSON && !stored.is_resource;
            (of.name() == stored.name
                && of.version() == stored.version
                && !of.is_transient()
                && has_form
                && is_same())
            .then_some(of)
        });
        ColumnPlan {
            types: types.collect(),
            keeps_handles: true,
        }
    }

    fn known(&self, number: usize) -> Option<ValueType> {
        let stored = &self.directory.types[number];
        if stored.is_resource {
            Lookup::resource(&stored.name)
        } else {
            Lookup::component(&stored.name)
        }
        .found()
    }
}

impl ColumnPlan {
    fn components(&self, saved: &SavedColumns, group: usize) -> Option<Vec<ComponentType>> {
        let columns = saved.directory.groups[group].columns.iter();
        columns
            .map(|it| self.types[it.0 as usize]?.component())
            .collect()
    }

    /// Whether it reads a group straight: all its types, with none lacking that they require.
    pub(super) fn reads(&self, saved: &SavedColumns, group: usize) -> bool {
        let is_complete = |types: Vec<_>| with_required(&types).len() == types.len();
        !saved.directory.groups[group].is_json
            && self.components(saved, group).is_some_and(is_complete)
    }
}

/// The handles that the entities of a binary save get in one world.
pub(in crate::transfer) struct ExactRestore {
    saved: Arc<SavedColumns>,
    /// What is added to the generations of each slot that the world has, so that its old handles stay dead.
    shifts: Vec<u32>,
}

impl ExactRestore {
    #[inline]
    fn map(&self, entity: Entity) -> Entity {
        match self.shifts.get(entity.index()) {
            Some(&shift) => Entity::new(
                entity.index() as u32,
                entity.generation().wrapping_add(shift),
            ),
            None => entity,
        }
    }

    #[inline]
    fn handle(&self, slot: u32) -> Entity {
        self.map(self.saved.entity(slot))
    }

    /// The entity that the JSON means by a key which is no name.
    pub(in crate::transfer) fn find(&self, key: &str) -> Option<Entity> {
        let dead = || {
            ByHandle
                .resolve(key, 0)
                .filter(|it| self.saved.directory.marked.binary_search(it).is_ok())
        };
        self.saved
            .unnamed(key)
            .map(|slot| self.handle(slot))
            .or_else(|| Some(self.map(dead()?)))
    }

    /// The slots of the saved world, with its entities reserved. Any further ones of `old` are taken as new ones would be.
    fn slots(&self, old: &Slots) -> Slots {
        let (saved, shifts) = (
            &self.saved,
            self.shifts.iter().copied().chain(std::iter::repeat(0)),
        );
        let generations =
            saved
                .generations()
                .zip(shifts)
                .zip(&saved.rows)
                .map(|((generation, shift), &row)| {
                    let generation = generation.wrapping_add(shift);
                    if row == NONE {
                        generation.wrapping_add(generation % 2)
                    } else {
                        generation
                    }
                });
        let further = old
            .generations()
            .skip(saved.rows.len())
            .map(|it| it.wrapping_add(it % 2));
        let free = (saved.rows.len() as u32..old.count() as u32)
            .rev()
            .chain(saved.free());
        Slots::with_generations(generations.chain(further), free.collect())
    }

    /// Gives an empty world the slots and names of `staging`, and the saved tables in their order. Returns how many those are.
    pub(in crate::transfer) fn prepare(&self, world: &mut World, staging: &mut World) -> usize {
        *world.storage.slots = std::mem::take(&mut staging.storage.slots);
        *world.names = std::mem::take(&mut staging.names);
        world.storage.drop_tables();
        let known = Vec::from_iter(
            (0..self.saved.encodings.len()).map(|it| self.saved.known(it)?.component()),
        );
        for (is_active, types) in &self.saved.directory.tables {
            let types = types
                .iter()
                .filter_map(|&it| known[it as usize])
                .filter(|it| !it.is_sparse());
            world.storage.table_for(*is_active, &Vec::from_iter(types));
        }
        let stored = known
            .iter()
            .zip(&self.saved.directory.types)
            .filter(|it| !it.1.encoding.is_empty());
        for sparse in stored.filter_map(|it| *it.0).filter(|it| it.is_sparse()) {
            world.storage.set_for(sparse);
        }
        world.storage.tables.all().len()
    }

    /// Gives the placed entities their saved order of creation, and their rows.
    pub(in crate::transfer) fn arrange(&self, world: &mut World, tables: usize) {
        world
            .storage
            .slots
            .set_orders(self.saved.slots.iter().copied().zip(self.saved.orders()));
        let all = world.storage.tables.all().iter().filter(|it| !it.is_set());
        if !all
            .flat_map(|it| it.entities())
            .map(|it| it.index() as u32)
            .eq(self.saved.table_rows().take(world.len()))
        {
            let mut places = vec![NONE; self.saved.rows.len()];
            for (slot, place) in self.saved.table_rows().zip(0..) {
                places
                    .get_mut(slot as usize)
                    .into_iter()
                    .for_each(|it| *it = place);
            }
            world.storage.sort_rows(|entity| places[entity.index()]);
        }
        world.storage.tables.forget_from(tables);
    }

    /// Puts back the order of the listeners that hooks have made again, and the clock.
    pub(in crate::transfer) fn finish(&self, world: &mut World) {
        let (directory, mut known) = (&self.saved.directory, HashMap::default());
        let places = directory
            .listeners
            .iter()
            .filter_map(|&(entity, number, later)| {
                let component = (*known
                    .entry(number)
                    .or_insert_with(|| self.saved.known(number as usize)?.component()))?;
                Some((self.map(entity), component.index(), later))
            });
        world.bus.move_to(places);
        let clock = &mut world.clock;
        clock.fixed.remainders = directory.remainders;
        clock.time_scale.value = directory.time_scale.unwrap_or(clock.time_scale.by_program);
        let paused = directory.paused.unwrap_or(clock.paused.by_program);
        world.set_paused_now(paused, Author::Game);
    }
}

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
        let shifts = old
            .generations()
            .zip(saved.generations())
            .map(|(old, saved)| (old.saturating_add(2) & !1).saturating_sub(saved & !1));
        let exact = Arc::new(ExactRestore {
            saved: saved.clone(),
            shifts: shifts.collect(),
        });
        let mut staging = Box::new(World::new());
        *staging.storage.slots = exact.slots(old);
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
