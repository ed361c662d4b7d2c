//! Damaged binary files.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::container::{pack, sealed, unpack};
use crate::support::*;

fn game() -> World {
    let mut world = load(
        r#"
        "Hero": { "tags": ["player"], "components": { "Health": { "current": 5 }, "Aim": { "at": "Orc" }, "Note": { "text": "hi" } },
                  "children": { "Hat": { "active": false }, "Sword": { "components": { "Friend": { "of": "Hero", "_enabled": false } } } } },
        "Orc": { "components": { "Modded": { "foe": "rock" } } }, "rock": { "unnamed": true }, "Cave": {}, "Gone": {}"#,
    );
    world.remove_entity(id(&world, "Gone"));
    world.stream_out([id(&world, "Cave")]).unwrap();
    world
}

#[track_caller]
fn refusal(bytes: &[u8]) -> SceneError {
    let mut result = None;
    let memory =
        allocation_counter::measure(|| result = Scene::from_bytes("slot.sav", bytes).err());
    let error = result.unwrap();
    assert!(memory.bytes_max < 100_000, "{error}");
    assert_says(&error, "slot.sav");
    error
}

#[test]
fn a_file_that_is_cut_short_or_has_a_flipped_bit_is_refused_with_the_cause() {
    let bytes = game().to_bytes().unwrap();
    for at in 1..bytes.len() {
        assert_says(&refusal(&bytes[..at]), "cut short");
    }
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let cause = match bit / 8 {
            ..8 => "signature",
            8..12 => "version",
            12..20 => "states",
            _ => "checksum",
        };
        assert_says(&refusal(&flipped), cause);
    }
    assert_says(
        &refusal(&[&bytes[..4], &bytes[5..]].concat()),
        "took it for text",
    );
}

#[test]
fn a_newer_version_is_told_apart() {
    let mut bytes = game().to_bytes().unwrap();
    bytes[8] = 2;
    assert_eq!(refusal(&bytes).kind(), SceneErrorKind::Newer);
}

#[test]
fn a_declared_size_takes_no_memory_unless_the_file_can_hold_it() {
    for (size, kind) in [
        (u32::MAX, SceneErrorKind::TooLarge),
        (1 << 30, SceneErrorKind::Invalid),
    ] {
        let mut bytes = game().to_bytes().unwrap();
        bytes[36..40].copy_from_slice(&size.to_le_bytes());
        assert_eq!(refusal(&sealed(bytes)).kind(), kind);
    }
}

#[test]
fn the_size_limit_counts_what_a_file_expands_to() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let path = folder.path().join("slot.sav");
    world.spawn_batch((0..10_000).map(|_| HealthComponent::default()));
    world.save_binary(&path).unwrap();
    assert!(path.metadata().unwrap().len() < 10_000);
    let error = SceneLoader::new()
        .max_file_size(10_000)
        .read(&path)
        .unwrap_err();
    assert_eq!(error.kind(), SceneErrorKind::TooLarge);
    let loader = SceneLoader::new().max_file_size(400_000);
    assert_eq!(
        loader.load(&path, &mut World::new()).unwrap_err().kind(),
        SceneErrorKind::TooLarge
    );
    assert_eq!(
        loader.restore(&path, &mut world).unwrap().entities().len(),
        10_000
    );
}

#[test]
fn a_reader_and_a_writer_by_the_manual_agree_with_the_library() {
    let world = large(1);
    let bytes = pack(&unpack(&world.to_bytes().unwrap()));
    assert_eq!(
        Scene::from_bytes("slot.sav", bytes)
            .unwrap()
            .to_json()
            .unwrap(),
        world.to_json().unwrap()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_under_a_good_checksum_loads_or_changes_nothing(damage in vec((any::<[Index; 2]>(), prop_oneof![0..8_u8, any::<u8>()]), 1..3)) {
        let mut world = game();
        let (mut blocks, before) = (unpack(&world.to_bytes().unwrap()), world.to_bytes().unwrap());
        for ([block, at], byte) in damage {
            let (_, block) = block.get_mut(&mut blocks);
            if !block.is_empty() { *at.get_mut(block) = byte; }
        }
        match Scene::from_bytes("slot.sav", pack(&blocks)).and_then(|save| world.restore_scene(&save)) {
            Ok(_) => copies(&world).iter().for_each(|copy| assert_eq!(copy.len(), world.len())),
            Err(_) => prop_assert_eq!(world.to_bytes().unwrap(), before),
        }
    }
}
