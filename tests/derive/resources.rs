//! `#[derive(Resource)]`, as tools see it.

use ecs_core::__private::ResourceType;
use ecs_core::prelude::*;
use ecs_core::{Resource, register_resource};

/// What the player has earned.
#[derive(Resource, Clone, Debug, PartialEq)]
#[resource(alias = "Tally")]
struct PurseResource {
    #[component(default = 3)]
    coins: u8,
    keeper: Option<Entity>,
    #[resource(skip)]
    glint: u8,
}

#[derive(Resource, Data, Component)]
#[resource(name = "Sky")]
enum Forecast {
    Rain(u8),
}

#[derive(Resource, Default, serde::Serialize, serde::Deserialize)]
#[resource(serde)]
#[serde(transparent)]
struct Seed(u64);

#[derive(Resource)]
#[resource(transient)]
struct Socket(#[allow(dead_code)] std::time::Instant);

#[derive(Resource, Clone)]
#[resource(clone)]
struct Best<T>(T);

fn find(name: &str) -> Option<ResourceType> {
    ResourceType::all().into_iter().find(|it| it.name() == name)
}

#[test]
fn saved_resources_are_listed_in_name_order_and_are_no_components() {
    assert!(find("Best").is_none());
    register_resource::<Best<u8>>();
    register_resource::<Socket>();
    let names = Vec::from_iter(ResourceType::all().into_iter().map(ResourceType::name));
    assert_eq!(names, ["Best", "Purse", "Seed", "Sky"]);
    assert!(find("Best").unwrap().clone_fn().is_some());
    assert!(ComponentType::named("Sky").is_err());
    let schema = find("Purse").unwrap().schema();
    assert_eq!(schema.doc(), "What the player has earned.");
    assert_eq!(schema.default(), Some(r#"{"coins":3,"keeper":null}"#));
}

#[test]
fn a_resource_is_read_and_set_as_json() {
    let (mut world, purse) = (World::new(), find("Purse").unwrap());
    let keeper = Some(world.create_entity("Ann").unwrap().id());
    assert_eq!(purse.get_json(&world).unwrap(), None);
    purse
        .set_json(&mut world, r#"{ "keeper": "Ann" }"#)
        .unwrap();
    world.resource_mut::<PurseResource>().unwrap().glint = 9;
    purse.set_json(&mut world, r#"{ "coins": 5 }"#).unwrap();
    for wrong in [r#"{ "coins": 256 }"#, r#"{ "_enabled": false }"#] {
        assert!(purse.set_json(&mut world, wrong).is_err());
    }
    assert_eq!(
        world.resource(),
        Some(&PurseResource {
            coins: 5,
            keeper,
            glint: 9
        })
    );
    assert!(
        purse
            .get_json(&world)
            .unwrap()
            .unwrap()
            .contains(r#""keeper": "Ann""#)
    );

    let seed = find("Seed").unwrap();
    seed.set_json(&mut world, "7").unwrap();
    assert_eq!(world.resource::<Seed>().unwrap().0, 7);
}

#[test]
fn a_boxed_value_is_cloned_taken_and_inserted() {
    let (mut world, purse) = (World::new(), find("Purse").unwrap());
    world.insert_resource(PurseResource::default());
    let copy = purse.clone_fn().unwrap()(purse.get(&world).unwrap());
    assert!(purse.take(&mut world).is_some() && !purse.is_in(&world));
    purse.insert(&mut world, copy);
    assert_eq!(world.resource(), Some(&PurseResource::default()));
    assert!(find("Sky").unwrap().clone_fn().is_none());
}
