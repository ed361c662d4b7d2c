//! Calling the listeners of one event.

use smallvec::SmallVec;

use super::World;
use crate::event::{Owner, channel_of};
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
        let mut waiting = Waiting::new();
        self.call_all(channel_of::<E>(), &event, &mut waiting);
        if !waiting.is_empty() {
            self.hold_for_systems(event, waiting);
        }
    }

    fn call_all(&mut self, channel: usize, event: &dyn AnyEvent, waiting: &mut Waiting) {
        let queued = self.queue.len();
        let mut heard = std::mem::take(&mut self.heard);
        self.bus.list(channel, event, &mut heard);
        for &subscription in &heard {
            if !self.call(subscription, event) {
                waiting.push(subscription);
            }
        }
        heard.clear();
        self.heard = heard;
        self.note_suspect(queued, || format!("the event `{}`", event.name()));
    }

    /// Calls a listener, if it has not ended. Returns false if it must wait for its system.
    #[inline]
    pub(super) fn call(&mut self, subscription: Subscription, event: &dyn AnyEvent) -> bool {
        let owner = match self.bus.owner(subscription) {
            None => return true,
            Some(Owner::System(system)) if self.schedule.is_busy(system) => return false,
            Some(owner) => owner,
        };
        if let Some(mut callback) = self.bus.take_callback(subscription) {
            if matches!(owner, Owner::FirstEvent) {
                self.bus.unsubscribe(subscription);
            }
            self.guarded(|world| callback(event, world));
            self.bus.return_callback(subscription, callback);
        }
        true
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
