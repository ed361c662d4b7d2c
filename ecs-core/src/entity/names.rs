use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use super::{Entity, SparseMap};
use crate::shareable::{Rows, Shareable};

/// Most names fit inline, which spares a load one allocation for each entity.
type Text = SmallVec<[u8; 16]>;

/// Every index hashes alike, so that one can be merged into another without reading the names.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// Finds entities by name. A load builds one of its own, and publishes it once it cannot fail.
#[derive(Clone, Default)]
pub(crate) struct NameIndex(HashTable<(u32, Entity)>);

impl NameIndex {
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().map(|&(_, entity)| entity)
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.0.reserve(more, rehash);
    }

    fn insert(&mut self, entry: (u32, Entity)) {
        self.0.insert_unique(rehash(&entry), entry, rehash);
    }
}

/// The name of each entity, and the index of those that are published.
#[derive(Clone, Default)]
pub(crate) struct Names {
    texts: Texts,
    index: NameIndex,
    /// Named entities that are about to be destroyed, each with the one that gets its name then.
    leaving: HashMap<Entity, Option<Entity>>,
}

#[derive(Clone, Default)]
struct Texts(SparseMap<Option<(Entity, Text)>>);

impl Texts {
    #[inline]
    fn bytes(&self, entity: Entity) -> Option<&[u8]> {
        Some(&self.0.get(entity)?.as_ref()?.1)
    }

    fn is(&self, hash: u32, name: &str) -> impl Fn(&(u32, Entity)) -> bool {
        move |&(stored, entity)| stored == hash && self.bytes(entity) == Some(name.as_bytes())
    }

    fn claim(&mut self, index: &mut NameIndex, entity: Entity, name: &str) -> Result<(), Entity> {
        let hash = short_hash(name.as_bytes());
        match index.0.entry(widen(hash), self.is(hash, name), rehash) {
            Entry::Occupied(owner) => return Err(owner.get().1),
            Entry::Vacant(vacancy) => vacancy.insert((hash, entity)),
        };
        self.set(entity, name);
        Ok(())
    }

    fn set(&mut self, entity: Entity, name: &str) {
        *self.0.entry(entity) = Some((entity, Text::from_slice(name.as_bytes())));
    }
}

impl Names {
    pub(crate) fn get(&self, entity: Entity) -> Option<&str> {
        str::from_utf8(self.texts.bytes(entity)?).ok()
    }

    #[inline]
    pub(crate) fn has(&self, entity: Entity) -> bool {
        self.texts.bytes(entity).is_some()
    }

    pub(crate) fn find(&self, name: &str) -> Option<Entity> {
        self.find_in(&self.index, name)
    }

    pub(crate) fn find_in(&self, index: &NameIndex, name: &str) -> Option<Entity> {
        if index.0.is_empty() {
            return None;
        }
        let hash = short_hash(name.as_bytes());
        let found = index.0.find(widen(hash), self.texts.is(hash, name));
        found.map(|&(_, entity)| entity)
    }

    pub(crate) fn published(&self) -> &NameIndex {
        &self.index
    }

    pub(crate) fn is_any_leaving(&self) -> bool {
        !self.leaving.is_empty()
    }

    /// The entity that gets the name when its owner has gone, if any.
    pub(crate) fn successor(&self, name: &str) -> Option<Entity> {
        *self.leaving.get(&self.find(name)?)?
    }

    /// The entity that will have the name once all queued work has run, if any.
    pub(crate) fn last_claimant(&self, name: &str) -> Option<Entity> {
        let mut owner = self.find(name)?;
        while let Some(&successor) = self.leaving.get(&owner) {
            owner = successor?;
        }
        Some(owner)
    }

    fn clear_slot(&mut self, slot: usize) {
        let Some((entity, name)) = self.texts.0.slot_mut(slot).take() else {
            return;
        };
        let hash = widen(short_hash(&name));
        let successor = self.leaving.remove(&entity).flatten();
        if let Ok(mut entry) = self.index.0.find_entry(hash, |entry| entry.1 == entity) {
            match successor {
                Some(successor) => entry.get_mut().1 = successor,
                None => _ = entry.remove(),
            }
        }
    }
}

impl Shareable<Names> {
    /// Lets another entity claim the name of one that will be destroyed before that one is placed.
    pub(crate) fn mark_leaving(&mut self, entity: Entity) {
        self.for_new_rows().leaving.entry(entity).or_default();
    }

    /// Undoes every `mark_leaving`.
    pub(crate) fn cancel_leaving(&mut self) {
        self.for_new_rows().leaving.clear();
    }

    /// Gives `entity` the name, or returns its present owner.
    pub(crate) fn claim(&mut self, entity: Entity, name: &str) -> Result<(), Entity> {
        let names = self.for_row(entity.index());
        let Err(mut owner) = names.texts.claim(&mut names.index, entity, name) else {
            return Ok(());
        };
        while let Some(successor) = *names.leaving.get(&owner).ok_or(owner)? {
            owner = successor;
        }
        names.leaving.insert(owner, Some(entity));
        names.texts.set(entity, name);
        Ok(())
    }

    pub(crate) fn claim_in(
        &mut self,
        index: &mut NameIndex,
        entity: Entity,
        name: &str,
    ) -> Result<(), Entity> {
        self.for_row(entity.index())
            .texts
            .claim(index, entity, name)
    }

    /// Makes the names in `index`, none of which is taken, findable.
    pub(crate) fn publish(&mut self, mut index: NameIndex) {
        // A snapshot may have been taken since they were claimed.
        index.entities().for_each(|it| _ = self.for_row(it.index()));
        let published = &mut self.for_new_rows().index;
        if index.0.len() > published.0.len() {
            std::mem::swap(&mut index, published);
        }
        index
            .0
            .into_iter()
            .for_each(|entry| published.insert(entry));
    }

    pub(crate) fn forget(&mut self, entity: Entity) {
        if self.has(entity) {
            self.for_row(entity.index()).clear_slot(entity.index());
        }
    }
}

impl Rows for Names {
    type Row = Option<(Entity, Text)>;

    fn row_count(&self) -> usize {
        self.texts.0.row_count()
    }

    fn row(&self, index: usize) -> Self::Row {
        self.texts.0.row(index)
    }

    fn set_row(&mut self, index: usize, row: Self::Row) {
        self.clear_slot(index);
        if let Some((entity, name)) = &row {
            self.index.insert((short_hash(name), *entity));
        }
        self.texts.0.set_row(index, row);
    }

    fn truncate(&mut self, len: usize) {
        (len..self.row_count()).for_each(|slot| self.clear_slot(slot));
        self.texts.0.truncate(len);
    }
}

fn short_hash(name: &[u8]) -> u32 {
    HASHER.hash_one(name) as u32
}

/// The table reads both ends of a hash, so the stored half is spread over all 64 bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn rehash(&(hash, _): &(u32, Entity)) -> u64 {
    widen(hash)
}
