use ecs_core::prelude::*;

#[derive(Data)]
#[data(nonsense)]
struct Inner;

#[derive(Component)]
struct Outer(Inner);

#[derive(Component)]
#[component(columns)]
struct Particle {
    #[component(default = 1.0, alais = "left")]
    x: f32,
}

impl Lifecycle for Particle {}

#[derive(Event)]
#[event(prefx = "door")]
enum DoorEvents {
    Opened,
}

fn main() {
    let mut world = World::new();
    let entity = world.spawn((Outer(Inner), Particle::default()));
    world.fields_mut::<Particle>().x[entity] = 2.0;
    world.on_named(DoorEvents::OPENED, |_, _| {});
    world.emit(DoorEvents::Opened);
}
