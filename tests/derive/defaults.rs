//! Where a missing field gets its value.

use std::borrow::Cow;

use ecs_scene::prelude::*;

use crate::{assert_mentions, load, refusal};

#[test]
fn a_hand_written_default_fills_missing_and_skipped_fields() {
    #[derive(PartialEq, Debug)]
    struct NoDefault(u8);
    #[derive(Component, PartialEq, Debug)]
    struct Engine {
        power: u8,
        gears: Option<u8>,
        #[component(skip)]
        heat: NoDefault,
    }
    impl Default for Engine {
        fn default() -> Self {
            Self {
                power: 90,
                gears: Some(5),
                heat: NoDefault(20),
            }
        }
    }
    let expected = Engine {
        power: 1,
        ..Engine::default()
    };
    assert_eq!(load::<Engine>(r#"{"power": 1}"#), expected);
    assert_eq!(load::<Engine>(r#"{"gears": null}"#).gears, None);
}

#[derive(Component, PartialEq, Debug)]
struct Mesh {
    #[component(default = "box")]
    primitive: String,
    #[component(default = "stone")]
    material: Cow<'static, str>,
    #[component(default = Self::SIDES * 2)]
    edges: u8,
    #[component(default = vec![1, 2])]
    layers: Vec<u8>,
    #[component(skip, default = -1.5)]
    age: f32,
    hidden: bool,
}

impl Mesh {
    const SIDES: u8 = 6;
}

#[test]
fn one_default_value_makes_the_derive_implement_default() {
    let expected = Mesh {
        primitive: "box".into(),
        material: "stone".into(),
        edges: 12,
        layers: vec![1, 2],
        age: -1.5,
        hidden: false,
    };
    assert_eq!(Mesh::default(), expected);
    assert_eq!(load::<Mesh>("{}"), expected);
    assert_eq!(
        load::<Mesh>(r#"{"edges": 3}"#),
        Mesh {
            edges: 3,
            ..expected
        }
    );
}

#[test]
fn a_tuple_struct_takes_default_values_too() {
    #[derive(Component, PartialEq, Debug)]
    struct Lives(#[component(default = 3)] u8);
    assert_eq!(Lives::default(), Lives(3));
    assert_eq!(load::<Lives>("{}"), Lives(3));
}

#[derive(Component, PartialEq, Debug)]
struct Portal {
    level: String,
    cost: u8,
    key: Option<u8>,
    #[component(default)]
    uses: u8,
}

#[test]
fn without_a_default_all_missing_fields_are_reported() {
    assert_mentions(&refusal::<Portal>("{}"), &["level", "cost"]);
}

#[test]
fn an_option_and_a_field_with_a_bare_default_are_never_required() {
    let expected = Portal {
        level: "a".into(),
        cost: 1,
        key: None,
        uses: 0,
    };
    assert_eq!(load::<Portal>(r#"{"level": "a", "cost": 1}"#), expected);
}

#[test]
fn a_default_on_a_field_wins_over_that_of_the_type() {
    #[derive(Component)]
    struct Shield {
        #[component(default)]
        charge: u8,
        size: u8,
    }
    impl Default for Shield {
        fn default() -> Self {
            Self { charge: 9, size: 9 }
        }
    }
    let shield = load::<Shield>("{}");
    assert_eq!((shield.charge, shield.size), (0, 9));
}

#[test]
fn the_fields_of_a_variant_have_defaults_of_their_own() {
    #[derive(Component, PartialEq, Debug)]
    enum Brush {
        Round {
            #[component(default = 4)]
            size: u8,
            color: u8,
        },
    }
    assert_eq!(
        load::<Brush>(r#"{"round": {"color": 1}}"#),
        Brush::Round { size: 4, color: 1 }
    );
    assert_mentions(&refusal::<Brush>(r#"{"round": {}}"#), &["color"]);
}
