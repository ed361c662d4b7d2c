//! Snapshots, rollbacks and restores, for those outside a world who keep its handles.
//!
//! After a rollback, a handle may be given to another entity. So each entity also has an era, which is the span between
//! two snapshots or rollbacks in which it was made. The two together are never given out again.

use std::sync::{Arc, Weak};

use crate::entity::{Entity, Slots};
use crate::storage::{ComponentType, ReaderId};

pub(crate) trait TimelineObserver: Send + Sync {
    /// The timeline is about to forget the eras of the dead.
    fn era_ends(&self, timeline: &Timeline);

    fn rolls_back(&self, now: &Eras, then: &Eras);

    fn restored(&self);
}

/// The entities of one moment by slot, each with its era.
pub(crate) struct Eras(Vec<(Entity, u64)>);

impl Eras {
    fn new(slots: &Slots, era: impl Fn(Entity) -> u64) -> Arc<Self> {
        // An absent entity has no row, and still its slot.
        let owner = |(slot, generation)| {
            if generation % 2 == 1 {
                Entity::new(slot, generation)
            } else {
                Entity::NONE
            }
        };
        let entities = (0..).zip(slots.generations()).map(owner);
        Arc::new(Self(entities.map(|it| (it, era(it))).collect()))
    }

    pub(crate) fn of(&self, entity: Entity) -> Option<u64> {
        self.0
            .get(entity.index())
            .filter(|it| it.0 == entity)
            .map(|it| it.1)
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
    /// As of its start. Absent until the first observer.
    eras: Option<Arc<Eras>>,
    snapshots: Vec<Weak<Eras>>,
    /// Each with its readers of the write log, which are closed once it has gone.
    pub(crate) observers: Vec<(Weak<dyn TimelineObserver>, Readers)>,
}

impl Timeline {
    pub(crate) fn start(&mut self, slots: &Slots) {
        if self.eras.is_none() {
            (self.eras, self.era) = (Some(Eras::new(slots, |_| 0)), 1);
        }
    }

    pub(crate) fn era_of(&self, entity: Entity) -> u64 {
        self.eras
            .as_ref()
            .and_then(|it| it.of(entity))
            .unwrap_or(self.era)
    }

    fn end_era(&mut self, slots: &Slots) -> Option<Arc<Eras>> {
        self.eras.as_ref()?;
        self.tell(|it| it.era_ends(self));
        self.eras = Some(Eras::new(slots, |it| self.era_of(it)));
        self.era += 1;
        self.eras.clone()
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

    pub(crate) fn roll_back(&mut self, [now, then]: [&Slots; 2], to: Moment) {
        self.received = to.received;
        if let Some(now) = self.end_era(now) {
            let then = to.eras.unwrap_or_else(|| Eras::new(then, |_| 0));
            self.tell(|it| it.rolls_back(&now, &then));
            self.eras = Some(then);
        }
    }

    /// All entities are about to go, and those of a save to come.
    pub(crate) fn restore(&mut self, slots: &Slots) {
        let none = Arc::new(Eras(Vec::new()));
        self.roll_back(
            [slots; 2],
            Moment {
                eras: Some(none),
                received: Vec::new(),
            },
        );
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
