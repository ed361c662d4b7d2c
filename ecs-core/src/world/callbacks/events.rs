//! Subscribing.

use super::WorldContext;
use crate::dispatch::{AnyEvent, Event, Owner, Subscription, Topic, channel_of};
use crate::entity::Entity;
use crate::panic::PendingPanic;
use crate::world::World;

impl World {
    /// Listens to every event of a type, from the next one on.
    #[doc(alias = "observe")]
    pub fn on<E: Event>(
        &mut self,
        mut listener: impl FnMut(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        self.subscribe(None, Owner::Nobody, move |event, world| {
            listener(event, &mut WorldContext::new(world));
        })
    }

    /// Listens to the next event of a type only.
    pub fn once<E: Event>(
        &mut self,
        listener: impl FnOnce(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let mut listener = Some(listener);
        self.subscribe(None, Owner::FirstEvent, move |event, world| {
            if let Some(listener) = listener.take() {
                listener(event, &mut WorldContext::new(world));
            }
        })
    }

    /// Listens to the events of a type that are about one entity, until that entity is gone.
    pub fn on_entity<E: Event>(
        &mut self,
        entity: Entity,
        mut listener: impl FnMut(&E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let subscription = self.subscribe(Some(entity), Owner::Nobody, move |event, world| {
            listener(event, &mut WorldContext::new(world));
        });
        self.bus.add_to_state(subscription, Owner::Nobody)
    }

    /// Listens to events by name. In the pattern, `*` stands for any run of characters, dots
    /// included.
    pub fn on_named(
        &mut self,
        pattern: &str,
        mut listener: impl FnMut(&dyn AnyEvent, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let callback = move |event: &dyn AnyEvent, world: &mut World| {
            listener(event, &mut WorldContext::new(world));
        };
        self.bus
            .subscribe(Topic::named(pattern), Owner::Nobody, Box::new(callback))
    }

    /// Ends a listener or a signal at once. Returns whether it was still live.
    pub fn off(&mut self, subscription: Subscription) -> bool {
        let was_live = self.bus.unsubscribe(subscription, &mut self.panic);
        self.flush();
        was_live
    }

    pub(crate) fn subscribe<E: Event>(
        &mut self,
        about: Option<Entity>,
        owner: Owner,
        mut listener: impl FnMut(&E, &mut World) + Send + 'static,
    ) -> Subscription {
        let channel = channel_of::<E>();
        let topic = about.map_or(Topic::Channel(channel), |entity| {
            Topic::About(channel, entity)
        });
        let callback = move |event: &dyn AnyEvent, world: &mut World| {
            if let Some(event) = event.downcast_ref() {
                listener(event, world);
            }
        };
        let subscription = self.bus.subscribe(topic, owner, Box::new(callback));
        if about.is_some_and(|entity| self.storage.slots.locate_loosely(entity).is_none()) {
            // The caller may be a callback, so a panic of the destructor cannot wait for a flush.
            let mut panic = PendingPanic::default();
            self.bus.unsubscribe(subscription, &mut panic);
            panic.resume();
        }
        subscription
    }
}
