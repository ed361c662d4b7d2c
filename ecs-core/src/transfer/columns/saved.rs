//! The blocks of a binary save, once they are known to fit together.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::directory::{Block, Directory, FIXED_BLOCKS, JSON};
use crate::codec::binary::{ByteReader, Encoding};
use crate::entity::Entity;
use crate::transfer::generated_keys::{free_numbers, number_of};

/// Stands for a slot that has no entity, and for an entity that has no number.
pub(crate) const NONE: u32 = u32::MAX;

/// The entities of a binary save. Their values are checked as they are read.
pub struct SavedColumns {
    pub(crate) directory: Directory,
    blocks: Vec<Block>,
    /// For each type, unless it is stored as JSON or not at all.
    pub(crate) encodings: Vec<Option<Encoding>>,
    /// The slot of each row, group by group, and the row of each slot.
    pub(crate) slots: Vec<u32>,
    pub(crate) rows: Vec<u32>,
    /// For each group its first row, and where its values are in the column of each of its types.
    pub(crate) places: Vec<(usize, Vec<Range<usize>>)>,
    /// The slots in creation order, unless that is the order of the rows.
    by_age: Option<Vec<u32>>,
    keys: OnceLock<Keys>,
}

/// The keys that a JSON save of the same world has.
pub(crate) struct Keys {
    /// An index into the directory's names followed by its pinned keys.
    texts: HashMap<u32, usize>,
    pinned: HashMap<String, u32>,
    /// For each slot, and the other way round. Both rise in creation order.
    numbers: Vec<u32>,
    numbered: Vec<(u32, u32)>,
}

fn check(holds: bool, cause: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(cause)
}

impl SavedColumns {
    /// Takes the blocks that follow the JSON.
    ///
    /// # Errors
    ///
    /// Says what does not fit.
    pub fn new(blocks: Vec<Block>) -> Result<Self, &'static str> {
        let first = blocks.first().map_or(&[][..], |it| &it.bytes);
        let directory = Directory::deserialize(&mut ByteReader::new(first))
            .map_err(|_| "its directory cannot be read")?;
        check(
            blocks.len() == FIXED_BLOCKS + directory.types.len(),
            "it has too many or too few blocks",
        )?;
        let encodings = directory.types.iter().map(|it| match &*it.encoding {
            "" | JSON => Ok(None),
            text => Encoding::parse(text)
                .map(Some)
                .ok_or("the encoding of a type cannot be read"),
        });
        let slots = blocks[3].sums().collect();
        let rows = vec![NONE; blocks[1].numbers().len()];
        let mut saved = Self {
            encodings: encodings.collect::<Result<_, _>>()?,
            slots,
            rows,
            places: Vec::new(),
            by_age: None,
            keys: OnceLock::new(),
            directory,
            blocks,
        };
        saved.find_rows()?;
        saved.find_values()?;
        saved.check_lists()?;
        if !saved.orders().is_sorted_by(|a, b| a < b) {
            let mut by_age = Vec::from_iter(saved.orders().zip(saved.slots.iter().copied()));
            by_age.sort_by_key(|it| it.0);
            check(
                by_age.is_sorted_by(|a, b| a.0 < b.0),
                "two entities have one place in creation order",
            )?;
            saved.by_age = Some(by_age.into_iter().map(|it| it.1).collect());
        }
        Ok(saved)
    }

    fn find_rows(&mut self) -> Result<(), &'static str> {
        let in_groups: u64 = self
            .directory
            .groups
            .iter()
            .map(|it| u64::from(it.rows))
            .sum();
        check(
            in_groups == self.slots.len() as u64 && self.orders().len() == self.slots.len(),
            "its groups have other rows than it lists",
        )?;
        for (row, &slot) in (0..).zip(&self.slots) {
            let earlier = self
                .rows
                .get_mut(slot as usize)
                .map(|it| std::mem::replace(it, row));
            check(earlier == Some(NONE), "an entity has no slot of its own")?;
        }
        let fits = |(generation, &row): (u32, &u32)| row == NONE || generation % 2 == 1;
        check(
            self.generations().zip(&self.rows).all(fits),
            "an entity is in a free slot",
        )?;
        let mut is_free = vec![false; self.rows.len()];
        let mut frees = |slot| {
            self.rows.get(slot) == Some(&NONE) && !std::mem::replace(&mut is_free[slot], true)
        };
        check(
            self.blocks[2].sums().all(|slot| frees(slot as usize)),
            "a slot is listed as free, and is not",
        )
    }

    fn find_values(&mut self) -> Result<(), &'static str> {
        let (types, mut first) = (&self.directory.types, 0);
        let (mut ends, mut last_group) =
            (vec![0_usize; types.len()], vec![usize::MAX; types.len()]);
        let mut names = HashSet::default();
        check(
            types
                .iter()
                .all(|it| it.encoding.is_empty() || names.insert((&it.name, it.is_resource))),
            "it has two types of one name",
        )?;
        for (nth, group) in self.directory.groups.iter().enumerate() {
            let mut spans = Vec::new();
            for &(number, length) in &group.columns {
                let number = number as usize;
                let is_component = types
                    .get(number)
                    .is_some_and(|it| !it.is_resource && !it.encoding.is_empty());
                check(
                    is_component && std::mem::replace(&mut last_group[number], nth) != nth,
                    "a group has a type that it cannot have",
                )?;
                let (start, end) = (ends[number], ends[number].saturating_add(length as usize));
                let least = self.encodings[number]
                    .as_ref()
                    .and_then(Encoding::width)
                    .unwrap_or(1);
                check(
                    end <= self.blocks[FIXED_BLOCKS + number].bytes.len()
                        && least.saturating_mul(group.rows as usize) <= length as usize,
                    "a column is too short",
                )?;
                spans.push(start..end);
                ends[number] = end;
            }
            self.places.push((first, spans));
            first += group.rows as usize;
        }
        Ok(())
    }

    fn check_lists(&self) -> Result<(), &'static str> {
        let directory = &self.directory;
        let (words, types) = (directory.words.len(), directory.types.len());
        let texts = directory
            .names
            .iter()
            .chain(&directory.pinned)
            .map(|it| it.0);
        let pairs = [
            (&directory.tags, words),
            (&directory.prefabs, words),
            (&directory.disabled, types),
        ];
        check(
            texts
                .chain(directory.links.iter().flat_map(|it| [it.0, it.1]))
                .all(|slot| self.row(slot).is_some())
                && pairs.iter().all(|&(list, limit)| {
                    list.iter()
                        .all(|it| self.row(it.0).is_some() && (it.1 as usize) < limit)
                })
                && directory
                    .tables
                    .iter()
                    .flat_map(|it| &it.1)
                    .chain(directory.listeners.iter().map(|it| &it.1))
                    .all(|&it| (it as usize) < types),
            "its directory names an entity, a type or a word that it lacks",
        )?;
        let mut is_named = vec![
            false;
            if directory.names.is_empty() {
                0
            } else {
                self.rows.len()
            }
        ];
        check(
            directory
                .names
                .iter()
                .all(|it| !std::mem::replace(&mut is_named[it.0 as usize], true)),
            "an entity has two names",
        )?;
        check(
            directory
                .remainders
                .iter()
                .all(|it| it.is_finite() && *it >= 0.0),
            "its clock is wrong",
        )?;
        check(
            is_forest(&directory.links),
            "its parents form a cycle, or an entity has two",
        )
    }

    /// The blocks that [`new`](Self::new) was given.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// How many entities it has, absent ones too.
    pub fn entity_count(&self) -> usize {
        self.slots.len()
    }

    /// How many of them are named.
    pub fn name_count(&self) -> usize {
        self.directory.names.len()
    }

    /// The name of the nth entity in creation order, if it has one.
    pub fn name(&self, nth: usize) -> Option<&str> {
        Some(
            &self
                .directory
                .names
                .get(*self.keys().texts.get(&self.by_age()[nth])?)?
                .1,
        )
    }

    pub(crate) fn row(&self, slot: u32) -> Option<usize> {
        self.rows
            .get(slot as usize)
            .filter(|&&it| it != NONE)
            .map(|&it| it as usize)
    }

    /// The number of the group that has a row.
    pub(crate) fn group_of(&self, row: usize) -> usize {
        self.places.partition_point(|it| it.0 <= row) - 1
    }

    pub(crate) fn generations(&self) -> impl ExactSizeIterator<Item = u32> {
        self.blocks[1].numbers()
    }

    /// The handle that the entity in a slot had.
    #[inline]
    pub(crate) fn entity(&self, slot: u32) -> Entity {
        Entity::new(
            slot,
            u32::from_le_bytes(self.blocks[1].bytes.as_chunks().0[slot as usize]),
        )
    }

    pub(crate) fn free(&self) -> impl Iterator<Item = u32> {
        self.blocks[2].sums()
    }

    /// For each row, a number that is higher for a later entity.
    pub(crate) fn orders(&self) -> impl ExactSizeIterator<Item = u32> {
        self.blocks[4].sums()
    }

    /// The slots of the live entities, table by table, and perhaps then the absent ones. They are not checked.
    pub(crate) fn table_rows(&self) -> impl Iterator<Item = u32> {
        self.blocks[if self.blocks[5].bytes.is_empty() {
            3
        } else {
            5
        }]
        .sums()
    }

    pub(crate) fn column(&self, number: usize) -> &[u8] {
        &self.blocks[FIXED_BLOCKS + number].bytes
    }

    pub(crate) fn by_age(&self) -> &[u32] {
        self.by_age.as_deref().unwrap_or(&self.slots)
    }

    fn keys(&self) -> &Keys {
        self.keys.get_or_init(|| {
            let Directory {
                names,
                pinned,
                skipped,
                ..
            } = &self.directory;
            let texts: HashMap<u32, usize> =
                names.iter().chain(pinned).map(|it| it.0).zip(0..).collect();
            let (skipped, mut numbers) = (
                skipped.iter().copied().collect(),
                vec![NONE; self.rows.len()],
            );
            let unnamed = self
                .by_age()
                .iter()
                .copied()
                .filter(|slot| texts.is_empty() || !texts.contains_key(slot));
            let numbered = Vec::from_iter(free_numbers(&skipped).zip(unnamed));
            numbered
                .iter()
                .for_each(|&(number, slot)| numbers[slot as usize] = number);
            Keys {
                texts,
                pinned: pinned
                    .iter()
                    .map(|(slot, key)| (key.clone(), *slot))
                    .collect(),
                numbers,
                numbered,
            }
        })
    }

    /// The key of the entity in a slot, and whether that is its name.
    pub(crate) fn key(&self, slot: u32) -> (String, bool) {
        let (keys, Directory { names, pinned, .. }) = (self.keys(), &self.directory);
        match keys.texts.get(&slot) {
            Some(&nth) => (
                names
                    .get(nth)
                    .unwrap_or_else(|| &pinned[nth - names.len()])
                    .1
                    .clone(),
                nth < names.len(),
            ),
            None => (format!("#{}", keys.numbers[slot as usize]), false),
        }
    }

    /// The slot of the unnamed entity with this key.
    pub(crate) fn unnamed(&self, key: &str) -> Option<u32> {
        let number = number_of(key);
        let keys = (number.is_some() || !self.directory.pinned.is_empty()).then(|| self.keys())?;
        let numbered = || {
            Some(
                keys.numbered[keys
                    .numbered
                    .binary_search_by_key(&number?, |it| it.0)
                    .ok()?]
                .1,
            )
        };
        keys.pinned.get(key).copied().or_else(numbered)
    }
}

/// Whether each child has one parent, and none is its own ancestor.
fn is_forest(links: &[(u32, u32)]) -> bool {
    let mut parents: HashMap<u32, (u32, Option<usize>)> = links
        .iter()
        .map(|&(child, parent)| (child, (parent, None)))
        .collect();
    parents.len() == links.len()
        && links.iter().enumerate().all(|(walk, &(mut entity, _))| {
            loop {
                match parents.get_mut(&entity) {
                    Some((_, Some(first))) => break *first != walk,
                    Some((parent, first)) => (entity, *first) = (*parent, Some(walk)),
                    None => break true,
                }
            }
        })
}
