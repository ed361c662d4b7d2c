use ecs_core::prelude::*;

#[derive(Component)]
#[component(name = Health)]
struct Unquoted;

#[derive(Component)]
#[component(alias)]
struct NoValue;

#[derive(Component)]
#[component(transient = true)]
struct FlagWithValue;

#[derive(Component)]
#[component(version = 0)]
struct VersionZero;

#[derive(Component)]
#[component(rename_all = "camel")]
struct UnknownRule;

#[derive(Component)]
struct Parenthesized(#[component(default(5))] u8);

#[derive(Component)]
#[component(name = "")]
struct EmptyName;

fn main() {}
