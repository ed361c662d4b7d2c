use ecs_core::prelude::*;

#[derive(Component)]
#[component(hooks)]
struct NoHooks;

#[derive(Data)]
#[component(transient)]
struct NoComponent;

struct NoDefault;

#[system]
impl System for NoDefault {}

fn main() {}
