//! The files of the levels that a game has loaded.

use std::fs;

use ecs_scene::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use crate::support::Game;
use crate::types::HeroComponent;

const LEVEL: &str = r#"{ "formatVersion": 2, "include": ["base.json"], "entities": { "Ann": { "prefab": "Hero" }, "Bob": {} } }"#;
const BASE: &str = r#"{ "formatVersion": 2, "prefabs": { "Hero": { "components": { "Hero": { "health": 5 } } } } }"#;

fn files() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("level.json"), LEVEL).unwrap();
    fs::write(folder.path().join("base.json"), BASE).unwrap();
    folder
}

fn saved(game: &mut Game, folder: &TempDir) -> String {
    game.call(json!({ "control": "save" }));
    fs::read_to_string(folder.path().join("level.json")).unwrap()
}

fn health(game: &Game, name: &str) -> u8 {
    game.world
        .get::<HeroComponent>(game.entity(name))
        .unwrap()
        .health
}

const EDITED: &str = r#""prefab": "Hero", "components": { "Hero": { "health": 9 } }"#;

#[test]
fn a_level_whose_instance_was_dropped_is_edited_under_its_prefix() {
    let (folder, mut world) = (files(), World::new());
    SceneLoader::new()
        .prefix("a/")
        .load(folder.path().join("level.json"), &mut world)
        .unwrap();
    let mut game = Game::with(world);
    game.edit(game.set("a/Ann", "Hero.health", "9"));
    game.edit(json!({ "rename": { "entity": game.id("a/Bob"), "name": "a/Cy" } }));
    assert_eq!(
        saved(&mut game, &folder),
        LEVEL
            .replace(r#""prefab": "Hero""#, EDITED)
            .replace("Bob", "Cy")
    );
    assert!(game.world.find("a/Cy").is_some());
}

#[test]
fn the_games_instance_reloads_and_unloads_what_the_page_has_made() {
    let (folder, mut world) = (files(), World::new());
    let mut level = world.load_scene(folder.path().join("level.json")).unwrap();
    let mut game = Game::with(world);
    game.edit(json!({ "spawn": "Hero" }));
    game.edit(json!({ "rename": { "entity": game.id("Bob"), "name": "Cy" } }));
    let (text, cy) = (saved(&mut game, &folder), game.entity("Cy"));
    let Game {
        mut world,
        inspector,
        ..
    } = game;
    drop(inspector);
    world
        .reload(
            &mut level,
            &Scene::from_bytes(folder.path().join("level.json"), text).unwrap(),
        )
        .unwrap();
    assert_eq!((world.len(), world.find("Cy")), (3, Some(cy)));
    world.unload(&level);
    assert_eq!(world.len(), 0);
}

#[test]
fn unsaved_changes_outlast_a_rollback_a_restore_and_a_new_world() {
    let (folder, mut world) = (files(), World::new());
    world.load_scene(folder.path().join("level.json")).unwrap();
    let mut game = Game::with(world);
    game.edit(json!({ "tag": { "entity": game.id("Bob"), "tag": "t", "on": true } }));
    let save = Scene::parse(game.world.to_json().unwrap()).unwrap();
    game.edit(json!({ "remove": { "entity": game.id("Ann"), "name": "Hero" } }));
    game.call("undo");
    game.edit(game.set("Ann", "Hero.health", "9"));
    game.world.restore_scene(&save).unwrap();
    assert_eq!(
        game.view(Some("Ann"), "")["entity"]["parts"][0]["origins"][0]["written"],
        "9"
    );

    game.world = World::new();
    game.world
        .load_scene(folder.path().join("level.json"))
        .unwrap();
    game.view(None, "");
    assert_eq!(health(&game, "Ann"), 9);

    game.edit(json!({ "destroy": game.id("Ann") }));
    let snapshot = game.world.snapshot().unwrap();
    game.edit(json!({ "create": "Cy" }));
    game.world.rollback(&snapshot).unwrap();
    game.view(None, "");
    assert!(game.world.find("Cy").is_some());
    (0..2).for_each(|_| _ = game.call("undo"));
    assert_eq!(
        saved(&mut game, &folder),
        LEVEL
            .replace(r#""prefab": "Hero""#, EDITED)
            .replace("{}", r#"{ "tags": ["t"] }"#)
    );
}

#[test]
fn a_save_and_text_from_no_file_are_never_written() {
    let (folder, mut world) = (files(), World::new());
    let path = folder.path().join("level.json");
    let _level = world
        .instantiate(&Scene::from_bytes(&path, LEVEL).unwrap())
        .unwrap();
    let mut game = Game::with(world);
    game.edit(game.set("Ann", "Hero.health", "9"));
    assert_eq!(saved(&mut game, &folder), LEVEL);

    game.world.save(&path).unwrap();
    let (save, _instance) = (
        fs::read_to_string(&path).unwrap(),
        game.world.restore(&path).unwrap(),
    );
    game.edit(game.set("Ann", "Hero.health", "1"));
    assert_eq!(saved(&mut game, &folder), save);

    fs::write(&path, LEVEL).unwrap();
    game.world = World::new();
    let _level = SceneLoader::new()
        .includes(|_| Ok(BASE.to_owned()))
        .load(&path, &mut game.world)
        .unwrap();
    let refusal =
        game.refusal(json!({ "tag": { "entity": "prefab:Hero", "tag": "t", "on": true } }));
    assert!(refusal.contains("came from no file"), "{refusal}");
}

#[test]
fn a_reference_to_what_the_game_has_made_stays_out_of_the_level() {
    let (folder, mut world) = (files(), World::new());
    world.load_scene(folder.path().join("level.json")).unwrap();
    let guest = world.create_entity("Guest").unwrap().id();
    let mut game = Game::with(world);
    for json in [json!(format!("\u{1}{guest}")), json!("Guest")] {
        let outcome = game.edit(game.set("Ann", "Hero.rival", &json.to_string()));
        assert!(
            outcome["notice"]
                .as_str()
                .unwrap()
                .contains("in the game only"),
            "{outcome}"
        );
        assert_eq!(
            game.world
                .get::<HeroComponent>(game.entity("Ann"))
                .unwrap()
                .rival,
            guest
        );
    }
    assert_eq!(saved(&mut game, &folder), LEVEL);
}

#[test]
fn an_entity_that_a_restore_brings_back_under_its_old_name_is_still_the_levels() {
    let (folder, mut world) = (files(), World::new());
    world.load_scene(folder.path().join("level.json")).unwrap();
    let mut game = Game::with(world);
    let save = Scene::from_bytes("a.sav", game.world.to_bytes().unwrap()).unwrap();
    game.edit(json!({ "rename": { "entity": game.id("Ann"), "name": "Cy" } }));
    game.world.restore_scene(&save).unwrap();
    game.view(None, "");
    game.edit(game.set("Cy", "Hero.health", "9"));
    assert_eq!(
        saved(&mut game, &folder),
        LEVEL
            .replace(r#""prefab": "Hero""#, EDITED)
            .replace("Ann", "Cy")
    );
}
