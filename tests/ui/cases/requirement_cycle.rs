use ecs_scene::prelude::*;

#[derive(Component, Default)]
#[component(requires(Hen))]
struct Egg;

#[derive(Component, Default)]
#[component(requires(Egg))]
struct Hen;

fn main() {}
