//! Snapshots, rollbacks and restores, for those outside a world who keep its handles.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use crate::entity::Slots;
use crate::storage::{ComponentType, ReaderId};

pub(crate) trait TimelineObserver: Send + Sync {
    /// The world is about to go from the first slots to those of the snapshot with this number.
    fn rolls_back(&self, slots: [&Slots; 2], to: u64, latest: u64);

    fn restored(&self);
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// The number of the latest snapshot.
    pub(crate) latest: u64,
    /// Each snapshot holds its number.
    snapshots: VecDeque<Weak<u64>>,
    /// Each with its readers of the write log, which are closed once it has gone.
    pub(crate) observers: Vec<(Weak<dyn TimelineObserver>, Vec<(ComponentType, ReaderId)>)>,
}

impl Timeline {
    pub(crate) fn add_snapshot(&mut self) -> Arc<u64> {
        if self.snapshots.len() == self.snapshots.capacity() {
            self.snapshots.retain(|it| it.strong_count() > 0);
            self.snapshots.reserve(self.snapshots.len());
        }
        self.latest += 1;
        let number = Arc::new(self.latest);
        self.snapshots.push_back(Arc::downgrade(&number));
        number
    }

    /// The numbers of the snapshots that are still held, in order.
    pub(crate) fn held(&self) -> Vec<u64> {
        self.snapshots
            .iter()
            .filter_map(|it| Some(*it.upgrade()?))
            .collect()
    }

    pub(crate) fn tell(&self, news: impl Fn(&dyn TimelineObserver)) {
        self.observers
            .iter()
            .filter_map(|it| it.0.upgrade())
            .for_each(|it| news(&*it));
    }
}
