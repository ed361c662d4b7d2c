//! Components and events by name, with JSON, for editors and scripts.

use ecs_scene::prelude::*;

use crate::support::*;

#[test]
fn a_component_is_added_read_changed_and_removed_by_name_in_any_case() {
    let mut world = World::new();
    let entity = world.spawn(());
    assert_eq!(world.get_named(entity, "Health").unwrap(), None);
    world.add_named(entity, "health", r#"{"max": 8}"#).unwrap();
    assert_eq!(
        world.get::<HealthComponent>(entity),
        Some(&HealthComponent {
            current: 100,
            max: 8
        })
    );
    world
        .set_named(entity, "HEALTH", r#"{"current": 3}"#)
        .unwrap();
    let read = world.get_named(entity, "HealthComponent").unwrap().unwrap();
    assert_eq!(json(&read), json(r#"{"current": 3, "max": 8}"#));
    assert!(world.remove_named(entity, "Health").unwrap());
    assert!(
        !world.remove_named(entity, "Health").unwrap() && !world.has::<HealthComponent>(entity)
    );
}

#[test]
fn calls_by_name_run_the_hooks_events_and_signals_of_typed_calls() {
    let account = |calls: fn(&mut World, Entity)| {
        let (mut world, log) = logged_world();
        let entity = world.spawn(());
        trace(&mut world, "*");
        world.on_enter(Filter::new().with::<AxeComponent>(), |_, ctx| {
            note(ctx, "enter")
        });
        world.on_exit(Filter::new().with::<AxeComponent>(), |_, ctx| {
            note(ctx, "exit")
        });
        calls(&mut world, entity);
        log.take()
    };
    let typed = account(|world, entity| {
        (1..=3).for_each(|id| world.add(entity, axe(id)).unwrap());
        world.remove::<AxeComponent>(entity);
    });
    let named = account(|world, entity| {
        world.add_named(entity, "axe", r#"{"id": 1}"#).unwrap();
        world.add_named(entity, "axe", r#"{"id": 2}"#).unwrap();
        world.set_named(entity, "axe", r#"{"id": 3}"#).unwrap();
        world.remove_named(entity, "axe").unwrap();
    });
    assert_eq!(typed.len(), 17);
    assert_eq!(named, typed);
}

#[test]
fn an_unknown_name_is_an_error_with_a_suggestion() {
    let mut world = World::new();
    let entity = world.spawn(health(1));
    let errors = [
        Filter::named(["position", "Helth"]).unwrap_err(),
        world.get_named(entity, "Helth").unwrap_err(),
        world.add_named(entity, "Helth", "{}").unwrap_err(),
        world.set_named(entity, "Helth", "{}").unwrap_err(),
        world.remove_named(entity, "Helth").unwrap_err(),
    ];
    for error in errors {
        assert_mentions(error, &["\"Helth\"", "did you mean \"Health\""]);
    }
}

#[test]
fn another_letter_case_will_do_only_where_one_name_fits() {
    #[derive(Component)]
    struct SunSetComponent;

    #[derive(Component)]
    struct SunsetComponent;

    let mut world = World::new();
    let entity = world.spawn(());
    assert_mentions(
        world.add_named(entity, "sunset", "{}").unwrap_err(),
        &["SunSetComponent", "SunsetComponent"],
    );
    world.add_named(entity, "Sunset", "{}").unwrap();
    assert!(world.has::<SunsetComponent>(entity) && !world.has::<SunSetComponent>(entity));
}

#[test]
fn bad_json_names_each_mistake_and_changes_nothing() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(health(1));
    trace(&mut world, "*");
    let bad = r#"{"current": "many", "max": 1.5}"#;
    for error in [
        world.add_named(entity, "Health", bad),
        world.set_named(entity, "Health", bad),
    ] {
        assert_mentions(
            error.unwrap_err(),
            &["<text>:1:13", "Health.current", "Health.max"],
        );
    }
    for broken in [
        "",
        "{",
        r#"{"current": 5} {}"#,
        r#"{"current": 5, "current": 6}"#,
    ] {
        assert!(
            world.add_named(entity, "Health", broken).is_err(),
            "{broken}"
        );
        assert!(
            world.set_named(entity, "Health", broken).is_err(),
            "{broken}"
        );
    }
    assert_eq!(world.get::<HealthComponent>(entity), Some(&health(1)));
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn a_dead_entity_a_missing_component_and_a_transient_one_are_refused() {
    let mut world = World::new();
    let [dead, bare] = [(); 2].map(|()| world.spawn(()));
    world.remove_entity(dead);
    assert_mentions(
        world.add_named(dead, "Health", "{}").unwrap_err(),
        &["not alive"],
    );
    assert_mentions(
        world.set_named(bare, "Health", "{}").unwrap_err(),
        &["has no", "Health"],
    );
    assert_mentions(
        world.add_named(bare, "Script", "{}").unwrap_err(),
        &["transient"],
    );
}

#[test]
fn changing_by_name_keeps_runtime_fields_and_the_disabled_flag() {
    #[derive(Component, Default, Debug, PartialEq)]
    struct TorchComponent {
        fuel: u32,
        #[component(skip)]
        flicker: u32,
    }

    let mut world = World::new();
    let entity = world.spawn(TorchComponent {
        fuel: 1,
        flicker: 7,
    });
    world.set_enabled::<TorchComponent>(entity, false);
    world.set_named(entity, "Torch", r#"{"fuel": 2}"#).unwrap();
    assert_eq!(
        world.get::<TorchComponent>(entity),
        Some(&TorchComponent {
            fuel: 2,
            flicker: 7
        })
    );
    assert!(!world.is_enabled::<TorchComponent>(entity));
}

#[test]
fn what_is_read_by_name_can_be_added_back_with_its_references() {
    #[derive(Component, Debug, PartialEq)]
    struct EscortComponent {
        wards: Vec<Entity>,
    }

    let mut world = World::new();
    let wards = vec![world.create_entity("Prince").unwrap().id(), world.spawn(())];
    let (original, copy) = (
        world.spawn(EscortComponent {
            wards: wards.clone(),
        }),
        world.spawn(()),
    );
    let text = world.get_named(original, "Escort").unwrap().unwrap();
    assert_eq!(json(&text)["wards"][0], "Prince");
    world.add_named(copy, "Escort", &text).unwrap();
    assert_eq!(
        world.get::<EscortComponent>(copy),
        Some(&EscortComponent { wards })
    );
    let error = world
        .add_named(copy, "Escort", r#"{"wards": ["Prnce"]}"#)
        .unwrap_err();
    assert_mentions(error, &["wards[0]", "did you mean \"Prince\""]);
}

#[test]
fn an_event_emitted_by_name_reaches_typed_listeners() {
    let mut world = World::new();
    let player = world.create_entity("Player").unwrap().id();
    let heard = Log::<HealthEvents>::new();
    let log = heard.clone();
    world.on_entity(player, move |event: &HealthEvents, _| {
        log.push(event.clone())
    });
    world.on(|_: &Ping, ctx| {
        ctx.emit_named("health.died", r#"{"entity": "Player"}"#)
            .unwrap()
    });
    world
        .emit_named("health.damaged", r#"{"entity": "Player", "amount": 5}"#)
        .unwrap();
    world.emit(Ping(0));
    assert_eq!(
        heard.take(),
        [
            HealthEvents::Damaged {
                entity: player,
                amount: 5
            },
            HealthEvents::Died { entity: player }
        ]
    );
}

#[test]
fn a_wrong_event_name_or_payload_is_an_error_and_nobody_hears_it() {
    let (mut world, log) = logged_world();
    world.create_entity("Player").unwrap();
    trace(&mut world, "*");
    let mut error = |name, payload| world.emit_named(name, payload).unwrap_err();
    assert_mentions(
        error("health.damagd", "{}"),
        &["did you mean \"health.damaged\""],
    );
    assert_mentions(
        error("health.damaged", r#"{"entity": "Player"}"#),
        &["amount"],
    );
    assert_mentions(
        error("health.died", r#"{"entity": "Playr"}"#),
        &["did you mean \"Player\""],
    );
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn two_events_with_one_name_cannot_be_emitted_by_it() {
    #[derive(Event)]
    #[event(name = "bell.rung")]
    struct ChurchBell;

    #[derive(Event)]
    #[event(name = "bell.rung")]
    struct DoorBell;

    let (mut world, log) = logged_world();
    trace(&mut world, "bell.rung");
    assert_mentions(
        world.emit_named("bell.rung", "{}").unwrap_err(),
        &["ChurchBell", "DoorBell"],
    );
    world.emit(ChurchBell);
    world.emit(DoorBell);
    assert_eq!(log.take(), ["bell.rung"; 2]);
}

#[test]
fn a_listener_by_name_reads_the_payload_as_json() {
    let (mut world, log) = logged_world();
    let entity = world.create_entity("Player").unwrap().id();
    world.on_named("*", |event, ctx| note(ctx, event.to_json(ctx).unwrap()));
    world.emit(HealthEvents::Damaged { entity, amount: 5 });
    world.add(entity, health(1)).unwrap();
    let expected = [
        r#"{"entity": "Player", "amount": 5}"#,
        r#"{"entity": "Player", "component": "Health"}"#,
    ];
    assert_eq!(
        log.take()
            .iter()
            .map(|payload| json(payload))
            .collect::<Vec<_>>(),
        expected.map(json)
    );
}

#[test]
fn a_transient_event_is_heard_by_name_but_has_no_json() {
    #[derive(Event)]
    #[event(transient)]
    struct TimerSet {
        _deadline: std::time::Instant,
    }

    let (mut world, log) = logged_world();
    world.on_named("timer.set", |event, ctx| {
        note(ctx, event.to_json(ctx).unwrap_err().to_string())
    });
    world.emit(TimerSet {
        _deadline: std::time::Instant::now(),
    });
    assert_mentions(log.take().concat(), &["timer.set", "transient"]);
    assert_mentions(
        world.emit_named("timer.set", "{}").unwrap_err(),
        &["transient"],
    );
}

#[test]
fn a_refusal_by_name_says_how_to_mend_the_json() {
    let mut world = World::new();
    let entity = world.spawn(());
    let twice = r#"{"max": 1, "MAX": 2}"#;
    let error = world.add_named(entity, "Health", twice).unwrap_err();
    assert_eq!(
        error.to_string(),
        "<text>:1:12: Health.MAX: duplicate key `MAX`; `max` and `MAX` are one key: remove one"
    );
}
