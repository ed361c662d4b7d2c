use ecs_core::prelude::*;

#[derive(Component)]
#[component(trasient)]
struct Misspelt;

#[derive(Component)]
struct Unknown(#[component(flatten)] u8);

#[derive(Component)]
#[component(skip)]
struct OnTheType;

#[derive(Component)]
struct OnAField {
    #[component(version = 2)]
    x: u8,
    #[component(name = "z")]
    y: u8,
}

#[derive(Component)]
#[component(name = "A")]
#[component(name = "B")]
struct Twice;

#[derive(Component)]
#[component]
struct Bare;

fn main() {}
