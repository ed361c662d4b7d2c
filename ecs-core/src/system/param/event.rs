use std::ops::Deref;

use super::{Claim, Param, ParamSource};
use crate::dispatch::{Event, channel_of};

/// A parameter that makes a function a listener: it runs for each event of the type, and in no update.
///
/// It hears events in the order of the bus, also during a pause, but not while it is disabled. Its commands
/// join the queue, as those of any callback do.
///
/// ```
/// # use ecs_core::prelude::*;
/// #[derive(Component)]
/// struct HealthComponent(i32);
/// #[derive(Event)]
/// struct Hit { entity: Entity }
///
/// let mut world = World::new();
/// world.add_system(|hit: On<Hit>, mut health: View<&mut HealthComponent>| {
///     health.get_mut(hit.entity).unwrap().0 -= 1;
/// });
/// let orc = world.spawn(HealthComponent(3));
/// world.emit(Hit { entity: orc });
/// assert_eq!(world.get::<HealthComponent>(orc).unwrap().0, 2);
/// ```
#[derive(Debug)]
pub struct On<'w, E>(&'w E);

impl<E> Deref for On<'_, E> {
    type Target = E;

    #[inline]
    fn deref(&self) -> &E {
        self.0
    }
}

impl<E: Event> Param for On<'_, E> {
    type Item<'w> = On<'w, E>;

    fn claim() -> Claim {
        Claim::Event(channel_of::<E>())
    }

    #[inline]
    fn fetch<'w>(source: &mut ParamSource<'w>) -> On<'w, E> {
        let event = source.event.and_then(|it| it.downcast_ref());
        On(event.expect(
            "a method of a system cannot take `On`; add a function that takes it with `add_system`",
        ))
    }
}
