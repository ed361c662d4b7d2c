//! `#[derive(Resource)]`, as tools see it.

use ecs_core::prelude::*;
use ecs_core::reflect::{Patch, Tree, ValueType};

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

fn find(name: &str) -> Option<ValueType> {
    ValueType::resources()
        .into_iter()
        .find(|it| it.name() == name)
}

fn assign(world: &mut World, of: ValueType, json: &str) -> Result<(), WorldError> {
    of.parse(world, json)?
        .assign(world, Entity::NONE, Cause::Added)
}

#[test]
fn saved_resources_are_listed_in_name_order_and_are_no_components() {
    assert!(find("Best").is_none());
    register_resource::<Best<u8>>();
    register_resource::<Socket>();
    let names = Vec::from_iter(ValueType::resources().into_iter().map(ValueType::name));
    assert_eq!(names, ["Best", "Purse", "Seed", "Sky"]);
    assert!(ComponentType::named("Sky").is_err());
    let schema = find("Purse").unwrap().schema();
    assert_eq!(schema.doc(), "What the player has earned.");
    assert_eq!(schema.default(), Some(r#"{"coins":3,"keeper":null}"#));
}

#[test]
fn a_resource_is_read_and_set_as_json() {
    let (mut world, purse) = (World::new(), find("Purse").unwrap());
    let keeper = Some(world.create_entity("Ann").unwrap().id());
    assert_eq!(purse.to_json(&world, Entity::NONE).unwrap(), None);
    assign(&mut world, purse, r#"{ "keeper": "Ann" }"#).unwrap();
    world.resource_mut::<PurseResource>().unwrap().glint = 9;
    let live = Tree::parse(&purse.to_json(&world, Entity::NONE).unwrap().unwrap()).unwrap();
    let patched = Patch::assigning(r#"{ "coins": 5 }"#, None)
        .unwrap()
        .apply(&live)
        .unwrap();
    assign(&mut world, purse, patched.as_str()).unwrap();
    for wrong in [r#"{ "coins": 256 }"#, r#"{ "_enabled": false }"#] {
        assert!(assign(&mut world, purse, wrong).is_err());
    }
    assert_eq!(
        world.resource(),
        Some(&PurseResource {
            coins: 5,
            keeper,
            glint: 9
        })
    );
    let mut targets = Vec::new();
    purse.for_each_entity(&mut world, Entity::NONE, |target| {
        targets.push(Some(target))
    });
    assert_eq!(targets, [keeper]);

    assign(&mut world, find("Seed").unwrap(), "7").unwrap();
    assert_eq!(world.resource::<Seed>().unwrap().0, 7);
}

#[test]
fn a_resource_is_removed_by_its_type_and_cloned_if_it_can_be() {
    let (mut world, purse) = (World::new(), find("Purse").unwrap());
    world.insert_resource(PurseResource::default());
    let before = world.snapshot().unwrap();
    assert!(purse.remove(&mut world, Entity::NONE).unwrap() && !purse.is_in(&world, Entity::NONE));
    world.rollback(&before).unwrap();
    assert_eq!(world.resource(), Some(&PurseResource::default()));
    world.insert_resource(Forecast::Rain(1));
    assert!(
        world
            .snapshot()
            .unwrap_err()
            .to_string()
            .contains("Forecast")
    );
}
