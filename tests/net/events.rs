//! Events in both directions.

use std::sync::{Arc, Mutex};

use ecs_scene::net::NetError;
use ecs_scene::prelude::*;

use crate::support::*;

fn order(target: Entity) -> Order {
    Order {
        target,
        text: String::new(),
    }
}

#[test]
fn an_order_reaches_the_entity_that_the_client_meant() {
    let mut line = Line::new();
    let own = line.mirror.create_entity("Camera").unwrap().id();
    let orc = line.marked("Orc");
    line.tick();
    line.client
        .emit(&line.mirror, order(line.copy("Orc")))
        .unwrap();
    line.tick();
    assert_eq!(line.server.take_events::<Order>(), [(line.id, order(orc))]);
    assert!(matches!(
        line.client.emit(&line.mirror, order(own)),
        Err(NetError::Unsendable(_))
    ));
    let exploded = Exploded {
        entity: line.copy("Orc"),
        text: String::new(),
    };
    assert!(
        line.client
            .emit(&line.mirror, exploded)
            .unwrap_err()
            .to_string()
            .contains("to_server")
    );
}

#[test]
fn an_order_about_an_entity_that_has_just_died_is_dropped() {
    let mut line = Line::new();
    let orc = line.marked("Orc");
    line.tick();
    line.client
        .emit(&line.mirror, order(line.copy("Orc")))
        .unwrap();
    line.world.remove_entity(orc);
    line.marked("Heir");
    line.tick();
    assert_eq!(line.server.take_events::<Order>(), []);
}

#[test]
fn an_event_goes_to_those_who_see_its_entity_even_if_that_dies() {
    let (mut line, heard) = (Line::new(), Arc::new(Mutex::new(Vec::new())));
    let list = heard.clone();
    line.mirror.on(move |event: &Exploded, ctx| {
        list.lock()
            .unwrap()
            .push(ctx.name(event.entity).map(str::to_owned))
    });
    let [mine, spy] = ["Mine", "Spy"].map(|it| line.marked(it));
    line.server.set_visible(line.id, spy, false);
    line.tick();
    for entity in [mine, spy] {
        line.world.emit(Exploded {
            entity,
            text: String::new(),
        });
        line.world.remove_entity(entity);
    }
    line.tick();
    assert_eq!(*heard.lock().unwrap(), [Some("Mine".to_owned())]);
    assert_eq!(line.mirror.find("Mine"), None);
}
