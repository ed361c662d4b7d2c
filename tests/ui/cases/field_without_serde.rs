use ecs_core::prelude::*;

struct Texture;

#[derive(Component)]
struct Sprite {
    frames: Vec<Texture>,
}

fn main() {}
