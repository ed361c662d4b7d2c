use ecs_core::prelude::*;

#[derive(Component)]
struct Reserved {
    _enabled: bool,
    #[component(alias = "_value")]
    value: u8,
}

#[derive(Component)]
struct SameInCamelCase {
    layer_1: u8,
    layer1: u8,
}

#[derive(Component)]
struct AliasOfAnother {
    hp: u8,
    #[component(alias = "hp")]
    current: u8,
}

#[derive(Data)]
enum Variants {
    Box,
    #[data(rename = "box")]
    Cube,
}

#[derive(Component)]
#[component(alias = "Health")]
struct HealthComponent;

#[derive(Component)]
struct Tuple(#[component(rename = "x")] u8);

fn main() {}
