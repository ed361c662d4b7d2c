//! `#[derive(Data)]`.

use std::collections::BTreeMap;

use ecs_scene::prelude::*;

use crate::{assert_mentions, assert_saved_form, compact, load, refusal, scene};

#[derive(Data, PartialEq, Debug)]
struct Item {
    item_name: String,
    #[data(default = 1, alias = "n")]
    count: u8,
    #[component(skip)]
    selected: bool,
}

#[derive(Data, PartialEq, Debug)]
#[data(rename_all = "snake_case")]
enum Slot {
    NotUsed,
    One(Item),
    Pair(u8, u8),
    Bag { inner: Vec<Self> },
}

#[derive(Component, PartialEq, Debug)]
struct Inventory {
    slots: BTreeMap<String, Slot>,
}

const BAG: &str =
    r#"{"bag":{"inner":["not_used",{"one":{"itemName":"gem","count":2}},{"pair":[1,2]}]}}"#;

fn gems(count: u8) -> Item {
    Item {
        item_name: "gem".into(),
        count,
        selected: false,
    }
}

fn bag() -> Slot {
    Slot::Bag {
        inner: vec![Slot::NotUsed, Slot::One(gems(2)), Slot::Pair(1, 2)],
    }
}

#[test]
fn nested_data_follows_the_conventions_at_any_depth() {
    let slots = BTreeMap::from([("a".into(), bag())]);
    assert_saved_form(
        Inventory { slots },
        &format!(r#"{{"slots":{{"a":{BAG}}}}}"#),
    );
}

#[test]
fn defaults_and_aliases_work_in_nested_data() {
    let json = r#"{"slots": {"a": {"one": {"itemName": "gem"}}, "b": {"one": {"item_name": "gem", "n": 5}}}}"#;
    let slots = load::<Inventory>(json).slots;
    assert_eq!(
        [&slots["a"], &slots["b"]],
        [&Slot::One(gems(1)), &Slot::One(gems(5))]
    );
}

#[test]
fn a_default_value_does_not_make_the_other_fields_of_data_optional() {
    assert_mentions(
        &refusal::<Inventory>(r#"{"slots": {"a": {"one": {}}}}"#),
        &["itemName"],
    );
}

#[test]
fn data_leaves_default_to_the_user() {
    #[derive(Data, Default)]
    struct Range {
        #[data(default = 9)]
        high: u8,
        low: u8,
    }
    let range: Range = serde_json::from_str("{}").unwrap();
    assert_eq!((range.low, range.high, Range::default().high), (0, 9, 0));
}

#[test]
fn an_unknown_field_of_nested_data_is_kept() {
    let inventory = r#""Inventory": {"slots": {"a": {"one": {"itemName": "gem", "glow": 7}}}}"#;
    let mut world = World::new();
    assert_eq!(
        world
            .instantiate(&scene(inventory))
            .unwrap()
            .warnings()
            .len(),
        1
    );
    assert_mentions(&compact(&world.to_json().unwrap()), &[r#""glow":7"#]);
}

#[test]
fn data_works_with_other_serde_formats() {
    assert_eq!(serde_json::to_string(&bag()).unwrap(), BAG);
    assert_eq!(serde_json::from_str::<Slot>(BAG).unwrap(), bag());
    // Formats without field names hand a struct over as a sequence.
    assert_eq!(
        serde_json::from_str::<Item>(r#"["gem", 3]"#).unwrap(),
        gems(3)
    );
}

#[test]
fn one_type_can_be_a_component_data_and_an_event() {
    #[derive(Component, Data, Event, PartialEq, Debug)]
    #[component(name = "Offset")]
    struct Shift {
        #[component(default = 4)]
        x: u8,
        y: u8,
    }
    #[derive(Component, PartialEq, Debug)]
    struct Joint(Vec<Shift>);
    assert_saved_form(Joint(vec![Shift::default()]), r#"[{"x":4,"y":0}]"#);
    assert_eq!(load::<Joint>("[{}]").0, [load::<Shift>("{}")]);
    assert_eq!(Shift::NAME, "shift");
}
