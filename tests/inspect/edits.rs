//! Each edit does what the call of that name would, or nothing.

use std::sync::mpsc;

use serde_json::json;

use crate::support::Game;
use crate::types::*;

fn knight(game: &Game) -> &HeroComponent {
    game.world
        .get::<HeroComponent>(game.entity("Knight"))
        .unwrap()
}

#[test]
fn an_edit_assigns_one_field_and_leaves_the_others_exact() {
    let mut game = Game::new();
    let entity = game.entity("Knight");
    game.world.get_mut::<HeroComponent>(entity).unwrap().scratch = 9;
    game.edit(game.set("Knight", "Hero.bag.0.count", "3"));
    let hero = knight(&game);
    assert_eq!(
        (hero.bag[0].count, hero.seed, hero.scratch),
        (3, u64::MAX, 9)
    );
    assert!(
        game.world
            .get_named(entity, "Hero")
            .unwrap()
            .unwrap()
            .contains(r#""luck": 7"#)
    );

    game.edit(game.set("Knight", "Hero.seed", "9007199254740993"));
    assert_eq!(knight(&game).seed, 9_007_199_254_740_993);
    game.edit(game.set("Knight", "Clock.ticks", "4"));
    assert!(!game.world.is_enabled::<ClockComponent>(entity));
}

#[test]
fn items_are_inserted_and_removed() {
    let mut game = Game::new();
    game.edit(game.change(
        "Knight",
        "Hero.bag.1",
        json!({ "insert": r#"{"name":"map"}"# }),
    ));
    game.edit(game.change("Knight", "Hero.bag.0", json!("remove")));
    assert!(knight(&game).bag.iter().map(|item| &item.name).eq(["map"]));
    let learn = game.change("Knight", "Hero.skills.\"ride\"", json!({ "insert": "2" }));
    game.edit(learn.clone());
    assert_eq!(knight(&game).skills["\"ride\""], 2);
    assert!(game.refusal(learn).contains("already"));
}

#[test]
fn a_bad_edit_gets_the_loaders_message_and_changes_nothing() {
    let mut game = Game::new();
    let id = game.id("Knight");
    for (edit, part) in [
        (game.set("Knight", "Hero.health", "256"), "Hero.health: "),
        (
            game.set("Knight", "Hero.rival", "\"Orcc\""),
            "did you mean \"Orc\"?",
        ),
        (
            game.set("Knight", "Hero.health", r#"1, "seed": 2"#),
            "expected",
        ),
        (game.set("Knight", "Hero.bag.7.count", "1"), "gone"),
        (game.set("Cook", "Hero.health", "1"), "Cook has no Hero"),
        (
            json!({ "add": { "entity": id, "name": "Hero", "json": "{}" } }),
            "already",
        ),
        (
            json!({ "add": { "entity": id, "name": "Badge", "json": "{}" } }),
            "rank",
        ),
        (
            json!({ "add": { "entity": id, "name": "Sprite", "json": "{}" } }),
            "transient",
        ),
        (
            json!({ "reparent": { "entity": id, "parent": game.id("Sword") } }),
            "descendant",
        ),
        (json!({ "create": "Orc" }), "already exists"),
        (json!({ "spawn": "Wolff" }), "\"Wolf\""),
        (json!({ "destroy": "#900v0" }), "destroyed"),
    ] {
        let message = game.refusal(edit);
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(game.view(None, "")["undo"], json!(null));
}

#[test]
fn edits_raise_the_events_of_the_calls() {
    let mut game = Game::new();
    let (sender, heard) = mpsc::channel();
    game.world.on_named("*", move |event, _| {
        _ = sender.send(event.name().to_owned())
    });
    let cook = game.id("Cook");
    for (edit, events) in [
        (
            json!({ "add": { "entity": cook, "name": "Clock", "json": "{}" } }),
            &["entity.component.added"][..],
        ),
        (
            game.set("Cook", "Clock.ticks", "1"),
            &[
                "entity.component.removing",
                "entity.component.removed",
                "entity.component.added",
            ],
        ),
        (
            json!({ "enable": { "entity": cook, "name": "Clock", "on": false } }),
            &["component.ClockComponent.disabled"],
        ),
        (
            json!({ "remove": { "entity": cook, "name": "Clock" } }),
            &["entity.component.removing", "entity.component.removed"],
        ),
        (
            json!({ "tag": { "entity": cook, "tag": "busy", "on": true } }),
            &["entity.tag.added"],
        ),
        (
            json!({ "activate": { "entity": cook, "on": false } }),
            &["entity.deactivated"],
        ),
        (
            json!({ "reparent": { "entity": cook, "parent": null } }),
            &["entity.parent.changed"],
        ),
        (
            json!({ "destroy": cook }),
            &["entity.destroyed", "world.entity.removed"],
        ),
        (json!({ "create": null }), &["world.entity.created"]),
    ] {
        game.edit(edit);
        assert_eq!(Vec::from_iter(heard.try_iter()), events);
    }
}

#[test]
fn a_duplicate_and_a_prefab_are_made_and_selected() {
    let mut game = Game::new();
    assert_eq!(game.call("prefabs"), json!(["Wolf"]));
    let outcome = game.edit(json!({ "spawn": "Wolf" }));
    let wolf = *game.world.entities().last().unwrap();
    assert_eq!(outcome["select"], wolf.to_string());
    assert!(game.world.has_tag(wolf, "beast"));

    let outcome = game.edit(json!({ "duplicate": game.id("Knight") }));
    let twin = game.world.children(game.entity("Camp")).last().unwrap();
    assert_eq!(outcome["select"], twin.to_string());
    assert_eq!(game.world.children(twin).count(), 2);
}

#[test]
fn a_paused_world_takes_single_steps() {
    let mut game = Game::new();
    let ticks = |game: &Game| {
        game.world
            .get::<ClockComponent>(game.entity("Knight"))
            .unwrap()
            .ticks
    };
    game.call(json!({ "control": { "pause": true } }));
    game.world.update(0.1);
    game.call(json!({ "control": "step" }));
    game.world.update(0.1);
    assert_eq!((ticks(&game), game.world.is_paused()), (1, true));
    game.call(json!({ "control": { "pause": false } }));
    game.world.update(0.1);
    assert_eq!(ticks(&game), 2);
}

#[test]
fn the_time_scale_takes_only_sane_numbers() {
    let mut game = Game::new();
    game.call(json!({ "control": { "timeScale": "0.25" } }));
    for wrong in ["-1", "NaN", "inf", "1e9", "fast"] {
        assert!(
            game.try_call(&json!({ "control": { "timeScale": wrong } }))
                .is_err()
        );
    }
    assert_eq!(game.world.time_scale(), 0.25);
}

#[test]
fn a_refusal_names_its_entities() {
    let mut game = Game::new();
    let refusal = game
        .refusal(json!({ "reparent": { "entity": game.id("Camp"), "parent": game.id("Sword") } }));
    assert!(
        refusal.contains("Camp") && !refusal.contains('#'),
        "{refusal}"
    );
}
