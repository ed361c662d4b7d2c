//! Snapshots, rollbacks and restores, for those outside a world who keep its handles.
//!
//! After a rollback, a handle may be given to another entity. So each entity also has an era, which is the span between
//! two snapshots or rollbacks in which it was made. The two together are never given out again.

use std::sync::{Arc, Weak};

use crate::entity::{Entity, Slots, SlotsCopy};
use crate::shareable::{Patched, Rows, Shareable, Shared};
use crate::storage::{ComponentType, ReaderId};

pub(crate) trait TimelineObserver: Send + Sync {
    /// The timeline is about to forget the eras of the dead.
    fn era_ends(&self, timeline: &Timeline);

    fn rolls_back(&self, now: &Eras, then: &Eras);

    fn restored(&self);
}

/// The entities of one moment by slot, each with its era.
pub(crate) struct Eras(Shared<BySlot>);

type BySlot = Vec<(Entity, u64)>;

/// An absent entity has no row, and still its slot.
fn owner((slot, generation): (u32, u32)) -> Entity {
    if generation % 2 == 1 {
        Entity::new(slot, generation)
    } else {
        Entity::NONE
    }
}

fn before_observers(generations: impl Iterator<Item = u32>) -> BySlot {
    (0..).zip(generations).map(|it| (owner(it), 0)).collect()
}

impl Eras {
    fn new(all: BySlot) -> Arc<Self> {
        Arc::new(Self(Patched::new(all.len(), all)))
    }

    pub(crate) fn of(&self, entity: Entity) -> Option<u64> {
        Some(self.0.get(entity.index()).filter(|it| it.0 == entity)?.1)
    }
}

type Readers = Vec<(ComponentType, ReaderId)>;

/// What a snapshot holds of the timeline.
#[derive(Clone)]
pub(crate) struct Moment {
    eras: Option<Arc<Eras>>,
    received: Vec<(u64, u64)>,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// For each client of this world, how many messages the world has had. By it, a client notices that some are undone.
    pub(crate) received: Vec<(u64, u64)>,
    /// The present one. All that is older than the first observer is of era 0.
    era: u64,
    /// As of its start. Empty until the first observer.
    eras: Shareable<BySlot>,
    snapshots: Vec<Weak<Eras>>,
    /// Each with its readers of the write log, which are closed once it has gone.
    pub(crate) observers: Vec<(Weak<dyn TimelineObserver>, Readers)>,
}

impl Timeline {
    pub(crate) fn start(&mut self, slots: &Slots) {
        if self.era == 0 {
            (*self.eras, self.era) = (before_observers(slots.generations()), 1);
        }
    }

    pub(crate) fn era_of(&self, entity: Entity) -> u64 {
        let known = self.eras.get(entity.index()).filter(|it| it.0 == entity);
        known.map_or(self.era, |it| it.1)
    }

    fn end_era(&mut self, slots: &Slots) -> Option<Arc<Eras>> {
        if self.era == 0 {
            return None;
        }
        self.tell(|it| it.era_ends(self));
        for slot in slots.written(self.eras.len()) {
            let (index, entity) = (slot.0 as usize, owner(slot));
            if self.eras.get(index).is_none_or(|it| it.0 != entity) {
                self.eras.for_row(index).set_row(index, (entity, self.era));
            }
        }
        self.era += 1;
        Some(Arc::new(Eras(self.eras.share())))
    }

    pub(crate) fn add_snapshot(&mut self, slots: &Slots) -> Moment {
        let eras = self.end_era(slots);
        if self.snapshots.len() == self.snapshots.capacity() {
            self.snapshots.retain(|it| it.strong_count() > 0);
            self.snapshots.reserve(self.snapshots.len());
        }
        self.snapshots.extend(eras.iter().map(Arc::downgrade));
        Moment {
            eras,
            received: self.received.clone(),
        }
    }

    pub(crate) fn roll_back(&mut self, now: &Slots, then: &SlotsCopy, to: Moment) {
        self.received = to.received;
        self.jump(now, || {
            (to.eras).unwrap_or_else(|| Eras::new(before_observers(then.generations())))
        });
    }

    fn jump(&mut self, now: &Slots, to: impl FnOnce() -> Arc<Eras>) {
        if let Some(now) = self.end_era(now) {
            let then = to();
            self.tell(|it| it.rolls_back(&now, &then));
            self.eras.restore(&then.0);
        }
    }

    /// All entities are about to go, and those of a save to come.
    pub(crate) fn restore(&mut self, slots: &Slots) {
        self.received.clear();
        self.jump(slots, || Eras::new(Vec::new()));
        self.tell(|it| it.restored());
    }

    /// Whether a snapshot that is still held may have this entity.
    pub(crate) fn may_return(&self, entity: Entity, era: u64) -> bool {
        era == 0
            || self
                .snapshots
                .iter()
                .filter_map(Weak::upgrade)
                .any(|it| it.of(entity) == Some(era))
    }

    fn tell(&self, news: impl Fn(&dyn TimelineObserver)) {
        self.observers
            .iter()
            .filter_map(|it| it.0.upgrade())
            .for_each(|it| news(&*it));
    }
}
