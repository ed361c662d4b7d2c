//! How a binary save is restored exactly: which types are read straight, and the handles and orders of its entities.

use std::sync::Arc;

use foldhash::HashMap;

use super::SavedColumns;
use super::directory::JSON;
use super::saved::NONE;
use crate::dispatch::Author;
use crate::entity::{Entity, Slots};
use crate::json::{ByHandle, Resolve};
use crate::reflect::{Lookup, ValueType};
use crate::storage::{ComponentType, with_required};
use crate::world::World;

/// Which values of a binary save are read straight into their columns. The others go through JSON.
pub struct ColumnPlan {
    /// For each stored type, the program's if the two are the same.
    pub(crate) types: Vec<Option<ValueType>>,
    /// Whether the JSON names dead entities by their handles, as it does in the file.
    pub(crate) keeps_handles: bool,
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
    pub(crate) fn reads(&self, saved: &SavedColumns, group: usize) -> bool {
        let is_complete = |types: Vec<_>| with_required(&types).len() == types.len();
        !saved.directory.groups[group].is_json
            && self.components(saved, group).is_some_and(is_complete)
    }
}

/// The handles that the entities of a binary save get in one world.
pub(crate) struct ExactRestore {
    pub(crate) saved: Arc<SavedColumns>,
    /// What is added to the generations of each slot that the world has, so that its old handles stay dead.
    shifts: Vec<u32>,
}

impl ExactRestore {
    pub(crate) fn new(saved: Arc<SavedColumns>, old: &Slots) -> Self {
        let shifts = old
            .generations()
            .zip(saved.generations())
            .map(|(old, saved)| (old.saturating_add(2) & !1).saturating_sub(saved & !1));
        Self {
            shifts: shifts.collect(),
            saved,
        }
    }

    #[inline]
    pub(crate) fn map(&self, entity: Entity) -> Entity {
        match self.shifts.get(entity.index()) {
            Some(&shift) => Entity::new(
                entity.index() as u32,
                entity.generation().wrapping_add(shift),
            ),
            None => entity,
        }
    }

    #[inline]
    pub(crate) fn handle(&self, slot: u32) -> Entity {
        self.map(self.saved.entity(slot))
    }

    /// The entity that the JSON means by a key which is no name.
    pub(crate) fn find(&self, key: &str) -> Option<Entity> {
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
    pub(crate) fn slots(&self, old: &Slots) -> Slots {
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
    pub(crate) fn prepare(&self, world: &mut World, staging: &mut World) -> usize {
        world.storage.slots = std::mem::take(&mut staging.storage.slots);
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
    pub(crate) fn arrange(&self, world: &mut World, tables: usize) {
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
    pub(crate) fn finish(&self, world: &mut World) {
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
