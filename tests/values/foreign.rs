//! Types with serde impls of their own inside components, and `Data` in other formats.

use std::num::NonZeroU8;
use std::time::Duration;

use ecs_scene::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::support::*;

#[derive(Serialize, Deserialize, Default)]
struct Tint {
    red: u8,
    #[serde(default)]
    green_part: u8,
    #[serde(skip_deserializing)]
    cached: u8,
}

#[derive(Serialize, Deserialize)]
enum Brush {
    Off,
    Solid(Tint),
    Dashed { gap: u8 },
    Blend(u8, u8),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Falloff {
    Range { far: f32, note: Option<String> },
}

#[derive(Component, Default)]
struct Paint {
    tint: Option<Tint>,
    brushes: Vec<Brush>,
    dry: Option<Duration>,
    coats: Option<NonZeroU8>,
    falloff: Option<Falloff>,
    remark: Value,
}

#[test]
fn a_foreign_struct_takes_loose_keys_and_keeps_unknown_ones() {
    let loaded = load(
        "Paint",
        r#"{"tint": {"RED": 1.0, "gloss": [1], "greenPart": 2, "cached": 9}}"#,
    );
    assert_eq!(paths(&loaded.warnings), ["tint.gloss", "tint.cached"]);
    assert!(
        loaded
            .saved()
            .contains(r#"{"red":1,"green_part":2,"cached":0,"gloss":[1]}"#)
    );
}

#[test]
fn every_kind_of_foreign_variant_comes_back_with_its_unknown_fields() {
    let brushes = r#"["Off",{"Dashed":{"gap":1,"x":2}},{"Blend":[1,2]}]"#;
    let loaded = load(
        "Paint",
        &format!(r#"{{"brushes": {}}}"#, brushes.to_lowercase()),
    );
    assert!(loaded.saved().contains(brushes));
}

#[test]
fn null_in_a_foreign_struct_means_the_default_where_there_is_one() {
    let loaded = load("Paint", r#"{"tint": {"green_part": null, "red": 1}}"#);
    assert_eq!(paths(&loaded.warnings), ["tint.green_part"]);
    assert_refused("Paint", r#"{"tint": {"red": null}}"#, "found `null`");
}

#[test]
fn every_mistake_in_foreign_types_is_reported() {
    let json = r#"{
        "tint": {"red": -1, "green_part": "x", "Red": 1},
        "brushes": ["Of", {"Solid": {}}, {"Blend": ["a", "b"]}, "Dashed"],
        "dry": {"secs": 1.5, "nanos": true},
        "coats": 0
    }"#;
    let errors = errors("Paint", json);
    let expected = "tint.red tint.green_part tint.Red brushes[0] brushes[1].Solid.red \
        brushes[2].Blend[0] brushes[2].Blend[1] brushes[3] dry.secs dry.nanos coats";
    assert_eq!(paths(&errors).join(" "), expected);
    assert_eq!(errors[3].suggestion(), Some("Off"));
}

#[test]
fn a_non_finite_float_survives_in_a_tagged_enum() {
    let falloff = Some(Falloff::Range {
        far: f32::INFINITY,
        note: None,
    });
    let loaded = holding(|_, _| Paint {
        falloff,
        remark: json!("NaN"),
        ..Paint::default()
    });
    assert!(loaded.saved().contains(r#""far":"Infinity""#));
    assert_eq!(loaded.restored().get::<Paint>().remark, "NaN");
    let text = load(
        "Paint",
        r#"{"falloff": {"kind": "Range", "far": 1, "note": "NaN"}}"#,
    );
    assert!(text.saved().contains(r#""note":"NaN""#));
}

#[derive(Serialize, Default)]
struct Forgiving(Vec<u8>);

impl<'de> Deserialize<'de> for Forgiving {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::deserialize(input).unwrap_or_default()))
    }
}

#[derive(Component)]
struct Tolerant(Vec<Forgiving>);

#[test]
fn a_type_that_forgives_a_mistake_may_do_so() {
    let loaded = load("Tolerant", r#"[{"a": [1]}, [1, "x", 2], "y", [3]]"#);
    assert_eq!(
        (loaded.saved().as_str(), loaded.warnings.len()),
        ("[[],[],[],[3]]", 0)
    );
}

#[derive(Component)]
struct Script {
    state: Value,
}

#[test]
fn a_json_value_comes_back_whatever_features_serde_json_has() {
    let state = json!({"z": [0.1, -0.0, u64::MAX, i64::MIN, 1e300], "a": {"n": null, "t": "NaN"}});
    let loaded = holding(|_, _| Script {
        state: state.clone(),
    });
    assert_eq!(loaded.restored().get::<Script>().state, state);
    let saved = loaded.saved();
    let places = [r#""a":{"n":null,"t":"NaN"}"#, r#""z":[0.1,-0.0,1844"#]
        .map(|part| saved.find(part).unwrap());
    // With `preserve_order`, an object is an ordered map.
    let starts_with_a = state.as_object().unwrap().keys().next().unwrap() == "a";
    assert_eq!(places[0] < places[1], starts_with_a);
}

#[derive(Data, Debug, PartialEq)]
enum Loot {
    Nothing,
    Gold(u32),
    Pile(u8, u8),
    Chest {
        #[data(default = 1, alias = "locks")]
        lock_count: u8,
        inside: Vec<Loot>,
    },
}

#[test]
fn data_reads_from_serde_json_with_its_aliases_and_defaults() {
    let read = |json: &str| serde_json::from_str::<Loot>(json).map_err(|error| error.to_string());
    let json = r#"{"chest":{"lockCount":2,"inside":["nothing",{"gold":3},{"pile":[1,2]}]}}"#;
    assert_eq!(serde_json::to_string(&read(json).unwrap()).unwrap(), json);

    let chest = |lock_count| {
        Ok(Loot::Chest {
            lock_count,
            inside: vec![],
        })
    };
    assert_eq!(read(r#"{"Chest": {"inside": [], "other": [1]}}"#), chest(1));
    assert_eq!(read(r#"{"chest": {"inside": [], "locks": 4}}"#), chest(4));
    assert_eq!(read(r#"{"chest": [5, []]}"#), chest(5));
    assert!(
        read(r#"{"chest": {}}"#)
            .unwrap_err()
            .contains("missing field `inside`")
    );
    assert!(
        read(r#"{"chest": {"locks": 1, "lockCount": 1}}"#)
            .unwrap_err()
            .contains("duplicate")
    );
    assert!(
        read(r#"{"gold": "x"}"#)
            .unwrap_err()
            .contains("expected u32")
    );
}
