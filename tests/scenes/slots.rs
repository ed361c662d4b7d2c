//! Save slots in a folder.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use ecs_scene::AutosaveSystem;
use ecs_scene::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

fn setup() -> (TempDir, SaveSlots, World) {
    let root = tempfile::tempdir().unwrap();
    let slots = SaveSlots::new(root.path().join("game/saves"));
    (
        root,
        slots,
        load(&player(r#""Note": { "text": "first" }"#)).0,
    )
}

fn set_note(world: &mut World, text: &str) {
    let player = world.find("Player").unwrap();
    world.get_mut::<NoteComponent>(player).unwrap().text = text.to_owned();
}

fn names(slots: &SaveSlots) -> Vec<String> {
    let list = slots.list().unwrap();
    list.slots().iter().map(|it| it.name().to_owned()).collect()
}

#[test]
fn a_slot_is_saved_listed_loaded_and_deleted_with_its_events() {
    let (_root, slots, mut world) = setup();
    let log = Log::of(&mut world, "saveload.*");
    assert!(names(&slots).is_empty());

    slots.save(&mut world, "One").unwrap();
    assert_eq!(
        log.take(),
        ["saveload.saving", "saveload.slot.created", "saveload.saved"]
    );
    slots.save(&mut world, "One").unwrap();
    assert_eq!(log.take(), ["saveload.saving", "saveload.saved"]);
    assert_eq!(names(&slots), ["One"]);

    set_note(&mut world, "later");
    slots.load(&mut world, "One").unwrap();
    assert_eq!(get::<NoteComponent>(&world, "Player").text, "first");
    assert_eq!(log.take(), ["saveload.loading", "saveload.loaded"]);

    assert!(slots.delete(&mut world, "One").unwrap());
    assert!(!slots.delete(&mut world, "One").unwrap());
    assert_eq!(log.take(), ["saveload.slot.deleted"]);
    assert!(names(&slots).is_empty());
}

#[test]
fn a_slot_has_a_name_a_timestamp_the_scene_and_metadata() {
    let (_root, slots, mut world) = setup();
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let (start, metadata) = (now(), json!({ "level": 3 }));
    slots
        .save_with_metadata(&mut world, "One", &metadata)
        .unwrap();
    let list = slots.list().unwrap();
    let slot = &list.slots()[0];
    assert!((start..=now()).contains(&slot.timestamp()));
    assert_eq!(slot.metadata(), &metadata);
    let file: Value = serde_json::from_slice(&fs::read(slots.path("One")).unwrap()).unwrap();
    let mut scene = saved(&world);
    scene["name"] = "One".into();
    let shape = json!({
        "name": "One", "timestamp": slot.timestamp(), "sceneData": scene, "sceneName": null,
        "metadata": metadata
    });
    assert_eq!(file, shape);
}

#[test]
fn a_slots_scene_has_the_slots_name_in_the_file_and_its_own_once_read() {
    let (_root, slots, _) = setup();
    for (keys, own) in [
        (r#""fog": 1, "name": "Cave", "sceneName": 2,"#, Some("Cave")),
        (r#""name": "One","#, Some("One")),
        (r#""fog": 1,"#, None),
    ] {
        let (mut world, _) = load(&format!(r#"{{ {keys} "entities": {{}} }}"#));
        slots.save(&mut world, "One").unwrap();
        let file: Value = serde_json::from_slice(&fs::read(slots.path("One")).unwrap()).unwrap();
        assert_eq!([&file["name"], &file["sceneData"]["name"]], ["One"; 2]);

        let mut restored = World::new();
        assert_eq!(
            slots.load(&mut restored, "One").unwrap().scene().name(),
            own
        );
        assert_eq!(restored.to_json().unwrap(), world.to_json().unwrap());
    }
}

#[test]
fn what_a_saving_listener_changes_is_in_the_save() {
    let (_root, slots, mut world) = setup();
    world.on(|event: &SaveLoadEvents, ctx| {
        if let SaveLoadEvents::Saving { slot, .. } = event {
            let player = ctx.find("Player").unwrap();
            ctx.tag(player, slot);
        }
    });
    slots.save(&mut world, "One").unwrap();
    let mut loaded = World::new();
    let player = slots.load(&mut loaded, "One").unwrap().entities()[0];
    assert!(loaded.has_tag(player, "One"));
}

#[test]
fn a_failure_emits_an_error_and_changes_nothing() {
    let (_root, slots, mut world) = setup();
    slots.save(&mut world, "One").unwrap();
    let (before, log) = (
        fs::read(slots.path("One")).unwrap(),
        Log::of(&mut world, "saveload.*"),
    );

    let error = slots.load(&mut world, "Two").unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::Io(io::ErrorKind::NotFound));
    assert_eq!(log.take(), ["saveload.loading", "saveload.error"]);
    assert_eq!(world.len(), 1);

    let deep = (0..101).fold(json!(0), |inner, _| json!([inner]));
    let error = slots
        .save_with_metadata(&mut world, "One", &deep)
        .unwrap_err();
    assert_eq!(only(&error).path(), "metadata");
    assert_eq!(log.take(), ["saveload.saving", "saveload.error"]);
    assert_eq!(fs::read(slots.path("One")).unwrap(), before);
}

#[test]
fn any_name_stays_in_the_folder_and_has_a_file_of_its_own() {
    let (root, slots, mut world) = setup();
    let (long, outside) = ("long".repeat(200), root.path().join("outside"));
    #[rustfmt::skip]
    let all = [
        "", ".", "..", "../up", "..\\up", outside.to_str().unwrap(), "C:\\x", "a/b", "a_b", "a%2fb",
        "a b", "a", "A", "+a", "a.", "a ", "a.json", "%", "~", "con", "CON", "%63on", "com1", "nul.x",
        "\0", "\n", "é", "e\u{301}", "🎮", &long, &format!("{long}1"), &format!("{long}2"),
        &"É".repeat(300),
    ];
    for name in all {
        set_note(&mut world, name);
        slots.save(&mut world, name).unwrap();
    }
    assert_eq!(files_in(root.path()), ["game"]);
    assert_eq!(files_in(&root.path().join("game")), ["saves"]);
    let files = files_in(&root.path().join("game/saves"));
    assert_eq!(files.len(), all.len());
    for file in files {
        let is_portable = |c: char| c.is_ascii_lowercase() || "0123456789-_%+~.".contains(c);
        assert!(file.len() < 128 && file.chars().all(is_portable), "{file}");
        assert!(!["con", "com1", "nul", ""].contains(&file.split('.').next().unwrap()));
    }
    assert_eq!(
        HashSet::from_iter(names(&slots)),
        HashSet::from(all.map(str::to_owned))
    );
    for name in all {
        slots.load(&mut world, name).unwrap();
        assert_eq!(get::<NoteComponent>(&world, "Player").text, name);
    }
}

#[test]
fn file_names_never_change() {
    let file = |name: &str| SaveSlots::new("").path(name).to_str().unwrap().to_owned();
    assert_eq!(file("slot-1"), "slot-1.json");
    assert_eq!(file("My é"), "+my%20%c3%a9.json");
    assert_eq!(
        file(&"a".repeat(121)),
        format!("{}~3564e4bd5437b83cbad9a7242d3da24c.json", "a".repeat(87))
    );
}

#[test]
fn a_long_name_never_takes_the_file_of_another() {
    let (_root, slots, mut world) = setup();
    let (first, second) = ("a".repeat(200), "b".repeat(200));
    slots.save(&mut world, &first).unwrap();
    // As if the two had one hash.
    fs::rename(slots.path(&first), slots.path(&second)).unwrap();
    assert_says(
        &slots.save(&mut world, &second).unwrap_err(),
        "belongs to the slot",
    );
    assert!(slots.load(&mut world, &second).is_err());
    assert!(slots.delete(&mut world, &second).is_err());
}

#[test]
fn a_damaged_slot_is_reported_and_hides_no_other() {
    let (_root, slots, mut world) = setup();
    for name in ["Bad", "Good"] {
        slots.save(&mut world, name).unwrap();
    }
    let whole = fs::read(slots.path("Bad")).unwrap();
    fs::write(slots.path("Bad"), &whole[..60]).unwrap();
    fs::write(slots.path("Good").with_file_name("Copy (1).json"), &whole).unwrap();
    fs::write(slots.path("Good").with_file_name("notes.txt"), "not a slot").unwrap();
    fs::create_dir(slots.path("folder")).unwrap();

    assert_eq!(names(&slots), ["Good"]);
    let list = slots.list().unwrap();
    let damaged: Vec<_> = list.damaged().iter().map(|(name, _)| name).collect();
    assert_eq!(damaged, ["Bad", "Copy (1).json", "folder"]);
    assert_says(&list.damaged()[0].1, "+bad.json:");
    assert!(slots.delete(&mut world, "Bad").unwrap());
}

#[test]
fn a_damaged_slot_with_a_long_name_is_deleted_by_the_name_in_the_list() {
    let (root, slots, mut world) = setup();
    let long = "a".repeat(200);
    slots.save(&mut world, &long).unwrap();
    let file = files_in(&root.path().join("game/saves")).remove(0);
    assert!(
        !slots.delete(&mut world, &file).unwrap(),
        "it is not damaged yet"
    );

    fs::write(slots.path(&long), "{").unwrap();
    let list = slots.list().unwrap();
    assert!(slots.delete(&mut world, &list.damaged()[0].0).unwrap());
    assert!(!slots.path(&long).exists());
}

#[test]
fn deleting_a_damaged_file_spares_a_slot_of_that_name_and_files_outside_the_list() {
    let (root, slots, mut world) = setup();
    slots.save(&mut world, "A copy.json").unwrap();
    for file in [
        "game/saves/A copy.json",
        "game/saves/notes.txt",
        "game/up.json",
    ] {
        fs::write(root.path().join(file), "{").unwrap();
    }
    for unlisted in ["notes.txt", "../up.json"] {
        assert!(!slots.delete(&mut world, unlisted).unwrap());
    }
    let list = slots.list().unwrap();
    assert!(slots.delete(&mut world, &list.damaged()[0].0).unwrap());
    assert!(slots.list().unwrap().damaged().is_empty());
    assert_eq!(names(&slots), ["A copy.json"]);
}

#[test]
fn slots_are_listed_newest_first_under_the_names_that_load_them() {
    let (root, _, _) = setup();
    let slots = SaveSlots::new(root.path());
    for (name, time) in [("a", 2), ("b", 3), ("c", 1)] {
        let slot = json!({ "name": "copied", "timestamp": time, "sceneData": { "entities": {} } });
        fs::write(slots.path(name), slot.to_string()).unwrap();
    }
    assert_eq!(names(&slots), ["b", "a", "c"]);
}

#[test]
fn slots_load_with_the_options_of_their_loader() {
    let (_root, slots, _) = setup();
    let (mut world, _) = load(&player(r#""Odd": {}"#));
    slots.save(&mut world, "One").unwrap();
    let strict = slots.loader(SceneLoader::new().strict(true));
    assert_says(
        &strict.load(&mut world, "One").unwrap_err(),
        "unknown component",
    );
}

#[test]
fn the_autosave_system_saves_at_its_interval_but_not_while_paused() {
    let (_root, slots, mut world) = setup();
    world.add_system(AutosaveSystem::new(slots.clone(), Duration::from_secs(1)));
    let log = Log::of(&mut world, "saveload.autosave");
    world.pause();
    world.update(5.0);
    world.resume();
    let saves = [0.5; 4].map(|dt| {
        world.update(dt);
        log.take().len()
    });
    assert_eq!(saves, [0, 1, 0, 1]);
    assert_eq!(names(&slots), [SaveSlots::AUTOSAVE]);
}
