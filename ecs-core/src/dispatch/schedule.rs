use std::any::TypeId;
use std::cmp::Reverse;

use sync_wrapper::SyncWrapper;

/// Identifies a system in a world, and sorts systems into their running order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SystemId {
    priority: Reverse<i32>,
    serial: u64,
}

pub(crate) struct Entry<S> {
    pub(crate) id: SystemId,
    /// `None` for a closure, and for a system that is on its way out.
    pub(crate) type_id: Option<TypeId>,
    pub(crate) name: &'static str,
    pub(crate) enabled: bool,
    /// Removed while its own code was running; it goes when that returns.
    pub(crate) leaving: bool,
    pauseable: bool,
    /// Taken out while the system's own code runs.
    pub(crate) system: SyncWrapper<Option<S>>,
}

/// A world's systems, in running order, and its clock.
pub(crate) struct Schedule<S> {
    entries: Vec<Entry<S>>,
    added: u64,
    pub(crate) paused: bool,
    pub(crate) updating: bool,
    pub(crate) time_scale: f32,
}

impl<S> Default for Schedule<S> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            added: 0,
            paused: false,
            updating: false,
            time_scale: 1.0,
        }
    }
}

impl<S> Schedule<S> {
    pub(crate) fn insert(
        &mut self,
        system: S,
        priority: i32,
        pauseable: bool,
        type_id: Option<TypeId>,
        name: &'static str,
    ) -> SystemId {
        let id = SystemId {
            priority: Reverse(priority),
            serial: self.added,
        };
        self.added += 1;
        let entry = Entry {
            id,
            type_id,
            name,
            enabled: true,
            leaving: false,
            pauseable,
            system: SyncWrapper::new(Some(system)),
        };
        self.entries.insert(self.position_after(Some(id)), entry);
        id
    }

    pub(crate) fn remove(&mut self, id: SystemId) {
        self.entries.retain(|entry| entry.id != id);
    }

    pub(crate) fn of_type(&self, type_id: TypeId) -> Option<&Entry<S>> {
        self.entries
            .iter()
            .find(|entry| entry.type_id == Some(type_id))
    }

    pub(crate) fn entry(&mut self, id: SystemId) -> Option<&mut Entry<S>> {
        let position = self.entries.binary_search_by_key(&id, |entry| entry.id);
        Some(&mut self.entries[position.ok()?])
    }

    pub(crate) fn is_busy(&mut self, id: SystemId) -> bool {
        self.entry(id)
            .is_some_and(|entry| entry.system.get_mut().is_none())
    }

    pub(crate) fn ids(&self) -> Vec<SystemId> {
        self.entries.iter().map(|entry| entry.id).collect()
    }

    /// How many systems have ever been added.
    pub(crate) fn added(&self) -> u64 {
        self.added
    }

    /// The next to run among the first `added` ever added. Going by id, and not by position, lets
    /// systems come and go during an update.
    pub(crate) fn next_due(&self, after: Option<SystemId>, added: u64) -> Option<SystemId> {
        let is_due = |entry: &&Entry<S>| {
            entry.id.serial < added && entry.enabled && !(self.paused && entry.pauseable)
        };
        let rest = &self.entries[self.position_after(after)..];
        rest.iter().find(is_due).map(|entry| entry.id)
    }

    fn position_after(&self, id: Option<SystemId>) -> usize {
        self.entries.partition_point(|entry| Some(entry.id) <= id)
    }
}
