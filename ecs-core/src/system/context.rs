use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::System;
use crate::dispatch::{Event, Owner, Subscription, SystemKey};
use crate::world::{World, WorldContext};

/// What [`System::on_initialize`] gets: the [`World`], and a way to listen as the system `S`.
pub struct SystemContext<'w, S> {
    world: &'w mut World,
    id: SystemKey,
    system: PhantomData<fn() -> S>,
}

impl<'w, S: System> SystemContext<'w, S> {
    pub(crate) fn new(world: &'w mut World, id: SystemKey) -> Self {
        Self {
            world,
            id,
            system: PhantomData,
        }
    }

    /// Listens to every event of a type, with the system as `this`, until it is removed.
    ///
    /// The system hears what is raised during its own `on_update` right after that, when the
    /// event's entity may be gone.
    pub fn listen<E: Event>(
        &mut self,
        mut listener: impl FnMut(&mut S, &E, &mut WorldContext) + Send + 'static,
    ) -> Subscription {
        let id = self.id;
        self.world
            .subscribe(None, Owner::System(id), move |event, world| {
                world.with_system(id, |system, world| {
                    if let Some(this) = (system as &mut dyn Any).downcast_mut() {
                        listener(this, event, &mut WorldContext::new(world));
                    }
                });
            })
    }
}

impl<S> Deref for SystemContext<'_, S> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl<S> DerefMut for SystemContext<'_, S> {
    fn deref_mut(&mut self) -> &mut World {
        self.world
    }
}
