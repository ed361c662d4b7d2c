//! `"_enabled"` on components of every shape.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Component, Default)]
struct Lamp {
    enabled: bool,
    value: u8,
}

#[derive(Component)]
struct Flag;

#[derive(Component)]
struct Score(#[component(default = 5)] u8);

#[derive(Component)]
struct Pair(u8, u8);

#[derive(Component, Default)]
enum Door {
    #[default]
    Shut,
    Ajar(u8),
}

#[derive(Component)]
struct Counters(BTreeMap<String, u8>);

#[derive(Component, Serialize, Deserialize)]
#[component(serde)]
#[serde(deny_unknown_fields)]
struct Sealed {
    inner: u8,
}

#[track_caller]
fn assert_disabled_form<C: Component>(name: &str, enabled: &str, disabled: &str) {
    let mut loaded = load(name, enabled);
    assert_eq!(loaded.saved(), enabled);
    loaded.world.set_enabled::<C>(loaded.it, false);
    assert_eq!(loaded.saved(), disabled);

    let mut restored = loaded.restored();
    assert!(!restored.world.is_enabled::<C>(restored.it) && restored.warnings.is_empty());
    restored.world.set_enabled::<C>(restored.it, true);
    assert_eq!(restored.saved(), enabled);
}

#[test]
fn an_object_is_disabled_by_a_key_among_its_own() {
    let disabled = r#"{"_enabled":false,"enabled":true,"value":1}"#;
    assert_disabled_form::<Lamp>("Lamp", r#"{"enabled":true,"value":1}"#, disabled);
    assert_disabled_form::<Flag>("Flag", "{}", r#"{"_enabled":false}"#);
    assert_disabled_form::<Counters>("Counters", r#"{"A":1}"#, r#"{"_enabled":false,"A":1}"#);
    assert_disabled_form::<Sealed>(
        "Sealed",
        r#"{"inner":1}"#,
        r#"{"_enabled":false,"inner":1}"#,
    );
}

#[test]
fn any_other_shape_is_wrapped_while_it_is_disabled() {
    let wrapped = |value: &str| format!(r#"{{"_enabled":false,"_value":{value}}}"#);
    assert_disabled_form::<Score>("Score", "7", &wrapped("7"));
    assert_disabled_form::<Pair>("Pair", "[1,2]", &wrapped("[1,2]"));
    assert_disabled_form::<Door>("Door", r#""shut""#, &wrapped(r#""shut""#));
    assert_disabled_form::<Door>("Door", r#"{"ajar":1}"#, &wrapped(r#"{"ajar":1}"#));
}

#[test]
fn a_map_with_a_reserved_key_is_always_wrapped() {
    let value = r#""_value":{"_enabled":0,"_value":1}}"#;
    let disabled = format!(r#"{{"_enabled":false,{value}"#);
    assert_disabled_form::<Counters>("Counters", &format!("{{{value}"), &disabled);
}

#[test]
fn enabled_true_is_no_unknown_field_and_is_not_saved() {
    for (name, json, saved) in [
        ("Flag", r#"{"_enabled": true}"#, "{}"),
        ("Score", r#"{"_enabled": true}"#, "5"),
        ("Door", r#"{"ajar": 2, "_enabled": true}"#, r#"{"ajar":2}"#),
    ] {
        let loaded = load(name, json);
        assert_eq!((loaded.saved().as_str(), loaded.warnings.len()), (saved, 0));
    }
}

#[test]
fn a_disabled_component_with_no_value_takes_its_default() {
    let loaded = load("Score", r#"{"_enabled": false}"#);
    assert_eq!(loaded.saved(), r#"{"_enabled":false,"_value":5}"#);
}

#[test]
fn enabled_must_be_a_boolean_on_every_shape() {
    for name in ["Flag", "Score", "Door", "Counters"] {
        assert_eq!(
            paths(&errors(name, r#"{"_enabled": "no"}"#)),
            ["_enabled"],
            "{name}"
        );
    }
    assert_eq!(
        paths(&errors("Door", r#"{"_enabled": 0, "ajar": 1}"#)),
        ["_enabled"]
    );
}

#[test]
fn unknown_keys_beside_a_wrapped_value_are_kept() {
    assert_eq!(
        load("Score", r#"{"note": 1, "_value": 2}"#).saved(),
        r#"{"_value":2,"note":1}"#
    );
}
