//! What the derive generates for `#[component(columns)]`.

use ecs_scene::prelude::*;

use crate::fields::{Rgb, hex};
use crate::{assert_saved_form, load};

#[derive(Component, PartialEq, Debug)]
#[component(columns)]
pub struct Spark {
    #[component(default = 9, alias = "ttl")]
    pub time_left: u8,
    #[component(with = hex)]
    color: Rgb,
    trail: Vec<(u8, u8)>,
    #[component(skip)]
    frame: u8,
}

#[test]
fn the_attributes_of_fields_work_in_columns() {
    let spark = Spark {
        time_left: 1,
        color: Rgb(2),
        trail: vec![(3, 4)],
        frame: 0,
    };
    let json = crate::saved(load::<Spark>(r#"{"ttl": 1}"#));
    assert_eq!(json, r#"{"timeLeft":1,"color":"000000","trail":[]}"#);
    assert_saved_form(spark, r#"{"timeLeft":1,"color":"000002","trail":[[3,4]]}"#);
}

#[test]
fn a_skipped_field_has_a_column_too() {
    let mut world = World::new();
    let entity = world.spawn(Spark::default());
    world.fields_mut::<Spark>().frame[entity] = 5;
    assert_eq!(
        world.remove::<Spark>(entity),
        Some(Spark {
            frame: 5,
            ..Spark::default()
        })
    );
}

#[test]
fn a_generic_type_can_have_columns() {
    #[derive(Component, PartialEq, Debug)]
    #[component(columns)]
    struct Samples<T: Copy = f32, const N: usize = 2>
    where
        T: PartialEq,
    {
        latest: T,
        history: [T; N],
    }
    let mut world = World::new();
    let entity = world.spawn(Samples {
        latest: 1u8,
        history: [2, 3],
    });
    assert_eq!(world.fields::<Samples<u8>>().history[entity], [2, 3]);
    assert_saved_form(
        Samples {
            latest: 1u8,
            history: [2],
        },
        r#"{"latest":1,"history":[2]}"#,
    );
}
