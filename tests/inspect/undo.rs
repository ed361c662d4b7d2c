//! Undo and redo reverse one edit, and leave what the game has done since.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::Game;
use crate::types::*;

#[test]
fn a_run_of_every_edit_is_undone_and_redone_step_by_step() {
    let edits: [fn(&Game) -> Value; 17] = [
        |game| game.set("Knight", "Hero.health", "1"),
        |game| game.set("Knight", "Hero.stance", r#"{"guard":{"radius":2}}"#),
        |game| game.set("Orc", "Hero.rival", "\"Knight\""),
        |game| game.change("Knight", "Hero.bag.0", json!("remove")),
        |_| json!({ "change": { "entity": null, "name": "Score", "path": ["points"], "operation": { "set": "9" } } }),
        |game| json!({ "add": { "entity": game.id("Shield"), "name": "Chase", "json": r#"{"target":"Knight"}"# } }),
        |game| json!({ "enable": { "entity": game.id("Knight"), "name": "Hero", "on": false } }),
        |game| json!({ "remove": { "entity": game.id("Knight"), "name": "Hero" } }),
        |game| json!({ "tag": { "entity": game.id("Knight"), "tag": "armed", "on": false } }),
        |game| json!({ "activate": { "entity": game.id("Sword"), "on": true } }),
        |game| json!({ "reparent": { "entity": game.id("Sword"), "parent": game.id("Orc") } }),
        |game| json!({ "destroy": game.id("Knight") }),
        |_| json!({ "create": "Knight" }),
        |game| json!({ "reparent": { "entity": game.id("Orc"), "parent": game.id("Knight") } }),
        |game| json!({ "duplicate": game.id("Dog") }),
        |_| json!({ "spawn": "Wolf" }),
        |game| json!({ "destroy": game.id("Knight") }),
    ];
    let mut game = Game::new();
    let mut states = vec![game.state()];
    for edit in edits {
        game.edit(edit(&game));
        assert_ne!(states.last(), Some(&game.state()));
        states.push(game.state());
    }
    for _round in 0..2 {
        for state in states.iter().rev().skip(1) {
            game.call("undo");
            assert_eq!(&game.state(), state);
        }
        assert_eq!(game.view(None, "")["undo"], json!(null));
        for state in &states[1..] {
            game.call("redo");
            assert_eq!(&game.state(), state);
        }
    }
}

#[test]
fn undoing_a_destroy_brings_back_all_that_went_with_it() {
    let mut game = Game::new();
    let before = game.state();
    game.edit(json!({ "destroy": game.id("Knight") }));
    assert!(game.world.find("Ghost").is_none());
    assert!(!game.world.has::<LeashComponent>(game.entity("Dog")));
    // Others take the slots meanwhile.
    let fillers = game.world.spawn_batch([(); 8]);
    let outcome = game.call("undo");
    assert_eq!(outcome["select"], game.id("Knight"));
    fillers
        .into_iter()
        .for_each(|it| assert!(game.world.remove_entity(it)));
    assert_eq!(game.state(), before);
}

#[test]
fn undo_leaves_what_the_game_has_changed_since() {
    let mut game = Game::new();
    let knight = game.entity("Knight");
    game.edit(game.set("Knight", "Hero.position.1", "5"));
    let hero = game.world.get_mut::<HeroComponent>(knight).unwrap();
    (hero.position[0], hero.health) = (3.0, 10);
    let read = |game: &Game| {
        let hero = game.world.get::<HeroComponent>(knight).unwrap();
        (hero.position, hero.health)
    };
    game.call("undo");
    assert_eq!(read(&game), ([3.0, 0.0, 0.0], 10));
    game.call("redo");
    assert_eq!(read(&game), ([3.0, 5.0, 0.0], 10));
}

#[test]
fn a_reference_that_the_game_has_pointed_elsewhere_stays_so() {
    let mut game = Game::new();
    let [orc, cook, camp, dog] = ["Orc", "Cook", "Camp", "Dog"].map(|name| game.entity(name));
    game.edit(json!({ "destroy": game.id("Knight") }));
    let chase = game.world.get_mut::<ChaseComponent>(orc).unwrap();
    (chase.target, chase.steps) = (Some(dog), 4);
    chase.seen.push(dog);
    game.call("undo");
    let chase = game.world.get::<ChaseComponent>(orc).unwrap();
    assert_eq!((chase.target, chase.steps), (Some(dog), 4));
    assert_eq!(chase.seen, [cook, game.entity("Knight"), camp, dog]);
}

#[test]
fn a_step_whose_entity_the_game_destroyed_is_skipped() {
    let mut game = Game::new();
    game.edit(game.set("Knight", "Hero.health", "1"));
    game.edit(game.set("Orc", "Hero.health", "2"));
    game.world.remove_entity(game.entity("Orc"));
    let message = game.try_call(&json!("undo")).unwrap_err();
    assert!(
        message.starts_with("Skipped \"Edit Orc.Hero.health\""),
        "{message}"
    );
    game.call("undo");
    assert_eq!(
        game.world
            .get::<HeroComponent>(game.entity("Knight"))
            .unwrap()
            .health,
        80
    );
}

#[test]
fn an_entity_whose_name_was_taken_comes_back_unnamed() {
    let mut game = Game::new();
    game.edit(json!({ "destroy": game.id("Orc") }));
    let usurper = game.world.create_entity("Orc").unwrap().id();
    assert!(
        game.call("undo")["notice"]
            .as_str()
            .unwrap()
            .contains("\"Orc\"")
    );
    let back = *game.world.entities().last().unwrap();
    assert!(game.world.has_tag(back, "enemy") && game.entity("Orc") == usurper);
}

#[test]
fn the_page_is_told_what_undo_cannot_bring_back() {
    let mut game = Game::new();
    for name in ["Orc", "Dog"] {
        game.world.add(game.entity(name), SpriteComponent).unwrap();
    }
    for edit in [
        json!({ "destroy": game.id("Orc") }),
        json!({ "remove": { "entity": game.id("Dog"), "name": "Sprite" } }),
    ] {
        assert!(
            game.edit(edit)["notice"]
                .as_str()
                .unwrap()
                .contains("Sprite")
        );
    }
    assert!(!game.world.has::<SpriteComponent>(game.entity("Dog")));
    assert_eq!(game.view(None, "")["undo"], "Destroy Orc");
}

#[test]
fn an_edit_that_changes_nothing_is_no_step_and_any_other_ends_the_redo() {
    let mut game = Game::new();
    game.edit(game.set("Knight", "Hero.health", "1"));
    game.call("undo");
    game.edit(game.set("Knight", "Hero.health", "80"));
    game.edit(json!({ "tag": { "entity": game.id("Knight"), "tag": "player", "on": true } }));
    let view = game.view(None, "");
    assert_eq!(
        [&view["undo"], &view["redo"]],
        [&json!(null), &json!("Edit Knight.Hero.health")]
    );
    game.edit(json!({ "create": null }));
    assert_eq!(game.view(None, "")["redo"], json!(null));
}

#[test]
fn the_history_of_one_world_is_not_applied_to_the_next() {
    let mut game = Game::new();
    game.edit(json!({ "create": "Extra" }));
    game.world = Game::new().world;
    let heir = game.world.spawn(());
    game.call("undo");
    assert!(game.world.is_alive(heir));
}

#[test]
fn an_entity_that_came_back_is_still_its_scenes() {
    let level = |ticks: u8| {
        let scene =
            json!({ "entities": { "Bell": { "components": { "Clock": { "ticks": ticks } } } } });
        Scene::parse(scene.to_string()).unwrap()
    };
    let mut game = Game::with(World::new());
    let mut instance = game.world.instantiate(&level(1)).unwrap();
    game.edit(json!({ "destroy": game.id("Bell") }));
    game.call("undo");
    game.world.reload(&mut instance, &level(2)).unwrap();
    assert_eq!(
        game.world
            .get::<ClockComponent>(game.entity("Bell"))
            .unwrap()
            .ticks,
        2
    );
}

#[test]
fn edits_and_rollbacks_mix() {
    let mut game = Game::with(World::new());
    let [camp, scout, cook] =
        ["Camp", "Scout", "Cook"].map(|name| game.world.create_entity(name).unwrap().id());
    [scout, cook]
        .iter()
        .for_each(|&it| game.world.set_parent(it, camp).unwrap());
    let (snapshot, before) = (game.world.snapshot().unwrap(), game.state());
    game.edit(json!({ "destroy": game.id("Scout") }));
    game.call("undo");
    game.world.rollback(&snapshot).unwrap();
    assert_eq!(game.state(), before);

    // The old handle is alive again, and the one that the undo gave is not.
    game.edit(json!({ "destroy": scout.to_string() }));
    assert!(!game.world.is_alive(scout));
    game.world.rollback(&snapshot).unwrap();
    assert!(
        game.try_call(&json!("undo"))
            .unwrap_err()
            .contains("rolled back")
    );
    assert_eq!(game.state(), before);
}

#[test]
fn required_components_go_with_an_undo_and_cannot_be_removed_alone() {
    #[derive(Component, Default)]
    struct HungerComponent(u8);
    #[derive(Component, Default)]
    #[component(requires(HungerComponent))]
    struct SettlerComponent;

    let mut game = Game::new();
    let (before, orc) = (game.state(), game.id("Orc"));
    game.edit(json!({ "add": { "entity": orc, "name": "Settler", "json": "{}" } }));
    game.edit(game.set("Orc", "Hunger", "3"));
    let after = game.state();
    assert!(
        game.refusal(json!({ "remove": { "entity": orc, "name": "Hunger" } }))
            .contains("requires it")
    );
    for (call, expected) in [("undo", before), ("redo", after)] {
        (0..2).for_each(|_| _ = game.call(call));
        assert_eq!(game.state(), expected);
    }
}

#[test]
fn an_edit_of_a_state_and_its_undo_run_its_enter_systems() {
    #[derive(Resource, Clone, PartialEq)]
    #[resource(state)]
    enum Season {
        Winter,
        Spring,
    }

    let mut game = Game::new();
    game.world.set_state(Season::Winter);
    game.world.insert_resource(0_u8);
    let count = SystemFn::new(|mut count: ResMut<u8>| *count += 1);
    game.world
        .add_system(count.on_enter(Season::Winter).on_enter(Season::Spring));
    game.edit(json!({ "change": { "entity": null, "name": "Season", "path": [], "operation": { "set": "\"spring\"" } } }));
    game.call("undo");
    assert!(game.world.resource() == Some(&Season::Winter) && game.world.resource() == Some(&2_u8));
}

#[test]
fn undoing_a_destroy_mends_what_referred_to_those_that_died_with_it() {
    let mut game = Game::new();
    game.edit(game.set("Orc", "Chase.target", r#""Ghost""#));
    game.edit(game.set("Dog", "Leash.holder", r#""Ghost""#));
    let before = game.state();
    game.edit(json!({ "destroy": game.id("Knight") }));
    let outcome = game.call("undo");
    assert_eq!(game.state(), before);
    let summary = outcome["summary"].as_str().unwrap();
    assert!(
        ["Destroy Knight", "Ghost", "Orc.Chase", "Dog.Leash"]
            .iter()
            .all(|it| summary.contains(it)),
        "{summary}"
    );
}
