use ecs_core::prelude::*;

#[derive(Event)]
#[event(name = "door")]
enum DoorEvents {
    Opened,
}

#[derive(Event)]
#[event(name = "a.b", prefix = "a")]
struct Both;

#[derive(Event)]
#[event(name = "goal.*")]
struct Pattern;

#[derive(Event)]
enum LampEvents {
    Lit,
    #[event(name = "lamp.lit")]
    Kindled,
}

#[derive(Event)]
struct Hit {
    entity: u32,
}

fn main() {}
