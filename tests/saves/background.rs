use std::io::ErrorKind;

use crate::support::*;

fn health_in(path: &std::path::Path) -> i32 {
    let mut world = World::new();
    world.restore(path).unwrap();
    get::<HealthComponent>(&world, "Hero").current
}

#[test]
fn it_saves_the_world_as_it_was_at_the_call() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), large(1));
    let (path, bytes) = (folder.path().join("slot.sav"), world.to_bytes().unwrap());
    let pending = world.save_in_background(&path).unwrap();
    world.clear();
    while !pending.is_done() {
        std::thread::yield_now();
    }
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
    pending.wait().unwrap();
}

#[test]
fn an_older_save_never_lands_last_by_any_way_to_the_file() {
    let (folder, slow) = (tempfile::tempdir().unwrap(), large(1));
    let quick = load(r#""Hero": { "components": { "Health": { "current": 2 } } }"#);
    std::fs::create_dir(folder.path().join("up")).unwrap();
    let (path, other) = (
        folder.path().join("slot.sav"),
        folder.path().join("up/../slot.sav"),
    );

    let pending = slow.save_in_background(&path).unwrap();
    assert_eq!(health_in(&other), 1);
    drop(pending);
    let saves: [fn(&World, &std::path::Path); 3] = [
        |world, path| world.save(path).unwrap(),
        |world, path| world.save_binary(path).unwrap(),
        |world, path| drop(world.save_in_background(path).unwrap()),
    ];
    for save in saves {
        let pending = slow.save_in_background(&path).unwrap();
        save(&quick, &other);
        pending.wait().unwrap();
        assert_eq!(health_in(&path), 2);
    }
}

#[test]
fn its_error_reaches_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let error = large(1)
        .save_in_background(folder.path().join("missing/slot.sav"))
        .unwrap()
        .wait()
        .unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::Io(ErrorKind::NotFound));
    assert_says(&error, "slot.sav");
}
