//! `#[derive(Event)]`: names, subjects and payloads.

use std::sync::mpsc;

use ecs_scene::prelude::*;

use crate::{assert_mentions, compact};

#[derive(Event, Clone, PartialEq, Debug)]
enum MeshPrimitiveEvents {
    Created {
        entity: Entity,
    },
    LODChanged(u8),
    Moved(u8, u8),
    #[event(name = "mesh.gone")]
    Disposed,
}

#[derive(Event, Clone, PartialEq, Debug)]
enum MeshPrimitiveInputEvents {
    ColorSet {
        entity: Option<Entity>,
        #[event(default = 255, alias = "a")]
        alpha_level: u8,
    },
}

#[derive(Event, Clone, Default, PartialEq, Debug)]
struct GoalScored {
    team: u8,
}

#[test]
fn a_variant_is_named_by_its_type_in_lower_case_and_its_words() {
    assert_eq!(MeshPrimitiveEvents::CREATED, "meshprimitive.created");
    assert_eq!(
        MeshPrimitiveEvents::LOD_CHANGED,
        "meshprimitive.lod.changed"
    );
    assert_eq!(
        MeshPrimitiveInputEvents::COLOR_SET,
        "meshprimitive.color.set"
    );
    assert_eq!(
        MeshPrimitiveEvents::Moved(0, 0).name(),
        "meshprimitive.moved"
    );
}

#[test]
fn a_struct_is_named_by_its_words() {
    #[derive(Event)]
    struct Level2DoneEvent;
    assert_eq!(
        [GoalScored::NAME, GoalScored::default().name()],
        ["goal.scored"; 2]
    );
    assert_eq!(Level2DoneEvent.name(), "level2.done");
}

#[test]
fn prefix_and_name_override_the_names() {
    #[derive(Event)]
    #[event(prefix = "ui.menu")]
    enum Clicks {
        OK,
        BackPressed,
    }
    #[derive(Event)]
    #[event(prefix = "net")]
    struct PeerLeft;
    #[derive(Event)]
    #[event(name = "Tick!")]
    struct Beat;
    assert_eq!(
        [Clicks::OK.name(), Clicks::BACK_PRESSED],
        ["ui.menu.ok", "ui.menu.back.pressed"]
    );
    assert_eq!([PeerLeft::NAME, Beat::NAME], ["net.peer.left", "Tick!"]);
    assert_eq!(MeshPrimitiveEvents::DISPOSED, "mesh.gone");
}

#[test]
fn an_event_is_about_its_field_entity() {
    let entity = World::new().spawn(());
    assert_eq!(
        MeshPrimitiveEvents::Created { entity }.entity(),
        Some(entity)
    );
    assert_eq!(MeshPrimitiveEvents::Disposed.entity(), None);
    for entity in [Some(entity), None] {
        assert_eq!(
            MeshPrimitiveInputEvents::ColorSet {
                entity,
                alpha_level: 0
            }
            .entity(),
            entity
        );
    }
}

/// What a listener by name reads, when the event is emitted.
fn payload(world: &mut World, event: impl Event) -> Result<String, WorldError> {
    let (sender, heard) = mpsc::channel();
    let listener = world.on_named(event.name(), move |event, ctx| {
        sender.send(event.to_json(ctx)).unwrap()
    });
    world.emit(event);
    world.off(listener);
    heard.try_recv().unwrap().map(|json| compact(&json))
}

/// What a typed listener hears, when a name is emitted.
fn heard<E: Event + Clone>(world: &mut World, name: &str, json: &str) -> E {
    let (sender, heard) = mpsc::channel();
    let listener = world.on(move |event: &E, _| sender.send(event.clone()).unwrap());
    world.emit_named(name, json).unwrap();
    world.off(listener);
    heard.try_recv().unwrap()
}

#[test]
fn the_payload_of_each_kind_of_variant_is_its_fields_without_a_tag() {
    let mut world = World::new();
    let entity = world.create_entity("Crate").unwrap().id();
    for (event, json) in [
        (
            MeshPrimitiveEvents::Created { entity },
            r#"{"entity":"Crate"}"#,
        ),
        (MeshPrimitiveEvents::LODChanged(2), "2"),
        (MeshPrimitiveEvents::Moved(1, 2), "[1,2]"),
        (MeshPrimitiveEvents::Disposed, "{}"),
    ] {
        assert_eq!(
            heard::<MeshPrimitiveEvents>(&mut world, event.name(), json),
            event
        );
        assert_eq!(payload(&mut world, event).unwrap(), json);
    }
}

#[test]
fn a_payload_takes_defaults_and_aliases() {
    let mut world = World::new();
    for (json, alpha_level) in [("{}", 255), (r#"{"a": 1}"#, 1), (r#"{"alphaLevel": 2}"#, 2)] {
        let event: MeshPrimitiveInputEvents = heard(&mut world, "meshprimitive.color.set", json);
        assert_eq!(
            event,
            MeshPrimitiveInputEvents::ColorSet {
                entity: None,
                alpha_level
            }
        );
    }
    assert_eq!(
        heard::<GoalScored>(&mut world, "goal.scored", "{}"),
        GoalScored { team: 0 }
    );
}

#[test]
fn a_transient_event_holds_anything_and_has_no_payload() {
    #[derive(Event)]
    #[event(transient)]
    struct ReplyWanted(mpsc::Sender<u8>);
    let (sender, replies) = mpsc::channel();
    let mut world = World::new();
    world.on(|event: &ReplyWanted, _| event.0.send(7).unwrap());
    let error = payload(&mut world, ReplyWanted(sender)).unwrap_err();
    assert_eq!(replies.try_recv(), Ok(7));
    assert_mentions(&error.to_string(), &["reply.wanted", "transient"]);
    let error = world.emit_named("reply.wanted", "{}").unwrap_err();
    assert_mentions(&error.to_string(), &["reply.wanted", "transient"]);
}

#[test]
fn each_instance_of_a_generic_event_has_its_own_listeners() {
    #[derive(Event)]
    struct ValueChanged<T> {
        to: T,
    }
    let (sender, heard) = mpsc::channel();
    let mut world = World::new();
    world.on(move |event: &ValueChanged<u8>, _| sender.send(event.to).unwrap());
    assert_eq!(
        payload(&mut world, ValueChanged { to: true }).unwrap(),
        r#"{"to":true}"#
    );
    world.emit(ValueChanged { to: 3u8 });
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), [3]);
}
