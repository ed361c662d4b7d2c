//! What the page is sent.

use std::time::Duration;

use ecs_scene::prelude::*;
use ecs_scene::reflect::systems;
use serde_json::json;

use crate::support::Game;
use crate::types::*;

/// The first rows, each as its name behind a space for each level.
fn rows(game: &mut Game, search: &str, expanded: &[&str]) -> Vec<String> {
    let expanded = Vec::from_iter(expanded.iter().map(|name| game.id(name)));
    game.call(json!({ "list": { "viewer": "test", "search": search, "expanded": expanded } }));
    let answer = game.call(json!({ "rows": { "viewer": "test", "first": 0, "count": 50 } }));
    let line = |row: &Value| {
        " ".repeat(row["depth"].as_u64().unwrap() as usize) + row["name"].as_str().unwrap()
    };
    answer["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

fn texts(list: &Value, key: &str) -> Vec<String> {
    let items = list.as_array().unwrap().iter();
    items
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_tree_is_in_creation_order_with_children_as_attached() {
    let mut game = Game::new();
    game.world.remove_entity(game.entity("Cook"));
    game.world.create_entity("Late").unwrap();
    game.world
        .set_parent(game.entity("Sword"), game.entity("Camp"))
        .unwrap();
    game.world
        .set_parent(game.entity("Sword"), game.entity("Knight"))
        .unwrap();
    assert_eq!(
        rows(&mut game, "", &["Knight"]),
        ["Camp", "Orc", "Dog", "Ghost", "Late"]
    );
    assert_eq!(
        rows(&mut game, "", &["Knight", "Camp"])[..5],
        ["Camp", " Knight", "  Shield", "  Sword", "Orc"]
    );
}

#[test]
fn revealing_an_entity_expands_its_ancestors() {
    let mut game = Game::new();
    let list = game.call(json!({ "list": { "viewer": "test", "search": "", "expanded": [], "reveal": game.id("Shield") } }));
    assert_eq!(list["revealed"], 3);
    assert_eq!(
        list["ancestors"],
        json!([game.id("Knight"), game.id("Camp")])
    );
}

#[test]
fn a_search_looks_at_names_tags_components_and_handles() {
    let mut game = Game::new();
    game.world.create_entity("Ölfaß").unwrap();
    for (search, found) in [
        ("SWO", &["Sword"][..]),
        ("ÖL", &["Ölfaß"]),
        ("enemy", &["Orc"]),
        ("hero", &["Knight", "Sword", "Orc"]),
        ("has:hero -tag:player", &["Sword", "Orc"]),
        ("name:hero", &[]),
        ("tag:", &["Knight", "Orc"]),
        (&game.id("Dog"), &["Dog"]),
    ] {
        assert_eq!(rows(&mut game, search, &[]), found, "{search}");
    }
}

#[test]
fn a_large_world_is_walked_over_many_polls_and_sent_a_window_at_a_time() {
    let mut game = Game::with(World::new());
    let root = game.world.create_entity("Root").unwrap().id();
    let chaser = |_| ChaseComponent::default();
    let crowd = game.world.spawn_batch((0..100_000).map(chaser));
    crowd
        .iter()
        .for_each(|&child| game.world.set_parent(child, root).unwrap());

    let list = game.call(
        json!({ "list": { "viewer": "test", "search": "", "expanded": [root.to_string()] } }),
    );
    assert_eq!(list["total"], 100_001);
    assert!(game.polls >= 50);
    let window =
        game.call(json!({ "rows": { "viewer": "test", "first": 70_001, "count": 1_000_000 } }));
    let expected = crowd[70_000..70_300].iter().map(Entity::to_string);
    assert_eq!(texts(&window["rows"], "id"), Vec::from_iter(expected));

    let last = *crowd.last().unwrap();
    game.world.get_mut::<ChaseComponent>(last).unwrap().target = Some(crowd[0]);
    game.edit(json!({ "destroy": crowd[0].to_string() }));
    assert!(game.polls >= 100);
    game.call("undo");
    assert_eq!(
        game.world.get::<ChaseComponent>(last).unwrap().target,
        game.world.children(root).next()
    );
}

#[test]
fn an_entity_comes_with_exact_values_and_its_unknown_data() {
    let mut game = Game::new();
    game.world
        .add(game.entity("Knight"), SpriteComponent)
        .unwrap();
    let view = game.view(Some("Knight"), "");
    let parts = &view["entity"]["parts"];
    assert_eq!(
        texts(parts, "name"),
        ["Clock", "Hero", "Sprite", "Mesh", "editorColour"]
    );
    assert_eq!(
        texts(parts, "kind")[3..],
        ["unknown component", "unknown key"]
    );
    assert!(
        parts[1]["json"]
            .as_str()
            .unwrap()
            .contains("18446744073709551615")
    );
    assert!(parts[2]["problem"].as_str().unwrap().contains("transient"));
    assert_eq!(parts[3]["json"], r#"{"id":12345678901234567890123}"#);
    assert_eq!(
        texts(&view["resources"], "kind"),
        ["resource", "unknown resource"]
    );
    assert_eq!(texts(&view["targets"], "name"), ["Knight"]);
}

#[test]
fn the_download_is_the_save() {
    let mut game = Game::new();
    assert_eq!(
        game.try_call(&json!("download")).unwrap(),
        game.world.to_json().unwrap()
    );
}

#[test]
fn systems_are_timed_and_switched() {
    let mut game = Game::new();
    let system = game.view(None, "")["systems"][0].clone();
    assert_eq!(system["name"], "ClockSystem");
    game.world.update(0.1);
    assert!(
        game.view(None, "")["systems"][0]["micros"]
            .as_f64()
            .unwrap()
            > 0.0
    );
    game.call(json!({ "control": { "system": { "system": system["id"], "on": false } } }));
    assert!(!game.world.is_system_enabled::<ClockSystem>());
}

#[test]
fn a_flood_of_events_is_counted_and_a_filter_lets_rare_ones_through() {
    let mut game = Game::new();
    let flood = |game: &mut Game| {
        game.world.spawn_batch([(); 1000]);
        game.world
            .tag(game.entity("Orc"), game.world.len().to_string());
    };
    game.view(None, "");
    flood(&mut game);
    let view = game.view(None, "orc -created");
    assert_eq!(
        (texts(&view["events"], "name").len(), &view["skippedEvents"]),
        (100, &json!(901))
    );
    flood(&mut game);
    assert_eq!(
        texts(&game.view(None, "")["events"], "name"),
        ["entity.tag.added"]
    );
}

/// Nobody but a listener by name makes the world build the name of this event.
fn is_listened_to(world: &mut World) -> bool {
    let orc = world.find("Orc").unwrap();
    let switch = || _ = [false, true].map(|on| world.set_enabled::<HeroComponent>(orc, on));
    allocation_counter::measure(switch).count_total > 0
}

fn is_timed(world: &mut World) -> bool {
    systems(world)[0].time.is_some()
}

#[test]
fn the_world_is_listened_to_and_timed_only_while_a_page_is_open() {
    let mut game = Game::new();
    is_listened_to(&mut game.world);
    let idle = allocation_counter::measure(|| game.inspector.poll(&mut game.world));
    assert!(idle.count_total == 0 && !is_listened_to(&mut game.world));

    game.view(None, "");
    assert!(is_listened_to(&mut game.world) && is_timed(&mut game.world));
    std::thread::sleep(Duration::from_millis(2100));
    game.inspector.poll(&mut game.world);
    game.world.update(0.1);
    assert!(!is_listened_to(&mut game.world) && !is_timed(&mut game.world));

    game.view(None, "");
    drop(game.inspector);
    game.world.update(0.1);
    assert!(!is_listened_to(&mut game.world) && !is_timed(&mut game.world));
}

#[test]
fn a_sparse_component_is_found_and_edited_like_any_other() {
    let mut game = Game::new();
    assert_eq!(rows(&mut game, "has:leash", &[]), ["Dog"]);
    game.edit(game.set("Dog", "Leash.holder", "\"Orc\""));
    let leash = game.world.get::<LeashComponent>(game.entity("Dog"));
    assert_eq!(leash.unwrap().holder, game.entity("Orc"));

    game.edit(json!({ "remove": { "entity": game.id("Dog"), "name": "Leash" } }));
    assert!(rows(&mut game, "has:leash", &[]).is_empty());
    game.call("undo");
    assert_eq!(rows(&mut game, "has:leash", &[]), ["Dog"]);
}
