//! Bad messages, floods, and programs whose types differ.

use ecs_scene::net::{Client, NetError};
use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn a_message_that_is_cut_short_changes_nothing() {
    let mut line = Line::new();
    let hero = line.marked("Hero");
    line.world
        .entity_mut(hero)
        .unwrap()
        .add(AimComponent {
            at: Some(hero),
            power: 3,
        })
        .add(TreeComponent::default());
    let (message, empty) = (
        line.server_messages().remove(0).1,
        line.mirror.checksum().unwrap(),
    );
    for length in 0..message.len() {
        assert!(
            line.client
                .receive(&mut line.mirror, &message[..length])
                .is_err()
        );
        assert_eq!(line.mirror.checksum().unwrap(), empty);
    }
    line.client.receive(&mut line.mirror, &message).unwrap();
    assert!(
        line.client
            .receive(&mut line.mirror, &message)
            .unwrap_err()
            .to_string()
            .contains("out of order")
    );
    assert_eq!(
        line.client.receive(&mut World::new(), &message),
        Err(NetError::OtherWorld)
    );
}

#[test]
fn a_flood_of_events_is_refused_until_they_are_taken() {
    let mut line = Line::new();
    line.marked("Orc");
    line.tick();
    line.client
        .emit(
            &line.mirror,
            Order {
                target: line.copy("Orc"),
                text: String::new(),
            },
        )
        .unwrap();
    let message = line.client_messages().remove(0).1;
    let accepted = (0..2000)
        .filter(|_| {
            line.server
                .receive(&mut line.world, line.id, &message)
                .is_ok()
        })
        .count();
    assert_eq!(
        (accepted, line.server.take_events::<Order>().len()),
        (1024, 1024)
    );
    line.server
        .receive(&mut line.world, line.id, &message)
        .unwrap();

    let other = line.server.connect();
    line.server.set_default_visible(other, false);
    line.server_messages();
    line.server.receive(&mut line.world, other, &message).ok();
    line.server.disconnect(line.id);
    assert_eq!(line.server.take_events::<Order>(), []);
    assert_eq!(
        line.server.receive(&mut line.world, line.id, &message),
        Err(NetError::NotConnected)
    );
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
struct ShipAComponent {
    hull: u8,
    fuel: u32,
    crew: u8,
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
struct ShipBComponent {
    fuel: f64,
    hull: u8,
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
#[component(replicate)]
struct ShipCComponent {
    hull: String,
}

/// The first message of a server whose `ShipA` has another name. No other type has that name there.
fn join_as(line: &mut Line, name: &str) -> Result<(), NetError> {
    let mut message = line.server_messages().remove(0).1;
    let find = |name: &str| message.windows(5).position(|it| it == name.as_bytes());
    let (from, to) = (find("ShipA").unwrap(), find(name));
    message[from..from + 5].copy_from_slice(name.as_bytes());
    to.into_iter().for_each(|it| message[it + 4] = b'Z');
    line.client = Client::new();
    line.client.receive(&mut line.mirror, &message)
}

fn with_a_ship() -> (Line, Entity) {
    let mut line = Line::new();
    let ship = line
        .world
        .create_entity("Ship")
        .unwrap()
        .add(ShipAComponent {
            hull: 1,
            fuel: 2,
            crew: 3,
        })
        .id();
    (line, ship)
}

#[test]
fn fields_are_matched_by_name() {
    let (mut line, ship) = with_a_ship();
    join_as(&mut line, "ShipB").unwrap();
    assert_eq!(
        line.mirror.get::<ShipBComponent>(line.copy("Ship")),
        Some(&ShipBComponent { fuel: 2.0, hull: 1 })
    );
    *line.world.get_mut::<ShipAComponent>(ship).unwrap() = ShipAComponent {
        hull: 1,
        fuel: 9,
        crew: 9,
    };
    line.tick();
    assert_eq!(
        line.mirror.get::<ShipBComponent>(line.copy("Ship")),
        Some(&ShipBComponent { fuel: 9.0, hull: 1 })
    );
}

#[test]
fn a_client_that_lacks_a_type_still_plays() {
    let (mut line, ship) = with_a_ship();
    join_as(&mut line, "ShipD").unwrap();
    line.world
        .entity_mut(ship)
        .unwrap()
        .add(ShipAComponent::default())
        .add(MarkComponent { id: 4 });
    line.tick();
    assert_eq!(
        line.mirror.get::<MarkComponent>(line.copy("Ship")),
        Some(&MarkComponent { id: 4 })
    );
}

#[test]
fn a_type_that_cannot_be_matched_is_named() {
    let error = join_as(&mut with_a_ship().0, "ShipC").unwrap_err();
    assert_eq!(
        error.to_string(),
        "the server's ShipC does not fit this program's: its `hull` is an integer, and ours a string"
    );
}

#[test]
fn an_update_that_is_cut_short_is_not_acknowledged() {
    let (mut line, ship) = with_a_ship();
    line.tick();
    line.world.get_mut::<ShipAComponent>(ship).unwrap().hull = 9;
    let message = line.server_messages().remove(0).1;
    assert!((0..message.len()).all(|it| {
        line.client
            .receive(&mut line.mirror, &message[..it])
            .is_err()
    }));
    assert_eq!(line.client_messages(), []);
}

#[test]
fn a_client_may_roll_back_but_not_past_a_message() {
    let mut line = Line::new();
    line.tick();
    let snapshot = line.mirror.snapshot().unwrap();
    line.mirror.rollback(&snapshot).unwrap();
    let orc = line.marked("Orc");
    line.tick();
    line.mirror.rollback(&snapshot).unwrap();
    let own = line.mirror.spawn(MarkComponent { id: 7 });
    line.world.remove_entity(orc);
    let message = line.server_messages().remove(0).1;
    assert_eq!(
        line.client.receive(&mut line.mirror, &message),
        Err(NetError::Undone)
    );
    assert!(line.mirror.is_alive(own));
}

#[test]
fn a_change_to_an_entity_that_the_client_has_streamed_out_is_refused() {
    type Change = fn(&mut World, Entity);
    let changes: [Change; 2] = [
        |world, it| world.get_mut::<MarkComponent>(it).unwrap().id = 3,
        |world, it| _ = world.add(it, FlagComponent),
    ];
    for change in changes {
        let mut line = Line::new();
        let orc = line.marked("Orc");
        line.tick();
        let part = line.mirror.stream_out([line.copy("Orc")]).unwrap();
        change(&mut line.world, orc);
        let message = line.server_messages().remove(0).1;
        assert_eq!(
            line.client.receive(&mut line.mirror, &message),
            Err(NetError::StreamedOut)
        );
        line.mirror.instantiate(&part).unwrap();
        line.client.receive(&mut line.mirror, &message).unwrap();
        let state = |world: &World, it| {
            (
                world.get::<MarkComponent>(it).cloned(),
                world.has::<FlagComponent>(it),
            )
        };
        assert_eq!(
            state(&line.mirror, line.copy("Orc")),
            state(&line.world, orc)
        );
    }
}

#[test]
fn a_panic_in_one_clients_transport_leaves_the_others_in_step() {
    let mut line = Line::new();
    let broken = std::mem::replace(&mut line.id, line.server.connect());
    for name in ["Hero", "Orc"] {
        line.marked(name);
        let send = || {
            line.server.send(&mut line.world, |to, _, bytes| {
                assert_ne!(to, broken);
                line.client.receive(&mut line.mirror, bytes).unwrap();
            })
        };
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(send)).is_err());
        assert!(line.mirror.find(name).is_some());
    }
}
