//! How keys find their fields, and what absent and `null` fields mean.

use std::collections::HashMap;

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Data, Default, Debug, PartialEq, Eq, Hash)]
enum Motion {
    #[default]
    FreeFall,
    #[data(alias = "still")]
    Fixed,
    Orbit {
        #[data(default = 3)]
        turn_rate: u8,
    },
    Pushed(u8),
}

#[derive(Component)]
struct Body {
    #[component(default = 10, alias = "hp")]
    max_health: i32,
    motion: Motion,
    #[component(default = Some(4))]
    limit: Option<u8>,
    costs: HashMap<Motion, u8>,
    levels: HashMap<u8, u8>,
}

#[test]
fn a_field_loads_under_its_alias_and_in_any_case_without_a_warning() {
    for key in [
        "maxHealth",
        "max_health",
        "MaxHealth",
        "MAX-HEALTH",
        "hp",
        "HP",
        r"\u0068p",
    ] {
        let loaded = load("Body", &format!(r#"{{"{key}": 7}}"#));
        assert_eq!(
            (loaded.get::<Body>().max_health, loaded.warnings.len()),
            (7, 0),
            "{key}"
        );
    }
}

#[derive(Component, Default)]
struct Lookalikes {
    set_up: u8,
    setup: u8,
}

#[test]
fn a_key_that_fits_two_fields_must_be_exact() {
    let loaded = load("Lookalikes", r#"{"setup": 1, "setUp": 2, "SETUP": 3}"#);
    assert_eq!(loaded.saved(), r#"{"setUp":2,"setup":1,"SETUP":3}"#);
    assert_eq!(
        loaded.warnings[0].help(),
        Some("it could be `setUp` or `setup`")
    );
}

#[test]
fn a_variant_loads_in_any_case_and_with_or_without_empty_data() {
    for (typed, motion) in [
        (r#""FREE_FALL""#, Motion::FreeFall),
        (r#""Still""#, Motion::Fixed),
        (r#"{"fixed": null}"#, Motion::Fixed),
        (r#"{"fixed": {}}"#, Motion::Fixed),
        (r#""orbit""#, Motion::Orbit { turn_rate: 3 }),
        (
            r#"{"Orbit": {"turn_rate": 1}}"#,
            Motion::Orbit { turn_rate: 1 },
        ),
        (r#"{"pushed": 2}"#, Motion::Pushed(2)),
    ] {
        let loaded = load("Body", &format!(r#"{{"motion": {typed}}}"#));
        assert_eq!(
            (&loaded.get::<Body>().motion, loaded.warnings.len()),
            (&motion, 0)
        );
    }
}

#[test]
fn a_malformed_variant_is_explained() {
    assert_refused("Body", r#"{"motion": "pushed"}"#, "`pushed` needs data");
    assert_refused("Body", r#"{"motion": {}}"#, "found an empty object");
    assert_refused(
        "Body",
        r#"{"motion": 1}"#,
        "`freeFall`, `fixed`, `orbit` or `pushed`",
    );
    assert_refused(
        "Body",
        r#"{"motion": {"pushed": 1, "orbit": {}}}"#,
        "one variant",
    );
    assert_eq!(
        error("Body", r#"{"motion": "obrit"}"#).suggestion(),
        Some("orbit")
    );
    assert_eq!(
        paths(&errors("Body", r#"{"motion": {"orbit": 1}}"#)),
        ["motion.orbit"]
    );
}

#[test]
fn null_means_the_default_with_a_warning_unless_the_field_can_be_empty() {
    let json =
        r#"{"hp": null, "limit": null, "motion": {"orbit": {"turnRate": null}}, "costs": null}"#;
    let loaded = load("Body", json);
    let body = loaded.get::<Body>();
    assert_eq!((body.max_health, body.limit), (10, None));
    assert_eq!(body.motion, Motion::Orbit { turn_rate: 3 });
    assert_eq!(
        paths(&loaded.warnings),
        ["maxHealth", "motion.orbit.turnRate", "costs"]
    );
}

#[derive(Component)]
struct Marker;

#[test]
fn null_for_a_whole_component_means_its_default() {
    let loaded = load("Body", "null");
    assert_eq!(
        (loaded.get::<Body>().limit, loaded.warnings.len()),
        (Some(4), 1)
    );
    assert_eq!(load("Marker", "null").saved(), "{}");
}

#[derive(Component)]
struct Strict {
    first: u8,
    second: String,
    third: Option<u8>,
}

#[test]
fn without_a_default_each_field_but_an_option_is_required() {
    assert_eq!(paths(&errors("Strict", "{}")), ["first", "second"]);
    assert_refused("Strict", r#"{"first": null, "second": ""}"#, "found `null`");
    assert_refused("Strict", "null", "expected an object");
    assert_eq!(
        load("Strict", r#"{"first": 1, "second": ""}"#)
            .get::<Strict>()
            .third,
        None
    );
}

#[test]
fn two_spellings_of_one_key_are_duplicates_with_both_positions() {
    for (before, first, second, after) in [
        ("{", r#""hp": 1"#, r#""hp": 1"#, "}"),
        ("{", r#""hp": 1"#, r#""max_health": 2"#, "}"),
        ("{", r#""stray": 1"#, r#""stray": 2"#, "}"),
        (r#"{"stray": [{"#, r#""a": 1"#, r#""\u0061": 2"#, "}]}"),
        (r#"{"costs": {"#, r#""fixed": 1"#, r#""STILL": 2"#, "}}"),
        (r#"{"levels": {"#, r#""10": 1"#, r#""1e1": 2"#, "}}"),
        ("{", r#""_enabled": true"#, r#""_enabled": true"#, "}"),
    ] {
        let error = error("Body", &format!("{before}\n{first},\n{second}{after}"));
        assert!(error.message().contains("duplicate"), "{error}");
        let lines = (
            error.related().unwrap().line,
            error.position().unwrap().line,
        );
        assert_eq!(lines, (3, 4), "{error}");
    }
}

#[test]
fn a_name_that_needs_an_escape_or_starts_like_our_keys_finds_only_its_own_field() {
    #[derive(Component, Default, Debug, PartialEq)]
    struct OddNames {
        #[component(rename = "a\\n")]
        backslash: u8,
        #[component(rename = "a\n")]
        line_break: u8,
        #[component(rename = "_b\"")]
        quote: u8,
    }

    let loaded = load(
        "OddNames",
        r#"{"a\n": 2, "_enabled": false, "a\\n": 1, "_b\"": 3}"#,
    );
    let expected = OddNames {
        backslash: 1,
        line_break: 2,
        quote: 3,
    };
    assert_eq!(loaded.get::<OddNames>(), &expected);
    assert_eq!(
        loaded.saved(),
        r#"{"_enabled":false,"a\\n":1,"a\n":2,"_b\"":3}"#
    );
}

#[test]
fn a_key_after_all_the_fields_in_order_is_still_checked() {
    #[derive(Component)]
    struct InOrder {
        x: u8,
        y: u8,
    }

    assert_refused("InOrder", r#"{"x": 1, "y": 2, "x": 3}"#, "duplicate");
    assert_refused("InOrder", r#"{"x": 1}"#, "missing field `y`");
    let loaded = load("InOrder", r#"{"x": 1, "y": 2, "z": 3}"#);
    assert_eq!(loaded.warnings.len(), 1);
    assert_eq!(loaded.saved(), r#"{"x":1,"y":2,"z":3}"#);
}
