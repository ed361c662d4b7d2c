//! Edits the messages that a client receives. See `README.md`.

#![no_main]

mod edit;
#[expect(dead_code, reason = "each target uses a part of the tests' support")]
mod game;

use ecs_scene::prelude::*;
use game::{Line, Order, TICKS, edited, play};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: &[u8]| {
    let (mut line, mut count) = (Line::new(), 0..);
    let state = |world: &World| (world.checksum().ok(), world.entities());
    for tick in 0..TICKS {
        play(&mut line, tick);
        for ((_, bytes), nth) in line.server_messages().into_iter().zip(&mut count) {
            let before = state(&line.mirror);
            if let Err(error) = line
                .client
                .receive(&mut line.mirror, &edited(bytes.clone(), nth, input))
            {
                assert!(!error.to_string().contains(char::is_control));
                assert_eq!(state(&line.mirror), before);
                _ = line.client.receive(&mut line.mirror, &bytes);
            }
        }
    }
    _ = line.client.receive(&mut line.mirror, input);
    for target in line.mirror.entities() {
        _ = line.client.emit(
            &line.mirror,
            Order {
                target,
                text: String::new(),
            },
        );
    }
    line.client_messages();
    line.mirror.update(0.02);
    if let Ok(json) = line.mirror.to_json() {
        let mut copy = World::new();
        copy.restore_scene(&Scene::parse(&json).unwrap()).unwrap();
        assert_eq!(copy.len(), line.mirror.len());
    }
    line.mirror.clear();
});
