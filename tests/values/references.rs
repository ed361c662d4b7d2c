//! Entities inside values, serde's buffered forms included.

use std::collections::{BTreeMap, HashMap};

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Data, Debug, PartialEq)]
enum Order {
    Guard(Entity),
    Escort { pair: (Entity, Option<Entity>) },
}

#[derive(Component, Default)]
struct Orders(HashMap<Entity, Vec<Order>>);

#[test]
fn references_resolve_in_keys_lists_variants_and_tuples() {
    let json = r#"{"B":[{"guard":"It"},{"escort":{"pair":["A","B"]}}]}"#;
    let loaded = load("Orders", json);
    let (a, b) = (loaded.find("A"), loaded.find("B"));
    let expected = [
        Order::Guard(loaded.it),
        Order::Escort { pair: (a, Some(b)) },
    ];
    assert_eq!(loaded.get::<Orders>().0[&b], expected);
    assert_eq!(loaded.saved(), json);
}

#[test]
fn an_empty_name_is_none_at_any_depth() {
    let loaded = load("Orders", r#"{"A": [{"escort": {"pair": ["", ""]}}]}"#);
    let expected = [Order::Escort {
        pair: (Entity::NONE, None),
    }];
    assert_eq!(loaded.get::<Orders>().0[&loaded.find("A")], expected);
}

#[test]
fn a_name_that_matches_nothing_is_an_error_as_a_key_and_as_a_value() {
    let errors = errors("Orders", r#"{"Itt": [{"guard": "Nobody"}, {"guard": 3}]}"#);
    assert_eq!(paths(&errors), ["Itt", "Itt[0].guard", "Itt[1].guard"]);
    assert_eq!(errors[0].suggestion(), Some("It"));
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Tagged {
    Chase {
        prey: Entity,
        threat: BTreeMap<Entity, Entity>,
    },
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum Untagged {
    Who(Entity),
    Count(u64),
    Label(String),
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Flattened {
    #[serde(flatten)]
    rest: BTreeMap<String, Entity>,
}

#[derive(Component, Default)]
struct Buffered {
    tagged: Option<Tagged>,
    untagged: Vec<Untagged>,
    flattened: Option<Flattened>,
}

const BUFFERED: &str = concat!(
    r#"{"tagged":{"kind":"Chase","prey":"A","threat":{"A":"It","B":"B"}},"#,
    r#""untagged":["B",4294967296,"Stranger"],"flattened":{"x":"A"}}"#,
);

#[test]
fn references_resolve_in_tagged_untagged_and_flattened_types() {
    let loaded = load("Buffered", BUFFERED);
    let (a, b, buffered) = (loaded.find("A"), loaded.find("B"), loaded.get::<Buffered>());
    let threat = BTreeMap::from([(a, loaded.it), (b, b)]);
    assert_eq!(buffered.tagged, Some(Tagged::Chase { prey: a, threat }));
    let label = Untagged::Label("Stranger".to_owned());
    assert_eq!(
        buffered.untagged,
        [Untagged::Who(b), Untagged::Count(1 << 32), label]
    );
    assert_eq!(buffered.flattened.as_ref().unwrap().rest["x"], a);
    assert_eq!(loaded.saved(), BUFFERED);
}

#[test]
fn a_dead_entity_in_a_tagged_type_is_null_or_left_out() {
    let mut loaded = load("Buffered", BUFFERED);
    loaded.world.remove_entity(loaded.find("A"));
    assert!(loaded.saved().contains(r#""prey":null,"threat":{"B":"B"}"#));
}

#[test]
fn a_name_that_matches_nothing_is_an_error_in_a_tagged_type() {
    let json = r#"{"tagged": {"kind": "Chase", "prey": "Nobody", "threat": {}}}"#;
    assert_refused("Buffered", json, "no entity is named `Nobody`");
}

#[test]
fn in_another_format_an_entity_is_its_bits() {
    let entity = World::new().spawn(());
    let orders = BTreeMap::from([(entity, Order::Guard(entity))]);
    let json = serde_json::to_string(&orders).unwrap();
    assert_eq!(
        json,
        format!(r#"{{"{0}":{{"guard":{0}}}}}"#, entity.to_bits())
    );
    assert_eq!(
        serde_json::from_str::<BTreeMap<Entity, Order>>(&json).unwrap(),
        orders
    );
}
