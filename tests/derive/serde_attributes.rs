//! Components beside serde's own derives and attributes.

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use crate::fields::{Rgb, hex};
use crate::{assert_saved_form, load, saved};

fn three() -> u8 {
    3
}

#[derive(Component, Serialize, Deserialize, PartialEq, Debug)]
#[serde(rename = "Banner", rename_all = "snake_case")]
struct Flag {
    pole_height: u8,
    #[serde(rename = "tint", with = "hex")]
    color: Rgb,
    #[serde(alias = "bands", default = "three")]
    stripes: u8,
    #[serde(default)]
    stars: u8,
    #[serde(skip)]
    wave: u8,
}

#[test]
fn the_honoured_keys_mean_what_they_mean_to_serde() {
    for json in [
        r#"{"pole_height":1,"tint":"ff"}"#,
        r#"{"pole_height":1,"tint":"1","bands":5}"#,
    ] {
        let flag: Flag = serde_json::from_str(json).unwrap();
        assert_eq!(load::<Flag>(json), flag);
        let theirs = serde_json::to_string(&flag).unwrap();
        assert_eq!(saved(flag), theirs);
    }
    assert_eq!(ComponentType::of::<Flag>().name(), "Banner");
}

#[test]
fn every_rule_of_rename_all_agrees_with_serde() {
    macro_rules! check {
        ($($rule:literal)*) => {$({
            #[derive(Component, Serialize)]
            #[serde(rename_all = $rule)]
            enum Cased {
                #[serde(rename_all = $rule)]
                HTTPError2Go { retry_count_2: u8, _x: u8 },
            }
            let value = Cased::HTTPError2Go { retry_count_2: 1, _x: 2 };
            let theirs = serde_json::to_string(&value).unwrap();
            assert_eq!(saved(value), theirs, $rule);
        })*};
    }
    check!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case");
    check!("SCREAMING_SNAKE_CASE" "kebab-case" "SCREAMING-KEBAB-CASE");
}

#[test]
fn a_default_function_on_the_type_fills_missing_fields() {
    #[derive(Component, PartialEq, Debug)]
    #[serde(default = "Tent::small")]
    struct Tent {
        beds: u8,
        doors: u8,
    }
    impl Tent {
        fn small() -> Self {
            Self { beds: 2, doors: 1 }
        }
    }
    assert_eq!(load::<Tent>(r#"{"doors": 3}"#), Tent { beds: 2, doors: 3 });
}

#[test]
fn our_attribute_wins_and_leaves_serdes_form_alone() {
    #[derive(Component, Serialize, PartialEq, Debug)]
    struct Badge {
        #[component(rename = "ours")]
        #[serde(rename = "theirs")]
        rank: u8,
    }
    assert_eq!(
        serde_json::to_string(&Badge { rank: 1 }).unwrap(),
        r#"{"theirs":1}"#
    );
    assert_saved_form(Badge { rank: 1 }, r#"{"ours":1}"#);
}

#[test]
fn component_serde_uses_the_types_own_impls_with_any_attribute() {
    #[derive(Component, Serialize, Deserialize, PartialEq, Debug)]
    #[component(serde)]
    #[serde(tag = "kind")]
    enum Trigger {
        Timer { after_ms: u8 },
    }
    assert_saved_form(
        Trigger::Timer { after_ms: 5 },
        r#"{"kind":"Timer","after_ms":5}"#,
    );
}

#[test]
fn default_values_serve_a_type_with_its_own_impls() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(serde)]
    #[serde(default)]
    struct Spring {
        #[component(default = 8)]
        stiffness: u8,
    }
    assert_eq!(load::<Spring>("{}").stiffness, 8);
}
