//! Fields that the program does not know come back in the next save.

use std::collections::{HashMap, HashSet};

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Data, Default, PartialEq, Eq, Hash)]
struct Part {
    size: u8,
}

#[derive(Data, Default)]
enum Mount {
    #[default]
    Loose,
    Bolted(Part),
    Hinged {
        angle: u8,
    },
}

#[derive(Component, Default)]
struct Rig {
    speed: u8,
    main: Option<Part>,
    mount: Mount,
    spares: Vec<Part>,
    lent: HashMap<Entity, Part>,
    pool: HashSet<Part>,
}

#[test]
fn unknown_fields_keep_their_order_their_digits_and_their_escapes() {
    let unknown = r#""z":123456789012345678901234567890,"a":{"y":[1.50,1E2,[]],"x":"\u00e9"}"#;
    let mut loaded = load("Rig", &format!(r#"{{{unknown}, /* gone */ "speed": 1}}"#));
    assert_eq!(paths(&loaded.warnings), ["z", "a"]);
    loaded.get_mut::<Rig>().speed = 2;
    loaded.world.add(loaded.it, Tagalong).unwrap();
    let saved = loaded.saved();
    assert!(
        saved.starts_with(r#"{"speed":2,"#) && saved.ends_with(&format!("{unknown}}}")),
        "{saved}"
    );
}

#[derive(Component)]
struct Tagalong;

#[test]
fn a_misspelt_field_gets_a_suggestion() {
    let loaded = load("Rig", r#"{"sped": 1, "main": {"szie": 1}, "weather": 1}"#);
    let suggestions: Vec<_> = loaded.warnings.iter().map(Diagnostic::suggestion).collect();
    assert_eq!(suggestions, [Some("speed"), Some("size"), None]);
}

#[test]
fn unknown_fields_are_kept_at_any_depth() {
    let json = concat!(
        r#"{"speed":0,"main":{"size":1,"a":1},"mount":{"bolted":{"size":2,"b":2}},"#,
        r#""spares":[{"size":3},{"size":4,"c":3}],"lent":{"B":{"size":5,"d":4}},"pool":[]}"#,
    );
    let loaded = load("Rig", json);
    assert_eq!(
        paths(&loaded.warnings),
        ["main.a", "mount.bolted.b", "spares[1].c", "lent.B.d"]
    );
    assert_eq!(loaded.saved(), json);
}

#[test]
fn a_marker_keeps_unknown_fields_too() {
    assert_eq!(
        load("Tagalong", r#"{"since": 3}"#).saved(),
        r#"{"since":3}"#
    );
}

#[test]
fn unknown_fields_of_a_variant_do_not_move_to_another() {
    let mut loaded = load("Rig", r#"{"mount": {"HINGED": {"angle": 1, "oil": true}}}"#);
    assert!(
        loaded
            .saved()
            .contains(r#"{"hinged":{"angle":1,"oil":true}}"#)
    );
    loaded.get_mut::<Rig>().mount = Mount::Bolted(Part::default());
    assert!(!loaded.saved().contains("oil"));
    let without_data = load("Rig", r#"{"mount": {"loose": {"oil": true}}}"#);
    assert!(without_data.saved().contains(r#"{"loose":{"oil":true}}"#));
}

#[test]
fn a_list_keeps_unknown_fields_only_while_it_is_unchanged() {
    let mut loaded = load(
        "Rig",
        r#"{"spares": [{"size": 1, "worn": true}, {"size": 2}], "x": 0}"#,
    );
    loaded.get_mut::<Rig>().speed = 9;
    assert!(loaded.saved().contains("worn"));

    // Changed before any save has seen it.
    let mut loaded = loaded.restored();
    loaded.get_mut::<Rig>().spares.remove(0);
    let saved = loaded.saved();
    assert!(
        saved.contains(r#""spares":[{"size":2}]"#) && saved.contains(r#""x":0"#),
        "{saved}"
    );
}

#[test]
fn unknown_fields_follow_an_entity_key_through_a_prefix() {
    let scene = Scene::parse(scene("Rig", r#"{"lent": {"A": {"due": 5}}}"#)).unwrap();
    let mut world = World::new();
    SceneLoader::new()
        .prefix("wave/")
        .instantiate(&scene, &mut world)
        .unwrap();
    let save: Value = serde_json::from_str(&world.to_json().unwrap()).unwrap();
    assert_eq!(
        save["entities"]["wave/It"]["components"]["Rig"]["lent"]["wave/A"]["due"],
        5
    );
}

#[test]
fn replacing_or_removing_a_component_drops_its_unknown_fields() {
    let mut replaced = load("Rig", r#"{"extra": 1}"#);
    replaced.world.add(replaced.it, Rig::default()).unwrap();
    assert!(!replaced.saved().contains("extra"));

    let mut removed = load("Rig", r#"{"extra": 1}"#);
    let rig = removed.world.remove::<Rig>(removed.it).unwrap();
    removed.world.add(removed.it, rig).unwrap();
    assert!(!removed.saved().contains("extra"));
}

#[test]
fn an_unknown_component_is_kept_as_it_was_typed() {
    let json = r#"{"z":18446744073709551616000,"a":[{"_enabled":1e400}]}"#;
    assert_eq!(load("NoSuchThing", json).saved(), json);
}
