use ecs_scene::prelude::*;

#[derive(Component)]
#[component(position)]
struct NoY {
    x: f32,
    z: f32,
}

#[derive(Component)]
#[component(position(x))]
struct OnlyOne {
    x: f32,
}

#[derive(Component)]
struct NoNumber {
    #[component(radius)]
    range: String,
}

#[derive(Component)]
enum NoStruct {
    Round(#[component(radius)] f32),
}

fn main() {}
