//! The limits on size and nesting.

use std::fs::{self, File};

use ecs_scene::prelude::*;

use crate::support::*;

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn a_file_past_two_gibibytes_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.json");
    // The file is sparse, so it takes no space.
    File::create(&path).unwrap().set_len((2 << 30) + 1).unwrap();
    let error = Scene::read(&path).unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::TooLarge);
    assert_says(&error, "limit of 2147483648 bytes");

    File::create(&path).unwrap().set_len(4 << 30).unwrap();
    let error = SceneLoader::new().max_file_size(u64::MAX).read(&path);
    assert_says(&error.unwrap_err(), "limit of 4294967295 bytes");
}

#[test]
fn the_size_limit_can_be_set_to_the_byte() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("level.json"), player(""));
    fs::write(&path, &text).unwrap();
    let at_most = |bytes: usize| SceneLoader::new().max_file_size(bytes as u64);
    let mut world = World::new();
    let error = at_most(text.len() - 1).load(&path, &mut world).unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::TooLarge);
    assert_eq!(
        at_most(text.len())
            .load(&path, &mut world)
            .unwrap()
            .entities()
            .len(),
        1
    );
}

#[cfg(unix)]
#[test]
fn a_file_without_end_is_refused_at_the_limit() {
    let error = SceneLoader::new().max_file_size(1000).read("/dev/zero");
    assert_says(&error.unwrap_err(), "limit of 1000 bytes");
}

#[test]
fn a_value_may_nest_a_hundred_levels_in_a_scene_and_in_a_slot() {
    let places: [fn(&str) -> String; 3] = [
        |value| player(&format!(r#""Odd": {value}"#)),
        |value| entities(&format!(r#""A": {{ "odd": {value} }}"#)),
        |value| format!(r#"{{ "odd": {value}, "entities": {{}} }}"#),
    ];
    let folder = tempfile::tempdir().unwrap();
    let slots = SaveSlots::new(folder.path());
    for with in places {
        let (mut world, _) = load(&with(&nested(100)));
        let before = world.to_json().unwrap();
        slots.save(&mut world, "deep").unwrap();
        slots.load(&mut world, "deep").unwrap();
        assert_eq!(world.to_json().unwrap(), before);
        for depth in [101, 1_000_000] {
            assert_says(&refusal(&with(&nested(depth))), "limit of 100 levels");
        }
    }
}

#[test]
fn endless_nesting_around_the_scene_is_refused() {
    for opening in ["[", r#"{"sceneData":"#, r#"{"entities":"#] {
        assert_says(&refusal(&opening.repeat(1_000_000)), "limit of 100 levels");
    }
}

#[test]
fn a_million_entities_load_by_default() {
    let members =
        (0..1_000_000).map(|nth| format!(r#""e{nth}":{{"components":{{"Probe":{{}}}}}},"#));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("million.json");
    fs::write(&path, entities(&members.collect::<String>())).unwrap();
    let mut world = World::new();
    world.load_scene(&path).unwrap();
    assert_eq!(world.query::<&ProbeComponent>().count(), 1_000_000);
}
