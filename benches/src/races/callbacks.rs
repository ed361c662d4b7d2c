//! Hooks and events, which of the peers only bevy_ecs has. The callbacks do no more than count,
//! outside the world, so that the time is that of the mechanism.

use std::cell::Cell;

use super::{ENTITIES, Lap, Race, timed};
use crate::components::body;

thread_local! {
    static TALLY: Cell<u64> = const { Cell::new(0) };
}

fn tally(amount: u64) {
    TALLY.set(TALLY.get() + amount);
}

const ATTACHED: u64 = 1;
const DETACHED: u64 = 1 << 32;

/// Times the second of two passes.
fn lap(mut pass: impl FnMut()) -> Lap {
    pass();
    TALLY.set(0);
    let (time, ()) = timed(pass);
    Lap {
        time,
        units: ENTITIES,
        check: TALLY.get(),
    }
}

mod ours {
    use ecs_scene::prelude::*;

    use super::{ATTACHED, DETACHED, ENTITIES, Lap, body, lap, tally};

    #[derive(Component)]
    struct Aura(u32);

    impl Lifecycle for Aura {
        fn on_attach(&mut self, _: &mut HookContext<Self>) {
            tally(ATTACHED);
        }

        fn on_detach(&mut self, _: &mut HookContext<Self>) {
            tally(DETACHED);
        }
    }

    #[derive(Event)]
    struct Hit {
        amount: u64,
    }

    pub fn hooks() -> Lap {
        let mut world = World::new();
        let ids: Vec<_> = (0..ENTITIES).map(|nth| world.spawn(body(nth))).collect();
        lap(|| {
            for &id in &ids {
                world.add(id, Aura(1)).unwrap();
            }
            for &id in &ids {
                world.remove::<Aura>(id);
            }
        })
    }

    pub fn events() -> Lap {
        let mut world = World::new();
        world.on(|hit: &Hit, _| tally(hit.amount));
        lap(|| (0..ENTITIES as u64).for_each(|amount| world.emit(Hit { amount })))
    }
}

mod bevy {
    use bevy_ecs::prelude::*;

    use super::{ATTACHED, DETACHED, ENTITIES, Lap, body, lap, tally};

    #[derive(Component)]
    struct Aura(#[expect(dead_code, reason = "it gives the component its size")] u32);

    #[derive(Event)]
    struct Hit {
        amount: u64,
    }

    pub fn hooks() -> Lap {
        let mut world = World::new();
        let hooks = world.register_component_hooks::<Aura>();
        hooks
            .on_add(|_, _| tally(ATTACHED))
            .on_remove(|_, _| tally(DETACHED));
        let ids: Vec<_> = (0..ENTITIES)
            .map(|nth| world.spawn(body(nth)).id())
            .collect();
        lap(|| {
            for &id in &ids {
                world.entity_mut(id).insert(Aura(1));
            }
            for &id in &ids {
                world.entity_mut(id).remove::<Aura>();
            }
        })
    }

    pub fn events() -> Lap {
        let mut world = World::new();
        world.add_observer(|hit: On<Hit>| tally(hit.amount));
        lap(|| (0..ENTITIES as u64).for_each(|amount| world.trigger(Hit { amount })))
    }
}

pub(super) fn races() -> [Race; 2] {
    [
        Race::new("add and remove with both hooks", 0.6, ours::hooks)
            .against("bevy_ecs", bevy::hooks),
        Race::new("emit an event to one listener", 0.6, ours::events)
            .against("bevy_ecs", bevy::events),
    ]
}
