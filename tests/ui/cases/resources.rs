use ecs_core::Resource;
use ecs_core::prelude::*;

#[derive(Resource)]
#[component(columns)]
struct Columns {
    x: f32,
}

#[derive(Resource)]
struct Leader {
    #[component(on_dead = clear)]
    target: Option<Entity>,
}

#[derive(Resource)]
#[resource(versoin = 2)]
struct Misspelt;

#[derive(Resource)]
struct Shared {
    #[resource(skip)]
    count: std::rc::Rc<u8>,
}

#[derive(Component)]
#[component(migrate_entity = split)]
struct NoVersion;

fn main() {
    ecs_core::register_resource::<Columns>();
}
