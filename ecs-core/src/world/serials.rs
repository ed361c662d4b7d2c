//! Tells an entity from an earlier one with its handle, and a component's attachment from an earlier one.
//! A rollback gives handles out again, so they alone cannot.

use foldhash::HashMap;

use crate::entity::Entity;
use crate::shareable::Shareable;
use crate::storage::ComponentType;

/// An entity, or one of its components with hooks.
pub(crate) type SerialKey = (Entity, Option<ComponentType>);

/// What has no number came before the first snapshot, or while nobody was looking.
#[derive(Default)]
pub(crate) struct Serials {
    /// The last number given, from the first snapshot on. No rollback takes it back.
    last: Option<u32>,
    pub(crate) numbers: Shareable<HashMap<SerialKey, u32>>,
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
        self.numbers.extend(self.last.map(|last| (key, last)));
    }

    #[inline]
    pub(crate) fn end(&mut self, key: SerialKey) {
        if !self.numbers.is_empty() {
            self.forget(key);
        }
    }

    #[inline(never)]
    fn forget(&mut self, key: SerialKey) {
        if self.numbers.contains_key(&key) {
            self.numbers.remove(&key);
        }
    }

    pub(crate) fn of_entity(&self, entity: Entity) -> u32 {
        self.numbers.get(&(entity, None)).copied().unwrap_or(0)
    }
}
