use ecs_core::prelude::*;

fn upgrade(_value: &mut Value) {}

#[derive(Component)]
#[component(version = 2, migrate = upgrade)]
struct Health;

#[derive(Component)]
struct Label {
    text: &'static str,
}

fn main() {}
