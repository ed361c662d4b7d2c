//! A component, an event and a system that no other crate can name: all three are private, so
//! only their registration keeps them in a program.

#![forbid(unsafe_code)]

use ecs_core::prelude::*;

#[derive(Component)]
struct LanternComponent {
    #[component(default = 10)]
    fuel: u32,
}

#[derive(Event)]
enum LanternInputEvents {
    Refill { entity: Entity, amount: u32 },
}

#[derive(Default)]
struct LanternSystem;

#[system]
impl System for LanternSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(|_: &mut Self, event: &LanternInputEvents, ctx| {
            let LanternInputEvents::Refill { entity, amount } = *event;
            if let Some(lantern) = ctx.get_mut::<LanternComponent>(entity) {
                lantern.fuel += amount;
            }
        });
    }

    fn on_update(&mut self, world: &mut World, _dt: f32) {
        for lantern in world.query_mut::<&mut LanternComponent>() {
            lantern.fuel = lantern.fuel.saturating_sub(1);
        }
    }
}
