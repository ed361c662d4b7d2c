use ecs_core::prelude::*;

#[derive(Component)]
#[component(columns)]
struct Voice {
    channel: u8,
}

impl Drop for Voice {
    fn drop(&mut self) {}
}

fn main() {}
