use ecs_core::prelude::*;

#[derive(Component, Default)]
struct Twice {
    #[component(default = 1)]
    x: u8,
}

#[derive(Component)]
#[derive(Clone, Default)]
struct InALaterList {
    #[component(default = 1)]
    x: u8,
}

#[derive(Component)]
struct ByHand {
    #[component(default = 1)]
    x: u8,
}

impl Default for ByHand {
    fn default() -> Self {
        Self { x: 2 }
    }
}

#[derive(Component)]
struct WrongType {
    #[component(default = 1.5)]
    x: u8,
}

fn main() {}
