//! A number for all that a save would hold, which depends on no table, handle or hasher.
//!
//! It is a sum with a term for each value and each other fact. An entity is known by its rank in creation order.

use std::borrow::Cow;
use std::ops::Range;

use twox_hash::XxHash3_64;

use crate::codec::binary::ByteWriter;
use crate::entity::Entity;
use crate::json::{Kind, Names, Problem, Reader, WriteError};
use crate::reflect::ValueType;
use crate::reflect::value_info::Source;
use crate::transfer::Export;
use crate::world::World;

/// How many values are written before they are hashed, so that they stay in the cache.
const CHUNK: usize = 512;

/// The rank of no entity, under which the facts about the world go.
const NONE: u32 = u32::MAX;

#[inline]
fn hash(seed: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(seed, bytes)
}

/// The seed for the facts of one kind about one entity.
#[inline]
fn about(rank: u32, kind: u64) -> u64 {
    kind ^ u64::from(rank).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn kind(what: &str, name: &str) -> u64 {
    hash(hash(0, what.as_bytes()), name.as_bytes())
}

struct Ranks<'a> {
    export: &'a Export<'a>,
    by_slot: Vec<u32>,
}

impl Ranks<'_> {
    #[inline]
    fn of(&self, entity: Entity) -> Option<u32> {
        self.export
            .has(entity)
            .then(|| self.by_slot[entity.index()])
    }
}

impl Names for Ranks<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        Some(format!("\u{1}{}", self.of(entity)?).into())
    }

    fn resolves(&self, name: &str) -> bool {
        name.starts_with('\u{1}') || self.export.resolves(name)
    }

    fn must_be_exact(&self) -> bool {
        true
    }
}

struct Checksum<'a> {
    world: &'a World,
    ranks: &'a Ranks<'a>,
    writer: ByteWriter<'a>,
    sum: u64,
}

/// The error has no path: a save gives that.
pub(super) fn checksum(world: &World) -> Result<u64, WriteError> {
    let export = &Export::new(world);
    if let Some((_, why)) = export.obstacles.first() {
        return Err(WriteError::new(why.clone()));
    }
    let mut ranks = Ranks {
        export,
        by_slot: vec![NONE; world.storage.slots.count()],
    };
    (0..)
        .zip(export.entities())
        .for_each(|(rank, entity)| ranks.by_slot[entity.index()] = rank);
    let map = |entity| Some(Entity::new(ranks.of(entity)?, 1));
    let mut checksum = Checksum {
        world,
        ranks: &ranks,
        writer: ByteWriter::new(&map, true),
        sum: export.entities().len() as u64,
    };
    checksum.add_values()?;
    checksum.add_entities();
    checksum.add_unknown()?;
    Ok(checksum.sum)
}

impl Checksum<'_> {
    #[inline]
    fn add(&mut self, seed: u64, bytes: &[u8]) {
        self.sum = self.sum.wrapping_add(hash(seed, bytes));
    }

    /// Adds a list whose order counts.
    fn add_list<T: AsRef<[u8]>>(&mut self, seed: u64, items: impl Iterator<Item = T>) {
        self.sum = self
            .sum
            .wrapping_add(items.fold(seed, |seed, it| hash(seed, it.as_ref())) ^ seed);
    }

    fn add_values(&mut self) -> Result<(), WriteError> {
        let (world, export) = (self.world, self.ranks.export);
        for (id, table) in world
            .storage
            .tables
            .all()
            .iter()
            .enumerate()
            .filter(|it| !it.1.entities().is_empty())
        {
            let (entities, mut runs) = (table.entities(), Vec::new());
            let is_saved = |it: &Entity| self.ranks.by_slot[it.index()] != NONE;
            for run in entities
                .chunks(CHUNK)
                .flat_map(|it| it.chunk_by(|a, b| is_saved(a) == is_saved(b)))
            {
                let start = runs
                    .last()
                    .map_or(0, |(rows, _): &(Range<usize>, bool)| rows.end);
                runs.push((start..start + run.len(), is_saved(&run[0])));
            }
            for of in table
                .types()
                .iter()
                .map(|it| it.value_type())
                .filter(|it| !it.is_transient())
            {
                let (kind, width) = (
                    kind("component", of.name()),
                    of.encoding().map(|it| it.width()),
                );
                for (rows, _) in runs.iter().filter(|it| it.1) {
                    match width {
                        Some(Some(width)) => self.add_run(
                            of,
                            (kind, width),
                            id,
                            rows.clone(),
                            &entities[rows.clone()],
                        )?,
                        _ => rows.clone().try_for_each(|row| {
                            let seed = about(self.ranks.by_slot[entities[row].index()], kind);
                            self.add_value(of, seed, width.map(|_| (id, row)), entities[row])
                        })?,
                    }
                }
            }
        }
        for &of in export.known_resources() {
            self.add_value(
                of,
                kind("resource", of.name()),
                of.encoding().map(|_| (0, 0)),
                Entity::NONE,
            )?;
        }
        Ok(())
    }

    fn add_run(
        &mut self,
        of: ValueType,
        (kind, width): (u64, usize),
        table: usize,
        rows: Range<usize>,
        entities: &[Entity],
    ) -> Result<(), WriteError> {
        self.writer.clear();
        (of.0.write_rows)(self.world, table, rows, &mut self.writer)?;
        let terms = entities.iter().enumerate().map(|(nth, entity)| {
            hash(
                about(self.ranks.by_slot[entity.index()], kind),
                &self.writer.bytes[nth * width..][..width],
            )
        });
        self.sum = terms.fold(self.sum, u64::wrapping_add);
        Ok(())
    }

    /// `place` is the table and the row of a value that has a binary form.
    fn add_value(
        &mut self,
        of: ValueType,
        seed: u64,
        place: Option<(usize, usize)>,
        entity: Entity,
    ) -> Result<(), WriteError> {
        let term = match place {
            Some((table, row)) => {
                self.writer.clear();
                (of.0.write_rows)(self.world, table, row..row + 1, &mut self.writer)?;
                hash(seed, &self.writer.bytes)
            }
            None => json_hash(
                seed,
                &of.text(Source::World(self.world, entity), None, self.ranks)?,
            ),
        };
        self.sum = self.sum.wrapping_add(term);
        Ok(())
    }

    fn add_entities(&mut self) {
        let (world, ranks) = (self.world, self.ranks);
        let [name, tags, prefab, children, inactive, absent] =
            ["name", "tags", "prefab", "children", "inactive", "absent"].map(|it| kind(it, ""));
        let rank_bytes = |entity| ranks.of(entity).unwrap_or(NONE).to_le_bytes();
        for (rank, &entity) in (0..).zip(ranks.export.entities()) {
            if let Some(text) = world.names.get(entity) {
                self.add(about(rank, name), text.as_bytes());
            }
            if world.tags.has_any(entity) {
                self.add_list(about(rank, tags), world.tags.of(entity));
            }
            if let Some(text) = world.origin(entity) {
                self.add(about(rank, prefab), text.as_bytes());
            }
            if world.hierarchy.first_child(entity).is_some() {
                self.add_list(
                    about(rank, children),
                    ranks.export.children(entity).map(rank_bytes),
                );
            }
            for of in ranks.export.disabled(entity) {
                self.add(about(rank, kind("disabled", of.name())), &[]);
            }
            if !world.is_active_in_hierarchy(entity) {
                for (kind, holds) in [
                    (inactive, !world.own_flag(entity)),
                    (absent, world.is_absent(entity)),
                ] {
                    self.add_list(about(rank, kind), holds.then_some([]).into_iter());
                }
            }
        }
        let (streamed, parts) = ranks.export.parts();
        self.add(kind("streamed", ""), &streamed.to_le_bytes());
        for (name, [members, targets]) in parts {
            self.add_list(
                kind("part", name),
                members
                    .iter()
                    .chain([&Entity::NONE])
                    .chain(targets)
                    .map(|&it| rank_bytes(it)),
            );
        }
    }

    fn add_unknown(&mut self) -> Result<(), WriteError> {
        let (world, export) = (self.world, self.ranks.export);
        self.add_list(
            kind("metadata", ""),
            export
                .metadata()
                .flat_map(|(key, value)| [key, value.as_str()]),
        );
        for owner in export
            .with_unknown_data()
            .iter()
            .copied()
            .map(Some)
            .chain([None])
        {
            let Some(unknown) = world.unknown_data(owner) else {
                continue;
            };
            let (entity, rank) = (
                owner.unwrap_or_default(),
                owner.and_then(|it| self.ranks.of(it)).unwrap_or(NONE),
            );
            self.add_list(
                about(rank, kind("values", "")),
                unknown
                    .values
                    .iter()
                    .flat_map(|it| [&*it.name, it.data.as_str()]),
            );
            self.add_list(
                about(rank, kind("keys", "")),
                unknown
                    .keys
                    .iter()
                    .flat_map(|(key, value)| [&**key, value.as_str()]),
            );
            let types = match owner {
                Some(entity) => world
                    .storage
                    .types_of(entity)
                    .iter()
                    .map(|it| it.value_type())
                    .collect(),
                None => export.known_resources().to_vec(),
            };
            for (of, fields) in types
                .into_iter()
                .filter_map(|of| Some((of, unknown.fields_of(of.0.id)?)))
            {
                let text = |fields| of.text(Source::World(world, entity), fields, self.ranks);
                // The item or the variant that had them may be gone.
                if let Some(with) = Some(text(Some(fields))?)
                    .filter(|it| text(None).is_ok_and(|without| without != *it))
                {
                    self.sum = self
                        .sum
                        .wrapping_add(json_hash(about(rank, kind("fields", of.name())), &with));
                }
            }
        }
        Ok(())
    }
}

/// The order of an object's keys does not count, since that of a `Value` depends on a feature of `serde_json`.
fn json_hash(seed: u64, json: &str) -> u64 {
    fn of_next(seed: u64, reader: &mut Reader) -> Result<u64, Problem> {
        let mut sum = seed;
        match reader.peek()? {
            Kind::Object => {
                reader.begin_object()?;
                while let Some((key, _)) = reader.next_key()? {
                    sum = sum.wrapping_add(of_next(hash(seed, key.as_bytes()), reader)?);
                }
                Ok(hash(sum, b"}"))
            }
            Kind::Array => {
                reader.begin_array()?;
                while reader.next_element()? {
                    sum = of_next(hash(sum, b","), reader)?;
                }
                Ok(hash(sum, b"]"))
            }
            _ => reader
                .skip()
                .map(|span| hash(seed, reader.slice(span).as_bytes())),
        }
    }
    of_next(seed, &mut Reader::new(json)).unwrap_or(seed)
}
