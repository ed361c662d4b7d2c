//! Edits the messages that a server receives. See `README.md`.

#![no_main]

mod edit;
#[expect(dead_code, reason = "each target uses a part of the tests' support")]
mod game;

use game::{Line, Order, TICKS, edited, play};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: &[u8]| {
    let (mut line, mut count) = (Line::new(), 0..);
    for tick in 0..TICKS {
        play(&mut line, tick);
        for (_, bytes) in line.server_messages() {
            line.client.receive(&mut line.mirror, &bytes).unwrap();
        }
        line.client
            .emit(
                &line.mirror,
                Order {
                    target: line.copy("Axe"),
                    text: "dig".into(),
                },
            )
            .unwrap();
        let (before, messages) = (line.world.checksum(), line.client_messages());
        let messages = messages
            .into_iter()
            .zip(&mut count)
            .map(|((_, bytes), nth)| edited(bytes, nth, input));
        for bytes in messages.chain([input.to_vec()]) {
            let result = line.server.receive(&mut line.world, line.id, &bytes);
            let orders = line.server.take_events::<Order>();
            if let Err(error) = result {
                assert!(orders.is_empty() && !error.to_string().contains(char::is_control));
            }
            assert!(
                orders
                    .iter()
                    .all(|it| line.world.find("Spy") != Some(it.1.target))
            );
        }
        assert_eq!(line.world.checksum().ok(), before.ok());
    }
});
