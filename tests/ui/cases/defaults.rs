use ecs_core::prelude::*;

#[derive(Component, Default)]
struct Twice {
    #[component(default = 1)]
    x: u8,
}

#[derive(Component)]
struct WrongType {
    #[component(default = 1.5)]
    x: u8,
}

fn main() {}
