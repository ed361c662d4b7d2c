//! Calling the listeners of one event.

use smallvec::SmallVec;

use super::World;
use crate::event::{Call, channel_of};
use crate::{AnyEvent, Event, Subscription};

/// Listeners whose systems are running, and that so hear the event later.
type Waiting = SmallVec<[Subscription; 4]>;

impl World {
    #[inline]
    pub(crate) fn may_hear<E: Event>(&self) -> bool {
        self.bus.may_hear(channel_of::<E>())
    }

    /// Calls the event's listeners now.
    #[inline]
    pub(crate) fn deliver<E: Event>(&mut self, event: E) {
        self.deliver_with(|| event);
    }

    /// Like `deliver`, for an event that is costly to make.
    #[inline]
    pub(crate) fn deliver_with<E: Event>(&mut self, make: impl FnOnce() -> E) {
        if self.may_hear::<E>() {
            self.deliver_heard(make());
        }
    }

    fn deliver_heard<E: Event>(&mut self, event: E) {
        let waiting = match self.bus.sole_listener(channel_of::<E>()) {
            Some(only) if self.suspects.is_none() => {
                if self.call(only, &event) {
                    return;
                }
                Waiting::from_slice(&[only])
            }
            _ => self.call_all(channel_of::<E>(), &event),
        };
        if !waiting.is_empty() {
            self.hold_for_systems(event, waiting);
        }
    }

    fn call_all(&mut self, channel: usize, event: &dyn AnyEvent) -> Waiting {
        let queued = self.queue.len();
        let mut heard = std::mem::take(&mut self.heard);
        self.bus.list(channel, event, &mut heard);
        let waiting = heard
            .drain(..)
            .filter(|&subscription| !self.call(subscription, event))
            .collect();
        self.heard = heard;
        self.note_suspect(queued, || format!("the event `{}`", event.name()));
        waiting
    }

    /// Calls a listener, if it has not ended. Returns false if it must wait for its system.
    #[inline]
    pub(super) fn call(&mut self, subscription: Subscription, event: &dyn AnyEvent) -> bool {
        match self
            .bus
            .take_callback(subscription, |system| self.schedule.is_busy(system))
        {
            Call::Ready(mut callback) => {
                self.guarded(|world| callback(event, world));
                self.bus.return_callback(subscription, callback);
                true
            }
            Call::Later => false,
            Call::Ended => true,
        }
    }

    fn hold_for_systems<E: Event>(&mut self, event: E, mut waiting: Waiting) {
        self.inbox.push(move |world| {
            waiting.retain(|subscription| !world.call(*subscription, &event));
            if !waiting.is_empty() {
                world.hold_for_systems(event, waiting);
            }
        });
    }

    /// Lets systems hear what was raised while they ran.
    pub(super) fn open_inbox(&mut self) {
        for _ in 0..self.inbox.len() {
            self.run_step(|world| &mut world.inbox);
        }
    }
}
