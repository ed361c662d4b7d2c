//! A refused file names the file, the place and the cause, and changes nothing.

use std::{fs, io};

use ecs_scene::prelude::*;

use crate::support::*;

/// Loads and restores a file whose first entity is sound and whose last, on line 3, is `bad`.
#[track_caller]
fn assert_refused(bad: &str, column: usize, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.json");
    let sound = r#""New": { "tags": ["new"], "components": { "Probe": {}, "Spin": {} } }"#;
    fs::write(
        &path,
        format!("{{ \"fog\": 1, \"entities\": {{\n{sound},\n{bad}\n}} }}"),
    )
    .unwrap();

    let (mut world, old) = load(&player(r#""Probe": {}"#));
    let before = world.to_json().unwrap();
    let log = Log::of(&mut world, "*");
    for error in [
        world.load_scene(&path).unwrap_err(),
        world.restore(&path).unwrap_err(),
    ] {
        assert_eq!(error.kind(), SceneErrorKind::Invalid);
        assert_says(&error, &format!("{}:3:{column}", path.display()));
        assert_says(&error, cause);
    }
    assert_eq!(log.take(), ["sceneloader.error"; 2]);
    assert_eq!(world.to_json().unwrap(), before);
    assert_eq!(world.entities(), old.entities());
    assert!(!world.has_system::<crate::events::SpinSystem>());
    assert!(world.matching(&Filter::new().tagged("new")).is_empty());
    assert!(world.create_entity("New").is_ok());
}

#[test]
fn broken_json_is_refused() {
    assert_refused(r#""Bad": { "tags" [] }"#, 17, "expected `:`");
}

#[test]
fn a_wrong_type_is_refused() {
    let bad = r#""Bad": { "components": { "Health": { "max": true } } }"#;
    assert_refused(bad, 45, "Bad.Health.max: expected");
}

#[test]
fn a_missing_required_field_is_refused() {
    assert_refused(r#""Bad": { "components": { "Door": {} } }"#, 34, "missing");
}

#[test]
fn a_reference_to_nobody_is_refused() {
    let bad = r#""Bad": { "components": { "Follow": { "target": "Nobody" } } }"#;
    assert_refused(bad, 48, "Bad.Follow.target");
}

#[test]
fn a_wrong_structure_is_refused() {
    assert_refused(r#""Bad": 5"#, 8, "expected an entity");
    assert_refused(
        r#""Bad": { "tags": "a" }"#,
        18,
        "Bad.tags: expected an array",
    );
    assert_refused(
        r#""Bad": { "tags": ["a", 1] }"#,
        24,
        "Bad.tags[1]: expected a string",
    );
    assert_refused(r#""Bad": { "active": 0 }"#, 20, "expected true or false");
}

#[derive(Component, Default)]
#[component(transient)]
struct GpuBufferComponent;

#[test]
fn a_transient_component_in_a_file_is_refused() {
    assert_refused(
        r#""Bad": { "components": { "GpuBuffer": {} } }"#,
        26,
        "transient",
    );
}

#[test]
fn a_name_clash_is_refused_and_the_entity_is_still_checked() {
    let (mut world, _) = load(&player(""));
    let error = world
        .instantiate(&parse(&player(r#""Door": {}"#)))
        .unwrap_err();
    assert_says(&error, r#"already has an entity named "Player""#);
    assert_eq!(place(&error.diagnostics()[0]), (1, 17));
    assert_says(&error.diagnostics()[1], "Player.Door");
    assert_eq!(world.len(), 1);
}

#[test]
fn a_missing_file_is_refused_by_name() {
    let (mut world, _) = load(&player(""));
    let log = Log::of(&mut world, "*");
    let error = world.restore("no/such/save.json").unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::Io(io::ErrorKind::NotFound));
    assert_eq!(only(&error).file(), "no/such/save.json");
    assert_eq!(only(&error).position(), None);
    assert_says(&error, "no/such/save.json");
    assert_eq!(log.take(), ["sceneloader.error"]);
    assert_eq!(world.len(), 1);
}

#[test]
fn a_folder_is_refused_as_a_file() {
    let folder = tempfile::tempdir().unwrap();
    assert_says(&Scene::read(folder.path()).unwrap_err(), "cannot read");
}

#[test]
fn a_save_cut_at_any_byte_is_refused() {
    let (world, _) = load(&player(
        r#""Note": { "text": "é\n" }, "Odd": [1.5e3, null]"#,
    ));
    let json = world.to_json().unwrap();
    for end in 0..json.trim_end().len() {
        let error = Scene::from_bytes("cut.json", &json.as_bytes()[..end]).unwrap_err();
        assert_says(&error, "cut.json:");
    }
}

#[test]
fn errors_and_scenes_cross_threads() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let error: Box<dyn std::error::Error + Send + Sync> = refusal("{}").into();
    let (scene, instance) = shareable((parse(&player("")), load(&player("")).1));
    let text = std::thread::spawn(move || format!("{error} {scene:?} {instance:?}"));
    assert_says(&text.join().unwrap(), "<text>:1:1");
}
