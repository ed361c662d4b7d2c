use ecs_core::prelude::*;

#[derive(Component)]
struct Flattened {
    #[serde(flatten)]
    x: u8,
}

#[derive(Component)]
struct OneWay {
    #[serde(rename(serialize = "y"))]
    x: u8,
}

#[derive(Data)]
#[serde(tag = "kind")]
enum Tagged {
    A,
}

#[derive(Event)]
enum DoorEvents {
    #[serde(skip)]
    Opened,
}

fn main() {}
