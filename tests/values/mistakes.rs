//! One load reports all that is wrong with a value.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Data)]
struct Stop {
    name: String,
    wait: u8,
}

#[derive(Data)]
struct Span(u8, u8);

#[derive(Component, Default)]
struct Route {
    looped: bool,
    stops: Vec<Stop>,
    fares: BTreeMap<u8, f32>,
    origin: [f32; 3],
    label: (u8, String, Entity),
    span: Option<Span>,
}

#[test]
fn every_mistake_is_reported_with_its_path() {
    let json = r#"{
        "looped": "true",
        "stops": [{"name": 1, "wait": -1}, {"name": "ok", "wait": 0}, 7, {}],
        "fares": {"one": 1, "2": [], "300": "x"},
        "origin": ["x", 0, {}],
        "label": [true, 2, "Nobody"],
        "span": [0.5, null]
    }"#;
    let errors = errors("Route", json);
    let expected = "looped stops[0].name stops[0].wait stops[2] stops[3].name stops[3].wait \
        fares.one fares.2 fares.300 fares.300 origin[0] origin[2] label[0] label[1] label[2] \
        span[0] span[1]";
    assert_eq!(paths(&errors).join(" "), expected);
}

#[test]
fn an_error_points_at_the_value_itself() {
    let position = error("Route", "{\"origin\": [0,\n  /* é */ true, 0]}")
        .position()
        .unwrap();
    assert_eq!((position.line, position.column), (3, 11));
}

#[test]
fn an_array_of_the_wrong_length_is_told_the_right_one() {
    assert_refused("Route", r#"{"origin": [1, 2]}"#, "length 3, found 2 items");
    assert_refused(
        "Route",
        r#"{"origin": [1, 2, 3, 4, [5]]}"#,
        "expected 3 items, found 5",
    );
    assert_refused("Route", r#"{"span": [1]}"#, "expected 2 items, found 1");
    assert_refused(
        "Route",
        r#"{"span": [1, 2, 3]}"#,
        "expected 2 items, found 3",
    );
}

#[test]
fn each_of_very_many_bad_items_is_reported() {
    let json = format!(r#"{{"stops": [{}]}}"#, "0,".repeat(50_000));
    assert_eq!(errors("Route", &json).len(), 50_000);
}

#[test]
fn text_from_the_file_is_quoted_short_and_without_control_characters() {
    let hostile = format!(r"\u001b[2J{}", "x".repeat(10_000));
    for json in [
        format!(r#"{{"looped": "{hostile}"}}"#),
        format!(r#"{{"fares": {{"{hostile}": 1}}}}"#),
        format!(r#"{{"label": [1, "", "{hostile}"]}}"#),
    ] {
        let error = error("Route", &json);
        let text = format!("{} {}", error.path(), error.message());
        assert!(text.len() < 250 && !text.contains('\u{1b}'), "{text}");
    }
}

#[test]
fn a_value_cut_off_or_damaged_anywhere_is_an_error_and_no_panic() {
    let json =
        r#"{"stops":[{"name":"é\n","wait":1e0,"x":[{}]}],"fares":{"1":-2.5},"label":[1,"",""]}"#;
    let world = World::new();
    assert!(world.component_from_json::<Route>(json).is_ok());
    for (end, _) in json.char_indices() {
        assert!(
            world.component_from_json::<Route>(&json[..end]).is_err(),
            "{}",
            &json[..end]
        );
        let damaged = format!("{}\u{1}{}", &json[..end], &json[end..]);
        assert!(
            world.component_from_json::<Route>(&damaged).is_err(),
            "{damaged}"
        );
    }
}

#[derive(Component)]
struct Aim {
    range: f32,
    at: Option<Entity>,
}

#[test]
fn the_message_for_a_bare_nan_or_infinity_shows_the_quoted_form() {
    for (bare, quoted) in [
        ("NaN", "NaN"),
        ("-nan", "NaN"),
        ("Infinity", "Infinity"),
        ("+Infinity", "Infinity"),
        ("inf", "Infinity"),
        ("-Infinity", "-Infinity"),
    ] {
        assert_refused(
            "Aim",
            &format!(r#"{{"range": {bare}}}"#),
            &format!("write \"{quoted}\""),
        );
    }
}

#[test]
fn the_message_for_a_handle_in_a_scene_says_what_to_write() {
    let error = error("Aim", r##"{"range": 1, "at": "#0v0"}"##);
    let message = error.message();
    assert!(
        message.contains("is a handle") && message.contains("entity's name"),
        "{error}"
    );
}
