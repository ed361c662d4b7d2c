//! Tells an entity from an earlier one with its handle, and a component's attachment from an earlier one.
//! A rollback gives handles out again, so they alone cannot.

use smallvec::SmallVec;

use crate::entity::{Entity, SparseMap};
use crate::shareable::Shareable;
use crate::storage::ComponentType;

/// An entity, or one of its components with hooks.
pub(crate) type SerialKey = (Entity, Option<ComponentType>);

/// The numbers of each slot's entity.
pub(crate) type SerialNumbers = SparseMap<SmallVec<[(SerialKey, u32); 1]>>;

/// What has no number came before the first snapshot, or while nobody was looking.
#[derive(Default)]
pub(crate) struct Serials {
    /// The last number given, from the first snapshot on. No rollback takes it back.
    last: Option<u32>,
    pub(crate) numbers: Shareable<SerialNumbers>,
    /// The components that a rollback has attached since the last snapshot, and whose skipped fields may so differ
    /// from the copy that they came from. The write log does not know of that.
    pub(crate) revived: Vec<(Entity, ComponentType)>,
}

impl Serials {
    pub(crate) fn start(&mut self) {
        self.last.get_or_insert(0);
    }

    #[inline]
    pub(crate) fn begin(&mut self, key: SerialKey) {
        if self.last.is_some() {
            self.give(key);
        }
    }

    #[inline(never)]
    fn give(&mut self, key: SerialKey) {
        self.last = self.last.map(|last| last.wrapping_add(1));
        let numbers = self.numbers.entry(key.0);
        numbers.retain(|(other, _)| other.0 == key.0 && other.1 != key.1);
        numbers.extend(self.last.map(|last| (key, last)));
    }

    #[inline]
    pub(crate) fn end(&mut self, key: SerialKey) {
        if self.get(key).is_some() {
            self.numbers.entry(key.0).retain(|it| it.0 != key);
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: SerialKey) -> Option<u32> {
        Some(self.numbers.get(key.0)?.iter().find(|it| it.0 == key)?.1)
    }

    pub(crate) fn of_entity(&self, entity: Entity) -> u32 {
        self.get((entity, None)).unwrap_or(0)
    }
}
