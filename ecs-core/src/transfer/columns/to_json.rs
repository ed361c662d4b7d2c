//! From a binary save to the JSON save of the same world, with none of the program's types.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::{ColumnPlan, SavedColumns};
use crate::codec::binary::{ByteReader, Damaged, Stored};
use crate::entity::Entity;
use crate::json::{
    ByHandle, Kind, MAX_DEPTH, Names, Problem, Reader, Resolve, WriteError, Writer, clip,
};
use crate::transfer::entity_json::INSTANCE_OF;

/// Why a binary save has no JSON.
#[derive(Debug, thiserror::Error)]
pub enum ConversionError {
    /// It would be larger than the limit.
    #[error("its JSON would be larger than the limit")]
    TooLarge,
    /// With what is wrong.
    #[error("{0}")]
    Damaged(String),
}

impl From<Problem> for ConversionError {
    fn from(problem: Problem) -> Self {
        Self::Damaged(problem.message().to_owned())
    }
}

impl From<WriteError> for ConversionError {
    fn from(error: WriteError) -> Self {
        Self::Damaged(error.to_string())
    }
}

type Converted<T = ()> = Result<T, ConversionError>;

/// The keys of a JSON save.
struct SavedNames<'a>(&'a SavedColumns, HashMap<Entity, &'a str>);

impl Names for SavedNames<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        let slot = entity.index() as u32;
        let is_saved = self.0.row(slot).is_some() && self.0.entity(slot) == entity;
        if is_saved {
            Some(self.0.key(slot).0.into())
        } else {
            self.1.get(&entity).map(|&key| key.into())
        }
    }
}

struct Converter<'a> {
    saved: &'a SavedColumns,
    plan: Option<&'a ColumnPlan>,
    names: SavedNames<'a>,
    /// The dead entities whose handles become `null`.
    marked: HashSet<Entity>,
    writer: Writer,
    limit: u64,
    /// The slots of the entities that have been written.
    written: Vec<u32>,
}

impl SavedColumns {
    /// The whole save, given the JSON that its file has. With a `plan` it lacks parents, and what the plan reads straight
    /// from the columns. Also returns the slot of each entity in it.
    ///
    /// # Errors
    ///
    /// If a value is damaged, or the text would have more than `limit` bytes.
    pub fn to_json(
        &self,
        json: &str,
        plan: Option<&ColumnPlan>,
        limit: u64,
    ) -> Converted<(String, Vec<u32>)> {
        let marked = self
            .directory
            .marked
            .iter()
            .filter(|_| plan.is_none_or(|it| !it.keeps_handles));
        let mut converter = Converter {
            saved: self,
            plan,
            names: SavedNames(
                self,
                self.directory
                    .dead
                    .iter()
                    .map(|(entity, key)| (*entity, &**key))
                    .collect(),
            ),
            marked: marked.copied().collect(),
            writer: Writer::new(),
            limit,
            written: Vec::new(),
        };
        converter.document(&mut Reader::new(json), true)?;
        Ok((converter.writer.finish(), converter.written))
    }
}

impl<'a> Converter<'a> {
    fn document(&mut self, reader: &mut Reader, may_be_slot: bool) -> Converted {
        let mut is_slot = may_be_slot;
        reader.begin_object()?;
        self.writer.begin_object();
        while let Some((key, _)) = reader.next_key()? {
            self.writer.key(&key);
            match &*key {
                "sceneData" if is_slot => self.document(reader, false)?,
                "entities" => self.entities(reader)?,
                "resources" if self.saved.directory.types.iter().any(|it| it.is_resource) => {
                    self.resources(reader)?
                }
                _ => self.copy(reader, 0)?,
            }
            is_slot &= key != "formatVersion";
        }
        self.writer.end_object();
        Ok(())
    }

    fn is_marked(&self, text: &str) -> bool {
        ByHandle
            .resolve(text, 0)
            .is_some_and(|it| self.marked.contains(&it))
    }

    /// Copies a value, in which the handle of a dead entity becomes what JSON has for it.
    fn copy(&mut self, reader: &mut Reader, depth: usize) -> Converted {
        match reader.peek()? {
            // The file's own levels come on top of a value's.
            _ if depth > MAX_DEPTH + 8 => return Err(reader.too_deep().into()),
            Kind::Object => {
                reader.begin_object()?;
                self.writer.begin_object();
                self.copy_members(reader, depth)?;
                self.writer.end_object();
            }
            Kind::Array => {
                reader.begin_array()?;
                self.writer.begin_array();
                while reader.next_element()? {
                    self.writer.element();
                    self.copy(reader, depth + 1)?;
                }
                self.writer.end_array();
            }
            Kind::String
                if !self.marked.is_empty() && self.is_marked(&reader.clone().string()?) =>
            {
                reader.skip()?;
                self.writer.token("null");
            }
            _ => self.writer.copy(reader, 0, false)?,
        }
        self.check_size()
    }

    fn copy_members(&mut self, reader: &mut Reader, depth: usize) -> Converted {
        while let Some((key, span)) = reader.next_key()? {
            if self.is_marked(&key) {
                reader.skip()?;
            } else {
                self.writer.typed_key(reader.slice(span));
                self.copy(reader, depth + 1)?;
            }
        }
        Ok(())
    }

    fn check_size(&self) -> Converted {
        if self.writer.len() as u64 > self.limit {
            Err(ConversionError::TooLarge)
        } else {
            Ok(())
        }
    }

    fn resources(&mut self, reader: &mut Reader) -> Converted {
        let types = self
            .saved
            .directory
            .types
            .iter()
            .enumerate()
            .filter(|it| it.1.is_resource);
        let numbers = HashMap::from_iter(types.map(|(number, it)| (&*it.name, number)));
        reader.begin_object()?;
        self.writer.begin_object();
        while let Some((name, _)) = reader.next_key()? {
            let Some(&number) = numbers.get(&*name) else {
                self.writer.key(&name);
                self.copy(reader, 0)?;
                continue;
            };
            reader.skip()?;
            if self.plan.is_none_or(|it| it.types[number].is_none()) {
                self.writer.key(&name);
                self.value(number, self.saved.column(number), true)?;
            }
        }
        self.writer.end_object();
        Ok(())
    }

    /// The next value of a type, or else its JSON if it is stored as that.
    fn read(
        &self,
        number: usize,
        reader: &mut ByteReader<'a>,
    ) -> Converted<Result<Stored<'a>, &'a str>> {
        let mut budget = self.limit.saturating_sub(self.writer.len() as u64);
        let value = match &self.saved.encodings[number] {
            Some(encoding) => Stored::read(encoding, reader, &mut budget).map(Ok),
            None => reader.text().map(Err),
        };
        value.map_err(|Damaged| match budget {
            0 => ConversionError::TooLarge,
            _ => ConversionError::Damaged(format!(
                "a value of {} cannot be read",
                clip(&self.saved.directory.types[number].name)
            )),
        })
    }

    /// Writes the value at the start of `bytes`.
    fn value(&mut self, number: usize, bytes: &'a [u8], enabled: bool) -> Converted {
        match self.read(number, &mut ByteReader::new(bytes))? {
            Ok(value) => value.write(enabled, &self.names, &mut self.writer)?,
            Err(json) => self.copy(&mut Reader::new(json), 0)?,
        }
        self.check_size()
    }

    /// For each type of a group, its column from each row's value on.
    fn cells(&self, group: usize) -> Converted<Vec<Vec<&'a [u8]>>> {
        let (columns, rows) = (
            &self.saved.directory.groups[group].columns,
            self.saved.directory.groups[group].rows,
        );
        // Each becomes some JSON, also if it takes no byte.
        if columns.len() as u64 * u64::from(rows) * 16 > self.limit {
            return Err(ConversionError::TooLarge);
        }
        let columns =
            columns
                .iter()
                .zip(&self.saved.places[group].1)
                .map(|(&(number, _), span)| {
                    let number = number as usize;
                    let mut reader = ByteReader::new(&self.saved.column(number)[span.clone()]);
                    let width = self.saved.encodings[number]
                        .as_ref()
                        .and_then(|it| it.width());
                    let cells = (0..rows).map(|_| {
                        let cell = reader.bytes;
                        match width {
                            Some(width) => reader.bytes = &cell[width..],
                            None => drop(self.read(number, &mut reader)?),
                        }
                        Ok(cell)
                    });
                    cells.collect()
                });
        columns.collect()
    }

    fn entities(&mut self, reader: &mut Reader) -> Converted {
        let (saved, directory) = (self.saved, &self.saved.directory);
        let wanted = Vec::from_iter(
            (0..directory.groups.len())
                .map(|group| self.plan.is_none_or(|it| !it.reads(saved, group))),
        );
        let has_any = directory
            .groups
            .iter()
            .zip(&wanted)
            .any(|(group, &is_wanted)| is_wanted && group.rows > 0);
        let lists = if has_any {
            Lists::of(saved, self.plan.is_none())
        } else {
            Lists::default()
        };
        let mut cells = HashMap::default();
        reader.begin_object()?;
        self.writer.begin_object();
        for &slot in saved.by_age().iter().take_while(|_| has_any) {
            let row = saved.rows[slot as usize] as usize;
            let group = saved.group_of(row);
            if !wanted[group] {
                continue;
            }
            let (key, is_named) = saved.key(slot);
            self.writer.key(&key);
            self.writer.begin_object();
            if let Some(&(parent, index)) = lists.parents.get(&slot) {
                self.writer.key("parent");
                self.writer.string(&saved.key(parent).0);
                if let Some(index) = index {
                    self.writer.key("siblingIndex");
                    self.writer.unsigned(index);
                }
            }
            if directory.groups[group].is_json {
                reader.next_key()?.ok_or_else(|| {
                    ConversionError::Damaged("its JSON lacks an entity".to_owned())
                })?;
                reader.begin_object()?;
                self.copy_members(reader, 0)?;
            } else {
                if let Entry::Vacant(entry) = cells.entry(group) {
                    entry.insert(self.cells(group)?);
                }
                let values = cells[&group]
                    .iter()
                    .map(|column: &Vec<_>| column[row - saved.places[group].0]);
                self.entity((slot, is_named), group, values, &lists)?;
            }
            self.writer.end_object();
            self.written.push(slot);
            self.check_size()?;
        }
        self.writer.end_object();
        match reader.next_key()? {
            Some(_) => Err(ConversionError::Damaged(
                "its JSON has an entity too many".to_owned(),
            )),
            None => Ok(()),
        }
    }

    /// Writes the members of an entity whose values are in columns, as `write_known_keys` does.
    fn entity(
        &mut self,
        (slot, is_named): (u32, bool),
        group: usize,
        values: impl Iterator<Item = &'a [u8]>,
        lists: &Lists,
    ) -> Converted {
        let (directory, writer) = (&self.saved.directory, &mut self.writer);
        if let Some(&word) = lists.prefabs.get(&slot) {
            writer.key(INSTANCE_OF);
            writer.string(&directory.words[word as usize]);
        }
        for (key, value, is_due) in [
            ("unnamed", true, !is_named),
            ("active", false, !directory.groups[group].is_active),
        ] {
            if is_due {
                writer.key(key);
                writer.boolean(value);
            }
        }
        writer.key("tags");
        writer.begin_array();
        for &word in lists.tags.get(&slot).into_iter().flatten() {
            self.writer.element();
            self.writer.string(&directory.words[word as usize]);
            self.check_size()?;
        }
        self.writer.end_array();
        self.writer.key("components");
        self.writer.begin_object();
        for (&(number, _), bytes) in directory.groups[group].columns.iter().zip(values) {
            self.writer.key(&directory.types[number as usize].name);
            self.value(
                number as usize,
                bytes,
                !lists.disabled.contains(&(slot, number)),
            )?;
        }
        self.writer.end_object();
        Ok(())
    }
}

/// Those of the directory, by slot.
#[derive(Default)]
struct Lists {
    /// With the entity's place, if its siblings are not in creation order.
    parents: HashMap<u32, (u32, Option<u64>)>,
    prefabs: HashMap<u32, u32>,
    tags: HashMap<u32, Vec<u32>>,
    disabled: HashSet<(u32, u32)>,
}

impl Lists {
    fn of(saved: &SavedColumns, with_parents: bool) -> Self {
        let directory = &saved.directory;
        let mut lists = Self {
            prefabs: directory.prefabs.iter().copied().collect(),
            disabled: directory.disabled.iter().copied().collect(),
            ..Self::default()
        };
        directory
            .tags
            .iter()
            .for_each(|&(slot, word)| lists.tags.entry(slot).or_default().push(word));
        let orders = Vec::from_iter(saved.orders());
        for family in directory
            .links
            .chunk_by(|a, b| a.1 == b.1)
            .filter(|_| with_parents)
        {
            let is_in_order =
                family.is_sorted_by_key(|it| orders[saved.rows[it.0 as usize] as usize]);
            lists
                .parents
                .extend(family.iter().zip(0..).map(|(&(child, parent), index)| {
                    (child, (parent, (!is_in_order).then_some(index)))
                }));
        }
        lists
    }
}
