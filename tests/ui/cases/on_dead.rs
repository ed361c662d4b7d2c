use ecs_core::Resource;
use ecs_core::prelude::*;

#[derive(Component)]
struct NoEntity {
    #[component(on_dead = clear)]
    target: u32,
}

#[derive(Data)]
struct Aim {
    target: Entity,
}

#[derive(Component)]
struct EntityOutOfReach {
    #[component(on_dead = remove)]
    aim: Aim,
}

#[derive(Component)]
enum InAVariant {
    Angry(#[component(on_dead = destroy)] Vec<String>),
}

#[derive(Component)]
struct UnknownAction {
    #[component(on_dead = forget)]
    target: Entity,
}

#[derive(Data)]
struct InData {
    #[data(on_dead = clear)]
    target: Entity,
}

#[derive(Resource)]
struct InAResource {
    #[resource(on_dead = clear)]
    target: Entity,
}

fn main() {}
