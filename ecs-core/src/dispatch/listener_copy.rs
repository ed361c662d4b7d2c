//! The listeners that are part of a game's state, for snapshots: those that a callback subscribed,
//! and those about one entity.
//!
//! A closure cannot be cloned. So one that ends is kept for as long as a snapshot lists it.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};

use super::bus::Listener;
use super::{Bus, Subscription, Topic};
use crate::entity::Entity;
use crate::panic::PendingPanic;

/// Who made a subscription, and for what.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    /// The entity and the type index of the component whose hook or listener was running.
    component: Option<(Entity, usize)>,
    channel: Option<usize>,
}

/// Such listeners at one moment, oldest first.
pub(crate) struct ListenerCopy(Vec<(Subscription, Origin, Arc<()>)>);

pub(super) struct History<W> {
    /// The copy that lists just the present ones, if there is one.
    latest: Weak<ListenerCopy>,
    /// Those that have ended, and that a copy lists. Their slots are not free.
    pub(super) ended: HashMap<Subscription, Listener<W>>,
    /// While a rollback runs hooks, the subscriptions that it will bring back.
    returning: HashMap<Origin, VecDeque<Subscription>>,
}

impl<W> History<W> {
    pub(super) fn new() -> Self {
        Self {
            latest: Weak::new(),
            ended: HashMap::default(),
            returning: HashMap::default(),
        }
    }
}

fn is_pinned<W>(listener: &Listener<W>) -> bool {
    (listener.pin.as_ref()).is_some_and(|pin| Arc::strong_count(pin) > 1)
}

impl<W> Bus<W> {
    /// Makes a new subscription part of the game's state, and returns the handle to give out. During
    /// a rollback that is the handle of the listener which takes this one's place.
    pub(crate) fn add_to_state(
        &mut self,
        subscription: Subscription,
        component: Option<(Entity, usize)>,
    ) -> Subscription {
        let Some(listener) = self.find_mut(subscription) else {
            return subscription;
        };
        let channel = match listener.topic {
            Topic::Channel(channel) | Topic::About(channel, _) => Some(channel),
            _ => None,
        };
        let origin = *listener.origin.insert(Origin { component, channel });
        self.history.latest = Weak::new();
        let returning =
            component.and_then(|_| self.history.returning.get_mut(&origin)?.pop_front());
        returning.unwrap_or(subscription)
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
        if !self.history.ended.is_empty() {
            for (subscription, listener) in self.history.ended.extract_if(|_, it| !is_pinned(it)) {
                self.free_slots.push(subscription.slot);
                panic.dispose(listener);
            }
        }
    }

    pub(crate) fn copy(&mut self) -> Arc<ListenerCopy> {
        self.history.latest.upgrade().unwrap_or_else(|| {
            let mut entries = Vec::new();
            for (slot, listener) in (0..).zip(&mut self.listeners) {
                if let Some(Listener {
                    serial,
                    origin: Some(origin),
                    pin,
                    ..
                }) = listener
                {
                    let subscription = Subscription {
                        serial: *serial,
                        slot,
                    };
                    entries.push((
                        subscription,
                        *origin,
                        Arc::clone(pin.get_or_insert_default()),
                    ));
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
        let mut all = Vec::new();
        for slot in 0..self.listeners.len() as u32 {
            let Some(listener) = &self.listeners[slot as usize] else {
                continue;
            };
            let subscription = Subscription {
                serial: listener.serial,
                slot,
            };
            if listener.origin.is_none() || listed.contains(&subscription) {
                all.push(subscription);
            } else {
                self.unsubscribe(subscription, panic);
            }
        }
        let ended = self
            .history
            .ended
            .extract_if(|subscription, _| listed.contains(subscription));
        let mut listeners: Vec<_> = ended.collect();
        if !listeners.is_empty() {
            // Each list is in the order of subscription, so all are filled anew.
            listeners.extend(
                all.into_iter()
                    .filter_map(|one| Some((one, self.remove(one)?))),
            );
            listeners.sort_unstable_by_key(|(subscription, _)| subscription.serial);
            for (subscription, listener) in listeners {
                self.insert(subscription, listener);
            }
        }
        self.history.latest = Arc::downgrade(copy);
    }
}
