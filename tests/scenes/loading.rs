//! Instances, prefixes, strict mode, unloading and restoring.

use std::collections::HashMap;
use std::sync::Mutex;

use ecs_scene::prelude::*;

use crate::support::*;

const CHASE: &str = r#"{ "entities": {
    "Camera": { "components": { "Follow": { "target": "Ball" } } },
    "Ball": {}
} }"#;

#[test]
fn each_prefixed_instance_follows_its_own_target_and_a_save_keeps_both() {
    let (mut world, scene) = (World::new(), parse(CHASE));
    world.create_entity("Ball").unwrap();
    for prefix in ["a/", "b/"] {
        let loader = SceneLoader::new().prefix(prefix);
        loader.instantiate(&scene, &mut world).unwrap();
    }
    for world in [&copy_of(&world), &world] {
        for prefix in ["a/", "b/"] {
            let camera = get::<FollowComponent>(world, &format!("{prefix}Camera"));
            assert_eq!(
                world.name(camera.target.unwrap()).unwrap(),
                format!("{prefix}Ball")
            );
        }
    }
}

#[test]
fn a_second_instance_without_a_prefix_names_every_clash() {
    let (mut world, _) = load(CHASE);
    let error = world.instantiate(&parse(CHASE)).unwrap_err();
    let paths: Vec<_> = error.diagnostics().iter().map(Diagnostic::path).collect();
    assert_eq!(paths, ["Camera", "Ball"]);
    assert_eq!(world.len(), 2);
}

#[test]
fn strict_mode_makes_every_warning_an_error() {
    let scene = parse(&entities(
        r#""A": { "layer": 1, "components": { "Odd": {}, "Health": { "max": null, "mana": 1 } } }"#,
    ));
    assert_eq!(
        World::new().instantiate(&scene).unwrap().warnings().len(),
        4
    );
    let mut world = World::new();
    let error = SceneLoader::new()
        .strict(true)
        .instantiate(&scene, &mut world)
        .unwrap_err();
    let errors: Vec<_> = error
        .diagnostics()
        .iter()
        .map(Diagnostic::is_error)
        .collect();
    assert_eq!(errors, [true; 4]);
    assert!(world.is_empty());
}

#[test]
fn warnings_are_logged_too() {
    struct Recorder(Mutex<Vec<String>>);
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            // Other tests log at the same time.
            let line = record.args().to_string();
            if line.contains("OnlyLogged") {
                self.0.lock().unwrap().push(line);
            }
        }
        fn flush(&self) {}
    }
    static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));
    log::set_logger(&RECORDER).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let (_, instance) = load(&player(r#""OnlyLogged": {}"#));
    log::set_max_level(log::LevelFilter::Off);
    assert_eq!(
        *RECORDER.0.lock().unwrap(),
        [format!("{:#}", instance.warnings()[0])]
    );
}

#[test]
fn unloading_removes_the_scenes_own_entities_and_metadata() {
    let (mut world, instance) = load(&CHASE.replacen('{', r#"{ "fog": 1,"#, 1));
    let bullet = world.spawn(PositionComponent::default());
    world.remove_entity(instance.entities()[1]);
    let new_ball = world.create_entity("Ball").unwrap().id();
    world.unload(&instance);
    assert_eq!(world.entities(), [bullet, new_ball]);
    assert_eq!(saved(&world).get("fog"), None);
}

#[test]
fn a_restore_keeps_the_programs_systems_listeners_and_resources() {
    let mut world = World::new();
    world.add_system(crate::events::SpinSystem);
    world.instantiate(&parse(&player(r#""Spin": {}"#))).unwrap();
    world.insert_resource(7_u8);
    let log = Log::of(&mut world, "world.update.end");
    world.restore_scene(&parse(CHASE)).unwrap();
    world.update(0.0);
    assert_eq!(world.find("Player"), None);
    assert!(world.has_system::<crate::events::SpinSystem>());
    assert_eq!(world.resource::<u8>(), Some(&7));
    assert_eq!(log.take(), ["world.update.end"]);
}

#[derive(Default)]
struct Children(HashMap<Entity, Vec<Entity>>);

#[derive(Component)]
struct ChildOfComponent {
    parent: Entity,
}

impl Lifecycle for ChildOfComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let child = ctx.owner();
        let Children(index) = ctx.resource_mut().unwrap();
        index.entry(self.parent).or_default().push(child);
    }
}

#[test]
fn a_hook_builds_its_index_on_load_as_it_does_in_code() {
    let (mut coded, mut loaded) = (World::new(), World::new());
    coded.insert_resource(Children::default());
    loaded.insert_resource(Children::default());
    let parent = coded.create_entity("Ship").unwrap().id();
    for name in ["Mast", "Gun"] {
        coded
            .create_entity(name)
            .unwrap()
            .add(ChildOfComponent { parent });
    }
    let part = r#"{ "components": { "ChildOf": { "parent": "Ship" } } }"#;
    let scene = entities(&format!(r#""Mast": {part}, "Ship": {{}}, "Gun": {part}"#));
    loaded.instantiate(&parse(&scene)).unwrap();
    for world in [coded, loaded] {
        let children = &world.resource::<Children>().unwrap().0[&world.find("Ship").unwrap()];
        let names: Vec<_> = children.iter().filter_map(|&it| world.name(it)).collect();
        assert_eq!(names, ["Mast", "Gun"]);
    }
}

/// Each fighter hurts the one before it, and what happens depends on the order of the walk.
fn brawl(world: &mut World, _dt: f32) {
    let fighters = world.matching(&Filter::new().with::<HealthComponent>());
    let mut blow = 1;
    for &fighter in &fighters {
        let health = world.get_mut::<HealthComponent>(fighter).unwrap();
        health.current -= blow;
        blow = health.current.rem_euclid(13) + 1;
        if health.current <= 0 {
            world.remove_entity(fighter);
        } else if blow == 4 {
            let x = blow as f32 / fighters.len() as f32;
            world.add(fighter, PositionComponent { x, y: 0.1 }).unwrap();
        }
    }
    let target = fighters.first().copied();
    world.spawn((HealthComponent::default(), FollowComponent { target }));
}

#[test]
fn a_game_goes_on_after_a_restore_as_it_would_have_without() {
    let play = |mut world: World, updates| {
        world.add_system_fn(brawl);
        (0..updates).for_each(|_| world.update(0.1));
        world
    };
    let start = || load(&player(r#""Health": { "current": 5000 }"#)).0;
    let whole = play(start(), 100);
    let resumed = play(copy_of(&play(start(), 50)), 50);
    assert!((3..100).contains(&whole.len()), "some die and some live");
    assert_eq!(resumed.to_json().unwrap(), whole.to_json().unwrap());
}

#[test]
fn braces_in_strings_and_comments_do_not_end_a_component() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    for (typed, text) in [
        (r#""}""#, "}"),
        (r#""{""#, "{"),
        (r#""a" /* } */"#, "a"),
        (r#""}, \"Odd\": {""#, r#"}, "Odd": {"#),
        // What follows the brace is the end of a scene and a comment.
        (r#""}}}}} //""#, "}}}}} //"),
    ] {
        std::fs::write(&path, player(&format!(r#""Note": {{ "text": {typed} }}"#))).unwrap();
        let mut world = World::new();
        assert!(world.load_scene(&path).unwrap().warnings().is_empty());
        assert_eq!(get::<NoteComponent>(&world, "Player").text, text);
    }
}

#[test]
fn a_nested_component_loads_as_it_does_from_a_scene_that_was_read_first() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    let saved = |world: World| world.to_json().unwrap();
    for (inner, is_sound) in [
        ("{\n\"a\": {\r\n\"b\": {} } }", true),
        ("{\n\"a\": \"x/y\", \"b\": \"x//y\" }", true),
        ("{\n\"a\": \"}\" }", true),
        ("{\n\"a\": \"{}\", \"b\": \"{\" }", true),
        ("{ // {\n }", true),
        ("{\n/* {\n */ }", true),
        ("{\n\"a\": \"{\n\" }", false),
        ("{\n\"a\": {\n\"b\" 1 } }", false),
        ("{\n} } junk {\n", false),
        ("1 // {\n } junk", false),
    ] {
        for name in ["Odd", "Note"] {
            let component = format!("\"{name}\": {{\n\"text\": \"a\", \"inner\": {inner} }}");
            std::fs::write(&path, player(&component)).unwrap();
            let (mut at_once, mut in_steps) = (World::new(), World::new());
            let loaded = at_once.load_scene(&path).map(|_| saved(at_once));
            let read = Scene::read(&path).and_then(|scene| in_steps.instantiate(&scene));
            assert_eq!(loaded.is_ok(), is_sound, "{component}");
            assert_eq!(
                loaded.map_err(|error| error.to_string()),
                read.map(|_| saved(in_steps))
                    .map_err(|error| error.to_string()),
            );
        }
    }
}

#[test]
fn broken_syntax_inside_any_component_is_refused_as_a_read_refuses_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    for name in ["Health", "Odd", "Spin", "GpuBuffer"] {
        for broken in [r#"{ "max" 1 }"#, r#"{ "odd": [1 }"#, "{ , }"] {
            std::fs::write(&path, player(&format!(r#""{name}": {broken}"#))).unwrap();
            let error = World::new().load_scene(&path).unwrap_err();
            assert_eq!(
                error.to_string(),
                Scene::read(&path).unwrap_err().to_string()
            );
        }
    }
}
