//! The listeners that are part of a game's state, for snapshots: those that a callback or a starting
//! scene system subscribed, and those about one entity.
//!
//! A closure cannot be cloned. So one that ends is kept for as long as a snapshot lists it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::{HashMap, HashSet};

use super::bus::Listener;
use super::{Bus, Owner, Subscription, SystemKey, Topic};
use crate::panic::PendingPanic;

/// Who made a subscription, and for what.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    /// The component whose hook or listener was running, or the system that a scene was starting.
    pub(super) maker: Owner,
    channel: Option<usize>,
}

/// Such listeners at one moment, oldest first.
pub(crate) struct ListenerCopy(Vec<(Subscription, Origin, Arc<Pin>)>);

/// The listeners that no copy lists any more.
type Unpinned = Mutex<Vec<Subscription>>;

/// Shared by the copies that list one listener.
pub(super) struct Pin(Subscription, Weak<Unpinned>);

impl Drop for Pin {
    fn drop(&mut self) {
        if let Some(unpinned) = self.1.upgrade() {
            unpinned
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(self.0);
        }
    }
}

pub(super) struct History<W> {
    /// The copy that lists just the present ones, if there is one.
    latest: Weak<ListenerCopy>,
    /// Those that have ended, and that a copy lists. Their slots are not free.
    pub(super) ended: HashMap<Subscription, Listener<W>>,
    /// Present from the first copy of a listener on.
    unpinned: Option<Arc<Unpinned>>,
    /// The system that a scene is starting just now.
    pub(super) starting: Option<SystemKey>,
    /// While a rollback runs hooks, the subscriptions that it will bring back.
    returning: HashMap<Origin, VecDeque<Subscription>>,
}

impl<W> History<W> {
    pub(super) fn new() -> Self {
        Self {
            latest: Weak::new(),
            ended: HashMap::default(),
            unpinned: None,
            starting: None,
            returning: HashMap::default(),
        }
    }
}

fn is_pinned<W>(listener: &Listener<W>) -> bool {
    listener.pin.strong_count() > 0
}

impl<W> Bus<W> {
    /// Makes a new subscription part of the game's state, and returns the handle to give out. During
    /// a rollback that is the handle of the listener which takes this one's place.
    pub(crate) fn add_to_state(
        &mut self,
        subscription: Subscription,
        maker: Owner,
    ) -> Subscription {
        let says_more = |it: &&mut Listener<W>| it.origin.is_none() || maker != Owner::Nobody;
        let Some(listener) = self.find_mut(subscription).filter(says_more) else {
            return subscription;
        };
        let channel = match listener.topic {
            Topic::Channel(channel) | Topic::About(channel, _) => Some(channel),
            _ => None,
        };
        let origin = *listener.origin.insert(Origin { maker, channel });
        self.history.latest = Weak::new();
        let returning = self.history.returning.get_mut(&origin);
        let returning = returning.filter(|_| maker != Owner::Nobody);
        (returning.and_then(VecDeque::pop_front)).unwrap_or(subscription)
    }

    /// Until the next call, what is subscribed counts as made by this system.
    pub(crate) fn set_starting(&mut self, system: Option<SystemKey>) -> Option<SystemKey> {
        std::mem::replace(&mut self.history.starting, system)
    }

    /// Makes the listeners that a system subscribed as it started the program's own.
    pub(crate) fn remove_from_state(&mut self, system: Owner) {
        for listener in self.listeners.iter_mut().flatten() {
            listener.origin.take_if(|origin| origin.maker == system);
        }
        self.history.latest = Weak::new();
    }

    /// Keeps a listener that has been removed if a copy lists it. Else frees its slot, and returns it.
    pub(super) fn retire(
        &mut self,
        subscription: Subscription,
        listener: Listener<W>,
    ) -> Option<Listener<W>> {
        if listener.origin.is_some() {
            self.history.latest = Weak::new();
        }
        if is_pinned(&listener) {
            return self.history.ended.insert(subscription, listener);
        }
        self.free_slots.push(subscription.slot);
        Some(listener)
    }

    /// Drops the ended listeners that no copy lists any more.
    #[inline]
    pub(crate) fn sweep(&mut self, panic: &mut PendingPanic) {
        if let Some(unpinned) = &self.history.unpinned {
            let unpinned =
                std::mem::take(&mut *unpinned.lock().unwrap_or_else(PoisonError::into_inner));
            for subscription in unpinned {
                if self
                    .history
                    .ended
                    .get(&subscription)
                    .is_some_and(|it| !is_pinned(it))
                {
                    self.free_slots.push(subscription.slot);
                    panic.dispose(self.history.ended.remove(&subscription));
                }
            }
        }
    }

    pub(crate) fn copy(&mut self) -> Arc<ListenerCopy> {
        self.history.latest.upgrade().unwrap_or_else(|| {
            let mut entries = Vec::new();
            for &subscription in &self.live {
                if let Some(Listener {
                    origin: Some(origin),
                    pin,
                    ..
                }) = &mut self.listeners[subscription.slot as usize]
                {
                    let shared = pin.upgrade().unwrap_or_else(|| {
                        let unpinned = self.history.unpinned.get_or_insert_default();
                        Arc::new(Pin(subscription, Arc::downgrade(unpinned)))
                    });
                    *pin = Arc::downgrade(&shared);
                    entries.push((subscription, *origin, shared));
                }
            }
            entries.sort_unstable_by_key(|entry| entry.0.serial);
            let copy = Arc::new(ListenerCopy(entries));
            self.history.latest = Arc::downgrade(&copy);
            copy
        })
    }

    /// Until [`restore`](Self::restore), hooks that subscribe get the handles that the copy lists.
    pub(crate) fn expect_returning(&mut self, copy: &ListenerCopy) {
        self.history.returning.clear();
        for &(subscription, origin, _) in &copy.0 {
            self.history
                .returning
                .entry(origin)
                .or_default()
                .push_back(subscription);
        }
    }

    /// Ends the listeners that the copy does not list, and brings back those that it does.
    pub(crate) fn restore(&mut self, copy: &Arc<ListenerCopy>, panic: &mut PendingPanic) {
        self.history.returning = HashMap::default();
        if self.history.latest.as_ptr() == Arc::as_ptr(copy) {
            return;
        }
        let listed: HashSet<Subscription> = copy.0.iter().map(|entry| entry.0).collect();
        let (mut all, mut unlisted) = (Vec::new(), Vec::new());
        for &subscription in &self.live {
            let is_state = self.listeners[subscription.slot as usize]
                .as_ref()
                .is_some_and(|it| it.origin.is_some());
            if is_state && !listed.contains(&subscription) {
                unlisted.push(subscription)
            } else {
                all.push(subscription)
            }
        }
        for subscription in unlisted {
            self.unsubscribe(subscription, panic);
        }
        let listeners = Vec::from_iter(
            copy.0
                .iter()
                .filter_map(|it| self.history.ended.remove_entry(&it.0)),
        );
        if !listeners.is_empty() {
            self.insert_in_order(listeners, all);
        }
        self.history.latest = Arc::downgrade(copy);
    }
}
