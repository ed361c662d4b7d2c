//! Watches: what has entered and left a filter since somebody last looked.

use std::collections::hash_map::Entry;
use std::mem::take;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use foldhash::{HashMap, HashSet};
use sync_wrapper::SyncWrapper;

use crate::entity::Entity;
use crate::panic::PendingPanic;
use crate::query::{Filter, Previous, Tracker};
use crate::storage::{AnyComponent, BoxedValue, Storage};

/// Follows the entities that match a filter, at its own pace. Made by [`World::watch`](crate::World::watch).
///
/// The values of a destroyed entity that it had reported stay readable through
/// [`World::last`](crate::World::last), until the poll after the one that reports the removal.
/// A dropped watch lets go of them at the world's next poll or update.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct BountyComponent(u32);
///
/// let mut world = World::new();
/// let mut outlaws = world.watch(Filter::new().with::<BountyComponent>());
/// let outlaw = world.spawn(BountyComponent(50));
/// assert_eq!(outlaws.poll(&mut world).added(), [outlaw]);
///
/// world.remove_entity(outlaw);
/// assert_eq!(outlaws.poll(&mut world).removed(), [outlaw]);
/// assert_eq!(world.last::<BountyComponent>(outlaw).unwrap().0, 50);
/// ```
#[derive(Debug)]
#[must_use = "a watch ends when it is dropped"]
pub struct Watch {
    id: u64,
    /// Tells the world that the watch is gone. Each world has its own.
    dropped: Arc<Sender<u64>>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.dropped.send(self.id);
    }
}

/// What a [`Watch`] saw between two polls. The lists are in creation order.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    added: Vec<Entity>,
    removed: Vec<Entity>,
    changed: Vec<Entity>,
    previous: Vec<EarlierValues>,
}

/// The values are only read, so a panic cannot leave them half-changed.
#[derive(Clone, Debug)]
struct EarlierValues(Previous);

impl UnwindSafe for EarlierValues {}
impl RefUnwindSafe for EarlierValues {}

impl Changes {
    /// The entities that match now, and did not at the last poll.
    pub fn added(&self) -> &[Entity] {
        &self.added
    }

    /// The entities that matched at the last poll, and have since been changed or destroyed.
    pub fn removed(&self) -> &[Entity] {
        &self.removed
    }

    /// The entities that matched at both polls, and whose value of a
    /// [tracked](Filter::tracking) component is not equal to the one at the last poll.
    pub fn changed(&self) -> &[Entity] {
        &self.changed
    }

    /// The entity's `C` as it was at the last poll, if that is tracked and has changed.
    pub fn previous<C: AnyComponent>(&self, entity: Entity) -> Option<&C> {
        let mut maps = self.previous.iter();
        let map = maps.find_map(|values| values.0.downcast_ref::<HashMap<Entity, C>>())?;
        map.get(&entity)
    }
}

/// The world's side of one watch.
struct WatchState {
    filter: Filter,
    trackers: Vec<Box<dyn Tracker>>,
    entered: HashSet<Entity>,
    left: HashMap<Entity, Departure>,
    /// What the last poll reported as removed.
    reported: HashMap<Entity, Departure>,
}

/// What is forgotten of an entity when it dies.
#[derive(Clone, Copy)]
struct Departure {
    /// Its place in the order of creation.
    order: u32,
    /// What tells it from another entity with its handle.
    serial: u32,
}

/// An entity that has left a filter.
#[derive(Default)]
struct Held {
    /// How many lists have it.
    lists: u32,
    serial: u32,
    /// Empty while it lives.
    values: Tombstone,
}

/// The last values of a destroyed entity.
pub(crate) type Tombstone = Vec<BoxedValue>;

/// Every watch of a world, and the values of destroyed entities that they hold.
pub(crate) struct Watches {
    states: HashMap<u64, WatchState>,
    opened: u64,
    held: HashMap<Entity, Held>,
    /// Tombstones that nobody holds any more. Dropping them runs user code, so they wait for `sweep`.
    released: Vec<(u32, Tombstone)>,
    /// The same for the trackers of dropped watches.
    closed: Vec<Box<dyn Tracker>>,
    sender: Arc<Sender<u64>>,
    dropped: SyncWrapper<Receiver<u64>>,
}

impl Watches {
    pub(crate) fn new() -> Self {
        let (sender, dropped) = channel();
        Self {
            states: HashMap::default(),
            opened: 0,
            held: HashMap::default(),
            released: Vec::new(),
            closed: Vec::new(),
            sender: Arc::new(sender),
            dropped: SyncWrapper::new(dropped),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    pub(crate) fn open(
        &mut self,
        filter: Filter,
        matches: Vec<Entity>,
        storage: &mut Storage,
    ) -> Watch {
        self.opened += 1;
        let state = WatchState {
            trackers: filter.open_trackers(storage),
            filter,
            entered: matches.into_iter().collect(),
            left: HashMap::default(),
            reported: HashMap::default(),
        };
        self.states.insert(self.opened, state);
        Watch {
            id: self.opened,
            dropped: Arc::clone(&self.sender),
        }
    }

    /// `crossing` says whether the entity enters a filter, leaves it, or neither.
    pub(crate) fn record(
        &mut self,
        entity: Entity,
        order: u32,
        serial: u32,
        crossing: impl Fn(&Filter) -> Option<bool>,
    ) {
        self.close_dropped();
        let mut returned = 0;
        for state in self.states.values_mut() {
            match crossing(&state.filter) {
                Some(true)
                    if state
                        .left
                        .get(&entity)
                        .is_some_and(|it| it.serial == serial) =>
                {
                    state.left.remove(&entity);
                    returned += 1;
                }
                Some(true) => _ = state.entered.insert(entity),
                Some(false) if !state.entered.remove(&entity) => {
                    state.left.insert(entity, Departure { order, serial });
                    let held = self.held.entry(entity).or_default();
                    if held.serial != serial && !held.values.is_empty() {
                        self.released.push((0, take(&mut held.values)));
                    }
                    (held.lists, held.serial) = (held.lists + 1, serial);
                }
                _ => {}
            }
        }
        self.release(std::iter::repeat_n(
            (entity, Departure { order, serial }),
            returned,
        ));
    }

    fn release(&mut self, entities: impl IntoIterator<Item = (Entity, Departure)>) {
        for (entity, Departure { order, .. }) in entities {
            if let Entry::Occupied(mut held) = self.held.entry(entity) {
                held.get_mut().lists -= 1;
                if held.get().lists == 0 {
                    let values = Some(held.remove().values).filter(|values| !values.is_empty());
                    self.released.extend(values.map(|values| (order, values)));
                }
            }
        }
    }

    /// Where the values of a dying entity go, if a watch needs them.
    #[inline]
    pub(crate) fn tombstone_mut(&mut self, entity: Entity, serial: u32) -> Option<&mut Tombstone> {
        if self.held.is_empty() {
            return None;
        }
        let values = &mut self
            .held
            .get_mut(&entity)
            .filter(|it| it.serial == serial)?
            .values;
        if !values.is_empty() {
            // It has died before, and a rollback brought it back.
            self.released.push((0, take(values)));
        }
        Some(values)
    }

    /// With the serial number of the entity that had it.
    pub(crate) fn last<C: AnyComponent>(&self, entity: Entity) -> Option<(&C, u32)> {
        let held = self.held.get(&entity)?;
        Some((
            held.values.iter().find_map(|value| value.downcast_ref())?,
            held.serial,
        ))
    }

    /// `None` for another world's watch.
    pub(crate) fn poll(
        &mut self,
        watch: &Watch,
        storage: &mut Storage,
        panic: &mut PendingPanic,
    ) -> Option<Changes> {
        let state = self.states.get_mut(&watch.id);
        let state = state.filter(|_| Arc::ptr_eq(&watch.dropped, &self.sender))?;
        let mut changes = Changes {
            added: state.entered.iter().copied().collect(),
            removed: state.left.keys().copied().collect(),
            ..Changes::default()
        };
        storage.slots.sort(&mut changes.added);
        (changes.removed).sort_by_cached_key(|entity| (state.left[entity].order, *entity));
        for tracker in &mut state.trackers {
            tracker.compare(storage, &changes.added, &|entity| {
                state.left.contains_key(&entity)
            });
        }
        for tracker in &mut state.trackers {
            let previous = tracker.commit(storage, &changes.removed, &mut changes.changed, panic);
            changes.previous.extend(previous.map(EarlierValues));
        }
        storage.slots.sort(&mut changes.changed);
        changes.changed.dedup();
        state.entered = HashSet::default();
        let earlier = std::mem::replace(&mut state.reported, take(&mut state.left));
        self.release(earlier);
        Some(changes)
    }

    /// Drops the values that no watch needs any more, those of dead entities in creation order.
    pub(crate) fn sweep(&mut self, storage: &mut Storage, panic: &mut PendingPanic) {
        self.close_dropped();
        for tracker in self.closed.drain(..) {
            tracker.close(storage);
            panic.dispose(tracker);
        }
        self.released.sort_by_key(|(order, _)| *order);
        let values = self.released.drain(..).flat_map(|(_, values)| values);
        values.for_each(|value| panic.dispose(value));
    }

    /// Forgets the watches that have been dropped.
    fn close_dropped(&mut self) {
        while Arc::strong_count(&self.sender) <= self.states.len()
            && let Ok(id) = self.dropped.get_mut().try_recv()
        {
            if let Some(state) = self.states.remove(&id) {
                self.closed.extend(state.trackers);
                self.release(state.left.into_iter().chain(state.reported));
            }
        }
    }
}
