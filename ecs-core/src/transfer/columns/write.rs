//! From a world to the blocks of a binary save.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::directory::{Block, Differences, Directory, Group, JSON, StoredType};
use crate::codec::binary::{ByteWriter, Encoding};
use crate::entity::Entity;
use crate::json::{WriteError, Writer};
use crate::reflect::ValueType;
use crate::storage::{ComponentType, Table};
use crate::transfer::Export;
use crate::transfer::generated_keys::number_of;
use crate::world::World;

/// The blocks of a binary save. It is begun before the save's JSON is written, and finished after.
pub struct ColumnWriter {
    directory: Directory,
    numbers: HashMap<ValueType, u32>,
    words: HashMap<Box<str>, u32>,
    /// For each type its block, and once it has a value, whether that is stored as bytes.
    columns: Vec<(Block, Option<bool>)>,
    rows: Differences,
    orders: Differences,
    table_rows: Differences,
    /// Whether each table is one group, so that the rows of the tables need no list of their own.
    is_uniform: bool,
    in_json: Vec<Entity>,
}

fn slot(entity: Entity) -> u32 {
    entity.index() as u32
}

impl ColumnWriter {
    /// Writes all the values that need no JSON of the save's own, and tells the export so.
    ///
    /// # Errors
    ///
    /// If a value could not be loaded again. A JSON save says which one.
    pub fn begin(export: &mut Export) -> Result<Self, WriteError> {
        if let Some((_, why)) = export.obstacles.first() {
            return Err(WriteError::new(why.clone()));
        }
        let world = export.world;
        export.marked = Some(Default::default());
        let mut writer = Self {
            directory: Directory::default(),
            numbers: HashMap::default(),
            words: HashMap::default(),
            columns: Vec::new(),
            rows: Differences::with_capacity(world.len()),
            orders: Differences::with_capacity(world.len()),
            table_rows: Differences::with_capacity(0),
            is_uniform: export.transient.is_empty()
                && export.with_unknown_data().is_empty()
                && world.storage.tables.sets().is_empty()
                && world
                    .storage
                    .tables
                    .all()
                    .iter()
                    .all(|it| it.is_active() || it.entities().is_empty()),
            in_json: world.absent_entities(),
        };
        writer.in_json.retain(|&it| export.has(it));
        for (id, table) in world.storage.tables.all().iter().enumerate() {
            if world.storage.tables.holds_entities(id) {
                writer.add_table(export, id, table)?;
            }
        }
        let mut in_json = std::mem::take(&mut writer.in_json);
        world.storage.slots.sort(&mut in_json);
        writer.add_rows(export, &in_json);
        writer.directory.groups.push(Group {
            rows: in_json.len() as u32,
            is_json: true,
            is_active: true,
            columns: Vec::new(),
        });
        writer.in_json = in_json;

        let plain = export
            .resources
            .iter()
            .filter(|it| world.unknown_fields(None, it.0.id).is_none() && it.encoding().is_some());
        export.resources_in_columns = plain.copied().collect();
        for &of in &export.resources_in_columns {
            writer.add_values(export, of, &[], &[(0, 0..1)])?;
        }
        Ok(writer)
    }

    /// The entities that the JSON is to have, without their parents.
    pub fn in_json(&self) -> &[Entity] {
        &self.in_json
    }

    /// Whether any entity has a parent, and whether any of those in columns has a prefab.
    pub fn has_parents_and_prefabs(&self) -> (bool, bool) {
        (
            !self.directory.links.is_empty(),
            !self.directory.prefabs.is_empty(),
        )
    }

    fn number(&mut self, of: ValueType) -> u32 {
        *self.numbers.entry(of).or_insert_with(|| {
            let (name, is_resource) = (of.name().to_owned(), of.component().is_none());
            self.directory.types.push(StoredType {
                name,
                is_resource,
                version: of.version(),
                encoding: String::new(),
            });
            self.columns.push((
                Block {
                    width: 1,
                    bytes: Vec::new(),
                },
                None,
            ));
            self.columns.len() as u32 - 1
        })
    }

    fn word(&mut self, word: &str) -> u32 {
        self.words.get(word).copied().unwrap_or_else(|| {
            self.words
                .insert(word.into(), self.directory.words.len() as u32);
            self.directory.words.push(word.to_owned());
            self.directory.words.len() as u32 - 1
        })
    }

    fn add_table(&mut self, export: &Export, id: usize, table: &Table) -> Result<(), WriteError> {
        let (world, all) = (export.world, table.entities());
        let types = table
            .types()
            .iter()
            .map(|it| self.number(it.value_type()))
            .collect();
        self.directory.tables.push((table.is_active(), types));
        if self.is_uniform {
            return self.add_group(export, all, true, table.types(), Some(id));
        }
        let mut groups = BTreeMap::<_, Vec<Entity>>::new();
        for &entity in all.iter().filter(|&&it| export.has(it)) {
            self.table_rows.extend([slot(entity)].into_iter());
            if world
                .unknown_data(Some(entity))
                .is_some_and(|it| !it.is_empty())
            {
                self.in_json.push(entity);
                continue;
            }
            let sparse = world
                .storage
                .sparse_types(entity)
                .map(|it| it.value_type())
                .filter(|it| !it.is_transient());
            let sparse = Vec::from_iter(sparse.map(|it| self.number(it)));
            groups
                .entry((world.is_active(entity), sparse))
                .or_default()
                .push(entity);
        }
        for ((is_active, _), entities) in groups {
            self.add_group(
                export,
                &entities,
                is_active,
                &world.storage.types_of(entities[0]),
                None,
            )?;
        }
        Ok(())
    }

    /// `table` is given if the entities are all of that one.
    fn add_group(
        &mut self,
        export: &Export,
        entities: &[Entity],
        is_active: bool,
        types: &[ComponentType],
        table: Option<usize>,
    ) -> Result<(), WriteError> {
        if entities.is_empty() {
            return Ok(());
        }
        let (world, mut columns) = (export.world, Vec::new());
        for &component in types.iter().filter(|it| !it.value_type().is_transient()) {
            let runs = table.map_or_else(
                || runs(world, entities, component),
                |id| vec![(id, 0..entities.len())],
            );
            columns.push(self.add_values(export, component.value_type(), entities, &runs)?);
        }
        self.directory.groups.push(Group {
            rows: entities.len() as u32,
            is_json: false,
            is_active,
            columns,
        });
        self.add_rows(export, entities);
        for &entity in entities {
            if world.tags.has_any(entity) {
                for tag in world.tags.of(entity) {
                    let word = self.word(tag);
                    self.directory.tags.push((slot(entity), word));
                }
            }
            if let Some(prefab) = world.origin(entity) {
                let word = self.word(prefab);
                self.directory.prefabs.push((slot(entity), word));
            }
            for of in export.disabled(entity) {
                let number = self.number(of);
                self.directory.disabled.push((slot(entity), number));
            }
        }
        Ok(())
    }

    fn add_rows(&mut self, export: &Export, entities: &[Entity]) {
        let world = export.world;
        self.rows.extend(entities.iter().map(|&it| slot(it)));
        self.orders
            .extend(entities.iter().map(|&it| world.storage.slots.order(it)));
        for &entity in entities {
            if let Some(name) = world.names.get(entity) {
                self.directory.names.push((slot(entity), name.to_owned()));
            }
            if world.hierarchy.first_child(entity).is_some() {
                self.directory.links.extend(
                    export
                        .children(entity)
                        .map(|child| (slot(child), slot(entity))),
                );
            }
        }
    }

    /// Returns the type's number, and how many bytes its column has gained.
    fn add_values(
        &mut self,
        export: &Export,
        of: ValueType,
        entities: &[Entity],
        runs: &[(usize, Range<usize>)],
    ) -> Result<(u32, u32), WriteError> {
        let number = self.number(of);
        let (block, is_bytes) = &mut self.columns[number as usize];
        let is_bytes = *is_bytes.get_or_insert_with(|| {
            let encoding = of.encoding();
            block.width = encoding.as_deref().and_then(Encoding::width).unwrap_or(1);
            self.directory.types[number as usize].encoding = encoding
                .as_deref()
                .map_or(JSON.to_owned(), Encoding::to_text);
            encoding.is_some()
        });
        let map = |entity| {
            (export.transient.is_empty() || !export.transient.contains(&entity)).then_some(entity)
        };
        let (mut writer, start) = (ByteWriter::new(&map, false), block.bytes.len());
        writer.bytes = std::mem::take(&mut block.bytes);
        writer.bytes.reserve(block.width * entities.len());
        for (table, rows) in runs.iter().filter(|_| is_bytes) {
            (of.0.write_rows)(export.world, *table, rows.clone(), &mut writer)?;
        }
        for &entity in entities.iter().filter(|_| !is_bytes) {
            let mut json = Writer::compact();
            of.write_from(export.world, Some(entity), export, &mut json)?;
            writer.text(&json.finish());
        }
        block.bytes = writer.bytes;
        Ok((number, (block.bytes.len() - start) as u32))
    }

    /// The blocks that follow the JSON.
    ///
    /// # Errors
    ///
    /// As [`begin`](Self::begin).
    pub fn finish(mut self, export: &Export) -> Result<Vec<Block>, WriteError> {
        let world = export.world;
        for (entity, index, later) in world
            .bus
            .places()
            .into_iter()
            .filter(|it| world.is_alive(it.0))
        {
            let component = world
                .storage
                .types_of(entity)
                .iter()
                .copied()
                .find(|it| it.index() == index);
            let number = component.map(|it| self.number(it.value_type()));
            self.directory
                .listeners
                .extend(number.map(|number| (entity, number, later)));
        }
        let (directory, taken) = (&mut self.directory, export.taken_keys());
        directory.pinned.extend(
            taken
                .pinned
                .iter()
                .map(|&(entity, key)| (slot(entity), key.to_owned())),
        );
        let names = directory
            .names
            .iter()
            .map(|it| &*it.1)
            .chain(export.transient.iter().filter_map(|&it| world.name(it)));
        directory.skipped.extend(
            names
                .chain(taken.held.iter().map(|it| &**it))
                .filter_map(number_of),
        );
        directory.skipped.sort_unstable();
        directory.dead.extend(
            export
                .others
                .iter()
                .copied()
                .zip(export.other_keys().map(str::to_owned)),
        );
        directory
            .marked
            .extend(export.marked.iter().flat_map(|it| it.take()));
        let (systems, clock) = (world.exact_systems(&|name| export.uses(name)), &world.clock);
        (directory.idle, directory.closures, directory.remainders) =
            (systems.idle, systems.closures, clock.fixed.remainders);
        directory.paused = Some(clock.paused.value).filter(|&it| it != clock.paused.by_program);
        directory.time_scale = Some(clock.time_scale.value)
            .filter(|it| it.to_bits() != clock.time_scale.by_program.to_bits());

        let mut writer = ByteWriter::new(&Some, false);
        directory.serialize(&mut writer)?;
        let mut blocks = vec![Block {
            width: 1,
            bytes: writer.bytes,
        }];
        blocks.extend(slot_blocks(export));
        blocks.extend([self.rows.block, self.orders.block, self.table_rows.block]);
        blocks.extend(self.columns.into_iter().map(|it| it.0));
        Ok(blocks)
    }
}

/// Where the values of some entities are: each table with rows that follow one another.
fn runs(
    world: &World,
    entities: &[Entity],
    component: ComponentType,
) -> Vec<(usize, Range<usize>)> {
    let mut runs = Vec::<(usize, Range<usize>)>::new();
    for location in entities
        .iter()
        .map(|&it| world.storage.location(it, component))
    {
        match runs.last_mut() {
            Some((_, rows)) if rows.end == location.row() => rows.end += 1,
            _ => runs.push((location.table(), location.row()..location.row() + 1)),
        }
    }
    runs
}

/// The generations and the free slots. Those of transient entities are taken first, oldest first, so that hooks which
/// make them again give them the same handles.
fn slot_blocks(export: &Export) -> [Block; 2] {
    let slots = &export.world.storage.slots;
    let mut transient = Vec::from_iter(export.transient.iter().copied());
    slots.sort(&mut transient);
    let (mut generations, mut free) = (
        Block::of_numbers(slots.generations()),
        Differences::with_capacity(slots.free().len()),
    );
    free.extend(
        slots
            .free()
            .iter()
            .copied()
            .chain(transient.iter().rev().map(|&it| slot(it))),
    );
    for entity in transient {
        generations.bytes.as_chunks_mut().0[entity.index()] =
            (entity.generation() - 1).to_le_bytes();
    }
    [generations, free.block]
}
