use ecs_scene::prelude::*;

#[derive(Component)]
struct NoDefault;

#[derive(Component)]
#[component(requires(NoDefault))]
struct Needy;

#[derive(Component, Default)]
#[component(requires(Lonely))]
struct Lonely;

#[derive(Component)]
struct Plain;

#[derive(Data)]
struct Seat {
    guest: Entity,
}

#[derive(Component)]
struct Table {
    #[component(on_dead = clear)]
    seats: Vec<Seat>,
}

struct BareSystem;

impl System for BareSystem {
    fn on_update(&mut self, _: View<&Plain>, _: Commands, _: f32) {}
}

struct OtherSystem;

impl System for OtherSystem {
    fn on_update(&mut self, _: View<&Plain>, _: f32) {}
}

fn main() {
    let mut world = World::new();
    let entity = world.spawn(());
    _ = world.add(entity, (Plain, NoDefault));
    world.add_system(SystemFn::new(|| {}).before::<SystemFn>());
    world.add_system(|_: u8| {});
    world.set_state(0_u8);
    _ = world.run(|_: Index<Plain>| {});
}
