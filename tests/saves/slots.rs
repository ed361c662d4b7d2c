use std::fs;
use std::time::Duration;

use ecs_scene::AutosaveSystem;

use crate::support::*;

fn health_in(slots: &SaveSlots, name: &str) -> i32 {
    let mut world = World::new();
    slots.load(&mut world, name).unwrap();
    get::<HealthComponent>(&world, "Hero").current
}

fn names(slots: &SaveSlots) -> Vec<String> {
    let list = slots.list().unwrap();
    assert!(list.damaged().is_empty());
    list.slots().iter().map(|it| it.name().to_owned()).collect()
}

#[test]
fn binary_slots_read_json_ones_and_replace_them() {
    let folder = tempfile::tempdir().unwrap();
    let (json, binary) = (
        SaveSlots::new(&folder),
        SaveSlots::new(&folder).binary(true),
    );
    for name in ["Boss", &"long ".repeat(40)] {
        json.save(&mut large(1), name).unwrap();
        let old = fs::read(json.path(name)).unwrap();
        assert_eq!(
            (names(&binary), health_in(&binary, name)),
            (vec![name.to_owned()], 1)
        );
        let mut world = large(2);
        let events = log(&mut world, "saveload.*");
        binary
            .save_with_metadata(&mut world, name, &json!({ "level": 3 }))
            .unwrap();
        assert_eq!(events(), ["saveload.saving", "saveload.saved"]);
        assert!(!json.path(name).exists() && names(&json).is_empty());
        assert_eq!(binary.list().unwrap().slots()[0].metadata()["level"], 3);

        // As after a crash between the two steps, and then after an earlier release has saved.
        fs::write(json.path(name), old).unwrap();
        assert_eq!((names(&binary).len(), health_in(&binary, name)), (1, 2));
        json.save(&mut large(3), name).unwrap();
        assert_eq!((names(&binary).len(), health_in(&binary, name)), (1, 3));
        assert!(binary.delete(&mut world, name).unwrap());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}

#[test]
fn a_damaged_binary_slot_is_listed_and_deleted() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), large(1));
    let slots = SaveSlots::new(&folder).binary(true);
    slots.save(&mut world, "a").unwrap();
    fs::write(slots.path("a"), &fs::read(slots.path("a")).unwrap()[..99]).unwrap();
    assert_says(&slots.list().unwrap().damaged()[0].1, "cut short");
    assert!(slots.load(&mut world, "a").is_err() && slots.delete(&mut world, "a").unwrap());
}

#[test]
fn listing_loading_and_deleting_wait_for_an_autosave() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), large(1));
    let slots = SaveSlots::new(folder.path().join("new")).binary(true);
    let events = log(&mut world, "saveload.*");
    slots.autosave(&mut world).unwrap();
    assert_eq!(
        (events(), names(&slots)),
        (
            vec!["saveload.saving".to_owned()],
            vec!["autosave".to_owned()]
        )
    );
    slots.poll(&mut world).unwrap().unwrap();
    assert_eq!(
        events(),
        [
            "saveload.slot.created",
            "saveload.saved",
            "saveload.autosave"
        ]
    );
    assert!(slots.poll(&mut world).is_none());

    slots.autosave(&mut large(2)).unwrap();
    assert_eq!(health_in(&slots, "autosave"), 2);
    slots.autosave(&mut world).unwrap();
    assert!(slots.delete(&mut world, "autosave").unwrap());
    slots.wait(&mut world).unwrap();
    assert!(names(&slots).is_empty());
}

#[test]
fn a_failed_autosave_reaches_the_program() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let slots = SaveSlots::new(&folder).binary(true);
    fs::create_dir(slots.path("autosave")).unwrap();
    slots.autosave(&mut world).unwrap();
    assert_says(&slots.autosave(&mut world).unwrap_err(), "autosave.sav");
    assert!(slots.wait(&mut world).is_err());

    let events = log(&mut world, "saveload.error");
    world.add_system(AutosaveSystem::new(slots.clone(), Duration::from_secs(1)));
    world.update(1.0);
    slots.list().unwrap();
    world.update(0.0);
    assert_eq!(events().len(), 1);
}
