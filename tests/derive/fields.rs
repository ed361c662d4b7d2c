//! The attributes of fields and variants.

use ecs_scene::prelude::*;

use crate::{assert_mentions, assert_saved_form, load, refusal, saved, scene, world_with};

#[derive(Component, Default, PartialEq, Debug)]
struct Stamina {
    #[component(alias = "sp", alias = "energy")]
    current: u8,
    #[component(rename = "cap")]
    max: u8,
    #[component(skip)]
    flash: u8,
}

#[test]
fn each_alias_loads_without_a_warning_and_is_saved_under_the_new_name() {
    for alias in ["sp", "energy"] {
        let (world, it) = world_with(&format!(r#""Stamina": {{"{alias}": 5}}"#));
        assert_eq!(world.get::<Stamina>(it).unwrap().current, 5);
        let save = world.to_json().unwrap();
        assert!(
            save.contains(r#""current": 5"#) && !save.contains(alias),
            "{save}"
        );
    }
}

#[test]
fn a_field_beside_its_alias_is_a_duplicate() {
    assert_mentions(
        &refusal::<Stamina>(r#"{"current": 1, "sp": 2}"#),
        &["duplicate", "sp"],
    );
}

#[test]
fn a_renamed_field_has_that_name_both_ways() {
    assert_saved_form(
        Stamina {
            current: 1,
            max: 2,
            flash: 0,
        },
        r#"{"current":1,"cap":2}"#,
    );
}

#[test]
fn a_skipped_field_is_neither_saved_nor_loaded() {
    assert_eq!(
        saved(Stamina {
            current: 0,
            max: 0,
            flash: 9
        }),
        r#"{"current":0,"cap":0}"#
    );
    let mut world = World::new();
    let instance = world
        .instantiate(&scene(r#""Stamina": {"flash": 9}"#))
        .unwrap();
    assert_eq!(instance.warnings().len(), 1);
    assert_eq!(
        world.get::<Stamina>(instance.entities()[0]).unwrap().flash,
        0
    );
}

#[derive(Component, PartialEq, Debug)]
#[component(rename_all = "kebab-case")]
enum Stance {
    #[component(skip)]
    MidAir,
    #[component(alias = "ducking")]
    LowCrouch,
    #[component(rename = "up", rename_all = "SCREAMING_SNAKE_CASE")]
    Standing { on_toes: bool },
}

#[test]
fn variants_are_renamed_and_aliased() {
    assert_saved_form(Stance::LowCrouch, r#""low-crouch""#);
    assert_saved_form(
        Stance::Standing { on_toes: true },
        r#"{"up":{"ON_TOES":true}}"#,
    );
    assert_eq!(load::<Stance>(r#""ducking""#), Stance::LowCrouch);
}

#[test]
fn a_skipped_variant_fails_a_load_and_a_save() {
    assert_mentions(&refusal::<Stance>(r#""mid-air""#), &["mid-air"]);
    let mut world = World::new();
    world.spawn(Stance::MidAir);
    assert_mentions(
        &world.to_json().unwrap_err().to_string(),
        &["Stance::MidAir", "skipped"],
    );
}

/// A type that has no serde impls, written as a hexadecimal string.
#[derive(Default, PartialEq, Debug)]
pub struct Rgb(pub u32);

pub mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Rgb;

    pub fn serialize<S: Serializer>(color: &Rgb, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!("{:06x}", color.0))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rgb, D::Error> {
        let text = String::deserialize(deserializer)?;
        u32::from_str_radix(&text, 16)
            .map(Rgb)
            .map_err(D::Error::custom)
    }
}

#[test]
fn with_hands_a_field_to_a_module_and_its_errors_name_the_field() {
    #[derive(Component, PartialEq, Debug)]
    enum Paint {
        Flat(#[component(with = hex)] Rgb),
        Fade {
            #[component(with = "hex")]
            from: Rgb,
        },
    }
    assert_saved_form(Paint::Flat(Rgb(255)), r#"{"flat":"0000ff"}"#);
    assert_saved_form(
        Paint::Fade { from: Rgb(16) },
        r#"{"fade":{"from":"000010"}}"#,
    );
    assert_mentions(
        &refusal::<Paint>(r#"{"fade": {"from": "x"}}"#),
        &["from", "invalid digit"],
    );
}

#[test]
fn a_transient_component_holds_anything_and_is_in_no_file() {
    #[derive(Component)]
    #[component(transient)]
    struct Callback {
        #[component(default = || 7)]
        run: fn() -> u8,
    }
    let mut world = World::new();
    let entity = world.spawn(Callback::default());
    assert_eq!((world.get::<Callback>(entity).unwrap().run)(), 7);
    assert!(!world.to_json().unwrap().contains("Callback"));
    let error = world.instantiate(&scene(r#""Callback": {}"#)).unwrap_err();
    assert_mentions(&error.to_string(), &["Callback", "transient"]);
}
