//! Types with parameters.

use std::collections::HashMap;
use std::marker::PhantomData;

use ecs_scene::prelude::*;

use crate::fields::{Rgb, hex};
use crate::{assert_mentions, assert_saved_form, load, refusal, world_with};

#[test]
fn a_generic_component_is_in_no_scene_or_save_until_it_is_registered() {
    #[derive(Component)]
    struct GaugeComponent<T> {
        level: T,
    }
    let mut world = World::new();
    world.spawn(GaugeComponent { level: 1u8 });
    assert!(ComponentType::named("Gauge").is_err());
    assert_mentions(&world.to_json().unwrap_err().to_string(), &["register::<"]);

    register::<GaugeComponent<u8>>();
    assert_mentions(&world.to_json().unwrap(), &[r#""level": 1"#]);
    let (world, it) = world_with(r#""Gauge": {"level": 2}"#);
    assert_eq!(world.get::<GaugeComponent<u8>>(it).unwrap().level, 2);
}

#[test]
fn each_instance_is_a_component_of_its_own() {
    #[derive(Component)]
    #[component(transient)]
    struct Holder<T = u8, const N: usize = 1>([T; N]);
    let mut world = World::new();
    let entity = world.spawn((Holder([1u8]), Holder([2u8, 3]), Holder(["a"])));
    assert_eq!(world.get::<Holder>(entity).unwrap().0, [1]);
    assert_eq!(world.get::<Holder<u8, 2>>(entity).unwrap().0, [2, 3]);
    assert_eq!(world.get::<Holder<&str>>(entity).unwrap().0, ["a"]);
}

#[test]
fn the_default_of_a_generic_type_is_used_when_it_says_so() {
    #[derive(Component, Default, PartialEq, Debug)]
    #[component(default)]
    struct Said<T> {
        value: T,
    }
    #[derive(Component, Default)]
    struct Unsaid<T> {
        value: T,
    }
    assert_eq!(load::<Said<u8>>("{}"), Said { value: 0 });
    assert_mentions(&refusal::<Unsaid<u8>>("{}"), &["value"]);
}

#[test]
fn default_values_implement_default_for_a_generic_type() {
    #[derive(Component, PartialEq, Debug)]
    struct Pool<T> {
        #[component(default = 8)]
        size: u8,
        spare: T,
    }
    assert_eq!(
        Pool::default(),
        Pool {
            size: 8,
            spare: false
        }
    );
    assert_eq!(load::<Pool<bool>>("{}"), Pool::default());
}

#[test]
fn a_parameter_that_is_not_saved_needs_no_serde() {
    #[derive(PartialEq, Debug)]
    struct Texture;
    #[derive(Data, PartialEq, Debug)]
    struct Handle<T>(u8, #[data(skip)] PhantomData<T>);
    #[derive(Component, PartialEq, Debug)]
    struct Asset<T> {
        handle: Handle<T>,
        #[component(with = hex)]
        tint: Rgb,
    }
    let asset = Asset::<Texture> {
        handle: Handle(4, PhantomData),
        tint: Rgb(1),
    };
    assert_saved_form(asset, r#"{"handle":4,"tint":"000001"}"#);
}

#[test]
fn recursive_types_maps_and_associated_types_get_the_bounds_they_need() {
    #[derive(Data, PartialEq, Debug)]
    struct Tree<T> {
        value: T,
        children: Vec<Self>,
    }
    #[derive(Component)]
    struct Forest<K, I: Iterator>
    where
        Self: Sized,
    {
        trees: HashMap<K, Tree<I::Item>>,
    }
    let json = r#"{"trees": {"7": {"value": 1, "children": [{"value": 2, "children": []}]}}}"#;
    let forest = load::<Forest<u8, std::ops::Range<i32>>>(json);
    assert_eq!(
        forest.trees[&7].children,
        [Tree {
            value: 2,
            children: vec![]
        }]
    );
}

#[test]
fn a_generic_type_can_use_its_own_serde_impls() {
    #[derive(Component, serde::Serialize, serde::Deserialize, PartialEq, Debug)]
    #[component(serde)]
    #[serde(transparent)]
    struct Clear<T> {
        inner: T,
    }
    assert_saved_form(Clear { inner: 5u8 }, "5");
}
