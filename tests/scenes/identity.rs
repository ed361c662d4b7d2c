//! Instances and unknown data keep their identity through saves, restores and deaths.

use ecs_scene::prelude::*;
use serde_json::json;

use crate::support::*;

const LEVEL: &str = r#"{ "name": "Keep", "fog": 1, "entities": {
    "Player": { "components": { "Health": { "max": 50 } } },
    "lamp": { "unnamed": true, "components": { "Position": { "x": 1 } } }
} }"#;

const HUD: &str = r#"{ "name": "Hud", "fog": 1, "scale": 2, "entities": { "Bar": {} } }"#;

fn edited(old: &str, new: &str) -> Scene {
    assert!(LEVEL.contains(old), "no {old}");
    parse(&LEVEL.replace(old, new))
}

fn save_and_restore(world: &mut World) -> SceneInstance {
    let save = parse(&world.to_json().unwrap());
    world.restore_scene(&save).unwrap()
}

fn hurt(world: &mut World) {
    let player = world.find("Player").unwrap();
    world.get_mut::<HealthComponent>(player).unwrap().current = 13;
}

fn health(world: &World) -> (i32, i32) {
    let health = get::<HealthComponent>(world, "Player");
    (health.current, health.max)
}

fn warned(instance: &SceneInstance, words: &str) -> Vec<String> {
    let warnings = instance.warnings().iter();
    let warnings = warnings.filter(|warning| warning.message().contains(words));
    warnings.map(|warning| warning.path().to_owned()).collect()
}

#[test]
fn a_restored_save_is_not_reloaded_with_a_level() {
    let (mut world, _) = load(LEVEL);
    hurt(&mut world);
    let mut game = save_and_restore(&mut world);
    let save = world.to_json().unwrap();
    assert_says(
        &world.reload(&mut game, &parse(LEVEL)).unwrap_err(),
        "adopt",
    );
    assert_eq!(world.to_json().unwrap(), save);

    world
        .reload(&mut game, &parse(&save.replace("50", "80")))
        .unwrap();
    assert_eq!(health(&world), (13, 80));
    let mut restarted = world.restore_scene(&parse(LEVEL)).unwrap();
    world.reload(&mut restarted, &edited("50", "60")).unwrap();
    assert_eq!(health(&world), (100, 60));
}

#[test]
fn an_edit_arrives_after_any_number_of_restores() {
    let (mut world, mut level) = load(LEVEL);
    hurt(&mut world);
    for max in 60..63 {
        let save = parse(&world.to_json().unwrap());
        world.restore_scene(&save).unwrap();
        world.clear();
        world.restore_scene(&save).unwrap();
        world
            .reload(&mut level, &edited("50", &max.to_string()))
            .unwrap();
        assert_eq!(health(&world), (13, max));
        assert!(level.warnings().is_empty());
    }
}

#[test]
fn a_namesake_made_after_a_restore_is_not_the_scenes() {
    let (mut world, mut level) = load(LEVEL);
    save_and_restore(&mut world);
    world.remove_entity(world.find("Player").unwrap());
    let namesake = world.create_entity("Player").unwrap().id();
    world.reload(&mut level, &edited("50", "80")).unwrap();
    assert_eq!(warned(&level, "cannot be found"), ["Player"]);
    world.unload(&level);
    assert!(world.is_alive(namesake) && !world.has::<HealthComponent>(namesake));
}

#[test]
fn an_edit_that_cannot_find_its_entity_earns_a_warning() {
    let (mut world, mut level) = load(LEVEL);
    world.clear();
    world
        .reload(&mut level, &edited(r#""x": 1"#, r#""x": 2"#))
        .unwrap();
    assert_eq!(warned(&level, "cannot be found"), ["lamp"]);
    assert_eq!(place(&level.warnings()[0]), (3, 5));
}

#[test]
fn a_strict_reload_passes_over_an_entity_that_the_game_destroyed() {
    let mut world = World::new();
    let loader = SceneLoader::new().strict(true);
    let mut level = loader.instantiate(&parse(LEVEL), &mut world).unwrap();
    world.remove_entity(level.entities()[0]);
    world.reload(&mut level, &edited("50", "80")).unwrap();
    assert_eq!(warned(&level, "cannot be found"), ["Player"]);
}

#[derive(Component, Default)]
struct PursuitComponent {
    target: Entity,
    hp: i32,
    speed: i32,
}

#[test]
fn a_dead_target_outside_the_scene_disturbs_no_edit() {
    let scene = |target: &str, speed: i32, more: &str| {
        let pursuit =
            format!(r#""Pursuit": {{ "target": "{target}", "hp": 100, "speed": {speed} }}"#);
        parse(&player(&format!("{pursuit}{more}")))
    };
    let (mut world, others) = load(&entities(r#""Deer": {}, "Boar": {}"#));
    let &[deer, boar] = others.entities() else {
        panic!("two entities")
    };
    let mut level = world.instantiate(&scene("Deer", 1, "")).unwrap();
    world
        .get_mut::<PursuitComponent>(level.entities()[0])
        .unwrap()
        .hp = 7;
    world.remove_entity(deer);
    let pursuit = |world: &World| {
        let pursuit = get::<PursuitComponent>(world, "Player");
        (pursuit.target, pursuit.hp, pursuit.speed)
    };

    world.reload(&mut level, &scene("Deer", 2, "")).unwrap();
    assert_eq!(pursuit(&world), (deer, 7, 2));
    let new_reference = scene("Deer", 2, r#", "Follow": { "target": "Deer" }"#);
    let error = world.reload(&mut level, &new_reference).unwrap_err();
    assert_eq!(only(&error).path(), "Player.Follow.target");
    let error = world.reload(&mut level, &scene("Baor", 2, "")).unwrap_err();
    assert_eq!(only(&error).suggestion(), Some("Boar"));
    world.reload(&mut level, &scene("Boar", 2, "")).unwrap();
    assert_eq!(pursuit(&world), (boar, 7, 2));
}

#[test]
fn a_second_unload_changes_nothing() {
    let (mut world, first) = load(LEVEL);
    let loader = SceneLoader::new().prefix("b/");
    loader.instantiate(&parse(LEVEL), &mut world).unwrap();
    world.unload(&first);
    world.instantiate(&parse(LEVEL)).unwrap();
    let before = world.to_json().unwrap();
    for _ in 0..2 {
        world.unload(&first);
        world.unload(&first);
        assert_eq!(world.to_json().unwrap(), before);
        save_and_restore(&mut world);
    }
    let mut first = first;
    assert_says(
        &world.reload(&mut first, &parse(LEVEL)).unwrap_err(),
        "unloaded",
    );
}

#[test]
fn a_rollback_undoes_an_unload() {
    let (mut world, level) = load(LEVEL);
    let (before, snapshot) = (world.to_json().unwrap(), world.snapshot().unwrap());
    for _ in 0..2 {
        world.unload(&level);
        assert_eq!(saved(&world), saved(&World::new()));
        world.rollback(&snapshot).unwrap();
        assert_eq!(world.to_json().unwrap(), before);
    }
}

#[test]
fn an_instance_changes_no_other_world_until_it_is_rebound() {
    let ((_, mut level), (mut other, _)) = (load(LEVEL), load(LEVEL));
    let before = other.to_json().unwrap();
    other.unload(&level);
    let error = other.reload(&mut level, &edited("50", "80")).unwrap_err();
    assert_says(&error, "another world");
    assert_eq!(other.to_json().unwrap(), before);
    level.rebind(&other);
    other.reload(&mut level, &edited("50", "80")).unwrap();
    assert_eq!(health(&other), (100, 80));
}

#[test]
fn after_a_restore_an_unload_leaves_exactly_the_other_scenes_metadata() {
    let only_named = r#"{ "name": "Cellar", "entities": { "Rat": {} } }"#;
    let texts = [
        HUD,
        only_named,
        r#"{ "fog": 3, "name": "Sky", "entities": {} }"#,
    ];
    for (first, second) in [(0, 1), (1, 0), (0, 2), (2, 0)] {
        for (gone, kept) in [(0, second), (1, first)] {
            let mut world = World::new();
            let instances =
                [first, second].map(|nth| world.instantiate(&parse(texts[nth])).unwrap());
            let instance = instances.into_iter().nth(gone).unwrap();
            let save = world.to_json().unwrap();
            save_and_restore(&mut world);
            assert_eq!(world.to_json().unwrap(), save);
            world.unload(&instance);
            assert_eq!(
                world.to_json().unwrap(),
                load(texts[kept]).0.to_json().unwrap()
            );
        }
    }
}

#[test]
fn a_scene_that_the_restored_save_lacks_brings_no_metadata_back() {
    let (mut world, level) = load(HUD);
    let save = parse(&world.to_json().unwrap());
    world.instantiate(&parse(LEVEL)).unwrap();
    world.restore_scene(&save).unwrap();
    world.unload(&level);
    assert_eq!(saved(&world), saved(&World::new()));
}

#[test]
fn metadata_is_edited_and_withdrawn_after_the_restore_of_an_older_save() {
    let mut world = World::new();
    world.instantiate(&parse(HUD)).unwrap();
    world.clear();
    let mut level = world.instantiate(&parse(HUD)).unwrap();
    let save = parse(&world.to_json().unwrap());
    for scale in [3, 4] {
        world.restore_scene(&save).unwrap();
        world
            .reload(&mut level, &parse(&HUD.replace('2', &scale.to_string())))
            .unwrap();
        assert_eq!(saved(&world)["scale"], scale);
    }
    world.restore_scene(&save).unwrap();
    world.unload(&level);
    assert_eq!(saved(&world), saved(&World::new()));
}

/// Scenes in which an unknown component, field, key or metadata holds the key of `Note`'s entity.
fn holders_of_a_key() -> [String; 5] {
    [
        ("", r##""components": { "Odd": ["#0"] }"##),
        ("", r#""components": { "Odd": { "\u00230": 1 } }"#),
        ("", r##""components": { "Health": { "healer": "#0" } }"##),
        ("", r##""owner": "#0""##),
        (r##""focus": "#0","##, ""),
    ]
    .map(|(top, holder)| {
        format!(
            r##"{{ {top} "entities": {{ "Holder": {{ {holder} }},
                "#0": {{ "unnamed": true, "components": {{ "Note": {{}} }} }} }} }}"##
        )
    })
}

#[test]
fn a_key_that_unknown_data_holds_goes_to_no_other_entity() {
    for text in holders_of_a_key() {
        let mut world = World::new();
        world.spawn(PositionComponent::default());
        let target = world.instantiate(&parse(&text)).unwrap().entities()[1];
        for world in [&world, &copy_of(&world)] {
            let components = &saved(world)["entities"]["#0"]["components"];
            assert_eq!(components, &json!({ "Note": { "text": "" } }), "{text}");
        }
        world.remove_entity(target);
        for _ in 0..3 {
            world.spawn(());
            assert_eq!(saved(&world)["entities"].get("#0"), None, "{text}");
            world = copy_of(&world);
        }
    }
}

#[test]
fn a_later_scene_does_not_take_over_a_key_that_unknown_data_holds() {
    let scene = parse(&holders_of_a_key()[0]);
    let mut world = World::new();
    let [first, second] = ["a/", "b/"].map(|prefix| {
        let loader = SceneLoader::new().prefix(prefix);
        loader.instantiate(&scene, &mut world).unwrap()
    });
    assert_eq!(warned(&second, "another entity"), ["Holder.Odd"]);
    world.remove_entity(first.entities()[1]);
    assert_eq!(saved(&world)["entities"].get("#0"), None);
    world.unload(&first);
    assert!(saved(&world)["entities"].get("#0").is_some());
}

#[test]
fn a_key_that_an_edit_puts_in_unknown_data_is_kept() {
    let mut world = World::new();
    let mut level = world.instantiate(&parse(LEVEL)).unwrap();
    world
        .reload(
            &mut level,
            &edited(r#""Health""#, r#""Odd": "lamp", "Health""#),
        )
        .unwrap();
    assert_eq!(saved(&world)["entities"]["lamp"]["unnamed"], true);
}

#[test]
fn under_a_prefix_a_name_in_unknown_data_earns_a_warning() {
    let scene = parse(
        r#"{ "name": "Door", "focus": "Door", "entities": { "Door": {}, "Lever": { "opens": "Door",
            "components": { "Odd": ["Door", "Door", "Gate"], "Health": { "healer": "Door" } } } } }"#,
    );
    let mut world = World::new();
    assert!(warned(&world.instantiate(&scene).unwrap(), "not prefixed").is_empty());
    let loader = SceneLoader::new().prefix("a/");
    let mut level = loader.instantiate(&scene, &mut world).unwrap();
    let places = ["focus", "Lever.opens", "Lever.Odd", "Lever.Health"];
    assert_eq!(warned(&level, "not prefixed"), places);
    world.reload(&mut level, &scene).unwrap();
    assert_eq!(warned(&level, "not prefixed"), places);
}
