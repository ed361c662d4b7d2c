use ecs_scene::prelude::*;

#[derive(Component)]
struct NotReplicated {
    #[component(private)]
    plan: u8,
}

#[derive(Component)]
#[component(replicate, transient)]
struct NoForm;

#[derive(Component)]
#[component(replicate)]
struct NoStep {
    #[component(precision = 0.0)]
    x: f32,
}

#[derive(Data)]
struct Nested {
    #[component(private)]
    plan: u8,
}

#[derive(Event)]
#[event(to_server, transient)]
struct NoPayload;

fn main() {}
