//! Calling the listeners of one event.

use smallvec::SmallVec;

use crate::dispatch::{AnyEvent, Call, Event, Queue, Subscription, channel_of};
use crate::world::World;

/// Listeners whose systems are running, and that so hear the event later.
type Waiting = SmallVec<[Subscription; 4]>;

impl World {
    #[inline]
    pub(crate) fn has_listeners<E: Event>(&self) -> bool {
        self.bus.has_listeners(channel_of::<E>())
    }

    /// Calls the event's listeners now.
    #[inline]
    pub(crate) fn deliver<E: Event>(&mut self, event: E) {
        self.deliver_with(|| event);
    }

    /// Like `deliver`, for an event that is costly to make.
    #[inline]
    pub(crate) fn deliver_with<E: Event>(&mut self, make: impl FnOnce() -> E) {
        if self.has_listeners::<E>() {
            self.deliver_to_listeners(make());
        }
    }

    fn deliver_to_listeners<E: Event>(&mut self, event: E) {
        let waiting = match self.bus.sole_listener(channel_of::<E>()) {
            Some(only) if self.cascade_sources.is_none() => {
                if self.call(only, &event) {
                    return self.panic.dispose(event);
                }
                Waiting::from_slice(&[only])
            }
            _ => self.call_all(channel_of::<E>(), &event),
        };
        self.defer(event, waiting);
    }

    fn call_all(&mut self, channel: usize, event: &dyn AnyEvent) -> Waiting {
        let queued = self.queue.len();
        let mut recipients = std::mem::take(&mut self.recipients);
        self.bus.list(channel, event, &mut recipients);
        let waiting = recipients
            .drain(..)
            .filter(|&subscription| !self.call(subscription, event))
            .collect();
        self.recipients = recipients;
        self.record_cascade_source(queued, || format!("the event `{}`", event.name()));
        waiting
    }

    /// Calls only those of the event's listeners that belong to some components.
    #[cfg(feature = "net")]
    pub(crate) fn deliver_among<E: Event>(
        &mut self,
        event: &E,
        is_among: &dyn Fn(crate::dispatch::Owner) -> bool,
    ) {
        let mut recipients = Vec::new();
        self.bus.list(channel_of::<E>(), event, &mut recipients);
        recipients.retain(|&it| self.bus.owner(it).is_some_and(is_among));
        recipients
            .into_iter()
            .for_each(|it| _ = self.call(it, event));
    }

    /// Calls a listener, if it has not ended. Returns false if it must wait for its system.
    #[inline]
    pub(crate) fn call(&mut self, subscription: Subscription, event: &dyn AnyEvent) -> bool {
        match self.bus.take_callback(subscription, |system| {
            self.systems.as_mut().is_some_and(|all| all.is_busy(system))
        }) {
            Call::Ready(mut callback) => {
                self.catching(|world| callback(event, world));
                self.bus
                    .return_callback(subscription, callback, &mut self.panic);
                true
            }
            Call::Later => false,
            Call::Ended => true,
        }
    }

    /// Keeps the event for the listeners that are waiting, or else drops it.
    fn defer<E: Event>(&mut self, event: E, mut waiting: Waiting) {
        if waiting.is_empty() {
            return self.panic.dispose(event);
        }
        self.deferred.push(move |world| {
            waiting.retain(|subscription| !world.call(*subscription, &event));
            world.defer(event, waiting);
        });
    }

    /// Lets systems hear what was raised while they ran.
    pub(crate) fn deliver_deferred(&mut self) {
        for _ in 0..self.deferred.len() {
            Queue::run_next(self, |world| &mut world.deferred);
        }
    }
}
