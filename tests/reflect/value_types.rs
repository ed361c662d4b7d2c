use ecs_scene::prelude::*;
use ecs_scene::reflect::{self, Lookup, ValueType};

/// A component and a resource at once, so that one test serves for both.
#[derive(Component, Resource, Clone, Debug, Default, PartialEq)]
struct Ledger {
    owner: Entity,
    coins: u8,
    #[component(skip)]
    audits: u8,
}

fn both() -> [ValueType; 2] {
    [Lookup::component("ledger"), Lookup::resource("ledger")].map(|it| it.found().unwrap())
}

fn ledger(world: &mut World, of: ValueType, entity: Entity) -> &mut Ledger {
    match of.component() {
        Some(_) => world.get_mut::<Ledger>(entity).unwrap(),
        None => world.resource_mut().unwrap(),
    }
}

#[test]
fn components_and_resources_are_edited_alike() {
    for of in both() {
        let mut world = World::new();
        let [bank, heir] = ["Bank", "Heir"].map(|name| world.create_entity(name).unwrap().id());
        assert_eq!(of.to_json(&world, bank).unwrap(), None);

        let value = of
            .parse(&world, r#"{ "owner": "Bank", "vault": 1.50 }"#)
            .unwrap();
        value.insert(&mut world, bank, Cause::Added).unwrap();
        ledger(&mut world, of, bank).audits = 3;
        let json = of.to_json(&world, bank).unwrap().unwrap();
        let value = of.parse(&world, &json.replace(r#""coins":0"#, r#""coins":7"#));
        value
            .unwrap()
            .assign(&mut world, bank, Cause::Added)
            .unwrap();
        of.map_entities(&mut world, bank, |_| heir).unwrap();

        let expected = Ledger {
            owner: heir,
            coins: 7,
            audits: 3,
        };
        assert_eq!(*ledger(&mut world, of, bank), expected);
        assert!(world.to_json().unwrap().contains(r#""vault": 1.50"#));
        assert!(of.remove(&mut world, bank).unwrap() && !of.is_in(&world, bank));
        assert!(!of.remove(&mut world, bank).unwrap());
    }
}

#[test]
fn wrong_json_and_wrong_names_are_explained() {
    for of in both() {
        let error = of.parse(&World::new(), r#"{ "coins": 300 }"#).unwrap_err();
        assert!(error.to_string().contains("Ledger.coins"), "{error}");
    }
    assert!(matches!(Lookup::resource("Ledgr"), Lookup::Unknown(Some(name)) if name == "Ledger"));
    let [component, resource] = both();
    assert!(ValueType::components().contains(&component) && component != resource);
    assert_eq!(ValueType::resources(), [resource]);
}

#[test]
fn a_filter_takes_names() {
    let mut world = World::new();
    let (with, without) = (world.spawn(Ledger::default()), world.spawn(()));
    assert_eq!(world.matching(&Filter::named(["ledger"]).unwrap()), [with]);
    assert_eq!(
        world.matching(&Filter::new().without_named("ledger").unwrap()),
        [without]
    );
}

#[test]
fn a_walk_over_the_slots_finds_each_entity_with_its_age() {
    let mut world = World::new();
    let [first, _] = [(); 2].map(|()| world.spawn(()));
    world.remove_entity(first);
    world.spawn(());
    let slots = 0..reflect::slot_count(&world);
    let mut found = Vec::from_iter(slots.filter_map(|it| reflect::entity_in_slot(&world, it)));
    found.sort();
    assert_eq!(
        Vec::from_iter(found.into_iter().map(|it| it.1)),
        world.entities()
    );
}
