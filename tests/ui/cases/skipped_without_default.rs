use ecs_core::prelude::*;

struct Socket;

#[derive(Component)]
struct Peer {
    #[component(skip)]
    socket: Socket,
}

fn main() {}
