//! Every shape of type has a saved form.

use ecs_scene::prelude::*;

use crate::{assert_mentions, assert_saved_form, load, refusal, saved};

#[test]
fn a_struct_is_an_object_in_camel_case_and_declared_order() {
    #[derive(Component, PartialEq, Debug)]
    struct Lamp {
        pub r#type: String,
        cast_shadow: bool,
        color: [f32; 3],
    }
    let lamp = Lamp {
        r#type: "spot".into(),
        cast_shadow: true,
        color: [1.5, 0.5, 0.25],
    };
    assert_saved_form(
        lamp,
        r#"{"type":"spot","castShadow":true,"color":[1.5,0.5,0.25]}"#,
    );
}

#[test]
fn a_struct_without_fields_is_an_empty_object_however_it_is_written() {
    #[derive(Component, PartialEq, Debug)]
    struct Bare;
    #[derive(Component, PartialEq, Debug)]
    struct Braced {}
    #[derive(Component, PartialEq, Debug)]
    struct Bracketed();
    assert_saved_form(Bare, "{}");
    assert_saved_form(Braced {}, "{}");
    assert_saved_form(Bracketed(), "{}");
}

#[test]
fn a_newtype_is_its_value_and_a_longer_tuple_is_an_array() {
    #[derive(Component, PartialEq, Debug)]
    struct Score(u32);
    #[derive(Component, PartialEq, Debug)]
    struct Cell(i32, String);
    assert_saved_form(Score(7), "7");
    assert_saved_form(Cell(-1, "a".into()), r#"[-1,"a"]"#);
}

#[test]
fn skipped_fields_of_a_tuple_take_no_place() {
    #[derive(Component, PartialEq, Debug)]
    struct Gapped(u8, #[component(skip)] u8, u8);
    #[derive(Component, PartialEq, Debug)]
    struct Lone(#[component(skip)] u8, u8);
    assert_saved_form(Gapped(1, 0, 3), "[1,3]");
    assert_saved_form(Lone(0, 2), "2");
}

#[derive(Component, Default, PartialEq, Debug)]
enum Collider {
    #[default]
    UnitBox,
    Sphere(u8),
    Capsule(u8, u8),
    HeightField {
        cell_size: u8,
    },
    Empty {},
}

#[test]
fn each_kind_of_variant_is_tagged_with_its_name_in_camel_case() {
    assert_saved_form(Collider::UnitBox, r#""unitBox""#);
    assert_saved_form(Collider::Sphere(1), r#"{"sphere":1}"#);
    assert_saved_form(Collider::Capsule(1, 2), r#"{"capsule":[1,2]}"#);
    assert_saved_form(
        Collider::HeightField { cell_size: 4 },
        r#"{"heightField":{"cellSize":4}}"#,
    );
    assert_saved_form(Collider::Empty {}, r#"{"empty":{}}"#);
}

#[test]
fn an_empty_object_gives_the_default_variant() {
    assert_eq!(load::<Collider>("{}"), Collider::UnitBox);
}

#[test]
fn a_misspelt_variant_gets_a_suggestion() {
    assert_mentions(&refusal::<Collider>(r#""unitBx""#), &["unitBx", "unitBox"]);
}

#[test]
fn an_enum_without_variants_refuses_everything() {
    #[derive(Component)]
    enum Never {}
    assert_mentions(&refusal::<Never>(r#""any""#), &["any"]);
}

#[test]
fn a_type_with_a_destructor_loads_with_and_without_a_default() {
    #[derive(Component, Default)]
    struct Guard {
        name: String,
        count: u8,
    }
    impl Drop for Guard {
        fn drop(&mut self) {}
    }
    #[derive(Component)]
    struct Lock(String);
    impl Drop for Lock {
        fn drop(&mut self) {}
    }
    assert_eq!(
        saved(load::<Guard>(r#"{"name": "a"}"#)),
        r#"{"name":"a","count":0}"#
    );
    assert_eq!(saved(load::<Lock>(r#""b""#)), r#""b""#);
}

#[test]
fn a_type_made_by_a_macro_works_like_any_other() {
    macro_rules! declare {
        ($name:ident, $field:ident: $ty:ty = $default:expr, $alias:literal) => {
            #[derive(Component, PartialEq, Debug)]
            struct $name {
                #[component(default = $default, alias = $alias)]
                $field: $ty,
            }
        };
    }
    declare!(Declared, label: String = "none", "text");
    assert_eq!(load::<Declared>("{}").label, "none");
    assert_eq!(load::<Declared>(r#"{"text": "a"}"#).label, "a");
}
